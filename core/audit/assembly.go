package audit

import (
	"fmt"

	"trueflame/core/calls"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

const unwindAdvice = "Declare the frame size in TEXT, as in TEXT ·f(SB), NOSPLIT, $96-24, and stop writing SP: " +
	"the assembler then moves SP itself and records it. Keep saved registers in that frame."

// Binary audits all of a Go binary's assembly, with no profile.
func Binary(job *platform.Job, binary *program.Binary) ([]report.Finding, error) {
	p, err := program.New(job, binary)
	if err != nil {
		return nil, err
	}
	var findings []report.Finding
	funcs := p.AssemblyFuncs()
	for i, f := range funcs {
		if err := job.Step("Auditing "+binary.Name, int64(i), int64(len(funcs))); err != nil {
			return nil, err
		}
		findings = append(findings, faultsOf(p, f)...)
	}
	for i := range findings {
		findings[i].Profile = report.NoProfile
	}
	return findings, nil
}

func faultsOf(p *program.Program, f program.Func) []report.Finding {
	var findings []report.Finding
	add := func(kind report.FindingKind, fault program.Fault, does, advice string) {
		finding := newFinding(kind, fmt.Sprintf("In %s, the instruction %q at %#x (%s+%#x) %s", f.Name, fault.Text, fault.Addr, f.Name, fault.Addr-f.Start, does), advice)
		finding.Functions, finding.Suspects = []string{f.Name}, []string{f.Name}
		finding.Address, finding.Instruction = fmt.Sprintf("%#x", fault.Addr), fault.Text
		findings = append(findings, finding)
	}
	result := p.CheckAssembly(f)
	if result.Unrecorded != nil {
		does := "sets SP"
		if result.Moved.Constant {
			does = fmt.Sprintf("moves SP by %d bytes", -result.Moved.Grows)
		}
		why := "The assembler does not decode WORD or BYTE, so the profiler looks for the caller in the wrong place."
		if f.Go.StopsUnwinding() {
			why = "The assembler saw that and marked the function, so the profiler stops there and its callers are lost."
		}
		add(report.UnwindMismatch, *result.Unrecorded, does+", and the unwind table does not record it. "+why, unwindAdvice)
	}
	for _, register := range p.Arch.ReservedByGo {
		if fault, written := result.Reserved[register.Number]; written {
			does := fmt.Sprintf("writes R%d, which %s", register.Number, register.Purpose)
			add(report.ReservedRegister, fault, does, p.Arch.ReservedAdvice)
		}
	}
	return findings
}

// sampledAssembly audits the Go assembly functions that appear in stacks.
func (a *auditor) sampledAssembly() ([]report.Finding, error) {
	var findings []report.Finding
	// affects lists, for each location, the findings that a sample through it counts toward.
	affects := make([][]int, a.profile.Locations.Len())
	for _, b := range a.bindings.Distinct() {
		own, listed := map[uint64]bool{}, map[uint64][]int{}
		for _, f := range b.Program.AssemblyFuncs() {
			own[f.Start] = true
		}
		for _, id := range b.Locations {
			f, ok := b.FuncOf(id)
			if !ok || !own[f.Start] || !a.graph.IsLeaf[id] && !a.graph.IsCaller[id] {
				continue
			}
			if _, done := listed[f.Start]; !done {
				listed[f.Start] = nil
				for _, finding := range faultsOf(b.Program, f) {
					listed[f.Start], findings = append(listed[f.Start], len(findings)), append(findings, finding)
				}
			}
			for _, i := range listed[f.Start] {
				if findings[i].Kind == report.ReservedRegister || f.Go.StopsUnwinding() || b.Astray(id) {
					affects[id] = append(affects[id], i)
				}
			}
		}
	}
	if len(findings) == 0 {
		return nil, nil
	}
	var affected groups[int, bool]
	err := calls.EachStack(a.job, stage, a.profile, func(sample table.SampleID, stack []table.LocationID) {
		for _, id := range stack {
			for _, i := range affects[id] {
				affected.add(a, i, true, sample)
			}
		}
	})
	for i, g := range affected.byCause {
		findings[i].Samples, findings[i].Share = g.samples, g.share
	}
	return findings, err
}
