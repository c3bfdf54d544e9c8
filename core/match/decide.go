package match

import (
	"slices"

	"trueflame/core/report"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// decision settles one module. It chooses the strongest file that fits, and then
// judges each other file by whether it is of the same build as that one.
type decision struct {
	job    *platform.Job
	module *Module
	// trials are those of all modules, strongest first.
	trials []*trial
	fits   map[*trial]bool

	// own are the trials of this module, strongest first.
	own []*trial
	// chosen is the trial whose file is used first, or nil.
	chosen     *trial
	judgements []*Judgement
}

func (d *decision) decide(binaries []*program.Binary, overridden func(*program.Binary) bool) error {
	for _, t := range d.trials {
		if t.module == d.module {
			d.own = append(d.own, t)
		}
	}
	chosen, err := d.choose(overridden)
	if err != nil {
		return err
	}
	d.chosen = chosen
	if chosen != nil {
		d.judgements = append(d.judgements, &Judgement{
			Module: d.module, Binary: chosen.binary, Verdict: chosen.verdict(), Evidence: chosen.evidence, Used: true,
		})
	}
	for _, t := range d.own {
		if t == chosen {
			continue
		}
		if err := d.judgeOther(t); err != nil {
			return err
		}
	}
	for _, b := range binaries {
		if !b.Supplement() {
			continue
		}
		if err := d.judgeSupplement(b); err != nil {
			return err
		}
	}
	return nil
}

// choose returns the strongest trial that fits, or else one that the user overrode, or nil.
func (d *decision) choose(overridden func(*program.Binary) bool) (*trial, error) {
	for _, t := range d.own {
		if !d.fits[t] {
			continue
		}
		twin, err := d.rejectedTwin(t)
		if err != nil {
			return nil, err
		}
		if twin == nil {
			return t, nil
		}
	}
	for _, t := range d.own {
		if overridden(t.binary) && t.failed() && d.meant(t) {
			return t, nil
		}
	}
	return nil, nil
}

// rejectedTwin returns the rejected binary that a debug file belongs to, or nil.
// Having no code, the debug file would pass where its binary failed.
func (d *decision) rejectedTwin(t *trial) (*trial, error) {
	if !t.binary.DebugOnly {
		return nil, nil
	}
	for _, other := range d.own {
		if !other.binary.HasCode() || !other.failed() {
			continue
		}
		e, err := tie(d.job, other.binary, t.binary)
		if err != nil {
			return nil, err
		}
		// A truncated file may have lost just what sets the two apart.
		if e.Outcome == report.Holds || e.Outcome == report.Silent && !t.binary.Truncated {
			return other, nil
		}
	}
	return nil, nil
}

// meant tells whether a contradicted file is a mismatch rather than unrelated.
func (d *decision) meant(t *trial) bool {
	if t.claimsID || t.named() {
		return true
	}
	fitsElsewhere := slices.ContainsFunc(d.trials, func(other *trial) bool {
		return other.binary == t.binary && other != t && d.fits[other]
	})
	moduleHasFile := d.chosen != nil && !d.chosen.failed()
	return t.meant() && !fitsElsewhere && !moduleHasFile
}

// judgeOther judges a file that is not the module's first choice.
func (d *decision) judgeOther(t *trial) error {
	j := &Judgement{Module: d.module, Binary: t.binary, Verdict: report.Mismatch, Evidence: slices.Clip(t.evidence)}
	mayJoinChosen := d.chosen != nil && (t.binary.DebugOnly || d.fits[t])
	switch {
	case mayJoinChosen:
		e, err := d.tieToChosen(t)
		if err != nil {
			return err
		}
		eitherMayBeRight := e.Outcome == report.Fails && !t.failed() && d.chosen.verdict() != report.Verified
		if eitherMayBeRight && t.binary.Truncated {
			j.Verdict = report.Consistent // it gave way because it is truncated, which does not make it wrong
			break
		}
		j.Evidence = append([]report.Evidence{e}, j.Evidence...)
		t.againstChosen = j.Evidence
		j.Verdict, j.Used = d.verdictBesideChosen(t, e.Outcome)
	case !t.failed():
		twin, err := d.rejectedTwin(t)
		if err != nil || twin == nil {
			return err // it fits only by chance
		}
		relation := "the debug file of"
		if t.binary.Truncated {
			relation = "of the same build as"
		}
		e := evidence(checkLink, report.Fails, "It is %s %s, which is not the binary that was profiled.", relation, twin.binary.Name)
		j.Evidence = append([]report.Evidence{e}, j.Evidence...)
	}
	if j.Used || d.meant(t) {
		d.judgements = append(d.judgements, j)
	}
	return nil
}

// tieToChosen tells whether a file is of the chosen one's build. Where no ID or link says, their calls may.
func (d *decision) tieToChosen(t *trial) (report.Evidence, error) {
	e, err := tie(d.job, d.chosen.binary, t.binary)
	if err != nil || e.Outcome != report.Silent {
		return e, err
	}
	dispute, err := t.disputeTie(d.chosen)
	if dispute != nil {
		e = *dispute
	}
	return e, err
}

// verdictBesideChosen judges a file by the outcome of its tie to the chosen one.
func (d *decision) verdictBesideChosen(t *trial, tied report.Outcome) (verdict report.Verdict, used bool) {
	verdict = d.chosen.verdict()
	chosenVouches := tied == report.Holds && !d.chosen.mayHideFaults()
	switch {
	case chosenVouches, tied == report.Holds && !t.failed():
		return verdict, true
	case tied == report.Fails, t.failed():
		return report.Mismatch, false
	case verdict == report.Verified:
		return t.verdict(), true // without a proven tie, it is verified only on its own evidence
	default:
		return verdict, true
	}
}

// judgeSupplement judges a dwz multifile or split DWARF by whether a file in use refers to it.
func (d *decision) judgeSupplement(supplement *program.Binary) error {
	var j *Judgement
	for _, owner := range d.judgements {
		if !owner.Used || owner.Binary.Supplement() {
			continue
		}
		e, err := supplementTie(d.job, owner.Binary, supplement)
		if err != nil {
			return err
		}
		judged := &Judgement{Module: d.module, Binary: supplement, Verdict: report.Mismatch, Evidence: []report.Evidence{e}}
		switch {
		case e.Outcome == report.Holds:
			judged.Verdict, judged.Used = owner.Verdict, true
			d.judgements = append(d.judgements, judged)
			return nil
		case e.Outcome == report.Silent:
			// To use it does no harm, since its units are only ever looked up by their IDs.
			judged.Verdict, judged.Used = report.Consistent, true
			j = judged
		case j == nil || !j.Used:
			j = judged
		}
	}
	if j != nil && d.module.namedLike(supplement.Name) {
		d.judgements = append(d.judgements, j)
	}
	return nil
}

// used returns the files in use, the chosen one first.
func (d *decision) used() []*program.Binary {
	var parts []*program.Binary
	for _, j := range d.judgements {
		if j.Used {
			parts = append(parts, j.Binary)
		}
	}
	return parts
}
