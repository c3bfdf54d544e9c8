package tables

// Sums is a finished function table, apart from the frames and samples that it was made of.
type Sums struct{ functions, synthetic []namedRow }

// namedRow has a name because the tables that take it may number their frames differently.
type namedRow struct {
	name string
	Row
}

// Sums returns a copy of the function table, or nil if that has not been summed.
func (t *Tables) Sums() *Sums {
	if t.functions == nil {
		return nil
	}
	named := func(rows []Row) []namedRow {
		copied := make([]namedRow, len(rows))
		for i, row := range rows {
			copied[i] = namedRow{t.set.Frames.Name(row.Frame), row}
		}
		return copied
	}
	return &Sums{functions: named(t.functions), synthetic: named(t.synthetic)}
}

// Adopt spares summing the function table. The sums must be of the same figures, or nil.
func (t *Tables) Adopt(sums *Sums) {
	if sums == nil {
		return
	}
	numbered := func(named []namedRow) []Row {
		rows := make([]Row, len(named))
		for i, row := range named {
			rows[i] = row.Row
			rows[i].Frame, _ = t.set.Frames.Lookup(row.name)
		}
		return rows
	}
	t.functions, t.synthetic = numbered(sums.functions), numbered(sums.synthetic)
}
