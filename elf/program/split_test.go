package program

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"trueflame/elf"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

// allChains resolves every byte of code. It also returns the damage of the last file.
func allChains(t *testing.T, names ...string) (chains [][]elf.Frame, damage error) {
	t.Helper()
	var parts []*Binary
	for _, name := range names {
		part, err := Open(fixture.File(t, "type-units/"+name))
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, part)
	}
	p, err := New(platform.Background(), parts...)
	if err != nil {
		t.Fatal(err)
	}
	var addresses []uint64
	start, size := p.SectionRange(".text")
	for offset := range size {
		addresses = append(addresses, start+offset)
	}
	chains, err = p.Resolve(platform.Background(), addresses)
	if err != nil {
		t.Fatal(err)
	}
	return chains, parts[len(parts)-1].Damage
}

func TestSplitDWARFWithTypeUnits(t *testing.T) {
	const deepest = "_ZNK5store4Item5worthEv:6 _ZNK5store5ShelfILi40EE5worthEv:13 _Z8appraiseRKN5store5ShelfILi40EEE:20 "
	for _, compiler := range []string{"gcc", "clang"} {
		want, _ := allChains(t, compiler+".so")
		for _, ending := range []string{"4.dwo", "4-llvm.dwp", "4-gnu.dwp", "5.dwo", "5-llvm.dwp"} {
			t.Run(compiler+ending, func(t *testing.T) {
				got, damage := allChains(t, compiler+ending[:1]+".so", compiler+ending)
				if damage != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("damage %v and chains\n%v\nbut unsplit DWARF gives\n%v", damage, got, want)
				}
				var drawn strings.Builder
				for _, chain := range got {
					for _, frame := range chain {
						fmt.Fprintf(&drawn, "%s:%d ", frame.Name, frame.Line)
					}
				}
				if !strings.Contains(drawn.String(), deepest) {
					t.Errorf("no address has the chain %s", deepest)
				}
			})
		}
	}
}

func TestDWARF5InAGNUPackageIsRefused(t *testing.T) {
	for _, build := range []string{"gcc5", "clang5"} {
		want, _ := allChains(t, build+".so")
		got, damage := allChains(t, build+".so", build+"-gnu.dwp")
		if !reflect.DeepEqual(got, want) || !strings.Contains(fmt.Sprint(damage), "llvm-dwp") {
			t.Errorf("%s: damage %v and chains\n%v", build, damage, got)
		}
	}
}
