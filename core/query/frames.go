package query

import (
	"path"
	"strconv"
)

// FrameID names a frame within one Query. IDs are small, so they can index a slice.
type FrameID uint32

// rootFrame is the frame of a flame graph's first row. No site has it.
const rootFrame FrameID = 0

// Frame is what a box or a table row stands for: a function, line, file or package.
type Frame struct {
	// Name is whole, and unique among the query's frames.
	Name string `json:"name"`
	// Short lacks the import path or the parameters; Shortest also lacks the package.
	Short    string `json:"short"`
	Shortest string `json:"shortest"`
	// Function is empty for a file or a package.
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	// Package is a Go package, a namespace or crate, or else the module.
	Package string    `json:"package,omitempty"`
	Kind    FrameKind `json:"kind"`
}

// frames groups the sites of an index at one granularity.
type frames struct {
	index       *index
	granularity Granularity
	// of is indexed by site, and ofFunction by function; the latter is 0 until known.
	of, ofFunction []FrameID
	names          []string
	// example is one site of each frame.
	example []site
	byName  map[string]FrameID
}

// framesBy returns the frames at a granularity, taking in any sites added since the last call.
func (x *index) framesBy(g Granularity) *frames {
	f := x.frames[g]
	if f == nil {
		f = &frames{index: x, granularity: g, names: []string{"all"}, example: []site{0}, byName: make(map[string]FrameID, len(x.functions))}
		x.frames[g] = f
	}
	known := len(f.of)
	f.of = append(f.of, make([]FrameID, len(x.sites)-known)...)
	f.ofFunction = append(f.ofFunction, make([]FrameID, len(x.functions)-len(f.ofFunction))...)
	for s := known; s < len(x.sites); s++ {
		function := x.sites[s].function
		if f.ofFunction[function] == rootFrame || g == ByLine {
			f.ofFunction[function] = f.intern(site(s))
		}
		f.of[s] = f.ofFunction[function]
	}
	return f
}

func (f *frames) intern(s site) FrameID {
	name := f.nameOf(&f.index.sites[s])
	id, ok := f.byName[name]
	if !ok {
		id = FrameID(len(f.names))
		f.byName[name] = id
		f.names, f.example = append(f.names, name), append(f.example, s)
	}
	return id
}

func (f *frames) nameOf(s *siteInfo) string {
	fn := &f.index.functions[s.function]
	switch {
	case f.granularity == ByFunction || fn.kind.Synthetic():
		return fn.name
	case f.granularity == ByLine:
		return fn.name + lineSuffix(fn.file, s.line)
	case f.granularity == ByFile && fn.file != "":
		return fn.file
	case f.granularity == ByFile:
		return orUnknown(fn.module())
	default:
		return orUnknown(fn.packageName())
	}
}

func lineSuffix(file string, line int32) string {
	switch {
	case line <= 0:
		return ""
	case file == "":
		return ":" + strconv.Itoa(int(line))
	default:
		return " " + path.Base(file) + ":" + strconv.Itoa(int(line))
	}
}

func orUnknown(name string) string {
	if name == "" {
		return "[unknown]"
	}
	return name
}

func (f *frames) kind(id FrameID) FrameKind {
	if id == rootFrame {
		return Root
	}
	return f.index.functions[f.index.sites[f.example[id]].function].kind
}

// sitesOf marks the sites of the frame with this name.
func (f *frames) sitesOf(name string) []bool {
	marked := make([]bool, len(f.of))
	if id, ok := f.byName[name]; ok {
		for s, frame := range f.of {
			marked[s] = frame == id
		}
	}
	return marked
}

// Frames returns a number above every FrameID.
func (q *Query) Frames() int { return len(q.frames.names) }

// Name returns a frame's whole name. It is much cheaper than Frame.
func (q *Query) Name(id FrameID) string { return q.frames.names[id] }

// Lookup finds a frame by its whole name.
func (q *Query) Lookup(name string) (FrameID, bool) {
	id, ok := q.frames.byName[name]
	return id, ok
}

// Frame describes a frame.
func (q *Query) Frame(id FrameID) Frame {
	name := q.Name(id)
	frame := Frame{Name: name, Short: name, Shortest: name, Kind: q.frames.kind(id)}
	if frame.Kind.Synthetic() {
		return frame
	}
	fn := &q.index.functions[q.index.sites[q.frames.example[id]].function]
	frame.Package = fn.packageName()
	switch q.frames.granularity {
	case ByFunction, ByLine:
		short, shortest := fn.shortNames()
		suffix := name[len(fn.name):]
		frame.Function, frame.File, frame.Short, frame.Shortest = fn.name, fn.file, short+suffix, shortest+suffix
	case ByFile:
		frame.File, frame.Short, frame.Shortest = fn.file, path.Join(path.Base(path.Dir(name)), path.Base(name)), path.Base(name)
	case ByPackage:
		frame.Shortest = path.Base(name)
	}
	return frame
}
