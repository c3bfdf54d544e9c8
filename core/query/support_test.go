package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trueflame/core/table"
)

// drawn builds a profile from lines such as "main a>b@x.go:3 c 5 key=value": frames
// from the root, a weight, then labels. In a>b, b is inlined; a frame named "?" has no name.
func drawn(lines ...string) *table.Profile {
	p := &table.Profile{SampleTypes: []table.ValueType{{Type: "samples", Unit: "count"}}}
	p.Samples.Values = [][]int64{nil}
	var symbols table.SymbolsBuilder
	locations := map[string]table.LocationID{}
	for _, line := range lines {
		fields := strings.Fields(line)
		at := slices.IndexFunc(fields, func(f string) bool { _, err := strconv.Atoi(f); return err == nil })
		for _, frames := range slices.Backward(fields[:at]) {
			if _, ok := locations[frames]; !ok {
				locations[frames] = table.LocationID(len(locations))
				p.Locations.Address = append(p.Locations.Address, uint64(0x1000*len(locations)))
				p.Locations.Mapping = append(p.Locations.Mapping, table.NoMapping)
				symbols.AddChain(drawnChain(&symbols, frames)...)
			}
			p.Samples.Stacks = append(p.Samples.Stacks, locations[frames])
		}
		weight, _ := strconv.ParseInt(fields[at], 10, 64)
		var labels []table.Label
		for _, field := range fields[at+1:] {
			key, text, _ := strings.Cut(field, "=")
			if n, err := strconv.ParseInt(text, 10, 64); err == nil {
				labels = append(labels, table.Label{Key: key, Numeric: true, Number: n})
			} else {
				labels = append(labels, table.Label{Key: key, Text: text})
			}
		}
		p.Samples.StackEnd = append(p.Samples.StackEnd, uint32(len(p.Samples.Stacks)))
		p.Samples.Values[0] = append(p.Samples.Values[0], weight)
		p.Samples.Labels = append(p.Samples.Labels, p.LabelSets.Add(labels))
	}
	p.Symbols = symbols.Symbols
	return p
}

func drawnChain(symbols *table.SymbolsBuilder, text string) []table.Frame {
	if text == "?" {
		return nil
	}
	var chain []table.Frame
	for _, frame := range slices.Backward(strings.Split(text, ">")) {
		name, place, _ := strings.Cut(frame, "@")
		file, digits, _ := strings.Cut(place, ":")
		line, _ := strconv.Atoi(digits)
		chain = append(chain, table.Frame{Function: symbols.Intern(table.Function{Name: name, File: file}), Line: int32(line)})
	}
	return chain
}

func sourcesOf(profiles ...*table.Profile) []Source {
	var sources []Source
	for id, p := range profiles {
		sources = append(sources, Source{ID: id, Name: fmt.Sprint("p", id), Profile: p})
	}
	return sources
}

func ask(t testing.TB, view View, profiles ...*table.Profile) *Query {
	t.Helper()
	q, err := New(sourcesOf(profiles...), view)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func namesOf(q *Query, frames []FrameID) []string {
	names := []string{}
	for _, id := range frames {
		names = append(names, q.Name(id))
	}
	return names
}

// folded draws the query's stacks as drawn reads them.
func folded(q *Query) []string {
	var lines []string
	for s := range q.Stacks() {
		lines = append(lines, strings.Join(append(namesOf(q, s.Frames), fmt.Sprint(s.Weight.Change())), " "))
	}
	return lines
}

// picture draws a whole flame graph, a row a line.
func picture(q *Query, tree *Tree) []string {
	boxes, _ := tree.Flame(Window{To: 1})
	var rows []string
	for _, b := range boxes {
		if b.Depth == len(rows) {
			rows = append(rows, "")
		}
		rows[b.Depth] = strings.TrimSpace(fmt.Sprintf("%s %s:%d", rows[b.Depth], q.Name(b.Frame), b.Total.Change()))
	}
	return rows
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}
