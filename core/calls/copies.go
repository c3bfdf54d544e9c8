package calls

import (
	"slices"

	"trueflame/core/table"
)

// AdmitCopies replaces each binding by one that also knows the copies that naming has made of some locations.
// In p they follow the recorded ones, and originals has the location that each is a copy of.
func (bs Bindings) AdmitCopies(p *table.Profile, originals []table.LocationID) {
	recorded := p.Locations.Len() - len(originals)
	withCopies := func(flags []bool) []bool {
		flags = slices.Clone(flags[:recorded])
		for _, id := range originals {
			flags = append(flags, flags[id])
		}
		return flags
	}
	for _, old := range bs.Distinct() {
		b := new(*old) // the matcher keeps the old one
		b.Profile, b.Graph = new(*old.Profile), new(*old.Graph)
		b.Profile.Locations = p.Locations
		b.Graph.IsLeaf, b.Graph.IsCaller = withCopies(old.Graph.IsLeaf), withCopies(old.Graph.IsCaller)
		for i := range bs {
			if bs[i] == old {
				bs[i] = b
			}
		}
	}
}
