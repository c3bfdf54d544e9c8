package frames

import (
	"testing"
)

func TestFindSource(t *testing.T) {
	for _, c := range []struct {
		file  string
		names []string
		want  int
	}{
		{"/src/shop/api/util.go", []string{"co/db/util.go", "co/api/util.go", "util.go"}, 1},
		{"/src/shop/main.go", []string{"renamed/main.go"}, 0},
		{`C:\shop\api\util.go`, []string{"co/api/util.go"}, 0},
		{"/src/shop/main.go", []string{"main.go", "main.go"}, 1},
		{"/go/src/sort/util.go", []string{"co/db/util.go"}, -1},
		{"util.go", []string{"co/db/util.go", "co/api/util.go"}, -1},
		{"/src/domain.go", []string{"main.go"}, -1},
	} {
		if got := FindSource(c.file, c.names); got != c.want {
			t.Errorf("%s among %v: got %d, want %d", c.file, c.names, got, c.want)
		}
	}
}
