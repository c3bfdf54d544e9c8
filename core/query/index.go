package query

import (
	"slices"

	"trueflame/core/table"
)

// site indexes index.sites. In a rewritten stack its top bit marks a suspect frame.
type site uint32

const suspectBit site = 1 << 31

func (s site) id() site { return s &^ suspectBit }

// siteInfo is one logical frame of one location. A location with no name has exactly one.
type siteInfo struct {
	function uint32
	line     int32
	location table.LocationID
}

// FrameKind tells real frames from those that stand in for something.
type FrameKind uint8

// The kinds of frame.
const (
	Named FrameKind = iota
	// Unnamed frames show an address.
	Unnamed
	// Truncated is the root above stacks that lost their own.
	Truncated
	// Group is a root made from a label's value.
	Group
	// Root is the top of a flame graph.
	Root
)

// Synthetic tells whether a frame was added by the view and is in no profile.
func (k FrameKind) Synthetic() bool { return k >= Truncated }

type function struct {
	name, file string
	// mapping is one in which the function was seen, if any.
	mapping *table.Mapping
	kind    FrameKind
}

// index numbers the frames of several profiles in one space.
type index struct {
	profiles []*table.Profile
	// firstSite[p][l] is the innermost site of location l in profile p; its
	// callers follow, up to firstSite[p][l+1].
	firstSite [][]site
	sites     []siteInfo
	functions []function
	// inlined is by site, and apart from siteInfo so that layout finds it in the cache.
	inlined []bool

	synthetic map[function]site
	frames    map[Granularity]*frames
	// lowerNames holds the functions' names in lower case, once a search has needed them.
	lowerNames []string
}

func newIndex(sources []Source) *index {
	x := &index{synthetic: map[function]site{}, frames: map[Granularity]*frames{}}
	for _, s := range sources {
		x.add(s.Profile)
	}
	return x
}

func (x *index) covers(sources []Source) bool {
	return slices.EqualFunc(x.profiles, sources, func(p *table.Profile, s Source) bool { return p == s.Profile })
}

func (x *index) add(p *table.Profile) {
	offset := uint32(len(x.functions))
	x.functions = slices.Grow(x.functions, len(p.Symbols.Functions))
	for i := range p.Symbols.Functions {
		f := &p.Symbols.Functions[i]
		x.functions = append(x.functions, function{name: f.Name, file: f.File})
	}
	x.sites = slices.Grow(x.sites, max(len(p.Symbols.Frames), p.Locations.Len()))
	first := make([]site, p.Locations.Len()+1)
	for l := range p.Locations.Len() {
		first[l] = site(len(x.sites))
		x.addLocation(p, table.LocationID(l), offset)
	}
	first[len(first)-1] = site(len(x.sites))
	x.profiles, x.firstSite = append(x.profiles, p), append(x.firstSite, first)
}

func (x *index) addLocation(p *table.Profile, l table.LocationID, offset uint32) {
	var mapping *table.Mapping
	if m := p.Locations.Mapping[l]; m != table.NoMapping {
		mapping = &p.Mappings[m]
	}
	chain := p.Symbols.Chain(l)
	if len(chain) == 0 {
		x.addSite(siteInfo{function: x.addUnnamed(p, l, mapping, ""), location: l}, false)
	}
	for i, frame := range chain {
		id := offset + uint32(frame.Function)
		if f := &x.functions[id]; f.name == "" {
			id = x.addUnnamed(p, l, mapping, f.file)
		} else if f.mapping == nil {
			f.mapping = mapping
		}
		x.addSite(siteInfo{function: id, line: frame.Line, location: l}, i < len(chain)-1)
	}
}

func (x *index) addSite(info siteInfo, inlined bool) {
	x.sites = append(x.sites, info)
	x.inlined = append(x.inlined, inlined)
}

func (x *index) addUnnamed(p *table.Profile, l table.LocationID, mapping *table.Mapping, file string) uint32 {
	x.functions = append(x.functions, function{name: p.Placeholder(l), file: file, mapping: mapping, kind: Unnamed})
	return uint32(len(x.functions) - 1)
}

// syntheticSite returns the site of a frame that no profile holds.
func (x *index) syntheticSite(name string, kind FrameKind) site {
	f := function{name: name, kind: kind}
	s, ok := x.synthetic[f]
	if !ok {
		s = site(len(x.sites))
		x.synthetic[f] = s
		x.addSite(siteInfo{function: uint32(len(x.functions))}, false)
		x.functions = append(x.functions, f)
	}
	return s
}

// sitesWhere tests each function once and gives the outcome by site.
func (x *index) sitesWhere(test func(id int, f *function) bool) []bool {
	passed := make([]bool, len(x.functions))
	for id := range x.functions {
		passed[id] = test(id, &x.functions[id])
	}
	sites := make([]bool, len(x.sites))
	for s := range sites {
		sites[s] = passed[x.sites[s].function]
	}
	return sites
}
