package core_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"trueflame/core"
	"trueflame/core/read/pprof"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

// chainStacks are the calls that chain.c makes.
const chainStacks = `main;apply;hidden;sample 1
main;inlining;outer;inner;sample 2
main;many;sample 6`

type session struct {
	*testing.T
	core.Workspace
}

func open(t *testing.T, files ...platform.File) *session {
	t.Helper()
	s := &session{T: t}
	s.add(files...)
	return s
}

func fixtures(t *testing.T, folder string, names ...string) []platform.File {
	t.Helper()
	var files []platform.File
	for _, name := range names {
		files = append(files, fixture.File(t, folder+"/"+name))
	}
	return files
}

func renamed(file platform.File, name string) platform.File {
	file.Name = name
	return file
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *session) add(files ...platform.File) {
	s.Helper()
	for _, file := range files {
		if added := must(s.Add(platform.Background(), []core.Input{{File: file}}, s.Profiles())); len(added.Refused) > 0 {
			s.Fatal(added.Refused)
		}
	}
}

// edit changes the first profile, as another producer would have written it.
func (s *session) edit(change func(*table.Profile)) {
	p := *s.Recorded(0)
	p.Mappings, p.Regions, p.Samples.Stacks = slices.Clone(p.Mappings), slices.Clone(p.Regions), slices.Clone(p.Samples.Stacks)
	p.Locations.Address, p.Locations.Mapping = slices.Clone(p.Locations.Address), slices.Clone(p.Locations.Mapping)
	change(&p)
	s.Replace(0, &p)
}

// asProto drops what profile.proto has no place for.
func asProto(p *table.Profile) {
	p.Format, p.Regions, p.Producer = pprof.Format, nil, pprof.Producer
}

func mappingOf(p *table.Profile, module string) (table.MappingID, *table.Mapping) {
	id := slices.IndexFunc(p.Mappings, func(m table.Mapping) bool { return m.Module() == module })
	return table.MappingID(id), &p.Mappings[id]
}

func (s *session) assess() *core.Assessment {
	s.Helper()
	if err := s.Audit(platform.Background()); err != nil {
		s.Fatal(err)
	}
	return must(s.Assess(platform.Background()))
}

// idOf takes an index of the report's files.
func (s *session) idOf(file int) core.FileID { return s.assess().Inventory().Files[file].ID }

func (s *session) named() *table.Profile { return must(s.Named(platform.Background(), 0)) }

func (s *session) report() *report.Report { return s.assess().Report() }

// stacks draws the first profile's stacks, root first, with "?" for a frame that has no name.
func (s *session) stacks() string {
	p, counts := s.named(), map[string]int64{}
	for id := range p.Samples.Len() {
		var names []string
		for _, location := range p.Samples.Stack(table.SampleID(id)) {
			chain := p.Symbols.Chain(location)
			if len(chain) == 0 {
				names = append(names, "?")
			}
			for _, frame := range chain {
				names = append(names, p.Symbols.Functions[frame.Function].Name)
			}
		}
		slices.Reverse(names)
		counts[strings.Join(names, ";")] += p.Samples.Values[0][id]
	}
	var lines []string
	for _, stack := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, fmt.Sprint(stack, " ", counts[stack]))
	}
	return strings.Join(lines, "\n")
}

func (s *session) wantStacks(want string) {
	s.Helper()
	if got := s.stacks(); got != want {
		s.Errorf("stacks:\n%s\nwant:\n%s", got, want)
	}
}

// wantVerdicts takes the verdicts of the binaries, in order.
func (s *session) wantVerdicts(want ...report.Verdict) {
	s.Helper()
	var got []report.Verdict
	var summaries []string
	for _, file := range s.report().Files {
		if file.Kind == report.KindBinary {
			got, summaries = append(got, file.Verdict), append(summaries, file.Summary)
		}
	}
	if !slices.Equal(got, want) {
		s.Errorf("verdicts %v, want %v\n%s", got, want, strings.Join(summaries, "\n"))
	}
}

// findings draws the findings about stacks and code as "kind: first function", sorted.
func (s *session) findings() []string {
	var lines []string
	for _, f := range s.report().Findings {
		if len(f.Functions) > 0 {
			lines = append(lines, string(f.Kind)+": "+f.Functions[0])
		}
	}
	slices.Sort(lines)
	return lines
}

func (s *session) wantFindings(want ...string) {
	s.Helper()
	if got := s.findings(); !slices.Equal(got, want) {
		s.Errorf("findings %q, want %q", got, want)
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}
