package query

import (
	"fmt"
	"slices"
	"strings"

	"trueflame/core/report"
	"trueflame/core/table"
)

// A stack's mask has one bit per filter that requires a frame, and these.
const (
	ignoredBit uint64 = 1 << (MaxFilters + iota)
	rewriteBit
)

// narrower applies a view's filters to the samples of its sources.
type narrower struct {
	*Query
	rewriter
	marks    []mark
	required uint64
	labels   []labelFilter
	findings []string
}

// mark gives bits to the stacks that have one of some sites.
type mark struct {
	sites []bool
	bits  uint64
}

// FindingKey identifies findings in a Filter. It survives sharing, which an index would not.
func FindingKey(f *report.Finding) string {
	return string(f.Kind) + ":" + strings.Join(f.Functions, ",")
}

func (q *Query) narrow() error {
	n := &narrower{Query: q}
	n.truncated = q.index.syntheticSite("[truncated]", Truncated)
	groups := make([][]site, len(q.sources))
	samples := 0
	for i, s := range q.sources {
		groups[i] = q.groupSites(s.Profile)
		samples += s.Profile.Samples.Len()
	}
	q.frames = q.index.framesBy(q.view.Granularity)
	for i, f := range q.view.Filters {
		if err := n.addFilter(f, 1<<i); err != nil {
			return fmt.Errorf("%s filter: %w", f.Kind, err)
		}
	}
	if q.Heap && !q.view.ShowAllocators {
		// Go's text profiles name every frame but the runtime's at the leaf end.
		omitsRuntime := !slices.ContainsFunc(q.sources, func(s Source) bool {
			return !s.Profile.Producer.LogicalFrames
		})
		n.allocators = q.index.sitesWhere(func(_ int, f *function) bool { return f.isAllocator() || f.kind == Unnamed && omitsRuntime })
	}
	q.stacks = stacks{rows: make([]row, 0, samples), recorded: q.sources[0].Profile.Samples.Stacks, firstSite: q.index.firstSite[0], hidden: n.hidden}
	for i := range q.sources {
		n.addSource(i, groups[i])
	}
	q.relate()
	return nil
}

func (n *narrower) addFilter(f Filter, bit uint64) error {
	switch f.Kind {
	case Focus, Ignore, Hide, ShowFrom:
		sites, err := n.index.sitesMatching(f)
		if err == nil {
			n.addFrameFilter(f.Kind, sites, bit)
		}
		return err
	case OnlyMyCode:
		n.addFrameFilter(Hide, n.index.sitesWhere(func(_ int, f *function) bool { return f.isForeign() }), bit)
	case CollapseRecursion:
		n.frameOf, n.depthOf = n.frames.of, make([]uint32, n.Frames())
	case WithLabel, WithoutLabel:
		value, err := compile(f.Pattern, f.Match)
		n.labels = append(n.labels, labelFilter{Filter: f, value: value})
		return err
	case WithFinding:
		n.findings = append(n.findings, f.Pattern)
	default:
		return fmt.Errorf("unknown kind of filter: %q", f.Kind)
	}
	return nil
}

func (n *narrower) addFrameFilter(kind FilterKind, sites []bool, bit uint64) {
	switch kind {
	case Ignore:
		bit = ignoredBit
	case Hide:
		for s, hidden := range n.hidden {
			sites[s] = sites[s] || hidden
		}
		n.hidden = sites
		return
	case ShowFrom:
		n.required |= bit
		n.showFrom, bit = append(n.showFrom, sites), bit|rewriteBit
	default:
		n.required |= bit
	}
	n.marks = append(n.marks, mark{sites, bit})
}

// sourcePass holds what narrowing one source needs. A nil slice means that nothing applies.
type sourcePass struct {
	*narrower
	samples   *table.Samples
	values    []int64
	firstSite []site
	template  row
	// masks is by location; labelled and groups are by label set.
	masks    []uint64
	labelled []bool
	groups   []site
	doubts   *doubts
	buffer   []site
}

func (n *narrower) addSource(i int, groups []site) {
	source := &n.sources[i]
	p := source.Profile
	pass := sourcePass{
		narrower: n, samples: &p.Samples, values: p.Samples.Values[n.columns[i]], firstSite: n.index.firstSite[i],
		template: row{source: uint16(i), base: i >= n.shown},
		labelled: labelSetsPassing(p, n.labels), groups: groups, doubts: newDoubts(source, n.index, n.findings),
	}
	if len(n.marks) > 0 {
		pass.masks = make([]uint64, p.Locations.Len())
		for _, m := range n.marks {
			markLocations(pass.masks, pass.firstSite, m.sites, m.bits)
		}
	}
	if i > 0 || groups != nil { // every stack is copied, and growing by steps would copy them several times more
		n.stacks.rewritten = slices.Grow(n.stacks.rewritten, len(p.Samples.Stacks)*5/4+p.Samples.Len())
	}
	for s := range p.Samples.Len() {
		pass.addSample(table.SampleID(s))
	}
}

func (p *sourcePass) addSample(id table.SampleID) {
	r := p.template
	r.sample, r.weight, r.to = id, p.values[id], p.samples.StackEnd[id]
	if id > 0 {
		r.from = p.samples.StackEnd[id-1]
	}
	r.addTo(&p.Whole)
	var labels table.LabelSetID
	if p.samples.Labels != nil {
		labels = p.samples.Labels[id]
	}
	if r.weight == 0 || p.labelled != nil && !p.labelled[labels] || p.doubts != nil && p.doubts.excludes(id) {
		return
	}
	stack := p.samples.Stacks[r.from:r.to]
	var mask uint64
	if p.masks != nil {
		if mask = union(stack, p.masks); mask&(p.required|ignoredBit) != p.required {
			return
		}
	}
	r.addTo(&p.Total)
	doubted := p.doubts != nil && p.doubts.head[id] != 0
	inAllocator := p.allocators != nil && len(stack) > 0 && p.allocators[p.firstSite[stack[0]]]
	if r.source == 0 && !doubted && !inAllocator && p.groups == nil && p.depthOf == nil && (mask&rewriteBit == 0 || p.shorten(&r, stack)) {
		p.stacks.rows = append(p.stacks.rows, r)
		return
	}
	p.addRewritten(r, stack, labels, doubted)
}

// shorten applies a show-from filter without a copy, if the cut falls between two locations.
func (p *sourcePass) shorten(r *row, stack []table.LocationID) bool {
	last := len(stack) - 1
	for p.masks[stack[last]]&rewriteBit == 0 {
		last--
	}
	if len(p.showFrom) > 1 || !p.showFrom[0][p.firstSite[stack[last]+1]-1] {
		return false
	}
	r.to = r.from + uint32(last) + 1
	return true
}

func (p *sourcePass) addRewritten(r row, stack []table.LocationID, labels table.LabelSetID, doubted bool) {
	p.buffer = expand(p.buffer[:0], stack, p.firstSite)
	lostRoot := doubted && p.doubts.markSuspects(r.sample, p.buffer)
	sites := p.rewrite(p.buffer)
	if r.source == 0 && len(sites) == len(p.buffer) && !doubted && p.groups == nil {
		p.stacks.rows = append(p.stacks.rows, r)
		return
	}
	if lostRoot && p.showFrom == nil {
		sites = slices.Insert(sites, 0, p.truncated)
	}
	if p.groups != nil {
		sites = slices.Insert(sites, 0, p.groups[labels])
	}
	if held := p.stacks.rewritten; len(held)+len(sites) > cap(held) {
		p.stacks.rewritten = slices.Grow(held, len(held)+len(sites)) // append alone grows by a quarter
	}
	p.stacks.add(r, sites)
}
