package symbolize

import "testing"

func TestDemangle(t *testing.T) {
	for symbol, want := range map[string]string{
		"_ZN3geo4areaEi":                      "geo::area(int)",
		"_ZN3geo4areaEd":                      "geo::area(double)",
		"_ZN3geo4areaEi.cold":                 "geo::area(int) [clone .cold]",
		"_ZN3geo4areaEi@plt":                  "geo::area(int)@plt",
		"_ZN3geo4areaEi@@GEO_1":               "geo::area(int)",
		"memcpy@@GLIBC_2.14":                  "memcpy",
		"time@vsyscall":                       "time@vsyscall",
		"_RNvCs1234_5words5count":             "words::count",
		"_ZN5words5count17h0123456789abcdefE": "words::count",
		"main.(*T).Run":                       "main.(*T).Run",
		"_Znot mangled":                       "_Znot mangled",
	} {
		if got := Demangle(symbol); got != want {
			t.Errorf("%s is %q, want %q", symbol, got, want)
		}
	}
}
