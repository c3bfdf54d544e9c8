package core_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// inDesks tells whether a location lies in a function of the build that a debug file belongs to.
func inDesks(p *table.Profile, debug platform.File, function string, id table.LocationID) bool {
	_, m := mappingOf(p, "desks")
	symbol := symbolOf(debug, function)
	return p.Locations.Address[id]-(m.Start-m.Offset+symbol.Value) < symbol.Size
}

// keepCalls drops the stacks in which seal or fold has another caller than those given.
func keepCalls(s *session, debug platform.File, callers map[string][]string) {
	s.edit(func(p *table.Profile) {
		var kept [][]table.LocationID
		for id := range p.Samples.Len() {
			stack := p.Samples.Stack(table.SampleID(id))
			keep := true
			for _, worker := range []string{"seal", "fold"} {
				if inDesks(p, debug, worker, stack[0]) {
					keep = slices.ContainsFunc(callers[worker], func(caller string) bool { return inDesks(p, debug, caller, stack[1]) })
				}
			}
			if keep {
				kept = append(kept, slices.Clone(stack))
			}
		}
		setStacks(p, kept...)
	})
}

func TestSwapThatFewCallsShow(t *testing.T) {
	for name, c := range map[string]struct {
		callers  map[string][]string
		want     report.Verdict
		evidence string
	}{
		"both were sampled": {map[string][]string{"seal": {"north"}, "fold": {"west"}}, report.Mismatch, "as if they had changed places"},
		"one was sampled":   {map[string][]string{"seal": {"north", "east", "west"}}, report.Consistent, "does not fit was recorded below 3 further direct calls"},
	} {
		for _, compiler := range []string{"gcc", "clang", "arm64"} {
			t.Run(name+"/"+compiler, func(t *testing.T) {
				profile, right, debug := desks(t, compiler, "right")
				_, swapped, _ := desks(t, compiler, "swap")
				s := open(t, profile, right)
				keepCalls(s, debug, c.callers)
				s.wantVerdicts(report.Verified)

				s = open(t, profile, swapped)
				keepCalls(s, debug, c.callers)
				s.wantVerdicts(c.want)
				wantText(t, s.evidence(1), c.evidence)
			})
		}
	}
}

// Each function is also recorded below the calls that do go to it, so the others are the unwinder's mistakes.
func TestTwoFunctionsWithEachOthersCallersRejectNothing(t *testing.T) {
	profile, binary, debug := desks(t, "gcc", "right")
	s := open(t, profile, binary)
	s.edit(func(p *table.Profile) {
		var stacks [][]table.LocationID
		for id := range p.Samples.Len() {
			stacks = append(stacks, slices.Clone(p.Samples.Stack(table.SampleID(id))))
		}
		isCall := func(stack []table.LocationID, caller, callee string) bool {
			return inDesks(p, debug, caller, stack[1]) && inDesks(p, debug, callee, stack[0])
		}
		leafOf := func(function string) table.LocationID {
			return stacks[slices.IndexFunc(stacks, func(stack []table.LocationID) bool { return isCall(stack, "west", function) })][0]
		}
		for _, stack := range stacks {
			if isCall(stack, "north", "seal") {
				stack[0] = leafOf("fold")
			} else if isCall(stack, "north", "fold") {
				stack[0] = leafOf("seal")
			}
		}
		setStacks(p, stacks...)
	})
	s.wantVerdicts(report.Consistent)
	wantText(t, s.evidence(1), "2 of 14 direct calls cannot lead")
}

func TestLeavesInsideInstructions(t *testing.T) {
	type leaf struct {
		function string
		// into is how far the leaf is moved into its instruction, which is 6 bytes long.
		into uint64
	}
	for name, c := range map[string]struct {
		leaves []leaf
		want   report.Verdict
	}{
		"none":                     {nil, report.Verified},
		"one":                      {[]leaf{{"sort", 2}}, report.Consistent},
		"one, in two locations":    {[]leaf{{"sort", 2}, {"sort", 2}}, report.Consistent},
		"one in each of two":       {[]leaf{{"sort", 2}, {"seal", 2}}, report.Consistent},
		"two in the same function": {[]leaf{{"sort", 2}, {"sort", 3}}, report.Mismatch},
	} {
		t.Run(name, func(t *testing.T) {
			profile, binary, debug := desks(t, "gcc", "right")
			s := open(t, profile, binary)
			s.edit(func(p *table.Profile) {
				own, _ := mappingOf(p, "desks")
				var stacks [][]table.LocationID
				addLeaf := func(addr uint64) { stacks = append(stacks, []table.LocationID{addLocation(p, own, addr)}) }
				leafIn := map[string]uint64{}
				for id := range p.Samples.Len() {
					stack := slices.Clone(p.Samples.Stack(table.SampleID(id)))
					stacks = append(stacks, stack)
					for range 4 { // so many fit that no share of them decides
						addLeaf(p.Locations.Address[stack[0]])
					}
					for _, l := range c.leaves {
						if inDesks(p, debug, l.function, stack[0]) {
							leafIn[l.function] = p.Locations.Address[stack[0]]
						}
					}
				}
				for _, l := range c.leaves {
					addLeaf(leafIn[l.function] + l.into)
				}
				setStacks(p, stacks...)
			})
			s.wantVerdicts(c.want)
			if len(c.leaves) > 0 {
				wantText(t, s.evidence(1), fmt.Sprintf("No instruction starts at %d of", len(c.leaves)))
			}
		})
	}
}

func replaceIn(file platform.File, old, replacement string) platform.File {
	data := must(io.ReadAll(io.NewSectionReader(file, 0, file.Size)))
	return platform.Bytes(file.Name, bytes.Replace(data, []byte(old), []byte(replacement), 1))
}

func withoutDebugLink(binary platform.File) platform.File {
	return replaceIn(binary, ".gnu_debuglink", ".not_debuglink")
}

func TestDebugFileThatNothingTiesToTheBinary(t *testing.T) {
	for build, want := range map[string]report.Verdict{"right": report.Consistent, "swap": report.Mismatch} {
		for _, compiler := range desksCompilers {
			t.Run(build+"/"+compiler, func(t *testing.T) {
				profile, binary, _ := desks(t, compiler, "right")
				_, _, debug := desks(t, compiler, build)
				s := open(t, profile, withoutDebugLink(binary), debug)
				s.wantVerdicts(report.Verified, want)
				if want == report.Mismatch {
					wantText(t, s.evidence(2), "(north+", "goes to seal, but in desks it goes to", "(fold)")
				}
			})
		}
	}
}

func TestCallsMayGoElsewhereIfTheLinkerFolds(t *testing.T) {
	profile, binary, _ := desks(t, "gcc", "right")
	_, _, debug := desks(t, "gcc", "swap")
	signedByLLD := replaceIn(debug, "GCC: (", "LLD: (")
	open(t, profile, withoutDebugLink(binary), signedByLLD).wantVerdicts(report.Verified, report.Consistent)
}
