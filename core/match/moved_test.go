package match

import (
	"testing"

	"trueflame/core/table"
	"trueflame/elf"
	"trueflame/elf/arch"
)

func TestWhichAnonymousCodeWasMoved(t *testing.T) {
	app := func(start, limit, offset uint64) table.Mapping {
		return table.Mapping{Start: start, Limit: limit, Offset: offset, Path: "/bin/app"}
	}
	small, huge := table.Mapping{Start: 0x3000, Limit: 0x4000}, table.Mapping{Start: 2 * hugePage, Limit: 3 * hugePage, Path: "//anon"}
	for name, c := range map[string]struct {
		mappings []table.Mapping
		want     table.Mapping
	}{
		"between two pieces":      {[]table.Mapping{small, app(0x1000, 0x3000, 0x1000), app(0x4000, 0x5000, 0x4000)}, app(0x3000, 0x4000, 0x3000)},
		"merely next to a file":   {[]table.Mapping{small, app(0x4000, 0x5000, 0x4000)}, small},
		"huge, before the rest":   {[]table.Mapping{huge, app(huge.Limit, huge.Limit+0x1000, hugePage)}, app(huge.Start, huge.Limit, 0)},
		"huge, before file start": {[]table.Mapping{huge, app(huge.Limit, huge.Limit+0x1000, 0)}, huge},
		"huge, over the file":     {[]table.Mapping{huge, app(huge.Start-0x1000, huge.Limit+0x1000, 0)}, app(huge.Start, huge.Limit, 0x1000)},
	} {
		if got := withMovedCode(&table.Profile{Mappings: c.mappings}).Mappings[0]; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

// lld puts code a page further into memory than into the file, and a debug file does not say so.
func TestDebugFileFitsTheSecondPieceOfItsCode(t *testing.T) {
	const loaded = 0x50000
	debug := &elf.File{Arch: arch.OfUname("x86_64"), Relocatable: true, DebugOnly: true, Segments: []elf.Segment{
		{MemSize: 0x7bc}, {Addr: 0x2000, MemSize: 0x1160, Executable: true},
	}}
	p := &table.Profile{Mappings: []table.Mapping{
		{Start: loaded + 0x2000, Limit: loaded + 0x3000, Offset: 0x1000, Path: "/bin/app"},
		{Start: loaded + 0x3000, Limit: loaded + 0x4000, Offset: 0x2000, Path: "/bin/app"},
	}}
	if l, fault := bestLayout(debug, p, &p.Mappings[1]); l.bias != loaded || fault != "" {
		t.Errorf("the bias is %#x. %s", l.bias, fault)
	}
}
