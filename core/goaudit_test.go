package core_test

import (
	"slices"
	"strings"
	"testing"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/elf"
	"trueflame/elf/code"
	"trueflame/elf/program"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

// sampledGo makes a CPU profile of a Go program, as some unwinder would have. Leaves come first. A frame is the entry
// of a function, "function$" for its last conditional jump, or "caller>callee" for a call.
func sampledGo(t *testing.T, file platform.File, unwinder table.Unwinder, stacks ...[]string) *session {
	t.Helper()
	binary := must(program.New(platform.Background(), must(program.Open(file))))
	text := binary.Segments[slices.IndexFunc(binary.Segments, func(s elf.Segment) bool { return s.Executable })]
	s := open(t, fixture.File(t, "audit/framed.data"), file)
	s.edit(func(p *table.Profile) {
		p.Mappings = []table.Mapping{{Start: text.Addr, Limit: (text.Addr + text.FileSize + 0xfff) &^ 0xfff, Offset: text.Offset, Path: "/goasm", BuildID: binary.BuildID}}
		p.Locations, p.Producer, p.PeriodType = table.Locations{}, table.Producer{Unwinder: unwinder}, table.ValueType{Type: "cpu"}
		var all [][]table.LocationID
		for _, frames := range stacks {
			var stack []table.LocationID
			for _, frame := range frames {
				stack = append(stack, table.LocationID(p.Locations.Len()))
				p.Locations.Address, p.Locations.Mapping = append(p.Locations.Address, addressOf(t, binary, frame)), append(p.Locations.Mapping, 0)
			}
			all = append(all, stack)
		}
		p.Symbols = table.Symbols{ChainEnd: make([]uint32, p.Locations.Len())}
		setStacks(p, all...)
	})
	return s
}

func addressOf(t *testing.T, p *program.Program, frame string) uint64 {
	t.Helper()
	entryOf := func(name string) uint64 {
		f, ok := p.Go.Named(name)
		if !ok {
			t.Fatalf("there is no %s", name)
		}
		return f.Entry
	}
	name, inLoop := strings.CutSuffix(frame, "$")
	name, callee, isCall := strings.Cut(name, ">")
	f, _ := p.FuncAt(entryOf(name))
	address := f.Start
	for i := range p.Instructions(f) {
		switch {
		case inLoop && i.Flow == code.Jump && i.Conditional:
			address = i.Addr
		case isCall && i.Flow == code.Call && i.Target == entryOf(callee):
			return i.End() - 1
		}
	}
	if isCall {
		t.Fatalf("there is no call %s", frame)
	}
	return address
}

func TestGoSwitchesStacksUnderPerf(t *testing.T) {
	s := sampledGo(t, fixture.Read(t, fixture.BuildGo(t, "goasm", "amd64", "-ldflags=-s -w")), table.FramePointers,
		[]string{"runtime.schedule", "runtime.park_m>runtime.schedule"}, // park_m runs on the system stack
		[]string{"runtime.schedule"},
		[]string{"gogo", "runtime.chanrecv>runtime.gopark"}, // the goroutine that is being resumed
	)
	s.wantVerdicts(report.Verified)
	s.wantFindings()
	s.wantShares(0, 0, 1)
}

func TestStoreOverTheSavedLinkRegister(t *testing.T) {
	for arch, instruction := range map[string]string{"arm64": "str w0, [sp,#4]", "arm": "str r0, [sp]"} {
		t.Run(arch, func(t *testing.T) {
			file := fixture.Read(t, fixture.BuildGo(t, "golink", arch, "-ldflags=-s -w"))
			open(t, file).wantFindings("unwind-mismatch: main.storesPair", "unwind-mismatch: main.storesWord")

			s := sampledGo(t, file, table.ProgramsOwnUnwinder, []string{"main.storesWord$"})
			s.wantFindings("truncated-stack: main.storesWord", "unwind-mismatch: main.storesWord")
			for _, f := range s.aboutStacks() {
				wantText(t, f.Message+f.Advice, instruction, "link register")
			}
			s.wantHealth(report.Broken)
		})
	}
}
