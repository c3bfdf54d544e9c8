package tables

import (
	"trueflame/core/query/compare"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
)

// tally sums weights by a key that each site has: its frame, its line or its
// instruction. A row counts once under a key, however often that recurs in its stack.
type tally struct {
	// keyOf is by site. Keys have the type of the commonest, so that a grouping's Of can serve as it is.
	keyOf []frames.ID
	// These are by key. Keeping the sides apart keeps the entries small, so that they stay in the cache.
	totals, baseTotals []tallyEntry
	self               []samples.Weight
	// rows counts the rows added, and so numbers them from 1.
	rows uint32
}

type tallyEntry struct {
	total int64
	// lastRow is the number of the last row that had the key, or 0 if none had.
	lastRow uint32
}

func newTally(keyOf []frames.ID, keys int) *tally {
	return &tally{keyOf: keyOf, totals: make([]tallyEntry, keys), baseTotals: make([]tallyEntry, keys), self: make([]samples.Weight, keys)}
}

// add counts a row under the key of each of its sites.
func (t *tally) add(row *samples.Row, sites []frames.Site) {
	t.rows++
	// The loop reads only locals, which Go keeps in registers.
	keyOf := t.keyOf
	weight := row.Weight
	number := t.rows
	totals := t.totals
	if row.Base {
		totals = t.baseTotals
	}
	if len(sites) > 0 {
		leaf := sites[len(sites)-1]
		row.AddTo(&t.self[keyOf[leaf.Bare()]])
	}
	for _, site := range sites {
		entry := &totals[keyOf[site.Bare()]]
		if entry.lastRow != number {
			entry.lastRow = number
			entry.total += weight
		}
	}
}

// seen tells whether any row had a key, even if the weights cancel.
func (t *tally) seen(key int) bool {
	return t.totals[key].lastRow != 0 || t.baseTotals[key].lastRow != 0
}

func (t *tally) heat(key int, comparison *compare.Comparison) Heat {
	total := samples.Weight{Value: t.totals[key].total, Base: t.baseTotals[key].total}
	return Heat{Self: comparison.Scaled(t.self[key]), Total: comparison.Scaled(total)}
}
