package legacy

import (
	"trueflame/core/read/reader"
	"trueflame/core/table"
)

// The labels of this package's formats.
const (
	cpuFormat      table.Format = "legacy-cpu"
	heapFormat     table.Format = "legacy-heap"
	jemallocFormat table.Format = "jemalloc"
	otherFormat    table.Format = "legacy"
	// GoTextFormat labels whatever Go's runtime writes at debug=1.
	GoTextFormat table.Format = "go-text"
)

// CPUReader reads binary CPU profiles.
var CPUReader = reader.Binary{
	About: reader.About{Name: "gperftools CPU profiles", Endings: []string{".prof"}},
	Sniff: isCPU,
	Decode: func(src reader.Source) ([]*table.Profile, error) {
		return reader.One(CPU(src.Stream))
	},
}

// TextReader reads all the text formats.
var TextReader = reader.Headed{
	About:    reader.About{Name: "Go/gperftools/jemalloc text profiles", Endings: []string{".heap"}},
	IsHeader: IsHeader,
	Decode:   Text,
}
