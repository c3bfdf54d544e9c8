package link

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Decode unpacks the "v" and "data" of a fragment. The report's profiles are
// numbered from 0 in the order returned, and its findings have their Samples.
func Decode(job *platform.Job, version, data string) (*report.Report, []*table.Profile, error) {
	if v, err := strconv.Atoi(version); err != nil || v < 1 {
		return nil, nil, damaged("it does not say which version of the format it has")
	} else if v > Version {
		return nil, nil, fmt.Errorf("this link has format version %d, and this trueflame reads up to version %d. Reload the page, or open it in a newer trueflame", v, Version)
	}
	body, err := unseal(data)
	if err != nil {
		return nil, nil, err
	}
	return decodeBody(job, body)
}

func decodeBody(job *platform.Job, body []byte) (*report.Report, []*table.Profile, error) {
	r, err := parse(body)
	if err != nil {
		return nil, nil, err
	}
	places := r.places
	profiles := r.emptyProfiles()
	labelSets := make([]table.LabelSetID, len(r.classes))
	for i, c := range r.classes {
		labelSets[i] = profiles[c.profile].LabelSets.Add(c.labels)
	}
	for i, s := range r.samples {
		if i%2048 == 0 {
			if err := job.Step("Opening the link", int64(i), int64(len(r.samples))); err != nil {
				return nil, nil, err
			}
		}
		c := &r.classes[s.class]
		p := profiles[c.profile]
		for _, f := range c.findings {
			finding := &r.header.Report.Findings[f]
			finding.Samples = append(finding.Samples, table.SampleID(p.Samples.Len()))
		}
		if stacks := r.header.Report.Profiles[c.profile].Stacks; stacks != nil {
			stacks.Of = append(stacks.Of, c.health)
		}
		if len(p.LabelSets.End) > 0 {
			p.Samples.Labels = append(p.Samples.Labels, labelSets[s.class])
		}
		for n := s.node; n != 0; n = places.caller[n] {
			p.Samples.Stacks = append(p.Samples.Stacks, places.location[n])
		}
		p.Samples.StackEnd = append(p.Samples.StackEnd, uint32(len(p.Samples.Stacks)))
		r.readValues(p, r.header.Profiles[c.profile].Columns)
		if r.err != nil {
			return nil, nil, r.err
		}
	}
	return withLists(r.header.Report), profiles, nil
}

// withLists gives a report empty lists where the link has none, since readers of its JSON expect lists.
func withLists(r report.Report) *report.Report {
	r.Mappings, r.Findings = append([]report.Mapping{}, r.Mappings...), append([]report.Finding{}, r.Findings...)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Functions = append([]string{}, f.Functions...)
	}
	return &r
}

func (r *reader) readValues(p *table.Profile, columns []column) {
	var value int64
	for c, column := range columns {
		if !column.Repeats {
			value = r.signed(firstValueSection + c)
		}
		p.Samples.Values[c] = append(p.Samples.Values[c], value*column.Scale)
	}
}

// places are the locations that all of a link's profiles share.
type places struct {
	locations table.Locations
	symbols   table.SymbolsBuilder
	mappings  []table.Mapping
	// location is each node's innermost one, and caller the node that the location was called from.
	location []table.LocationID
	caller   []uint32
}

// locate joins each run of inlined frames with the frame that holds them.
func (r *reader) locate() {
	p := &places{location: make([]table.LocationID, len(r.nodes)), caller: make([]uint32, len(r.nodes))}
	r.places = p
	r.limit(len(r.frames)*len(r.header.Profiles), maxNodes, "frames in its profiles")
	mappingOf, asFrame := r.internFrames(p)
	// known is keyed by a call and, for an inlined one, the location that it extends.
	known := map[uint64]table.LocationID{}
	for n := 1; n < len(r.nodes) && r.err == nil; n++ {
		parent, c := r.nodes[n].parent, r.nodes[n].call
		key := uint64(c)
		var outer []table.Frame
		if p.caller[n] = parent; c.inlined() {
			p.caller[n], outer = p.caller[parent], p.symbols.Chain(p.location[parent])
			key |= uint64(p.location[parent]) << 32
		}
		id, found := known[key]
		if !found {
			id = table.LocationID(p.locations.Len())
			known[key] = id
			var address uint64
			if f := &r.frames[c.frame()]; f.kind == unnamedFrame {
				address = f.position
				p.symbols.AddChain()
			} else {
				p.symbols.AddChain(slices.Concat(asFrame[c.frame():c.frame()+1], outer)...)
			}
			p.locations.Address, p.locations.Mapping = append(p.locations.Address, address), append(p.locations.Mapping, mappingOf[c.frame()])
			// A view numbers them anew for each profile.
			r.limit((len(p.symbols.Frames)+p.locations.Len())*len(r.header.Profiles), maxNodes, "frames in its locations")
		}
		p.location[n] = id
	}
}

// internFrames returns the mapping and the function of each frame. A mapping
// spans every address from 0, so that an unnamed frame's address is its offset.
func (r *reader) internFrames(p *places) ([]table.MappingID, []table.Frame) {
	mappingOf, asFrame := make([]table.MappingID, len(r.frames)), make([]table.Frame, len(r.frames))
	byModule := map[string]table.MappingID{"": table.NoMapping}
	for i, f := range r.frames {
		if _, known := byModule[f.module]; !known {
			byModule[f.module] = table.MappingID(len(p.mappings))
			p.mappings = append(p.mappings, table.Mapping{Limit: math.MaxUint64, Path: f.module})
		}
		mappingOf[i] = byModule[f.module]
		switch f.kind {
		case namedFrame:
			asFrame[i] = table.Frame{Function: p.symbols.Intern(table.Function{Name: f.name, SystemName: f.name, File: f.file}), Line: int32(f.position)}
		case otherFrame:
			asFrame[i].Function = p.symbols.Intern(other)
		}
	}
	return mappingOf, asFrame
}

func (r *reader) emptyProfiles() []*table.Profile {
	places := r.places
	stackLengths := make([]int, len(r.header.Profiles))
	for _, s := range r.samples {
		stackLengths[r.classes[s.class].profile] += int(r.depths[s.node])
	}
	var profiles []*table.Profile
	for i, h := range r.header.Profiles {
		p := &table.Profile{
			Format: linkFormat, Producer: producerOf(r.header.Report.Profiles[i].Format),
			DefaultType: h.DefaultType, PeriodType: h.PeriodType, Period: h.Period,
			TimeNanos: h.Time, DurationNanos: h.Duration, Comments: h.Comments, Notes: r.header.Report.Profiles[i].Notes,
			Locations: places.locations, Symbols: places.symbols.Symbols, Mappings: places.mappings,
			Samples: table.Samples{Stacks: make([]table.LocationID, 0, stackLengths[i]), Values: make([][]int64, len(h.Columns))},
		}
		for _, c := range h.Columns {
			p.SampleTypes = append(p.SampleTypes, c.ValueType)
		}
		profiles = append(profiles, p)
	}
	return profiles
}
