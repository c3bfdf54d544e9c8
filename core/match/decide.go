package match

import (
	"slices"

	"trueflame/core/report"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// fitting returns the trials that nothing contradicts, less those where a
// stranger fits by chance: small libraries all have the same page-rounded layout.
func fitting(trials []*trial) map[*trial]bool {
	byBinary, fits := map[*program.Binary][]*trial{}, map[*trial]bool{}
	for _, t := range trials {
		byBinary[t.binary] = append(byBinary[t.binary], t)
	}
	for _, t := range trials {
		fits[t] = t.failure() == nil && (t.verdict() == report.Verified || t.module.namedLike(t.binary.Name) || !stranger(t, byBinary[t.binary]))
	}
	return fits
}

// stranger tells whether a file that fits a module of another name has a better reason to be here.
func stranger(t *trial, sameFile []*trial) bool {
	if t.thin() && (len(t.module.Locations) == 0 || t.binary.Library != t.module.isLibrary() || t.module.Path == "" && !t.module.Main) {
		return true
	}
	return slices.ContainsFunc(sameFile, func(other *trial) bool {
		if other == t {
			return false
		}
		if t.thin() && (other.claimsID || other.module.namedLike(t.binary.Name)) {
			return true
		}
		return other.failure() == nil && len(other.module.Locations) > 0 && t.binary.Library == other.module.isLibrary() && compare(other, t) <= 0
	})
}

// decision settles one module.
type decision struct {
	job    *platform.Job
	module *Module
	// trials are those of all modules, strongest first.
	trials     []*trial
	fits       map[*trial]bool
	judgements []*Judgement
}

func (d *decision) decide(binaries []*program.Binary, overridden func(*program.Binary) bool) error {
	own := slices.DeleteFunc(slices.Clone(d.trials), func(t *trial) bool { return t.module != d.module })
	chosen, err := d.choose(own, overridden)
	if err != nil {
		return err
	}
	if chosen != nil {
		d.judgements = append(d.judgements, &Judgement{
			Module: d.module, Binary: chosen.binary, Verdict: chosen.verdict(), Evidence: chosen.evidence, Used: true, trial: chosen,
		})
	}
	for _, t := range own {
		if t == chosen {
			continue
		}
		if err := d.judgeOther(t, chosen, own); err != nil {
			return err
		}
	}
	for _, b := range binaries {
		if b.Supplement() {
			if err := d.judgeSupplement(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// choose returns the trial whose file is used first, or nil.
func (d *decision) choose(own []*trial, overridden func(*program.Binary) bool) (*trial, error) {
	for _, t := range own {
		if !d.fits[t] {
			continue
		}
		if rejected, err := d.rejectedTwin(t, own); err != nil || rejected == nil {
			return t, err
		}
	}
	for _, t := range own {
		if overridden(t.binary) && t.failure() != nil && d.meant(t, nil) {
			return t, nil
		}
	}
	return nil, nil
}

// rejectedTwin returns the rejected binary that a debug file belongs to, or nil.
// Having no code, the debug file would pass where its binary failed.
func (d *decision) rejectedTwin(t *trial, own []*trial) (*trial, error) {
	for _, other := range own {
		if t.binary.DebugOnly && other.binary.HasCode() && other.failure() != nil {
			if e, err := tie(d.job, other.binary, t.binary); err != nil || e.Outcome != report.Fails {
				return other, err
			}
		}
	}
	return nil, nil
}

// meant tells whether a contradicted file is a mismatch rather than unrelated.
func (d *decision) meant(t, chosen *trial) bool {
	if t.claimsID || d.module.namedLike(t.binary.Name) {
		return true
	}
	hasHome := slices.ContainsFunc(d.trials, func(other *trial) bool { return other.binary == t.binary && other != t && d.fits[other] })
	return t.meant() && !hasHome && (chosen == nil || chosen.failure() != nil)
}

// judgeOther judges a file that is not the module's first choice.
func (d *decision) judgeOther(t, chosen *trial, own []*trial) error {
	j := &Judgement{Module: d.module, Binary: t.binary, Verdict: report.Mismatch, Evidence: slices.Clip(t.evidence), trial: t}
	switch {
	case chosen != nil && (t.binary.DebugOnly || d.fits[t]):
		e, err := tie(d.job, chosen.binary, t.binary)
		if err != nil {
			return err
		}
		j.Evidence = append([]report.Evidence{e}, j.Evidence...)
		t.againstChosen = j.Evidence
		if e.Outcome == report.Holds || e.Outcome == report.Silent && t.failure() == nil {
			j.Used, j.Verdict = true, chosen.verdict()
			if e.Outcome == report.Silent && j.Verdict == report.Verified && t.verdict() != report.Verified {
				j.Verdict = report.Consistent
			}
		}
	case t.failure() == nil:
		rejected, err := d.rejectedTwin(t, own)
		if rejected == nil {
			return err
		}
		e := evidence(checkLink, report.Fails, "It is the debug file of %s, which is not the binary that was profiled.", rejected.binary.Name)
		j.Evidence = append([]report.Evidence{e}, j.Evidence...)
	}
	if j.Used || d.meant(t, chosen) {
		d.judgements = append(d.judgements, j)
	}
	return nil
}

func (d *decision) judgeSupplement(supplement *program.Binary) error {
	var last *Judgement
	for _, owner := range d.judgements {
		if !owner.Used || owner.Binary.Supplement() {
			continue
		}
		e, err := supplementTie(d.job, owner.Binary, supplement)
		if err != nil {
			return err
		}
		last = &Judgement{Module: d.module, Binary: supplement, Verdict: report.Mismatch, Evidence: []report.Evidence{e}}
		if e.Outcome == report.Holds {
			last.Used, last.Verdict = true, owner.Verdict
			break
		}
	}
	if last != nil && (last.Used || d.module.namedLike(supplement.Name)) {
		d.judgements = append(d.judgements, last)
	}
	return nil
}

func (d *decision) used() []*program.Binary {
	var parts []*program.Binary
	for _, j := range d.judgements {
		if j.Used {
			parts = append(parts, j.Binary)
		}
	}
	return parts
}
