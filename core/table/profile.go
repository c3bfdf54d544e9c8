// Package table holds a profile as columns: flat slices tied together by
// indices, so that nothing is allocated per sample or per frame.
//
// A Profile is never changed once its maker has returned it. Each stage returns
// a shallow copy that shares the columns it did not touch.
package table

// Format names the kind of file a profile came from. The values appear in reports.
type Format string

// The formats.
const (
	FormatProto         Format = "pprof"
	FormatLegacyCPU     Format = "legacy-cpu"
	FormatLegacyHeap    Format = "legacy-heap"
	FormatLegacyOther   Format = "legacy"
	FormatGoText        Format = "go-text"
	FormatGoroutineDump Format = "goroutine-dump"
	FormatJemalloc      Format = "jemalloc"
	FormatPerfScript    Format = "perf-script"
	FormatPerfData      Format = "perf-data"
	FormatFolded        Format = "folded"
	FormatV8            Format = "v8"
	FormatLink          Format = "link"
)

// FromPerf tells whether Linux perf recorded the stacks, which it unwinds by frame pointers.
func (f Format) FromPerf() bool { return f == FormatPerfData || f == FormatPerfScript }

// ValueType says what a column of values measures.
type ValueType struct {
	Type string `json:"type"`
	Unit string `json:"unit"`
}

// Profile is one recorded profile.
type Profile struct {
	Format Format

	// SampleTypes has one entry per column of Samples.Values, and at least one.
	SampleTypes []ValueType
	// DefaultType indexes SampleTypes.
	DefaultType int

	PeriodType                       ValueType
	Period, TimeNanos, DurationNanos int64
	Comments                         []string
	DocURL                           string
	// DropFrames and KeepFrames are carried for export and never applied.
	DropFrames, KeepFrames string

	Samples   Samples
	LabelSets LabelSets
	Locations Locations
	Symbols   Symbols

	// Mappings are the executable ranges, in the producer's order, neither
	// merged nor stretched: their sizes are evidence.
	Mappings []Mapping
	// Regions are all lines of a raw maps text, executable or not, if there was one.
	Regions []Region

	Producer Producer

	// Notes tell the user what was odd about the file, in whole sentences.
	Notes []string
}

// Producer is what the file reveals about the machine and the profiler.
type Producer struct {
	// WordSize is 4 or 8, or 0 if unknown.
	WordSize  int
	BigEndian bool
	// Arch is as GOARCH spells it, or empty if unknown.
	Arch string
	// LeafIsCaller is set where a stack's first address is a return address
	// (less 1) like the rest, as in heap profiles.
	LeafIsCaller bool
	// LogicalFrames is set where stacks hold one address per logical frame,
	// inlined ones included, as in Go's text profiles.
	LogicalFrames bool
	// ExactNames is set where recorded names and lines were taken from the
	// binary's own tables, so that a difference is evidence. Other names are
	// only shown until a binary gives better ones.
	ExactNames bool
}
