package link

import (
	"slices"
	"testing"

	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/internal/platform"
)

func TestShortLinkKeepsWhatIsSearchedForOrSelected(t *testing.T) {
	job := platform.Background()
	sources, r := described(generated(3, 3000))
	before := ask(t, sources, views.View{})
	rows, _ := before.Top(job, views.ByTotal)
	light := before.Name(rows[len(rows)*3/4].Frame)
	weightOf := func(q *query.Query) int64 {
		found, err := q.Search(job, light, views.Exact)
		if err != nil {
			t.Fatal(err)
		}
		return found.Weight.Value
	}
	for _, c := range []struct {
		view views.View
		want int64
	}{
		{views.View{}, 0},
		{views.View{Search: "(", SearchRegexp: true}, 0},
		{views.View{Search: light}, weightOf(before)},
		{views.View{Selected: light, Tab: views.NeighboursTab}, weightOf(before)},
	} {
		opened, _, view := open(t, encode(t, sources, r, c.view, Options{MaxLength: 3000}).URL)
		if got := weightOf(ask(t, opened, view)); got != c.want {
			t.Errorf("%+v: the stacks with %s weigh %d, want %d", c.view, light, got, c.want)
		}
	}
}

func TestShortLinkListsTheRowsOfItsSearch(t *testing.T) {
	sources, r := described(generated(3, 3000))
	view := views.View{Search: "pkg3."}
	firstRows := func(q *query.Query) (names []string) {
		matches := searched(platform.Background(), q, view)
		rows, _ := q.Top(platform.Background(), view.Sort)
		for _, row := range rows {
			if matches[row.Frame] && len(names) < 10 {
				names = append(names, q.Name(row.Frame))
			}
		}
		return names
	}
	opened, _, _ := open(t, encode(t, sources, r, view, Options{MaxLength: 2000}).URL)
	if got, want := firstRows(ask(t, opened, view)), firstRows(ask(t, sources, view)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestShortLinkKeepsAZoomUnderAnInvertedGroup(t *testing.T) {
	sources, r := described(generated(3, 3000))
	view := views.View{Inverted: true, GroupBy: "tenant"}
	before := ask(t, sources, view)
	boxes := flameIn(t, before, view.Layout(), 4)
	box := boxes[len(boxes)-1]
	view.Zoom = &views.Zoom{From: box.X, To: box.X + box.Width, Depth: box.Depth}
	opened, _, view := open(t, encode(t, sources, r, view, Options{MaxLength: 2000}).URL)
	after := ask(t, opened, view)
	path, err := pathTo(platform.Background(), after, view, zoomPosition(view.Zoom))
	if err != nil {
		t.Fatal(err)
	}
	if got := path[len(path)-1]; after.Name(got.Frame) != before.Name(box.Frame) || got.Total != box.Total {
		t.Errorf("the zoom is on %s %v, want %s %v", after.Name(got.Frame), got.Total, before.Name(box.Frame), box.Total)
	}
}

func TestShortReportListsNoUnrelatedFile(t *testing.T) {
	sources, r := described(generated(3, 3000))
	for _, kind := range []report.Kind{report.KindBinary, report.KindSymbols} {
		r.Profiles[0].Standings = append(r.Profiles[0].Standings, report.Standing{File: len(r.Files), Verdict: report.Unrelated})
		r.Files = append(r.Files, report.File{Name: string(kind), Kind: kind, Verdict: report.Unrelated})
	}
	_, again, _ := open(t, encode(t, sources, r, views.View{}, Options{MaxLength: 1200}).URL)
	if len(again.Files) != len(r.Files)-2 || len(again.Profiles[0].Standings) > 0 {
		t.Errorf("the link lists %+v", again.Files)
	}
}

func TestMergedFindingsKeepTheSuspectsThatTheyShare(t *testing.T) {
	_, r := described(generated(3, 10))
	r.Findings = nil
	for _, suspects := range [][]string{{"heaviest"}, {"a", "b"}, {"b", "c"}} {
		r.Findings = append(r.Findings, report.Finding{Kind: report.ImpossibleCall, Severity: report.Warning, Suspects: suspects})
	}
	if got := verdictsOnly(*r, views.View{}).Findings; len(got) != 2 || !slices.Equal(got[1].Suspects, []string{"b"}) {
		t.Errorf("got %+v", got)
	}
}
