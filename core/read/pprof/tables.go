package pprof

import (
	"fmt"

	"trueflame/core/read/build"
)

// Field numbers within the smaller messages.
const (
	valueTypeType, valueTypeUnit = 1, 2

	labelKey, labelText, labelNumber, labelUnit = 1, 2, 3, 4

	mappingID, mappingStart, mappingLimit, mappingOffset, mappingPath, mappingBuildID = 1, 2, 3, 4, 5, 6

	locationID, locationMapping, locationAddress = 1, 2, 3

	lineFunction, lineLine, lineColumn = 1, 2, 3

	functionID, functionName, functionSystemName, functionFile, functionStartLine = 1, 2, 3, 4, 5
)

// tables holds mappings, locations and functions with their references as recorded.
type tables struct {
	mappings, functions []numbers

	locationID, locationMapping, address []uint64
	chainEnd                             []uint32
	lines                                []line
}

type line struct {
	function     uint64
	line, column int32
}

func (d *decoder) mapping(b []byte) error {
	t := &d.tables
	if len(t.mappings) == build.MaxMappings {
		return build.TooMany("mappings", build.MaxMappings)
	}
	t.mappings = append(t.mappings, numbers{})
	if !t.mappings[len(t.mappings)-1].read(b) {
		return d.malformed("mapping")
	}
	return nil
}

func (d *decoder) function(b []byte) error {
	t := &d.tables
	if len(t.functions) == build.MaxEntries {
		return build.TooMany("functions", build.MaxEntries)
	}
	t.functions = append(build.Doubled(t.functions, 1), numbers{})
	if !t.functions[len(t.functions)-1].read(b) {
		return d.malformed("function")
	}
	return nil
}

func (d *decoder) location(b []byte) error {
	t := &d.tables
	var fields numbers
	for i := 0; i < len(b); {
		tag, value, next := readField(b, i)
		switch {
		case next < 0:
			return d.malformed("location")
		case tag == tagLine:
			if err := d.line(b[next-int(value) : next]); err != nil {
				return err
			}
		case isNumber(tag):
			fields[tag>>3&7] = value
		}
		i = next
	}
	if len(t.address) == build.MaxEntries {
		return build.TooMany("locations", build.MaxEntries)
	}
	t.locationID = append(build.Doubled(t.locationID, 1), fields[locationID])
	t.locationMapping = append(build.Doubled(t.locationMapping, 1), fields[locationMapping])
	t.address = append(build.Doubled(t.address, 1), fields[locationAddress])
	t.chainEnd = append(build.Doubled(t.chainEnd, 1), uint32(len(t.lines)))
	return nil
}

func (d *decoder) line(b []byte) error {
	t := &d.tables
	var fields numbers
	switch {
	case !fields.read(b):
		return d.malformed("location")
	case len(t.lines) == build.MaxLines:
		return build.TooMany("lines in its locations", build.MaxLines)
	}
	t.lines = append(build.Doubled(t.lines, 1), line{fields[lineFunction], int32(fields[lineLine]), int32(fields[lineColumn])})
	return nil
}

// index finds the row that has a recorded ID.
type index struct {
	rows int
	// byID is nil where IDs run 1..n.
	byID map[uint64]uint32
}

func newIndex(what string, rows int, idOf func(row int) uint64) (index, error) {
	inOrder := 0
	for inOrder < rows && idOf(inOrder) == uint64(inOrder+1) {
		inOrder++
	}
	if inOrder == rows {
		return index{rows: rows}, nil
	}
	byID := make(map[uint64]uint32, rows)
	for row := range rows {
		id := idOf(row)
		if _, taken := byID[id]; taken {
			return index{}, fmt.Errorf("two %ss have the ID %d, so %w", what, id, ErrJoined)
		}
		if id == 0 {
			return index{}, build.Damaged("a %s has no ID", what)
		}
		byID[id] = uint32(row)
	}
	return index{rows: rows, byID: byID}, nil
}

func (x index) row(id uint64) (uint32, bool) {
	if x.byID == nil {
		return uint32(id - 1), id-1 < uint64(x.rows)
	}
	row, ok := x.byID[id]
	return row, ok
}
