package code

import (
	"fmt"
	"strings"

	"golang.org/x/arch/arm/armasm"
	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"
)

// HasText tells whether Text knows the instruction set.
func (m Mode) HasText() bool { return instructionSets[m].text != nil }

// Text returns an instruction in objdump's syntax, or "" for what is not known.
func Text(mode Mode, addr uint64, code []byte) string {
	if !mode.HasText() {
		return ""
	}
	text := instructionSets[mode].text(addr, code)
	// The ARM printers give a branch's target relative to the instruction, as in "bl .+0x40".
	target := Decode(mode, addr, code).Target
	if relative := strings.LastIndex(text, " ."); target != 0 && relative >= 0 {
		text = fmt.Sprintf("%s %#x", text[:relative], target)
	}
	return strings.TrimSpace(text)
}

func textAMD64(addr uint64, code []byte) string {
	if name, length := missingFromX86asm(code); length > 0 {
		return name
	}
	inst, ok := decodeX86(code)
	if !ok {
		return ""
	}
	return x86asm.GNUSyntax(inst, addr, nil)
}

func textARM64(_ uint64, code []byte) string {
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return ""
	}
	return arm64asm.GNUSyntax(inst)
}

func textARM(_ uint64, code []byte) string {
	inst, err := armasm.Decode(code, armasm.ModeARM)
	if err != nil {
		return ""
	}
	return armasm.GNUSyntax(inst)
}
