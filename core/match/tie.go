package match

import (
	"fmt"

	"trueflame/core/report"
	"trueflame/elf/debuginfo"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

func evidence(check string, outcome report.Outcome, format string, args ...any) report.Evidence {
	return report.Evidence{Check: check, Outcome: outcome, Detail: fmt.Sprintf(format, args...)}
}

// tie tells whether other is a debug file, or another copy, of the build that binary is.
// The outcome is silent where only their sections agree.
func tie(job *platform.Job, binary, other *program.Binary) (report.Evidence, error) {
	switch {
	case binary.BuildID != other.BuildID && binary.BuildID != "" && other.BuildID != "":
		return evidence(checkBuildID, report.Fails, "Its build ID is %s, but %s has %s.", other.BuildID, binary.Name, binary.BuildID), nil
	case !binary.SameSections(other.File) && !other.SameSections(binary.File) && binary.HasSections() && other.HasSections():
		return evidence(checkLayout, report.Fails, "Its sections have other addresses or sizes than those of %s.", binary.Name), nil
	case binary.BuildID == other.BuildID && binary.BuildID != "" && !constantID(binary):
		return evidence(checkBuildID, report.Holds, "It has the build ID of %s, %s.", binary.Name, binary.BuildID), nil
	case binary.DebugLink != "":
		sum, err := other.Checksum(job)
		if sum == binary.DebugLinkCRC {
			return evidence(checkLink, report.Holds, "Its CRC is %#08x, as the .gnu_debuglink of %s asks.", sum, binary.Name), err
		}
		if other.DebugOnly {
			return evidence(checkLink, report.Fails, "Its CRC is %#08x, but the .gnu_debuglink of %s asks for %#08x.", sum, binary.Name, binary.DebugLinkCRC), err
		}
	}
	return evidence(checkLink, report.Silent, "Its sections agree with those of %s, but no build ID or .gnu_debuglink ties them.", binary.Name), nil
}

// supplementTie tells whether a dwz multifile or split DWARF belongs with a file.
func supplementTie(job *platform.Job, binary, supplement *program.Binary) (report.Evidence, error) {
	if !debuginfo.IsSplit(supplement.File) {
		if supplement.BuildID == "" || supplement.BuildID != binary.AltBuildID {
			return evidence(checkLink, report.Fails, "The DWARF of %s does not refer to it.", binary.Name), nil
		}
		return evidence(checkLink, report.Holds, "It is the dwz multifile %s that the DWARF of %s refers to.", supplement.BuildID, binary.Name), nil
	}
	skeletons, err := binary.DWARF(job)
	if err != nil {
		return report.Evidence{}, err
	}
	split, err := supplement.DWARF(job)
	if err != nil {
		return report.Evidence{}, err
	}
	shared, total := skeletons.Shared(split)
	if shared == 0 {
		return evidence(checkLink, report.Fails, "None of its %s has an ID that %s asks for.", plural(total, "split unit"), binary.Name), nil
	}
	return evidence(checkLink, report.Holds, "%d of its %s have the IDs that %s asks for.", shared, plural(total, "split unit"), binary.Name), nil
}
