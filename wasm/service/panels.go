package service

import (
	"slices"

	"trueflame/core/query"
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
	handleQuery(s, "table", afterSumming(functionTable))
	handleQuery(s, "top", top)
	handleQuery(s, "detail", detail)
	handleQuery(s, "graph", afterSumming(graph))
	handleQuery(s, "labels", func(_ *Call, q *query.Query, _ viewArgs) (any, error) {
		return q.Labels(labelValueLimit), nil
	})
}

// sum does the function table's pass over all stacks in steps, so that a newer view need not wait for it.
func sum(call *Call, q *query.Query) error {
	for q.SumSome() {
		if err := call.Step("Summing", 0, 0); err != nil {
			return err
		}
	}
	return nil
}

func afterSumming[A any](run func(*Call, *query.Query, A) (any, error)) func(*Call, *query.Query, A) (any, error) {
	return func(call *Call, q *query.Query, args A) (any, error) {
		if err := sum(call, q); err != nil {
			return nil, err
		}
		return run(call, q, args)
	}
}

func functionTable(call *Call, q *query.Query, args viewArgs) (any, error) {
	rows := q.Top(args.View.Sort)
	if args.View.Search != "" {
		// A faulty pattern is reported beside the search box, and leaves the table whole.
		if found, err := searchOf(q, &args.View); err == nil {
			rows = slices.DeleteFunc(rows, func(r query.Row) bool { return !found.Frames[r.Frame] })
		}
	}
	if args.View.Ascending {
		slices.Reverse(rows)
	}
	ids := make([]query.FrameID, len(rows))
	for i, r := range rows {
		ids[i] = r.Frame
	}
	attachSymbols(call, q, ids)
	attachWeights(call, "self", rows, func(r *query.Row) query.Weight { return r.Self })
	attachWeights(call, "total", rows, func(r *query.Row) query.Weight { return r.Total })
	attachEach(call, "selfNoise", rows, func(r *query.Row) uint8 { return flag(q.WithinNoise(r.Self), 1) })
	attachEach(call, "totalNoise", rows, func(r *query.Row) uint8 { return flag(q.WithinNoise(r.Total), 1) })
	return nil, nil
}

// top answers window.trueflame.top. In a comparison its figures are changes, as in pprof.
func top(_ *Call, q *query.Query, args limitArgs) (any, error) {
	type row struct {
		Name  string `json:"name"`
		Self  int64  `json:"self"`
		Total int64  `json:"total"`
	}
	rows := []row{}
	for _, r := range q.Top(query.BySelf) {
		if len(rows) >= args.Limit {
			break
		}
		rows = append(rows, row{q.Name(r.Frame), r.Self.Change(), r.Total.Change()})
	}
	return map[string]any{"total": q.Total.Change(), "rows": rows}, nil
}

// weighedFrame is a frame with the weight of one box, or of all of them.
type weighedFrame struct {
	query.Frame
	query.Heat
	Noise bool `json:"noise"`
}

func weighed(q *query.Query, r query.Row) weighedFrame {
	return weighedFrame{q.Frame(r.Frame), query.Heat{Self: r.Self, Total: r.Total}, q.WithinNoise(r.Total)}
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
	ID    query.FrameID `json:"id"`
	// Stack starts at the selected box and runs towards the root. With no selection it is the hottest path.
	Stack []stackEntry `json:"stack"`
}

func detail(call *Call, q *query.Query, args viewArgs) (any, error) {
	view, result := &args.View, details{Stack: []stackEntry{}}
	var path []query.Box
	if id, ok := q.Lookup(view.Selected); ok {
		if err := sum(call, q); err != nil {
			return nil, err
		}
		frame := weighed(q, q.Row(id))
		result.Frame, result.ID = &frame, id
		if view.Box != nil {
			// The position is stale if the graph has changed under it.
			if path = q.Tree(view.Layout()).Path(*view.Box); len(path) == 0 || path[len(path)-1].Frame != id {
				path = nil
			}
		}
	} else if view.Selected == "" {
		path = q.Tree(view.Layout()).Hottest(stackLimit)
	}
	for i := len(path) - 1; i > 0 && len(result.Stack) < stackLimit; i-- {
		b := &path[i]
		frame := weighed(q, query.Row{Frame: b.Frame, Self: b.Self, Total: b.Total})
		result.Stack = append(result.Stack, stackEntry{frame, b.X, b.Width, b.Depth, b.Inlined, b.Suspect})
	}
	return result, nil
}

func graph(_ *Call, q *query.Query, args limitArgs) (any, error) {
	g := q.Graph(min(args.Limit, graphNodeLimit), args.View.Selected)
	nodes := make([]weighedFrame, len(g.Nodes))
	for i, r := range g.Nodes {
		nodes[i] = weighed(q, r)
	}
	return map[string]any{"nodes": nodes, "edges": g.Edges, "omitted": g.Omitted}, nil
}
