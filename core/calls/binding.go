package calls

import (
	"slices"

	"trueflame/core/table"
	"trueflame/elf"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// Binding places a program in the profiled process. It gives a location three addresses
// in the file. For a call instruction at 0x1100-0x1105, as most producers record it:
//
//	Link    0x1104  what the profile holds, less the bias
//	Return  0x1105  Link plus ReturnOffset: where the call returns to
//	Lookup  0x1104  one byte before that, inside the call: where its name is looked up
type Binding struct {
	Profile *table.Profile
	Graph   *Graph
	Program *program.Program
	// Bias is, for each of the program's mappings, a runtime address less the link address.
	// It wraps around, like all address arithmetic here.
	Bias map[table.MappingID]uint64
	// Locations are those in the program's mappings.
	Locations []table.LocationID
	// ReturnOffset is what the producer subtracted from return addresses: nearly always 1.
	ReturnOffset uint64
	// Accepted is false where the user overrode a mismatch.
	Accepted bool

	chains [][]elf.Frame
}

// Bindings has each mapping's binding, or nil.
type Bindings []*Binding

// Of returns the binding that holds a location, or nil.
func (bs Bindings) Of(p *table.Profile, id table.LocationID) *Binding {
	m := p.Locations.Mapping[id]
	if m == table.NoMapping || int(m) >= len(bs) {
		return nil
	}
	return bs[m]
}

// Distinct returns each binding once.
func (bs Bindings) Distinct() []*Binding {
	var distinct []*Binding
	for _, b := range bs {
		if b != nil && !slices.Contains(distinct, b) {
			distinct = append(distinct, b)
		}
	}
	return distinct
}

// Holds tells whether a location lies in one of the program's mappings.
func (b *Binding) Holds(id table.LocationID) bool {
	_, ok := b.Bias[b.Profile.Locations.Mapping[id]]
	return ok
}

// Link returns a location's address in the file, as recorded.
func (b *Binding) Link(id table.LocationID) uint64 {
	return b.Profile.Locations.PC(id) - b.Bias[b.Profile.Locations.Mapping[id]]
}

// Return returns the return address that a caller's location stands for.
func (b *Binding) Return(id table.LocationID) uint64 {
	ret := b.Link(id) + b.ReturnOffset
	modeBit := b.Program.Arch.ModeBit
	if ret&modeBit != 0 && !b.Program.IsGo(ret-1) { // Go has only one instruction set
		ret &^= modeBit
	}
	return ret
}

// Lookup returns the address whose name a location gets: for a caller, one inside
// its call. A location that is both caller and leaf is read as the caller, since
// the instruction after a call may belong to another line or function.
func (b *Binding) Lookup(id table.LocationID) uint64 {
	if b.Graph.IsCaller[id] || b.Profile.Producer.LeafIsCaller {
		return b.Return(id) - 1
	}
	return b.Link(id)
}

// FuncOf returns the function in memory that holds a location.
func (b *Binding) FuncOf(id table.LocationID) (program.Func, bool) {
	return b.Program.FuncAt(b.Lookup(id))
}

// Chains returns the frames of each of Locations.
func (b *Binding) Chains(job *platform.Job) ([][]elf.Frame, error) {
	if b.chains != nil {
		return b.chains, nil
	}
	lookups := make([]uint64, len(b.Locations))
	for i, id := range b.Locations {
		lookups[i] = b.Lookup(id)
	}
	addresses := slices.Clone(lookups)
	slices.Sort(addresses)
	addresses = slices.Compact(addresses)
	found, err := b.Program.Resolve(job, addresses)
	if err != nil {
		return nil, err
	}
	b.chains = make([][]elf.Frame, len(lookups))
	for i, addr := range lookups {
		at, _ := slices.BinarySearch(addresses, addr)
		b.chains[i] = found[at]
	}
	return b.chains, nil
}

// Astray tells whether a location is in Go assembly at a point where its unwind
// table is wrong. The frames above it are then whatever lay on the stack.
func (b *Binding) Astray(id table.LocationID) bool {
	f, ok := b.FuncOf(id)
	return ok && f.Go != nil && f.Go.Assembly() && b.Program.CheckAssembly(f).Astray(b.Lookup(id))
}
