// Package samples holds the samples that passed a view's filters, and the
// passes over them that trees, tables and searches share.
package samples

import (
	"iter"
	"slices"
	"sort"

	"trueflame/core/query/frames"
	"trueflame/core/query/pace"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Row is one sample that passed the filters.
type Row struct {
	Weight int64
	// The stack is Set.Recorded[From:To], or Set.Rewritten[From:To] if Rewritten is set.
	From, To uint32
	// Sample is in the profile of Set.Inputs[Input].
	Sample    table.SampleID
	Input     uint16
	Rewritten bool
	Base      bool
}

// AddTo adds the row's weight to its side of a sum.
func (r *Row) AddTo(sum *Weight) {
	if r.Base {
		sum.Base += r.Weight
	} else {
		sum.Value += r.Weight
	}
}

// Set is a list of rows with their stacks. Copying six million frames would
// take longer than most queries, so a row points into the profile's own column
// where it can. Only a stack that the view changed, or that comes from another
// profile than the first, is copied. Here the second stack has lost its root:
//
//	Recorded:  [c b main] [e d]     locations, leaf first; as in the profile
//	Rewritten: [[truncated] d e]    sites, root first
//	Rows:      {From: 0, To: 3}  {From: 0, To: 3, Rewritten: true}
type Set struct {
	Inputs []Input
	Frames *frames.Grouping
	Rows   []Row

	// Recorded is the first input's column of stacks, and FirstSite turns its locations into sites.
	Recorded  []table.LocationID
	FirstSite []frames.Site
	// Hidden, unless nil, marks the sites that readers of Recorded must skip. Hiding a frame thus copies no stack.
	Hidden    []bool
	Rewritten []frames.Site
	// Grouped is set if the view groups by a label. Every row is then rewritten.
	Grouped bool

	// sink keeps the compiler from removing the loads of Prefetch.
	sink table.LocationID
}

// AddRewritten appends a row whose stack is not the recorded one.
func (s *Set) AddRewritten(row Row, sites []frames.Site) {
	row.Rewritten = true
	row.From = uint32(len(s.Rewritten))
	s.Rewritten = append(s.Rewritten, sites...)
	row.To = uint32(len(s.Rewritten))
	s.Rows = append(s.Rows, row)
}

// Sites returns a row's sites, root first. They may lie in the buffer, and must not be changed.
func (s *Set) Sites(row *Row, buffer *[]frames.Site) []frames.Site {
	if row.Rewritten {
		return s.Rewritten[row.From:row.To]
	}
	*buffer = Expand((*buffer)[:0], s.Recorded[row.From:row.To], s.FirstSite)
	if s.Hidden != nil {
		return Without(*buffer, s.Hidden)
	}
	return *buffer
}

// Hides tells whether a site is among the Hidden.
func (s *Set) Hides(site int) bool { return site < len(s.Hidden) && s.Hidden[site] }

// Subset returns a set of some of the rows, which shares their stacks.
func (s *Set) Subset(rows []Row) *Set {
	subset := *s
	subset.Rows = rows
	return &subset
}

// RowsOf returns where an input's rows start and end. The set must be in order of input, as filters leave it.
func (s *Set) RowsOf(input int) (first, end int) {
	firstOf := func(n int) int {
		return sort.Search(len(s.Rows), func(i int) bool { return int(s.Rows[i].Input) >= n })
	}
	return firstOf(input), firstOf(input + 1)
}

// GroupOf returns the root that grouping by a label gave a row, if it has one.
func (s *Set) GroupOf(row *Row) (group frames.Site, ok bool) {
	if !s.Grouped || row.From == row.To {
		return 0, false
	}
	group = s.Rewritten[row.From].Bare()
	return group, s.Frames.Index.Function(group).Kind == frames.Group
}

// Path returns a row's sites from the top of a tree down. An inverted tree starts with the
// leaf, but a group stays its root: "tenant=x main f" becomes "tenant=x f main".
func (s *Set) Path(row *Row, inverted bool, buffer *[]frames.Site) []frames.Site {
	sites := s.Sites(row, buffer)
	if !inverted {
		return sites
	}
	*buffer = append((*buffer)[:0], sites...)
	calls := *buffer
	if _, grouped := s.GroupOf(row); grouped {
		calls = calls[1:]
	}
	slices.Reverse(calls)
	return *buffer
}

// Between yields one batch of rows, each with its Sites.
func (s *Set) Between(from, to int, buffer *[]frames.Site) iter.Seq2[*Row, []frames.Site] {
	return func(yield func(*Row, []frames.Site) bool) {
		for i := from; i < to; i++ {
			if i%PrefetchRows == 0 {
				s.Prefetch(i)
			}
			row := &s.Rows[i]
			if !yield(row, s.Sites(row, buffer)) {
				return
			}
		}
	}
}

// PrefetchRows is how many rows one call of Prefetch covers.
const PrefetchRows = 64

// Prefetch brings the stacks of some rows into the processor's cache. Stacks are
// read backwards, which defeats its own prefetching. The loads here do not depend
// on each other, so their cache misses overlap.
func (s *Set) Prefetch(first int) {
	var sink table.LocationID
	for i := first; i < min(first+PrefetchRows, len(s.Rows)); i++ {
		row := &s.Rows[i]
		if !row.Rewritten && row.From < row.To {
			middle := row.From + (row.To-row.From)/2
			sink += s.Recorded[row.From] + s.Recorded[middle] + s.Recorded[row.To-1]
		}
	}
	s.sink = sink
}

// EachContaining visits the rows that have a marked site, without expanding the stacks of the others.
func (s *Set) EachContaining(job *platform.Job, stage string, marked []bool, visit func(*Row)) error {
	return s.eachContaining(job, stage, marked, func(i int) { visit(&s.Rows[i]) })
}

// Containing tells of each row whether it has a marked site.
func (s *Set) Containing(job *platform.Job, stage string, marked []bool) ([]bool, error) {
	contains := make([]bool, len(s.Rows))
	return contains, s.eachContaining(job, stage, marked, func(i int) { contains[i] = true })
}

func (s *Set) eachContaining(job *platform.Job, stage string, marked []bool, visit func(row int)) error {
	visible := slices.Clone(marked)
	for site, hidden := range s.Hidden {
		visible[site] = visible[site] && !hidden
	}
	masks := make([]uint64, len(s.FirstSite)-1)
	MarkLocations(masks, s.FirstSite, visible, 1)
	return pace.Batches(job, stage, len(s.Rows), func(from, to int) {
		for i := from; i < to; i++ {
			row := &s.Rows[i]
			var contains bool
			if row.Rewritten {
				contains = FirstMarked(s.Rewritten[row.From:row.To], marked) >= 0
			} else {
				contains = Union(s.Recorded[row.From:row.To], masks) != 0
			}
			if contains {
				visit(i)
			}
		}
	})
}
