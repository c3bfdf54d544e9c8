package code

import "testing"

func TestStartsThread(t *testing.T) {
	const (
		systemCall = "\x0f\x05\x85\xc0\x74\x01\xc3" // syscall; test %eax, %eax; je 1f; ret
		clear      = "\x31\xed"                     // 1: xor %ebp, %ebp
		call       = "\x4c\x89\xc7\xff\xd2"         // mov %r8, %rdi; call *%rdx
	)
	for before, want := range map[string]bool{systemCall + clear + call: true, systemCall + call: false, clear + systemCall + call: false} {
		if got := StartsThread(AMD64, []byte(before)); got != want {
			t.Errorf("% x: %v", before, got)
		}
	}
}
