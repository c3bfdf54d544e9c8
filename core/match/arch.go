package match

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/elf"
)

// archClues are parts of mapping paths that only one architecture has.
var archClues = map[string][]string{
	elf.AMD64: {"[vsyscall]", "/ld-linux-x86-64.so", "/ld-musl-x86_64.so", "/lib/x86_64-linux-"},
	elf.ARM64: {"/ld-linux-aarch64.so", "/ld-musl-aarch64.so", "/lib/aarch64-linux-"},
	elf.ARM:   {"[vectors]", "[sigpage]", "/ld-linux-armhf.so", "/ld-musl-arm", "/lib/arm-linux-"},
}

// architecturesOf returns the architectures that a profile shows, each with the reason.
func architecturesOf(p *table.Profile) map[string]string {
	seen := map[string]string{}
	if p.Producer.Arch != "" {
		seen[p.Producer.Arch] = "its header says so"
	}
	for i := range p.Mappings {
		for arch, clues := range archClues {
			path := p.Mappings[i].Path
			if seen[arch] == "" && slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(path, clue) }) {
				seen[arch] = "it maps " + path
			}
		}
	}
	for _, f := range p.Symbols.Functions {
		for arch := range archClues {
			if strings.HasSuffix(f.File, ".s") && seen[arch] == "" && strings.HasSuffix(f.File, "_"+arch+".s") {
				seen[arch] = "it has frames in " + f.File
			}
		}
	}
	return seen
}

func (t *trial) checkArchitecture() {
	file, p := t.binary, t.matcher.Profile
	bits, seen := 8*file.WordSize, t.matcher.architectures
	// A 64-bit kernel runs 32-bit programs too.
	ofKernel := p.Producer.ArchOfKernel
	switch word := p.Producer.WordSize; {
	case word != 0 && word != file.WordSize && !ofKernel:
		t.note(checkArch, report.Fails, "It is a %d-bit %s file, but the profile was written by a %d-bit process.", bits, file.Arch, 8*word)
	case file.WordSize == 4 && !t.module.Unbounded() && t.module.Limit > 1<<32:
		t.note(checkArch, report.Fails, "It is a 32-bit %s file, but the mapping reaches %#x.", file.Arch, t.module.Limit)
	case seen[file.Arch] != "":
		t.note(checkArch, report.Holds, "It is built for %s, like the profile: %s.", file.Arch, seen[file.Arch])
	case len(seen) > 0 && (!ofKernel || file.Arch != elf.ARM || seen[elf.ARM64] == ""):
		other := slices.Sorted(maps.Keys(seen))[0]
		t.note(checkArch, report.Fails, "It is built for %s, but the profile is from %s: %s.", file.Arch, other, seen[other])
	default:
		t.note(checkArch, report.Silent, "It is built for %s. The profile does not name an architecture.", file.Arch)
	}
}

func plural(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", n, noun)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}
