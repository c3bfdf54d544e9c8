package legacy

import (
	"bytes"

	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// goText is the state of reading the `#` lines that Go's debug=1 profiles have under each record:
//
//	2 @ 0x401011 0x402021
//	#	0x401010	main.f+0x10	/app/main.go:5
//	#	0x402020	main.main+0x20	/app/main.go:9
type goText struct {
	// named is set once a line has named a location.
	named bool
	// adjusted is set once a line has shown a return address less 1, as all but the oldest Go releases do.
	adjusted bool
	// nameless holds the locations that Go printed without a name.
	nameless map[table.LocationID]bool
	// complete is set by the memory statistics that end a heap profile.
	complete bool
	// expected is set where the header shows that Go wrote the file.
	expected bool
	// seen is set once there has been a line for a frame.
	seen bool
	// finished counts the records up to the last whose lines have reached its root.
	finished int
	// unterminated is the last line of the text, if it is a `#` line without a line end.
	unterminated []byte
}

// goComment reads what follows a "#". It returns false for a frame line that is not whole.
// isLast is set for a line without a line end.
func (s *stacks) goComment(scan lines.Scanner, isLast bool) bool {
	var pc uint64
	switch {
	case lines.HasPrefix(scan.Rest(), "0x"):
		s.goText.seen = true
		if !scan.Hex(&pc) || !s.goFrame(pc, scan.Rest(), isLast) {
			return false
		}
		if s.isOutermost(pc, !scan.Done()) {
			s.goText.finished = s.Samples.Len()
		}
	case scan.Done(), string(scan.Rest()) == "0":
		return false
	case scan.Skip("labels:"):
		s.Label(s.LabelSet(lines.AppendGoLabels(nil, scan.Rest())...))
	case scan.Skip("runtime.MemStats"):
		s.goText.complete = true
	}
	return true
}

// goFrame reads "name+0x1a file:line".
func (s *stacks) goFrame(pc uint64, text []byte, isLast bool) bool {
	if len(text) == 0 {
		s.markNameless(pc)
		return true
	}
	id, found := s.Find(pc, table.NoMapping)
	s.goText.adjusted = s.goText.adjusted || found
	if !s.goText.adjusted {
		id, found = s.Find(pc-1, table.NoMapping)
	}
	isKnown := found && s.IsNamed(id)
	if isKnown && !isLast {
		return true
	}
	name, rest, _ := bytes.Cut(text, []byte("+0x"))
	var offset uint64
	scan := lines.Scan(rest)
	if !scan.Hex(&offset) {
		return false
	}
	file, line, ok := lines.FileLine(scan.Rest())
	if isKnown {
		return ok
	}
	if ok && found {
		s.Name(id, table.Frame{Function: s.Function(string(name), string(file)), Line: line})
		s.goText.named = true
	}
	return ok
}

// markNameless covers both ways in which the address may have been printed.
func (s *stacks) markNameless(pc uint64) {
	for _, address := range [...]uint64{pc, pc - 1} {
		if id, found := s.Find(address, table.NoMapping); found {
			if s.goText.nameless == nil {
				s.goText.nameless = map[table.LocationID]bool{}
			}
			s.goText.nameless[id] = true
		}
	}
}

// nameGoexit names the one frame that Go leaves out below frames that it prints. A process has one such address.
func (s *stacks) nameGoexit() {
	for sample := range table.SampleID(s.Samples.Len()) {
		if stack := s.Samples.Stack(sample); len(stack) >= 2 {
			root, callee := stack[len(stack)-1], stack[len(stack)-2]
			wasLeftOut := !s.IsNamed(root) && !s.goText.nameless[root]
			if wasLeftOut && s.IsNamed(callee) {
				s.Name(root, table.Frame{Function: s.Function("runtime.goexit", "")})
				return
			}
		}
	}
}

// markAsGo records that the Go runtime wrote the profile.
func (s *stacks) markAsGo() {
	s.nameGoexit()
	s.Format = GoTextFormat
	s.Producer.LogicalFrames = true
	s.Producer.ExactNames = s.names == nil
}
