package symbolize

import (
	"maps"
	"slices"

	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// call is a caller and its callee.
type call = [2]table.LocationID

// unfolding names the frames in folded code. If the linker gave debit and credit one address, then 0x1784 is
// (one of credit | debit). Under a call that DWARF says is meant for debit, it is replaced by a copy named debit.
// Neither has lines or inlined calls, since those that DWARF gives may be any of the functions'.
type unfolding struct {
	named *table.Profile
	folds map[table.LocationID]*Fold
	// meant has the function that a call into folded code is meant for, where that is known.
	meant map[call]table.Function
}

func unfold(job *platform.Job, named *table.Profile, bindings calls.Bindings) error {
	u := &unfolding{named: named, folds: map[table.LocationID]*Fold{}, meant: map[call]table.Function{}}
	for _, b := range bindings.Distinct() {
		folds, err := Folds(job, b)
		if err != nil {
			return err
		}
		maps.Copy(u.folds, folds)
	}
	if len(u.folds) == 0 {
		return nil
	}
	graph, err := calls.Collect(job, named)
	if err != nil {
		return err
	}
	for _, b := range bindings.Distinct() {
		if err := u.readCallSites(job, b, graph); err != nil {
			return err
		}
	}
	originals, err := u.rename(job)
	if err == nil && len(originals) > 0 {
		bindings.AdmitCopies(named, originals)
	}
	return err
}

// readCallSites finds what the calls that one program makes into folded code are meant for.
func (u *unfolding) readCallSites(job *platform.Job, b *calls.Binding, graph *calls.Graph) error {
	var edges []calls.Edge
	var returns []uint64
	for _, e := range graph.Edges {
		// The call sites of a folded caller are those of whichever function the linker kept.
		if u.folds[e.Callee] != nil && u.folds[e.Caller] == nil && b.Holds(e.Caller) {
			edges, returns = append(edges, e), append(returns, b.Return(e.Caller))
		}
	}
	if len(edges) == 0 {
		return nil
	}
	slices.Sort(returns)
	callees, err := b.Program.Callees(job, slices.Compact(returns))
	for _, e := range edges {
		name, functions := sourceName(callees[b.Return(e.Caller)]), u.folds[e.Callee].Functions
		if i := slices.IndexFunc(functions, func(f table.Function) bool { return f.Name == name }); i >= 0 {
			u.meant[call{e.Caller, e.Callee}] = functions[i]
		}
	}
	return err
}

// rename rewrites the profile's symbols, locations and stacks. It returns the location that each new one is a copy of.
func (u *unfolding) rename(job *platform.Job) ([]table.LocationID, error) {
	p := u.named
	var symbols table.SymbolsBuilder
	// renumbered has the builder's ID, plus 1, for each of the profile's functions; 0 until it is added.
	renumbered := make([]table.FunctionID, len(p.Symbols.Functions))
	for i := range p.Locations.Len() {
		if fold := u.folds[table.LocationID(i)]; fold != nil {
			symbols.AddChain(foldedFrame(&symbols, fold, p, table.LocationID(i)))
			continue
		}
		for _, frame := range p.Symbols.Chain(table.LocationID(i)) {
			if renumbered[frame.Function] == 0 {
				renumbered[frame.Function] = symbols.Intern(p.Symbols.Functions[frame.Function]) + 1
			}
			frame.Function = renumbered[frame.Function] - 1
			symbols.Frames = append(symbols.Frames, frame)
		}
		symbols.AddChain()
	}

	type namedCopy struct {
		original table.LocationID
		name     string
	}
	copies := map[namedCopy]table.LocationID{}
	var originals []table.LocationID
	copyOf := func(id table.LocationID, function table.Function) table.LocationID {
		key := namedCopy{id, function.Name}
		if _, made := copies[key]; !made {
			copies[key], originals = table.LocationID(len(symbols.ChainEnd)), append(originals, id)
			symbols.AddChain(table.Frame{Function: symbols.Intern(function)})
		}
		return copies[key]
	}
	stacks := make([]table.LocationID, 0, len(p.Samples.Stacks))
	err := calls.EachStack(job, stage, p, func(_ table.SampleID, stack []table.LocationID) {
		for i, id := range stack {
			if len(u.meant) > 0 && i+1 < len(stack) && u.folds[id] != nil {
				if function, known := u.meant[call{stack[i+1], id}]; known {
					id = copyOf(id, function)
				}
			}
			stacks = append(stacks, id)
		}
	})
	p.Symbols, p.Samples.Stacks = symbols.Symbols, stacks
	p.Locations.Address, p.Locations.Mapping = slices.Clip(p.Locations.Address), slices.Clip(p.Locations.Mapping)
	for _, id := range originals {
		p.Locations.Address = append(p.Locations.Address, p.Locations.Address[id])
		p.Locations.Mapping = append(p.Locations.Mapping, p.Locations.Mapping[id])
	}
	return originals, err
}

// foldedFrame names all the functions at a location. It keeps the symbol and the line of the one whose
// code was kept, which show what the code does. Inlined calls would claim more, since each twin had its own.
func foldedFrame(symbols *table.SymbolsBuilder, fold *Fold, p *table.Profile, id table.LocationID) table.Frame {
	frame, function := table.Frame{}, table.Function{SystemName: fold.Label()}
	if chain := p.Symbols.Chain(id); len(chain) > 0 {
		frame = chain[len(chain)-1]
		function = p.Symbols.Functions[frame.Function]
	}
	function.Name = fold.Label()
	frame.Function = symbols.Intern(function)
	return frame
}
