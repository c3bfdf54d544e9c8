package match

import (
	"trueflame/core/calls"
	"trueflame/core/table"
)

// brokenCallers are the caller addresses that count against a file.
type brokenCallers struct {
	locations []table.LocationID
	// onlyRoots is set if no stack goes on above any of them.
	onlyRoots bool
}

// brokenCallers returns the callers of those unexplained edges that some stack reaches
// before its unwinder went astray. Past that point, addresses are whatever lay on the stack:
//
//	leaf ← parse ← copy (keeps no frame pointer) ← 0x4242 ← …
//
// Here the addresses in parse and copy are evidence, and 0x4242 is not.
func (t *trial) brokenCallers(unexplained map[calls.Edge]bool) (brokenCallers, error) {
	broken := brokenCallers{onlyRoots: true}
	if len(unexplained) == 0 {
		return broken, nil
	}
	p := t.matcher.Profile
	misleading := t.misleading()
	suspect := make([]bool, p.Locations.Len()) // saves looking up every edge
	for e := range unexplained {
		suspect[e.Caller] = true
	}
	listed := make([]bool, p.Locations.Len())
	err := calls.EachStack(t.job, "Checking "+t.binary.Name, p, func(_ table.SampleID, stack []table.LocationID) {
		for i := 1; i < len(stack) && !misleading[stack[i-1]]; i++ {
			caller := stack[i]
			if !suspect[caller] || !unexplained[calls.EdgeAt(stack, i)] {
				continue
			}
			if i < len(stack)-1 {
				broken.onlyRoots = false
			}
			if !listed[caller] {
				listed[caller] = true
				broken.locations = append(broken.locations, caller)
			}
			suspect[caller] = broken.onlyRoots // otherwise there is no more to learn about it
		}
	})
	return broken, err
}

// misleading marks the locations from which an unwinder may have gone astray.
func (t *trial) misleading() []bool {
	p, b := t.matcher.Profile, t.binding
	byFramePointers := p.Producer.Unwinder == table.FramePointers
	marks := make([]bool, p.Locations.Len())
	for i, mapping := range p.Locations.Mapping {
		mayLackFramePointer := byFramePointers && !calls.InKernel(p, table.LocationID(i))
		marks[i] = mapping == table.NoMapping || mayLackFramePointer
	}
	// Of the file's own functions, the code tells.
	for _, id := range t.module.Locations {
		f, ok := b.FuncOf(id)
		switch {
		case ok && f.Go != nil:
			// Go gets past its own switches of stack by other means, unless it was interrupted in one.
			passedSafely := f.Go.StopsUnwinding() && !t.matcher.Graph.IsLeaf[id]
			marks[id] = b.Astray(id) && !passedSafely
		case ok && byFramePointers:
			marks[id] = !b.Program.KeepsFramePointer(f)
		}
	}
	return marks
}
