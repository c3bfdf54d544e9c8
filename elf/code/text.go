package code

import (
	"fmt"
	"strings"

	"golang.org/x/arch/arm/armasm"
	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"
)

// Text returns an instruction in objdump's syntax, or "" for Thumb and for what is not known.
func Text(mode Mode, addr uint64, code []byte) string {
	var text string
	switch mode {
	case AMD64:
		if name, length := missingFromX86asm(code); length > 0 {
			return name
		}
		if inst, ok := decodeX86(code); ok {
			text = x86asm.GNUSyntax(inst, addr, nil)
		}
	case ARM64:
		if inst, err := arm64asm.Decode(code); err == nil {
			text = arm64asm.GNUSyntax(inst)
		}
	case ARM:
		if inst, err := armasm.Decode(code, armasm.ModeARM); err == nil {
			text = armasm.GNUSyntax(inst)
		}
	case Thumb:
	}
	// The ARM printers give branch targets relative to the instruction.
	if i := Decode(mode, addr, code); i.Target != 0 {
		if at := strings.LastIndex(text, " ."); at >= 0 {
			text = fmt.Sprintf("%s %#x", text[:at], i.Target)
		}
	}
	return strings.TrimSpace(text)
}
