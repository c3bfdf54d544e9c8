package units

import (
	"strconv"

	"trueflame/core/table"
)

// OfLabel returns the unit of a numeric label, or "" if it has none.
func OfLabel(label table.Label) string {
	if label.Unit == "" && label.Key == "bytes" { // Go's heap profiles leave the unit out
		return "bytes"
	}
	return label.Unit
}

// LabelText shows a label's value. A number without a unit is shown in full, since it is likely to be an ID.
func LabelText(label table.Label) string {
	if !label.Numeric {
		return label.Text
	}
	unit := OfLabel(label)
	if unit == "" {
		return strconv.FormatInt(label.Number, 10)
	}
	return Format(label.Number, unit)
}
