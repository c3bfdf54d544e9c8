package match

import (
	"slices"
	"strings"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/elf/arch"
)

// sightings has the architectures that a profile shows, each with the reason, such as "it maps [vsyscall]".
// There are several if the clues disagree, as under an emulator.
type sightings map[*arch.Arch]string

func architecturesOf(p *table.Profile) sightings {
	seen := sightings{}
	for _, a := range arch.All {
		if a.Name == p.Producer.Arch {
			seen[a] = "its header says so"
		} else if path := pathWithClue(p, a); path != "" {
			seen[a] = "it maps " + path
		}
	}
	for _, f := range p.Symbols.Functions {
		if a := arch.OfGoAssembly(f.File); a != nil && seen[a] == "" {
			seen[a] = "it has frames in " + f.File
		}
	}
	return seen
}

// pathWithClue returns the path of the first mapping that points to an architecture, or "".
func pathWithClue(p *table.Profile, a *arch.Arch) string {
	for i := range p.Mappings {
		path := p.Mappings[i].Path
		if slices.ContainsFunc(a.PathClues, func(clue string) bool { return strings.Contains(path, clue) }) {
			return path
		}
	}
	return ""
}

// first returns the first by name, or nil if there is none.
func (s sightings) first() *arch.Arch {
	for _, a := range arch.All {
		if s[a] != "" {
			return a
		}
	}
	return nil
}

// kernelRuns tells whether a kernel of one of the architectures also runs programs of another.
func (s sightings) kernelRuns(program *arch.Arch) bool {
	for kernel := range s {
		if kernel.AlsoRuns == program {
			return true
		}
	}
	return false
}

func (t *trial) checkArchitecture() {
	file, producer, seen := t.binary, t.matcher.Profile.Producer, t.matcher.architectures
	// A 64-bit kernel runs 32-bit programs too, so what is known of the kernel proves less.
	otherWordSize := producer.WordSize != 0 && producer.WordSize != file.WordSize && !producer.ArchOfKernel
	runsUnderKernel := producer.ArchOfKernel && seen.kernelRuns(file.Arch)
	mappedOutOfReach := file.WordSize == 4 && !t.module.Unbounded() && t.module.Limit > 1<<32
	switch {
	case otherWordSize:
		t.note(checkArch, report.Fails, "It is a %d-bit %s file, but the profile was written by a %d-bit process.",
			8*file.WordSize, file.Arch, 8*producer.WordSize)
	case mappedOutOfReach:
		t.note(checkArch, report.Fails, "It is a 32-bit %s file, but the mapping reaches %#x.", file.Arch, t.module.Limit)
	case seen[file.Arch] != "":
		t.note(checkArch, report.Holds, "It is built for %s, like the profile: %s.", file.Arch, seen[file.Arch])
	case len(seen) > 0 && !runsUnderKernel:
		other := seen.first()
		t.note(checkArch, report.Fails, "It is built for %s, but the profile is from %s: %s.", file.Arch, other, seen[other])
	default:
		t.note(checkArch, report.Silent, "It is built for %s. The profile does not name an architecture.", file.Arch)
	}
}
