package table

// FunctionID indexes Symbols.Functions.
type FunctionID uint32

// Function is a named function. Two may share a name.
type Function struct {
	// Name is readable; SystemName is the raw symbol.
	Name, SystemName string
	File             string
	StartLine        int64
}

// Frame is one logical frame: a position in a function.
type Frame struct {
	Function     FunctionID
	Line, Column int32
}

// Symbols give each location its chain of frames. If location 0 is in step, which
// was inlined into spin, location 1 has no name, and location 2 is in main:
//
//	Frames    [step spin main]
//	ChainEnd  [2 2 3]
type Symbols struct {
	// ChainEnd[l] is where the chain of location l ends in Frames. It has an entry for every location.
	ChainEnd  []uint32
	Frames    []Frame
	Functions []Function
}

// Chain returns a location's frames, leaf first: all but the last are inlined.
// It is empty where the location has no name.
func (s *Symbols) Chain(id LocationID) []Frame {
	return s.Frames[startOf(s.ChainEnd, uint32(id)):s.ChainEnd[id]]
}

// SymbolsBuilder builds Symbols location by location, storing each function once.
type SymbolsBuilder struct {
	Symbols
	// A name alone nearly always tells a function, and is much quicker to hash. namesakes has those that are not the first of theirs.
	firstNamed map[string]FunctionID
	namesakes  map[Function]FunctionID
}

// Intern returns the ID of a function, adding it if it is new.
func (b *SymbolsBuilder) Intern(f Function) FunctionID {
	if b.firstNamed == nil {
		b.firstNamed, b.namesakes = map[string]FunctionID{}, map[Function]FunctionID{}
	}
	fresh := FunctionID(len(b.Functions))
	first, isNameKnown := b.firstNamed[f.Name]
	switch {
	case !isNameKnown:
		b.firstNamed[f.Name] = fresh
	case b.Functions[first] == f:
		return first
	default:
		if id, isKnown := b.namesakes[f]; isKnown {
			return id
		}
		b.namesakes[f] = fresh
	}
	b.Functions = append(b.Functions, f)
	return fresh
}

// AddChain gives the next location its frames, leaf first.
func (b *SymbolsBuilder) AddChain(frames ...Frame) {
	b.Frames = append(b.Frames, frames...)
	b.ChainEnd = append(b.ChainEnd, uint32(len(b.Frames)))
}
