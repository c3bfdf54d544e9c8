package query

import "slices"

// Window is the part of a flame graph to lay out. Lengths are fractions of the root's width.
type Window struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// MinWidth is the narrowest box worth drawing, usually one pixel.
	MinWidth float64 `json:"minWidth"`
	// Rows limits the depth, unless it is 0.
	Rows int `json:"rows"`
}

// Box is one rectangle of a flame graph. In a comparison it is as wide as both sides together.
type Box struct {
	// X and Width are fractions of the root's width. The root has Depth 0.
	X, Width    float64
	Depth       int
	Frame       FrameID
	Self, Total Weight
	// Suspect is the part of the box, from 0 to 1, in which the audit doubts this frame.
	Suspect float32
	// Inlined is set if the frame is inlined in all of the box's samples.
	Inlined bool
	// Merged, if not 0, counts the siblings too narrow to draw that this box stands for. It then has no Frame.
	Merged int
}

// Flame lays out the boxes in a window, row by row and from left to right.
// deeper tells whether Window.Rows cut any off.
func (t *Tree) Flame(w Window) (boxes []Box, deeper bool) {
	whole := t.nodes[0].width
	if whole == 0 {
		return nil, false
	}
	w.From, w.To, w.MinWidth = w.From*whole, w.To*whole, w.MinWidth*whole
	// nodes[i] is the node of boxes[i], and together they are the queue.
	boxes, nodes := []Box{t.box(0, 0)}, []nodeID{0}
	for i := 0; i < len(boxes); i++ {
		if boxes[i].Merged > 0 {
			continue
		}
		boxes[i].Self = t.self(nodes[i])
		if depth := boxes[i].Depth + 1; depth != w.Rows {
			boxes, nodes = t.appendChildren(boxes, nodes, nodes[i], depth, &w)
		} else if len(t.children(nodes[i])) > 0 {
			deeper = true
		}
	}
	return boxes, deeper
}

func (t *Tree) appendChildren(boxes []Box, nodes []nodeID, parent nodeID, depth int, w *Window) ([]Box, []nodeID) {
	for rest := t.children(parent); len(rest) > 0; {
		first := &t.nodes[rest[0]]
		count, width, total := 1, first.width, first.amounts.weight()
		narrow := width < w.MinWidth
		for ; narrow && count < len(rest) && t.nodes[rest[count]].width < w.MinWidth; count++ {
			next := &t.nodes[rest[count]]
			width, total = width+next.width, total.plus(next.amounts.weight())
		}
		if width >= w.MinWidth && first.x < w.To && first.x+width > w.From {
			box := t.box(rest[0], depth)
			if narrow {
				box = Box{X: box.X, Width: width / t.nodes[0].width, Depth: depth, Total: t.query.compare.scaled(total), Merged: count}
			}
			boxes, nodes = append(boxes, box), append(nodes, rest[0])
		}
		rest = rest[count:]
	}
	return boxes, nodes
}

func (t *Tree) box(id nodeID, depth int) Box {
	n, whole := &t.nodes[id], t.nodes[0].width
	return Box{
		X: n.x / whole, Width: n.width / whole, Depth: depth, Frame: n.frame, Total: t.query.compare.scaled(n.amounts.weight()),
		Suspect: float32(float64(n.suspect) / n.amounts.width(1)), Inlined: !n.called,
	}
}

func (t *Tree) self(id nodeID) Weight {
	self := t.nodes[id].amounts.weight()
	for _, child := range t.children(id) {
		w := t.nodes[child].amounts.weight()
		self.Value -= w.Value
		self.Base -= w.Base
	}
	return t.query.compare.scaled(self)
}

// Path returns the boxes from the root down to a position, or as far as there are any.
func (t *Tree) Path(p Position) []Box {
	at := p.At * t.nodes[0].width
	return t.descend(p.Depth, func(_ int, children []nodeID) int {
		return slices.IndexFunc(children, func(id nodeID) bool { return t.nodes[id].x <= at && at < t.nodes[id].x+t.nodes[id].width })
	})
}

// Hottest returns the path that takes the widest child at each of at most depth
// rows. It ends at a box whose own weight exceeds that of any child.
func (t *Tree) Hottest(depth int) []Box {
	path := t.descend(depth, func(_ int, children []nodeID) int {
		widest := 0
		for i := range children {
			if t.nodes[children[i]].width > t.nodes[children[widest]].width {
				widest = i
			}
		}
		return widest
	})
	for i := 1; i+1 < len(path); i++ {
		if path[i].Self.size() > path[i+1].Total.size() {
			return path[:i+1]
		}
	}
	return path
}

// descend follows, for at most depth rows, the child that choose gives, until that is -1.
func (t *Tree) descend(depth int, choose func(depth int, children []nodeID) int) []Box {
	if t.nodes[0].width == 0 {
		return nil
	}
	var path []Box
	for id := nodeID(0); ; {
		box := t.box(id, len(path))
		box.Self = t.self(id)
		path = append(path, box)
		children := t.children(id)
		if box.Depth >= depth || len(children) == 0 {
			return path
		}
		chosen := choose(len(path), children)
		if chosen < 0 {
			return path
		}
		id = children[chosen]
	}
}
