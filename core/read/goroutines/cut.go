package goroutines

import (
	"bytes"
	"regexp"
	"strings"

	"trueflame/core/read/lines"
)

// A dump states no totals, so a cut shows only in how its last goroutine ends.

var (
	// wholePosition has the offset that follows every position but an inlined frame's, which cannot be the last.
	wholePosition = regexp.MustCompile(`:\d+ \+0x[0-9a-f]+( fp=0x\w+ sp=0x\w+( pc=0x\w+)?)?$`)
	startOfHeader = regexp.MustCompile(`^goroutine \d+($| \[| g$| gp)`)
	// stackRoot matches the functions at which a goroutine may end without a "created by" line.
	stackRoot = regexp.MustCompile(`^(main\.main|runtime\.(main|goexit|mstart|rt0_go|runFinalizers|runCleanups)|.*\.init(\.\d+)?)$`)
)

// isCut tells whether a last line, which has no line end, is only the beginning of one of the dump's.
func (d *decoder) isCut(line []byte) bool {
	scan := lines.Scan(d.withoutPrefix(line))
	text := scan.Rest()
	begins := func(start string) bool { return strings.HasPrefix(start, string(text)) || lines.HasPrefix(text, start) }
	switch {
	case len(text) == 0: // an indent, or a log's prefix
		return len(line) > 0 && len(line) < len(bytes.TrimSpace(d.prefix))
	case len(d.function) > 0 || d.last == creatorLine:
		return !wholePosition.Match(text)
	case strings.HasPrefix("goroutine", string(text)), startOfHeader.Match(text):
		return true
	case d.pastFrames:
		return false
	case begins("created by "):
		return true
	case d.last == frameLine && stackRoot.Match(d.root):
		return begins("runtime.") && !bytes.Contains(text, []byte("stack:"))
	}
	// A function's name has no space, unlike most remarks of a shell or a log.
	name, _, _ := bytes.Cut(text, []byte("("))
	return d.last == frameLine && (!bytes.ContainsAny(name, " \t") || begins("..."))
}

// lacksFrames tells whether the text stopped before the current goroutine's frames did.
func (d *decoder) lacksFrames() bool {
	if !d.open || d.pastFrames {
		return false
	}
	awaitsPosition := len(d.function) > 0
	isSystemStack := d.id == 0 // which ends anywhere
	awaitsCaller := d.last == frameLine && !isSystemStack && !stackRoot.Match(d.root)
	return awaitsPosition || awaitsCaller || len(d.Stack()) == 0
}

// noteCut says so if the dump ends too early. inLine tells whether its last line was cut.
func (d *decoder) noteCut(inLine bool) {
	switch {
	case d.lacksFrames():
		// A frame of its own keeps the last one that was read from looking like the root.
		d.pushMark("(frames cut off)")
		d.Notef("The dump looks cut: it ends in the middle of goroutine %d, which is shown under (frames cut off). Any later goroutines are missing.", d.id)
	case inLine || d.open && d.last == creatorLine:
		d.Notef("The dump looks cut: it ends too early after the frames of goroutine %d. Any later goroutines are missing.", d.id)
	}
}
