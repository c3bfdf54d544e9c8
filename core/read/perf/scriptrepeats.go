package perf

import "trueflame/core/table"

// joinRepeatedLeaves makes one location of a leaf that was inlined into itself. perf marks an inlined
// frame only if its name differs from the function's, so such a leaf looks like its own caller:
//
//	12cf walk+0x15f (/app)
//	12cf walk+0x15f (/app)
//
// Recursion prints the same when the sample falls on a return address, but then that address
// is also seen as the caller of other code. Repeated callers take the binary to tell apart, in core/symbolize.
func (d *script) joinRepeatedLeaves() {
	s := &d.Samples
	repeats := func(stack []table.LocationID, i int) bool { return d.placeOf(stack[i]) == d.placeOf(stack[i-1]) }
	// leafRun returns where the first repeated leaf of a stack starts and ends.
	leafRun := func(stack []table.LocationID) (start, end int) {
		for start = 0; start+1 < len(stack); start++ {
			if d.isLeaf[stack[start]] && repeats(stack, start+1) {
				for end = start + 1; end < len(stack) && repeats(stack, end); {
					end++
				}
				return start, end
			}
			if d.Locations.Address[stack[start]] < 1<<63 { // no leaf comes after user code
				break
			}
		}
		return 0, 0
	}
	anyRepeats := false
	for id := range table.SampleID(s.Len()) {
		_, end := leafRun(s.Stack(id))
		anyRepeats = anyRepeats || end > 0
	}
	if !anyRepeats {
		return
	}

	isReturn := map[place]bool{}
	for id := range table.SampleID(s.Len()) {
		stack := s.Stack(id)
		for i := 1; i < len(stack); i++ {
			if !d.isLeaf[stack[i]] && !repeats(stack, i) {
				isReturn[d.placeOf(stack[i])] = true
			}
		}
	}
	type runKey struct {
		leaf   table.LocationID
		length int
	}
	joined := map[runKey]table.LocationID{}
	stacks, ends := make([]table.LocationID, 0, len(s.Stacks)), make([]uint32, 0, s.Len())
	for id := range table.SampleID(s.Len()) {
		stack := s.Stack(id)
		if start, end := leafRun(stack); end > 0 && !isReturn[d.placeOf(stack[start])] {
			key := runKey{stack[start], end - start}
			if _, known := joined[key]; !known {
				joined[key] = d.addJoined(stack[start:end])
			}
			stacks = append(append(stacks, stack[:start]...), joined[key])
			stack = stack[end:]
		}
		stacks = append(stacks, stack...)
		ends = append(ends, uint32(len(stacks)))
	}
	s.Stacks, s.StackEnd = stacks, ends
}

// place is an address as perf printed it.
type place struct {
	address uint64
	mapping table.MappingID
}

func (d *script) placeOf(id table.LocationID) place {
	return place{d.printedAddress(id), d.Locations.Mapping[id]}
}

// addJoined adds to the finished profile a location that has the first one's address, and the frames of all.
func (d *script) addJoined(run []table.LocationID) table.LocationID {
	var frames []table.Frame
	for _, id := range run {
		frames = append(frames, d.Symbols.Chain(id)...)
	}
	l, symbols := &d.Locations, &d.Symbols
	l.Address = append(l.Address, l.Address[run[0]])
	l.Mapping = append(l.Mapping, l.Mapping[run[0]])
	symbols.Frames = append(symbols.Frames, frames...)
	symbols.ChainEnd = append(symbols.ChainEnd, uint32(len(symbols.Frames)))
	d.isLeaf = append(d.isLeaf, true)
	return table.LocationID(l.Len() - 1)
}
