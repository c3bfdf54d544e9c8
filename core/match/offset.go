package match

import (
	"trueflame/core/table"
	"trueflame/elf/debuginfo"
)

// chooseReturnOffset finds what was subtracted from return addresses, where the producer
// leaves that open. It stays 1 unless another value is clearly better: under that, more
// than half of the callers follow a call, and more than twice as many as under 1.
func (t *trial) chooseReturnOffset(callers []table.LocationID) {
	var alternatives []uint64
	switch t.matcher.Profile.Producer.CallerOffset {
	case table.UpToOneInstruction:
		alternatives = t.binary.Arch.ReturnOffsets
	case table.OneOrTwoBytes:
		alternatives = []uint64{2}
	case table.InsideCall:
		for _, step := range t.binary.Arch.StepsIntoCall {
			alternatives = append(alternatives, step+1)
		}
	default:
		return
	}
	probes := callers[:min(len(callers), 8*maxProbes)]
	best := t.binding.ReturnOffset
	hitsToBeat := max(2*t.hits(probes, len(probes)), len(probes)/2)
	for _, offset := range alternatives {
		if hitsToBeat >= len(probes) {
			break
		}
		t.binding.ReturnOffset = offset
		if hits := t.hits(probes, len(probes)); hits > hitsToBeat {
			best, hitsToBeat = offset, hits
		}
	}
	t.binding.ReturnOffset = best
}

// hits counts the callers that follow a call. It may give up after more than maxMisses that do not.
func (t *trial) hits(callers []table.LocationID, maxMisses int) int {
	if !t.binary.HasCode() {
		return t.listedHits(callers)
	}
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

// listedHits counts the callers that a debug file lists as call sites, if it has to prove itself.
func (t *trial) listedHits(callers []table.LocationID) int {
	if t.sameID || t.partner != nil {
		return 0
	}
	returns := t.returnsOf(callers)
	sites, _ := t.binding.Program.CallSites(t.job, returns) // try reports a cancellation
	hits := 0
	for _, ret := range returns {
		if sites[ret] == debuginfo.Listed {
			hits++
		}
	}
	return hits
}
