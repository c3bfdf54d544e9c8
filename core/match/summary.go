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
	switch j.Verdict {
	case report.Verified:
		return fmt.Sprintf("%s belongs to %s. %s", name, module, j.deciding(report.Holds, checkLink, checkBuildID, checkCalls, checkNames))
	case report.Consistent:
		return fmt.Sprintf("%s fits %s, but there is too little evidence to be sure that it is the same build.", name, module)
	default:
		what, wanted := "binary that was", "the build that was running"
		if !j.Binary.HasCode() {
			what = "debug file of what was"
		}
		if j.Module.Path != "" {
			wanted = "the build that ran as " + module
		}
		reason := j.deciding(report.Fails, checkArch, checkBuildID, checkLink, checkLayout, checkNames, checkCalls)
		return fmt.Sprintf("%s is not the %s profiled. %s Look for %s.", name, what, reason, wanted)
	}
}

// deciding returns the detail of the first of the checks that has an outcome.
func (j *Judgement) deciding(outcome report.Outcome, checks ...string) string {
	for _, check := range checks {
		for _, e := range j.Evidence {
			if e.Check == check && e.Outcome == outcome {
				return e.Detail
			}
		}
	}
	return ""
}

// Nearest returns the evidence against an unrelated file, from the sampled module that it was likeliest meant for.
func (m *Matcher) Nearest(binary *program.Binary) (module *Module, evidence []report.Evidence) {
	for _, candidate := range m.Modules {
		t := m.trials[pair{candidate, binary}]
		if t == nil || t.failure() == nil && t.againstChosen == nil {
			continue
		}
		if module == nil || module.isLibrary() != binary.Library && candidate.isLibrary() == binary.Library {
			if module, evidence = candidate, t.againstChosen; evidence == nil {
				evidence = t.evidence
			}
		}
	}
	return module, evidence
}
