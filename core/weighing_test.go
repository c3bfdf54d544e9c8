package core_test

import (
	"fmt"
	"slices"
	"testing"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

var desksCompilers = []string{"gcc", "clang", "arm64", "thumb"}

// desks returns the profile of desks.c, and the stripped binary and debug file of one of its builds.
func desks(t *testing.T, compiler, build string) (profile, binary, debug platform.File) {
	t.Helper()
	files := fixtures(t, "desks/"+compiler, "cpu.prof", build, build+".debug")
	return files[0], renamed(files[1], "desks"), renamed(files[2], "desks.debug")
}

func (s *session) evidence(file int) string { return fmt.Sprint(s.report().Files[file].Evidence) }

// rewriteStacks replaces each stack of the first profile. The change may add locations.
func (s *session) rewriteStacks(change func(p *table.Profile, stack []table.LocationID) []table.LocationID) {
	s.edit(func(p *table.Profile) {
		var stacks [][]table.LocationID
		for id := range p.Samples.Len() {
			stacks = append(stacks, change(p, slices.Clone(p.Samples.Stack(table.SampleID(id)))))
		}
		setStacks(p, stacks...)
	})
}

func TestBuildsWithoutAnID(t *testing.T) {
	for _, c := range []struct {
		build         string
		binary, debug report.Verdict
		counts        string
	}{
		{"right", report.Verified, report.Consistent, "14 caller addresses checked, and each follows a call"},
		{"shift", report.Mismatch, report.Mismatch, "no call instruction precedes 1"},
		{"swap", report.Mismatch, report.Consistent, "6 of 14 direct calls cannot lead"},
	} {
		for _, compiler := range desksCompilers {
			t.Run(c.build+"/"+compiler, func(t *testing.T) {
				profile, binary, debug := desks(t, compiler, c.build)
				open(t, profile, debug).wantVerdicts(c.debug)
				open(t, profile, debug, binary).wantVerdicts(c.binary, c.binary)
				s := open(t, profile, binary)
				s.wantVerdicts(c.binary)
				wantText(t, s.evidence(1), c.counts)
			})
		}
	}
}

func TestDebugFileAloneGivesItsCounts(t *testing.T) {
	for compiler, want := range map[string]string{
		"gcc": "lists no call for 12 of 14", "arm64": "lists no call for 12 of 14", "clang": "no sign of a call at 14 of 14",
	} {
		profile, _, debug := desks(t, compiler, "shift")
		wantText(t, open(t, profile, debug).evidence(1), want)
	}
}

func onlyLeaf(_ *table.Profile, stack []table.LocationID) []table.LocationID { return stack[:1] }

func TestLeavesAlone(t *testing.T) {
	for build, want := range map[string]report.Verdict{"right": report.Consistent, "shift": report.Mismatch} {
		profile, binary, _ := desks(t, "gcc", build)
		s := open(t, profile, binary)
		s.rewriteStacks(onlyLeaf)
		s.wantVerdicts(want)

		s.edit(asProto) // whose writers need not give exact leaves
		s.wantVerdicts(report.Consistent)
	}
}

// Stripped Thumb code does not say where its functions are, and a debug file has no code to decode.
func TestBinaryAndDebugFileAreJudgedAsOne(t *testing.T) {
	profile, binary, debug := desks(t, "thumb", "shift")
	s := open(t, profile, binary)
	s.rewriteStacks(onlyLeaf)
	s.wantVerdicts(report.Consistent)
	s.add(debug)
	s.wantVerdicts(report.Mismatch, report.Mismatch)
	wantText(t, s.evidence(1), "No instruction starts at 7 of 20")
}

func TestFramePointerChains(t *testing.T) {
	byFramePointers := func(p *table.Profile) { p.Producer.Unwinder = table.FramePointers }
	for build, want := range map[string]report.Verdict{"right": report.Verified, "shift": report.Mismatch, "swap": report.Mismatch} {
		t.Run("junk at the root excuses nothing below it/"+build, func(t *testing.T) {
			profile, binary, _ := desks(t, "arm64", build)
			s := open(t, profile, binary)
			s.edit(byFramePointers)
			s.rewriteStacks(func(p *table.Profile, stack []table.LocationID) []table.LocationID {
				return append(stack, addLocation(p, table.NoMapping, 0x4242))
			})
			s.wantVerdicts(want)
		})
	}
	for kept, want := range map[int]report.Verdict{1: report.Consistent, 3: report.Mismatch} {
		t.Run(fmt.Sprint("above code that may keep no frame, callers: ", kept), func(t *testing.T) {
			profile, binary, _ := desks(t, "arm64", "shift")
			s := open(t, profile, binary)
			s.edit(byFramePointers)
			s.rewriteStacks(func(p *table.Profile, stack []table.LocationID) []table.LocationID {
				libc, m := mappingOf(p, "libc.so.6")
				return append([]table.LocationID{addLocation(p, libc, m.Start+0x100), stack[0]}, stack[1:1+kept]...)
			})
			s.wantVerdicts(want)
		})
	}
}

func TestOneOddCallerRejectsNothing(t *testing.T) {
	profile, binary, _ := desks(t, "gcc", "right")
	s := open(t, profile, binary)
	s.edit(func(p *table.Profile) {
		stack := p.Samples.Stack(0)
		stack[1] = addLocation(p, p.Locations.Mapping[stack[1]], p.Locations.Address[stack[1]]-2)
	})
	s.wantVerdicts(report.Consistent)
	wantText(t, s.evidence(1), "precedes 1 of 15 caller addresses", "too few to reject")
}

// Stale return addresses follow calls too, but to other functions.
func TestOneFunctionWithFalseCallersRejectsNothing(t *testing.T) {
	profile, binary, debug := desks(t, "gcc", "right")
	s := open(t, profile, binary, debug)
	s.rewriteStacks(func(p *table.Profile, stack []table.LocationID) []table.LocationID {
		return append([]table.LocationID{p.Samples.Stack(0)[0]}, stack[1:]...)
	})
	s.wantVerdicts(report.Consistent, report.Consistent) // a hot function that changed places with a cold one looks the same
	wantText(t, s.evidence(1), "A callee that does not fit was recorded below", "too many to be sure")
	if r := s.report(); !slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Kind == report.ImpossibleCall }) {
		t.Errorf("the false callers were not reported: %+v", r.Findings)
	}
}

func TestInterruptedCodeUnderATrampoline(t *testing.T) {
	for name, c := range map[string]struct{ handlerFrames, subtracted int }{
		"the leaf is in the trampoline":       {0, 1},
		"the interrupted address is exact":    {1, 0},
		"it is less 1, like a return address": {1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			profile, binary, debug := desks(t, "gcc", "right")
			for file, want := range map[*platform.File]report.Verdict{&binary: report.Verified, &debug: report.Consistent} {
				s := open(t, profile, *file)
				s.rewriteStacks(func(p *table.Profile, stack []table.LocationID) []table.LocationID {
					const intoNextInstruction = 6 // each leaf of desks.c is a load of this length
					libc, m := mappingOf(p, "libc.so.6")
					interrupted := p.Locations.Address[stack[0]] + intoNextInstruction - uint64(c.subtracted)
					below := slices.Repeat(stack[:1], c.handlerFrames)
					below = append(below, addLocation(p, libc, m.Start+0x100), addLocation(p, p.Locations.Mapping[stack[0]], interrupted))
					return append(below, stack[1:]...)
				})
				s.wantVerdicts(want)
			}
		})
	}
}

func TestCoroutineEntryInAStrippedLibrary(t *testing.T) {
	profile, binary, debug := desks(t, "gcc", "right")
	s := open(t, profile, binary)
	s.edit(func(p *table.Profile) {
		own, m := mappingOf(p, "desks")
		entry := addLocation(p, own, m.Start-m.Offset+symbolOf(debug, "late").Value-1)
		libc, m := mappingOf(p, "libc.so.6")
		setStacks(p, []table.LocationID{addLocation(p, libc, m.Start+0x100), entry}, []table.LocationID{addLocation(p, libc, m.Start+0x200), entry})
	})
	s.wantVerdicts(report.Consistent)
	wantText(t, s.evidence(1), "makes up: 1 caller")
}

func TestCallersInsideTheirCalls(t *testing.T) {
	for _, c := range []struct {
		compiler string
		step     uint64
	}{{"gcc", 1}, {"arm64", 2}, {"arm64", 4}, {"thumb", 2}} {
		for build, want := range map[string]report.Verdict{"right": report.Verified, "shift": report.Mismatch} {
			t.Run(fmt.Sprint(c, build), func(t *testing.T) {
				profile, binary, debug := desks(t, c.compiler, build)
				stepBack := func(p *table.Profile) {
					p.Producer.CallerOffset = table.InsideCall
					callers := map[table.LocationID]bool{}
					for id := range p.Samples.Len() {
						for _, caller := range p.Samples.Stack(table.SampleID(id))[1:] {
							callers[caller] = true
						}
					}
					for caller := range callers {
						p.Locations.Address[caller] -= c.step
					}
				}
				s := open(t, profile, binary)
				s.edit(stepBack)
				s.wantVerdicts(want)

				s = open(t, profile, debug)
				s.edit(stepBack)
				if got := s.report().Files[1].Verdict; got.Accepted() != want.Accepted() {
					t.Errorf("the debug file alone is %v", got)
				}
			})
		}
	}
}

func TestCodeMovedToAnonymousMemory(t *testing.T) {
	for _, folder := range []string{"amd64", "lld"} {
		t.Run(folder, func(t *testing.T) {
			s := open(t, fixtures(t, folder, "cpu.prof", "chain", "libapply.so")...)
			s.edit(func(p *table.Profile) {
				_, m := mappingOf(p, "chain")
				line := &p.Regions[slices.IndexFunc(p.Regions, func(r table.Region) bool { return r.Start == m.Start })]
				m.Path, m.Offset, line.Path, line.Offset = "", 0, "", 0
			})
			s.wantVerdicts(report.Verified, report.Consistent)
			s.wantStacks(chainStacks)
			wantText(t, s.report().Mappings[0].Path, "/chain")
		})
	}
}

func TestDebugFileThatLooksLikeAProgram(t *testing.T) {
	profile, _, debug := desks(t, "gcc", "right")
	s := open(t, profile, renamed(debug, "7f3a7b85.debug"), fixture.File(t, "arm64/libapply.so"))
	s.edit(func(p *table.Profile) {
		asProto(p)
		_, m := mappingOf(p, "desks")
		m.Path = "/lib/libdesks.so.1"
	})
	s.wantVerdicts(report.Consistent, report.Unrelated)
	wantText(t, s.stacks(), "main;early;north;seal 6")
}
