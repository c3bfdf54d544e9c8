package match

import (
	"strings"

	"trueflame/core/report"
)

// checkLayout finds the bias of each of the module's mappings, and whether the file's segments fit them.
// A failed check still leaves the likeliest bias, for an override.
func (t *trial) checkLayout() {
	switch {
	case t.module.Kernel():
		t.placeKernel()
	case t.unbounded:
		t.placeUnbounded()
	default:
		t.placeInMappings()
	}
}

func (t *trial) placeInMappings() {
	p, file := t.matcher.Profile, t.binary.File
	var firstFault string
	var last layout
	for _, id := range t.module.Mappings {
		l, fault := bestLayout(file, p, &p.Mappings[id])
		t.binding.Bias[id] = l.bias
		last = l
		if firstFault == "" {
			firstFault = fault
		}
	}
	if file.CodeRemoved {
		t.note(checkLayout, report.Silent, "Its code was removed, so its size cannot be compared with the mapping.")
		return
	}
	if firstFault != "" {
		t.note(checkLayout, report.Fails, "%s", firstFault)
		return
	}
	for _, id := range t.module.Locations {
		pc, addr := p.Locations.PC(id), t.binding.Link(id)
		ranHere := t.matcher.Graph.IsLeaf[id] && last.mapping.Contains(pc)
		if ranHere && !file.Executable(addr) {
			t.note(checkLayout, report.Fails, "The process was running at %#x, which would be %#x in this file, outside its code.", pc, addr)
			return
		}
	}
	others := ""
	if lines := len(last.regions()); lines > 1 {
		others = ", and its segments agree with its " + report.Plural(lines, "line") + " in the maps text"
	}
	t.note(checkLayout, report.Holds, "Its %#x bytes of code fill the mapping %v in pages of %d KiB%s.",
		last.size(last.segment), last.mapped(), last.page>>10, others)
}

// placeKernel moves the kernel so that the symbol its mapping is named after lies at
// the mapping's start. For "[kernel.kallsyms]_text" that is _text.
func (t *trial) placeKernel() {
	_, marker, _ := strings.Cut(t.module.Path, "]")
	if marker == "" {
		marker = "_stext"
	}
	addr, found := t.binding.Program.Marker(marker)
	for _, id := range t.module.Mappings {
		t.binding.Bias[id] = t.matcher.Profile.Mappings[id].Start - addr
	}
	upperHalf := uint64(1) << (8*t.binary.WordSize - 1)
	switch {
	case !found && t.binary.Truncated && t.binary.TextStart() >= upperHalf:
		t.unplaced = true
		t.note(checkLayout, report.Silent, "It is truncated, and has lost the symbol %s by which a kernel is placed.", marker)
	case !found || addr < upperHalf:
		t.note(checkLayout, report.Fails, "It is not a kernel with a symbol table: it has no %s in the upper half of memory.", marker)
	case t.module.Start == 0:
		t.note(checkLayout, report.Fails, "The profile does not say where the kernel was loaded, so its addresses cannot be placed.")
	default:
		t.note(checkLayout, report.Silent, "Its %s at %#x was loaded at %#x. A kernel's mapping says nothing of its size.", marker, addr, t.module.Start)
	}
}
