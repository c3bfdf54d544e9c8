package match

import (
	"fmt"
	"slices"
	"strings"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/elf"
)

// checkNames compares the names and lines that the profile recorded with the file's.
//
// Go's runtime reads the same table as trueflame, so one difference is proof.
// Other names came from some symbolizer, and those differ among themselves on
// single addresses; there it takes most of them.
func (t *trial) checkNames() error {
	p := t.matcher.Profile
	named := func(id table.LocationID) bool {
		chain := p.Symbols.Chain(id)
		return len(chain) > 0 && p.Symbols.Functions[chain[0].Function].Name != ""
	}
	if !p.Producer.ExactNames || !slices.ContainsFunc(t.module.Locations, named) {
		t.note(checkNames, report.Silent, "The profile recorded no names from this file's tables.")
		return nil
	}
	chains, err := t.binding.Chains(t.job)
	if err != nil {
		return err
	}
	differing := 0
	provenByGo := false
	example := ""
	for i, id := range t.module.Locations {
		if !named(id) || len(chains[i]) == 0 {
			continue
		}
		isGo := t.binding.Program.IsGo(t.binding.Lookup(id))
		if isGo && !t.binding.Program.Go.KnowsInlining() {
			continue // the recorded name may be that of an inlined function
		}
		if t.agrees(id, chains[i], isGo) {
			t.namesAgreeing++
			continue
		}
		if isGo && t.precedesEntry(id) {
			continue
		}
		differing++
		frame, own := p.Symbols.Chain(id)[0], chains[i][0]
		function := p.Symbols.Functions[frame.Function]
		if example == "" {
			example = fmt.Sprintf("At %#x the profile has %s, but this file has %s.",
				t.binding.Link(id), atLine(function.Name, frame.Line), atLine(own.Name, own.Line))
		}
		recordedAsGo := strings.HasSuffix(function.File, ".go") || strings.HasSuffix(function.File, ".s")
		if isGo && recordedAsGo {
			provenByGo = true
		}
	}
	t.noteNames(differing, provenByGo, example)
	return nil
}

// precedesEntry tells whether a location is the byte before a function. Go's runtime then took
// that function's entry for a return address, and read its tables for an address outside it.
func (t *trial) precedesEntry(id table.LocationID) bool {
	next := t.binding.Link(id) + 1
	f, _ := t.binding.Program.FuncAt(next)
	return f.Start == next
}

func (t *trial) noteNames(differing int, provenByGo bool, example string) {
	all := t.namesAgreeing + differing
	compared := report.Plural(all, "named address")
	goRefutes := provenByGo && (!t.sameID || differing >= minAgainstID)
	mostDiffer := 2*differing > all
	switch {
	case all == 0:
		t.note(checkNames, report.Silent, "This file has no names for the addresses that the profile names.")
	case differing == 0:
		t.note(checkNames, report.Holds, "It gives the recorded name and line for all %s.", compared)
	case goRefutes || mostDiffer:
		t.note(checkNames, report.Fails, "It gives another name or line for %d of %s. %s", differing, compared, example)
	default:
		t.namesAgreeing = 0 // names that differ in part are no evidence for the file either
		t.note(checkNames, report.Silent, "It gives another name or line for %d of %s, as two symbolizers may. %s", differing, compared, example)
	}
}

func atLine(name string, line int32) string {
	if line == 0 {
		return name
	}
	return fmt.Sprintf("%s at line %d", name, line)
}

// agrees tells whether the file's chain for a location is the one that the profile recorded.
func (t *trial) agrees(id table.LocationID, chain []elf.Frame, isGo bool) bool {
	symbols := &t.matcher.Profile.Symbols
	recorded := symbols.Chain(id)
	if isGo {
		// Any frame of the chain will do, since the runtime leaves out wrappers.
		name := withoutShapes(symbols.Functions[recorded[0].Function].Name)
		line := recorded[0].Line
		return slices.ContainsFunc(chain, func(f elf.Frame) bool {
			return withoutShapes(f.Name) == name && linesAgree(f.Line, line)
		})
	}
	// Only the outermost frame, since the recording symbolizer may not have known of inlining.
	outer, own := recorded[len(recorded)-1], chain[len(chain)-1]
	if len(recorded) == len(chain) && !linesAgree(outer.Line, own.Line) {
		return false
	}
	function := symbols.Functions[outer.Function]
	names := t.binding.Program.Aliases(t.binding.Lookup(id))
	for _, f := range chain {
		names = append(names, f.Name)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return name == function.SystemName || strings.Contains(name, identifier(function.Name))
	})
}

// linesAgree takes a line of 0 as unknown.
func linesAgree(a, b int32) bool { return a == 0 || b == 0 || a == b }

// withoutShapes drops what Go's own printers change: type arguments, the middle dot and the ABI suffix.
func withoutShapes(name string) string {
	open, end := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']')
	if open >= 0 && end > open {
		name = name[:open] + name[end+1:]
	}
	return strings.TrimSuffix(strings.ReplaceAll(name, "·", "."), ".abi0")
}

// identifier returns the last plain word of a demangled name, which its mangled form spells out:
// "push" for "ring::Queue::push(int)".
func identifier(name string) string {
	if end := strings.IndexAny(name, "<(.@ "); end >= 0 {
		name = name[:end]
	}
	name, _, _ = strings.Cut(name, "::operator")
	return strings.TrimPrefix(name[strings.LastIndexByte(name, ':')+1:], "~")
}
