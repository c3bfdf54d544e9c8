package match

import (
	"slices"
	"sort"

	"trueflame/core/table"
	"trueflame/elf/arch"
)

// locate returns the profile with each stray address in the mapping that holds it.
// Where there are no mappings, all addresses get one that is unbounded.
func locate(raw *table.Profile) *table.Profile {
	var strays []table.LocationID
	for i, m := range raw.Locations.Mapping {
		pc := raw.Locations.Address[i]
		isPlaced := m != table.NoMapping && raw.Mappings[m].Contains(pc) && !isCatchAll(&raw.Mappings[m])
		if pc != 0 && !isPlaced {
			strays = append(strays, table.LocationID(i))
		}
	}
	if len(strays) == 0 {
		return raw
	}
	p := new(*raw)
	p.Mappings = slices.Clone(p.Mappings)
	p.Locations.Mapping = slices.Clone(p.Locations.Mapping)
	ranges := rangesOf(p)
	p.Locations.TagBits = tagBits(p, ranges, strays)
	for _, id := range strays {
		recorded := p.Locations.Mapping[id]
		if recorded != table.NoMapping && !isCatchAll(&p.Mappings[recorded]) {
			continue // the producer may have subtracted the load base
		}
		pc := p.Locations.PC(id)
		found, page := ranges.find(pc), arch.FixedPageAt(pc)
		switch {
		case found != table.NoMapping:
			p.Locations.Mapping[id] = found
		case page != nil: // it is the same in every process, so the maps need not list it
			p.Locations.Mapping[id] = internMapping(p, table.Mapping{Start: page.Start, Limit: page.Limit, Path: page.Path})
		case len(raw.Mappings) == 0 && pc != nullCaller:
			p.Locations.Mapping[id] = internMapping(p, table.Mapping{})
		}
	}
	return p
}

// nullCaller is what a return address of 0 becomes when 1 is subtracted.
const nullCaller = ^uint64(0)

// isCatchAll recognises the mapping that pprof invents for addresses it cannot place.
func isCatchAll(m *table.Mapping) bool { return m.Path == "" && m.BuildID == "" && m.Unbounded() }

// internMapping returns the ID of a mapping, which it adds if the profile lacks it.
func internMapping(p *table.Profile, m table.Mapping) table.MappingID {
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

// kernelBit tells a kernel's address from a user's. Pointer authentication leaves it alone.
const kernelBit = 1 << 55

// tagBits finds the bits that pointer authentication has filled: those from the
// address size up. With addresses of 48 bits, 0x002daaaab7c01234 stands for 0xaaaab7c01234.
// Profiles do not record that size, so it is the widest that brings the most addresses into a mapping.
func tagBits(p *table.Profile, r ranges, strays []table.LocationID) uint64 {
	var highestMapped uint64
	for _, id := range r.byStart {
		if limit := p.Mappings[id].Limit; limit < kernelBit {
			highestMapped = max(highestMapped, limit-1)
		}
	}
	var best uint64
	bestCount := 0
	for _, size := range possibleAddressSizes(p) {
		bits := ^uint64(0) << size
		if highestMapped&bits != 0 {
			continue
		}
		count := 0
		for _, id := range strays {
			pc := p.Locations.Address[id]
			isTagged := pc&bits != 0 && pc&kernelBit == 0
			if isTagged && r.find(pc&^bits) != table.NoMapping {
				count++
			}
		}
		if count > bestCount {
			best, bestCount = bits, count
		}
	}
	return best
}

// possibleAddressSizes returns those of the architectures that a profile shows, or of all if it shows none.
func possibleAddressSizes(p *table.Profile) []uint {
	seen := architecturesOf(p)
	var sizes []uint
	for _, a := range arch.All {
		if len(seen) == 0 || seen[a] != "" {
			sizes = append(sizes, a.AddressSizes...)
		}
	}
	return sizes
}
