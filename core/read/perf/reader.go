package perf

import (
	"trueflame/core/read/lines"
	"trueflame/core/read/reader"
	"trueflame/core/table"
)

const dataFormat table.Format = "perf-data"

var dataProducer = table.Producer{ArchOfKernel: true, Unwinder: table.FramePointers, BuildIDs: table.BuildIDsOnRequest}

// DataReader reads perf.data, whose table of features comes after the records that need it.
var DataReader = reader.Binary{
	About: reader.About{Name: "perf.data"},
	Sniff: isData,
	Decode: func(src reader.Source) ([]*table.Profile, error) {
		file, err := src.File()
		if err != nil {
			return nil, err
		}
		return reader.One(Data(src.Job, file))
	},
}

const scriptFormat table.Format = "perf-script"

var scriptProducer = table.Producer{
	ArchOfKernel:   true,
	CallerOffset:   table.OneOrTwoBytes, // perf subtracts 1 itself when it unwinds by DWARF
	FileOffsets:    true,
	RepeatsInlined: true,
}

// ScriptReader reads the text of `perf script`.
var ScriptReader = reader.Text{
	About: reader.About{Name: "perf script text", Endings: []string{".perf"}},
	Sniff: func(head reader.Head) bool { return SniffScript(head.Text) },
	Decode: func(in *lines.Reader, _ reader.Head) ([]*table.Profile, error) {
		return reader.One(Script(in))
	},
}
