package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"trueflame/internal/core/report"
	"trueflame/internal/core/table"
)

const (
	// maxGroups is how many findings of a kind are listed; the lighter ones become one more.
	maxGroups = 50
	// maxLeaves is how many leaf functions a finding names.
	maxLeaves = 8
)

// group is the samples that share a cause.
type group struct {
	samples []table.SampleID
	share   float64
	leaves  map[table.LocationID]float64
}

// groups keeps groups in the order of their first sample.
type groups[K comparable] struct {
	keys  []K
	byKey map[K]*group
}

func (g *groups[K]) add(a *auditor, key K, id table.SampleID) {
	own := g.byKey[key]
	if own == nil {
		if g.byKey == nil {
			g.byKey = map[K]*group{}
		}
		own = &group{leaves: map[table.LocationID]float64{}}
		g.keys, g.byKey[key] = append(g.keys, key), own
	}
	if n := len(own.samples); n > 0 && own.samples[n-1] == id {
		return
	}
	share := a.weights.Share(id)
	own.samples, own.share = append(own.samples, id), own.share+share
	own.leaves[a.profile.Samples.Stack(id)[0]] += share
}

// findings describes each group, heaviest first.
func (g *groups[K]) findings(a *auditor, describe func(K) report.Finding) []report.Finding {
	slices.SortStableFunc(g.keys, func(x, y K) int { return cmp.Compare(g.byKey[y].share, g.byKey[x].share) })
	var findings []report.Finding
	for _, key := range g.keys {
		f, own := describe(key), g.byKey[key]
		f.Samples, f.Share = own.samples, min(own.share, 1)
		f.Functions = distinct(append(f.Functions, a.heaviestLeaves(own)...))
		f.Suspects = distinct(f.Suspects)
		findings = append(findings, f)
	}
	if len(findings) > maxGroups+1 {
		findings = append(findings[:maxGroups], a.merge(findings[maxGroups:]))
	}
	return findings
}

func (a *auditor) heaviestLeaves(g *group) []string {
	byName := map[string]float64{}
	for _, id := range slices.Sorted(maps.Keys(g.leaves)) {
		byName[a.label(id)] += g.leaves[id]
	}
	names := slices.SortedFunc(maps.Keys(byName), func(x, y string) int {
		return cmp.Or(cmp.Compare(byName[y], byName[x]), cmp.Compare(x, y))
	})
	return names[:min(len(names), maxLeaves)]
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
