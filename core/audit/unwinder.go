package audit

import (
	"trueflame/core/table"
	"trueflame/elf/program"
)

// showsFramePointers tells how the stacks were unwound, which few formats record: the text of perf script
// may come from unwind tables, and gperftools may follow frame pointers. It is given the route of each edge.
func (c *callChecker) showsFramePointers(routes []route) bool {
	switch passed, stopped := c.countWitnesses(routes); c.profile.Producer.Unwinder {
	case table.UnwindTables:
		return false
	case table.FramePointers:
		return passed == 0 || passed < stopped
	default: // a single function may just lack its unwind table
		return stopped >= 2 && 10*passed < stopped
	}
}

// countWitnesses counts the compiled functions that show how they were unwound. Only tables get past one that keeps
// no frame pointer. A walk by frame pointers stops there, or ends in data.
func (c *callChecker) countWitnesses(routes []route) (passed, stopped int) {
	hasCaller := make([]bool, len(c.frames))
	for _, e := range c.graph.Edges {
		hasCaller[e.Callee] = true
	}
	// Of each function, the best route from a caller counts.
	best, endsInData := map[string]route{}, map[table.LocationID]bool{}
	for i, e := range c.graph.Edges {
		if !c.isMapped(e.Caller) && !hasCaller[e.Caller] {
			endsInData[e.Callee] = true
		}
		way := routes[i]
		if way == unreadRoute && c.isUserCode(e.Caller) {
			way = openRoute
		}
		leadsThere := way == directRoute || way == openRoute
		if leadsThere && c.frames[e.Callee] == program.NoFramePointer && best[c.label(e.Callee)] != directRoute {
			best[c.label(e.Callee)] = way
		}
	}
	counted := map[string]bool{}
	for i, state := range c.frames {
		id := table.LocationID(i)
		isWitness := state == program.NoFramePointer || state == program.Frameless && endsInData[id]
		isUsed := c.graph.IsLeaf[id] || c.graph.IsCaller[id]
		if !isWitness || !isUsed || c.language[id] != otherLanguage || c.legitimate(id) || counted[c.label(id)] {
			continue
		}
		counted[c.label(id)] = true
		switch best[c.label(id)] {
		case directRoute:
			passed++
		case openRoute: // an indirect or unread call fits any callee, so it speaks neither way
		default:
			stopped++
		}
	}
	return passed, stopped
}
