// Package v8 reads the .cpuprofile files of Node.js, Chrome and Deno.
package v8

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"path"
	"strconv"
	"strings"

	"trueflame/core/read/build"
	"trueflame/core/table"
)

// maxBytes is lower than for other formats, since encoding/json holds the whole text.
const maxBytes = 1 << 28

// file is Profiler.Profile of the Chrome DevTools Protocol. Times are in microseconds.
type file struct {
	Nodes              []node
	StartTime, EndTime float64
	Samples            []int64
	// TimeDeltas has the time from the previous sample to each.
	TimeDeltas []float64

	// The older layout has these in place of Nodes and TimeDeltas.
	Head       *nestedNode
	Timestamps []float64
}

type node struct {
	ID        int64
	CallFrame callFrame
	HitCount  int64
	Children  []int64
	Parent    *int64
	// PositionTicks splits the node's own samples by line.
	PositionTicks []lineTicks
}

type callFrame struct {
	FunctionName, URL string
	// Both count from 0, and are -1 where unknown.
	LineNumber, ColumnNumber int32
}

// Decode reads a profile. It has one sample per call path and line, since nothing here shows their order in time.
func Decode(src io.Reader) (*table.Profile, error) {
	var f file
	limited := &io.LimitedReader{R: src, N: maxBytes}
	err := json.NewDecoder(limited).Decode(&f)
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case limited.N == 0:
		return nil, build.TooMany("bytes of JSON", maxBytes)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return nil, build.Truncated("its JSON is not closed")
	case errors.As(err, &syntax):
		return nil, build.Damaged("its JSON is not valid at byte %d", syntax.Offset)
	case errors.As(err, &mistyped):
		return nil, build.Damaged("its field %q has the wrong type", mistyped.Field)
	case err != nil:
		return nil, err
	case len(f.Nodes) == 0 && f.Head == nil:
		return nil, build.ErrOtherFormat
	case len(f.Nodes) == 0:
		f.upgrade()
	}
	t, err := newTree(f.Nodes)
	if err != nil {
		return nil, err
	}
	if err := t.weigh(&f); err != nil {
		return nil, err
	}
	return t.profile(&f)
}

const noParent = -1

// tree has one entry per node in each column.
type tree struct {
	// index finds a node's place in the columns by its ID.
	index   map[int64]int
	parent  []int
	samples []int64
	micros  []float64
}

func newTree(nodes []node) (*tree, error) {
	n := len(nodes)
	t := &tree{index: make(map[int64]int, n), parent: make([]int, n), samples: make([]int64, n), micros: make([]float64, n)}
	for i := range nodes {
		if _, taken := t.index[nodes[i].ID]; taken {
			return nil, build.Damaged("two nodes have the ID %d", nodes[i].ID)
		}
		t.index[nodes[i].ID] = i
		t.parent[i] = noParent
	}
	for i := range nodes {
		if id := nodes[i].Parent; id != nil {
			if parent, ok := t.index[*id]; ok {
				t.parent[i] = parent
			}
		}
		for _, id := range nodes[i].Children {
			child, ok := t.index[id]
			if !ok {
				return nil, build.Damaged("node %d has the child %d, which does not exist", nodes[i].ID, id)
			}
			t.parent[child] = i
		}
	}
	return t, nil
}

// weigh gives each sample the time until the next one.
func (t *tree) weigh(f *file) error {
	duration := max(f.EndTime-f.StartTime, 0)
	if len(f.Samples) == 0 { // recorded with hit counts only
		var total float64
		for i := range f.Nodes {
			t.samples[i] = max(f.Nodes[i].HitCount, 0)
			total += float64(t.samples[i])
		}
		for i, count := range t.samples {
			t.micros[i] = duration * float64(count) / max(total, 1)
		}
		return nil
	}
	timed := len(f.TimeDeltas) == len(f.Samples)
	// V8 records some samples out of order, so the clock is kept from running backward.
	var stamp, clock float64
	if timed {
		stamp, clock = f.TimeDeltas[0], f.TimeDeltas[0]
	}
	for s, id := range f.Samples {
		i, ok := t.index[id]
		if !ok {
			return build.Damaged("sample %d refers to node %d, which does not exist", s+1, id)
		}
		switch {
		case !timed:
			stamp += duration / float64(len(f.Samples))
		case s+1 < len(f.Samples):
			stamp += f.TimeDeltas[s+1]
		default:
			stamp = duration
		}
		t.samples[i]++
		t.micros[i] += max(stamp-clock, 0)
		clock = max(clock, stamp)
	}
	return nil
}

// checkDepths refuses a cycle, and a small tree that would unfold into more frames than the limit.
func (t *tree) checkDepths(nodes []node) error {
	depth := make([]int, len(t.parent))
	var climbed []int
	frames := 0
	for i := range t.parent {
		// Climb to a node whose depth is known, and then number the nodes on the way.
		climbed = climbed[:0]
		known := i
		for ; known != noParent && depth[known] == 0; known = t.parent[known] {
			climbed = append(climbed, known)
			if len(climbed) > len(t.parent) {
				return build.Damaged("its call tree has a cycle")
			}
		}
		above := 0
		if known != noParent {
			above = depth[known]
		}
		for k, n := range climbed {
			depth[n] = above + len(climbed) - k
		}
		if t.samples[i] > 0 {
			frames += depth[i] * (1 + len(nodes[i].PositionTicks))
			if frames > build.MaxFrames {
				return build.TooMany("frames in all its stacks", build.MaxFrames)
			}
		}
	}
	return nil
}

func (t *tree) profile(f *file) (*table.Profile, error) {
	if err := t.checkDepths(f.Nodes); err != nil {
		return nil, err
	}
	b := build.New(format, build.Count("samples"), build.Nanoseconds("wall"))
	b.DurationNanos = int64(max(f.EndTime-f.StartTime, 0) * 1000)
	declarations := make([]table.LocationID, len(f.Nodes))
	for i := range f.Nodes {
		frame := &f.Nodes[i].CallFrame
		declarations[i] = locate(b, frame, frame.declaration())
	}
	for i, count := range t.samples {
		if count == 0 {
			continue
		}
		leaf := &f.Nodes[i]
		for _, part := range leaf.byLine(count, build.Whole(math.Round(t.micros[i]*1000))) {
			for n := i; n != noParent; n = t.parent[n] {
				isMadeUpRoot := t.parent[n] == noParent && f.Nodes[n].CallFrame.FunctionName == "(root)"
				switch {
				case isMadeUpRoot:
				case n == i:
					b.Push(locate(b, &leaf.CallFrame, part.position))
				default: // V8 does not say on which line a call was made
					b.Push(declarations[n])
				}
			}
			if err := b.EndSample(part.samples, part.nanos); err != nil {
				return nil, err
			}
		}
	}
	return b.Finish()
}

// position counts from 1, and has 0 for what is unknown.
type position struct{ line, column int32 }

func (p position) String() string {
	return ":" + strconv.Itoa(int(p.line)) + ":" + strconv.Itoa(int(p.column))
}

func (f *callFrame) declaration() position {
	return position{max(f.LineNumber+1, 0), max(f.ColumnNumber+1, 0)}
}

// locate returns the location of a position in a function.
func locate(b *build.Builder, frame *callFrame, at position) table.LocationID {
	declared := frame.declaration()
	id, isNew := b.Keyed([]byte(frame.FunctionName + "\n" + frame.URL + declared.String() + at.String()))
	if !isNew {
		return id
	}
	f := table.Function{
		Name: frame.FunctionName, SystemName: frame.FunctionName,
		File: strings.TrimPrefix(frame.URL, "file://"), StartLine: int64(declared.line),
	}
	if f.Name == "" {
		f.Name, f.SystemName = "(anonymous)", "(anonymous)"
		if f.File != "" { // or else all of them would look like one function
			f.Name = "(anonymous " + path.Base(f.File) + declared.String() + ")"
		}
	}
	b.Name(id, table.Frame{Function: b.Intern(f), Line: at.line, Column: at.column})
	return id
}
