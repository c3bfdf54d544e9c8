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
	case t.binary.HasCode():
		return t.checkCallers()
	case t.binary.Truncated:
		t.note(checkCalls, report.Silent, "It is truncated, and too little is left of it to have its calls checked.")
	default:
		t.checkPadding()
	}
	return nil
}

// checkPadding finds what a debug file alone can show: another build's addresses fall between its functions.
func (t *trial) checkPadding() {
	b := t.binding
	for _, id := range t.module.Locations {
		if t.sameID || !t.matcher.Graph.IsLeaf[id] {
			continue
		}
		// A function's entry may be planted on the stack as a return address. It is then
		// looked up one byte earlier, in padding, so the next byte must be padding too.
		addr := b.Lookup(id)
		if b.Program.InPadding(addr) && b.Program.InPadding(addr+1) {
			t.note(checkCalls, report.Fails, "The process was running at %#x, which in this debug file is padding between two functions.", addr)
			return
		}
	}
	t.note(checkCalls, report.Silent, "It is a debug file and holds no code. Add the binary itself to have its calls checked.")
}

func (t *trial) checkCallers() error {
	b := t.binding
	callers := t.callers()
	t.chooseReturnOffset(callers)
	unexplained := map[calls.Edge]bool{}
	exempt := 0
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
		if t.cannotJudge(ret - 1) {
			continue
		}
		allExempt := true
		for _, e := range t.matcher.Graph.From(id) {
			if !b.Exempt(e) {
				unexplained[e] = true
				allExempt = false
			}
		}
		if allExempt {
			exempt++
		}
	}
	broken, err := t.brokenCallers(unexplained)
	if err != nil {
		return err
	}
	t.broken = len(broken.locations)
	t.noteCallSites(broken, exempt)
	return nil
}

// cannotJudge tells whether the file has nothing to say about an address.
func (t *trial) cannotJudge(addr uint64) bool {
	if t.binary.Executable(addr) {
		return len(t.binary.Read(addr, 1)) == 0
	}
	return t.unbounded // a mapping without a range holds the libraries' addresses too
}

func (t *trial) leadsToCallee(caller table.LocationID, target uint64) bool {
	return slices.ContainsFunc(t.matcher.Graph.From(caller), func(e calls.Edge) bool {
		f, ok := t.binding.FuncOf(e.Callee)
		return ok && t.binding.Holds(e.Callee) && f.Start == target
	})
}

func (t *trial) noteCallSites(broken brokenCallers, exempt int) {
	checked := plural(t.confirmed+t.broken, "caller address")
	aside := ""
	if exempt > 0 {
		aside = fmt.Sprintf(" %d more are interrupted instructions or frames that a runtime makes up.", exempt)
	}
	switch {
	case t.confirmed+t.broken == 0:
		t.note(checkCalls, report.Silent, "No caller address lies in this mapping.%s", aside)
	case t.broken == 0:
		t.note(checkCalls, report.Holds, "%s checked, and each follows a call instruction.%s", checked, aside)
	case t.truncationMayExplain(broken):
		t.note(checkCalls, report.Silent, "Of %s, %d could not be confirmed. The file is truncated, and has lost the tables that say which callers need no call.",
			checked, t.broken)
	default:
		outcome := report.Fails
		if t.sameID && !t.outweighsID() {
			outcome = report.Silent
		}
		t.note(checkCalls, outcome, "In this file no call instruction precedes %d of %s, such as %s.", t.broken, checked, t.describeCaller(broken.locations[0]))
	}
}

// describeCaller gives a caller's return address, as in "0x1234 (main+0x14)".
func (t *trial) describeCaller(id table.LocationID) string {
	ret := t.binding.Return(id)
	f, ok := t.binding.Program.FuncAt(ret - 1)
	if !ok {
		return fmt.Sprintf("%#x", ret)
	}
	return fmt.Sprintf("%#x (%s+%#x)", ret, symbolize.Demangle(f.Name), ret-f.Start)
}

// truncationMayExplain tells whether the broken callers might be exempt, if only the file were whole.
func (t *trial) truncationMayExplain(broken brokenCallers) bool {
	p := t.binding.Program
	if p.MayHaveLostGoTable() {
		// Go's stacks hold many addresses that follow no call, but not three in four.
		checked := t.confirmed + t.broken
		return checked < minToVerify || 4*t.confirmed >= checked
	}
	// In other code, symbols are needed only to recognise a function's entry planted at the root of a stack.
	return !p.HasCode() && broken.onlyRoots
}

// outweighsID tells whether broken callers count for more than an equal build ID.
func (t *trial) outweighsID() bool {
	checked := t.confirmed + t.broken
	// Native unwinders guess at times, so it takes most of the callers.
	if 2*t.broken > checked {
		return true
	}
	// Go's does not guess. And Go reads the ID from the disk, where a newer build may have replaced the running one.
	idMayBeStale := t.binding.Program.Go != nil && t.matcher.Profile.Producer.BuildIDs == table.BuildIDsFromDisk
	return idMayBeStale && t.broken >= minAgainstID && 20*t.broken >= checked
}

// chooseReturnOffset finds what was subtracted from return addresses, where the producer
// leaves that open. It stays 1 unless another value is clearly better: under that, more
// than half of the callers follow a call, and more than twice as many as under 1.
func (t *trial) chooseReturnOffset(callers []table.LocationID) {
	var alternatives []uint64
	switch t.matcher.Profile.Producer.CallerOffset {
	case table.UpToOneInstruction:
		alternatives = t.binary.Arch.ReturnOffsets
	case table.OneToThreeBytes:
		alternatives = []uint64{2}
	default:
		return
	}
	probes := callers[:min(len(callers), 8*maxProbes)]
	best := t.binding.ReturnOffset
	hitsToBeat := max(2*t.hits(probes, len(probes)), len(probes)/2)
	for _, offset := range alternatives {
		t.binding.ReturnOffset = offset
		if hits := t.hits(probes, len(probes)); hits > hitsToBeat {
			best, hitsToBeat = offset, hits
		}
	}
	t.binding.ReturnOffset = best
}

// callers returns the module's locations that are callers in some stack.
func (t *trial) callers() []table.LocationID {
	var callers []table.LocationID
	for _, id := range t.module.Locations {
		if t.matcher.Graph.IsCaller[id] {
			callers = append(callers, id)
		}
	}
	return callers
}

// hits counts the callers that follow a call. It gives up after more than maxMisses that do not.
func (t *trial) hits(callers []table.LocationID, maxMisses int) int {
	hits, misses := 0, 0
	for _, id := range callers {
		if misses > maxMisses {
			break
		}
		if _, ok := t.binding.Program.CallBefore(t.binding.Return(id)); ok {
			hits++
		} else {
			misses++
		}
	}
	return hits
}
