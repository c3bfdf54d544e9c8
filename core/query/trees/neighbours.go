package trees

import (
	"trueflame/core/query/compare"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// Neighbours holds the two trees around one frame. In both, the frame is the
// root's only child. A sample counts once: callers are those of its innermost
// call, and callees those of its outermost, so recursion shows on both sides.
//
// Around f, the stack "main f g f x" gives the callers "f g f main" and the callees "f g f x".
type Neighbours struct {
	// Name is that of the frame in the middle.
	Name             string
	callers, callees *Tree
}

// Around gathers the stacks that hold the frame with this name.
func Around(job *platform.Job, set *samples.Set, comparison compare.Comparison, name string) (*Neighbours, error) {
	marked := set.Frames.SitesOf(name)
	above := &samples.Set{Inputs: set.Inputs, Frames: set.Frames}
	below := &samples.Set{Inputs: set.Inputs, Frames: set.Frames}
	var buffer []frames.Site
	err := set.EachContaining(job, "Finding callers and callees", marked, func(row *samples.Row) {
		sites := set.Sites(row, &buffer)
		above.AddRewritten(*row, sites[:samples.LastMarked(sites, marked)+1])
		below.AddRewritten(*row, sites[samples.FirstMarked(sites, marked):])
	})
	if err != nil {
		return nil, err
	}
	return &Neighbours{
		Name:    name,
		callers: newTree(above, comparison, views.Layout{Inverted: true}, nil),
		callees: newTree(below, comparison, views.Layout{}, nil),
	}, nil
}

// Trees returns the callers, as an inverted tree, and the callees. The first call that is not cancelled finishes both.
func (n *Neighbours) Trees(job *platform.Job) (callers, callees *Tree, err error) {
	if err := n.callers.build(job); err != nil {
		return nil, nil, err
	}
	if err := n.callees.build(job); err != nil {
		return nil, nil, err
	}
	return n.callers, n.callees, nil
}
