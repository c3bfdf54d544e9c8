package symbolize

import (
	"fmt"
	"testing"

	"trueflame/core/table"
	"trueflame/internal/platform"
)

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

		// An "@" that starts no ELF version.
		"?area@Disc@@QEAANXZ":      "?area@Disc@@QEAANXZ",
		"?area@@YANH@Z":            "?area@@YANH@Z",
		"?area@@YAXXZ":             "?area@@YAXXZ",
		"geo.dll!?area@@YAXXZ":     "geo.dll!?area@@YAXXZ",
		"area@@16":                 "area@@16",
		"_Resize@12":               "_Resize@12",
		"Map.@@iterator":           "Map.@@iterator",
		"_Reset@@GEO_1":            "_Reset",
		"_ZN3geo4areaEi@GEO_1@plt": "geo::area(int)@plt",

		// Suffixes of linkers and compilers.
		"_ZN3geo4areaEi$00112233445566778899aabbccddeeff":                      "geo::area(int)",
		"_ZN3geo4areaEi$00112233445566778899aabbccddeeff.cfi":                  "geo::area(int) [clone .cfi]",
		"_ZN3geo4areaEi.cold$00112233445566778899aabbccddeeff":                 "geo::area(int) [clone .cold]",
		"_ZN3geo3$_04areaEi$00112233445566778899aabbccddeeff":                  "geo::$_0::area(int)",
		"_RNvCs1234_5words5count$00112233445566778899aabbccddeeff":             "words::count",
		"_ZN5words5count17h0123456789abcdefE$00112233445566778899aabbccddeeff": "words::count",
		"_ZN3geo4areaEi$plt":                       "geo::area(int)$plt",
		"_ZN3geo4areaEi.llvm.123":                  "geo::area(int) [clone .llvm.123]",
		"_ZN3geo4areaEi.llvm.A5310EB9":             "geo::area(int) [clone .llvm] [clone .A5310EB9]",
		"_ZN3geo4areaEi.__uniq.123.isra.0":         "geo::area(int) [clone .__uniq.123] [clone .isra.0]",
		"_ZN3geo$00112233445566778899aabbccddeeff": "_ZN3geo$00112233445566778899aabbccddeeff",

		// Underscores in Rust's legacy mangling.
		"_ZN5words7__count17h0123456789abcdefE":            "words::__count",
		"_ZN6_words1_6_count17h0123456789abcdefE.llvm.12":  "_words::_::_count",
		"_ZN5words10_$LT$T$GT$6_count17h0123456789abcdefE": "words::<T>::_count",
		"_ZN5words6_count17h0000000000000000E":             "words::_count::h0000000000000000",
	} {
		if got := Demangle(symbol); got != want {
			t.Errorf("%s is %q, want %q", symbol, got, want)
		}
	}
}

func TestDraftLeavesOnlyLightNamesMangled(t *testing.T) {
	p := &table.Profile{Samples: table.Samples{Values: [][]int64{nil}}}
	var symbols table.SymbolsBuilder
	for i := range 2 * fewNames {
		symbols.AddChain(table.Frame{Function: symbols.Intern(table.Function{Name: fmt.Sprintf("_Z5f%04dv", i)})})
		p.Locations.Address = append(p.Locations.Address, 1)
		p.Samples.Stacks, p.Samples.StackEnd = append(p.Samples.Stacks, table.LocationID(i)), append(p.Samples.StackEnd, uint32(i+1))
		p.Samples.Values[0] = append(p.Samples.Values[0], 1)
	}
	p.Symbols, p.Samples.Values[0][0] = symbols.Symbols, 10

	var d Demangler
	draft, complete, err := d.Draft(platform.Background(), p)
	if f := draft.Symbols.Functions; err != nil || complete || f[0].Name != "f0000()" || f[1].Name != "_Z5f0001v" {
		t.Errorf("the draft has %v, complete %v, %v", f[:2], complete, err)
	}
	all, err := d.All(platform.Background(), p)
	if f := all.Symbols.Functions[1]; err != nil || f.Name != "f0001()" || f.SystemName != "_Z5f0001v" || p.Symbols.Functions[1].Name != f.SystemName {
		t.Errorf("all has %v, %v", f, err)
	}
}
