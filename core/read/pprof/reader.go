package pprof

import (
	"trueflame/core/read/reader"
	"trueflame/core/table"
)

// Format labels profile.proto in reports.
const Format table.Format = "pprof"

// Producer describes the profilers that write profile.proto, which does not say which of them did.
var Producer = table.Producer{CallerOffset: table.UpToOneInstruction, BuildIDs: table.BuildIDsFromDisk, ExactNames: true}

// Reader reads profile.proto.
var Reader = reader.Binary{
	About:   reader.About{Name: "pprof", Endings: []string{".pprof", ".pb", ".prof", ".profile", ".pgo"}},
	Sniff:   Sniff,
	Guesses: true,
	Decode: func(src reader.Source) ([]*table.Profile, error) {
		return reader.One(Decode(src.Stream, src.SizeHint))
	},
}
