package perf

import (
	"slices"
	"sort"

	"trueflame/core/read/build"
	"trueflame/core/table"
)

// mapped is a mapping as a record gave it.
type mapped struct {
	table.Mapping
	// id is NoMapping until a sample falls in it.
	id table.MappingID
}

// span is the part of a mapping that no later one has covered. If A is mapped at
// 0x1000-0x5000 and then B at 0x2000-0x3000, a space has three spans, and A keeps its whole range:
//
//	0x1000-0x2000 A,  0x2000-0x3000 B,  0x3000-0x5000 A
type span struct {
	start, limit uint64
	*mapped
}

// space is the executable memory of one process, in order of address.
type space struct {
	spans []span
	// shared is set while spans also belong to a parent or a child.
	shared bool
}

// kernelPID is the process to which perf ascribes the kernel's mappings.
const kernelPID = -1

// spaces follows every process through fork, exec and mmap.
type spaces struct {
	byPID map[int32]*space
	// all has each distinct mapping once, in order of appearance.
	all      []*mapped
	distinct map[table.Mapping]*mapped
	// copied and moved count spans, to bound the memory and the time that a file can demand.
	copied, moved int
}

func (s *spaces) of(pid int32) *space {
	sp := s.byPID[pid]
	if sp == nil {
		sp = &space{}
		s.byPID[pid] = sp
	}
	return sp
}

func (s *spaces) fork(parent, child int32) {
	from := s.of(parent)
	from.shared = true
	*s.of(child) = *from
}

func (s *spaces) add(pid int32, m table.Mapping) error {
	const mostCopied, mostMoved = 1 << 24, 1 << 31
	entry := s.distinct[m]
	if entry == nil {
		entry = &mapped{Mapping: m, id: table.NoMapping}
		s.distinct[m] = entry
		s.all = append(s.all, entry)
	}
	sp := s.of(pid)
	if sp.shared {
		sp.spans = slices.Clone(sp.spans)
		sp.shared = false
		s.copied += len(sp.spans)
	}
	first := sp.firstEndingAfter(m.Start)
	end := first
	for end < len(sp.spans) && sp.spans[end].start < m.Limit {
		end++
	}
	with := []span{{m.Start, m.Limit, entry}}
	if first < end {
		if left := sp.spans[first]; left.start < m.Start {
			with = slices.Insert(with, 0, span{left.start, m.Start, left.mapped})
		}
		if right := sp.spans[end-1]; right.limit > m.Limit {
			with = append(with, span{m.Limit, right.limit, right.mapped})
		}
	}
	s.copied++
	s.moved += len(sp.spans) - end
	if len(s.all) > build.MaxMappings || s.copied > mostCopied || s.moved > mostMoved {
		return build.TooMany("mappings", len(s.all)-1)
	}
	sp.spans = slices.Replace(sp.spans, first, end, with...)
	return nil
}

func (sp *space) firstEndingAfter(address uint64) int {
	return sort.Search(len(sp.spans), func(i int) bool { return sp.spans[i].limit > address })
}

func (sp *space) find(address uint64) span {
	if i := sp.firstEndingAfter(address); i < len(sp.spans) && sp.spans[i].start <= address {
		return sp.spans[i]
	}
	return span{}
}

// putInOrder arranges the sampled mappings as they were made, with the kernel's last, so that the program comes first.
func (s *spaces) putInOrder(p *table.Profile) {
	renumbered := make([]table.MappingID, len(p.Mappings))
	p.Mappings = p.Mappings[:0]
	for _, kernel := range []bool{false, true} {
		for _, m := range s.all {
			inKernel := m.Start >= 1<<63 || moduleKey(m.Path) == kernelModule
			if m.id != table.NoMapping && inKernel == kernel {
				renumbered[m.id] = table.MappingID(len(p.Mappings))
				p.Mappings = append(p.Mappings, m.Mapping)
			}
		}
	}
	for i, id := range p.Locations.Mapping {
		if id != table.NoMapping {
			p.Locations.Mapping[i] = renumbered[id]
		}
	}
}
