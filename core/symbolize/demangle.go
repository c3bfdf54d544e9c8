package symbolize

import (
	"slices"

	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

const (
	// fewNames is how many names are quick to demangle. Up to that, a draft has them all.
	fewNames = 1000
	// draftShare is the share below which a box is about a pixel wide, and shows no name.
	draftShare = 0.001
)

// Demangler makes the names of profiles readable. The zero value is ready; it remembers what it has done.
type Demangler struct{ readable map[string]string }

// All returns the profile with every name readable.
func (d *Demangler) All(job *platform.Job, p *table.Profile) (*table.Profile, error) {
	return d.some(job, p, mangledIn(p))
}

// Draft is All for a first flame graph: the heavily templated C++ of a large program
// takes seconds to demangle, and most of it is in boxes too narrow for a name.
// complete tells whether nothing was left.
func (d *Demangler) Draft(job *platform.Job, p *table.Profile) (draft *table.Profile, complete bool, err error) {
	mangled := mangledIn(p)
	complete = len(mangled) <= fewNames
	if !complete {
		shares, err := sharesByName(job, p)
		if err != nil {
			return nil, false, err
		}
		mangled = slices.DeleteFunc(mangled, func(id int) bool {
			name := p.Symbols.Functions[id].Name
			return shares[name] < draftShare && d.readable[name] == ""
		})
	}
	draft, err = d.some(job, p, mangled)
	return draft, complete, err
}

func mangledIn(p *table.Profile) []int {
	var ids []int
	for id := range p.Symbols.Functions {
		if isMangled(p.Symbols.Functions[id].Name) {
			ids = append(ids, id)
		}
	}
	return ids
}

// sharesByName counts a sample once for each of its frames, so recursion only makes a share larger.
func sharesByName(job *platform.Job, p *table.Profile) (map[string]float64, error) {
	byLocation := make([]float64, p.Locations.Len())
	weights := p.Weights()
	err := calls.EachStack(job, stage, p, func(sample table.SampleID, stack []table.LocationID) {
		share := weights.Share(sample)
		for _, id := range stack {
			byLocation[id] += share
		}
	})
	byFunction := make([]float64, len(p.Symbols.Functions))
	for id, share := range byLocation {
		for _, frame := range p.Symbols.Chain(table.LocationID(id)) {
			byFunction[frame.Function] += share
		}
	}
	byName := make(map[string]float64, len(p.Symbols.Functions))
	for id, share := range byFunction {
		byName[p.Symbols.Functions[id].Name] += share
	}
	return byName, err
}

// some returns the profile with the names of some functions readable.
func (d *Demangler) some(job *platform.Job, p *table.Profile, ids []int) (*table.Profile, error) {
	if len(ids) == 0 {
		return p, nil
	}
	if d.readable == nil {
		d.readable = map[string]string{}
	}
	readable := new(*p)
	readable.Symbols.Functions = slices.Clone(p.Symbols.Functions)
	for i, id := range ids {
		if err := job.Step("Demangling names", int64(i), int64(len(ids))); err != nil {
			return nil, err
		}
		f := &readable.Symbols.Functions[id]
		name, ok := d.readable[f.Name]
		if !ok {
			name = Demangle(f.Name)
			d.readable[f.Name] = name
		}
		f.SystemName = f.Name
		f.Name = name
	}
	return readable, nil
}
