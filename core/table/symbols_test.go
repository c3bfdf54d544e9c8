package table

import (
	"slices"
	"testing"
)

func TestFunctionsOfOneNameStayApart(t *testing.T) {
	first, other, third := Function{Name: "init", File: "a.c"}, Function{Name: "init", File: "b.c"}, Function{Name: "main"}
	var b SymbolsBuilder
	var ids []FunctionID
	for _, f := range []Function{first, other, third, other, first} {
		ids = append(ids, b.Intern(f))
	}
	if !slices.Equal(ids, []FunctionID{0, 1, 2, 1, 0}) || !slices.Equal(b.Functions, []Function{first, other, third}) {
		t.Errorf("got the IDs %v of %v", ids, b.Functions)
	}
}
