package query

import (
	"slices"

	"trueflame/core/report"
	"trueflame/core/table"
)

// rewriter removes frames from stacks. A nil slice means that its step is off.
type rewriter struct {
	truncated site
	// These are indexed by site.
	allocators, hidden []bool
	showFrom           [][]bool
	frameOf            []FrameID
	// depthOf is where each frame was last placed. It may be stale, so it is checked on use.
	depthOf []uint32
}

// rewrite works in place on a root-first stack.
func (w *rewriter) rewrite(sites []site) []site {
	if w.allocators != nil {
		sites = withoutAllocator(sites, w.allocators)
	}
	for _, marked := range w.showFrom {
		sites = sites[max(0, firstMarked(sites, marked)):]
	}
	if w.hidden != nil {
		sites = without(sites, w.hidden)
	}
	if w.depthOf != nil {
		sites = w.withoutCycles(sites)
	}
	return sites
}

// withoutAllocator trims the leaf end only, so a user's function is never cut.
// A stack that lies wholly in the runtime stays whole.
func withoutAllocator(sites []site, allocators []bool) []site {
	for end := len(sites); end > 0; end-- {
		if !allocators[sites[end-1].id()] {
			return sites[:end]
		}
	}
	return sites
}

func without(sites []site, marked []bool) []site {
	n := 0
	for _, s := range sites {
		if !marked[s.id()] {
			sites[n] = s
			n++
		}
	}
	return sites[:n]
}

func (w *rewriter) withoutCycles(sites []site) []site {
	frameOf, depthOf := w.frameOf, w.depthOf
	n := uint32(0)
	for _, s := range sites {
		frame := frameOf[s.id()]
		if depth := depthOf[frame]; depth < n && frameOf[sites[depth].id()] == frame {
			n = depth
		}
		sites[n], depthOf[frame] = s, n
		n++
	}
	return sites[:n]
}

// doubts lists the findings of each sample of one source.
type doubts struct {
	index    *index
	findings []report.Finding
	// head[sample] starts a linked list in links; 0 ends it.
	head  []uint32
	links []doubtLink
	keys  []string
	// wanted are the keys of the findings that a sample must have.
	wanted []string
}

type doubtLink struct{ finding, next uint32 }

func newDoubts(source *Source, x *index, wanted []string) *doubts {
	if len(source.Findings) == 0 && len(wanted) == 0 {
		return nil
	}
	d := &doubts{index: x, findings: source.Findings, wanted: wanted, head: make([]uint32, source.Profile.Samples.Len()), links: []doubtLink{{}}}
	for i := range d.findings {
		d.keys = append(d.keys, FindingKey(&d.findings[i]))
		for _, s := range d.findings[i].Samples {
			if int(s) < len(d.head) {
				d.links = append(d.links, doubtLink{uint32(i), d.head[s]})
				d.head[s] = uint32(len(d.links) - 1)
			}
		}
	}
	return d
}

func (d *doubts) excludes(sample table.SampleID) bool {
	for _, key := range d.wanted {
		link := d.head[sample]
		for link != 0 && d.keys[d.links[link].finding] != key {
			link = d.links[link].next
		}
		if link == 0 {
			return true
		}
	}
	return false
}

// markSuspects flags the suspect frames of a sample, and tells whether it lost its root.
func (d *doubts) markSuspects(sample table.SampleID, sites []site) (lostRoot bool) {
	for link := d.head[sample]; link != 0; link = d.links[link].next {
		finding := &d.findings[d.links[link].finding]
		lostRoot = lostRoot || finding.Kind.LosesRoot()
		if len(finding.Suspects) == 0 {
			continue
		}
		for i, s := range sites {
			if slices.Contains(finding.Suspects, d.index.functions[d.index.sites[s.id()].function].name) {
				sites[i] |= suspectBit
			}
		}
	}
	return lostRoot
}
