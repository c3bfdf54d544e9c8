package match

import (
	"slices"

	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/elf/debuginfo"
	"trueflame/elf/program"
)

// doubts are the edges whose callers do not fit the file, with the question that each failed.
// They become contradictions only where the unwinder can be relied on.
type doubts map[calls.Edge]question

// askOfCallers adds the module's callers to the tally. It also tells whether
// those that contradict the file are all at the roots of their stacks.
func (t *trial) askOfCallers() (onlyRoots bool, err error) {
	callers := t.callers()
	t.chooseReturnOffset(callers)
	ask := t.askCode
	if !t.binary.HasCode() {
		ask = t.askDebugFile
	}
	doubted, err := ask(callers)
	if err != nil {
		return false, err
	}
	reached, err := t.reliablyReached(doubted)
	if err != nil {
		return false, err
	}
	t.countContradictions(doubted, reached.edges)
	return reached.onlyRoots, nil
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

func (t *trial) askCode(callers []table.LocationID) (doubts, error) {
	doubted := doubts{}
	t.targets = callTargets{flows: map[uint64]*program.Flow{}, confirmed: map[uint64]bool{}}
	targets := targetChecker{trial: t, doubted: doubted}
	for i, id := range callers {
		if err := t.job.Step("Checking "+t.binary.Name, int64(i), int64(len(callers))); err != nil {
			return nil, err
		}
		ret := t.binding.Return(id)
		call, followsCall := t.binding.Program.CallBefore(ret)
		switch {
		case followsCall:
			t.tally.add(callBefore, ret, true)
			targets.ask(id, call)
		case !t.cannotJudge(ret - 1):
			t.doubt(doubted, id, callBefore)
		}
	}
	return doubted, nil
}

// cannotJudge tells whether the file has nothing to say about an address.
func (t *trial) cannotJudge(addr uint64) bool {
	if t.binary.Executable(addr) {
		return len(t.binary.Read(addr, 1)) == 0
	}
	return t.unbounded // a mapping without a range holds the libraries' addresses too
}

// askDebugFile finds what a file without code can show: its list of call sites, and the bounds of its functions.
func (t *trial) askDebugFile(callers []table.LocationID) (doubts, error) {
	p := t.binding.Program
	returns := t.returnsOf(callers)
	sites, err := p.CallSites(t.job, returns)
	if err != nil {
		return nil, err
	}
	doubted := doubts{}
	for i, id := range callers {
		ret := returns[i]
		// Compilers do not list the calls that they add themselves, as for thread-local variables. Those go to other files.
		staysInFile := slices.ContainsFunc(t.matcher.Graph.From(id), func(e calls.Edge) bool { return t.binding.Holds(e.Callee) })
		switch site := sites[ret]; {
		case site == debuginfo.Listed:
			t.tally.add(listedCall, ret, true)
			t.tally.add(likelyCall, ret, true)
		case site == debuginfo.Unlisted && staysInFile:
			t.doubt(doubted, id, listedCall)
		case site == debuginfo.Unlikely && staysInFile:
			t.doubt(doubted, id, likelyCall)
		case p.InPadding(ret - 1):
			t.doubt(doubted, id, inFunction)
		}
	}
	return doubted, nil
}

func (t *trial) returnsOf(callers []table.LocationID) []uint64 {
	returns := make([]uint64, len(callers))
	for i, id := range callers {
		returns[i] = t.binding.Return(id)
	}
	return returns
}

// doubt notes the edges of a caller that failed a question, unless they need no call.
func (t *trial) doubt(doubted doubts, caller table.LocationID, failed question) {
	allExempt := true
	for _, e := range t.matcher.Graph.From(caller) {
		if !t.binding.Exempt(e) {
			doubted[e] = failed
			allExempt = false
		}
	}
	if allExempt {
		t.tally.exempt++
	}
}

// countContradictions counts each doubted caller once: against the file if one of its edges is reliable.
func (t *trial) countContradictions(doubted doubts, reliable []calls.Edge) {
	misdirected := slices.DeleteFunc(slices.Clone(reliable), func(e calls.Edge) bool { return doubted[e] != callTarget })
	t.weighMisdirected(misdirected)
	// Only a call that leads to none of its callees answers no, and only if one callee is not at fault for all.
	leading := t.tally.addresses(callTarget, true)
	misdirected = slices.DeleteFunc(misdirected, func(e calls.Edge) bool { return leading[t.binding.Return(e.Caller)] })
	calleeIsAtFault := t.shareOneCallee(misdirected)
	counted := map[table.LocationID]bool{}
	for _, e := range reliable {
		excused := doubted[e] == callTarget && (calleeIsAtFault || leading[t.binding.Return(e.Caller)])
		if !counted[e.Caller] && !excused {
			counted[e.Caller] = true
			t.tally.add(doubted[e], t.binding.Return(e.Caller), false)
		}
	}
	for e, failed := range doubted {
		if !counted[e.Caller] && !failed.loose() {
			counted[e.Caller] = true
			t.tally.unreliable++
		}
	}
}
