package match

import (
	"trueflame/core/calls"
	"trueflame/core/table"
)

// footing is how far an unwinder can be relied on to find the caller of a location.
type footing uint8

const (
	sure footing = iota
	// frameless is for code that may keep no frame pointer. The walk then skips
	// callers or, if the code uses that register for something else, goes astray.
	frameless
	// lost is where the addresses that follow are whatever lay on the stack.
	lost
)

// reachedEdges are the doubted edges that count against a file.
type reachedEdges struct {
	edges []calls.Edge
	// onlyRoots is set if no stack goes on above any of them.
	onlyRoots bool
}

// reliablyReached returns the doubted edges that some stack reaches before its unwinder may have gone astray.
//
//	leaf ← parse ← copy (keeps no frame pointer) ← run ← main ← 0x4242
//
// Here the addresses in parse and copy are reliable, whatever lies above. So is the one in run: a walk that
// has gone astray hardly finds two addresses of code in a row. That holds even if a wrong file misjudges
// which functions keep frames. But run need not have called copy itself, and main may be junk.
func (t *trial) reliablyReached(doubted doubts) (reachedEdges, error) {
	reached := reachedEdges{onlyRoots: true}
	if len(doubted) == 0 {
		return reached, nil
	}
	p := t.matcher.Profile
	footings := t.footings()
	suspect := make([]bool, p.Locations.Len()) // saves looking up every edge
	for e := range doubted {
		suspect[e.Caller] = true
	}
	listed := make([]bool, p.Locations.Len())
	err := calls.EachStack(t.job, "Checking "+t.binary.Name, p, func(_ table.SampleID, stack []table.LocationID) {
		unbroken := true
		for i := 1; i < len(stack) && footings[stack[i-1]] != lost; i++ {
			unbroken = unbroken && footings[stack[i-1]] == sure
			if !suspect[stack[i]] {
				continue
			}
			e := calls.EdgeAt(stack, i)
			failed, isDoubted := doubted[e]
			isRoot := i == len(stack)-1
			wentOn := !isRoot && inFile(p, stack[i+1])
			if !isDoubted || !unbroken && (failed == callTarget || !wentOn) {
				continue
			}
			if !listed[e.Caller] {
				listed[e.Caller] = true
				reached.edges = append(reached.edges, e)
			}
			if failed == callTarget {
				unbroken = false // if the address is stale, so are those above it
				continue
			}
			reached.onlyRoots = reached.onlyRoots && isRoot
			suspect[e.Caller] = reached.onlyRoots // otherwise there is no more to learn about it
		}
	})
	return reached, err
}

// inFile tells whether a location lies in a mapping of some file's code.
func inFile(p *table.Profile, id table.LocationID) bool {
	m := p.Locations.Mapping[id]
	return m != table.NoMapping && isFile(p.Mappings[m])
}

// footings returns the footing of each location.
func (t *trial) footings() []footing {
	p, b := t.matcher.Profile, t.binding
	byFramePointers := p.Producer.Unwinder == table.FramePointers
	footings := make([]footing, p.Locations.Len())
	for i, mapping := range p.Locations.Mapping {
		switch {
		case mapping == table.NoMapping:
			footings[i] = lost
		case byFramePointers && !calls.InKernel(p, table.LocationID(i)):
			footings[i] = frameless
		}
	}
	// Of the file's own functions, the code tells.
	for _, id := range t.module.Locations {
		f, ok := b.Program.BodyAt(b.Lookup(id))
		switch {
		case ok && f.Go != nil:
			// Go gets past its own switches of stack by other means, unless it was interrupted in one.
			passedSafely := f.Go.StopsUnwinding() && !t.matcher.Graph.IsLeaf[id]
			footings[id] = sure
			if b.Astray(id) && !passedSafely {
				footings[id] = lost
			}
		case ok && byFramePointers && b.Program.KeepsFramePointer(f):
			footings[id] = sure
		}
	}
	return footings
}
