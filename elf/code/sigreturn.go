package code

import (
	"bytes"
	"slices"
)

// sigreturns load the number of Linux's sigreturn or rt_sigreturn and trap.
var sigreturns = map[Mode][][]byte{
	AMD64: {{0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05}, {0xb8, 15, 0, 0, 0, 0x0f, 0x05}},
	ARM64: {{0x68, 0x11, 0x80, 0xd2, 1, 0, 0, 0xd4}},
	ARM:   {{119, 0x70, 0xa0, 0xe3, 0, 0, 0, 0xef}, {173, 0x70, 0xa0, 0xe3, 0, 0, 0, 0xef}},
	Thumb: {{119, 0x27, 0, 0xdf}, {173, 0x27, 0, 0xdf}, {0x4f, 0xf0, 119, 7, 0, 0xdf}, {0x4f, 0xf0, 173, 7, 0, 0xdf}},
}

// SigreturnLen is how many bytes StartsSigreturn wants.
const SigreturnLen = 9

// StartsSigreturn tells whether code starts with the trampoline that a signal handler returns to.
func StartsSigreturn(mode Mode, code []byte) bool {
	return slices.ContainsFunc(sigreturns[mode], func(pattern []byte) bool { return bytes.HasPrefix(code, pattern) })
}
