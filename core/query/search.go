package query

import (
	"cmp"
	"slices"
)

// Found is the outcome of a search.
type Found struct {
	// Frames is indexed by FrameID.
	Frames []bool
	// Weight is that of the samples with at least one matching frame.
	Weight Weight

	sites []bool
	// places is filled when first needed, for the direction that inverted gives.
	places   []place
	inverted bool
}

// place is a matching box, known by one of its rows.
type place struct {
	row    *row
	depth  int
	amount int64
}

type matchCache struct {
	filter Filter
	found  *Found
}

// Search finds the frames that a pattern matches. Exact compares with the query's own frames.
func (q *Query) Search(text string, match Match) (*Found, error) {
	filter := Filter{Pattern: text, Match: match, By: q.view.Granularity}
	if q.matches.found != nil && q.matches.filter == filter {
		return q.matches.found, nil
	}
	sites, err := q.index.sitesMatching(filter)
	if err != nil {
		return nil, err
	}
	found := &Found{Frames: make([]bool, q.Frames()), sites: sites}
	for s, frame := range q.frames.of {
		found.Frames[frame] = found.Frames[frame] || sites[s]
	}
	for r := range q.stacks.containing(sites) {
		r.addTo(&found.Weight)
	}
	found.Weight = q.compare.scaled(found.Weight)
	q.matches = matchCache{filter, found}
	return found, nil
}

// Match returns the nth heaviest of the matching boxes that have no match above
// them, however narrow it is, and how many there are. n wraps around at both ends.
func (t *Tree) Match(found *Found, n int) (box Box, count int) {
	if found.places == nil || found.inverted != t.layout.Inverted {
		found.places, found.inverted = t.placesOf(found.sites), t.layout.Inverted
	}
	if count = len(found.places); count == 0 {
		return Box{}, 0
	}
	place := found.places[(n%count+count)%count]
	var buffer []site
	sites := t.oriented(place.row, &buffer)
	path := t.descend(place.depth, func(depth int, children []nodeID) int {
		frame := t.query.frames.of[sites[depth-1].id()]
		return slices.IndexFunc(children, func(id nodeID) bool { return t.nodes[id].frame == frame })
	})
	return path[len(path)-1], count
}

// placesOf tells boxes apart by a hash of their path, which spares growing the whole tree.
func (t *Tree) placesOf(marked []bool) []place {
	const offsetBasis, prime = 14695981039346656037, 1099511628211 // FNV-1a
	places, byPath := []place{}, map[uint64]int{}
	var buffer []site
	for r := range t.stacks.containing(marked) {
		sites := t.oriented(r, &buffer)
		sites = sites[:firstMarked(sites, marked)+1]
		hash := uint64(offsetBasis)
		for _, s := range sites {
			hash = (hash ^ uint64(t.query.frames.of[s.id()])) * prime
		}
		i, ok := byPath[hash]
		if !ok {
			i, byPath[hash] = len(places), len(places)
			places = append(places, place{row: r, depth: len(sites)})
		}
		places[i].amount += abs(r.weight)
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(b.amount, a.amount) })
	return places
}

// oriented returns a row's sites in the order of the tree's rows.
func (t *Tree) oriented(r *row, buffer *[]site) []site {
	sites := t.stacks.sites(r, buffer)
	if t.layout.Inverted {
		*buffer = append((*buffer)[:0], sites...)
		sites = *buffer
		slices.Reverse(sites)
	}
	return sites
}
