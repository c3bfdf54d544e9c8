package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"trueflame/core/calls"
	"trueflame/core/symbolize"
	"trueflame/core/table"
	"trueflame/elf/code"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// maxListings bounds the answer for a function that is inlined all over a program.
const maxListings = 20

// Listing is the machine code of one function.
type Listing struct {
	// Function is the function that holds the code. It differs from the one asked for if that was inlined.
	Function string
	// Binary is the name of the file that the code is from.
	Binary string
	// Note, if set, explains a limit of the listing, such as Thumb code being shown as bytes only.
	Note         string
	Instructions []Instruction
}

// Instruction is one row of a Listing.
type Instruction struct {
	// Address is in the ELF file, as objdump prints it.
	Address uint64
	Bytes   []byte
	// Text is empty where the instruction cannot be decoded.
	Text string
	// Target names the function that a call or a jump out of this one leads to.
	Target string
	// Function, File and Line are those of the innermost inlined frame.
	Function, File string
	Line           int32
	// Locations are the profile's locations that lie in this instruction.
	Locations []table.LocationID
}

// host is a function in memory that holds samples of the function asked for.
type host struct {
	binding *calls.Binding
	program.Func
	// name is what the flame graph calls it. In folded code the symbol table may have a twin's name first.
	name  string
	share float64
}

// Disassemble lists the code of every function that holds samples of the one
// with this readable name, heaviest first. Only accepted binaries are read. If
// there is no code to show, the error says why, in words for the user.
func (w *Workspace) Disassemble(job *platform.Job, id ProfileID, function string) ([]Listing, error) {
	if _, err := w.Named(job, id); err != nil {
		return nil, err
	}
	named := w.pipelines[id].named
	if named == nil {
		return nil, errors.New("a link holds no machine code. Open the profile itself with its binary")
	}
	hosts, err := hostsOf(job, named, function)
	if err != nil {
		return nil, err
	}
	listings := make([]Listing, min(len(hosts), maxListings))
	for i := range listings {
		if listings[i], err = hosts[i].listing(job); err != nil {
			return nil, err
		}
	}
	if len(hosts) > maxListings {
		listings[maxListings-1].Note += fmt.Sprintf(" %d lighter copies are not shown.", len(hosts)-maxListings)
	}
	return listings, nil
}

func hostsOf(job *platform.Job, named *namedProfile, function string) ([]*host, error) {
	p := named.readable
	var hosts []*host
	hostAt := make([]*host, p.Locations.Len())
	whyNone := fmt.Errorf("the profile has no addresses for %s", function)
	for i := range hostAt {
		id := table.LocationID(i)
		if p.Locations.Address[id] == 0 || !showsFunction(p, id, function) {
			continue
		}
		h, err := hostOf(p, named.matched.Bindings, id)
		if err != nil {
			whyNone = err
			continue
		}
		known := slices.IndexFunc(hosts, func(other *host) bool { return other.binding == h.binding && other.Start == h.Start })
		if known < 0 {
			known, hosts = len(hosts), append(hosts, h)
		}
		hostAt[id] = hosts[known]
	}
	if len(hosts) == 0 {
		return nil, whyNone
	}
	weights := p.Weights()
	err := calls.EachStack(job, "Disassembling", p, func(sample table.SampleID, stack []table.LocationID) {
		if i := slices.IndexFunc(stack, func(id table.LocationID) bool { return hostAt[id] != nil }); i >= 0 {
			hostAt[stack[i]].share += weights.Share(sample)
		}
	})
	slices.SortStableFunc(hosts, func(a, b *host) int { return cmp.Compare(b.share, a.share) })
	return hosts, err
}

// showsFunction tells whether one of a location's frames has a name, which may be a placeholder.
func showsFunction(p *table.Profile, id table.LocationID, name string) bool {
	chain := p.Symbols.Chain(id)
	if len(chain) == 0 {
		return p.Placeholder(id) == name
	}
	return slices.ContainsFunc(chain, func(f table.Frame) bool { return p.Symbols.Functions[f.Function].Name == name })
}

func hostOf(p *table.Profile, bindings calls.Bindings, id table.LocationID) (*host, error) {
	b := bindings.Of(p, id)
	switch {
	case b == nil:
		module := "the program"
		if m := p.Locations.Mapping[id]; m != table.NoMapping && p.Mappings[m].Path != "" {
			module = p.Mappings[m].Module()
		}
		return nil, fmt.Errorf("no binary has been accepted for %s. Add it to see the machine code", module)
	case !b.Accepted:
		return nil, fmt.Errorf("%s is not the binary that was profiled, so its code is not what ran", b.Program.Name)
	case !b.Program.HasCode() && b.Program.Truncated:
		return nil, fmt.Errorf("%s is truncated, so its code cannot be shown. Copy it again", b.Program.Name)
	case !b.Program.HasCode():
		return nil, fmt.Errorf("%s is a debug file and holds no code. Add the binary itself", b.Program.Name)
	}
	f, ok := b.FuncOf(id)
	if !ok {
		return nil, fmt.Errorf("%s has no symbol that says where this function starts and ends", b.Program.Name)
	}
	h := &host{binding: b, Func: f, name: symbolize.Demangle(f.Name)}
	if chain := p.Symbols.Chain(id); len(chain) > 0 {
		h.name = p.Symbols.Functions[chain[len(chain)-1].Function].Name
	}
	return h, nil
}

func (h *host) listing(job *platform.Job) (Listing, error) {
	p := h.binding.Program
	l := Listing{Function: h.name, Binary: p.Name}
	if !h.Mode.HasText() {
		l.Note = "This is " + h.Mode.String() + " code, which trueflame cannot disassemble: only addresses and bytes are shown."
	}
	var addresses []uint64
	for i, raw := range p.Instructions(h.Func) {
		row := Instruction{Address: i.Addr, Bytes: raw, Text: code.Text(h.Mode, i.Addr, raw)}
		if i.Target != 0 && (i.Flow == code.Call || !h.Contains(i.Target)) {
			target, _ := p.FuncAt(i.Target)
			row.Target = symbolize.Demangle(target.Name)
		}
		l.Instructions, addresses = append(l.Instructions, row), append(addresses, i.Addr)
	}
	chains, err := p.Resolve(job, addresses)
	if err != nil {
		return l, err
	}
	for i, chain := range chains {
		if row := &l.Instructions[i]; len(chain) > 0 {
			row.Function, row.File, row.Line = symbolize.Demangle(chain[0].Name), chain[0].File, chain[0].Line
		}
	}
	for _, id := range h.binding.Locations {
		addr := h.binding.Lookup(id)
		next := sort.Search(len(addresses), func(i int) bool { return addresses[i] > addr })
		if next > 0 && h.Contains(addr) {
			row := &l.Instructions[next-1]
			row.Locations = append(row.Locations, id)
		}
	}
	return l, nil
}
