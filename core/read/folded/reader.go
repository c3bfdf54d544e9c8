package folded

import (
	"trueflame/core/read/lines"
	"trueflame/core/read/reader"
	"trueflame/core/table"
)

const format table.Format = "folded"

// Reader reads folded stacks.
var Reader = reader.Text{
	About: reader.About{Name: "folded stacks", Endings: []string{".folded", ".collapsed"}},
	Sniff: func(head reader.Head) bool {
		layout, ok := Sniff(head.Text, head.Whole)
		return ok && (layout.nested || !head.InArchive)
	},
	Decode: func(in *lines.Reader, head reader.Head) ([]*table.Profile, error) {
		layout, _ := Sniff(head.Text, head.Whole)
		return reader.One(Decode(in, layout))
	},
}
