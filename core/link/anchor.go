package link

import (
	"math"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

func zoomPosition(z *views.Zoom) views.Position {
	return views.Position{Depth: z.Depth, At: (z.From + z.To) / 2}
}

func pathTo(job *platform.Job, q *query.Query, view views.View, at views.Position) ([]trees.Box, error) {
	tree, err := q.Tree(job, view.Layout())
	if err != nil {
		return nil, err
	}
	return tree.Path(job, at)
}

// reanchor moves a view's zoom and picked box to where their frames lie after
// folding. They are kept as fractions of the width, and [other] shifts its siblings.
func reanchor(job *platform.Job, view views.View, before, after *query.Query) (views.View, error) {
	if zoom := view.Zoom; zoom != nil {
		from, to, err := sharedBox(job, view, before, after, zoomPosition(zoom))
		if err != nil {
			return views.View{}, err
		}
		view.Zoom = movedZoom(zoom, from, to)
	}
	if picked := view.Box; picked != nil {
		_, to, err := sharedBox(job, view, before, after, *picked)
		if err != nil {
			return views.View{}, err
		}
		view.Box = nil
		if to.Depth == picked.Depth {
			view.Box = &views.Position{Depth: to.Depth, At: to.X + to.Width/2}
		}
	}
	return view, nil
}

// sharedBox finds the deepest box on the way to a position that both graphs have, and returns it as it lies in each.
func sharedBox(job *platform.Job, view views.View, before, after *query.Query, at views.Position) (from, to trees.Box, err error) {
	oldPath, err := pathTo(job, before, view, at)
	if err != nil {
		return from, to, err
	}
	var sameFrames []frames.ID
	for depth := 1; depth < len(oldPath); depth++ {
		id, kept := after.Lookup(before.Name(oldPath[depth].Frame))
		if !kept {
			break
		}
		sameFrames = append(sameFrames, id)
	}
	tree, err := after.Tree(job, view.Layout())
	if err != nil {
		return from, to, err
	}
	newPath, err := tree.Follow(job, sameFrames)
	if err != nil {
		return from, to, err
	}
	depth := len(newPath) - 1
	if depth < 1 { // they share only the root, if the graphs have even that
		return trees.Box{Width: 1}, trees.Box{Width: 1}, nil
	}
	return oldPath[depth], newPath[depth], nil
}

// movedZoom shifts a zoom as far as its box has moved.
func movedZoom(zoom *views.Zoom, from, to trees.Box) *views.Zoom {
	move := func(x float64) float64 {
		shifted := min(1, max(0, to.X+x-from.X))
		return math.Round(shifted*1e9) / 1e9 // further digits would only lengthen the link
	}
	moved := &views.Zoom{From: move(zoom.From), To: move(zoom.To), Depth: to.Depth}
	foldedAway := to.Depth < zoom.Depth || moved.From >= moved.To
	if foldedAway { // show its last caller
		moved.From = to.X
		moved.To = to.X + to.Width
	}
	return moved
}
