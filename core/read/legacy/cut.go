package legacy

import (
	"math/bits"
	"regexp"
	"slices"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// A line of addresses that was cut reads like a whole one, and a whole file may lack its last
// line end. So a text without that line end is held against the records before its last.

// lastRecordIsCut tells whether a text without its last line end stops inside a record.
func (s *stacks) lastRecordIsCut() bool {
	records := s.Samples.Len()
	switch {
	case records == 0 || s.goText.complete:
		return false
	case s.goText.seen, s.goText.expected && records == 1:
		return s.goText.finished < records
	}
	return s.endsInAddresses && s.lastStackIsCut()
}

// isOutermost tells whether a `#` line is for the last frame that Go prints of the current record.
// That is its root, or a named frame next to it, since runtime.goexit is left out.
func (s *stacks) isOutermost(pc uint64, named bool) bool {
	if s.Samples.Len() == 0 {
		return false
	}
	stack := s.Samples.Stack(table.SampleID(s.Samples.Len() - 1))
	isAt := func(fromRoot int) bool {
		// The line has the return address, or that less 1 as the location has.
		return fromRoot < len(stack) && pc-s.Locations.Address[stack[len(stack)-1-fromRoot]] <= 1
	}
	return len(stack) == 0 || isAt(0) || named && isAt(1)
}

// lastStackIsCut tells whether the last stack ends unlike those before it: in an address
// of a length that no other has, or in one that they show to have a caller.
func (s *stacks) lastStackIsCut() bool {
	last := table.SampleID(s.Samples.Len() - 1)
	stack := s.Samples.Stack(last)
	if len(stack) == 0 {
		return true
	}
	root := stack[len(stack)-1]
	hasCaller, deepest := false, 0
	for earlier := range last {
		other := s.Samples.Stack(earlier)
		if len(other) > 0 && other[len(other)-1] == root {
			return false
		}
		hasCaller = hasCaller || slices.Contains(other, root)
		deepest = max(deepest, len(other))
	}
	if hasCaller {
		return len(stack) < deepest // or else the profiler's limit on depth may have ended it
	}
	digits := func(id table.LocationID) int { return (bits.Len64(s.Locations.Address[id]+1) + 3) / 4 }
	others := s.Samples.Stacks[:len(s.Samples.Stacks)-1]
	return len(others) > 0 && !slices.ContainsFunc(others, func(id table.LocationID) bool { return digits(id) == digits(root) })
}

// lastStatistic is the line that ends Go's heap profile. Not every system has MaxRSS.
var lastStatistic = regexp.MustCompile(`# (MaxRSS = \d+|DebugGC = (true|false))$`)

// checkGoHeapEnd looks at a last `#` line without a line end, which should be the last of Go's memory statistics.
func (s *stacks) checkGoHeapEnd() error {
	line := s.goText.unterminated
	switch {
	case line == nil || !s.goText.seen || lastStatistic.Match(line):
	case s.goText.complete:
		s.Notef("The file looks cut: it ends in the middle of the memory statistics. All its records are there.")
	default:
		return build.Truncated("it ends at %s, before the memory statistics that end a Go heap profile", lines.Quote(line))
	}
	return nil
}
