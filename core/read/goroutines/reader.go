package goroutines

import (
	"trueflame/core/read/reader"
	"trueflame/core/table"
)

const format table.Format = "goroutine-dump"

// Reader reads goroutine dumps.
var Reader = reader.Headed{
	About:    reader.About{Name: "goroutine dumps"},
	IsHeader: IsHeader,
	Decode:   Decode,
}
