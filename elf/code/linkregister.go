package code

// LinkUse is what an instruction shows about the link register.
type LinkUse uint8

const (
	// LinkUntouched shows nothing.
	LinkUntouched LinkUse = iota
	// LinkIsReturn takes the register for the function's return address: to return, or to save it.
	LinkIsReturn
	// LinkUnknown overwrites the register, or is of an instruction set where it is not followed.
	LinkUnknown
)

// LinkUseOf examines one whole instruction.
func LinkUseOf(mode Mode, code []byte) LinkUse {
	const linkRegister = 30
	if mode != ARM64 || len(code) < 4 {
		return LinkUnknown
	}
	switch w := word(code); {
	case w == 0xd65f03c0, w&^0x400 == 0xd65f0bff, // RET; RETAA, RETAB
		w&^0x40 == 0xd503233f,      // PACIASP, PACIBSP
		w&0xff407fff == 0xa9007bfd, // STP X29, X30, [SP, #n], with or without write-back
		w&0xffe00fff == 0xf8000ffe: // STR X30, [SP, #n]!
		return LinkIsReturn
	case decodeARM64(0, code).Flow == Call, writesRegisterARM64(code, linkRegister):
		return LinkUnknown
	}
	return LinkUntouched
}
