package link

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// describeLink spells out a link. It names each field, so that adding fields elsewhere does not change it.
func describeLink(t *testing.T, link string) string {
	sources, r, view := open(t, link)
	var text strings.Builder
	fmt.Fprintf(&text, "view: profiles %v, base %v, type %q, by %q, %d filters, inverted %v\n",
		view.Profiles, view.Base, view.SampleType, view.Granularity, len(view.Filters), view.Inverted)
	for _, f := range r.Files {
		fmt.Fprintf(&text, "file: %s, %s, %s, overridden %v, %d checks\n", f.Name, f.Kind, f.Verdict, f.Overridden, len(f.Evidence))
	}
	for _, m := range r.Mappings {
		fmt.Fprintf(&text, "mapping: %d %s %s\n", m.Profile, m.Path, m.Verdict)
	}
	for _, f := range r.Findings {
		fmt.Fprintf(&text, "finding: %s %v %v: %s\n", f.Kind, f.Functions, f.Share, f.Message)
	}
	for _, source := range sources {
		p := source.Profile
		share, _ := FoldedShare("", p)
		fmt.Fprintf(&text, "profile: %s %v, period %d, time %d, folded %.4f, %q\n", source.Name, p.SampleTypes, p.Period, p.TimeNanos, share, p.Notes)
		stacks, totals := stacksOf(source), make([]int64, len(p.SampleTypes))
		for _, values := range stacks {
			for c, value := range values {
				totals[c] += value
			}
		}
		fmt.Fprintf(&text, "%d stacks, totals %v, digest %x\n", len(stacks), totals, sha256.Sum256(fmt.Append(nil, stacks)))
	}
	return text.String()
}

// People hold links like these. If this fails, fix the code: a fixture is never changed or removed.
func TestStoredLinksStillOpen(t *testing.T) {
	names, _ := filepath.Glob("testdata/v*/*.link")
	if len(names) < 4 {
		t.Fatalf("fixtures are missing: %v", names)
	}
	for _, name := range names {
		link, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		got := describeLink(t, string(link))
		if want, _ := os.ReadFile(strings.TrimSuffix(name, ".link") + ".txt"); got != string(want) {
			t.Errorf("%s now opens as:\n%s", name, got)
		}
	}
}
