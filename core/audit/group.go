package audit

import (
	"cmp"
	"fmt"
	"slices"

	"trueflame/core/report"
	"trueflame/core/table"
)

const (
	// maxGroups is how many findings of a kind are listed; the lighter ones become one more.
	maxGroups = 50
	// maxLeaves is how many leaf functions a finding names.
	maxLeaves = 8
)

// group is the samples that share a cause. A case is one way in which that cause shows.
type group[Case comparable] struct {
	samples []table.SampleID
	share   float64
	leaves  tally[table.LocationID]
	cases   tally[Case]
}

// tally sums shares by key, and remembers the order in which keys came.
type tally[K comparable] struct {
	keys   []K
	shares map[K]float64
}

func (t *tally[K]) add(key K, share float64) {
	if _, known := t.shares[key]; !known {
		if t.shares == nil {
			t.shares = map[K]float64{}
		}
		t.keys = append(t.keys, key)
	}
	t.shares[key] += share
}

func (t *tally[K]) heaviestFirst() []K {
	slices.SortStableFunc(t.keys, func(x, y K) int { return cmp.Compare(t.shares[y], t.shares[x]) })
	return t.keys
}

type groups[Cause, Case comparable] struct {
	causes  tally[Cause]
	byCause map[Cause]*group[Case]
}

func (g *groups[Cause, Case]) add(a *auditor, cause Cause, shown Case, id table.SampleID) {
	own := g.byCause[cause]
	if own == nil {
		if g.byCause == nil {
			g.byCause = map[Cause]*group[Case]{}
		}
		own = &group[Case]{}
		g.byCause[cause] = own
	}
	if n := len(own.samples); n > 0 && own.samples[n-1] == id {
		return
	}
	share := a.weights.Share(id)
	own.samples, own.share = append(own.samples, id), min(own.share+share, 1)
	own.leaves.add(a.profile.Samples.Stack(id)[0], share)
	own.cases.add(shown, share)
	g.causes.add(cause, share)
}

// findings describes each group, heaviest first, as are the cases that describe is given.
func (g *groups[Cause, Case]) findings(a *auditor, describe func(Cause, []Case) report.Finding) []report.Finding {
	var findings []report.Finding
	for _, cause := range g.causes.heaviestFirst() {
		own := g.byCause[cause]
		f := describe(cause, own.cases.heaviestFirst())
		var leaves tally[string]
		for _, id := range own.leaves.keys {
			leaves.add(a.label(id), own.leaves.shares[id])
		}
		f.Samples, f.Share, f.Suspects = own.samples, own.share, distinct(f.Suspects)
		f.Functions = distinct(append(f.Functions, leaves.heaviestFirst()[:min(len(leaves.keys), maxLeaves)]...))
		findings = append(findings, f)
	}
	if len(findings) > maxGroups+1 {
		findings = append(findings[:maxGroups], a.merge(findings[maxGroups:]))
	}
	return findings
}

func (a *auditor) merge(light []report.Finding) report.Finding {
	f := newFinding(light[0].Kind, fmt.Sprintf("%d lighter cases of the same kind. The first: %s", len(light), light[0].Message), light[0].Advice)
	for _, other := range light {
		f.Samples, f.Suspects = append(f.Samples, other.Samples...), append(f.Suspects, other.Suspects...)
	}
	slices.Sort(f.Samples)
	f.Samples, f.Suspects = slices.Compact(f.Samples), distinct(f.Suspects)
	f.Functions = append(f.Functions, f.Suspects...)
	for _, id := range f.Samples {
		f.Share = min(f.Share+a.weights.Share(id), 1)
	}
	return f
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
