package match

import (
	"cmp"
	"slices"

	"trueflame/core/table"
	"trueflame/elf/code"
	"trueflame/elf/program"
)

// The first graph waits for the decoding of leaves. So it takes the functions with the most leaves first,
// stops after enoughDecoded bytes, and passes over any function that is larger than largestDecoded.
const enoughDecoded, largestDecoded = 48 << 10, 256 << 10

// sampledFunc is a function with the leaves that lie in it.
type sampledFunc struct {
	program.Func
	leaves []table.LocationID
}

// askOfLeaves adds the module's leaves to the tally. No unwinder had a hand in them.
func (t *trial) askOfLeaves() error {
	functions := t.placeLeaves()
	slices.SortStableFunc(functions, func(a, b *sampledFunc) int { return cmp.Compare(len(b.leaves), len(a.leaves)) })
	var decoded uint64
	for _, f := range functions {
		size := f.End - f.Start
		if decoded >= enoughDecoded || size > largestDecoded {
			continue
		}
		if err := t.job.Step("Checking "+t.binary.Name, int64(decoded), enoughDecoded); err != nil {
			return err
		}
		decoded += size
		t.askOfLeavesIn(f)
	}
	return nil
}

func (t *trial) askOfLeavesIn(f *sampledFunc) {
	p := t.binding.Program
	offBoundary := map[uint64]bool{} // several processes may have a location each for one address
	for _, id := range f.leaves {
		addr := t.binding.Link(id)
		starts, known := p.StartsInstruction(f.Func, addr)
		// The unwind entry of a sigreturn trampoline starts a byte early, so it decodes out of step.
		if !known || !starts && (t.mayBeCaller(id) || p.InSigreturn(addr)) {
			continue
		}
		t.tally.add(instructionStart, addr, starts)
		if !starts {
			offBoundary[addr] = true
		}
	}
	if len(offBoundary) >= minOffBoundary && t.tally.rewritten == 0 && !mayHoldData(p, f.Func) {
		t.tally.rewritten = f.Start
	}
}

// mayHoldData tells whether a function has an indirect jump. Its table may then lie
// in the code, and put the decoding out of step at a place that no direct jump leads to.
func mayHoldData(p *program.Program, f program.Func) bool {
	for i := range p.Instructions(f) {
		if i.Flow == code.Jump && i.Indirect {
			return true
		}
	}
	return false
}

// placeLeaves counts the leaves that lie in padding, and returns the functions in which decoding can show more.
func (t *trial) placeLeaves() []*sampledFunc {
	p := t.binding.Program
	var functions []*sampledFunc
	byStart := map[uint64]*sampledFunc{}
	for _, id := range t.module.Locations {
		if !t.matcher.Graph.IsLeaf[id] {
			continue
		}
		// A function's entry may be planted on the stack as a return address. It is then
		// looked up one byte earlier, in padding, so the next byte must be padding too.
		addr := t.binding.Lookup(id)
		if p.InPadding(addr) && p.InPadding(addr+1) {
			t.tally.add(inFunction, addr, false)
			continue
		}
		f, ok := p.BodyAt(t.binding.Link(id))
		if !ok || !p.HasCode() || f.Mode.FixedWidth() || !t.hasExactLeaves(f) {
			continue
		}
		if byStart[f.Start] == nil {
			byStart[f.Start] = &sampledFunc{Func: f}
			functions = append(functions, byStart[f.Start])
		}
		byStart[f.Start].leaves = append(byStart[f.Start].leaves, id)
	}
	return functions
}

// hasExactLeaves tells whether a leaf in a function is the very address at which the program was interrupted.
func (t *trial) hasExactLeaves(f program.Func) bool {
	producer := t.matcher.Profile.Producer
	adjustedByGo := f.Go != nil && producer.Unwinder == table.ProgramsOwnUnwinder
	writerIsUnknown := producer.CallerOffset == table.UpToOneInstruction
	return !producer.LeafIsCaller && !adjustedByGo && !writerIsUnknown
}

// mayBeCaller tells whether a leaf reads as a caller, as it does when the frames below it were dropped.
func (t *trial) mayBeCaller(id table.LocationID) bool {
	_, followsCall := t.binding.Program.CallBefore(t.binding.Return(id))
	return followsCall
}
