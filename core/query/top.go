package query

import (
	"cmp"
	"slices"
	"strings"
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
type tally struct {
	keyOf []FrameID
	// totals is by side and then key. Its entries are small, so that it stays in the cache.
	totals [2][]tallyEntry
	self   []Weight
	rows   uint32
}

type tallyEntry struct {
	total int64
	// lastRow is 0 if no row has had the key.
	lastRow uint32
}

func newTally(keyOf []FrameID, keys int) *tally {
	return &tally{keyOf: keyOf, totals: [2][]tallyEntry{make([]tallyEntry, keys), make([]tallyEntry, keys)}, self: make([]Weight, keys)}
}

// add counts a row under the key of each of its sites.
func (t *tally) add(r *row, sites []site) {
	t.rows++
	totals, keyOf, weight, row := t.totals[0], t.keyOf, r.weight, t.rows
	if r.base {
		totals = t.totals[1]
	}
	if len(sites) > 0 {
		r.addTo(&t.self[keyOf[sites[len(sites)-1].id()]])
	}
	for _, s := range sites {
		if e := &totals[keyOf[s.id()]]; e.lastRow != row {
			e.lastRow = row
			e.total += weight
		}
	}
}

func (t *tally) heat(key int, c *comparison) (heat Heat, seen bool) {
	shown, base := t.totals[0][key], t.totals[1][key]
	return Heat{Self: c.scaled(t.self[key]), Total: c.scaled(Weight{shown.total, base.total})}, shown.lastRow|base.lastRow != 0
}

// SumSome does a few milliseconds of the work behind Top and Row, and tells
// whether more is left. Calling it is only for those who want to stop in between.
func (q *Query) SumSome() bool {
	const rowsAtOnce = 4096
	if q.sums == nil {
		q.sums = newTally(q.frames.of, q.Frames())
	}
	from := int(q.sums.rows)
	to := min(len(q.stacks.rows), from+rowsAtOnce)
	for r, sites := range q.stacks.between(from, to) {
		q.sums.add(r, sites)
	}
	return to < len(q.stacks.rows)
}

// rows returns the table in no particular order.
func (q *Query) rows() []Row {
	if q.top != nil {
		return q.top
	}
	for q.SumSome() {
	}
	sums := q.sums
	q.top = make([]Row, 0, len(sums.self))
	for id := range sums.self {
		if heat, seen := sums.heat(id, &q.compare); seen && !q.frames.kind(FrameID(id)).Synthetic() {
			q.top = append(q.top, Row{Frame: FrameID(id), Self: heat.Self, Total: heat.Total})
		}
	}
	return q.top
}

// Top returns every frame that has samples, vanished ones included. Synthetic frames are left out.
func (q *Query) Top(by Column) []Row {
	// Sorting small keys moves far less memory than sorting the rows.
	type key struct {
		first, second int64
		row           *Row
	}
	rows := q.rows()
	keys := make([]key, len(rows))
	for i := range rows {
		if keys[i].row = &rows[i]; by != ByName {
			keys[i].first, keys[i].second = rows[i].rank(by), rows[i].rank(ByTotal)
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.first != b.first {
			return cmp.Compare(b.first, a.first)
		}
		if a.second != b.second {
			return cmp.Compare(b.second, a.second)
		}
		return strings.Compare(q.Name(a.row.Frame), q.Name(b.row.Frame))
	})
	sorted := make([]Row, len(keys))
	for i, k := range keys {
		sorted[i] = *k.row
	}
	return sorted
}

func (r *Row) rank(by Column) int64 {
	switch by {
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
