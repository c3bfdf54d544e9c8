package query

import (
	"iter"
	"slices"

	"trueflame/core/table"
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
	// hidden, unless nil, marks the sites that readers of recorded must skip. That spares copying most stacks.
	hidden []bool
	// rewritten holds all other stacks, root first.
	rewritten []site
	// sink keeps the compiler from removing the loads of prefetch.
	sink table.LocationID
}

// all yields each row with its sites, root first. The slice is reused and must not be changed.
func (s *stacks) all() iter.Seq2[*row, []site] { return s.between(0, len(s.rows)) }

func (s *stacks) between(from, to int) iter.Seq2[*row, []site] {
	return func(yield func(*row, []site) bool) {
		var buffer []site
		for i := from; i < to; i++ {
			if i%prefetchRows == 0 {
				s.prefetch(i)
			}
			if r := &s.rows[i]; !yield(r, s.sites(r, &buffer)) {
				return
			}
		}
	}
}

const prefetchRows = 64

// prefetch brings the stacks of some rows into the cache. They are read backwards, which
// defeats the processor's own prefetching; these loads are independent, so their misses overlap.
func (s *stacks) prefetch(first int) {
	var sink table.LocationID
	for i := first; i < min(first+prefetchRows, len(s.rows)); i++ {
		if r := &s.rows[i]; !r.rewritten && r.from < r.to {
			sink += s.recorded[r.from] + s.recorded[r.from+(r.to-r.from)/2] + s.recorded[r.to-1]
		}
	}
	s.sink = sink
}

func (s *stacks) sites(r *row, buffer *[]site) []site {
	if r.rewritten {
		return s.rewritten[r.from:r.to]
	}
	*buffer = expand((*buffer)[:0], s.recorded[r.from:r.to], s.firstSite)
	if s.hidden != nil {
		return without(*buffer, s.hidden)
	}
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
	for len(stack) > 0 {
		var n int
		n, stack = expandWhileRoom(sites[len(sites):cap(sites)], stack, firstSite)
		if sites = sites[:len(sites)+n]; len(stack) > 0 {
			sites = slices.Grow(sites, cap(sites)+64)
		}
	}
	return sites
}

// expandWhileRoom makes no calls, not even to append, so that Go keeps its loop in registers.
//
//go:noinline
func expandWhileRoom(room []site, stack []table.LocationID, firstSite []site) (n int, rest []table.LocationID) {
	for i := len(stack) - 1; i >= 0; i-- {
		l := stack[i]
		innermost, s := firstSite[l], firstSite[l+1]-1
		count := int(s-innermost) + 1
		if n+count+1 >= len(room) {
			return n, stack[:i+1]
		}
		// Nearly all locations have one or two frames. Writing two either way spares a branch that cannot be predicted.
		room[n], room[n+1] = s, s-1
		for k := 2; k < count; k++ {
			room[n+k] = s - site(k)
		}
		n += count
	}
	return n, nil
}

// containing yields the rows that have a marked site, without expanding the others.
func (s *stacks) containing(marked []bool) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		masks := make([]uint64, len(s.firstSite)-1)
		visible := slices.Clone(marked)
		for site, hidden := range s.hidden {
			visible[site] = visible[site] && !hidden
		}
		markLocations(masks, s.firstSite, visible, 1)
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
