package link

import (
	"math"

	"trueflame/core/table"
)

// places are the locations that all of a link's profiles share.
type places struct {
	locations table.Locations
	symbols   table.SymbolsBuilder
	mappings  []table.Mapping
	// location is each node's innermost one, and caller the node that the location was called from.
	location []table.LocationID
	caller   []uint32
	// depth counts the locations in each node's stack.
	depth []uint32
	// ofRow has a location for each row of the function table.
	ofRow []table.LocationID
	// gaps says what each made-up function stands for.
	gaps       map[table.FunctionID]gap
	renumbered map[table.FunctionID]table.Renumbering
}

// locate joins each run of inlined frames with the frame that holds them.
func (r *reader) locate() {
	size := len(r.nodes)
	p := &places{location: make([]table.LocationID, size), caller: make([]uint32, size), depth: make([]uint32, size)}
	r.places = p
	r.limit(len(r.frames)*len(r.header.Profiles), maxNodes, "frames in its profiles")
	mappingOf, asFrame := r.internFrames(p)
	// Most calls are not inlined, and have one location for their frame. ofFrame holds one more than that.
	ofFrame := make([]table.LocationID, len(r.frames))
	// ofInlined is keyed by the location that a call extends, and the call.
	ofInlined := map[uint64]table.LocationID{}
	var chain []table.Frame
	addLocation := func(c call, outer []table.Frame) table.LocationID {
		var address uint64
		if f := &r.frames[c.frame()]; f.kind == unnamedFrame {
			address = f.position
			p.symbols.AddChain()
		} else {
			chain = append(append(chain[:0], asFrame[c.frame()]), outer...)
			p.symbols.AddChain(chain...)
		}
		p.locations.Address, p.locations.Mapping = append(p.locations.Address, address), append(p.locations.Mapping, mappingOf[c.frame()])
		// A view numbers them anew for each profile.
		r.limit((len(p.symbols.Frames)+p.locations.Len())*len(r.header.Profiles), maxNodes, "frames in its locations")
		return table.LocationID(p.locations.Len() - 1)
	}
	locationOf := func(c call, into table.LocationID) table.LocationID {
		if !c.inlined() {
			if ofFrame[c.frame()] == 0 {
				ofFrame[c.frame()] = addLocation(c, nil) + 1
			}
			return ofFrame[c.frame()] - 1
		}
		key := uint64(into)<<32 | uint64(c)
		id, found := ofInlined[key]
		if !found {
			id = addLocation(c, p.symbols.Chain(into))
			ofInlined[key] = id
		}
		return id
	}
	for n := 1; n < size && r.err == nil; n++ {
		parent, c := r.nodes[n].parent, r.nodes[n].call
		p.caller[n] = parent
		if c.inlined() {
			canBe := parent != 0 && r.frames[c.frame()].kind == namedFrame && r.frames[r.nodes[parent].call.frame()].kind != unnamedFrame
			if r.require(canBe, "a frame is inlined where none can be"); !canBe {
				return
			}
			p.caller[n] = p.caller[parent]
		}
		p.location[n], p.depth[n] = locationOf(c, p.location[parent]), p.depth[p.caller[n]]+1
	}
	for _, row := range r.rows {
		p.ofRow = append(p.ofRow, locationOf(newCall(row.frame, false), 0))
	}
}

// internFrames returns the mapping and the function of each frame. A mapping
// spans every address from 0, so that an unnamed frame's address is its offset.
func (r *reader) internFrames(p *places) ([]table.MappingID, []table.Frame) {
	mappingOf, asFrame := make([]table.MappingID, len(r.frames)), make([]table.Frame, len(r.frames))
	p.gaps, p.renumbered = map[table.FunctionID]gap{}, map[table.FunctionID]table.Renumbering{}
	// What is known of a gap or a renumbered line is kept by function, so each gets one of its own.
	addFunction := func(f table.Function) table.FunctionID {
		p.symbols.Functions = append(p.symbols.Functions, f)
		return table.FunctionID(len(p.symbols.Functions) - 1)
	}
	byModule := map[string]table.MappingID{"": table.NoMapping}
	for i, f := range r.frames {
		if _, known := byModule[f.module]; !known {
			byModule[f.module] = table.MappingID(len(p.mappings))
			p.mappings = append(p.mappings, table.Mapping{Limit: math.MaxUint64, Path: f.module})
		}
		mappingOf[i] = byModule[f.module]
		function := table.Function{Name: f.name, SystemName: f.name, File: f.file}
		switch {
		case f.kind == gapFrame:
			asFrame[i].Function = addFunction(table.Function{Name: table.GapName})
			p.gaps[asFrame[i].Function] = gap(f.position)
		case f.kind == namedFrame && f.renumbered != (table.Renumbering{}):
			asFrame[i] = table.Frame{Function: addFunction(function), Line: int32(f.position)}
			p.renumbered[asFrame[i].Function] = f.renumbered
		case f.kind == namedFrame:
			asFrame[i] = table.Frame{Function: p.symbols.Intern(function), Line: int32(f.position)}
		}
	}
	return mappingOf, asFrame
}
