package query_test

import (
	"strings"
	"testing"

	"trueflame/core/query"
	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/views"
)

func TestSumsOfSeveralProfilesDoNotWrapAround(t *testing.T) {
	const half = 1 << 62
	merged, compared := views.View{Profiles: []int{0, 1}}, views.View{Profiles: []int{0}, Base: []int{1}}
	normalized := compared
	normalized.Normalize = true
	for name, c := range map[string]struct {
		view    views.View
		other   []int64
		refused bool
	}{
		"merged, just below":    {merged, []int64{half - 1, 0}, false},
		"merged":                {merged, []int64{half, 0}, true},
		"compared with losses":  {compared, []int64{-half, 0}, true},
		"small base":            {compared, []int64{9, -8}, false},
		"small base, scaled up": {normalized, []int64{9, -8}, true},
	} {
		first, other := Drawn("a 1"), Drawn("a 1", "b 1")
		first.Samples.Values[0][0], other.Samples.Values[0] = half, c.other
		_, err := query.New(Job, SourcesOf(first, other), c.view)
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "2^63") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
