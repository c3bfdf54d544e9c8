package read

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"trueflame/core/read/pprof"
	"trueflame/core/table"
)

func TestMain(m *testing.M) {
	must(0, flag.Set("rapid.seed", "1"))
	must(0, flag.Set("rapid.nofailfile", "true"))
	os.Exit(m.Run())
}

// spell lists all that a profile says, in a form that spellOracle can produce too.
func spell(p *table.Profile) []string {
	out := []string{fmt.Sprintln(p.SampleTypes, p.DefaultType, p.PeriodType, p.Period, p.TimeNanos, p.DurationNanos,
		p.Comments, p.DocURL, p.DropFrames, p.KeepFrames, p.Mappings)}
	location := func(id table.LocationID) string {
		text := fmt.Sprint(p.Locations.Address[id], p.Locations.Mapping[id])
		for _, f := range p.Symbols.Chain(id) {
			text += fmt.Sprint(p.Symbols.Functions[f.Function], f.Line, f.Column)
		}
		return text
	}
	for id := range table.LocationID(p.Locations.Len()) {
		out = append(out, location(id))
	}
	for s := range table.SampleID(p.Samples.Len()) {
		var values []int64
		for _, column := range p.Samples.Values {
			values = append(values, column[s])
		}
		out = append(out, fmt.Sprint(p.Samples.Stack(s), values, sortedLabels(p.LabelsOf(s))))
	}
	return out
}

func sortedLabels(labels []table.Label) []table.Label {
	return slices.SortedStableFunc(slices.Values(labels), func(a, b table.Label) int {
		return strings.Compare(fmt.Sprint(a.Numeric, a.Key), fmt.Sprint(b.Numeric, b.Key))
	})
}

func oracleLabels(s *profile.Sample) []table.Label {
	var labels []table.Label
	for key, texts := range s.Label {
		for _, text := range texts {
			labels = append(labels, table.Label{Key: key, Text: text})
		}
	}
	for key, numbers := range s.NumLabel {
		for i, number := range numbers {
			l := table.Label{Key: key, Numeric: true, Number: number}
			if units := s.NumUnit[key]; len(units) > 0 {
				l.Unit = units[i]
			}
			labels = append(labels, l)
		}
	}
	return sortedLabels(labels)
}

func spellOracle(p *profile.Profile) []string {
	var types []table.ValueType
	for _, t := range p.SampleType {
		types = append(types, table.ValueType{Type: t.Type, Unit: t.Unit})
	}
	preferred, err := p.SampleIndexByName("")
	must(0, err)
	var mappings []table.Mapping
	for _, m := range p.Mapping {
		mappings = append(mappings, table.Mapping{
			Start: m.Start, Limit: m.Limit, Offset: m.Offset, Path: strings.TrimSuffix(m.File, " (deleted)"), BuildID: m.BuildID,
		})
	}
	out := []string{fmt.Sprintln(types, preferred, table.ValueType{Type: p.PeriodType.Type, Unit: p.PeriodType.Unit},
		p.Period, p.TimeNanos, p.DurationNanos, p.Comments, p.DocURL, p.DropFrames, p.KeepFrames, mappings)}
	rows := map[*profile.Location]int{}
	for row, l := range p.Location {
		text := fmt.Sprint(l.Address, slices.Index(p.Mapping, l.Mapping))
		for _, line := range l.Line {
			f := line.Function
			text += fmt.Sprint(table.Function{Name: f.Name, SystemName: f.SystemName, File: f.Filename, StartLine: f.StartLine},
				int32(line.Line), int32(line.Column))
		}
		out, rows[l] = append(out, text), row
	}
	for _, s := range p.Sample {
		var stack []int
		for _, l := range s.Location {
			stack = append(stack, rows[l])
		}
		out = append(out, fmt.Sprint(stack, s.Value, oracleLabels(s)))
	}
	return out
}

// drawIDs gives 1..n, as most producers do, or IDs of every width in any order.
func drawIDs(t *rapid.T, n int) []uint64 {
	if rapid.Bool().Draw(t, "sparse") {
		id := rapid.OneOf(rapid.Uint64Range(1, 40), rapid.Uint64Range(1<<28-2, 1<<28+2), rapid.Uint64Range(1<<31-2, 1<<31+2), rapid.Uint64Min(1))
		return rapid.SliceOfNDistinct(id, n, n, rapid.ID).Draw(t, "IDs")
	}
	ids := make([]uint64, n)
	for i := range ids {
		ids[i] = uint64(i + 1)
	}
	return ids
}

func drawProfile(t *rapid.T) *profile.Profile {
	word := rapid.OneOf(rapid.SampledFrom([]string{"", "cpu", "a b", "größe", "/app (deleted)"}), rapid.String())
	text := func() string { return word.Draw(t, "text") }
	number := func() int64 { return rapid.Int64().Draw(t, "number") }
	count := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "count") }
	p := &profile.Profile{
		PeriodType: &profile.ValueType{Type: text(), Unit: text()}, Period: number(), TimeNanos: number(), DurationNanos: number(),
		DefaultSampleType: text(), DocURL: text(), DropFrames: text(), KeepFrames: text(),
		Comments: rapid.SliceOfN(word, 0, 4).Draw(t, "comments"),
	}
	for range count(1, 4) {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: text(), Unit: text()})
	}
	for _, id := range drawIDs(t, count(0, 3)) {
		p.Mapping = append(p.Mapping, &profile.Mapping{
			ID: id, Start: uint64(number()), Limit: uint64(number()), Offset: uint64(number()), File: text(), BuildID: text(), HasFunctions: true,
		})
	}
	for _, id := range drawIDs(t, count(1, 6)) {
		p.Function = append(p.Function, &profile.Function{ID: id, Name: text(), SystemName: text(), Filename: text(), StartLine: number()})
	}
	for _, id := range drawIDs(t, count(1, 12)) {
		l := &profile.Location{ID: id, Address: uint64(number())}
		l.Mapping = rapid.SampledFrom(append([]*profile.Mapping{nil}, p.Mapping...)).Draw(t, "mapping")
		for range count(0, 3) {
			l.Line = append(l.Line, profile.Line{Function: p.Function[count(0, len(p.Function)-1)], Line: number(), Column: number()})
		}
		p.Location = append(p.Location, l)
	}
	for range count(0, 12) {
		s := &profile.Sample{Label: map[string][]string{}, NumLabel: map[string][]int64{}, NumUnit: map[string][]string{}}
		for range count(0, 8) {
			s.Location = append(s.Location, p.Location[count(0, len(p.Location)-1)])
		}
		for range p.SampleType {
			s.Value = append(s.Value, number()/64) // so that their sum fits
		}
		for range count(0, 3) {
			if key := text(); count(0, 1) == 0 {
				s.Label[key] = append(s.Label[key], text())
			} else {
				s.NumLabel[key], s.NumUnit[key] = append(s.NumLabel[key], number()), append(s.NumUnit[key], text())
			}
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

// interleave shuffles the top-level fields, keeping the order among those of one number.
func interleave(data []byte, seed uint64) []byte {
	fields := map[uint64][][]byte{}
	var order []uint64
	for len(data) > 0 {
		tag, n := binary.Uvarint(data)
		value, m := binary.Uvarint(data[n:])
		if n += m; tag&7 == 2 {
			n += int(value)
		}
		fields[tag>>3], order, data = append(fields[tag>>3], data[:n]), append(order, tag>>3), data[n:]
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	var out []byte
	for _, number := range order {
		out, fields[number] = append(out, fields[number][0]...), fields[number][1:]
	}
	return out
}

func TestProtoEqualsPprofPackage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var written bytes.Buffer
		must(0, drawProfile(t).WriteUncompressed(&written))
		data := written.Bytes()
		if rapid.Bool().Draw(t, "interleaved") {
			data = interleave(data, rapid.Uint64().Draw(t, "order"))
		}
		want := spellOracle(must(profile.ParseData(data)))
		wantLines(t, spell(openProfile(t, data)), want...)
		wantLines(t, spell(openProfile(t, gzipped(data))), want...)
		hint := rapid.Int64Range(0, math.MaxInt64).Draw(t, "hint")
		wantLines(t, spell(must(pprof.Decode(iotest.OneByteReader(bytes.NewReader(data)), hint))), want...)
	})
}

// largeProto has the shape of a merged service profile: stacks of about 30 frames and one label a sample.
func largeProto(samples, functions int) []byte {
	const sites, routes, firstRoute = 4, 50, 4
	rng := rand.New(rand.NewPCG(1, 2))
	names := []string{"", "cpu", "nanoseconds", "route"}
	for route := range routes {
		names = append(names, fmt.Sprint("/api/", route))
	}
	p := message{}.bytes(1, message{}.int(1, 1).int(2, 2)).bytes(1, message{}.int(1, 2).int(2, 2))
	for f := range uint64(functions) {
		names = append(names, fmt.Sprintf("example.com/service/pkg%d.(*Type).Method%d", f/100, f))
		p = p.bytes(5, message{}.int(1, f+1).int(2, uint64(len(names)-1)))
		for site := f * sites; site < (f+1)*sites; site++ {
			p = p.bytes(4, message{}.int(1, site+1).int(3, 0x401000+64*site).bytes(4, message{}.int(1, f+1).int(2, site%90)))
		}
	}
	var stack []byte
	for range samples {
		stack = stack[:0]
		for range 15 + rng.IntN(30) {
			stack = binary.AppendUvarint(stack, 1+rng.Uint64N(uint64(functions*sites)))
		}
		values := binary.AppendUvarint([]byte{1}, 1e7)
		p = p.bytes(2, message{}.bytes(1, stack).bytes(2, values).bytes(3, message{}.int(1, 3).int(2, firstRoute+rng.Uint64N(routes))))
	}
	return p.strings(names...)
}

func TestLargeProtoEqualsPprofPackageWhateverTheHint(t *testing.T) {
	data := largeProto(20_000, 5_000)
	want := spellOracle(must(profile.ParseData(data)))
	for _, hint := range []int64{0, 1000, int64(len(data)), 1 << 40} {
		p := must(pprof.Decode(bytes.NewReader(data), hint))
		wantLines(t, spell(p), want...)
		spare := float64(cap(p.Samples.Stacks)) / float64(len(p.Samples.Stacks))
		if spare > 16 || hint == int64(len(data)) && spare > 1.25 {
			t.Errorf("with the hint %d, the stacks take %.2f times the room they need", hint, spare)
		}
	}
}

func TestProtoWithAbsentMappingOpensWithNote(t *testing.T) {
	p := openProfile(t, []byte(smallProto().bytes(3, message{}.int(1, 70)).
		bytes(4, message{}.int(1, 3).int(2, 70)).bytes(4, message{}.int(1, 4).int(2, 9))))
	if want := []table.MappingID{table.NoMapping, table.NoMapping, 0, table.NoMapping}; !slices.Equal(p.Locations.Mapping, want) {
		t.Errorf("got mappings %v, want %v", p.Locations.Mapping, want)
	}
	wantNote(t, p, "does not exist (ID 9)")
}

func TestProtoIgnoresUnknownFields(t *testing.T) {
	wantLines(t, draw(openProfile(t, []byte(smallProto().int(99, 1).bytes(100, []byte("later"))))), "main;work 7")
}

func TestEveryCutOfAProtoIsRefused(t *testing.T) {
	for _, whole := range [][]byte{smallProto(), gzipped([]byte(smallProto()))} {
		for n := range len(whole) {
			if item := openItems(t, "input", whole[:n])[0]; item.Err == nil || n > 10 && !strings.Contains(item.Err.Error(), "truncated") {
				t.Errorf("cut to %d of %d bytes: got %v", n, len(whole), item.Err)
			}
		}
	}
}

func TestDamagedProto(t *testing.T) {
	cases := map[string]message{
		"location 9, which does not exist":      smallProto().bytes(2, message{}.int(1, 9).int(2, 1)),
		"location 0, which does not exist":      smallProto().bytes(2, message{}.bytes(1, []byte{0}).int(2, 1)),
		"function 9, which does not exist":      smallProto().bytes(4, message{}.int(1, 3).bytes(4, message{}.int(1, 9))),
		"2 values where the first has 1":        smallProto().bytes(2, message{}.int(2, 1).int(2, 1)),
		"1 values for 2 sample types":           smallProto().bytes(1, nil),
		"joined end to end":                     append(smallProto(), smallProto()...),
		"sample at byte":                        smallProto().bytes(2, message{}.bytes(1, []byte{0x80})),
		"claims to be 1099511627776 bytes long": binary.AppendUvarint(append(smallProto(), 2<<3|2), 1<<40),
		"more than 100000 frames":               smallProto().bytes(2, message{}.bytes(1, bytes.Repeat([]byte{1}, 100_001)).int(2, 1)),
	}
	for _, words := range slices.Sorted(maps.Keys(cases)) {
		wantRefusal(t, []byte(cases[words]), words)
	}
}

func TestStackAtTheDepthLimit(t *testing.T) {
	deep := message{}.bytes(2, message{}.bytes(1, bytes.Repeat([]byte{1}, 100_000)).int(2, 1))
	for _, data := range [][]byte{append(deep, smallProto()...), []byte(strings.Repeat("f;", 99_999) + "f 1\n")} {
		if got := len(openProfile(t, data).Samples.Stack(0)); got != 100_000 {
			t.Errorf("got %d frames", got)
		}
	}
}
