package legacy

import (
	"bytes"
	"io"

	"github.com/google/pprof/profile"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// maxViaPprof bounds the rare formats that the pprof package reads for us, since it cannot be cancelled.
const maxViaPprof = 8 << 20

func isLeftToPprof(line []byte) bool {
	s := lines.Scan(line)
	return s.Skip("--- heapz 1 ---") || s.Skip("--- threadz ") ||
		s.Skip("--- Thread ") && lines.HasSuffix(line, " stack: ---")
}

// textViaPprof reads threadz and Java text from the current line on. It keeps the memory map from pprof, which would reshape it.
func textViaPprof(in *lines.Reader, header string) (*table.Profile, error) {
	text := []byte(header)
	for ok := true; ok && !isMapsTitle(in.Line()); ok = in.Next() {
		text = append(append(text, in.Line()...), '\n')
		if len(text) > maxViaPprof {
			return nil, build.TooMany("bytes in a threadz or Java profile", maxViaPprof)
		}
	}
	if err := in.Err(); err != nil {
		return nil, err
	}
	s, err := parseWithPprof(append(bytes.TrimLeft(text, " \t"), "--- Memory map: ---\n"...))
	if err != nil {
		return nil, err
	}
	if err := s.readMaps(in); err != nil {
		return nil, err
	}
	return s.finish()
}

// viaPprof reads Java's variant of the binary CPU format.
func viaPprof(src io.Reader) (*table.Profile, error) {
	data, err := io.ReadAll(io.LimitReader(src, maxViaPprof+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxViaPprof {
		return nil, build.TooMany("bytes in a Java profile", maxViaPprof)
	}
	s, err := parseWithPprof(data)
	if err != nil {
		return nil, err
	}
	return s.finish()
}

func parseWithPprof(data []byte) (stacks, error) {
	p, err := profile.ParseData(data)
	if err != nil {
		return stacks{}, build.Damaged("pprof says %s", lines.Quote([]byte(err.Error())))
	}
	if len(p.SampleType) == 0 {
		return stacks{}, build.Truncated("its header does not say what was measured")
	}
	s := newStacks(otherFormat)
	for _, t := range p.SampleType {
		s.DefaultType = s.AddType(table.ValueType{Type: t.Type, Unit: t.Unit})
	}
	s.PeriodType = table.ValueType{Type: p.PeriodType.Type, Unit: p.PeriodType.Unit}
	s.Period = p.Period
	s.DurationNanos = p.DurationNanos

	ids := make(map[*profile.Location]table.LocationID, len(p.Location))
	for _, l := range p.Location {
		ids[l] = s.AddLocation(l.Address, table.NoMapping)
		for _, line := range l.Line { // Java's locations have one at most
			s.Name(ids[l], table.Frame{Function: s.Function(line.Function.Name, line.Function.Filename), Line: int32(line.Line)})
		}
	}
	for _, sample := range p.Sample {
		for _, l := range sample.Location {
			s.Push(ids[l])
		}
		if err := s.EndSample(sample.Value...); err != nil {
			return stacks{}, err
		}
		for _, size := range sample.NumLabel["bytes"] {
			s.Label(s.LabelSet(build.Number("bytes", size, "")))
		}
	}
	return s, nil
}
