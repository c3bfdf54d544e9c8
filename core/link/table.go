package link

import (
	"slices"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// functionTable is the sender's. A shortened link holds some of its rows, since a function's
// samples lie scattered over boxes too small to keep.
type functionTable struct {
	// order has the frames as the sender's table lists them. It is nil if that table is not exact.
	order []frames.ID
	// weights is by frame, and nil for one without a row. It has a self and a total weight for each profile in turn.
	weights [][]int64
}

// row is a line of the function table, about one of the link's frames.
type row struct {
	frame   uint32
	weights []int64
}

func (f *folder) readTable(job *platform.Job, q *query.Query, view views.View) error {
	f.table = functionTable{order: []frames.ID{}, weights: make([][]int64, q.Frames())}
	width := 2 * len(f.profiles)
	all := make([]int64, width*q.Frames())
	weights, err := q.ByInput(job)
	if err != nil {
		return err
	}
	for n, rows := range weights {
		at := 2 * f.inView[n].ID
		for _, r := range rows {
			own := all[width*int(r.Frame):][:width]
			own[at], own[at+1] = r.Self.Value+r.Self.Base, r.Total.Value+r.Total.Base // one side is 0
			f.table.weights[r.Frame] = own
		}
	}
	// By name, the table's first rows are no more telling than any others.
	if view.Sort == views.ByName {
		view.Sort = views.BySelf
	}
	rows, err := q.Top(job, view.Sort)
	if selected, found := f.grouping.Lookup(view.Selected); found {
		f.table.order = append(f.table.order, selected)
	}
	// A search narrows the table, so its rows come first.
	matches := searched(job, q, view)
	var others []frames.ID
	for _, r := range rows {
		if matches != nil && matches[r.Frame] {
			f.table.order = append(f.table.order, r.Frame)
		} else {
			others = append(others, r.Frame)
		}
	}
	f.table.order = append(f.table.order, others...)
	return err
}

// rowsFor returns the table's first rows, more of them the more boxes are kept, and the row
// of every frame that has a box. shownAs gives one of the link's frames for each of those.
func (f *folder) rowsFor(keep int, shownAs map[frames.ID]uint32) []row {
	if f.table.order == nil {
		return nil
	}
	const firstScreen, boxesPerRow = 10, 8
	first := min(4*(keep-1), firstScreen+keep/boxesPerRow, len(f.table.order))
	for _, id := range f.table.order[:first] {
		if _, hasBox := shownAs[id]; !hasBox && f.table.weights[id] != nil {
			shownAs[id] = f.callAt[f.grouping.Example(id)].frame()
		}
	}
	rows := []row{}
	for id, frame := range shownAs {
		if weights := f.table.weights[id]; weights != nil && f.frames[frame].kind != gapFrame {
			rows = append(rows, row{frame, weights})
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return f.compareFrames(a.frame, b.frame) })
	return rows
}

// writeTable adds the section of the function table. Its rows are in the order of their frames.
func (w *writer) writeTable() {
	section := len(w.sections)
	w.sections = append(w.sections, nil)
	var divisor uint64
	for _, r := range w.rows {
		for _, weight := range r.weights {
			divisor = greatestCommonDivisor(divisor, uint64(max(weight, -weight)))
		}
	}
	scale := scaleFrom(divisor)
	w.signed(section, scale)
	var previous uint32
	for _, r := range w.rows {
		w.number(section, uint64(w.frameAt[r.frame]-previous))
		previous = w.frameAt[r.frame]
		for _, weight := range r.weights {
			w.signed(section, weight/scale)
		}
	}
}

func (r *reader) readTable() {
	section, found := r.extra(tableExtra)
	if !found || r.header.Shortened == nil {
		return
	}
	r.header.Shortened.HasTable = true
	scale := r.signed(section)
	var frame uint64
	for r.more(section) {
		frame += r.number(section)
		if !r.within(frame, len(r.frames)) {
			return
		}
		next := row{frame: uint32(frame)}
		for range 2 * len(r.header.Profiles) {
			next.weights = append(next.weights, r.signed(section)*scale)
		}
		r.rows = append(r.rows, next)
		r.limit(len(r.rows)*len(r.header.Profiles), maxEntries, "rows in its table")
	}
}

// rowsOf returns one profile's part of the table.
func (r *reader) rowsOf(profile int) (rows []table.Row) {
	for i, stored := range r.rows {
		rows = append(rows, table.Row{Location: r.places.ofRow[i], Self: stored.weights[2*profile], Total: stored.weights[2*profile+1]})
	}
	return rows
}
