package legacy

import (
	"bytes"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// stacks builds a profile of bare addresses, which its memory map ties to mappings afterwards.
type stacks struct {
	*build.Builder
	// names is the symbol section of a `--- symbol` file.
	names     symbolTable
	pathBytes int
	sawMaps   bool
	// brokenStack is set where a line had addresses and then something else.
	brokenStack bool
	// endsInAddresses is set where the last line is a record and has no line end.
	endsInAddresses bool
	// goText is what the `#` lines have shown so far.
	goText goText
}

func newStacks(format table.Format, types ...table.ValueType) stacks {
	return stacks{Builder: build.New(format, types...)}
}

// pushCallers reads the "@ 0x… 0x…" that ends a record. All are return addresses.
func (s *stacks) pushCallers(scan lines.Scanner) bool {
	if !scan.Skip("@") {
		return false
	}
	var address uint64
	for scan.Hex(&address) {
		s.Push(s.At(address-1, table.NoMapping))
	}
	s.brokenStack = !scan.Done()
	return !s.brokenStack
}

// readRecords passes each line to record, which tells whether it was one, up
// to the end of the profile. It reads comments and the memory map itself.
func (s *stacks) readRecords(in *lines.Reader, record func(scan lines.Scanner) bool) error {
	s.Producer.LeafIsCaller = true
	for in.Next() {
		scan := lines.Scan(in.Line())
		recordsBefore := s.Samples.Len()
		switch {
		case scan.Done():
		case scan.Skip("#"):
			if in.Unterminated() {
				s.goText.unterminated = bytes.Clone(in.Line())
			}
			if !s.goComment(scan, in.Unterminated()) && in.Unterminated() {
				return in.Bad("a frame")
			}
		case record(scan):
		case s.brokenStack:
			return in.Bad("a record of this profile")
		case isMapsTitle(in.Line()):
			s.sawMaps = true
			return s.readMaps(in)
		case in.AtNextProfile():
			return nil
		case isBrokenRecord(scan, in.Unterminated()):
			return in.Bad("a record of this profile")
		}
		if err := s.Err(); err != nil {
			return err
		}
		s.endsInAddresses = in.Unterminated() && s.Samples.Len() > recordsBefore
		if in.Unterminated() && s.lastRecordIsCut() {
			return in.Bad("a whole record")
		}
	}
	return in.Err()
}

// isBrokenRecord tells the remains of a record from a stray line of a log, which can be passed over.
func isBrokenRecord(scan lines.Scanner, unterminated bool) bool {
	line := scan.Rest()
	hasAddresses := lines.HasPrefix(line, "0x") || lines.HasPrefix(line, "@") || bytes.Contains(line, []byte("@ 0"))
	onlyCounts := len(bytes.Trim(line, "0123456789-:[]@*t ")) == 0
	return hasAddresses || unterminated && onlyCounts
}

// endSample completes a record. A limit that it passes stays in the builder, for readRecords to find.
func (s *stacks) endSample(values ...int64) bool {
	_ = s.EndSample(values...)
	return true
}

func (s *stacks) finish() (*table.Profile, error) {
	s.names.apply(s.Builder)
	p, err := s.Finish()
	if err != nil {
		return nil, err
	}
	assignMappings(p)
	describeMachine(p)
	return p, nil
}
