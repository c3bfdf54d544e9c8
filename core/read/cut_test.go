package read

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"trueflame/core/table"
)

const (
	cutDump = `goroutine 1 [running]:
main.(*T).get(...)
	/src/main.go:19
main.main()
	/src/main.go:20 +0x1d

goroutine 17 [chan receive, 12 minutes] {queue: "a b"}:
main.wait({0xc4?, 0x2})
	/src/main.go:15 +0x15 fp=0xc0 sp=0xb0 pc=0x46
...12 frames elided...
main.serve()
	/src/main.go:31 +0x2a
created by main.start in goroutine 1
	/src/main.go:59 +0x25
`
	goFramesA = " @ 0x401011 0x402021 0x409001\n#\t0x401010\tmain.wait+0x10\t/src/a.go:17\n#\t0x402020\tmain.serve+0x20\t/src/a.go:25\n\n"
	goFramesB = " @ 0x401031 0x403021 0x409001\n#\t0x401030\tmain.lock+0x10\t/src/a.go:38\n#\t0x403020\tmain.audit+0x20\t/src/a.go:49\n\n"
)

// cutSample is a whole text, and the ends of those cuts of it that read like a whole text too.
type cutSample struct{ text, looksWhole string }

// lastFrame is the last `#` line of a record, in or after its line number.
const lastFrame = `main\.(serve|audit)\+0x20\t/src/a\.go:\d+$`

var cutSamples = map[string]cutSample{
	"dump":          {cutDump, `go:(20|59) \+0x\w+$`},
	"dump in a log": {regexp.MustCompile(`(?m)^(.*\n)`).ReplaceAllString(cutDump, "app[7]: $1"), `go:(20|59) \+0x\w+$|\napp\[7\]:$`},
	"goroutine":     {"goroutine profile: total 23\n12" + goFramesA + "11" + strings.Replace(goFramesB, "\n", "\n# labels: {\"a\":\"b\"}\n", 1), `audit.*go:\d+$`},
	"mutex":         {"--- mutex:\ncycles/second=2000000000\nsampling period=1\n6000 30" + goFramesA + "400 20" + goFramesB, lastFrame + `|period=1$`},
	"heap": {"heap profile: 3: 96 [5: 160] @ heap/2\n3: 96 [3: 96]" + goFramesA + "0: 0 [2: 64]" + goFramesB +
		"\n# runtime.MemStats\n# Alloc = 96\n# DebugGC = false\n# MaxRSS = 4096\n", `(false|MaxRSS = \d+)$`},
	"block without names": {"--- contention:\ncycles/second=2000000000\n60 3 @ 0x401011 0x402021 0x409001\n40 2 @ 0x401011 0x409001\n",
		`second=\d{7,}$`},
}

func TestEveryCutInALineIsToldAndInventsNothing(t *testing.T) {
	for name, c := range cutSamples {
		t.Run(name, func(t *testing.T) {
			whole := openProfile(t, c.text)
			trimmed := openProfile(t, strings.TrimRight(c.text, "\n"))
			wantLines(t, spell(trimmed), spell(whole)...)
			wantOnlyNote(t, trimmed, "")
			looksWhole := regexp.MustCompile(c.looksWhole)
			for end := range len(strings.TrimRight(c.text, "\n")) {
				text := c.text[:end]
				trimmedText := strings.TrimRight(text, " \t")
				item := openItems(t, "input", []byte(text))[0]
				inFirstLine := !strings.Contains(text, "\n")
				switch {
				case inFirstLine, strings.HasSuffix(trimmedText, "\n"):
				case item.Err != nil:
					if !strings.Contains(item.Err.Error(), "truncated") {
						t.Errorf("%q is refused with: %v", text, item.Err)
					}
				default:
					p := item.Profiles[0]
					if !strings.Contains(strings.Join(p.Notes, ""), "looks cut") && !looksWhole.MatchString(trimmedText) {
						t.Errorf("%q opens with no word", text)
					}
					wantNothingInvented(t, p, whole)
				}
			}
		})
	}
}

// wantNothingInvented wants each sample to be the whole profile's, but perhaps for outer frames that are marked as cut off.
func wantNothingInvented(t *testing.T, p, whole *table.Profile) {
	t.Helper()
	for s, line := range draw(p) {
		want := draw(whole)[s]
		withoutCreator, _, _ := strings.Cut(want, " created by=")
		inner, marked := strings.CutPrefix(line, "(frames cut off)")
		if !slices.Contains([]string{want, withoutCreator}, line) && (!marked || !strings.HasSuffix(";"+withoutCreator, inner)) {
			t.Errorf("got %q, and the whole file has %q", line, want)
		}
	}
}

func TestWhatFollowsAWholeDumpIsNoCut(t *testing.T) {
	mainOnly, _, _ := strings.Cut(cutDump, "\n\n")
	for _, dump := range []string{mainOnly + "\n", cutDump} {
		for _, remark := range []string{"", "FAIL", "exit status 2", "rip    0x46", "goroutine 5 has stopped"} {
			p := openProfile(t, dump+remark)
			wantLines(t, spell(p), spell(openProfile(t, dump))...)
			wantOnlyNote(t, p, "")
		}
	}
}
