package match

import (
	"cmp"
	"slices"

	"trueflame/core/calls"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// The checks, as the report names them.
const (
	checkArch    = "architecture"
	checkBuildID = "build-id"
	checkLayout  = "layout"
	checkNames   = "recorded-names"
	checkCalls   = "call-sites"
	checkLink    = "debug-link"
)

const (
	// ample is how many distinct addresses must fit before the code alone verifies a
	// file. In a stranger's code about one address in ten follows a call.
	ample = 10
	// some is how many must fit before a file's code counts for more than its name.
	some = 2
	// minAgainstID is how many addresses must contradict an equal build ID.
	minAgainstID = 3
)

// trial is one file tried against one module.
type trial struct {
	job     *platform.Job
	matcher *Matcher
	module  *Module
	binary  *program.Binary
	// binding has no Program if the trial ended before the code was needed.
	binding  *calls.Binding
	evidence []report.Evidence
	// againstChosen adds, for a file that fits but is not the first choice, its tie to that.
	againstChosen []report.Evidence

	// claimsID is set for an equal build ID, sameID if that ID also stands for the content.
	claimsID, sameID bool
	unbounded        bool
	// confirmed callers follow a call; leading ones, a call to the very function recorded.
	confirmed, leading, broken int
	namesAgreeing              int
}

func (t *trial) note(check string, outcome report.Outcome, format string, args ...any) {
	t.evidence = append(t.evidence, evidence(check, outcome, format, args...))
}

func (t *trial) failure() *report.Evidence {
	if i := slices.IndexFunc(t.evidence, func(e report.Evidence) bool { return e.Outcome == report.Fails }); i >= 0 {
		return &t.evidence[i]
	}
	return nil
}

func (m *Matcher) try(job *platform.Job, module *Module, binary *program.Binary) (*trial, error) {
	t := &trial{job: job, matcher: m, module: module, binary: binary, binding: &calls.Binding{
		Profile: m.Profile, Graph: m.Graph, Bias: map[table.MappingID]uint64{}, Locations: module.Locations, ReturnOffset: 1,
	}}
	t.checkArchitecture()
	t.checkBuildID()
	refuted := t.failure() != nil
	if refuted && !t.meant() {
		return t, nil // nobody will read the rest
	}
	var err error
	load := func() bool {
		if t.binding.Program == nil {
			t.binding.Program, err = program.New(job, binary)
		}
		return err == nil
	}
	if (module.Kernel() || t.isUnbounded()) && !load() {
		return nil, err
	}
	t.checkLayout()
	if refuted || t.failure() != nil && !t.sameID {
		return t, job.Context.Err()
	}
	if !load() {
		return nil, err
	}
	// Call sites come first, since they settle what the caller addresses mean.
	if err := t.checkCallSites(); err != nil {
		return nil, err
	}
	if err := t.checkNames(); err != nil {
		return nil, err
	}
	t.excuseLayout()
	return t, job.Context.Err()
}

// excuseLayout lets the build ID and the code together outweigh a mapping's size,
// which converters split, merge and stretch.
func (t *trial) excuseLayout() {
	if failure := t.failure(); failure != nil && failure.Check == checkLayout && t.broken == 0 && max(t.confirmed, t.namesAgreeing) >= some {
		failure.Outcome = report.Silent
		failure.Detail += " The build ID and the code agree, so a tool has probably changed the mapping."
	}
}

// meant tells whether the file looks meant for the module, whether or not it fits.
func (t *trial) meant() bool {
	return t.claimsID || t.module.namedLike(t.binary.Name) || t.module.Main && !t.binary.Library
}

func (t *trial) verdict() report.Verdict {
	switch {
	case t.failure() != nil:
		return report.Mismatch
	case t.sameID || max(t.confirmed, t.namesAgreeing) >= ample:
		return report.Verified
	default:
		return report.Consistent
	}
}

// thin tells whether only the lack of contradiction speaks for the file.
func (t *trial) thin() bool { return !t.sameID && max(t.confirmed, t.namesAgreeing) < some }

// compare orders trials by the strength of their evidence, strongest first. Names break ties.
func compare(a, b *trial) int {
	rank := func(yes bool) int {
		if yes {
			return 0
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(rank(a.sameID), rank(b.sameID)),
		cmp.Compare(rank(a.binary.HasCode()), rank(b.binary.HasCode())),
		cmp.Compare(rank(!a.thin()), rank(!b.thin())),
		cmp.Compare(b.namesAgreeing, a.namesAgreeing),
		cmp.Compare(max(b.leading, 1), max(a.leading, 1)),
		cmp.Compare(rank(a.module.namedLike(a.binary.Name)), rank(b.module.namedLike(b.binary.Name))),
		cmp.Compare(b.confirmed, a.confirmed),
	)
}
