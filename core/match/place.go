package match

import (
	"strings"

	"trueflame/core/report"
	"trueflame/core/table"
)

// checkLayout finds the bias of each of the module's mappings, and whether the file's segments fit them.
// A failed check still leaves the likeliest bias, for an override.
func (t *trial) checkLayout() {
	if t.module.Kernel() {
		t.placeKernel()
		return
	}
	if t.unbounded = t.isUnbounded(); t.unbounded {
		t.placeUnbounded()
		return
	}
	p, file := t.matcher.Profile, t.binary.File
	var fault string
	var fitted layout
	for _, id := range t.module.Mappings {
		m := &p.Mappings[id]
		l, problem := bestLayout(layoutsFor(file, p, m))
		if l.file == nil {
			s := firstExecutable(file)
			l.bias, problem = m.Start-m.Offset+s.Offset-s.Addr, explainNoLayout(file, m)
		}
		if fault == "" {
			fault, fitted = problem, l
		}
		t.binding.Bias[id] = l.bias
	}
	if fault != "" {
		t.note(checkLayout, report.Fails, "%s", fault)
		return
	}
	for _, id := range t.module.Locations {
		if addr := t.binding.Link(id); t.matcher.Graph.IsLeaf[id] && fitted.mapping.Contains(p.Locations.PC(id)) && !file.Executable(addr) {
			t.note(checkLayout, report.Fails, "The process was running at %#x, which would be %#x in this file, outside its code.", p.Locations.PC(id), addr)
			return
		}
	}
	others := ""
	if n := len(fitted.regions()); n > 1 {
		others = ", and its segments agree with its " + plural(n, "line") + " in the maps text"
	}
	t.note(checkLayout, report.Holds, "Its %#x bytes of code fill the mapping %v in pages of %d KiB%s.", fitted.size(fitted.segment), fitted.mapped(), fitted.page>>10, others)
}

// bestLayout returns the first layout that has no fault, or else the first with its fault.
func bestLayout(layouts []layout) (layout, string) {
	for _, l := range layouts {
		if l.fault() == "" {
			return l, ""
		}
	}
	if len(layouts) == 0 {
		return layout{}, ""
	}
	return layouts[0], layouts[0].fault()
}

// placeKernel moves the kernel so that the symbol its mapping is named after lies at the mapping's start.
func (t *trial) placeKernel() {
	_, marker, _ := strings.Cut(t.module.Path, "]")
	if marker == "" {
		marker = "_stext"
	}
	addr, ok := t.binding.Program.Marker(marker)
	for _, id := range t.module.Mappings {
		t.binding.Bias[id] = t.matcher.Profile.Mappings[id].Start - addr
	}
	switch {
	case !ok || addr>>(8*t.binary.WordSize-1) == 0:
		t.note(checkLayout, report.Fails, "It is not a kernel with a symbol table: it has no %s in the upper half of memory.", marker)
	case t.module.Start == 0:
		t.note(checkLayout, report.Fails, "The profile does not say where the kernel was loaded, so its addresses cannot be placed.")
	default:
		t.note(checkLayout, report.Silent, "Its %s at %#x was loaded at %#x. A kernel's mapping says nothing of its size.", marker, addr, t.module.Start)
	}
}

// isUnbounded tells whether the module's range is of no use in placing its
// addresses: it was not recorded, or the producer had already moved them.
func (t *trial) isUnbounded() bool {
	p, outside := t.matcher.Profile, 0
	for _, id := range t.module.Locations {
		if !p.Mappings[p.Locations.Mapping[id]].Contains(p.Locations.PC(id)) {
			outside++
		}
	}
	return t.module.Unbounded() || t.module.Limit <= t.module.Start || 2*outside > len(t.module.Locations)
}

func (t *trial) setBias(bias uint64) {
	for _, id := range t.module.Mappings {
		t.binding.Bias[id] = bias
	}
}

func (t *trial) callers() []table.LocationID {
	var callers []table.LocationID
	for _, id := range t.module.Locations {
		if t.matcher.Graph.IsCaller[id] {
			callers = append(callers, id)
		}
	}
	return callers
}
