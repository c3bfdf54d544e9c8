package link

import (
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/gates"
	"trueflame/core/query/samples"
)

// hop is an entry of a stack. It is a location of the first profile in view, or else a site with siteHop set.
type hop uint32

// The flags of a site's hop. No site is as large as these.
const (
	siteHop hop = 1 << (29 + iota)
	unseenHop
	uncutHop
)

func (h hop) site() frames.Site { return frames.Site(h % siteHop) }

// key is what a gate knows a hop by. It cannot wrap to 0, since no flag is set without siteHop.
func (h hop) key() uint32 { return uint32(h) + gates.EntryOffset }

// rewriter starts the walks of a set's rows.
type rewriter struct {
	*folder
	set *samples.Set
	// cuts is set if the set was made with show-from.
	cuts bool
	// These are buffers.
	whole, shown []frames.Site
}

// walkOf returns a walk that is about to take a row's first hop.
func (r *rewriter) walkOf(row *samples.Row) walk {
	stack := r.inView[row.Input].Profile.Samples.Stack(row.Sample)
	isInverted := r.shortening.View.Inverted
	if !row.Rewritten && int(row.To-row.From) == len(stack) {
		first := row.To - 1
		if isInverted {
			first = row.From
		}
		return walk{progress: progress{Position: first, Remaining: uint32(len(stack))}}
	}
	r.whole = samples.Expand(r.whole[:0], stack, r.index.FirstSite(int(row.Input)))
	start := len(r.rewritten)
	if start+len(r.whole) > cap(r.rewritten) {
		r.rewritten = slices.Grow(r.rewritten, start+len(r.whole))
	}
	r.rewritten = r.rewritten[:start+len(r.whole)]
	hops := r.rewritten[start:]
	r.markUnseen(hops, r.whole, r.set.Sites(row, &r.shown))
	if isInverted {
		slices.Reverse(hops)
	}
	return walk{progress: progress{Position: uint32(start), Remaining: uint32(len(hops))}, isRewritten: true}
}

// markUnseen makes a hop of each site of a whole stack, which is unseen unless it is among those shown. All run from the root.
func (r *rewriter) markUnseen(hops []hop, whole, shown []frames.Site) {
	removed := siteHop | unseenHop
	if r.cuts && slices.ContainsFunc(shown, func(s frames.Site) bool { return r.index.Function(s.Bare()).Kind == frames.Truncated }) {
		removed |= uncutHop
	}
	next := len(shown) - 1
	for i := len(whole) - 1; i >= 0; i-- {
		for next >= 0 && int(shown[next].Bare()) >= len(r.callAt) { // a group or [truncated]
			next--
		}
		if next >= 0 && shown[next].Bare() == whole[i] {
			hops[i] = siteHop | hop(whole[i])
			next--
		} else {
			hops[i] = removed | hop(whole[i])
		}
	}
}
