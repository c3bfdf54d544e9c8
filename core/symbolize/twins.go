package symbolize

import (
	"slices"
	"strings"

	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/elf"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// Fold is code that belongs to several functions, because a linker or compiler found them identical.
type Fold struct {
	// Functions are sorted by name. There are at least two.
	Functions []table.Function
}

// Label is the name of a frame that may be any of the functions.
// It is all in parentheses, so that shortening it for a narrow box cannot leave one of the names.
func (f *Fold) Label() string {
	const maxShown = 3
	var names []string
	for _, function := range f.Functions[:min(len(f.Functions), maxShown)] {
		names = append(names, function.Name)
	}
	if len(f.Functions) > maxShown {
		names = append(names, "…")
	}
	return uncertainPrefix + strings.Join(names, " | ") + ")"
}

const uncertainPrefix = "(one of "

// IsUncertain tells whether a name is the Label of a Fold.
func IsUncertain(name string) bool { return strings.HasPrefix(name, uncertainPrefix) }

// Folds returns the fold of each of a binding's locations that lies in one.
func Folds(job *platform.Job, b *calls.Binding) (map[table.LocationID]*Fold, error) {
	twinsAt, startOf := map[uint64][]elf.Symbol{}, map[table.LocationID]uint64{}
	for _, id := range b.Locations {
		if twins := b.Program.Twins(b.Lookup(id)); twins != nil && !b.Program.IsGo(twins[0].Start) {
			twinsAt[twins[0].Start], startOf[id] = twins, twins[0].Start
		}
	}
	if len(twinsAt) == 0 {
		return nil, nil
	}
	foldAt, err := foldsOf(job, b.Program, twinsAt)
	folds := map[table.LocationID]*Fold{}
	for id, start := range startOf {
		if foldAt[start] != nil {
			folds[id] = foldAt[start]
		}
	}
	return folds, err
}

// foldsOf tells folded functions from aliases, which look the same in a symbol table.
//
// Mangled names that read differently are different functions: Rust merges many as it compiles. Plain names are
// as a rule aliases, like malloc and tc_malloc. They count only if the linker can fold, and DWARF does not say otherwise.
func foldsOf(job *platform.Job, p *program.Program, twinsAt map[uint64][]elf.Symbol) (map[uint64]*Fold, error) {
	mayBeFolded, err := p.MayBeFolded(job)
	if err != nil {
		return nil, err
	}
	folds, plainNames := map[uint64]*Fold{}, map[string]bool{}
	for start, twins := range twinsAt {
		if !mayBeFolded && slices.ContainsFunc(twins, func(s elf.Symbol) bool { return isPlain(s.Name()) }) {
			continue
		}
		functions := distinctFunctions(twins)
		if len(functions) < 2 {
			continue
		}
		folds[start] = &Fold{Functions: functions}
		for _, f := range functions {
			if isPlain(f.SystemName) {
				plainNames[f.Name] = true
			}
		}
	}
	if len(plainNames) == 0 {
		return folds, nil
	}
	defined, err := p.Defined(job, plainNames)
	for start, fold := range folds {
		if slices.ContainsFunc(fold.Functions, func(f table.Function) bool { return defined[f.Name] }) {
			fold.Functions = slices.DeleteFunc(fold.Functions, func(f table.Function) bool { return isPlain(f.SystemName) && !defined[f.Name] })
		}
		if len(fold.Functions) < 2 {
			delete(folds, start)
		}
	}
	return folds, err
}

func isPlain(symbol string) bool {
	return !strings.HasPrefix(symbol, "_Z") && !strings.HasPrefix(symbol, "_R")
}

// distinctFunctions leaves out the symbols that are second names by convention: a constructor's variants, a compiler's
// clones, and among plain names the weak ones and those that a library reserves for itself.
func distinctFunctions(twins []elf.Symbol) []table.Function {
	var functions []table.Function
	for _, s := range twins {
		symbol := s.Name()
		if !isPlain(symbol) || !s.Weak() && !strings.HasPrefix(symbol, "_") {
			functions = append(functions, table.Function{Name: sourceName(symbol), SystemName: symbol})
		}
	}
	slices.SortStableFunc(functions, func(a, b table.Function) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(functions, func(a, b table.Function) bool { return a.Name == b.Name })
}

// sourceName is a symbol's readable name, without a suffix such as .localalias or .constprop.0.
func sourceName(symbol string) string {
	if isPlain(symbol) {
		return symbol[:strings.IndexAny(symbol+".", ".@")]
	}
	name, _, _ := strings.Cut(Demangle(symbol), " [clone ")
	return name
}
