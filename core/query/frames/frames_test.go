package frames_test

import (
	"testing"

	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/views"
	"trueflame/core/table"
)

func TestGranularities(t *testing.T) {
	p := Drawn("a/b.F@a/b/f.go:1 a/b.F@a/b/f.go:2 a/c.G@a/c/g.go:7 ? 1")
	p.Mappings, p.Locations.Mapping[0] = []table.Mapping{{Start: 0x800, Limit: 0x2000, Path: "/lib/libc.so.6"}}, 0
	for granularity, want := range map[views.Granularity]string{
		views.ByFunction: "a/b.F a/b.F a/c.G libc.so.6+0x800 1",
		views.ByLine:     "a/b.F f.go:1 a/b.F f.go:2 a/c.G g.go:7 libc.so.6+0x800 1",
		views.ByFile:     "a/b/f.go a/b/f.go a/c/g.go libc.so.6 1",
		views.ByPackage:  "a/b a/b a/c libc.so.6 1",
	} {
		WantLines(t, Folded(Ask(t, views.View{Granularity: granularity}, p)), want)
	}
}
