package match

import (
	"slices"

	"trueflame/elf/program"
)

// distinctiveSize is how much code it takes for two files to be unlikely to fill the same number of pages.
const distinctiveSize = 256 << 10

// fitting returns the trials that nothing contradicts, less those where the file fits by
// chance. That is common, since small libraries all have the same page-rounded layout.
func fitting(trials []*trial) map[*trial]bool {
	byBinary := map[*program.Binary][]*trial{}
	for _, t := range trials {
		byBinary[t.binary] = append(byBinary[t.binary], t)
	}
	fits := map[*trial]bool{}
	for _, t := range trials {
		switch {
		case t.failed():
		case t.wellSupported(), t.sameID, t.named():
			fits[t] = true
		default:
			fits[t] = t.tally.contradictions() == 0 && !t.isFarFetched() && !t.belongsElsewhere(byBinary[t.binary])
		}
	}
	return fits
}

// isFarFetched tells whether nothing at all suggests the file for a module of another name.
func (t *trial) isFarFetched() bool {
	unsampled := len(t.module.Locations) == 0
	anonymousMemory := t.module.Path == "" && !t.module.Main
	// A debug file has lost what tells a library with an interpreter, such as libc, from a program.
	onlyLooksOtherKind := t.binary.DebugOnly && t.binary.TextEnd()-t.binary.TextStart() >= distinctiveSize
	return t.thin() && (unsampled || anonymousMemory || !t.sameKind() && !onlyLooksOtherKind)
}

// belongsElsewhere tells whether another of the same file's trials is a better reason for it to be here.
func (t *trial) belongsElsewhere(sameFile []*trial) bool {
	return slices.ContainsFunc(sameFile, func(other *trial) bool {
		if other == t {
			return false
		}
		if t.thin() && (other.claimsID || other.named()) {
			return true
		}
		isPlausible := !other.failed() && len(other.module.Locations) > 0 && other.sameKind()
		return isPlausible && compare(other, t) <= 0
	})
}
