package program

import (
	goelf "debug/elf"
	"slices"
	"testing"

	"trueflame/internal/fixture"
)

func TestFrameIsSetUpOnOnePathOnly(t *testing.T) {
	// The offsets in wrapped after the set-up and after the restoring of the frame pointer, by objdump. Its loop comes later.
	for name, framed := range map[string][2]uint64{"gaps": {0xe, 0x25}, "gaps-arm64": {0x14, 0x28}} {
		file := fixture.File(t, "audit/"+name)
		p, symbols := load(file), must(must(goelf.NewFile(file)).Symbols())
		f, _ := p.FuncAt(symbols[slices.IndexFunc(symbols, func(s goelf.Symbol) bool { return s.Name == "wrapped" })].Value)
		frames := p.FrameMapOf(f, p.PrologueOf(f))
		for i, raw := range p.Instructions(f) {
			offset, want := i.Addr-f.Start, Frameless
			if offset >= framed[0] && offset < framed[1] {
				want = Framed
			}
			isPadding := string(raw) == "\x0f\x1f\x80\x00\x00\x00\x00"
			if got := frames.At(i.Addr); got != want && !isPadding {
				t.Errorf("%s: state %d at wrapped+%#x, want %d", name, got, offset, want)
			}
		}
	}
}
