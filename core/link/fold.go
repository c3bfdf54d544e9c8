package link

import (
	"math"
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
	*treeBuilder
	shortening table.Shortening
	// grouping names the view's frames. callAt and holdsAt are by its sites, and lack the synthetic ones.
	grouping *frames.Grouping
	callAt   []call
	holdsAt  []gap
	growth
	// steps is by node.
	steps []step
	// boxes has the frame of each box that the tree has grown, by rank. The root comes first, and a parent before its children.
	boxes []frames.ID
	table functionTable
}

// step is what the folder knows of a node's frame.
type step struct {
	// holds is the gap that would stand for this frame alone. It is unseen only if the node is such a gap.
	holds gap
	// rank is that of the node's box. A gap that the folder made has none.
	rank int32
}

const noRank = math.MaxInt32

func newFolder(job *platform.Job, sources []query.Source, q *query.Query, view views.View, builder *treeBuilder) (*folder, error) {
	shared := view.Figures().Unscaled()
	shared.SampleType, shared.Inverted, shared.ShowAllocators = q.Type.Type, view.Inverted, view.ShowAllocators || !q.Heap
	f := &folder{
		treeBuilder: builder, shortening: bounds.Inherited(q.Inputs(), &shared),
		steps: []step{{}}, boxes: []frames.ID{0},
	}
	for _, source := range sources {
		p := source.Profile
		f.profiles = append(f.profiles, p)
		f.nodeOf = append(f.nodeOf, make([]uint32, p.Samples.Len()))
		f.shortening.Signed = f.shortening.Signed || hasNegativeValue(p)
	}
	worth, err := worthOf(job, sources, q, view)
	if err != nil {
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
	f.start()
	return f, nil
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

// addWalks lays out every sample's stack as the view would show it. Their worth is by profile and sample.
func (f *folder) addWalks(job *platform.Job, view views.View, worth [][]float64) error {
	// The order is the view's, on which the names of lines depend. A source's ID is its index in the link.
	inView := f.lines.inView
	var inputs []samples.Input
	var profiles []*table.Profile
	for _, source := range inView {
		inputs, profiles = append(inputs, counted(source)), append(profiles, source.Profile)
		for l := range table.LocationID(source.Profile.Locations.Len()) {
			calls := f.callsOf(source, l)
			slices.Reverse(calls) // a location's sites run from callee to caller
			f.callAt = append(f.callAt, calls...)
		}
	}
	index, err := frames.NewIndex(job, profiles)
	if err != nil {
		return err
	}
	// Show-from drops the samples that it cannot cut, so those are taken from a second pass without it.
	cutting, notCutting := view, view
	cutting.Filters = view.FiltersWhere(views.Filter.RemovesFrames)
	notCutting.Filters = cutting.FiltersWhere(func(f views.Filter) bool { return !f.Cuts() })
	passes := []views.View{cutting}
	if view.Has(views.ShowFrom) {
		passes = append(passes, notCutting)
	}
	f.paths = make([]frames.Site, 0, sitesInStacks(index, profiles)+1)
	added := make([][]bool, len(f.profiles))
	count := 0
	for i, p := range f.profiles {
		added[i] = make([]bool, p.Samples.Len())
		count += p.Samples.Len()
	}
	f.walks, f.going, f.samples = make([]walk, 0, count), make([]walk, 0, count), make([]walkedSample, 0, count)
	isTruncated := func(s frames.Site) bool { return index.Function(s.Bare()).Kind == frames.Truncated }
	for _, pass := range passes {
		set, err := filters.Apply(job, index, inputs, &pass)
		if err != nil {
			return err
		}
		f.grouping = set.Frames
		if err := f.matchFilters(job, index, view); err != nil {
			return err
		}
		var buffer, recorded []frames.Site
		err = pace.Batches(job, "Shortening stacks", len(set.Rows), func(from, to int) {
			for row, shown := range set.Between(from, to, &buffer) {
				id := inView[row.Input].ID
				if added[id][row.Sample] {
					continue
				}
				added[id][row.Sample] = true
				recorded = samples.Expand(recorded[:0], f.profiles[id].Samples.Stack(row.Sample), index.FirstSite(int(row.Input)))
				f.markUnseen(recorded, shown)
				if view.Inverted {
					slices.Reverse(recorded)
				}
				flags := unseen
				if pass.Has(views.ShowFrom) && slices.ContainsFunc(shown, isTruncated) {
					flags |= uncut
				}
				f.addWalk(recorded, worth[id][row.Sample], walkedSample{&f.nodeOf[id][row.Sample], flags})
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sitesInStacks counts the frames of all samples, so that their copy need not grow.
func sitesInStacks(index *frames.Index, profiles []*table.Profile) (count int) {
	for n, p := range profiles {
		first := index.FirstSite(n)
		for _, l := range p.Samples.Stacks {
			count += int(first[l+1] - first[l])
		}
	}
	return count
}

// matchFilters fills holdsAt, and gives the gaps of an earlier link what they hold of this one's filters.
func (f *folder) matchFilters(job *platform.Job, index *frames.Index, view views.View) error {
	f.holdsAt = make([]gap, len(f.callAt))
	for i, filter := range view.Filters {
		if !filter.ChoosesByFrame() {
			continue
		}
		marked, err := index.SitesMatching(job, filter)
		if err != nil {
			return err
		}
		for site := range f.holdsAt {
			if marked[site] {
				f.holdsAt[site] |= holding(i)
			}
		}
	}
	for _, site := range index.Gaps {
		f.callAt[site] = f.gapCall(f.holdsAt[site])
	}
	return nil
}

// unseenBit marks a site of a recorded stack that the view removes. No such stack has a suspect's mark.
const unseenBit = frames.SuspectBit

// markUnseen marks the recorded sites that are not among those shown. Both run from the root.
func (f *folder) markUnseen(recorded, shown []frames.Site) {
	next := len(shown) - 1
	for i := len(recorded) - 1; i >= 0; i-- {
		for next >= 0 && int(shown[next].Bare()) >= len(f.callAt) { // a group or [truncated]
			next--
		}
		if next >= 0 && shown[next].Bare() == recorded[i] {
			next--
		} else {
			recorded[i] |= unseenBit
		}
	}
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
	for n := 1; n < len(f.nodes); n++ {
		e, step := endings[f.nodes[n].parent], f.steps[n]
		if int(step.rank) < keep {
			endings[n].kept = child(end(e), f.nodes[n].call)
			shownAs[f.boxes[step.rank]] = f.nodes[n].call.frame()
			continue
		}
		if e.hasGap {
			step.holds = e.gap.joined(step.holds)
		}
		endings[n] = ending{kept: e.kept, gap: step.holds, hasGap: true}
	}
	sums := f.sumSamples(func(n uint32) uint32 {
		if e := &endings[n]; e.hasGap { // the first of a node's samples adds the gap for all
			*e = ending{kept: end(*e)}
		}
		return endings[n].kept
	})
	return stacks{nodes: nodes, samples: sums, shortening: &f.shortening, rows: f.rowsFor(keep, shownAs)}
}
