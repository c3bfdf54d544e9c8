package read

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"trueflame/core/read/build"
	"trueflame/core/read/folded"
	"trueflame/core/read/goroutines"
	"trueflame/core/read/legacy"
	"trueflame/core/read/lines"
	"trueflame/core/read/perf"
	"trueflame/core/read/v8"
	"trueflame/core/report"
	"trueflame/core/table"
)

// maxPreamble is how many lines of a log are searched for a profile, such as a panic at its end.
const maxPreamble = 2_000_000

func isHeader(line []byte) bool { return goroutines.IsHeader(line) || legacy.IsHeader(line) }

func (o *opener) text(c content, raw []byte) ([]Item, error) {
	head, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	whole := len(raw) < headSize
	if text, _, found := bytes.Cut(head, []byte(lines.GzipMagic)); found {
		head, whole = text, true
	}
	headerLine, firstLine, isText := survey(head)
	switch {
	case !isText:
		return nil, errUnknown
	case isSourceName(c.fileName) && (headerLine == 0 || headerLine != firstLine):
		return o.keep(c, report.KindSource)
	}
	if err := refuseMarkup(head); err != nil && headerLine == 0 {
		return nil, err
	}

	if c.archives > 0 && isProseName(c.fileName) && headerLine != firstLine {
		return nil, errUnknown
	}

	in := lines.NewReader(transform.NewReader(bounded(c), unicode.BOMOverride(transform.Nop)))
	in.IsHeader = isHeader
	var profiles []*table.Profile
	var err error
	json := jsonStart(head)
	switch layout, isFolded := folded.Sniff(head, whole); {
	case headerLine == 0 && json >= 0 && v8.Sniff(head[json:]):
		profiles, err = o.v8Profile(in, json)
	case headerLine == 0 && perf.SniffScript(head):
		profiles, err = o.one(perf.Script(in))
	case headerLine == 0 && isFolded && (layout.Nested || c.archives == 0):
		profiles, err = o.one(folded.Decode(in, layout))
	default:
		profiles, err = o.headedProfiles(in)
	}
	if err != nil {
		return nil, err
	}
	return o.withAppended(c, profiles, in, head)
}

func (o *opener) one(p *table.Profile, err error) ([]*table.Profile, error) {
	if err != nil {
		return nil, err
	}
	return []*table.Profile{p}, o.countProfile()
}

func (o *opener) v8Profile(in *lines.Reader, start int) ([]*table.Profile, error) {
	if _, err := io.CopyN(io.Discard, in, int64(start)); err != nil {
		return nil, err
	}
	profiles, err := o.one(v8.Decode(in))
	if errors.Is(err, build.ErrOtherFormat) {
		return nil, errUnknown
	} else if err == nil {
		_, err = io.Copy(io.Discard, in)
	}
	return profiles, err
}

// survey returns the numbers of the first header and the first line that is not blank, or 0.
// Binary data may follow a header, as in gperftools' symbolized files.
func survey(head []byte) (headerLine, firstLine int, isText bool) {
	for in := lines.Of(head); in.Next(); {
		if firstLine == 0 && len(in.Line()) > 0 {
			firstLine = in.Number()
		}
		if bytes.IndexByte(in.Line(), 0) >= 0 {
			return 0, firstLine, false
		}
		if isHeader(in.Line()) {
			return in.Number(), firstLine, true
		}
	}
	return 0, firstLine, bytes.IndexByte(head, 0) < 0
}

// jsonStart returns where a JSON object begins below any lines of a log, or -1.
func jsonStart(head []byte) int {
	nodes := bytes.Index(head, []byte(`"nodes"`))
	if nodes < 0 {
		nodes = len(head)
	}
	if start := bytes.LastIndex(head[:nodes], []byte("\n{")); start >= 0 {
		return start
	}
	if lines.HasPrefix(bytes.TrimSpace(head), "{") {
		return 0
	}
	return -1
}

// headedProfiles reads every profile that starts with a header, and passes over the lines around them.
func (o *opener) headedProfiles(in *lines.Reader) ([]*table.Profile, error) {
	var profiles []*table.Profile
	for passed := 0; in.Next(); passed++ {
		decode := legacy.Text
		switch {
		case goroutines.IsHeader(in.Line()):
			decode = goroutines.Decode
		case legacy.IsHeader(in.Line()):
		case passed > maxPreamble && len(profiles) == 0:
			return nil, errUnknown
		default:
			continue
		}
		p, err := o.one(decode(in))
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, p...)
	}
	return profiles, in.Err()
}

// withAppended adds the gzipped profile that may follow the text, as when two fetches went to one file.
func (o *opener) withAppended(c content, profiles []*table.Profile, in *lines.Reader, head []byte) ([]Item, error) {
	rest := bufio.NewReader(in.Rest())
	if _, err := rest.Peek(1); errors.Is(err, io.EOF) {
		if len(profiles) == 0 {
			return nil, refuseText(head)
		}
		return []Item{{Name: c.name, Kind: report.KindProfile, Profiles: profiles}}, nil
	}
	c.file, c.stream, c.size = nil, rest, 0
	items, err := o.decompress(c, &compressions[0], nil)
	switch {
	case len(profiles) == 0 && err != nil && !errors.As(err, new(foreign)):
		return nil, foreign{error: err} // perhaps no gzip at all, but three bytes that look like it
	case len(profiles) == 0 || err != nil:
		return items, err
	case items[0].Kind != report.KindProfile:
		return nil, build.Damaged("what follows its text is not a profile")
	}
	items[0].Profiles = append(profiles, items[0].Profiles...)
	return items, nil
}
