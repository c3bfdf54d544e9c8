package symbolize

import (
	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// restoreLeafCallers puts into the stacks each link register that the code shows to be a caller.
// If main calls parse, and parse calls a hash that sets up no frame:
//
//	recorded   hash, main         with the register in parse
//	restored   hash, parse, main
func restoreLeafCallers(job *platform.Job, p *table.Profile, bindings calls.Bindings) error {
	registers := p.Samples.LinkRegisters
	if len(registers) == 0 {
		return nil
	}
	isCall := map[calls.Edge]bool{}
	stacks := make([]table.LocationID, 0, len(p.Samples.Stacks)+len(registers))
	ends := make([]uint32, 0, p.Samples.Len())
	err := calls.EachStack(job, stage, p, func(id table.SampleID, stack []table.LocationID) {
		if len(registers) > 0 && registers[0].Sample == id {
			r := registers[0]
			registers = registers[1:]
			e := calls.Edge{Caller: r.Caller, Callee: stack[r.Callee]}
			if _, known := isCall[e]; !known {
				isCall[e] = registerIsCaller(p, bindings, e)
			}
			if isCall[e] {
				stacks = append(append(stacks, stack[:r.Callee+1]...), r.Caller)
				stack = stack[r.Callee+1:]
			}
		}
		stacks = append(stacks, stack...)
		ends = append(ends, uint32(len(stacks)))
	})
	p.Samples.Stacks, p.Samples.StackEnd, p.Samples.LinkRegisters = stacks, ends, nil
	return err
}

// registerIsCaller needs the callee's code. Where the caller's is at hand too, that must agree.
func registerIsCaller(p *table.Profile, bindings calls.Bindings, e calls.Edge) bool {
	hasCode := func(b *calls.Binding) bool { return b != nil && b.Accepted && b.Program.HasCode() }
	callee, caller := bindings.Of(p, e.Callee), bindings.Of(p, e.Caller)
	if !hasCode(callee) {
		return false
	}
	pc := callee.Link(e.Callee)
	if hasCode(caller) {
		ret := caller.Return(e.Caller)
		call, ok := caller.Program.CallBefore(ret)
		if !ok {
			return false
		}
		// A stale register points into the function itself, so a call to it from outside is the real one.
		// This covers code that never returns by itself, such as a PLT stub or an endless loop.
		f, ok := callee.Program.FuncAt(pc)
		if ok && caller == callee && !call.Indirect && call.Target == f.Start && !f.Contains(call.Addr) {
			return true
		}
	}
	return callee.Program.ReturnsByLinkRegister(pc)
}
