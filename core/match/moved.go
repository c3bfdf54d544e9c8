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

// originOf returns the mapping of a file that an anonymous one continues. The file must lie on both
// sides of it or, if it is made of whole huge pages, go on after it from a large enough offset.
func originOf(p *table.Profile, anonymous table.Mapping) (table.Mapping, bool) {
	var before, after table.Mapping
	afterIsCode := false
	consider := func(m table.Mapping, isCode bool) {
		switch {
		case isAnonymous(m.Path) || m.Pseudo():
		case m.Limit == anonymous.Start:
			before = m
		case m.Start == anonymous.Limit:
			after, afterIsCode = m, isCode
		}
	}
	for _, r := range p.Regions {
		consider(table.Mapping{Start: r.Start, Limit: r.Limit, Offset: r.Offset, Path: r.Path}, false)
	}
	for _, m := range p.Mappings {
		consider(m, true)
	}
	leavesRoom := after.Offset >= anonymous.Limit-anonymous.Start
	enclosed := before.Path != "" && before.Path == after.Path && after.Offset > before.Offset
	wholeHugePages := (anonymous.Start|anonymous.Limit)%hugePage == 0
	if afterIsCode && leavesRoom && (enclosed || wholeHugePages) {
		return after, true
	}
	return before, enclosed
}

// wasMoved tells whether the maps text has a file's mapping as anonymous memory.
func wasMoved(p *table.Profile, m *table.Mapping) bool {
	return m.Path != "" && slices.ContainsFunc(p.Regions, func(r table.Region) bool { return r.Start == m.Start && isAnonymous(r.Path) })
}
