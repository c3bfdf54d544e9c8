package link

import (
	"slices"

	"trueflame/core/query"
	"trueflame/core/query/bounds"
	"trueflame/core/query/filters"
	"trueflame/core/query/frames"
	"trueflame/core/query/pace"
	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

const stage = "Shortening stacks"

// folder shortens stacks for one view. Its tree has them as the view's flame graph does, which is
// leaf first if that is inverted, with an unseen gap for each run of frames that the view removes.
//
// It keeps the heaviest boxes, each with all its samples, and ends every other stack in a gap. With "hide h",
// "focus y" and only the boxes main and a kept, the stacks on the left become those on the right:
//
//	main h a       main [unseen] a
//	main a x y     main a [other: holds y]
//	main h b       main [other]
//
// Samples that the filters drop are folded alike, so a kept box is whole with or without them.
type folder struct {
	tree
	shortening table.Shortening
	// grouping names the view's frames.
	grouping *frames.Grouping
	// holdsAt is by site. holdsIn joins those of each location of the first profile in view, and is nil if no filter chooses by frame.
	holdsAt []gap
	holdsIn []uint64
	// states is by node. ends finds the nodes that endOf adds.
	states []state
	ends   children
	walks
	growth
	table functionTable
}

func newFolder(job *platform.Job, t tree, q *query.Query, view views.View) (*folder, error) {
	shared := view.Figures().Unscaled()
	shared.SampleType, shared.Inverted, shared.ShowAllocators = q.Type.Type, view.Inverted, view.ShowAllocators || !q.Heap
	f := &folder{tree: t, shortening: bounds.Inherited(q.Inputs(), &shared), grouping: q.Grouping()}
	f.addState(state{})
	f.shortening.Signed = f.shortening.Signed || slices.ContainsFunc(f.profiles, hasNegativeValue)
	worth, err := worthOf(job, f.profiles, q, view)
	if err != nil {
		return nil, err
	}
	if err := f.matchFilters(job, shared); err != nil {
		return nil, err
	}
	if err := f.addWalks(job, shared, worth); err != nil {
		return nil, err
	}
	isRenumbered := func(f frame) bool { return f.renumbered != table.Renumbering{} }
	f.shortening.Renumbers = bounds.Needs(&shared).Lines && slices.ContainsFunc(f.frames, isRenumbered)
	if q.Bounds.Table == bounds.Exact {
		if err := f.readTable(job, q, view); err != nil {
			return nil, err
		}
	}
	f.weigh()
	f.start()
	return f, f.placeSamples(job)
}

func hasNegativeValue(p *table.Profile) bool {
	return slices.ContainsFunc(p.Samples.Values, func(values []int64) bool { return len(values) > 0 && slices.Min(values) < 0 })
}

// counted gives every sample a weight of 1, since filters pass over those that weigh nothing.
func counted(source query.Source) samples.Input {
	p := *source.Profile
	p.Samples.Values = [][]int64{slices.Repeat([]int64{1}, p.Samples.Len())}
	return samples.Input{Profile: &p, Findings: source.StackFindings()}
}

// addWalks adds every sample, with its stack as the view would show it. Their worth is by profile and sample.
func (f *folder) addWalks(job *platform.Job, view views.View, worth [][]float64) error {
	var inputs []samples.Input
	added := make([][]bool, len(f.profiles))
	count := 0
	for _, source := range f.inView {
		inputs = append(inputs, counted(source))
		added[source.ID] = make([]bool, source.Profile.Samples.Len())
		count += source.Profile.Samples.Len()
	}
	f.all = make([]walk, 0, count)
	// Show-from drops the samples that it cannot cut, so those are taken from a second pass without it.
	cutting, notCutting := view, view
	cutting.Filters = view.FiltersWhere(views.Filter.RemovesFrames)
	notCutting.Filters = cutting.FiltersWhere(func(f views.Filter) bool { return !f.Cuts() })
	passes := []views.View{cutting}
	if view.Has(views.ShowFrom) {
		passes = append(passes, notCutting)
	}
	for _, pass := range passes {
		result, err := filters.Apply(job, f.index, inputs, &pass)
		if err != nil {
			return err
		}
		set := &result.Set
		f.recorded, f.hidden = set.Recorded, set.Hidden // both passes hide the same
		r := rewriter{folder: f, set: set, cuts: pass.Has(views.ShowFrom)}
		err = pace.Batches(job, stage, len(set.Rows), func(from, to int) {
			for i := from; i < to; i++ {
				if i%samples.PrefetchRows == 0 {
					set.Prefetch(i)
				}
				row := &set.Rows[i]
				if id := f.inView[row.Input].ID; !added[id][row.Sample] {
					added[id][row.Sample] = true
					w := r.walkOf(row)
					w.worth, w.profile, w.sample = int64(worth[id][row.Sample]*worthUnits), uint16(id), row.Sample
					f.addWalk(w)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// worthUnits makes whole numbers of worths, so that equal sums stay equal in whatever order they are added.
// All worths come to 0.1 for the background, 1 for the view and 1 for each of up to three interests, so none overflows.
const worthUnits = 1 << 58

// matchFilters fills holdsAt and holdsIn, and gives the gaps of an earlier link what they hold of this one's filters.
func (f *folder) matchFilters(job *platform.Job, view views.View) error {
	f.holdsAt = make([]gap, len(f.callAt))
	firstSite := f.index.FirstSite(0)
	for i, filter := range view.Filters {
		if !filter.ChoosesByFrame() {
			continue
		}
		marked, err := f.index.SitesMatching(job, filter)
		if err != nil {
			return err
		}
		for site := range f.holdsAt {
			if marked[site] {
				f.holdsAt[site] |= holding(i)
			}
		}
		if f.holdsIn == nil {
			f.holdsIn = make([]uint64, len(firstSite)-1)
		}
		samples.MarkLocations(f.holdsIn, firstSite, marked, uint64(holding(i)))
	}
	for _, site := range f.index.Gaps {
		f.callAt[site] = f.gapCall(f.holdsAt[site])
	}
	return nil
}

// fold returns the stacks with the first of the grown boxes kept. The root counts, so at least one is.
func (f *folder) fold(keep int) stacks {
	// A node's stack is that of a kept node, and then perhaps a gap.
	type ending struct {
		kept   uint32
		gap    gap
		hasGap bool
	}
	endings := make([]ending, len(f.nodes))
	nodes := make([]node, 1, len(f.nodes))
	var below children
	child := func(parent uint32, c call) uint32 {
		n := below.find(parent, uint32(c), uint32(len(nodes)))
		if int(n) == len(nodes) {
			nodes = append(nodes, node{parent: parent, call: c})
		}
		return n
	}
	end := func(e ending) uint32 {
		if !e.hasGap {
			return e.kept
		}
		return child(e.kept, f.gapCall(e.gap))
	}
	shownAs := make(map[frames.ID]uint32, min(keep, f.grouping.Len()))
	settle := func(n uint32) {
		e, state := endings[f.nodes[n].parent], &f.states[n]
		switch {
		case int(state.rank) < keep && state.holds&unseen == 0:
			endings[n].kept = child(end(e), f.nodes[n].call)
			shownAs[f.boxes[state.rank]] = f.nodes[n].call.frame()
		case e.hasGap:
			endings[n] = ending{kept: e.kept, gap: e.gap.joined(state.holds), hasGap: true}
		default:
			endings[n] = ending{kept: e.kept, gap: state.holds, hasGap: true}
		}
	}
	// With the worthiest child first, the children of like nodes come in like order, which compresses well.
	for _, n := range f.ranked {
		settle(n)
	}
	for n := range f.states {
		if f.states[n].rank == noRank {
			settle(uint32(n))
		}
	}
	sums := f.sumSamples(func(n uint32) uint32 {
		if e := &endings[n]; e.hasGap { // the first of a node's samples adds the gap for all
			*e = ending{kept: end(*e)}
		}
		return endings[n].kept
	})
	return stacks{nodes: nodes, samples: sums, shortening: &f.shortening, rows: f.rowsFor(keep, shownAs)}
}
