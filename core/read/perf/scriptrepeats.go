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
	selfInlined := d.selfInlinedLeaves()
	if len(selfInlined) == 0 {
		return
	}
	s := &d.Samples
	type runKey struct {
		leaf   table.LocationID
		length int
	}
	joined := map[runKey]table.LocationID{}
	stacks, ends := make([]table.LocationID, 0, len(s.Stacks)), make([]uint32, 0, s.Len())
	for id := range table.SampleID(s.Len()) {
		stack := s.Stack(id)
		if start, end := d.repeatedLeaf(stack); end > 0 && selfInlined[d.placeOf(stack[start])] {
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

// selfInlinedLeaves returns the places of repeated leaves that are never seen calling other code.
func (d *script) selfInlinedLeaves() map[place]bool {
	s := &d.Samples
	places := map[place]bool{}
	for id := range table.SampleID(s.Len()) {
		if start, end := d.repeatedLeaf(s.Stack(id)); end > 0 {
			places[d.placeOf(s.Stack(id)[start])] = true
		}
	}
	if len(places) == 0 {
		return nil
	}
	isSuspect := make([]bool, len(d.isLeaf)) // saves looking up every frame
	for id, isLeaf := range d.isLeaf {
		isSuspect[id] = !isLeaf && places[d.placeOf(table.LocationID(id))]
	}
	for i, id := range s.Stacks { // a stack starts with a leaf, so a suspect has its callee before it
		if isSuspect[id] && d.placeOf(id) != d.placeOf(s.Stacks[i-1]) {
			delete(places, d.placeOf(id))
		}
	}
	return places
}

// repeatedLeaf returns where the first leaf that is listed several times starts and ends, or zeros.
func (d *script) repeatedLeaf(stack []table.LocationID) (start, end int) {
	for start, id := range stack {
		end := start + 1
		for d.isLeaf[id] && end < len(stack) && d.placeOf(stack[end]) == d.placeOf(id) {
			end++
		}
		if end > start+1 {
			return start, end
		}
		if d.Locations.Address[id] < 1<<63 { // no leaf comes after user code
			break
		}
	}
	return 0, 0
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
