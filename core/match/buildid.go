package match

import (
	"encoding/hex"
	"strings"

	"trueflame/core/report"
	"trueflame/elf/program"
)

// CleanBuildID returns a recorded build ID without a trailing NUL, or "" if it is all zeros.
func CleanBuildID(recorded string) string {
	id := strings.TrimSpace(strings.TrimRight(recorded, "\x00"))
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

func isHex(id string) bool { return strings.Trim(strings.ToLower(id), "0123456789abcdef") == "" }

// sameGNU ignores zero padding, which perf and simpleperf add, and the cut to 20 bytes that perf makes.
func sameGNU(recorded, own string) bool {
	const perfLength = 40
	if len(recorded) == perfLength && len(own) > perfLength {
		own = own[:perfLength]
	}
	return own != "" && strings.EqualFold(strings.TrimRight(recorded, "0"), strings.TrimRight(own, "0"))
}

// goID returns a recorded ID as Go would write it, or "" if it is a GNU one. Parca wrote Go's in hexadecimal.
func goID(recorded string) string {
	if !isHex(recorded) {
		return recorded
	}
	decoded, _ := hex.DecodeString(recorded) // what is not whole bytes gives no Go ID
	id := CleanBuildID(string(decoded))
	// Go's ID is hashes in URL-safe base 64, with slashes between. The bytes of a GNU one are random.
	const hashLength, alphabet = 20, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_/"
	if len(id) < 2*hashLength || strings.Trim(id, alphabet) != "" || !strings.Contains(id, "/") {
		return ""
	}
	return id
}

func hasID(b *program.Binary, recorded string) bool {
	if recorded == "" {
		return false
	}
	decoded, _ := hex.DecodeString(recorded) // Parca wrote Go build IDs in hexadecimal
	sameGo := b.GoBuildID != "" && (recorded == b.GoBuildID || CleanBuildID(string(decoded)) == b.GoBuildID)
	return sameGo || sameGNU(recorded, b.BuildID)
}

// constantID tells whether a Go binary's ID was set by hand, as Bazel's "redacted"
// is. Go derives the GNU ID from it, so neither says anything about the content.
func constantID(b *program.Binary) bool {
	return b.GoBuildID != "" && !strings.Contains(b.GoBuildID, "/")
}

func (t *trial) checkBuildID() {
	file := t.binary
	recorded := CleanBuildID(t.module.BuildID)
	own := file.BuildID
	t.claimsID = hasID(file, recorded)
	if id := goID(recorded); id != "" {
		recorded, own = id, file.GoBuildID
	}
	switch {
	case t.claimsID && constantID(file):
		t.note(checkBuildID, report.Silent, "Both have the build ID %s, but it comes from the constant %q, which other programs share.", recorded, file.GoBuildID)
	case t.claimsID:
		t.sameID = true
		t.note(checkBuildID, report.Holds, "Both have the build ID %s.", recorded)
	case recorded == "":
		t.note(checkBuildID, report.Silent, "The profile records no build ID for this mapping.")
	case own == "" && file.Truncated:
		t.note(checkBuildID, report.Silent, "The profile records the build ID %s, but none is found in what is left of this truncated file.", recorded)
	case own == "":
		t.note(checkBuildID, report.Silent, "The profile records the build ID %s, but this file has none.", recorded)
	default:
		t.note(checkBuildID, report.Fails, "Its build ID is %s, but the profile records %s.", own, recorded)
	}
}
