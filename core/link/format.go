// Package link packs named profiles, their report and a view into a URL fragment,
// and unpacks them. docs/link-format.md specifies the format.
//
// Links are kept for ever, so nothing that a reader of version 1 depends on may
// change: not the sections, the dictionary or the list of recent calls.
package link

import (
	"slices"

	"trueflame/core/report"
	"trueflame/core/table"
)

// Version is the format's version: the "v" of a fragment.
const Version = 1

// The limits on one link. A link that could expand beyond them is neither written nor read.
const (
	maxInflated    = 1 << 27
	maxHeader      = 1 << 22
	maxStringBytes = 1 << 27
	maxEntries     = 1 << 22 // strings, frames, classes, labels or mentions of findings in classes, each
	maxNodes       = 1 << 24 // also samples, frames in locations and samples in findings, each
	maxStackFrames = 1 << 27 // in all stacks together
	maxValues      = 1 << 26
	maxColumns     = 256
	maxProfiles    = 1 << 10
)

// The sections of the inflated body, in order. One section per column of values follows them.
const (
	headerSection = iota
	prefixSection
	suffixSection
	frameSection
	classSection
	treeSection
	callSection
	sampleSection
	firstValueSection
)

// The low bits of a node's number. The rest is its place among its caller's recent calls.
const (
	hasSibling = 1 << iota
	hasChild
	hasSamples
	flagBits = iota
)

// header is the part of a link that is JSON.
type header struct {
	Report   report.Report   `json:"report"`
	Profiles []profileHeader `json:"profiles"`
	// Health has a digit for each class: its report.Health. Those that it does not reach are unchecked.
	Health string `json:"health,omitempty"`
}

type profileHeader struct {
	Columns     []column        `json:"columns"`
	DefaultType int             `json:"defaultType,omitempty"`
	PeriodType  table.ValueType `json:"periodType,omitzero"`
	Period      int64           `json:"period,omitempty"`
	Time        int64           `json:"time,omitempty"`
	Duration    int64           `json:"duration,omitempty"`
	Comments    []string        `json:"comments,omitempty"`
}

// column is a sample type. Its values are stored divided by Scale, and not at
// all if Repeats says that they then equal the previous column's.
type column struct {
	table.ValueType
	Scale   int64 `json:"scale"`
	Repeats bool  `json:"repeats,omitempty"`
}

type frameKind uint8

const (
	namedFrame frameKind = iota
	unnamedFrame
	// otherFrame stands for the stacks that were folded away.
	otherFrame
)

// frame is a function, or a line of one, or an address that has no name.
type frame struct {
	name, file, module string
	// position is a line, or the offset of an unnamed frame.
	position uint64
	kind     frameKind
}

// withFlag packs an index and a flag into one number: the index times two, plus one if the flag is set.
func withFlag(index uint64, flag bool) uint64 {
	if flag {
		return index<<1 | 1
	}
	return index << 1
}

// splitFlag undoes withFlag.
func splitFlag(number uint64) (index uint64, flag bool) { return number >> 1, number&1 != 0 }

// call is a frame's index times two, plus one if it is inlined into its caller.
type call uint32

func newCall(frame uint32, inlined bool) call { return call(withFlag(uint64(frame), inlined)) }

func (c call) frame() uint32 { return uint32(c >> 1) }
func (c call) inlined() bool { return c&1 != 0 }

// node is a stack: its parent's, and one more call. Node 0 is the empty stack, and parents come first.
type node struct {
	parent uint32
	call   call
}

// class is what sets a sample apart from others with the same stack.
type class struct {
	profile  int
	labels   []table.Label
	findings []int
	health   report.Health
}

// recentCalls lists what one frame called most recently, latest first. Code
// calls the same few functions again and again, so a small index names most calls.
type recentCalls []call

const maxRecentCalls = 64

// promote moves c to the front. It is at index at, or is new if that is -1; a full list then drops its last.
func (r *recentCalls) promote(c call, at int) {
	if at < 0 {
		if len(*r) < maxRecentCalls {
			*r = append(*r, c)
		}
		at = len(*r) - 1
	}
	copy((*r)[1:], (*r)[:at])
	(*r)[0] = c
}

// other is the function of an otherFrame. No other function of a link lacks a SystemName.
var other = table.Function{Name: "[other]"}

// FoldedShare returns the largest part of any profile's weight, in one sample type, that a link folded into [other].
func FoldedShare(sampleType string, profiles ...*table.Profile) (share float64, folded bool) {
	for _, p := range profiles {
		part, hasOther := foldedShareOf(p, sampleType)
		if hasOther {
			share = max(share, part)
			folded = true
		}
	}
	return share, folded
}

func foldedShareOf(p *table.Profile, sampleType string) (share float64, folded bool) {
	id := slices.Index(p.Symbols.Functions, other)
	if !p.Producer.FoldsSmallFrames || id < 0 {
		return 0, false
	}
	var part, whole float64
	for s, value := range p.Samples.Values[columnOf(p, sampleType)] {
		whole += magnitude(value)
		if endsIn(p, table.SampleID(s), table.FunctionID(id)) {
			part += magnitude(value)
			folded = true
		}
	}
	return part / max(whole, 1), folded
}

// endsIn tells whether a function is the leaf of a sample's stack.
func endsIn(p *table.Profile, sample table.SampleID, function table.FunctionID) bool {
	stack := p.Samples.Stack(sample)
	if len(stack) == 0 {
		return false
	}
	chain := p.Symbols.Chain(stack[0])
	return len(chain) > 0 && chain[0].Function == function
}

func columnOf(p *table.Profile, sampleType string) int {
	at := slices.IndexFunc(p.SampleTypes, func(t table.ValueType) bool { return t.Type == sampleType })
	if at < 0 {
		return p.DefaultType
	}
	return at
}

func magnitude(value int64) float64 { return max(float64(value), -float64(value)) }
