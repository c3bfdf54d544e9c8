package match

import (
	"slices"
	"sort"

	"trueflame/core/table"
)

// fixedPages are at the same address in every process, so they need not be in the maps.
var fixedPages = []table.Mapping{
	{Start: 0xffffffffff600000, Limit: 0xffffffffff601000, Path: "[vsyscall]"},
	{Start: 0xffff0000, Limit: 0xffff1000, Path: "[vectors]"},
}

// addressSizes are the widths of user addresses that arm64 kernels are built with, widest first.
var addressSizes = []uint{48, 47, 42, 39, 36}

// locate returns the profile with each stray address in the mapping that holds it.
// Where there are no mappings, all addresses get one that is unbounded.
func locate(raw *table.Profile) *table.Profile {
	var strays []table.LocationID
	for i, m := range raw.Locations.Mapping {
		pc := raw.Locations.Address[i]
		if pc != 0 && (m == table.NoMapping || !raw.Mappings[m].Contains(pc) || isCatchAll(&raw.Mappings[m])) {
			strays = append(strays, table.LocationID(i))
		}
	}
	if len(strays) == 0 {
		return raw
	}
	p := new(*raw)
	p.Mappings, p.Locations.Mapping = slices.Clone(p.Mappings), slices.Clone(p.Locations.Mapping)
	ranges := rangesOf(p)
	p.Locations.TagBits = tagBits(p, ranges, strays)
	for _, id := range strays {
		recorded := p.Locations.Mapping[id]
		if recorded != table.NoMapping && !isCatchAll(&p.Mappings[recorded]) {
			continue // the producer may have subtracted the load base
		}
		pc := p.Locations.PC(id)
		found := ranges.find(pc)
		for _, page := range fixedPages {
			if found == table.NoMapping && page.Contains(pc) {
				found = mappingLike(p, page)
			}
		}
		if found == table.NoMapping && len(raw.Mappings) == 0 && pc != ^uint64(0) {
			found = mappingLike(p, table.Mapping{})
		}
		if found != table.NoMapping {
			p.Locations.Mapping[id] = found
		}
	}
	return p
}

// isCatchAll recognises the mapping that pprof invents for addresses it cannot place.
func isCatchAll(m *table.Mapping) bool { return m.Path == "" && m.BuildID == "" && m.Unbounded() }

func mappingLike(p *table.Profile, m table.Mapping) table.MappingID {
	if !slices.Contains(p.Mappings, m) {
		p.Mappings = append(p.Mappings, m)
	}
	return table.MappingID(slices.Index(p.Mappings, m))
}

// ranges finds bounded mappings by address.
type ranges struct {
	mappings []table.Mapping
	byStart  []table.MappingID
}

func rangesOf(p *table.Profile) ranges {
	r := ranges{mappings: p.Mappings}
	for i := range p.Mappings {
		if !p.Mappings[i].Unbounded() {
			r.byStart = append(r.byStart, table.MappingID(i))
		}
	}
	sort.SliceStable(r.byStart, func(i, j int) bool { return p.Mappings[r.byStart[i]].Start < p.Mappings[r.byStart[j]].Start })
	return r
}

func (r ranges) find(pc uint64) table.MappingID {
	i := sort.Search(len(r.byStart), func(i int) bool { return r.mappings[r.byStart[i]].Start > pc }) - 1
	if i < 0 || !r.mappings[r.byStart[i]].Contains(pc) {
		return table.NoMapping
	}
	return r.byStart[i]
}

// tagBits finds the bits that pointer authentication has filled: those from the
// address size up, but for bit 55. Profiles do not record that size, so it is
// the widest that brings the most addresses into a mapping.
func tagBits(p *table.Profile, r ranges, strays []table.LocationID) uint64 {
	if seen := architecturesOf(p); len(seen) > 0 && seen["arm64"] == "" {
		return 0
	}
	highest := uint64(0)
	for _, id := range r.byStart {
		if limit := p.Mappings[id].Limit; limit>>55 == 0 {
			highest = max(highest, limit-1)
		}
	}
	best, bestCount := uint64(0), 0
	for _, size := range addressSizes {
		bits, count := ^uint64(0)<<size, 0
		for _, id := range strays {
			if pc := p.Locations.Address[id]; pc&bits != 0 && pc&(1<<55) == 0 && r.find(pc&^bits) != table.NoMapping {
				count++
			}
		}
		if count > bestCount && highest&bits == 0 {
			best, bestCount = bits, count
		}
	}
	return best
}
