package code

import (
	"encoding/binary"
	"testing"
)

func TestLinkUseOf(t *testing.T) {
	for _, c := range []struct {
		text string
		word uint32
		want LinkUse
	}{
		{"ret", 0xd65f03c0, LinkIsReturn},
		{"retaa", 0xd65f0bff, LinkIsReturn},
		{"retab", 0xd65f0fff, LinkIsReturn},
		{"paciasp", 0xd503233f, LinkIsReturn},
		{"pacibsp", 0xd503237f, LinkIsReturn},
		{"stp x29, x30, [sp, #-32]!", 0xa9be7bfd, LinkIsReturn},
		{"stp x29, x30, [sp, #64]", 0xa9047bfd, LinkIsReturn},
		{"str x30, [sp, #-16]!", 0xf81f0ffe, LinkIsReturn},
		{"str x30, [sp, #24]", 0xf9000ffe, LinkUntouched},
		{"ret x1", 0xd65f0020, LinkUntouched},
		{"autiasp", 0xd50323bf, LinkUntouched},
		{"add x0, x30, #1", 0x910007c0, LinkUntouched},
		{"ldp x29, x30, [sp], #32", 0xa8c27bfd, LinkUnknown},
		{"ldr x30, [sp], #16", 0xf84107fe, LinkUnknown},
		{"mov w30, #1", 0x5280003e, LinkUnknown},
		{"bl .", 0x94000000, LinkUnknown},
		{"blr x2", 0xd63f0040, LinkUnknown},
	} {
		if got := LinkUseOf(ARM64, binary.LittleEndian.AppendUint32(nil, c.word)); got != c.want {
			t.Errorf("%s: got %d, want %d", c.text, got, c.want)
		}
	}
}
