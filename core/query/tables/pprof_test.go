package tables_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/views"
	"trueflame/core/read/pprof"
	"trueflame/core/table"
)

// writeRandom writes a profile with recursion, inlining and labels, and reads it back as the product does.
func writeRandom(t *testing.T, seed int64) (string, *table.Profile) {
	r := rand.New(rand.NewSource(seed))
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "events", Unit: "count"}}}
	for i := range uint64(30) {
		p.Function = append(p.Function, &profile.Function{ID: i + 1, Name: fmt.Sprintf("pkg%d.F%d", i%5, i), Filename: fmt.Sprintf("file%d.go", i%7)})
	}
	for i := range uint64(90) {
		l := &profile.Location{ID: i + 1}
		for range 1 + r.Intn(5)/3 {
			l.Line = append(l.Line, profile.Line{Function: p.Function[r.Intn(30)], Line: 1 + r.Int63n(3)})
		}
		p.Location = append(p.Location, l)
	}
	for range 500 {
		s := &profile.Sample{Value: []int64{1 + r.Int63n(9), 1 + r.Int63n(99)}, Label: map[string][]string{"t": {fmt.Sprint("v", r.Intn(3))}}}
		for range 1 + r.Intn(12) {
			s.Location = append(s.Location, p.Location[r.Intn(90)])
		}
		p.Sample = append(p.Sample, s)
	}
	var encoded bytes.Buffer
	if err := p.WriteUncompressed(&encoded); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "profile")
	if err := os.WriteFile(path, encoded.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	read, err := pprof.Decode(&encoded, 0)
	if err != nil {
		t.Fatal(err)
	}
	return path, read
}

func pprofTop(t *testing.T, path string, flags ...string) map[string][2]int64 {
	args := append([]string{"tool", "pprof", "-top", "-symbolize=none", "-nodefraction=0", "-nodecount=100000"}, flags...)
	out, err := exec.Command("go", append(args, path)...).Output()
	if err != nil {
		t.Fatalf("go tool pprof: %v", err)
	}
	_, body, _ := strings.Cut(string(out), "cum%\n")
	rows := map[string][2]int64{}
	for line := range strings.Lines(strings.NewReplacer(" (inline)", "", " (partial-inline)", "").Replace(body)) {
		fields := strings.Fields(line)
		self, _ := strconv.ParseInt(fields[0], 10, 64)
		total, _ := strconv.ParseInt(fields[3], 10, 64)
		rows[strings.Join(fields[5:], " ")] = [2]int64{self, total}
	}
	return rows
}

func TestTopAgreesWithPprof(t *testing.T) {
	path, p := writeRandom(t, 1)
	otherPath, other := writeRandom(t, 2)
	filtered := func(kind views.FilterKind, pattern string) views.View {
		return views.View{Filters: []views.Filter{{Kind: kind, Pattern: pattern, Match: views.Regexp}}}
	}
	for name, c := range map[string]struct {
		flag string
		view views.View
	}{
		"plain":       {"-functions", views.View{}},
		"sample type": {"-sample_index=samples", views.View{SampleType: "samples"}},
		"lines":       {"-lines", views.View{Granularity: views.ByLine}},
		"files":       {"-files", views.View{Granularity: views.ByFile}},
		"focus":       {"-focus=F1$|file3", filtered(views.Focus, "F1$|file3")},
		"ignore":      {"-ignore=pkg2", filtered(views.Ignore, "pkg2")},
		"hide":        {"-hide=pkg[13]", filtered(views.Hide, "pkg[13]")},
		"label":       {"-tagfocus=t=v1", views.View{Filters: []views.Filter{{Kind: views.WithLabel, Key: "t", Pattern: "v1"}}}},
		"base":        {"-diff_base=" + otherPath, views.View{Base: []int{1}}},
		"merge":       {otherPath, views.View{Profiles: []int{0, 1}}},
	} {
		t.Run(name, func(t *testing.T) {
			q := Ask(t, c.view, p, other)
			got := map[string][2]int64{}
			for _, r := range Must(q.Top(Job, views.BySelf)) {
				got[q.Name(r.Frame)] = [2]int64{r.Self.Change(), r.Total.Change()}
			}
			if want := pprofTop(t, path, c.flag); len(want) == 0 || !maps.Equal(got, want) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
}
