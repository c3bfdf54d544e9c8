package perf

import (
	"bytes"
	"errors"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

type script struct {
	recorder
	modules modules
	machine string
	// withModules is set once a frame has named its module, after which one that does not is cut short.
	withModules bool
	// timed is set once a sample has had a time stamp, after which a line without one is a stray message.
	timed bool

	// threads numbers each pair of thread and event, and known describes them by that number.
	threads   build.Interner
	threadKey []byte
	known     []threadEvent

	// header is a copy of the line that starts the current sample, or is empty.
	header []byte
	// group holds the lines of the location being read: a byte that says whether
	// it is a caller, and then its inlined frames, each perhaps with a source line.
	// It is the location's key, so a frame that recurs is not parsed again. For example:
	//
	//	"\x01" + "11b6 step (inlined)\n work.c:5\n11b6 spin+0x16 (/tmp/work)\n work.c:9"
	group []byte
}

type threadEvent struct {
	event  *event
	labels table.LabelSetID
}

// Script reads the text of `perf script`.
func Script(in *lines.Reader) (*table.Profile, error) {
	d := &script{recorder: newRecorder(scriptFormat, scriptProducer)}
	for in.Next() {
		if err := d.line(in); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(in.Err(), d.endStack()); err != nil {
		return nil, err
	}
	if d.Locations.Len() == 0 {
		return nil, errors.New("it is the output of `perf script`, but has no stacks. Record with `perf record -g`, and keep the fields ip and sym")
	}
	d.setArch(d.machine)
	return d.finish()
}

func (d *script) inStack() bool { return len(d.group) > 0 || len(d.Stack()) > 0 }

func (d *script) line(in *lines.Reader) error {
	line := in.Line()
	switch {
	case len(line) == 0:
		if len(d.header) == 0 { // without headers, nothing else parts the samples
			return d.endStack()
		}
		return nil
	case line[0] == '#':
		if s := lines.Scan(line[1:]); s.Skip("arch") && s.Skip(":") {
			d.machine = string(s.Rest())
		}
		return nil
	case line[0] == '\t' && isFrameLine(line):
		return d.frame(in)
	}
	h := readSampleLine(line)
	switch {
	case h.certain || h.isRecord():
		// It starts a sample or a record, whatever else it resembles.
	case line[0] <= ' ' && isFrameLine(line) && (d.inStack() || len(d.header) > 0):
		return d.frame(in)
	case line[0] <= ' ' && len(d.group) > 0: // -F +srcline
		d.group = append(append(d.group, '\n', ' '), bytes.TrimSpace(line)...)
		return d.checkGroup()
	case in.Unterminated() && d.isCut(line):
		return in.Bad("a sample")
	case d.timed:
		return nil
	}
	d.timed = d.timed || h.certain
	if err := d.endStack(); err != nil {
		return err
	}
	if h.isRecord() {
		d.modules.record(line)
	} else {
		d.header = append(d.header, line...)
	}
	return nil
}

// isCut tells whether a last line begins like a frame, or like the header of the sample before it.
func (d *script) isCut(line []byte) bool {
	start := line[:min(len(line), 4)]
	return line[0] == '\t' || len(d.header) > 0 && bytes.HasPrefix(d.header, start)
}

func (d *script) checkGroup() error {
	if len(d.group) > build.MaxRecordBytes {
		return build.TooMany("bytes in one frame", build.MaxRecordBytes)
	}
	return d.Err()
}

func (d *script) frame(in *lines.Reader) error {
	s := lines.Scan(in.Line())
	text := s.Rest()
	if in.Unterminated() && d.withModules && moduleStart(text) < 0 {
		return in.Bad("a frame")
	}
	// An inlined frame is followed by the one it lies in, at the same address.
	if lines.HasSuffix(d.group, inlinedMark) && d.groupHasAddressOf(text) {
		d.group = append(append(d.group, '\n'), text...)
	} else {
		d.startGroup(text)
	}
	return d.checkGroup()
}

func (d *script) groupHasAddressOf(frame []byte) bool {
	s := lines.Scan(frame)
	addressAndSpace := frame[:min(len(s.Word())+1, len(frame))]
	return bytes.HasPrefix(d.group[1:], addressAndSpace)
}

func (d *script) startGroup(text []byte) {
	const leaf, caller = 0, 1 // also what to subtract from the address
	calleeInKernel := lines.HasPrefix(d.group[min(1, len(d.group)):], "ffff")
	d.pushGroup()
	// The first user address below the kernel's is where the thread was interrupted, not a return address.
	if len(d.Stack()) == 0 || calleeInKernel && !lines.HasPrefix(text, "ffff") {
		d.group = append(d.group, leaf)
	} else {
		d.group = append(d.group, caller)
	}
	d.group = append(d.group, text...)
}

func (d *script) pushGroup() {
	if len(d.group) == 0 {
		return
	}
	id, isNew := d.Keyed(d.group)
	if isNew {
		d.describe(id, d.group[1:], uint64(d.group[0]))
	}
	d.Push(id)
	d.group = d.group[:0]
}

func (d *script) describe(id table.LocationID, group []byte, callerOffset uint64) {
	var frames []table.Frame
	var f frameLine
	for rest := group; len(rest) > 0 && len(frames) < build.MaxDepth; {
		var text, source []byte
		text, rest, _ = bytes.Cut(rest, []byte("\n"))
		for lines.HasPrefix(rest, " ") {
			source, rest, _ = bytes.Cut(rest[1:], []byte("\n"))
		}
		f = readFrameLine(text)
		if len(f.symbol) > 0 {
			file, line, ok := lines.FileLine(bytes.TrimSuffix(source, []byte(" "+inlinedMark)))
			if !ok || string(file) == "??" {
				file, line = nil, 0
			}
			frames = append(frames, table.Frame{Function: d.Function(string(f.symbol), string(file)), Line: line})
		}
	}
	d.withModules = d.withModules || len(f.module) > 0
	mapping, address := d.modules.locate(d.Builder, build.CleanPath(string(f.module)), f.address)
	d.Locations.Address[id] = address - callerOffset
	d.Locations.Mapping[id] = mapping
	d.Name(id, frames...)
}

// endStack completes the current sample. A line that had no time stamp, event or frames was not one.
func (d *script) endStack() error {
	h := readSampleLine(d.header)
	if !d.inStack() {
		if text := h.ownFrame(); text != nil {
			d.startGroup(text)
		} else if !h.certain {
			d.header = d.header[:0]
			return nil
		}
	}
	d.pushGroup()
	d.threadKey = append(append(append(d.threadKey[:0], h.event...), ' '), h.thread...)
	id, isNew := d.threads.Intern(d.threadKey)
	if isNew {
		e, err := d.event(string(h.event))
		err = errors.Join(err, d.threads.CheckLimits("threads"))
		if err != nil {
			return err
		}
		d.known = append(d.known, threadEvent{e, d.labels(e, readThread(h.thread))})
	}
	t := d.known[id]
	if h.hasPeriod {
		d.addPeriod(t.event, h.period)
	}
	d.header = d.header[:0]
	return d.endSample(t.event, t.labels)
}

// ownFrame returns the frame that a sample without a call chain has on its own line, or nil.
func (h sampleLine) ownFrame() []byte {
	if isFrameLine(h.rest) && (h.certain || moduleStart(h.rest) > 0) {
		return h.rest
	}
	// After a tracepoint's arguments it is the kernel's.
	if i := bytes.LastIndex(h.rest, []byte(" ffff")); i >= 0 && h.certain && isFrameLine(h.rest[i:]) {
		return h.rest[i+1:]
	}
	return nil
}
