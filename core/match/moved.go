package match

import (
	"slices"

	"trueflame/core/table"
)

const hugePage = 2 << 20

// withMovedCode gives back to its file the code that a program has moved to huge pages.
// Such code keeps its address but becomes anonymous, so only its neighbours tell whose it is:
//
//	1000-3000 r-xp 1000 /bin/app
//	3000-4000 r-xp 0000            is /bin/app from offset 0x3000
//	4000-5000 r-xp 4000 /bin/app
func withMovedCode(raw *table.Profile) *table.Profile {
	p := raw
	for i, m := range raw.Mappings {
		if !isAnonymous(m.Path) || m.BuildID != "" || m.Unbounded() {
			continue
		}
		origin, moved := originOf(raw, m)
		if !moved {
			continue
		}
		if p == raw {
			p = new(*raw)
			p.Mappings = slices.Clone(raw.Mappings)
		}
		m.Path, m.BuildID, m.Offset = origin.Path, origin.BuildID, origin.Offset+m.Start-origin.Start
		p.Mappings[i] = m
	}
	return p
}

// originOf returns the mapping of a file that an anonymous one is a part of. The file must lie on both
// sides of it. If it is made of whole huge pages, less will do: the file's code goes on after it
// from a large enough offset, or was mapped there first, as a recording by perf shows.
func originOf(p *table.Profile, anonymous table.Mapping) (table.Mapping, bool) {
	wholeHugePages := (anonymous.Start|anonymous.Limit)%hugePage == 0
	before, after := lineOfFile(p, anonymous.Start-1), lineOfFile(p, anonymous.Limit)
	enclosed := before.Path != "" && before.Path == after.Path && before.Limit == anonymous.Start && before.Offset <= after.Offset
	next := slices.IndexFunc(p.Mappings, func(m table.Mapping) bool {
		goesOn := m.Start == anonymous.Limit && m.Offset >= anonymous.Limit-anonymous.Start
		wasThere := m.Start <= anonymous.Start && anonymous.Limit <= m.Limit && !m.Unbounded()
		return isFile(m) && (goesOn && (enclosed || wholeHugePages) || wasThere && wholeHugePages)
	})
	if next >= 0 {
		return p.Mappings[next], true
	}
	return before, enclosed
}

// lineOfFile returns the mapping of a file that holds an address, or else its line in the maps text, or else nothing.
func lineOfFile(p *table.Profile, addr uint64) table.Mapping {
	for _, m := range p.Mappings {
		if isFile(m) && !m.Unbounded() && m.Contains(addr) {
			return m
		}
	}
	for _, r := range p.Regions {
		if m := (table.Mapping{Start: r.Start, Limit: r.Limit, Offset: r.Offset, Path: r.Path}); isFile(m) && m.Contains(addr) {
			return m
		}
	}
	return table.Mapping{}
}

func isFile(m table.Mapping) bool { return !isAnonymous(m.Path) && !m.Pseudo() && !m.Kernel() }

// wasMoved tells whether the maps text has a file's mapping as anonymous memory.
func wasMoved(p *table.Profile, m *table.Mapping) bool {
	return m.Path != "" && slices.ContainsFunc(p.Regions, func(r table.Region) bool { return r.Start == m.Start && isAnonymous(r.Path) })
}
