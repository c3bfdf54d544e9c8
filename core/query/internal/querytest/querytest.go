// Package querytest lets the tests of the query packages draw profiles and answers as text.
package querytest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Job is never cancelled.
var Job = platform.Background()

// Must returns the answer to a question that cannot fail under Job.
func Must[T any](answer T, err error) T {
	if err != nil {
		panic(err)
	}
	return answer
}

// Drawn builds a profile from lines such as "main a>b@x.go:3 c 5 key=value": frames
// from the root, a weight, then labels. In a>b, b is inlined; a frame named "?" has no name.
func Drawn(lines ...string) *table.Profile {
	p := &table.Profile{SampleTypes: []table.ValueType{{Type: "samples", Unit: "count"}}}
	p.Samples.Values = [][]int64{nil}
	var symbols table.SymbolsBuilder
	locations := map[string]table.LocationID{}
	for _, line := range lines {
		fields := strings.Fields(line)
		at := slices.IndexFunc(fields, func(f string) bool { _, err := strconv.Atoi(f); return err == nil })
		for _, location := range slices.Backward(fields[:at]) {
			if _, ok := locations[location]; !ok {
				locations[location] = table.LocationID(len(locations))
				p.Locations.Address = append(p.Locations.Address, uint64(0x1000*len(locations)))
				p.Locations.Mapping = append(p.Locations.Mapping, table.NoMapping)
				symbols.AddChain(drawnChain(&symbols, location)...)
			}
			p.Samples.Stacks = append(p.Samples.Stacks, locations[location])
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

// SourcesOf numbers profiles from 0, and names them p0, p1 and so on.
func SourcesOf(profiles ...*table.Profile) []query.Source {
	var sources []query.Source
	for id, p := range profiles {
		sources = append(sources, query.Source{ID: id, Name: fmt.Sprint("p", id), Profile: p})
	}
	return sources
}

// Ask makes a single query.
func Ask(t testing.TB, view views.View, profiles ...*table.Profile) *query.Query {
	t.Helper()
	q, err := query.New(Job, SourcesOf(profiles...), view)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

// NamesOf returns the whole names of some frames.
func NamesOf(q *query.Query, ids []frames.ID) []string {
	names := []string{}
	for _, id := range ids {
		names = append(names, q.Name(id))
	}
	return names
}

// StacksOf collects a query's stacks.
func StacksOf(q *query.Query) []query.Stack {
	var stacks []query.Stack
	err := q.EachStack(Job, func(stack query.Stack) {
		stack.Frames = slices.Clone(stack.Frames)
		stacks = append(stacks, stack)
	})
	return Must(stacks, err)
}

// Boxes lays out a window of a tree.
func Boxes(tree *trees.Tree, window trees.Window) []trees.Box {
	boxes, _, err := tree.Flame(Job, window)
	return Must(boxes, err)
}

// Folded draws the query's stacks as Drawn reads them.
func Folded(q *query.Query) []string {
	var lines []string
	for _, s := range StacksOf(q) {
		lines = append(lines, strings.Join(append(NamesOf(q, s.Frames), fmt.Sprint(s.Weight.Change())), " "))
	}
	return lines
}

// Picture draws a whole flame graph, a row a line.
func Picture(q *query.Query, tree *trees.Tree) []string {
	boxes := Boxes(tree, trees.Window{To: 1})
	var rows []string
	for _, b := range boxes {
		if b.Depth == len(rows) {
			rows = append(rows, "")
		}
		rows[b.Depth] = strings.TrimSpace(fmt.Sprintf("%s %s:%d", rows[b.Depth], q.Name(b.Frame), b.Total.Change()))
	}
	return rows
}

// WantLines fails the test unless it got exactly these lines.
func WantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}
