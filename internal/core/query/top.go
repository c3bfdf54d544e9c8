package query

import (
	"cmp"
	"slices"
)

// Row is one line of the function table.
type Row struct {
	Frame FrameID
	// Total counts a sample once, however often the frame recurs in it.
	Self, Total Weight
}

// Column names an order of the function table.
type Column string

// The columns. Names sort from A to Z, the rest by falling size.
const (
	// BySelf sorts a comparison by the change in self weight.
	BySelf Column = ""
	// ByTotal sorts a comparison by the change in total weight.
	ByTotal Column = "total"
	ByName  Column = "name"
	// The self weight on each side of a comparison.
	ByBefore Column = "before"
	ByAfter  Column = "after"
)

// tally sums weights by some key, once per row however often the key recurs.
type tally []tallyEntry

type tallyEntry struct {
	self, total Weight
	lastRow     *row
}

// add counts a row under the key of each of its sites.
func (t tally) add(r *row, sites []site, keyOf []FrameID) {
	var w Weight
	r.addTo(&w)
	for _, s := range sites {
		if e := &t[keyOf[s.id()]]; e.lastRow != r {
			e.lastRow = r
			e.total.Value += w.Value
			e.total.Base += w.Base
		}
	}
	if len(sites) > 0 {
		r.addTo(&t[keyOf[sites[len(sites)-1].id()]].self)
	}
}

// rows returns the table in no particular order.
func (q *Query) rows() []Row {
	if q.top != nil {
		return q.top
	}
	sums := make(tally, q.Frames())
	for r, sites := range q.stacks.all() {
		sums.add(r, sites, q.frames.of)
	}
	q.top = make([]Row, 0, len(sums))
	for id, e := range sums {
		if e.lastRow != nil && !q.frames.kind(FrameID(id)).Synthetic() {
			q.top = append(q.top, Row{Frame: FrameID(id), Self: q.compare.scaled(e.self), Total: q.compare.scaled(e.total)})
		}
	}
	return q.top
}

// Top returns every frame that has samples, vanished ones included. Synthetic frames are left out.
func (q *Query) Top(by Column) []Row {
	rows := slices.Clone(q.rows())
	slices.SortFunc(rows, func(a, b Row) int {
		if order := cmp.Compare(b.rank(by), a.rank(by)); order != 0 {
			return order
		}
		if order := cmp.Or(cmp.Compare(b.rank(ByTotal), a.rank(ByTotal)), cmp.Compare(b.Total.size(), a.Total.size())); order != 0 && by != ByName {
			return order
		}
		return cmp.Compare(q.Name(a.Frame), q.Name(b.Frame))
	})
	return rows
}

func (r *Row) rank(by Column) int64 {
	switch by {
	case ByName:
		return 0
	case ByTotal:
		return abs(r.Total.Change())
	case ByBefore:
		return abs(r.Self.Base)
	case ByAfter:
		return abs(r.Self.Value)
	default:
		return abs(r.Self.Change())
	}
}

// Row returns one frame's line of the table, which is zero if it has no samples.
func (q *Query) Row(id FrameID) Row {
	for _, r := range q.rows() {
		if r.Frame == id {
			return r
		}
	}
	return Row{Frame: id}
}
