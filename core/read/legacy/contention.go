package legacy

import (
	"bytes"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

func isGoContention(line []byte) bool {
	return isGoMutex(line) || lines.HasSuffix(line, "--- contention:")
}

func isGoMutex(line []byte) bool { return lines.HasSuffix(line, "--- mutex:") }

func isContentionz(line []byte) bool {
	s := lines.Scan(line)
	return s.Skip("--- contentionz ")
}

type contention struct {
	stacks
	cyclesPerSecond int64
	sawPeriod       bool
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
	c.goText.expected = isGoContention(header)
	if err := c.readRecords(in, c.record); err != nil {
		return nil, err
	}
	factor := max(c.Period, 1)
	if isGoContention(header) {
		const slowestClock = 1e6
		lacksHeader := c.cyclesPerSecond < slowestClock || isGoMutex(header) && !c.sawPeriod
		if lacksHeader && c.Samples.Len() == 0 {
			return nil, build.Truncated("it ends in its header")
		}
		c.markAsGo()
		factor = c.goSamplingFactor()
	}
	c.scale(factor)
	return c.finish()
}

// scale makes up for sampling, and turns cycles into nanoseconds.
func (c *contention) scale(factor int64) {
	counts, delays := c.Samples.Values[0], c.Samples.Values[1]
	for s := range counts {
		counts[s] = build.Times(counts[s], factor)
		if c.cyclesPerSecond > 0 {
			delays[s] = build.Whole(float64(delays[s]) * float64(factor) / (float64(c.cyclesPerSecond) / 1e9))
		}
	}
}

func (c *contention) record(scan lines.Scanner) bool {
	var delay, count int64
	if !scan.Int(&delay) {
		return c.Samples.Len() == 0 && c.attribute(scan.Rest())
	}
	if !scan.Int(&count) || !c.pushCallers(scan) {
		return false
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
		c.Period, c.sawPeriod = value, true
	case "ms since reset":
		c.DurationNanos = value * 1e6
	}
	return true
}
