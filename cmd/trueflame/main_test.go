package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"trueflame/core/report"
)

type result struct {
	status         int
	stdout, stderr string
}

func trueflame(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, bytes.NewReader(encoded(t, stacks("main;piped"))), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func (r result) expect(t *testing.T, status int, stdout, stderr string) {
	t.Helper()
	if r.status != status || !strings.Contains(r.stdout, stdout) || !strings.Contains(r.stderr, stderr) {
		t.Errorf("got status %d, output %q and messages %q; want %d, %q and %q", r.status, r.stdout, r.stderr, status, stdout, stderr)
	}
}

func (r result) report(t *testing.T) *report.Report {
	t.Helper()
	var parsed report.Report
	if err := json.Unmarshal([]byte(r.stdout), &parsed); err != nil {
		t.Fatal(err, r)
	}
	return &parsed
}

// stacks makes a profile in which the nth stack counts n, takes 10n ms and has the label n.
func stacks(lines ...string) *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "events", Unit: "count"}, {Type: "cpu", Unit: "milliseconds"}}}
	for i, line := range lines {
		n := int64(i + 1)
		s := &profile.Sample{Value: []int64{n, 10 * n}, NumLabel: map[string][]int64{"n": {n}}}
		for name := range strings.SplitSeq(line, ";") {
			id := uint64(len(p.Location) + 1)
			f := &profile.Function{ID: id, Name: name}
			l := &profile.Location{ID: id, Line: []profile.Line{{Function: f}}}
			p.Function, p.Location, s.Location = append(p.Function, f), append(p.Location, l), append([]*profile.Location{l}, s.Location...)
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

func encoded(t *testing.T, p *profile.Profile) []byte {
	t.Helper()
	var data bytes.Buffer
	check(t, p.Write(&data))
	return data.Bytes()
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name string, data []byte) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(t, os.WriteFile(name, data, 0o644))
	return name
}

func TestViewFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "new", encoded(t, stacks("main;parse;lex", "main;emit", "main;parse;parse")))
	write(t, "old", encoded(t, stacks("main;emit")))
	for flags, want := range map[string]string{
		"":                                   "main;emit 20\nmain;parse;lex 10\nmain;parse;parse 30\n",
		"--sample-type events --focus ^emit": "main;emit 2\n",
		"--ignore emit --hide parse":         "main 30\nmain;lex 10\n",
		"--show-from parse --label n=1":      "parse;lex 10\n",
		"--collapse-recursion --label n=3":   "main;parse 30\n",
		"--ignore-label n=2..3 --group-by n": "n=1;main;parse;lex 10\n",
		"--base old --focus emit":            "main;emit 10 20\n",
		"--base old --normalize --focus emi": "main;emit 60 20\n",
		"old --focus emit":                   "main;emit 20\n",
		"old --merge --focus emit":           "main;emit 30\n",
		"- --merge --focus piped":            "main;piped 10\n",
	} {
		if got := trueflame(t, strings.Fields("export new --format folded "+flags)...); got.status != 0 || got.stdout != want {
			t.Errorf("%q: %+v, want %q", flags, got, want)
		}
	}
	trueflame(t, "top", "-n1", "new").expect(t, 0, "30 ms  50.0%  40 ms   66.7%  parse\n", "")
	trueflame(t, "top", "new", "--base", "old").expect(t, 0, "+10 ms  emit\n", "")
	trueflame(t, "top", "new", "--json", "--sort", "total", "-n1").expect(t, 0, `"name": "main"`, "")
	trueflame(t, "link", "new").expect(t, 0, "http://127.0.0.1:7463/#v=1&data=", "others cannot open it")
	trueflame(t, "link", "new", "--pin", "--site", "https://example.test/tf").expect(t, 0, "https://example.test/tf/v/dev/#v=1&", "")
}

func TestBadUsageAndInput(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "cpu", encoded(t, stacks("main")))
	write(t, "empty\x1b[2J", nil)
	write(t, "out", []byte("kept"))
	for line, message := range map[string]string{
		"":                             "trueflame check",
		"frobnicate":                   "no command",
		"check":                        "name a profile",
		"check --nonsense cpu":         "--nonsense",
		"check absent":                 "absent: ",
		"check cpu empty\x1b[2J":       `empty\x1b[2J: `,
		"export cpu":                   "--format must be",
		"top cpu --sample-type nope":   "choose from events",
		"top cpu --focus (":            "missing closing",
		"top cpu --normalize":          "needs --base",
		"top cpu --override app":       "no binary among the inputs",
		"link cpu --site javascript:x": "http or https",
		"link cpu --max-length 50":     "50 characters cannot hold",

		"export cpu --format svg -o out --sample-type nope": "no sample type",
	} {
		got := trueflame(t, strings.Fields(line)...)
		if got.expect(t, 2, "", message); got.stdout != "" {
			t.Errorf("%q wrote data: %q", line, got.stdout)
		}
	}
	if kept, _ := os.ReadFile("out"); string(kept) != "kept" {
		t.Errorf("a failed export left %q", kept)
	}
	trueflame(t, "help", "top").expect(t, 0, "--sample-type", "")
}

func TestFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "bug report/deep/cpü.pprof", encoded(t, stacks("main;inside")))
	write(t, "bug report/picture.png", []byte("\x89PNG\r\n\x1a\n\x00\x00"))
	write(t, "outside", encoded(t, stacks("main;outside")))
	check(t, os.Symlink("../outside", "bug report/link"))
	r := trueflame(t, "check", "--json", "bug report").report(t)
	if len(r.Files) != 1 || r.Files[0].Name != "bug report/deep/cpü.pprof" {
		t.Errorf("files: %+v", r.Files)
	}
}

func TestMergeNamesWhatItLeavesOut(t *testing.T) {
	t.Chdir(t.TempDir())
	whole := encoded(t, stacks("main;work"))
	write(t, "runs/a.pprof", whole)
	write(t, "runs/b.pprof", whole[:len(whole)/2])
	write(t, "runs/c.pprof", whole)
	write(t, "runs/notes.bin", []byte{0, 1})
	got := trueflame(t, "top", "--merge", "runs")
	got.expect(t, 0, "20 ms", "leaving out runs/b.pprof: ")
	if strings.Contains(got.stderr, "notes.bin") {
		t.Errorf("a stray file is mentioned: %s", got.stderr)
	}
}
