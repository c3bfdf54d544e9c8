package calls

import (
	"slices"
	"testing"

	"trueflame/core/table"
	"trueflame/internal/platform"
)

func TestGraphIsCollectedAgainOnlyForOtherStacks(t *testing.T) {
	job := platform.Background()
	p := &table.Profile{
		Locations: table.Locations{Address: []uint64{0x10, 0x20, 0x30}, Mapping: make([]table.MappingID, 3)},
		Samples:   table.Samples{Stacks: []table.LocationID{0, 1, 2}, StackEnd: []uint32{3}},
	}
	collected, err := Collect(job, p)
	if err != nil {
		t.Fatal(err)
	}

	named := *p
	if got, err := Reuse(job, collected, &named); err != nil || got != collected {
		t.Errorf("a copy with the same stacks got another graph: %v", err)
	}

	folded := *p
	folded.Samples = table.Samples{Stacks: []table.LocationID{0, 2}, StackEnd: []uint32{2}}
	got, err := Reuse(job, collected, &folded)
	if want := []Edge{{Caller: 2, Callee: 0, ToLeaf: true}}; err != nil || !slices.Equal(got.Edges, want) {
		t.Errorf("changed stacks have the edges %v, want %v: %v", got.Edges, want, err)
	}
}
