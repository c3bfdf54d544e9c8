package legacy

import (
	"bytes"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

func isGoContention(line []byte) bool {
	return lines.HasSuffix(line, "--- mutex:") || lines.HasSuffix(line, "--- contention:")
}

func isContentionz(line []byte) bool {
	s := lines.Scan(line)
	return s.Skip("--- contentionz ")
}

type contention struct {
	stacks
	cyclesPerSecond int64
}

// readContention reads Go's block and mutex profiles at debug=1, and C++ contentionz.
func readContention(in *lines.Reader, names symbolTable) (*table.Profile, error) {
	header := bytes.Clone(in.Line())
	for in.Next() {
		s := lines.Scan(in.Line())
		if s.Skip("format") || s.Skip("resolution") {
			return textViaPprof(in, string(header)+"\n") // only Java's profiler writes these
		}
		if !s.Done() {
			in.Again()
			break
		}
	}
	c := &contention{stacks: newStacks(otherFormat, build.Count("contentions"), build.Nanoseconds("delay"))}
	c.PeriodType = build.Count("contentions")
	c.Period = 1
	c.names = names
	if err := c.readRecords(in, c.record); err != nil {
		return nil, err
	}
	if isGoContention(header) {
		c.markAsGo()
	}
	return c.finish()
}

func (c *contention) record(scan lines.Scanner) bool {
	var delay, count int64
	if !scan.Int(&delay) {
		return c.Samples.Len() == 0 && c.attribute(scan.Rest())
	}
	if !scan.Int(&count) || !c.pushCallers(scan) {
		return false
	}
	if c.Period > 0 {
		if c.cyclesPerSecond > 0 {
			delay = int64(float64(delay) * float64(c.Period) / (float64(c.cyclesPerSecond) / 1e9))
		}
		count *= c.Period
	}
	return c.endSample(count, delay)
}

func (c *contention) attribute(line []byte) bool {
	key, text, _ := bytes.Cut(line, []byte("="))
	value, ok := lines.Int(text)
	if !ok {
		return false
	}
	switch string(bytes.TrimSpace(key)) {
	case "cycles/second":
		c.cyclesPerSecond = value
	case "sampling period":
		c.Period = value
	case "ms since reset":
		c.DurationNanos = value * 1e6
	}
	return true
}
