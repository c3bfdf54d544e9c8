package service

import (
	"slices"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/query/tables"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
)

// The most that the page lists at once.
const (
	labelValueLimit = 100
	stackLimit      = 200
	graphNodeLimit  = 200
)

type limitArgs struct {
	viewArgs
	Limit int
}

func (s *Service) handlePanels() {
	handleQuery(s, "table", functionTable)
	handleQuery(s, "top", top)
	handleQuery(s, "detail", detail)
	handleQuery(s, "graph", graph)
	handleQuery(s, "labels", func(call *Call, q *query.Query, _ viewArgs) (any, error) {
		return q.Labels(call.Job, labelValueLimit)
	})
}

func functionTable(call *Call, q *query.Query, args viewArgs) (any, error) {
	rows, err := q.Top(call.Job, args.View.Sort)
	if err != nil {
		return nil, err
	}
	if args.View.Search != "" {
		found, err := searchOf(call, q, &args.View)
		if cancelled := call.Context.Err(); cancelled != nil {
			return nil, cancelled
		}
		// A faulty pattern is reported beside the search box, and leaves the table whole.
		if err == nil {
			rows = slices.DeleteFunc(rows, func(r tables.Row) bool { return !found.Frames[r.Frame] })
		}
	}
	if args.View.Ascending {
		slices.Reverse(rows)
	}
	ids := make([]frames.ID, len(rows))
	for i, r := range rows {
		ids[i] = r.Frame
	}
	attachSymbols(call, q, ids)
	attachWeights(call, "self", rows, func(r *tables.Row) samples.Weight { return r.Self })
	attachWeights(call, "total", rows, func(r *tables.Row) samples.Weight { return r.Total })
	attachEach(call, "selfNoise", rows, func(r *tables.Row) uint8 { return flag(q.WithinNoise(r.Self), 1) })
	attachEach(call, "totalNoise", rows, func(r *tables.Row) uint8 { return flag(q.WithinNoise(r.Total), 1) })
	return nil, nil
}

// top answers window.trueflame.top. In a comparison its figures are changes, as in pprof.
func top(call *Call, q *query.Query, args limitArgs) (any, error) {
	type row struct {
		Name  string `json:"name"`
		Self  int64  `json:"self"`
		Total int64  `json:"total"`
	}
	functions, err := q.Top(call.Job, views.BySelf)
	if err != nil {
		return nil, err
	}
	rows := []row{}
	for _, r := range functions {
		if len(rows) >= args.Limit {
			break
		}
		rows = append(rows, row{q.Name(r.Frame), r.Self.Change(), r.Total.Change()})
	}
	return map[string]any{"total": q.Total.Change(), "rows": rows}, nil
}

// weighedFrame is a frame with the weight of one box, or of all of them.
type weighedFrame struct {
	frames.Frame
	tables.Heat
	Noise bool `json:"noise"`
}

func weighed(q *query.Query, r tables.Row) weighedFrame {
	return weighedFrame{q.Frame(r.Frame), tables.Heat{Self: r.Self, Total: r.Total}, q.WithinNoise(r.Total)}
}

type stackEntry struct {
	weighedFrame
	X       float64 `json:"x"`
	Width   float64 `json:"width"`
	Depth   int     `json:"depth"`
	Inlined bool    `json:"inlined"`
	Suspect float32 `json:"suspect"`
}

type details struct {
	// Frame is absent if nothing in the view has the selected name.
	Frame *weighedFrame `json:"frame,omitempty"`
	ID    frames.ID     `json:"id"`
	// Stack starts at the selected box and runs towards the root. With no selection it is the hottest path.
	Stack []stackEntry `json:"stack"`
}

func detail(call *Call, q *query.Query, args viewArgs) (any, error) {
	result := details{Stack: []stackEntry{}}
	if id, ok := q.Lookup(args.View.Selected); ok {
		row, err := q.Row(call.Job, id)
		if err != nil {
			return nil, err
		}
		frame := weighed(q, row)
		result.Frame = &frame
		result.ID = id
	}
	path, err := detailPath(call, q, &args.View)
	if err != nil {
		return nil, err
	}
	for i := len(path) - 1; i > 0 && len(result.Stack) < stackLimit; i-- {
		b := &path[i]
		frame := weighed(q, tables.Row{Frame: b.Frame, Self: b.Self, Total: b.Total})
		result.Stack = append(result.Stack, stackEntry{frame, b.X, b.Width, b.Depth, b.Inlined, b.Suspect})
	}
	return result, nil
}

// detailPath returns the boxes from the root down to the selected one or, with no selection, the hottest path.
func detailPath(call *Call, q *query.Query, view *views.View) ([]trees.Box, error) {
	id, selected := q.Lookup(view.Selected)
	hasBox := selected && view.Box != nil
	wantsHottest := !selected && view.Selected == ""
	if !hasBox && !wantsHottest {
		return nil, nil
	}
	tree, err := q.Tree(call.Job, view.Layout())
	if err != nil {
		return nil, err
	}
	if wantsHottest {
		return tree.Hottest(call.Job, stackLimit)
	}
	path, err := tree.Path(call.Job, *view.Box)
	if err != nil {
		return nil, err
	}
	// The position is stale if the graph has changed under it.
	if len(path) == 0 || path[len(path)-1].Frame != id {
		return nil, nil
	}
	return path, nil
}

func graph(call *Call, q *query.Query, args limitArgs) (any, error) {
	g, err := q.Graph(call.Job, min(args.Limit, graphNodeLimit), args.View.Selected)
	if err != nil {
		return nil, err
	}
	nodes := make([]weighedFrame, len(g.Nodes))
	for i, r := range g.Nodes {
		nodes[i] = weighed(q, r)
	}
	return map[string]any{"nodes": nodes, "edges": g.Edges, "omitted": g.Omitted}, nil
}
