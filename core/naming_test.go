package core_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

func TestEveryLayoutAndSymbolSource(t *testing.T) {
	for _, set := range []string{
		"amd64 chain", "fixed-dwarf4 chain", "gold-dwarf64 chain", "lld chain", "ibt chain",
		"arm64 chain", "arm64-lld chain", "arm chain", "thumb chain",
		"amd64 zlib", "amd64 zlib-gnu", "amd64 zstd", "amd64 stripped chain.debug", "amd64 chain.debug stripped",
		"amd64 linked crc.debug", "amd64 stripped symtab chain", "amd64 dwz4 common4", "amd64 common5 dwz5",
		"dwo4 chain chain.dwo", "dwo5 chain chain.dwo", "dwp chain.dwp chain",
	} {
		t.Run(set, func(t *testing.T) {
			words := strings.Fields(set)
			s := open(t, fixtures(t, words[0], append([]string{"cpu.prof", "libapply.so"}, words[1:]...)...)...)
			s.wantVerdicts(append([]report.Verdict{report.Consistent}, slices.Repeat([]report.Verdict{report.Verified}, len(words)-1)...)...)
			s.wantStacks(chainStacks)
			s.wantFindings()
			wantCallsOnTheirLines(t, s.named())
		})
	}
}

// wantCallsOnTheirLines checks each caller's line against the source: it must hold the call.
func wantCallsOnTheirLines(t *testing.T, p *table.Profile) {
	t.Helper()
	spelled := map[string]string{"hidden": "callback", "inlining": "ing"} // through a pointer; or through jumping
	for id := range p.Samples.Len() {
		callee := "here"
		for _, location := range p.Samples.Stack(table.SampleID(id)) {
			for _, frame := range p.Symbols.Chain(location) {
				function := p.Symbols.Functions[frame.Function]
				if other, ok := spelled[callee]; ok {
					callee = other
				}
				lines := strings.Split(string(fixture.Bytes(t, "src/"+function.File)), "\n")
				wantText(t, lines[frame.Line-1], callee+"(")
				callee = function.Name
			}
		}
	}
}

func TestPoorerSourcesNameLessButNeverWrongly(t *testing.T) {
	const outermostOnly = "main;?;hidden;sample 1\nmain;inlining;sample 2\nmain;many;sample 6"
	for set, want := range map[string]string{
		"amd64 symtab":      outermostOnly,
		"amd64 mini":        outermostOnly,
		"amd64 dwz4":        outermostOnly,
		"dwo5 chain":        outermostOnly,
		"amd64 chain.debug": strings.Replace(chainStacks, "apply", "?", 1),
		"amd64 stripped":    "?;?;? 8\n?;?;?;? 1",
	} {
		t.Run(set, func(t *testing.T) {
			folder, file, _ := strings.Cut(set, " ")
			open(t, fixtures(t, folder, "cpu.prof", file)...).wantStacks(want)
		})
	}
}

func TestAddressConventions(t *testing.T) {
	callers := func(p *table.Profile, change func(table.LocationID)) {
		for id := range p.Locations.Address {
			if table.LocationID(id) != p.Samples.Stack(0)[0] {
				change(table.LocationID(id))
			}
		}
	}
	subtract := func(base func(*table.Mapping) uint64, unbound bool) func(*table.Profile) {
		return func(p *table.Profile) {
			asProto(p)
			for id, m := range p.Locations.Mapping {
				p.Locations.Address[id] -= base(&p.Mappings[m])
			}
			for i := range p.Mappings {
				if m := &p.Mappings[i]; unbound {
					m.Start, m.Limit, m.Offset = 0, ^uint64(0), 0
				}
			}
		}
	}
	loadBase := func(m *table.Mapping) uint64 { return m.Start - m.Offset }
	for name, c := range map[string]struct {
		folder string
		change func(*table.Profile)
	}{
		"pointer authentication": {"arm64", func(p *table.Profile) {
			callers(p, func(id table.LocationID) {
				p.Locations.Address[id] |= uint64(id+1) << 48
				p.Locations.Mapping[id] = table.NoMapping
			})
		}},
		"raw return addresses": {"amd64", func(p *table.Profile) {
			asProto(p)
			callers(p, func(id table.LocationID) { p.Locations.Address[id]++ })
		}},
		"callers less one instruction": {"arm64", func(p *table.Profile) {
			asProto(p)
			callers(p, func(id table.LocationID) { p.Locations.Address[id] -= 3 })
		}},
		"load base already subtracted":                    {"amd64", subtract(loadBase, false)},
		"link addresses in mappings that span everything": {"amd64", subtract(loadBase, true)},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, fixtures(t, c.folder, "cpu.prof", "chain", "libapply.so")...)
			s.edit(c.change)
			s.wantStacks(chainStacks)
			s.wantVerdicts(report.Verified, report.Consistent)
		})
	}
}

func TestLargerPages(t *testing.T) {
	for _, page := range []uint64{16 << 10, 64 << 10} {
		s := open(t, fixtures(t, "arm64", "cpu.prof", "chain", "libapply.so")...)
		s.edit(func(p *table.Profile) {
			asProto(p)
			_, m := mappingOf(p, "chain")
			m.Limit = m.Start + page
		})
		s.wantStacks(chainStacks)
		wantText(t, fmt.Sprint(s.report().Files[1].Evidence), fmt.Sprintf("pages of %d KiB", page>>10))
	}
}

func TestFixedKernelPages(t *testing.T) {
	s := open(t, platform.Bytes("stack.txt", []byte("goroutine profile: total 1\n1 @ 0xffffffffff600401 0xffffffffff60014d 0xffff0fc5\n")))
	s.wantStacks("__kuser_cmpxchg;?;time@vsyscall 1")
	if got := s.named().Placeholder(s.named().Samples.Stack(0)[1]); got != "[vsyscall]+0x14c" {
		t.Errorf("the unnamed offset shows as %s", got)
	}
}

func TestRelocatedKernel(t *testing.T) {
	const loaded = 0xffffffff9a000000
	for marker, offset := range map[string]uint64{"_text": 0, "_stext": 0x40} {
		s := open(t, platform.Bytes("stack.txt", fmt.Appendf(nil, "goroutine profile: total 1\n1 @ %#x\n", uint64(loaded+0x45))), fixture.File(t, "amd64/vmlinux"))
		s.edit(func(p *table.Profile) {
			asProto(p)
			p.Mappings = []table.Mapping{{Start: loaded + offset, Limit: ^uint64(0), Offset: 0xc000, Path: "[kernel.kallsyms]" + marker}}
		})
		s.wantStacks("schedule 1")
	}
}
