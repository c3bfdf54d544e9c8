package elf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

func TestEveryCutIsNoticed(t *testing.T) {
	for _, name := range []string{
		"amd64/chain", "amd64/libapply.so", "amd64/chain.debug", "amd64/common5", "dwp/chain.dwp",
		"fixed-dwarf4/chain", "arm64/chain", "arm/chain", "go1.19.9/gochain.xz",
	} {
		data := fixture.Bytes(t, name)
		if whole, err := Open(platform.Bytes(name, data)); err != nil || whole.Truncated || whole.Damage != nil {
			t.Fatalf("%s is whole, but opens as %+v, %v", name, whole, err)
		}
		// Go pads its files with zeros that no header describes.
		for size := len(bytes.TrimRight(data, "\x00")) - 1; size > 0; size = size * 9 / 10 {
			file, err := Open(platform.Bytes(name, data[:size]))
			if err == nil && file.Truncated {
				err = file.Damage
			}
			if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("cut short at %d.", size)) {
				t.Errorf("%s cut to %d bytes: %v", name, size, err)
			}
		}
	}
}

func TestAFileStrippedOfSectionHeadersIsWhole(t *testing.T) {
	data := slices.Clone(fixture.Bytes(t, "amd64/chain"))
	binary.LittleEndian.PutUint64(data[0x28:], 0) // e_shoff
	binary.LittleEndian.PutUint32(data[0x3c:], 0) // e_shnum and e_shstrndx
	file, err := Open(platform.Bytes("chain", data))
	if err != nil {
		t.Fatal(err)
	}
	last := file.Segments[len(file.Segments)-1]
	end := last.Offset + last.FileSize
	for size, want := range map[uint64]bool{end: false, end - 1: true} {
		if file, err := Open(platform.Bytes("chain", data[:size])); err != nil || file.Truncated != want {
			t.Errorf("with %d of its segments' %d bytes: %v, %+v", size, end, err, file)
		}
	}
}
