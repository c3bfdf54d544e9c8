package core_test

import (
	"slices"
	"testing"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/fixture"
)

// gapStacks returns a stack of each kind in gaps.data, whose program runs them in this order. Leaves come first:
//
//	wrapped main libc                 middle is missing
//	burn start_thread main libc
//	burn handler restorer main libc   interrupted is missing
func gapStacks(p *table.Profile) (wrapped, namesake, signalled []table.LocationID) {
	byDepth := map[int][]table.LocationID{}
	for id := range table.SampleID(p.Samples.Len()) {
		stack := p.Samples.Stack(id)
		byDepth[len(stack)] = stack
	}
	return byDepth[3], byDepth[4], byDepth[5]
}

func TestStacksThatLackACallerAreNotWhole(t *testing.T) {
	s := openAudited(t, "gaps.data", "gaps")
	s.edit(func(p *table.Profile) {
		wrapped, namesake, signalled := gapStacks(p)
		setStacks(p, wrapped, namesake, signalled)
	})
	s.wantFindings()
	s.wantHealth(report.Unchecked, report.Whole, report.Unchecked)
}

func TestProgramsOwnStartThreadIsNoRoot(t *testing.T) {
	s := openAudited(t, "gaps.data", "gaps")
	s.edit(func(p *table.Profile) {
		_, namesake, _ := gapStacks(p)
		setStacks(p, namesake[:2])
	})
	s.wantHealth(report.Broken)
}

func TestPerfHasOnlyItsOwnDepthLimit(t *testing.T) {
	for _, c := range []struct {
		stated, depth int
		atLimit       bool
	}{{0, 31, false}, {0, 64, false}, {0, 127, true}, {20, 20, true}, {20, 15, false}} {
		s := openAudited(t, "framed.data")
		s.edit(func(p *table.Profile) {
			p.Producer.MaxDepth = c.stated
			setStacks(p, slices.Repeat(p.Samples.Stack(0)[1:2], c.depth))
		})
		got := slices.ContainsFunc(s.aboutStacks(), func(f report.Finding) bool { return f.Kind == report.DepthLimit })
		if got != c.atLimit {
			t.Errorf("%+v: %+v", c, s.aboutStacks())
		}
	}
}

func TestStrayCallerMakesNoCallStacks(t *testing.T) {
	stacks := append(slices.Repeat([][]string{{"runtime.memmove"}}, 30), []string{"runtime.schedule", "runtime.park_m>runtime.schedule"})
	file := fixture.Read(t, fixture.BuildGo(t, "goasm", "amd64", "-ldflags=-s -w"))
	for _, unwinder := range []table.Unwinder{table.FramePointers, table.UnwindTables} {
		advice := sampledGo(t, file, unwinder, stacks...).only(report.NoCallStacks).Advice
		wantText(t, advice, "perf record -g")
		wantNoText(t, advice, "dwarf")
	}
	// With more callers these are call stacks, and the runtime's assembly is still not to blame.
	sampledGo(t, file, table.FramePointers, stacks[25:]...).wantFindings()
}

func TestLeafIsNotBlamedForItsCaller(t *testing.T) {
	s := openAudited(t, "gaps.data", "gaps")
	s.edit(func(p *table.Profile) {
		wrapped, namesake, _ := gapStacks(p)
		data := table.LocationID(p.Locations.Len())
		p.Locations.Address, p.Locations.Mapping = append(p.Locations.Address, 0x5eed), append(p.Locations.Mapping, table.NoMapping)
		p.Symbols.ChainEnd = make([]uint32, p.Locations.Len())
		setStacks(p, namesake, []table.LocationID{wrapped[0], data})
	})
	f := s.only(report.NoFramePointers)
	wantText(t, f.Message, "in unknown callers (50.0%)")
	wantNoText(t, f.Advice, "Build C")
}

func TestSystemLibrariesGetNoAdviceToRebuild(t *testing.T) {
	for _, library := range []string{"/lib/libgcc_s.so.1", "/lib/libm.so.6"} {
		s := openAudited(t, "bare.data")
		s.edit(func(p *table.Profile) {
			_, m := mappingOf(p, "bare")
			m.Path = library
		})
		advice := s.only(report.NoFramePointers).Advice
		wantText(t, advice, "The system's libraries")
		wantNoText(t, advice, "Build C", "Build Rust")
	}
}

func TestImpossibleCallMayBeAWrongBuild(t *testing.T) {
	s := open(t, fixtures(t, "amd64", "cpu.prof", "chain")...)
	s.edit(func(p *table.Profile) {
		inlining, many := p.Samples.Stack(0), p.Samples.Stack(2)
		setStacks(p, inlining, []table.LocationID{many[0], many[1], inlining[2]})
	})
	wantText(t, s.only(report.ImpossibleCall).Advice, "different build")
	s.edit(func(p *table.Profile) {
		_, m := mappingOf(p, "chain")
		m.BuildID = s.report().Files[1].BuildID
	})
	wantNoText(t, s.only(report.ImpossibleCall).Advice, "different build")
}
