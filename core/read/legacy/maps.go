package legacy

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
	"trueflame/elf/arch"
)

func isMapsTitle(line []byte) bool {
	return bytes.Contains(line, []byte("MAPPED_LIBRARIES:")) || bytes.Contains(line, []byte("--- Memory map: ---"))
}

// readMaps reads a memory map, up to the end of the text or the next profile.
func (s *stacks) readMaps(in *lines.Reader) error {
	var buildPath string
	for in.Next() {
		line := withoutLogPrefix(in.Line())
		region, buildID, ok := parseRegion(line)
		if in.Unterminated() && len(line) > 0 && s.cutShort(line, region, ok) {
			return build.Truncated("it ends in the middle of its memory map, at %s", lines.Quote(line))
		}
		if !ok {
			if scan := lines.Scan(line); scan.Skip("build") && scan.Skip("=") {
				buildPath = string(scan.Rest())
			} else if in.AtNextProfile() {
				break
			}
			continue
		}
		rest, found := strings.CutPrefix(region.Path, "$build")
		if found && buildPath != "" && len(buildPath) <= maxPathBytes {
			region.Path = buildPath + rest
		}
		if err := s.addRegion(region, buildID); err != nil {
			return err
		}
	}
	return in.Err()
}

// maxPathBytes is Linux's PATH_MAX.
const maxPathBytes = 4096

// cutShort tells whether a last line without a line end was cut, rather than just left without one.
func (s *stacks) cutShort(line []byte, region table.Region, parsed bool) bool {
	if !parsed {
		var start uint64
		scan := lines.Scan(line)
		return scan.Hex(&start) && (scan.Done() || scan.Skip("-"))
	}
	if strings.HasPrefix(region.Path, "[") {
		return !strings.HasSuffix(region.Path, "]")
	}
	// A file's regions follow one another, and only a file's have an offset.
	if n := len(s.Regions); n > 0 && region.Offset != 0 {
		previous := s.Regions[n-1].Path
		if len(region.Path) < len(previous) && strings.HasPrefix(previous, region.Path) {
			return true
		}
	}
	// The map is sorted, so sampled code above its end shows that lines are missing.
	const userLimit = 1 << 47 // on amd64, only [vsyscall] lies above
	return region.Limit < userLimit && slices.ContainsFunc(s.Locations.Address, func(address uint64) bool {
		return address >= region.Limit && address < userLimit
	})
}

func (s *stacks) addRegion(r table.Region, buildID string) error {
	s.pathBytes += len(r.Path)
	if s.pathBytes > build.MaxStringBytes {
		return build.TooMany("bytes of paths", build.MaxStringBytes)
	}
	if r.Perms != "" {
		if len(s.Regions) == build.MaxMappings {
			return build.TooMany("mappings", build.MaxMappings)
		}
		s.Regions = append(s.Regions, r)
	}
	if r.Perms == "" || strings.Contains(r.Perms, "x") {
		s.AddMapping(table.Mapping{Start: r.Start, Limit: r.Limit, Offset: r.Offset, Path: r.Path, BuildID: buildID})
	}
	return s.Err()
}

// withoutLogPrefix drops the "… file.cc:12] " that glog puts before a line.
func withoutLogPrefix(line []byte) []byte {
	if end := bytes.IndexAny(line, "[]"); end > 0 && line[end] == ']' {
		if _, _, ok := lines.FileLine(line[:end]); ok {
			return line[end+1:]
		}
	}
	return line
}

// parseRegion reads a line of /proc/PID/maps, or the brief form
// "start-limit: [perms] path [(@offset)] [build ID]".
func parseRegion(line []byte) (r table.Region, buildID string, ok bool) {
	s := lines.Scan(line)
	if !s.Hex(&r.Start) || !s.Skip("-") || !s.Hex(&r.Limit) || r.Limit <= r.Start {
		return r, "", false
	}
	colon := s.Skip(":")
	afterRange := s
	if perms := s.Word(); len(perms) == 4 && len(bytes.Trim(perms, "-rwxps")) == 0 {
		r.Perms = string(perms)
	} else {
		s = afterRange
	}
	var device, inode uint64
	full := s // tries the kernel's form, "offset major:minor inode path", and leaves s for the brief one
	hasDevice := full.Hex(&r.Offset) && full.Hex(&device) && full.Skip(":") && full.Hex(&device) && full.AtSpace()
	if hasDevice {
		ok = full.Hex(&inode) || len(full.Word()) > 0 // an inode number can be too long for Hex
		r.Path = build.CleanPath(string(full.Rest()))
		return r, "", ok
	}
	r.Offset = 0
	r.Path = string(s.Word())
	if !colon && !strings.ContainsAny(r.Path, "/[$") {
		return r, "", false
	}
	if s.Skip("(@") && (!s.Hex(&r.Offset) || !s.Skip(")")) {
		return r, "", false
	}
	if word := s.Word(); len(bytes.Trim(word, "0123456789abcdefABCDEF")) == 0 {
		buildID = string(word)
	}
	return r, buildID, true
}

// assignMappings finds each location's mapping by its address.
func assignMappings(p *table.Profile) {
	order := make([]table.MappingID, len(p.Mappings))
	for i := range order {
		order[i] = table.MappingID(i)
	}
	sort.Slice(order, func(i, j int) bool { return p.Mappings[order[i]].Start < p.Mappings[order[j]].Start })
	for id, address := range p.Locations.Address {
		above := sort.Search(len(order), func(i int) bool { return p.Mappings[order[i]].Start > address })
		if above > 0 && address < p.Mappings[order[above-1]].Limit {
			p.Locations.Mapping[id] = order[above-1]
		}
	}
}

// describeMachine sets the word size and architecture where fixed kernel pages or wide addresses show them.
func describeMachine(p *table.Profile) {
	wide := func() {
		if p.Producer.WordSize == 0 {
			p.Producer.WordSize = 8
		}
	}
	for _, m := range p.Mappings {
		a := arch.OfFixedPage(m.Path, m.Start)
		if a != nil && (p.Producer.WordSize == 0 || p.Producer.WordSize == a.WordSize) {
			p.Producer.Arch, p.Producer.WordSize = a.Name, a.WordSize
		}
		if m.Start >= 1<<32 {
			wide()
		}
	}
	for _, r := range p.Regions {
		if r.Start >= 1<<32 {
			wide()
		}
	}
}
