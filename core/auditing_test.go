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

func setStacks(p *table.Profile, stacks ...[]table.LocationID) {
	p.Samples = table.Samples{Values: make([][]int64, len(p.SampleTypes))}
	for _, stack := range stacks {
		p.Samples.Stacks = append(p.Samples.Stacks, stack...)
		p.Samples.StackEnd = append(p.Samples.StackEnd, uint32(len(p.Samples.Stacks)))
		for i := range p.Samples.Values {
			p.Samples.Values[i] = append(p.Samples.Values[i], 1)
		}
	}
}

func TestBrokenNativeStacks(t *testing.T) {
	for _, folder := range []string{"amd64", "arm64", "arm", "thumb"} {
		t.Run(folder, func(t *testing.T) {
			s := open(t, fixtures(t, folder, "cpu.prof", "chain")...)
			inlining, many := s.Recorded(0).Samples.Stack(0), s.Recorded(0).Samples.Stack(2)
			s.edit(func(p *table.Profile) {
				setStacks(p, inlining, inlining, many[:2], []table.LocationID{many[0], many[1], inlining[2]})
			})
			s.wantFindings("impossible-call: main", "truncated-stack: many")
			s.wantVerdicts(report.Consistent)
			for _, f := range s.report().Findings {
				if want := map[report.FindingKind]table.SampleID{report.TruncatedStack: 2, report.ImpossibleCall: 3}[f.Kind]; want != 0 {
					if f.Share != 0.25 || !slices.Equal(f.Samples, []table.SampleID{want}) || !slices.Equal(f.Functions[len(f.Functions)-1:], []string{"sample"}) {
						t.Errorf("%+v", f)
					}
				}
			}
		})
	}
}

func TestCallersThatFollowNoCall(t *testing.T) {
	const libc, kernel, jit = "/lib/libc.so.6", "[kernel.kallsyms]_text", ""
	for name, c := range map[string]struct {
		// between is the mapping of a frame put between the leaf and an interrupted instruction.
		between []string
		want    report.Verdict
	}{
		"for no reason":                  {nil, report.Mismatch},
		"under a trampoline in libc":     {[]string{libc}, report.Consistent},
		"under the kernel":               {[]string{kernel}, report.Consistent},
		"above a frame outside mappings": {[]string{jit}, report.Consistent},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, fixtures(t, "arm64", "cpu.prof", "chain")...)
			s.edit(func(p *table.Profile) {
				add := func(address uint64, mapping table.MappingID) table.LocationID {
					p.Locations.Address, p.Locations.Mapping = append(p.Locations.Address, address), append(p.Locations.Mapping, mapping)
					p.Symbols.ChainEnd = append(slices.Clone(p.Symbols.ChainEnd), 0)
					return table.LocationID(p.Locations.Len() - 1)
				}
				whole := p.Samples.Stack(0)
				stack := []table.LocationID{whole[0]}
				for _, path := range c.between {
					mapping := table.NoMapping
					if path != jit {
						mapping, p.Mappings = table.MappingID(len(p.Mappings)), append(p.Mappings, table.Mapping{Start: 0x1000, Limit: 0x2000, Path: path})
					}
					stack = append(stack, add(0x1234, mapping))
				}
				interrupted := func(back uint64) []table.LocationID {
					return append(slices.Clone(stack), add(p.Locations.Address[whole[1]]-back, p.Locations.Mapping[whole[1]]), whole[2])
				}
				setStacks(p, interrupted(4), interrupted(8))
			})
			s.wantVerdicts(c.want)
		})
	}
}

// goProfile makes a named CPU profile from stacks drawn root first. Names that end in Asm are assembly.
func goProfile(t *testing.T, stacks ...string) *session {
	t.Helper()
	s := open(t, fixture.File(t, "amd64/cpu.prof"))
	s.edit(func(p *table.Profile) {
		asProto(p)
		p.Locations, p.Mappings = table.Locations{}, []table.Mapping{{Start: 0x1000, Limit: 0x9000, Path: "/bin/app"}}
		var symbols table.SymbolsBuilder
		var all [][]table.LocationID
		for _, drawn := range stacks {
			var stack []table.LocationID
			for _, name := range slices.Backward(strings.Split(drawn, ";")) {
				function := table.Function{Name: name, File: "code.go"}
				if strings.HasSuffix(name, "Asm") || name == "runtime.mcall" {
					function.File = "code_arm64.s"
				}
				id := symbols.Intern(function)
				if int(id) == p.Locations.Len() {
					symbols.AddChain(table.Frame{Function: id})
					p.Locations.Address, p.Locations.Mapping = append(p.Locations.Address, 0x1000+16*uint64(id)), append(p.Locations.Mapping, 0)
				}
				stack = append(stack, table.LocationID(id))
			}
			all = append(all, stack)
		}
		p.Symbols = symbols.Symbols
		setStacks(p, all...)
	})
	return s
}

func TestGoRootsWithoutABinary(t *testing.T) {
	const called = "runtime.main;main.work"
	for name, c := range map[string]struct{ stacks, want []string }{
		"assembly alone":                          {[]string{"main.fillAsm"}, []string{"truncated-stack: main.fillAsm"}},
		"assembly with one caller":                {[]string{called, "main.work;main.fillAsm"}, []string{"truncated-stack: main.fillAsm"}},
		"one cause with many false roots":         {[]string{called, "runtime.main;main.other", "main.work;main.fillAsm", "main.other;main.fillAsm"}, []string{"truncated-stack: main.fillAsm"}},
		"a switch of stacks":                      {[]string{"runtime.mcall;runtime.schedule"}, nil},
		"a goroutine's entry that is also called": {[]string{called, "main.work", "main.work;main.fillAsm"}, nil},
		"one that only calls sound assembly":      {[]string{called + ";main.hashAsm", "main.work;main.hashAsm"}, nil},
		"assembly that is growing its stack":      {[]string{called, "main.work;main.hashAsm;runtime.newstack"}, nil},
		"recursion to the depth limit":            {[]string{strings.Repeat("main.deep;", 63) + "main.leaf"}, []string{"depth-limit: main.leaf"}},
		"recursion just short of it":              {[]string{strings.Repeat("main.deep;", 62) + "main.leaf"}, nil},
	} {
		t.Run(name, func(t *testing.T) { goProfile(t, c.stacks...).wantFindings(c.want...) })
	}
}

func TestAssemblyOfABinaryAlone(t *testing.T) {
	for arch, instruction := range map[string]string{"amd64": "push %rbx", "arm64": "stp x29, x30, [sp,#-96]!", "arm": ""} {
		t.Run(arch, func(t *testing.T) {
			s := open(t, fixture.Read(t, fixture.BuildGo(t, "goasm", arch, "-ldflags=-s -w")))
			want := []string{"unwind-mismatch: main.hidesPush", "unwind-mismatch: main.hidesSubtraction"}
			if arch == "arm64" {
				want = append([]string{"reserved-register: main.takesGoroutine", "reserved-register: main.takesPlatform"}, want...)
			}
			s.wantFindings(want...)
			r := s.report()
			wantText(t, r.Findings[0].Instruction, instruction)
			wantText(t, r.Findings[1].Message, "-96 bytes", r.Findings[1].Address)
			if !r.Alarming() || r.Files[0].Verdict != "" {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestRecordedBrokenAssembly(t *testing.T) {
	example := func(name string) platform.File { return fixture.Read(t, "../static/examples/neon/"+name) }
	s := open(t, example("cpu.pprof"), example("neon.gz"))
	// Without the ID, the false return addresses must not count against the binary.
	s.edit(func(p *table.Profile) { p.Mappings[0].BuildID = "" })
	s.wantVerdicts(report.Verified)
	var kinds []report.FindingKind
	for _, f := range s.report().Findings {
		if f.Severity != report.Info {
			kinds = append(kinds, f.Kind)
			wantText(t, fmt.Sprint(f.Functions), "main.brighten")
			wantText(t, f.Advice, "TEXT")
		}
	}
	if want := []report.FindingKind{report.UnwindMismatch, report.TruncatedStack, report.ImpossibleCall}; !slices.Equal(kinds, want) {
		t.Errorf("findings %v, want %v", kinds, want)
	}
}

func TestRecordedHealthyGoProgram(t *testing.T) {
	example := func(name string) platform.File { return fixture.Read(t, "../static/examples/logs/"+name) }
	s := open(t, example("before.pprof"), example("logs.gz"))
	s.edit(func(p *table.Profile) {
		p.Mappings[0].BuildID, p.Symbols = "", table.Symbols{ChainEnd: make([]uint32, p.Locations.Len())}
	})
	s.wantVerdicts(report.Verified)
	s.wantFindings()
}
