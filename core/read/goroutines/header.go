package goroutines

import (
	"bytes"
	"regexp"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// header is the line that starts a goroutine. Go 1.26 and 1.27 each have their own place for profiler labels:
//
//	goroutine 7 [chan receive, 5 minutes]:
//	goroutine 7 [chan receive labels:{"route": "/api"}]:
//	goroutine 7 [chan receive] {route: /api}:
type header struct {
	// prefix is what a log put before the line.
	prefix         []byte
	id             int64
	status, labels []byte
}

func readHeader(line []byte) (h header, ok bool) {
	if !lines.HasSuffix(line, "]:") && !lines.HasSuffix(line, "}:") {
		return h, false
	}
	before, rest, _ := bytes.Cut(line, []byte("goroutine "))
	s := lines.Scan(rest)
	const longestPrefix = 512
	if len(before) > longestPrefix || !s.Int(&h.id) || !s.AtSpace() {
		return h, false
	}
	details, bracketed, opened := bytes.Cut(s.Rest(), []byte("["))
	status, after, closed := bytes.Cut(bracketed, []byte("]"))
	h.prefix, h.status, h.labels = before, status, after
	if inside := bytes.Index(status, []byte(" labels:")); inside >= 0 {
		h.status, h.labels = status[:inside], bracketed[inside+len(" labels:"):]
	}
	return h, opened && closed && (len(details) == 0 || lines.HasPrefix(details, "gp="))
}

// IsHeader tells whether a line starts the stack of a goroutine.
func IsHeader(line []byte) bool {
	_, ok := readHeader(tidy(line))
	return ok
}

var colourCode = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

// tidy undoes what a terminal or a web page adds to a dump that is copied from it.
func tidy(line []byte) []byte {
	const escape, noBreakSpace = 0x1b, "\u00a0"
	if bytes.IndexByte(line, escape) < 0 && bytes.IndexByte(line, noBreakSpace[0]) < 0 {
		return line
	}
	line = colourCode.ReplaceAll(line, nil)
	line = bytes.ReplaceAll(line, []byte(noBreakSpace), []byte(" "))
	return bytes.TrimRight(line, " ")
}

func (h header) appendLabels(labels []table.Label) []table.Label {
	state, details, _ := bytes.Cut(h.status, []byte(", "))
	labels = append(labels, build.Text("state", string(state)))
	var minutes int64
	if s := lines.Scan(details); s.Int(&minutes) && s.Skip("minute") {
		labels = append(labels, build.Number("wait", minutes, "minutes"))
	}
	if bytes.Contains(details, []byte("locked to thread")) {
		labels = append(labels, build.Text("locked to thread", "yes"))
	}
	return lines.AppendGoLabels(labels, h.labels)
}
