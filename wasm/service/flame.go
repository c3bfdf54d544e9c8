package service

import (
	"trueflame/core/query"
	"trueflame/core/table"
)

type summary struct {
	Type       table.ValueType   `json:"type"`
	Types      []table.ValueType `json:"types"`
	Steps      []query.Step      `json:"steps"`
	Total      query.Weight      `json:"total"`
	Whole      query.Weight      `json:"whole"`
	Shown      []int             `json:"shown"`
	Base       []int             `json:"base"`
	Empty      bool              `json:"empty"`
	Heap       bool              `json:"heap"`
	KnowsNoise bool              `json:"knowsNoise"`
}

type flameArgs struct {
	viewArgs
	Window query.Window
	// Tree is "callers", "callees" or "main".
	Tree string
}

type matchArgs struct {
	viewArgs
	N int
	// Name, if set, is the frame to look for in place of the view's search.
	Name string
}

type placedBox struct {
	Name  string  `json:"name"`
	X     float64 `json:"x"`
	Width float64 `json:"width"`
	Depth int     `json:"depth"`
	Count int     `json:"count"`
}

// The bits of the flags columns.
const (
	inlinedFlag uint8 = 1 << iota
	noiseFlag
)

func (s *Service) handleFlame() {
	handleQuery(s, "summary", summarize)
	handleQuery(s, "flame", flame)
	handleQuery(s, "search", search)
	handleQuery(s, "match", match)
}

func summarize(_ *Call, q *query.Query, _ viewArgs) (any, error) {
	shown, base := q.Sources()
	return summary{
		Type: q.Type, Types: q.Types, Steps: query.Steps(q.Type.Unit), Total: q.Total, Whole: q.Whole,
		Shown: idsOf(shown), Base: idsOf(base), Empty: q.Empty(), Heap: q.Heap, KnowsNoise: q.KnowsNoise(),
	}, nil
}

func idsOf(sources []query.Source) []int {
	ids := make([]int, len(sources))
	for i, s := range sources {
		ids[i] = s.ID
	}
	return ids
}

func flame(call *Call, q *query.Query, args flameArgs) (any, error) {
	var tree *query.Tree
	switch args.Tree {
	case "callers":
		tree, _ = q.Neighbours(args.View.Selected)
	case "callees":
		_, tree = q.Neighbours(args.View.Selected)
	default:
		tree = q.Tree(args.View.Layout())
	}
	boxes, deeper := tree.Flame(args.Window)

	// Only the frames in use are sent. symbolOf is one more than a frame's place among them.
	var used []query.FrameID
	symbolOf := make([]uint32, q.Frames())
	attachEach(call, "symbol", boxes, func(b *query.Box) uint32 {
		if symbolOf[b.Frame] == 0 {
			used = append(used, b.Frame)
			symbolOf[b.Frame] = uint32(len(used))
		}
		return symbolOf[b.Frame] - 1
	})
	attachSymbols(call, q, used)
	attachEach(call, "x", boxes, func(b *query.Box) float64 { return b.X })
	attachEach(call, "width", boxes, func(b *query.Box) float64 { return b.Width })
	attachEach(call, "depth", boxes, func(b *query.Box) uint32 { return uint32(b.Depth) })
	attachEach(call, "merged", boxes, func(b *query.Box) uint32 { return uint32(b.Merged) })
	attachEach(call, "suspect", boxes, func(b *query.Box) float32 { return b.Suspect })
	attachEach(call, "flags", boxes, func(b *query.Box) uint8 {
		return flag(b.Inlined, inlinedFlag) | flag(q.WithinNoise(b.Total), noiseFlag)
	})
	attachWeights(call, "self", boxes, func(b *query.Box) query.Weight { return b.Self })
	attachWeights(call, "total", boxes, func(b *query.Box) query.Weight { return b.Total })
	return struct {
		Deeper    bool `json:"deeper"`
		Comparing bool `json:"comparing"`
	}{deeper, q.Comparing}, nil
}

func searchOf(q *query.Query, view *query.View) (*query.Found, error) {
	if view.SearchRegexp {
		return q.Search(view.Search, query.Regexp)
	}
	return q.Search(view.Search, query.Text)
}

func search(call *Call, q *query.Query, args viewArgs) (any, error) {
	found, err := searchOf(q, &args.View)
	if err != nil {
		return nil, err
	}
	attachEach(call, "frames", found.Frames, func(matched *bool) uint8 { return flag(*matched, 1) })
	return struct {
		Weight query.Weight `json:"weight"`
	}{found.Weight}, nil
}

func match(_ *Call, q *query.Query, args matchArgs) (any, error) {
	var found *query.Found
	var err error
	if args.Name != "" {
		found, err = q.Search(args.Name, query.Exact)
	} else {
		found, err = searchOf(q, &args.View)
	}
	if err != nil {
		return nil, err
	}
	box, count := q.Tree(args.View.Layout()).Match(found, args.N)
	return placedBox{Name: q.Name(box.Frame), X: box.X, Width: box.Width, Depth: box.Depth, Count: count}, nil
}
