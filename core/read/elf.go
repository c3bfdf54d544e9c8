package read

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/report"
	"trueflame/elf/arch"
)

const elfHeaderSize = 64

func isELF(head []byte) bool { return lines.HasPrefix(head, elf.ELFMAG) }

func (o *opener) binary(c content, head []byte) ([]Item, error) {
	if err := checkELF(head); err != nil {
		return nil, err
	}
	return o.keep(c, report.KindBinary)
}

func checkELF(head []byte) error {
	if len(head) < elfHeaderSize {
		return build.Truncated("it ends after %d bytes, within its ELF header", len(head))
	}
	var order binary.ByteOrder = binary.LittleEndian
	bigEndian := elf.Data(head[elf.EI_DATA]) == elf.ELFDATA2MSB
	if bigEndian {
		order = binary.BigEndian
	}
	kind := elf.Type(order.Uint16(head[elf.EI_NIDENT:]))
	machine := elf.Machine(order.Uint16(head[elf.EI_NIDENT+2:]))
	if kind == elf.ET_CORE {
		return foreign{error: errors.New("it is a core dump, not a profile or a binary. Open the program that crashed and a profile of it; a debugger such as gdb reads the dump"), telling: true}
	}
	wide := elf.Class(head[elf.EI_CLASS]) == elf.ELFCLASS64
	known := arch.OfMachine(machine)
	name := strings.TrimPrefix(machine.String(), "EM_")
	switch {
	case known == nil:
		// The name says enough.
	case bigEndian:
		name += ", big-endian"
	case wide != (known.WordSize == 8):
		name += ", with an unusual word size"
	default:
		return nil
	}
	return foreign{error: fmt.Errorf("it is an ELF file for an unsupported architecture (%s); %s are supported. %s", name, arch.Names(), nameElsewhere), telling: true}
}
