package symbolize

import (
	"fmt"
	"testing"

	"trueflame/core/table"
	"trueflame/internal/platform"
)

func TestDemangle(t *testing.T) {
	for symbol, want := range map[string]string{
		"_ZN3geo4areaEi":                      "geo::area(int)",
		"_ZN3geo4areaEd":                      "geo::area(double)",
		"_ZN3geo4areaEi.cold":                 "geo::area(int) [clone .cold]",
		"_ZN3geo4areaEi@plt":                  "geo::area(int)@plt",
		"_ZN3geo4areaEi@@GEO_1":               "geo::area(int)",
		"memcpy@@GLIBC_2.14":                  "memcpy",
		"time@vsyscall":                       "time@vsyscall",
		"_RNvCs1234_5words5count":             "words::count",
		"_ZN5words5count17h0123456789abcdefE": "words::count",
		"main.(*T).Run":                       "main.(*T).Run",
		"_Znot mangled":                       "_Znot mangled",
	} {
		if got := Demangle(symbol); got != want {
			t.Errorf("%s is %q, want %q", symbol, got, want)
		}
	}
}

func TestDraftLeavesOnlyLightNamesMangled(t *testing.T) {
	p := &table.Profile{Samples: table.Samples{Values: [][]int64{nil}}}
	var symbols table.SymbolsBuilder
	for i := range 2 * fewNames {
		symbols.AddChain(table.Frame{Function: symbols.Intern(table.Function{Name: fmt.Sprintf("_Z5f%04dv", i)})})
		p.Locations.Address = append(p.Locations.Address, 1)
		p.Samples.Stacks, p.Samples.StackEnd = append(p.Samples.Stacks, table.LocationID(i)), append(p.Samples.StackEnd, uint32(i+1))
		p.Samples.Values[0] = append(p.Samples.Values[0], 1)
	}
	p.Symbols, p.Samples.Values[0][0] = symbols.Symbols, 10

	var d Demangler
	draft, complete, err := d.Draft(platform.Background(), p)
	if f := draft.Symbols.Functions; err != nil || complete || f[0].Name != "f0000()" || f[1].Name != "_Z5f0001v" {
		t.Errorf("the draft has %v, complete %v, %v", f[:2], complete, err)
	}
	all, err := d.All(platform.Background(), p)
	if f := all.Symbols.Functions[1]; err != nil || f.Name != "f0001()" || f.SystemName != "_Z5f0001v" || p.Symbols.Functions[1].Name != f.SystemName {
		t.Errorf("all has %v, %v", f, err)
	}
}
