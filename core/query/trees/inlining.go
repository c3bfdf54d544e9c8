package trees

import (
	"trueflame/core/query/frames"
	"trueflame/core/query/pace"
	"trueflame/internal/platform"
)

// entries is a set of the ways in which samples enter a frame.
type entries uint8

const (
	asCalled entries = 1 << iota
	asInlined
)

func entryOf(inlined bool) entries {
	if inlined {
		return asInlined
	}
	return asCalled
}

// markInlined sets Box.Inlined. nodes[i] is the node of boxes[i].
func (t *Tree) markInlined(job *platform.Job, boxes []Box, nodes []nodeID) error {
	var unsure []nodeID
	for _, id := range nodes {
		n := &t.nodes[id]
		if t.inherited && n.seen == asCalled|asInlined && n.settled == 0 {
			unsure = append(unsure, id)
		}
	}
	if len(unsure) > 0 {
		if err := t.settleInlining(job, unsure); err != nil {
			return err
		}
	}
	for i, id := range nodes {
		n := &t.nodes[id]
		boxes[i].Inlined = boxes[i].Merged == 0 && (n.seen == asInlined || n.settled == asInlined)
	}
	return nil
}

// settleInlining finds out whether any sample still calls some frames that have been seen both
// called and inlined: the calls may all be an earlier tree's. The nodes above them must be open.
func (t *Tree) settleInlining(job *platform.Job, unsure []nodeID) error {
	// nearest gives the first unsure node on the way up from each node, or else the root.
	nearest := make([]nodeID, len(t.nodes))
	depth := make([]uint32, len(t.nodes))
	for _, id := range unsure {
		nearest[id] = id
	}
	for id := 1; id < len(t.nodes); id++ {
		parent := t.nodes[id].parent
		depth[id] = depth[parent] + 1
		if nearest[id] == root {
			nearest[id] = nearest[parent]
		}
	}

	// One call settles a node, so few stacks are read.
	var buffer []frames.Site
	err := pace.Batches(job, stage, len(t.cursors), func(from, to int) {
		for i := from; i < to; i++ {
			var path []frames.Site
			for id := nearest[t.cursors[i].At]; id != root; id = nearest[t.nodes[id].parent] {
				if t.nodes[id].settled != 0 {
					continue
				}
				if path == nil {
					path = t.set.Path(&t.set.Rows[i], t.layout.Inverted, &buffer)
				}
				if !t.set.Frames.Index.IsInlined(path[depth[id]-1]) {
					t.nodes[id].settled = asCalled
				}
			}
		}
	})
	if err != nil {
		return err
	}
	for _, id := range unsure {
		if t.nodes[id].settled == 0 {
			t.nodes[id].settled = asInlined
		}
	}
	return nil
}
