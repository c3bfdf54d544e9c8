package match

import (
	"fmt"
	"path"

	"trueflame/core/report"
	"trueflame/elf/program"
)

// Summary says what was concluded, with the deciding numbers, and what to do next.
func (j *Judgement) Summary() string {
	name, module := path.Base(j.Binary.Name), j.Module.Label()
	switch {
	case j.Binary.Truncated:
		return j.truncatedSummary(name)
	case j.Verdict == report.Verified:
		return fmt.Sprintf("%s belongs to %s. %s", name, module, j.reasonFor())
	case j.Verdict == report.Consistent:
		return fmt.Sprintf("%s fits %s, but there is too little evidence to be sure that it is the same build.", name, module)
	case j.Binary.HasCode():
		return fmt.Sprintf("%s is not the binary that was profiled. %s", name, j.reasonAgainst())
	default:
		return fmt.Sprintf("%s is not the debug file of what was profiled. %s", name, j.reasonAgainst())
	}
}

func (j *Judgement) truncatedSummary(name string) string {
	lead := fmt.Sprintf("%s is truncated. It has %d of at least %d bytes.", name, j.Binary.Size, j.Binary.StatedSize)
	const advice = "Names may be missing until you copy it again."
	switch j.Verdict {
	case report.Verified:
		return fmt.Sprintf("%s What is left of it belongs to %s. %s", lead, j.Module.Label(), advice)
	case report.Consistent:
		return fmt.Sprintf("%s Nothing that is left of it contradicts %s. %s", lead, j.Module.Label(), advice)
	default:
		return fmt.Sprintf("%s What is left of it also shows that it is not the binary that was profiled. %s", lead, j.reasonAgainst())
	}
}

func (j *Judgement) reasonFor() string {
	return j.firstDetail(report.Holds, checkLink, checkBuildID, checkCalls, checkNames)
}

// reasonAgainst gives the plainest failure, and says what to look for instead.
func (j *Judgement) reasonAgainst() string {
	reason := j.firstDetail(report.Fails, checkArch, checkBuildID, checkLink, checkLayout, checkNames, checkCalls)
	if j.Module.Path == "" {
		return reason + " Look for the build that was running."
	}
	return reason + " Look for the build that ran as " + j.Module.Path + "."
}

// firstDetail returns the detail of the first of the checks that has an outcome.
func (j *Judgement) firstDetail(outcome report.Outcome, checks ...string) string {
	for _, check := range checks {
		for _, e := range j.Evidence {
			if e.Check == check && e.Outcome == outcome {
				return e.Detail
			}
		}
	}
	return ""
}

// Nearest returns the evidence against an unrelated file, from the sampled module that it was
// likeliest meant for: the first of its own kind, library or program, or else the first.
func (m *Matcher) Nearest(binary *program.Binary) (module *Module, evidence []report.Evidence) {
	var nearest *trial
	for _, candidate := range m.Modules {
		t := m.trials[pair{candidate, binary}]
		if t == nil || !t.failed() && t.againstChosen == nil {
			continue
		}
		if nearest == nil || t.sameKind() && !nearest.sameKind() {
			nearest = t
		}
	}
	switch {
	case nearest == nil:
		return nil, nil
	case nearest.againstChosen != nil:
		return nearest.module, nearest.againstChosen
	default:
		return nearest.module, nearest.evidence
	}
}
