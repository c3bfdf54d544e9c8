package query

// neighbours caches the two trees around one frame.
type neighbours struct {
	name             string
	callers, callees *Tree
}

// Neighbours returns the callers of a frame, as an inverted tree, and its
// callees. In both, the frame is the root's only child. A sample counts once:
// callers are those of its innermost call, and callees those of its outermost,
// so recursion shows on both sides.
func (q *Query) Neighbours(name string) (callers, callees *Tree) {
	if q.around.callers == nil || q.around.name != name {
		marked := q.frames.sitesOf(name)
		var above, below stacks
		var buffer []site
		for r := range q.stacks.containing(marked) {
			sites := q.stacks.sites(r, &buffer)
			above.add(*r, sites[:lastMarked(sites, marked)+1])
			below.add(*r, sites[firstMarked(sites, marked):])
		}
		q.around = neighbours{name, q.newTree(&above, Layout{Inverted: true}, nil), q.newTree(&below, Layout{}, nil)}
	}
	return q.around.callers, q.around.callees
}
