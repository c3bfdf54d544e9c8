package link

import (
	"math"

	"trueflame/core/query"
)

func zoomPosition(z *query.Zoom) query.Position {
	return query.Position{Depth: z.Depth, At: (z.From + z.To) / 2}
}

func pathTo(q *query.Query, view query.View, at query.Position) []query.Box {
	return q.Tree(view.Layout()).Path(at)
}

// reanchor moves a view's zoom and picked box to where their frames lie after
// folding. They are kept as fractions of the width, and [other] shifts its siblings.
func reanchor(view query.View, before, after *query.Query) query.View {
	boxes, _ := after.Tree(view.Layout()).Flame(query.Window{To: 1})
	// follow returns the deepest box on the way to a position that both graphs have.
	follow := func(at query.Position) (from, to query.Box) {
		from, to = query.Box{Width: 1}, query.Box{Width: 1}
		path := pathTo(before, view, at)
		for _, box := range boxes { // row by row, so one pass descends the whole path
			middle := box.X + box.Width/2
			if box.Depth == to.Depth+1 && box.Depth < len(path) && to.X <= middle && middle < to.X+to.Width &&
				after.Name(box.Frame) == before.Name(path[box.Depth].Frame) {
				from, to = path[box.Depth], box
			}
		}
		return from, to
	}
	if zoom := view.Zoom; zoom != nil {
		from, to := follow(zoomPosition(zoom))
		move := func(x float64) float64 { return math.Round(min(1, max(0, to.X+x-from.X))*1e9) / 1e9 }
		moved := query.Zoom{From: move(zoom.From), To: move(zoom.To), Depth: to.Depth}
		if to.Depth < zoom.Depth || moved.From >= moved.To { // it was folded away: show its last caller
			moved.From, moved.To = to.X, to.X+to.Width
		}
		view.Zoom = &moved
	}
	if picked := view.Box; picked != nil {
		view.Box = nil
		if _, to := follow(*picked); to.Depth == picked.Depth {
			view.Box = &query.Position{Depth: to.Depth, At: to.X + to.Width/2}
		}
	}
	return view
}
