// Package goroutines reads Go's goroutine dumps: the debug=2 profile, and what a panic or SIGQUIT prints.
package goroutines

import (
	"bytes"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

type decoder struct {
	*build.Builder
	seen map[int64]bool

	// The rest describes the current goroutine, if open is set.
	open   bool
	id     int64
	prefix []byte
	labels []table.Label
	// pastFrames is set once its own frames are over, as at "created by".
	pastFrames bool
	// function is a name whose position is due on the next line.
	function []byte
	// last is the kind of the last line that was not blank.
	last lineKind
	// root is the name in the last frame so far.
	root []byte
}

type lineKind int

const (
	otherLine   lineKind = iota
	frameLine            // a frame's position, after which the stack may go on
	creatorLine          // "created by", whose position is due on the next line
)

// Decode reads the dump whose first header is the current line. It stops
// where a goroutine recurs, since that is the start of another dump.
func Decode(in *lines.Reader) (*table.Profile, error) {
	counted := build.Count("goroutine")
	d := &decoder{Builder: build.New(format, counted), seen: map[int64]bool{}}
	d.PeriodType = counted
	d.Period = 1
	cut := false
	in.Again()
	for in.Next() {
		line := tidy(in.Line())
		if h, isHeader := readHeader(line); isHeader {
			if err := d.endGoroutine(); err != nil {
				return nil, err
			}
			if d.seen[h.id] {
				in.Again()
				break
			}
			d.startGoroutine(h)
		} else if in.Unterminated() && d.isCut(line) {
			cut = true
		} else if !d.stackLine(d.withoutPrefix(line)) && in.AtNextProfile() {
			break
		}
		if err := d.Err(); err != nil {
			return nil, err
		}
	}
	if err := in.Err(); err != nil {
		return nil, err
	}
	d.noteCut(cut)
	if err := d.endGoroutine(); err != nil {
		return nil, err
	}
	return d.Finish()
}

func (d *decoder) startGoroutine(h header) {
	d.open = true
	d.pastFrames = false
	d.last = otherLine
	d.id = h.id
	d.prefix = append(d.prefix[:0], h.prefix...)
	d.labels = h.appendLabels(d.labels[:0])
}

// withoutPrefix drops the start of a line if it is the header's prefix, numbers aside.
// Some logs put one before every line, others only before the first.
func (d *decoder) withoutPrefix(line []byte) []byte {
	prefix, rest := d.prefix, line
	for len(prefix) > 0 && len(rest) > 0 {
		switch {
		case lines.IsDigit(prefix[0]) && lines.IsDigit(rest[0]):
			prefix, rest = bytes.TrimLeft(prefix, "0123456789"), bytes.TrimLeft(rest, "0123456789")
		case prefix[0] == rest[0]:
			prefix, rest = prefix[1:], rest[1:]
		default:
			return line
		}
	}
	return rest
}

func (d *decoder) endGoroutine() error {
	if !d.open {
		return nil
	}
	// Number 0 stands for any thread's system stack, and a goroutine whose stack was unavailable may be printed again.
	if d.id != 0 && len(d.Stack()) > 0 {
		if len(d.seen) == build.MaxEntries {
			return build.TooMany("goroutines", build.MaxEntries)
		}
		d.seen[d.id] = true
	}
	d.open = false
	d.function = d.function[:0]
	err := d.EndSample(1)
	d.Label(d.LabelSet(d.labels...))
	return err
}

// stackLine reads a line below a header and tells whether it belongs there. Others are a log's.
func (d *decoder) stackLine(line []byte) bool {
	s := lines.Scan(line)
	text := s.Rest()
	if len(text) == 0 {
		return false
	}
	d.last = otherLine
	switch {
	case d.pastFrames:
		return false
	case len(d.function) > 0 && d.position(text):
		d.last = frameLine
	case s.Skip("created by "):
		creator, _, _ := bytes.Cut(s.Rest(), []byte(" in goroutine "))
		d.labels = append(d.labels, build.Text("created by", string(creator)))
		d.last = creatorLine
		d.pastFrames = true
		d.function = d.function[:0]
	case s.Skip("[originating from goroutine"), s.Skip("runtime stack:"), s.Skip("goroutine running on other thread"):
		d.pastFrames = true
		d.function = d.function[:0]
	case lines.HasPrefix(text, "...") && lines.HasSuffix(text, " frames elided..."):
		// A frame of its own keeps the two ends from looking like caller and callee.
		d.pushMark("(frames elided)")
		if !lines.HasPrefix(text, "...additional") { // before Go 1.21, all outer frames were left out
			d.last = frameLine
		}
	case s.Skip("non-Go function"):
		d.pushMark("(non-Go function)")
	case lines.HasSuffix(text, ")") && bytes.LastIndexByte(text, '(') > 0:
		name := text[:bytes.LastIndexByte(text, '(')]
		if bytes.IndexByte(name, ' ') >= 0 && !lines.HasSuffix(name, "]") {
			return false
		}
		d.function = append(d.function[:0], name...)
	default:
		return false
	}
	return true
}

// position reads "file.go:15 +0x25 fp=0x… sp=0x… pc=0x…", of which all but the first part is optional.
func (d *decoder) position(text []byte) bool {
	text, _, _ = bytes.Cut(text, []byte(" fp=0x"))
	file, line, ok := lines.FileLine(bytes.TrimRight(lines.TrimOffset(text), " "))
	if ok {
		d.pushFrame(file, line)
	}
	return ok
}

// pushMark adds a frame that stands for what the dump does not show.
func (d *decoder) pushMark(name string) {
	d.function = append(d.function[:0], name...)
	d.pushFrame(nil, 0)
}

func (d *decoder) pushFrame(file []byte, line int32) {
	// The key is the name, the line and the file. It is built in the name's buffer, to allocate nothing.
	nameLength := len(d.function)
	d.root = append(d.root[:0], d.function...)
	key := append(d.function, '\n', byte(line), byte(line>>8), byte(line>>16), byte(line>>24))
	key = append(key, file...)
	id, isNew := d.Keyed(key)
	if isNew {
		d.Name(id, table.Frame{Function: d.Function(string(key[:nameLength]), string(file)), Line: line})
	}
	d.Push(id)
	d.function = key[:0]
}
