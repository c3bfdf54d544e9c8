package query

// cursor walks one stack, a frame at a time.
type cursor struct {
	amount int64
	// position is the next entry of the stack's column, of which remaining are left.
	position, remaining uint32
	// site is the current frame; inlined more follow within its location.
	site      site
	inlined   uint32
	bucket    uint32
	side      uint8
	rewritten bool
}

func (c *cursor) start(r *row, inverted bool) {
	c.amount, c.remaining, c.rewritten, c.position = abs(r.weight), r.to-r.from, r.rewritten, r.from
	if inverted == r.rewritten { // the two columns run in opposite directions
		c.position = r.to - 1
	}
	if r.weight < 0 {
		c.side |= negativeSide
	}
	if r.base {
		c.side |= baseSide
	}
}

// bucket gathers the cursors that reached the same frame.
type bucket struct {
	amounts amounts
	frame   FrameID
	// suspect is the amount whose frame is suspect here; inlined counts the cursors whose frame is inlined.
	suspect int64
	inlined uint32
	// The bucket's place ends at end, and is filled up to next.
	count, next, end uint32
}

// cursorsPerCall bounds the hot loop, since V8 swaps in optimised code only between calls.
const cursorsPerCall = 2048

// partition advances a range of cursors and groups them by frame, as t.buckets then describes.
func (t *Tree) partition(from, to uint32) {
	t.buckets = append(t.buckets[:0], bucket{})
	for at := from; at < to; at += cursorsPerCall {
		t.advance(t.cursors[at:min(to, at+cursorsPerCall)])
	}
	// The largest bucket goes last and is never visited: it is in place once the
	// others are. Most stacks follow their neighbours, so few cursors move.
	largest := 0
	for i := range t.buckets {
		if t.buckets[i].count > t.buckets[largest].count {
			largest = i
		}
	}
	for i := range t.buckets {
		if b := &t.buckets[i]; i != largest {
			b.next, b.end = from, from+b.count
			from = b.end
		}
	}
	t.buckets[largest].next, t.buckets[largest].end = from, to
	for i := range t.buckets {
		if i != largest {
			t.fill(uint32(i))
		}
	}
}

func (t *Tree) advance(cursors []cursor) {
	recorded, rewritten, firstSite := t.stacks.recorded, t.stacks.rewritten, t.stacks.firstSite
	frameOf, isInlined, bucketOf := t.query.frames.of, t.query.index.inlined, t.bucketOf
	inverted := t.layout.Inverted
	step := ^uint32(0) // -1: towards the leaf of a leaf-first stack
	if inverted {
		step = 1
	}
	for i := range cursors {
		c := &cursors[i]
		switch {
		case c.inlined > 0:
			c.inlined--
			c.site += site(step)
		case c.remaining == 0:
			c.bucket = 0
			t.buckets[0].count++
			continue
		case c.rewritten:
			c.site = rewritten[c.position]
			c.position -= step
			c.remaining--
		default:
			l := recorded[c.position]
			innermost, outermost := firstSite[l], firstSite[l+1]-1
			c.site, c.inlined = outermost, uint32(outermost-innermost)
			if inverted {
				c.site = innermost
			}
			c.position += step
			c.remaining--
		}
		frame := frameOf[c.site.id()]
		id := bucketOf[frame]
		if id == 0 {
			id = uint32(len(t.buckets))
			bucketOf[frame] = id
			t.buckets = append(t.buckets, bucket{frame: frame})
		}
		c.bucket = id
		b := &t.buckets[id]
		b.count++
		b.amounts[c.side&3] += c.amount
		if c.site&suspectBit != 0 {
			b.suspect += c.amount
		}
		if isInlined[c.site.id()] {
			b.inlined++
		}
	}
}

// fill swaps cursors until the place of one bucket holds only its own.
func (t *Tree) fill(id uint32) {
	cursors, b := t.cursors, &t.buckets[id]
	for b.next < b.end {
		c := &cursors[b.next]
		if c.bucket == id {
			b.next++
			continue
		}
		home := &t.buckets[c.bucket]
		for cursors[home.next].bucket == c.bucket {
			home.next++
		}
		*c, cursors[home.next] = cursors[home.next], *c
		home.next++
	}
}
