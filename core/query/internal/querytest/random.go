package querytest

import (
	"fmt"
	"math/rand"
	"testing"

	"trueflame/core/query/views"
	"trueflame/core/table"
)

// RandomProfile has few functions, so that its stacks share paths and recur. Some weights are 0 or negative.
func RandomProfile(r *rand.Rand, samples int) *table.Profile {
	lines := make([]string, samples)
	frame := func() string { f := r.Intn(6); return fmt.Sprintf("p%d.f%d@f%d.go:%d", f/2, f, f/3, 1+r.Intn(2)) }
	for i := range lines {
		for range r.Intn(7) {
			lines[i] += []string{frame(), frame(), frame() + ">" + frame(), "?"}[r.Intn(4)] + " "
		}
		lines[i] += fmt.Sprintf("%d t=v%d", r.Intn(20)-3, r.Intn(3))
	}
	return Drawn(lines...)
}

// RandomView refers to the profiles 0, 1 and 2.
func RandomView(r *rand.Rand) views.View {
	view := views.View{
		Granularity: []views.Granularity{views.ByFunction, views.ByLine, views.ByFile, views.ByPackage}[r.Intn(4)],
		GroupBy:     []string{"", "t"}[r.Intn(2)], Inverted: r.Intn(2) == 0, Alphabetical: r.Intn(2) == 0,
		Profiles: [][]int{{0}, {0, 1}}[r.Intn(2)], Base: [][]int{nil, {2}}[r.Intn(2)],
	}
	for range r.Intn(3) {
		kinds := []views.FilterKind{views.Focus, views.Ignore, views.Hide, views.ShowFrom, views.CollapseRecursion, views.OnlyMyCode}
		view.Filters = append(view.Filters, views.Filter{Kind: kinds[r.Intn(len(kinds))], Pattern: fmt.Sprint(".f", r.Intn(6)), Match: views.Text})
	}
	return view
}

// ForRandomViews runs a check on 300 seeded views, each of its own three profiles.
func ForRandomViews(t *testing.T, check func(t *testing.T, view views.View, profiles []*table.Profile)) {
	for seed := range int64(300) {
		r := rand.New(rand.NewSource(seed))
		profiles := []*table.Profile{RandomProfile(r, r.Intn(60)), RandomProfile(r, 20), RandomProfile(r, 20)}
		check(t, RandomView(r), profiles)
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}
