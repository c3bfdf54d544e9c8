package tables

import (
	"trueflame/core/query/compare"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/internal/platform"
)

// UseSendersRows has the function table take the rows that came in a shortened link.
// They count the frames within gaps too, which no pass over the stacks can.
func (t *Tables) UseSendersRows() {
	for n := range t.set.Inputs {
		t.fromSender = append(t.fromSender, n)
	}
}

// sendersRows replaces summed rows. [other] keeps the self weight of the functions that are not listed.
func (t *Tables) sendersRows(summed []Row) []Row {
	grouping := t.set.Frames
	rows := []Row{}
	placeOf := map[frames.ID]int{}
	var unlisted samples.Weight
	for _, n := range t.fromSender {
		input := &t.set.Inputs[n]
		for _, sent := range input.Profile.Linked.Rows {
			id := grouping.Of[grouping.Index.FirstSite(n)[sent.Location]]
			if _, known := placeOf[id]; !known {
				placeOf[id] = len(rows)
				rows = append(rows, Row{Frame: id})
			}
			(&samples.Row{Base: input.Base, Weight: sent.Self}).AddTo(&rows[placeOf[id]].Self)
			(&samples.Row{Base: input.Base, Weight: sent.Total}).AddTo(&rows[placeOf[id]].Total)
		}
	}
	// A row can be empty in every profile of a link that is in view.
	listed := rows[:0]
	for _, row := range rows {
		if row.Self.Size()+row.Total.Size() > 0 {
			row.Self, row.Total = t.comparison.Scaled(row.Self), t.comparison.Scaled(row.Total)
			unlisted = unlisted.Minus(row.Self)
			listed = append(listed, row)
		}
	}
	for _, row := range summed {
		unlisted = unlisted.Plus(row.Self)
	}
	for _, row := range summed {
		if grouping.Kind(row.Frame) == frames.Gap {
			row.Self = unlisted
			listed = append(listed, row)
		}
	}
	return listed
}

// ByInput returns each input's part of the function table, unscaled.
func (t *Tables) ByInput(job *platform.Job) ([][]Row, error) {
	if len(t.set.Inputs) == 1 && t.comparison.Scale == 1 { // its part is the whole table
		err := t.sumFunctions(job)
		return [][]Row{t.functions}, err
	}
	var parts [][]Row
	for n := range t.set.Inputs {
		var rows []samples.Row
		for _, row := range t.set.Rows {
			if int(row.Input) == n {
				rows = append(rows, row)
			}
		}
		part := New(t.set.Subset(rows), compare.Comparison{Scale: 1})
		if t.fromSender != nil {
			part.fromSender = []int{n}
		}
		if err := part.sumFunctions(job); err != nil {
			return nil, err
		}
		parts = append(parts, part.functions)
	}
	return parts, nil
}
