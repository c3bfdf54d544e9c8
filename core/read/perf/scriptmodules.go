package perf

import (
	"bytes"
	"slices"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// modules ties the frames of a script to mappings.
type modules struct {
	// mapped holds the latest ranges of each path that --show-mmap-events gave.
	mapped map[string][]table.Mapping
	ids    map[table.Mapping]table.MappingID
}

// record reads "PERF_RECORD_MMAP2 1/1: [0x5000(0x1000) @ 0x1000 <build ID>]: r-xp /path".
func (m *modules) record(line []byte) {
	const mostRanges, longestLine = 16, 1 << 13
	_, rest, _ := bytes.Cut(line, []byte("PERF_RECORD_MMAP"))
	_, rest, _ = bytes.Cut(rest, []byte("["))
	var mapping table.Mapping
	var length uint64
	s := lines.Scan(rest)
	if !s.Hex(&mapping.Start) || !s.Skip("(") || !s.Hex(&length) || !s.Skip(") @") || !s.Hex(&mapping.Offset) {
		return
	}
	identity, rest, _ := bytes.Cut(s.Rest(), []byte("]:"))
	if lines.HasPrefix(identity, "<") {
		mapping.BuildID = string(bytes.Trim(identity, "<>"))
	}
	s = lines.Scan(rest)
	perms := s.Word()
	mapping.Limit = mapping.Start + length
	mapping.Path = build.CleanPath(string(s.Rest()))
	key := moduleKey(mapping.Path)
	isCode := bytes.IndexByte(perms, 'x') >= 0 || key == kernelModule
	if !isCode || len(m.mapped) == build.MaxMappings || len(line) > longestLine {
		return
	}
	if m.mapped == nil {
		m.mapped = map[string][]table.Mapping{}
	}
	ranges := m.mapped[key]
	m.mapped[key] = append(ranges[max(0, len(ranges)-mostRanges):], mapping)
}

// locate returns the mapping and runtime address of a frame. perf prints the
// addresses of a call chain as offsets in their files, or in old releases as they were.
// Without the ranges, each module gets an empty mapping that only carries its path.
func (m *modules) locate(b *build.Builder, path string, address uint64) (table.MappingID, uint64) {
	if path == "" {
		return table.NoMapping, address
	}
	mapping := table.Mapping{Path: path}
	for _, r := range slices.Backward(m.mapped[moduleKey(path)]) {
		size := r.Limit - r.Start
		if address-r.Start < size { // a runtime address
			mapping = r
			break
		}
		if address-r.Offset < size { // an offset in the file
			mapping = r
			address = address - r.Offset + r.Start
			break
		}
	}
	id, ok := m.ids[mapping]
	if !ok {
		if m.ids == nil {
			m.ids = map[table.Mapping]table.MappingID{}
		}
		id = b.AddMapping(mapping)
		m.ids[mapping] = id
	}
	return id, address
}
