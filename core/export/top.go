package export

import (
	"fmt"
	"io"
	"text/tabwriter"

	"trueflame/core/query"
	"trueflame/core/query/samples"
	"trueflame/core/query/tables"
	"trueflame/core/query/units"
	"trueflame/internal/platform"
)

// Top writes the first rows of the function table as text for a terminal; all of them if limit is 0.
func Top(job *platform.Job, w io.Writer, scene Scene, limit int) error {
	q, rows, err := topRows(job, scene, limit)
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(out, "%s\n%s: %s", Printable(title(q)), Printable(q.Type.Type), amount(q, q.Total))
	if filters := scene.View.Filters; len(filters) > 0 {
		fmt.Fprintf(out, " (%s of the whole) after %s", units.Percent(q.Total.Value, q.Whole.Value), Printable(describe(filters)))
	}
	for _, caveat := range scene.Caveats {
		fmt.Fprintf(out, "\nwarning: %s", Printable(caveat))
	}
	if q.Comparing {
		fmt.Fprint(out, "\n\nself before\tself after\tchange\ttotal before\ttotal after\tchange\t  name\n")
	} else {
		fmt.Fprint(out, "\n\nself\tself%\ttotal\ttotal%\t  name\n")
	}
	for _, row := range rows {
		fmt.Fprintf(out, "%s%s  %s\n", topCells(q, row.Self), topCells(q, row.Total), Printable(q.Name(row.Frame)))
	}
	if q.KnowsNoise() {
		fmt.Fprint(out, "\n~ marks a change within sampling noise.\n")
	}
	return out.Flush()
}

func topCells(q *query.Query, w samples.Weight) string {
	unit := q.Type.Unit
	if !q.Comparing {
		return units.Format(w.Value, unit) + "\t" + units.Percent(w.Value, q.Total.Value) + "\t"
	}
	change := units.Format(w.Change(), unit)
	if w.Change() > 0 {
		change = "+" + change
	}
	if w.Change() != 0 && q.WithinNoise(w) {
		change = "~" + change
	}
	return units.Format(w.Base, unit) + "\t" + units.Format(w.Value, unit) + "\t" + change + "\t"
}

// TopJSON writes the same table in raw units, in the shape that window.trueflame.top gives.
func TopJSON(job *platform.Job, w io.Writer, scene Scene, limit int) error {
	q, rows, err := topRows(job, scene, limit)
	if err != nil {
		return err
	}
	type jsonRow struct {
		Name      string `json:"name"`
		Self      int64  `json:"self"`
		Total     int64  `json:"total"`
		BaseSelf  int64  `json:"baseSelf,omitempty"`
		BaseTotal int64  `json:"baseTotal,omitempty"`
	}
	table := struct {
		Type      string    `json:"type"`
		Unit      string    `json:"unit"`
		Total     int64     `json:"total"`
		BaseTotal int64     `json:"baseTotal,omitempty"`
		Caveats   []string  `json:"caveats,omitempty"`
		Rows      []jsonRow `json:"rows"`
	}{Type: q.Type.Type, Unit: q.Type.Unit, Total: q.Total.Value, BaseTotal: q.Total.Base, Caveats: scene.Caveats, Rows: []jsonRow{}}
	for _, r := range rows {
		table.Rows = append(table.Rows, jsonRow{
			Name: q.Name(r.Frame), Self: r.Self.Value, Total: r.Total.Value, BaseSelf: r.Self.Base, BaseTotal: r.Total.Base,
		})
	}
	return WriteJSON(w, table, "  ")
}

func topRows(job *platform.Job, scene Scene, limit int) (*query.Query, []tables.Row, error) {
	q, err := query.New(job, scene.Sources, scene.View)
	if err != nil {
		return nil, nil, err
	}
	rows, err := q.Top(job, scene.View.Sort)
	if err != nil {
		return nil, nil, err
	}
	if limit > 0 {
		rows = rows[:min(limit, len(rows))]
	}
	return q, rows, nil
}
