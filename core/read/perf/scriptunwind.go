package perf

import (
	"math"
	"slices"

	"trueflame/core/table"
)

// unwinder tells how the stacks were walked, which the text states only with --header.
// In doubt it says frame pointers, of which later stages expect the least.
func (d *script) unwinder() table.Unwinder {
	if d.recordedStacks != table.ProgramsOwnUnwinder {
		return d.recordedStacks
	}
	const enoughCallers = 8
	var callers, callersLessOne int
	reachesEntry := false
	for i, isLeaf := range d.isLeaf {
		id := table.LocationID(i)
		address := d.printedAddress(id)
		switch {
		case isLeaf:
		case address == math.MaxUint64: // a return address of 0, less 1. The kernel's chains cannot hold this value.
			return table.UnwindTables
		case address < 1<<63:
			callers++
			if address%4 == 3 {
				callersLessOne++
			}
			reachesEntry = reachesEntry || d.isEntry(id)
		}
	}
	// perf subtracts 1 from the callers that it finds by tables, which shows where all instructions take 4 bytes.
	allLessOne := callers >= enoughCallers && callersLessOne == callers
	// Only the newest perf finds inlined frames in a chain of frame pointers, and few such chains get through libc.
	if allLessOne || d.withInlined && reachesEntry {
		return table.UnwindTables
	}
	return table.FramePointers
}

func (d *script) printedAddress(id table.LocationID) uint64 {
	if d.isLeaf[id] {
		return d.Locations.Address[id]
	}
	return d.Locations.Address[id] + 1
}

// isEntry tells whether a location is in a function with which libc starts a process or a thread.
func (d *script) isEntry(id table.LocationID) bool {
	entries := []string{"_start", "clone", "clone3", "__clone", "__clone3", "__GI___clone", "__GI___clone3", "thread_start"}
	return slices.ContainsFunc(d.Symbols.Chain(id), func(f table.Frame) bool {
		return slices.Contains(entries, d.Symbols.Functions[f.Function].Name)
	})
}
