package query

import "testing"

func TestShortNames(t *testing.T) {
	for _, c := range []struct{ name, file, pkg, short, shortest string }{
		{"net/http.(*conn).serve", "server.go", "net/http", "http.(*conn).serve", "(*conn).serve"},
		{"main.main.func1", "", "main", "main.main.func1", "main.func1"},
		{"slices.Sort[go.shape.[]a/b.T]", "sort.go", "slices", "slices.Sort[…]", "Sort[…]"},
		{"a.io/p.(*T[go.shape.struct { x int }]).M", "t.go", "a.io/p", "p.(*T[…]).M", "(*T[…]).M"},
		{"compute.cold", "", "", "compute.cold", "compute.cold"},
		{"Parser.parse", "file:///app/parse.js", "parse.js", "Parser.parse", "Parser.parse"},
		{"void app::Pool<int, std::less<int> >::run(int) const", "", "app", "app::Pool::run", "Pool::run"},
		{"app::(anonymous namespace)::spin(unsigned long)", "", "app", "app::spin", "spin"},
		{"app::Less::operator()(int, int)", "", "app", "app::Less::operator()", "Less::operator()"},
		{"bool app::Less::operator()<app::T<int> >(int) const", "", "app", "app::Less::operator()", "Less::operator()"},
		{"std::operator<<(std::ostream&)", "", "std", "std::operator<<", "operator<<"},
		{"operator new(unsigned long)", "", "", "operator new", "operator new"},
		{"<app::Tree<T> as core::ops::Drop>::drop", "", "app", "app::Tree::drop", "Tree::drop"},
		{"(garbage collector)", "", "", "(garbage collector)", "(garbage collector)"},
		{"handle (app/views.py:12)", "", "", "handle (app/views.py:12)", "handle (app/views.py:12)"},
		{"<img src=x>", "", "", "<img src=x>", "<img src=x>"},
		{"<module>", "", "", "<module>", "<module>"},
		{"Foo.<init>", "", "Foo", "Foo.<init>", "<init>"},
	} {
		f := function{name: c.name, file: c.file}
		if short, shortest := f.shortNames(); f.packageName() != c.pkg || short != c.short || shortest != c.shortest {
			t.Errorf("%s: got %q, %q, %q", c.name, f.packageName(), short, shortest)
		}
	}
}

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		value      int64
		unit, want string
	}{
		{0, "nanoseconds", "0"},
		{1_254_000_000, "nanoseconds", "1.25 s"},
		{-38_840, "milliseconds", "-38.8 s"},
		{999, "microseconds", "999 µs"},
		{90, "seconds", "1.5 min"},
		{512 << 10, "bytes", "512 KiB"},
		{-123_456, "count", "-123,456"},
	} {
		if got := Format(c.value, c.unit); got != c.want {
			t.Errorf("%d %s: got %q, want %q", c.value, c.unit, got, c.want)
		}
	}
	wantLines(t, []string{Percent(413, 1000), Percent(1, 400), Percent(1, 0)}, "41.3%", "0.25%", "0%")
}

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
