package service

import (
	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/query/search"
	"trueflame/core/query/trees"
	"trueflame/core/query/units"
	"trueflame/core/query/views"
	"trueflame/core/table"
)

type summary struct {
	Type       table.ValueType   `json:"type"`
	Types      []table.ValueType `json:"types"`
	Steps      []units.Step      `json:"steps"`
	Total      samples.Weight    `json:"total"`
	Whole      samples.Weight    `json:"whole"`
	Shown      []int             `json:"shown"`
	Base       []int             `json:"base"`
	Empty      bool              `json:"empty"`
	Heap       bool              `json:"heap"`
	KnowsNoise bool              `json:"knowsNoise"`
}

type flameArgs struct {
	viewArgs
	Window trees.Window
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
	handleQuery(s, "search", searchFrames)
	handleQuery(s, "match", match)
}

func summarize(_ *Call, q *query.Query, _ viewArgs) (any, error) {
	shown, base := q.Sources()
	return summary{
		Type: q.Type, Types: q.Types, Steps: units.Steps(q.Type.Unit), Total: q.Total, Whole: q.Whole,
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

// treeOf returns the tree that a flame request names.
func treeOf(call *Call, q *query.Query, args *flameArgs) (*trees.Tree, error) {
	switch args.Tree {
	case "callers":
		callers, _, err := q.Neighbours(call.Job, args.View.Selected)
		return callers, err
	case "callees":
		_, callees, err := q.Neighbours(call.Job, args.View.Selected)
		return callees, err
	default:
		return q.Tree(call.Job, args.View.Layout())
	}
}

func flame(call *Call, q *query.Query, args flameArgs) (any, error) {
	tree, err := treeOf(call, q, &args)
	if err != nil {
		return nil, err
	}
	boxes, deeper, err := tree.Flame(call.Job, args.Window)
	if err != nil {
		return nil, err
	}

	// Only the frames in use are sent. symbolOf is one more than a frame's place among them.
	var used []frames.ID
	symbolOf := make([]uint32, q.Frames())
	attachEach(call, "symbol", boxes, func(b *trees.Box) uint32 {
		if symbolOf[b.Frame] == 0 {
			used = append(used, b.Frame)
			symbolOf[b.Frame] = uint32(len(used))
		}
		return symbolOf[b.Frame] - 1
	})
	attachSymbols(call, q, used)
	attachEach(call, "x", boxes, func(b *trees.Box) float64 { return b.X })
	attachEach(call, "width", boxes, func(b *trees.Box) float64 { return b.Width })
	attachEach(call, "depth", boxes, func(b *trees.Box) uint32 { return uint32(b.Depth) })
	attachEach(call, "merged", boxes, func(b *trees.Box) uint32 { return uint32(b.Merged) })
	attachEach(call, "suspect", boxes, func(b *trees.Box) float32 { return b.Suspect })
	attachEach(call, "flags", boxes, func(b *trees.Box) uint8 {
		return flag(b.Inlined, inlinedFlag) | flag(q.WithinNoise(b.Total), noiseFlag)
	})
	attachWeights(call, "self", boxes, func(b *trees.Box) samples.Weight { return b.Self })
	attachWeights(call, "total", boxes, func(b *trees.Box) samples.Weight { return b.Total })
	return struct {
		Deeper    bool `json:"deeper"`
		Comparing bool `json:"comparing"`
	}{deeper, q.Comparing}, nil
}

func searchOf(call *Call, q *query.Query, view *views.View) (*search.Found, error) {
	if view.SearchRegexp {
		return q.Search(call.Job, view.Search, views.Regexp)
	}
	return q.Search(call.Job, view.Search, views.Text)
}

func searchFrames(call *Call, q *query.Query, args viewArgs) (any, error) {
	found, err := searchOf(call, q, &args.View)
	if err != nil {
		return nil, err
	}
	attachEach(call, "frames", found.Frames, func(matched *bool) uint8 { return flag(*matched, 1) })
	return struct {
		Weight samples.Weight `json:"weight"`
	}{found.Weight}, nil
}

func match(call *Call, q *query.Query, args matchArgs) (any, error) {
	var found *search.Found
	var err error
	if args.Name != "" {
		found, err = q.Search(call.Job, args.Name, views.Exact)
	} else {
		found, err = searchOf(call, q, &args.View)
	}
	if err != nil {
		return nil, err
	}
	tree, err := q.Tree(call.Job, args.View.Layout())
	if err != nil {
		return nil, err
	}
	box, count, err := found.Box(call.Job, tree, args.N)
	if err != nil {
		return nil, err
	}
	return placedBox{Name: q.Name(box.Frame), X: box.X, Width: box.Width, Depth: box.Depth, Count: count}, nil
}
