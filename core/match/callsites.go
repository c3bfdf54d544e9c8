package match

import (
	"fmt"
	"slices"

	"trueflame/core/calls"
	"trueflame/core/report"
	"trueflame/core/symbolize"
	"trueflame/core/table"
)

// checkCallSites checks that each caller address follows a call instruction.
// One that follows a call to somewhere else is the audit's business: there the
// binary is usually right and the stack wrong.
func (t *trial) checkCallSites() error {
	switch {
	case t.module.Kernel():
		t.note(checkCalls, report.Silent, "A kernel rewrites its calls as it boots, so they are no evidence.")
		return nil
	case !t.binary.HasCode():
		t.checkWithoutCode()
		return nil
	}
	b, callers := t.binding, t.callers()
	t.chooseReturnOffset(callers)
	unexplained, exempt := map[calls.Edge]bool{}, 0
	for i, id := range callers {
		if err := t.job.Step("Checking "+t.binary.Name, int64(i), int64(len(callers))); err != nil {
			return err
		}
		ret := b.Return(id)
		if call, ok := b.Program.CallBefore(ret); ok {
			t.confirmed++
			if !call.Indirect && t.leadsToCallee(id, call.Target) {
				t.leading++
			}
			continue
		}
		if b.Program.Executable(ret-1) && len(b.Program.Read(ret-1, 1)) == 0 || t.unbounded && !b.Program.Executable(ret-1) {
			continue // the file was cut short, or the address is a library's
		}
		before := len(unexplained)
		for _, e := range t.matcher.Graph.From(id) {
			if !b.Exempt(e) {
				unexplained[e] = true
			}
		}
		if len(unexplained) == before {
			exempt++
		}
	}
	broken, err := t.inSoundStacks(unexplained)
	if err == nil {
		t.noteCallSites(broken, exempt)
	}
	return err
}

// checkWithoutCode finds what a debug file alone can show: another build's addresses fall between its functions.
func (t *trial) checkWithoutCode() {
	b := t.binding
	for _, id := range t.module.Locations {
		// A planted return address is a function's entry, so it is the byte before that lies in padding.
		if addr := b.Lookup(id); !t.sameID && t.matcher.Graph.IsLeaf[id] && b.Program.InPadding(addr) && b.Program.InPadding(addr+1) {
			t.note(checkCalls, report.Fails, "The process was running at %#x, which in this debug file is padding between two functions.", addr)
			return
		}
	}
	t.note(checkCalls, report.Silent, "It is a debug file and holds no code. Add the binary itself to have its calls checked.")
}

func (t *trial) noteCallSites(broken []table.LocationID, exempt int) {
	t.broken = len(broken)
	all, aside := t.confirmed+t.broken, ""
	if exempt > 0 {
		aside = fmt.Sprintf(" %d more are interrupted instructions or frames that a runtime makes up.", exempt)
	}
	switch {
	case all == 0:
		t.note(checkCalls, report.Silent, "No caller address lies in this mapping.%s", aside)
	case t.broken == 0:
		t.note(checkCalls, report.Holds, "%s checked, and each follows a call instruction.%s", plural(all, "caller address"), aside)
	default:
		first := t.binding.Return(broken[0])
		where := ""
		if f, ok := t.binding.Program.FuncAt(first - 1); ok {
			where = fmt.Sprintf(" (%s+%#x)", symbolize.Demangle(f.Name), first-f.Start)
		}
		outcome := report.Fails
		if t.sameID && !t.outweighsID() {
			outcome = report.Silent
		}
		t.note(checkCalls, outcome, "In this file no call instruction precedes %d of %s, such as %#x%s.", t.broken, plural(all, "caller address"), first, where)
	}
}

// outweighsID tells whether broken callers count for more than an equal build ID.
// Native unwinders guess at times, so it takes most of them. Go's does not guess,
// and Go reads the ID from the disk, where a newer build may have replaced the running one.
func (t *trial) outweighsID() bool {
	all := t.confirmed + t.broken
	return 2*t.broken > all || t.binding.Program.Go != nil && t.matcher.Profile.Producer.BuildIDs == table.BuildIDsFromDisk && t.broken >= minAgainstID && 20*t.broken >= all
}

// chooseReturnOffset finds what was subtracted from return addresses where the
// format does not say: 1, nothing, or one instruction.
func (t *trial) chooseReturnOffset(callers []table.LocationID) {
	var offsets []uint64
	switch t.matcher.Profile.Producer.CallerOffset {
	case table.UpToOneInstruction:
		offsets = t.binary.Arch.ReturnOffsets
	case table.OneOrTwoBytes:
		offsets = []uint64{2}
	default:
		return
	}
	probe := callers[:min(len(callers), 8*probes)]
	best, bestHits := uint64(1), max(2*t.hits(probe, len(probe)), len(probe)/2) // what another reading must beat
	for _, t.binding.ReturnOffset = range offsets {
		if hits := t.hits(probe, len(probe)); hits > bestHits {
			best, bestHits = t.binding.ReturnOffset, hits
		}
	}
	t.binding.ReturnOffset = best
}

func (t *trial) leadsToCallee(caller table.LocationID, target uint64) bool {
	return slices.ContainsFunc(t.matcher.Graph.From(caller), func(e calls.Edge) bool {
		f, ok := t.binding.FuncOf(e.Callee)
		return ok && t.binding.Holds(e.Callee) && f.Start == target
	})
}

// inSoundStacks returns the callers of those edges that some stack reaches before
// its unwinder went astray. Past that point, addresses are whatever lay on the stack.
func (t *trial) inSoundStacks(edges map[calls.Edge]bool) ([]table.LocationID, error) {
	if len(edges) == 0 {
		return nil, nil
	}
	p := t.matcher.Profile
	astray, suspect := t.misleading(), make([]bool, p.Locations.Len())
	for e := range edges {
		suspect[e.Caller] = true
	}
	var broken []table.LocationID
	err := calls.EachStack(t.job, "Checking "+t.binary.Name, p, func(_ table.SampleID, stack []table.LocationID) {
		for i := 1; i < len(stack) && !astray[stack[i-1]]; i++ {
			if suspect[stack[i]] && edges[calls.EdgeAt(stack, i)] {
				suspect[stack[i]], broken = false, append(broken, stack[i])
			}
		}
	})
	return broken, err
}

// misleading marks the locations from which an unwinder may have gone astray.
func (t *trial) misleading() []bool {
	p, b := t.matcher.Profile, t.binding
	byFramePointers := p.Producer.Unwinder == table.FramePointers
	marks := make([]bool, p.Locations.Len())
	for i, mapping := range p.Locations.Mapping {
		marks[i] = mapping == table.NoMapping || byFramePointers && !calls.InKernel(p, table.LocationID(i))
	}
	for _, id := range t.module.Locations {
		f, ok := b.FuncOf(id)
		switch {
		case ok && f.Go != nil:
			// Go unwinds through its own switches of stack by other means, unless it was interrupted in one.
			marks[id] = b.Astray(id) && (t.matcher.Graph.IsLeaf[id] || !f.Go.StopsUnwinding())
		case ok && byFramePointers:
			marks[id] = !b.Program.KeepsFramePointer(f)
		}
	}
	return marks
}
