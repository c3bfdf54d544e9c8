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
	ids map[Function]FunctionID
}

// Intern returns the ID of a function, adding it if it is new.
func (b *SymbolsBuilder) Intern(f Function) FunctionID {
	id, ok := b.ids[f]
	if !ok {
		if b.ids == nil {
			b.ids = map[Function]FunctionID{}
		}
		id = FunctionID(len(b.Functions))
		b.ids[f] = id
		b.Functions = append(b.Functions, f)
	}
	return id
}

// AddChain gives the next location its frames, leaf first.
func (b *SymbolsBuilder) AddChain(frames ...Frame) {
	b.Frames = append(b.Frames, frames...)
	b.ChainEnd = append(b.ChainEnd, uint32(len(b.Frames)))
}
