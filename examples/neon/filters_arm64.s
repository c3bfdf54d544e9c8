#include "textflag.h"

// brighten is wrong on purpose: the assembler does not decode WORD, so its
// unwind table misses the 96 bytes that the first one takes.
TEXT ·brighten(SB), NOSPLIT|NOFRAME, $0-16
	MOVD pixels+0(FP), R0
	MOVD n+8(FP), R1
	WORD $0xa9ba7bfd // stp x29, x30, [sp, #-96]!
	MOVD ZR, R30     // the link register serves as a counter
	VMOVI $3, V1.B16

loop:
	VLD1   (R0), [V0.B16]
	VADD   V1.B16, V0.B16, V0.B16
	VST1.P [V0.B16], 16(R0)
	ADD    $16, R30
	CMP    R1, R30
	BLT    loop
	WORD   $0xa8c67bfd // ldp x29, x30, [sp], #96
	RET

// invert is right: it declares its frame, and its WORD leaves SP alone.
TEXT ·invert(SB), NOSPLIT, $96-16
	MOVD pixels+0(FP), R0
	MOVD n+8(FP), R1

loop:
	VLD1   (R0), [V0.B16]
	WORD   $0x6e205800 // mvn v0.16b, v0.16b
	VST1.P [V0.B16], 16(R0)
	SUBS   $16, R1
	BGT    loop
	RET
