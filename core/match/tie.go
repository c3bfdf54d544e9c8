package match

import (
	"trueflame/core/report"
	"trueflame/elf/debuginfo"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// tie tells whether other is a debug file, or another copy, of the build that binary is.
// The outcome is silent where nothing but their layouts agree.
func tie(job *platform.Job, binary, other *program.Binary) (report.Evidence, error) {
	bothHaveIDs := binary.BuildID != "" && other.BuildID != ""
	bothHaveSections := binary.HasSections() && other.HasSections()
	switch {
	case bothHaveIDs && binary.BuildID != other.BuildID:
		return evidence(checkBuildID, report.Fails, "Its build ID is %s, but %s has %s.", other.BuildID, binary.Name, binary.BuildID), nil
	case bothHaveSections && !binary.SameSections(other.File) && !other.SameSections(binary.File):
		return evidence(checkLayout, report.Fails, "Its sections have other addresses or sizes than those of %s.", binary.Name), nil
	case bothHaveIDs && !constantID(binary):
		return evidence(checkBuildID, report.Holds, "It has the build ID of %s, %s.", binary.Name, binary.BuildID), nil
	case !bothHaveSections && binary.TextEnd() != other.TextEnd():
		return evidence(checkLayout, report.Fails, "Its code ends at %#x, but that of %s at %#x.", other.TextEnd(), binary.Name, binary.TextEnd()), nil
	case binary.DebugLink != "" && !other.Truncated:
		sum, err := other.Checksum(job)
		if err != nil {
			return report.Evidence{}, err
		}
		if sum == binary.DebugLinkCRC {
			return evidence(checkLink, report.Holds, "Its CRC is %#08x, as the .gnu_debuglink of %s asks.", sum, binary.Name), nil
		}
		if other.DebugOnly {
			return evidence(checkLink, report.Fails, "Its CRC is %#08x, but the .gnu_debuglink of %s asks for %#08x.", sum, binary.Name, binary.DebugLinkCRC), nil
		}
	}
	if binary.Truncated || other.Truncated {
		return cannotTie(binary, other), nil
	}
	return evidence(checkLink, report.Silent, "Its sections agree with those of %s, but no build ID or .gnu_debuglink ties them.", binary.Name), nil
}

// findPartner returns a binary's debug file, or a debug file's binary, or nil. The two are judged as one:
// the binary has the code, and the debug file says where its functions are. An equal build ID needs neither.
func (t *trial) findPartner(job *platform.Job, others []*program.Binary) (*program.Binary, error) {
	if t.sameID {
		return nil, nil
	}
	for _, other := range others {
		binary, debug := t.binary, other
		if binary.DebugOnly {
			binary, debug = debug, binary
		}
		if !binary.HasCode() || !debug.DebugOnly || debug.Truncated {
			continue
		}
		e, err := tie(job, binary, debug)
		if err != nil || e.Outcome == report.Holds {
			return other, err
		}
	}
	return nil, nil
}

// cannotTie is the evidence where truncation may have taken what ties two files.
func cannotTie(binary, other *program.Binary) report.Evidence {
	if other.Truncated {
		return evidence(checkLink, report.Silent, "It is truncated, and too little is left to tell whether it belongs with %s.", binary.Name)
	}
	return evidence(checkLink, report.Silent, "%s is truncated, and too little is left to tell whether this file belongs with it.", binary.Name)
}

// supplementTie tells whether a dwz multifile or split DWARF belongs with a file.
func supplementTie(job *platform.Job, binary, supplement *program.Binary) (report.Evidence, error) {
	e := multifileTie(binary, supplement)
	if debuginfo.IsSplit(supplement.File) {
		var err error
		e, err = splitTie(job, binary, supplement)
		if err != nil {
			return e, err
		}
	}
	if e.Outcome == report.Fails && (binary.Truncated || supplement.Truncated) {
		return cannotTie(binary, supplement), nil
	}
	return e, nil
}

func multifileTie(binary, multifile *program.Binary) report.Evidence {
	if multifile.BuildID == "" || multifile.BuildID != binary.AltBuildID {
		return evidence(checkLink, report.Fails, "The DWARF of %s does not refer to it.", binary.Name)
	}
	return evidence(checkLink, report.Holds, "It is the dwz multifile %s that the DWARF of %s refers to.", multifile.BuildID, binary.Name)
}

func splitTie(job *platform.Job, binary, split *program.Binary) (report.Evidence, error) {
	skeletons, err := binary.DWARF(job)
	if err != nil {
		return report.Evidence{}, err
	}
	units, err := split.DWARF(job)
	if err != nil {
		return report.Evidence{}, err
	}
	shared, total := skeletons.Shared(units)
	if shared == 0 {
		return evidence(checkLink, report.Fails, "None of its %s has an ID that %s asks for.", report.Plural(total, "split unit"), binary.Name), nil
	}
	return evidence(checkLink, report.Holds, "%d of its %s have the IDs that %s asks for.", shared, report.Plural(total, "split unit"), binary.Name), nil
}
