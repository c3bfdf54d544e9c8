package debuginfo

import (
	"path"
	"strings"
)

// Content types of a DWARF 5 directory or file entry.
const (
	contentPath      = 1
	contentDirectory = 2
)

// lineTable is the header of a unit's line program.
type lineTable struct {
	encoding
	program cursor
	// The standard calls these minimum_instruction_length, line_range, opcode_base, line_base and standard_opcode_lengths.
	minLength, lineRange, opcodeBase uint8
	lineBase                         int8
	operandCounts                    []byte

	compDir     []byte
	directories []fileEntry
	files       []fileEntry
}

type fileEntry struct {
	name      []byte
	directory uint64
	// path is made when first asked for.
	path string
}

// readLineTable returns nil if the unit has no line program or a damaged one.
func readLineTable(u *unit, alt *Data) *lineTable {
	list := u.root[slotStmtList]
	if !list.present() {
		return nil
	}
	c := cursorAt(u.sections.line, list.bits)
	t := &lineTable{encoding: u.encoding, compDir: u.text(u.root[slotCompDir], u.sections.info, alt)}
	var end int
	end, t.offsetSize = c.initialLength()
	c.data = c.data[:min(end, len(c.data))]
	t.version = int(c.fixed(2))
	if t.version >= 5 {
		c.skip(2) // the sizes of addresses and segments
	}
	headerLength := c.fixed(t.offsetSize)
	t.program = c
	t.program.skip(headerLength)
	t.minLength = c.u8()
	if t.version >= 4 {
		c.skip(1) // operations per instruction, for VLIW machines
	}
	c.skip(1) // default_is_stmt
	t.lineBase = int8(c.u8())
	t.lineRange = c.u8()
	t.opcodeBase = c.u8()
	for range max(t.opcodeBase, 1) - 1 {
		t.operandCounts = append(t.operandCounts, c.u8())
	}
	if t.version >= 5 {
		t.directories = t.readEntries(&c, u, alt)
		t.files = t.readEntries(&c, u, alt)
	} else {
		t.readOldEntries(&c)
	}
	if c.overran() || t.lineRange == 0 || t.opcodeBase == 0 {
		u.data.damaged()
		return nil
	}
	return t
}

// readEntries reads a list of DWARF 5, which starts by saying what fields its entries have.
func (t *lineTable) readEntries(c *cursor, u *unit, alt *Data) []fileEntry {
	type field struct {
		content uint64
		form    form
	}
	fields := make([]field, c.u8())
	for i := range fields {
		fields[i] = field{content: c.uleb(), form: form(c.uleb())}
	}
	var entries []fileEntry
	for count := c.uleb(); count > 0 && c.more(); count-- {
		start := c.pos
		var e fileEntry
		for _, f := range fields {
			v := t.read(c, f.form)
			switch f.content {
			case contentPath:
				e.name = u.text(v, c.data, alt)
			case contentDirectory:
				e.directory = v.bits
			}
		}
		entries = append(entries, e)
		if c.pos <= start {
			break // entries that take up no bytes could be claimed without end
		}
	}
	return entries
}

// readOldEntries reads the lists of DWARF 4 and earlier, which count from 1.
func (t *lineTable) readOldEntries(c *cursor) {
	t.directories, t.files = make([]fileEntry, 1), make([]fileEntry, 1)
	for name := c.cstring(); len(name) > 0; name = c.cstring() {
		t.directories = append(t.directories, fileEntry{name: name})
	}
	for name := c.cstring(); len(name) > 0; name = c.cstring() {
		t.files = append(t.files, fileEntry{name: name, directory: c.uleb()})
		c.uleb() // time
		c.uleb() // size
	}
}

func (t *lineTable) path(index uint64) string {
	if t == nil || index >= uint64(len(t.files)) || len(t.files[index].name) == 0 {
		return ""
	}
	f := &t.files[index]
	if f.path == "" {
		f.path = string(f.name)
		if f.directory < uint64(len(t.directories)) {
			f.path = under(t.directories[f.directory].name, f.path)
		}
		if t.version < 5 || f.directory != 0 { // from DWARF 5, directory 0 is the compiler's
			f.path = under(t.compDir, f.path)
		}
	}
	return f.path
}

func under(directory []byte, name string) string {
	if strings.HasPrefix(name, "/") {
		return path.Clean(name)
	}
	return path.Join(string(directory), name)
}
