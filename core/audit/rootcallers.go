package audit

import (
	"trueflame/core/calls"
	"trueflame/core/symbolize"
	"trueflame/core/table"
)

// findCallers looks for a caller of each root: elsewhere in the profile, then in the code.
func (r *rootChecker) findCallers() error {
	r.findCallersInStacks()
	r.findCallersByInlining()
	for _, b := range r.bindings.Distinct() {
		if err := r.findCallersInCode(b); err != nil {
			return err
		}
	}
	return nil
}

// noteCall records that one function calls another, if that is a root.
func (r *rootChecker) noteCall(caller, callee string) {
	own := r.byName[callee]
	switch {
	case own == nil:
	case caller == callee:
		own.recursive = true
	case own.caller == "" && !calls.IsMadeUp(caller):
		own.caller = caller
	}
}

func (r *rootChecker) findCallersInStacks() {
	// settled marks the callees that are no root or have their caller, to save looking up their names again.
	settled := make([]bool, r.profile.Locations.Len())
	for _, e := range r.graph.Edges {
		// The caller recorded for an unreliable frame, or outside all mappings, proves nothing.
		doubtful := r.unreliable[e.Callee] || r.profile.Locations.Mapping[e.Caller] == table.NoMapping
		if settled[e.Callee] || doubtful {
			continue
		}
		callee := r.label(e.Callee)
		r.noteCall(r.label(e.Caller), callee)
		own := r.byName[callee]
		settled[e.Callee] = own == nil || own.caller != ""
	}
}

func (r *rootChecker) findCallersByInlining() {
	symbols := &r.profile.Symbols
	for id := range r.profile.Locations.Len() {
		chain := symbols.Chain(table.LocationID(id))
		for i := 1; i < len(chain); i++ {
			caller, callee := symbols.Functions[chain[i].Function], symbols.Functions[chain[i-1].Function]
			if caller.File != goWrapperFile {
				r.noteCall(caller.Name, callee.Name)
			}
		}
	}
}

func (r *rootChecker) findCallersInCode(b *calls.Binding) error {
	entries := map[uint64]bool{}
	byEntry := map[uint64]*root{}
	for _, own := range r.byName {
		settled := own.legitimate || own.whole || own.caller != ""
		if settled || !b.Holds(own.location) {
			continue
		}
		if f, ok := b.FuncOf(own.location); ok {
			entries[f.Start] = true
			byEntry[f.Start] = own
		}
	}
	callers, err := b.Program.DirectCallers(r.job, entries)
	for entry, caller := range callers {
		byEntry[entry].caller = symbolize.Demangle(caller.Name)
	}
	return err
}
