package legacy

import (
	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// readCountHeader reads "goroutine profile: total 11", which may follow a log's prefix.
func readCountHeader(line []byte) (what []byte, total int64, ok bool) {
	s := lines.Scan(line)
	for !s.Done() {
		what = s.Word()
		if rest := s; rest.Skip("profile: total ") {
			ok = rest.Int(&total) && rest.Done()
			return what, total, ok
		}
	}
	return nil, 0, false
}

// readCount reads Go's goroutine, threadcreate and custom profiles at debug=1.
func readCount(in *lines.Reader, names symbolTable) (*table.Profile, error) {
	what, total, _ := readCountHeader(in.Line())
	counted := build.Count(build.ValidText(string(what)))
	s := newStacks(GoTextFormat, counted)
	s.PeriodType = counted
	s.Period = 1
	s.names = names
	s.goText.expected = true
	var sum int64
	err := s.readRecords(in, func(scan lines.Scanner) bool {
		var count int64
		if !scan.Int(&count) || !s.pushCallers(scan) {
			return false
		}
		sum += count
		return s.endSample(count)
	})
	if err != nil {
		return nil, err
	}
	if sum < total && !s.sawMaps {
		return nil, build.Truncated("its header gives a total of %d, but its records add up to %d", total, sum)
	}
	s.markAsGo()
	return s.finish()
}
