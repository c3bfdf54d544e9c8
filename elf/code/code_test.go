package code

import (
	"encoding/hex"
	"strings"
	"testing"
)

// The encodings below were checked with llvm-mc.
func bytesOf(text string) []byte {
	data, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	return data
}

func TestCallsBefore(t *testing.T) {
	const ret, indirect, none = 0x1000, 1, 0
	for _, c := range []struct {
		mode   Mode
		before string
		want   uint64
	}{
		{AMD64, "e8 10 00 00 00", 0x1010},
		{AMD64, "41 ff d4", indirect},             // call *%r12
		{AMD64, "ff 54 24 08", indirect},          // call *8(%rsp)
		{AMD64, "ff 15 00 10 00 00", indirect},    // call *0x1000(%rip)
		{AMD64, "ff 14 c5 00 10 00 00", indirect}, // call *0x1000(,%rax,8)
		{AMD64, "ff e0", none},                    // jmp *%rax
		{AMD64, "e8 10 00 00 00 90", none},
		{ARM64, "ff ff ff 97", 0xff8},
		{ARM64, "20 00 3f d6", indirect}, // blr x1
		{ARM64, "22 08 3f d7", indirect}, // blraa x1, x2
		{ARM64, "20 00 1f d6", none},     // br x1
		{ARM, "01 00 00 eb", 0x1008},
		{ARM, "01 00 00 fb", 0x100a},               // blx to Thumb
		{ARM, "0f e0 a0 e1 13 ff 2f e1", indirect}, // mov lr, pc; bx r3
		{ARM, "00 00 a0 e1 13 ff 2f e1", none},
		{Thumb, "ff f7 fe ff", 0xffc},
		{Thumb, "00 f0 08 e8", 0x1010}, // blx to ARM
		{Thumb, "98 47", indirect},     // blx r3
		{Thumb, "ff f7 fe bf", none},   // b.w
	} {
		got := uint64(none)
		for _, call := range CallsBefore(c.mode, ret, bytesOf(c.before)) {
			if got = call.Target; call.Indirect {
				got = indirect
			}
		}
		if got != c.want {
			t.Errorf("%s: %#x, want %#x", c.before, got, c.want)
		}
	}
}

func TestLengthsThatX86asmGetsWrong(t *testing.T) {
	for _, text := range []string{"f3 0f 1e fa", "c5 f8 77", "c5 fc 77", "66 48 0f 38 f6 de", "f3 4c 0f 38 f6 44 24 08"} {
		want := bytesOf(text)
		if i := Decode(AMD64, 0, append(want, 0x48, 0x89, 0xc3)); i.Len != len(want) || i.Flow != Next {
			t.Errorf("%s: %+v", text, i)
		}
	}
}

func TestStackWrites(t *testing.T) {
	unknown := StackWrite{Writes: true}
	for _, c := range []struct {
		mode Mode
		code string
		want StackWrite
	}{
		{AMD64, "48 8d 64 24 f0", grows(16)}, // lea -16(%rsp), %rsp
		{AMD64, "48 83 e4 e0", unknown},      // and $-32, %rsp
		{AMD64, "48 39 c4", StackWrite{}},    // cmp %rax, %rsp
		{ARM64, "e8 27 be ad", grows(64)},    // stp q8, q9, [sp, #-64]!
		{ARM64, "e8 27 bf 6d", grows(16)},    // stp d8, d9, [sp, #-16]!
		{ARM64, "fe 07 41 f8", grows(-16)},   // ldr x30, [sp], #16
		{ARM64, "ff 07 40 d1", grows(4096)},  // sub sp, sp, #1, lsl 12
		{ARM64, "e0 73 df 4c", unknown},      // ld1 {v0.16b}, [sp], #16
		{ARM64, "1f 00 00 91", unknown},      // mov sp, x0
		{ARM64, "1f 04 00 f1", StackWrite{}}, // cmp x0, #1
		{ARM, "f0 40 2d e9", grows(20)},      // push {r4-r7, lr}
		{ARM, "04 e0 9d e4", grows(-4)},      // ldr lr, [sp], #4
		{ARM, "f8 40 6d e1", grows(8)},       // strd r4, r5, [sp, #-8]!
		{ARM, "00 d0 a0 e1", unknown},        // mov sp, r0
		{ARM, "04 00 8d e5", StackWrite{}},   // str r0, [sp, #4]
	} {
		if got := StackWriteOf(c.mode, bytesOf(c.code)); got != c.want {
			t.Errorf("%s: %+v, want %+v", c.code, got, c.want)
		}
	}
}

func TestWritesToR28(t *testing.T) {
	for code, want := range map[string]bool{
		"1c 04 00 91": true,  // add x28, x0, #1
		"3c 00 80 52": true,  // mov w28, #1
		"80 87 40 f8": true,  // ldr x0, [x28], #8
		"3c 00 20 f8": true,  // ldadd x0, x28, [x1]
		"20 7c 1c c8": true,  // stxr w28, x0, [x1]
		"1c 00 00 f9": false, // str x28, [x0]
		"80 03 40 f9": false, // ldr x0, [x28]
		"9f 03 00 eb": false, // cmp x28, x0
		"1c 00 c0 3d": false, // ldr q28, [x0]
	} {
		if WritesRegister(ARM64, bytesOf(code), 28) != want {
			t.Errorf("%s: want %v", code, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(uint8(AMD64), bytesOf("62 f1 7d"))
	f.Add(uint8(ARM), bytesOf("01 00 00 eb"))
	f.Fuzz(func(t *testing.T, mode uint8, code []byte) {
		if len(code) == 0 {
			return
		}
		m := Mode(mode % 4)
		i := Decode(m, 0x1000, code)
		if i.Len < 1 || i.Len > len(code) {
			t.Fatalf("length %d of %d", i.Len, len(code))
		}
		Text(m, 0x1000, code[:i.Len])
		CallsBefore(m, 0x1000, code)
		if i.Flow == Next {
			StackWriteOf(m, code[:i.Len])
		}
	})
}

func TestThumbFlow(t *testing.T) {
	for text, want := range map[string]Instruction{
		"70 47":       {Flow: Return},                                  // bx lr
		"04 e0":       {Flow: Jump, Target: 0x100c},                    // b
		"04 d0":       {Flow: Jump, Target: 0x100c, Conditional: true}, // beq
		"08 bb":       {Flow: Jump, Target: 0x1046, Conditional: true}, // cbnz r0
		"df e8 03 f0": {Flow: Jump, Indirect: true},                    // tbb [pc, r3]
		"08 bf":       {Guards: 1},                                     // it eq
		"06 bf":       {Guards: 3},                                     // itte eq
		"00 bf":       {},                                              // nop
	} {
		want.Addr, want.Len, want.TargetMode = 0x1000, len(bytesOf(text)), Thumb
		if got := Decode(Thumb, 0x1000, bytesOf(text)); got != want {
			t.Errorf("%s: %+v, want %+v", text, got, want)
		}
	}
}
