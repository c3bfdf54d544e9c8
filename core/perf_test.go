package core_test

import (
	"slices"
	"strings"
	"testing"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/elf/program"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

// perfFixtures is the readers' folder of fixtures, as seen from the shared one.
const perfFixtures = "../../../core/read/testdata"

func TestSelfInlinedFramesAreExpandedOnce(t *testing.T) {
	want := open(t, fixtures(t, perfFixtures, "perf-nest.txt")...).stacks()
	if !strings.Contains(want, strings.Repeat(";count", 10)) || strings.Contains(want, strings.Repeat(";count", 15)) {
		t.Fatalf("perf printed\n%s", want)
	}
	depthsOfCount := func(s *session) (depths []int) {
		p := s.named()
		for id := range table.SampleID(p.Samples.Len()) {
			depth := 0
			for _, location := range p.Samples.Stack(id) {
				for _, f := range p.Symbols.Chain(location) {
					depth += strings.Count(p.Symbols.Functions[f.Function].Name, "count")
				}
			}
			depths = append(depths, depth)
		}
		return depths
	}
	printed := depthsOfCount(open(t, fixtures(t, perfFixtures, "perf-nest.txt")...))
	for _, text := range []string{"perf-nest.txt", "perf-nest-no-inline.txt"} {
		s := open(t, fixtures(t, perfFixtures, text, "nest")...)
		if got := depthsOfCount(s); !slices.Equal(got, printed) {
			t.Errorf("%s: got the depths %v, want %v", text, got, printed)
		}
		s.wantFindings()
	}
}

func TestLinkRegisterIsACallerOnlyWhereTheCodeSaysSo(t *testing.T) {
	for _, folder := range []string{"arm64", "arm64-lld"} {
		files := fixtures(t, folder, "cpu.prof", "libapply.so", "chain")
		code := must(program.New(platform.Background(), must(program.Open(fixture.File(t, folder+"/chain")))))
		// The last sample is main;apply;hidden;sample. Its leaf lies in a call, and hidden is called through a pointer.
		stackAt := func(callee int, atEntry bool, files ...platform.File) string {
			s := open(t, files...)
			s.edit(func(p *table.Profile) {
				stack := p.Samples.Stack(table.SampleID(p.Samples.Len() - 1))[callee:]
				_, chain := mappingOf(p, "chain")
				address := &p.Locations.Address[stack[0]]
				*address &^= 3
				if f, _ := code.FuncAt(*address - chain.Start + chain.Offset + linkOffset(code)); atEntry {
					*address = f.Start - linkOffset(code) - chain.Offset + chain.Start
				}
				p.Samples = table.Samples{
					Stacks: slices.Concat(stack[:1], stack[2:]), StackEnd: []uint32{uint32(len(stack) - 1)},
					Values: [][]int64{{1}, {1}}, LinkRegisters: []table.LinkRegister{{Caller: stack[1]}},
				}
				if !atEntry { // after a call, the register points into the function itself
					p.Samples.Stacks, p.Samples.StackEnd = stack, []uint32{uint32(len(stack))}
					p.Locations.Address = append(p.Locations.Address, *address+3)
					p.Locations.Mapping = append(p.Locations.Mapping, p.Locations.Mapping[stack[0]])
					p.Symbols.ChainEnd = make([]uint32, p.Locations.Len())
					p.Samples.LinkRegisters[0].Caller = table.LocationID(p.Locations.Len() - 1)
					*address += 4
				}
			})
			return s.stacks()
		}
		for _, c := range [][2]string{
			{stackAt(0, true, files...), "main;apply;hidden;sample 1"},
			{stackAt(1, true, files...), "main;apply;hidden 1"},
			{stackAt(0, false, files...), "main;apply;hidden;sample 1"},
			{stackAt(0, true, files[0]), "?;?;? 1"},
		} {
			if c[0] != c[1] {
				t.Errorf("%s: got %s, want %s", folder, c[0], c[1])
			}
		}
	}
}

// linkOffset is what a program's code has for an address beyond its offset in the file.
func linkOffset(p *program.Program) uint64 {
	for _, s := range p.Segments {
		if s.Executable {
			return s.Addr - s.Offset
		}
	}
	return 0
}

func TestLostSamplesAreAWarning(t *testing.T) {
	s := open(t, fixtures(t, "amd64", "cpu.prof")...)
	isLoss := func(f report.Finding) bool { return f.Kind == report.LostSamples }
	if slices.ContainsFunc(s.report().Findings, isLoss) {
		t.Fatal("a loss is reported though there is none")
	}
	s.edit(func(p *table.Profile) { p.Losses = table.Losses{Records: 3 * uint64(p.Samples.Len()), Throttles: 1} })
	findings := s.report().Findings
	f := findings[slices.IndexFunc(findings, isLoss)]
	if f.Severity != report.Warning || f.Share != 0.75 {
		t.Errorf("got %+v", f)
	}
	wantText(t, f.Message, "lost 27 records", "paused sampling 1 time,")
}
