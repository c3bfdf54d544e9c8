package debuginfo

import (
	"slices"

	"trueflame/elf"
	"trueflame/internal/platform"
)

// maxOrigins bounds the links from an inlined call to its declaration. Real chains have three.
const maxOrigins = 8

type resolver struct {
	Supplements
	scopes    scopeWalker
	lines     lineSweep
	functions map[reference]elf.Frame
	chain     []elf.Frame
}

// Resolve finds the chains at sorted, distinct addresses, and calls found with
// the index of each that it knows. The chain is valid during the call only.
//
// A frame's name is empty where DWARF has a line but no function: in assembly,
// or when a split or dwz file is missing. Then the line may be an inlined
// function's, and certain is false.
func (d *Data) Resolve(job *platform.Job, with Supplements, addresses []uint64, found func(i int, chain []elf.Frame, certain bool)) error {
	r := &resolver{Supplements: with, functions: map[reference]elf.Frame{}}
	r.scopes.spans.textStart, r.lines.textStart = d.textStart, d.textStart
	taken := make([]bool, len(addresses))
	// own are the addresses that lie in the current unit; own[i] is addresses[indices[i]].
	var own []uint64
	var indices []int
	for _, u := range d.units {
		if err := job.Step("Naming frames", int64(u.start), int64(len(d.info))); err != nil {
			return err
		}
		u.open()
		r.scopes.spans.read(u, &u.root)
		indices, own = indices[:0], own[:0]
		for _, s := range r.scopes.spans.spans {
			for i := firstAtOrAbove(addresses, s.low); i < len(addresses) && addresses[i] < s.high; i++ {
				if !taken[i] { // of the units that held a copy of an inline function, the linker kept the first
					taken[i] = true
					indices = append(indices, i)
				}
			}
		}
		if len(indices) == 0 {
			continue
		}
		slices.Sort(indices)
		for _, i := range indices {
			own = append(own, addresses[i])
		}
		r.resolveUnit(u, own, func(i int, chain []elf.Frame, certain bool) { found(indices[i], chain, certain) })
	}
	return nil
}

func (r *resolver) resolveUnit(u *unit, addresses []uint64, found func(int, []elf.Frame, bool)) {
	full := u // a skeleton has the lines, and its split unit the functions
	if u.dwoID != 0 {
		if split := u.splitUnit(r.Split); split != nil {
			full = split
		}
	}
	if !r.scopes.walk(full, addresses) {
		u.data.damaged()
		return
	}
	table := readLineTable(u, r.Alt)
	r.lines.run(table, addresses)
	for i, at := range r.lines.positions {
		frame := elf.Frame{Line: at.line, Column: at.column}
		if at.known {
			frame.File = table.path(at.file)
		}
		r.chain = r.chain[:0]
		// The innermost function has the line table's position, and each outer one that of the call it made.
		id := r.scopes.innermost[i]
		for id != noScope {
			s := &r.scopes.scopes[id]
			function := r.function(reference{full, s.entry})
			frame.Name, frame.StartLine = function.Name, function.StartLine
			r.chain = append(r.chain, frame)
			id = s.parent
			if id != noScope {
				frame = elf.Frame{File: table.path(s.callFile), Line: s.callLine, Column: s.callColumn}
			}
		}
		switch {
		case len(r.chain) > 0:
			found(i, r.chain, true)
		case at.known:
			found(i, append(r.chain, frame), u.dwoID == 0)
		}
	}
}

// function returns the name and first line of the function that an entry is an instance of.
// They may be spread along a chain of origins:
//
//	inlined call → abstract instance (the line) → declaration in its class (the names)
//
// Most calls have nothing of their own, so the answer is kept under the first origin, which they share.
func (r *resolver) function(at reference) elf.Frame {
	var f elf.Frame
	var e entry
	var origin reference
	hasLinkageName := false
	for hop := 0; hop < maxOrigins && at.unit != nil; hop++ {
		u := at.unit
		u.open()
		u.entryAt(at.offset, &e)
		linkageName := u.text(e[slotLinkageName], u.sections.info, r.Alt)
		if !hasLinkageName && len(linkageName) > 0 {
			f.Name = string(linkageName)
			hasLinkageName = true
		} else if f.Name == "" {
			f.Name = string(u.text(e[slotName], u.sections.info, r.Alt))
		}
		if f.StartLine == 0 {
			f.StartLine = int32(e[slotDeclLine].bits)
		}
		if hasLinkageName && f.StartLine != 0 {
			break
		}
		at = u.follow(e[slotOrigin], r.Alt)
		if hop == 0 && f == (elf.Frame{}) {
			if known, ok := r.functions[at]; ok {
				return known
			}
			origin = at
		}
	}
	if origin.unit != nil {
		r.functions[origin] = f
	}
	return f
}
