package match

import (
	"maps"
	"slices"
	"strings"

	"trueflame/core/report"
	"trueflame/core/symbolize"
	"trueflame/elf/program"
)

// disputeTie tests a debug file that nothing ties to the chosen binary: each sampled direct call must go to the function
// that the DWARF names for it. No unwinder has a hand in that, so one that does not shows two builds. Otherwise it returns nil.
func (t *trial) disputeTie(chosen *trial) (*report.Evidence, error) {
	code, debug := chosen.binding.Program, t.binding.Program
	if code == nil || debug == nil || !chosen.binary.HasCode() || !t.binary.DebugOnly || t.binary.Truncated {
		return nil, nil
	}
	// A linker that folds identical functions may drop the symbols of all but one.
	if folds, err := debug.MayBeFolded(t.job); err != nil || folds {
		return nil, err
	}
	returns := slices.Sorted(maps.Keys(chosen.tally.addresses(callBefore, true)))
	meant, err := debug.Callees(t.job, returns)
	if err != nil {
		return nil, err
	}
	reached, missed := map[uint64]program.Func{}, map[string]bool{}
	for ret, name := range meant {
		call, _ := code.CallBefore(ret)
		f, ok := debug.FuncAt(call.Target)
		if ok && !call.Indirect && f.Start == call.Target && !mayStandFor(debug.Aliases(f.Start), name) {
			reached[ret], missed[name] = f, true
		}
	}
	if len(missed) == 0 {
		return nil, nil
	}
	// A name that no code was compiled under may be an alias of any function.
	defined, err := debug.Defined(t.job, missed)
	if err != nil {
		return nil, err
	}
	for _, ret := range returns {
		if f, differs := reached[ret]; differs && defined[meant[ret]] {
			return new(evidence(checkCalls, report.Fails, "Its DWARF says that the call before %s goes to %s, but in %s it goes to %s.",
				t.describeAddress(ret), symbolize.Demangle(meant[ret]), chosen.binary.Name, t.describeFunction(f.Start))), nil
		}
	}
	return nil, nil
}

// mayStandFor tells whether code with some symbols may be what a call of a function goes to.
// Its clones, veneers and wrappers, and the variants of a constructor, all have its name in theirs.
func mayStandFor(symbols []string, function string) bool {
	word := identifier(symbolize.Demangle(function))
	return len(symbols) == 0 || slices.ContainsFunc(symbols, func(symbol string) bool {
		return strings.Contains(symbolize.Demangle(symbol), word)
	})
}
