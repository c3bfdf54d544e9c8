package pclntab

import (
	"trueflame/internal/platform"
)

// module is what the table needs from runtime.moduledata.
//
// That struct changes between releases with no change of the table's magic number, and the
// version that a binary states may be missing or a fork's. So no word is believed for its
// position. Each is taken only if the table bears it out.
type module struct {
	// text is runtime.text, which an external linker does not put at the start of .text.
	text uint64
	// funcData is the symbol go:func.*, which funcdata offsets count from.
	funcData uint64
	// sections is set where a very large binary has its text in several parts.
	sections []textSection
}

// textSection says that the text offsets from start to end lie at addr.
type textSection struct{ start, end, addr uint64 }

const (
	// moduleWords is how much of moduledata is searched. What is needed ends at word 47 in Go 1.27.
	moduleWords     = 64
	maxTextSections = 1024
)

// usualFuncDataWords are where go:func.* is in Go 1.20 to 1.26, in 1.27, and in 1.18 and 1.19.
// They are tried first, since each wrong word costs a read of the file.
var usualFuncDataWords = []int{40, 43, 38}

func (m *module) textAddr(offset uint32) uint64 {
	at := uint64(offset)
	for i, s := range m.sections {
		isEndOfText := at == s.end && i == len(m.sections)-1
		if at >= s.start && (at < s.end || isEndOfText) {
			return s.addr + at - s.start
		}
	}
	return m.text + at
}

// findModule looks for moduledata by its first two words, which point at the
// table's header and at its names. It returns moduleWords words, or nil.
func (t *Table) findModule(job *platform.Job, header, names uint64) ([]uint64, error) {
	type place struct{ addr, size uint64 }
	var places []place // the likeliest first
	for _, name := range []string{".go.module", ".noptrdata"} {
		if addr, size := t.file.SectionRange(name); size > 0 {
			places = append(places, place{addr, size})
		}
	}
	for _, s := range t.file.Segments {
		pad := -s.Addr % uint64(t.word) // up to the first whole word
		if s.Writable && s.FileSize > pad {
			places = append(places, place{s.Addr + pad, s.FileSize - pad})
		}
	}
	for _, p := range places {
		data, err := t.file.ReadRelocated(job, p.addr, p.size)
		if err != nil {
			return nil, err
		}
		for at := 0; at+moduleWords*t.word <= len(data); at += t.word {
			if t.wordAt(data, at) != header || t.wordAt(data, at+t.word) != names {
				continue
			}
			words := make([]uint64, moduleWords)
			for i := range words {
				words[i] = t.wordAt(data, at+i*t.word)
			}
			return words, nil
		}
	}
	return nil, nil
}

// placeText finds where the functions lie, by the test that the runtime makes when it starts:
// of the adjacent words minpc, maxpc and text, the first two are the ends of the table's index.
func (t *Table) placeText(job *platform.Job, words []uint64) (bool, error) {
	for i := range len(words) - 2 {
		minPC, maxPC := words[i], words[i+1]
		t.module = module{text: words[i+2]}
		if t.entry(0) != minPC || !t.file.Executable(minPC) {
			continue
		}
		var err error
		t.module.sections, err = t.findTextSections(job, words[i+3:])
		if err != nil {
			return false, err
		}
		if t.entry(t.count) == maxPC {
			return true, nil
		}
	}
	return false, nil
}

// findTextSections reads textsectmap if it has several rows. It is the slice whose first row puts offset 0 at the text.
func (t *Table) findTextSections(job *platform.Job, words []uint64) ([]textSection, error) {
	rowSize := uint64(3 * t.word)
	for i := range len(words) - 2 {
		addr, length, capacity := words[i], words[i+1], words[i+2]
		if length != capacity || length < 2 || length > maxTextSections {
			continue
		}
		rows, err := t.file.ReadRelocated(job, addr, length*rowSize)
		if err != nil {
			return nil, err
		}
		var sections []textSection
		for ; len(rows) > 0; rows = from(rows, rowSize) {
			sections = append(sections, textSection{start: t.wordAt(rows, 0), end: t.wordAt(rows, t.word), addr: t.wordAt(rows, 2*t.word)})
		}
		if len(sections) > 0 && sections[0].start == 0 && sections[0].addr == t.module.text {
			return sections, nil
		}
	}
	return nil, nil
}

// placeTrees finds go:func.*. It is the word from which the functions' offsets lead to their inline trees.
func (t *Table) placeTrees(words []uint64) bool {
	probes := t.treeProbes()
	var candidates []uint64
	for _, i := range usualFuncDataWords {
		candidates = append(candidates, words[i])
	}
	for _, candidate := range append(candidates, words...) {
		t.module.funcData = candidate
		if treesFit(probes) {
			return true
		}
	}
	return false
}
