package pclntab

import (
	"trueflame/internal/platform"
)

// module is what the table needs from runtime.moduledata.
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

// Positions in moduledata, in words.
const (
	wordText        = 22
	wordFuncData118 = 38
	wordFuncData120 = 40
	moduleWords     = wordFuncData120 + 4
	maxTextSections = 1024
)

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
// table's header and at its names.
func (t *Table) findModule(job *platform.Job, header, names uint64) (bool, error) {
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
			return false, err
		}
		for at := 0; at+moduleWords*t.word <= len(data); at += t.word {
			if t.wordAt(data, at) == header && t.wordAt(data, at+t.word) == names {
				return true, t.readModule(job, data[at:])
			}
		}
	}
	return false, nil
}

func (t *Table) readModule(job *platform.Job, data []byte) error {
	word := func(i int) uint64 { return t.wordAt(data, i*t.word) }
	funcData := wordFuncData120
	if t.generation == go118 {
		funcData = wordFuncData118
	}
	t.module = module{text: word(wordText), funcData: word(funcData)}
	// textsectmap follows gofunc, from Go 1.26 with one word in between.
	for _, at := range []int{funcData + 1, funcData + 2} {
		count := word(at + 1)
		if count < 2 || count > maxTextSections {
			continue
		}
		rows, err := t.file.ReadRelocated(job, word(at), count*3*uint64(t.word))
		if err != nil {
			return err
		}
		for ; len(rows) > 0; rows = from(rows, uint64(3*t.word)) {
			section := textSection{start: t.wordAt(rows, 0), end: t.wordAt(rows, t.word), addr: t.wordAt(rows, 2*t.word)}
			t.module.sections = append(t.module.sections, section)
		}
		if len(t.module.sections) > 0 && t.module.sections[0].addr == t.module.text {
			break
		}
		t.module.sections = nil
	}
	return nil
}
