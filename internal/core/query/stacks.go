package query

import (
	"iter"

	"trueflame/internal/core/table"
)

// row is one sample that passed the filters.
type row struct {
	weight int64
	// The stack is stacks.recorded[from:to], or stacks.rewritten[from:to] if rewritten is set.
	from, to  uint32
	sample    table.SampleID
	source    uint16
	rewritten bool
	base      bool
}

func (r *row) addTo(w *Weight) {
	if r.base {
		w.Base += r.weight
	} else {
		w.Value += r.weight
	}
}

// stacks are the rows of a query with their frames.
type stacks struct {
	rows []row
	// recorded is the first source's own column, leaf first, and firstSite is that source's.
	recorded  []table.LocationID
	firstSite []site
	// rewritten holds all other stacks, root first.
	rewritten []site
}

// all yields each row with its sites, root first. The slice is reused and must not be changed.
func (s *stacks) all() iter.Seq2[*row, []site] {
	return func(yield func(*row, []site) bool) {
		var buffer []site
		for i := range s.rows {
			if r := &s.rows[i]; !yield(r, s.sites(r, &buffer)) {
				return
			}
		}
	}
}

func (s *stacks) sites(r *row, buffer *[]site) []site {
	if r.rewritten {
		return s.rewritten[r.from:r.to]
	}
	*buffer = expand((*buffer)[:0], s.recorded[r.from:r.to], s.firstSite)
	return *buffer
}

// add appends a row whose stack is not the recorded one.
func (s *stacks) add(r row, sites []site) {
	r.from, r.rewritten = uint32(len(s.rewritten)), true
	s.rewritten = append(s.rewritten, sites...)
	r.to = uint32(len(s.rewritten))
	s.rows = append(s.rows, r)
}

// expand appends the sites of a leaf-first stack, root first.
func expand(sites []site, stack []table.LocationID, firstSite []site) []site {
	for i := len(stack) - 1; i >= 0; i-- {
		l := stack[i]
		for s, innermost := firstSite[l+1], firstSite[l]; s > innermost; s-- {
			sites = append(sites, s-1)
		}
	}
	return sites
}

// containing yields the rows that have a marked site, without expanding the others.
func (s *stacks) containing(marked []bool) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		masks := make([]uint64, len(s.firstSite)-1)
		markLocations(masks, s.firstSite, marked, 1)
		for i := range s.rows {
			r := &s.rows[i]
			var found bool
			if r.rewritten {
				found = firstMarked(s.rewritten[r.from:r.to], marked) >= 0
			} else {
				found = union(s.recorded[r.from:r.to], masks) != 0
			}
			if found && !yield(r) {
				return
			}
		}
	}
}

// markLocations sets a bit in the mask of every location that has a marked site.
func markLocations(masks []uint64, firstSite []site, marked []bool, bit uint64) {
	for l := range masks {
		for s := firstSite[l]; s < firstSite[l+1]; s++ {
			if marked[s] {
				masks[l] |= bit
			}
		}
	}
}

// union stays a function of its own because V8 optimises wasm only between calls.
//
//go:noinline
func union(stack []table.LocationID, masks []uint64) (mask uint64) {
	for _, l := range stack {
		mask |= masks[l]
	}
	return mask
}

func firstMarked(sites []site, marked []bool) int {
	for i, s := range sites {
		if marked[s.id()] {
			return i
		}
	}
	return -1
}

func lastMarked(sites []site, marked []bool) int {
	i := len(sites) - 1
	for i >= 0 && !marked[sites[i].id()] {
		i--
	}
	return i
}
