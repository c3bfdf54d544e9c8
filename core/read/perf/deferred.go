package perf

import (
	"encoding/binary"
	"maps"
	"slices"

	"trueflame/core/read/build"
)

// deferrals joins samples to user call chains that the kernel walked later, on its way back to
// the program (perf record --call-graph fp,defer). A cookie names one stay in the kernel:
//
//	sample    contextKernel, vfs_read, …, contextUserDeferred, cookie
//	deferred  cookie, read, main, …
type deferrals struct {
	byTID map[int32]*deferral
	// waiting counts the samples that wait now, and unanswered those that waited in vain.
	waiting, unanswered int
}

// deferral is the state of one thread.
type deferral struct {
	waiting []waitingSample
	// cookie and chain are of the last deferred record. A sample can still follow it in the same stay.
	cookie uint64
	chain  []byte
}

type waitingSample struct {
	weighed
	cookie uint64
	values []int64
}

func isDeferred(chain []byte) bool {
	return len(chain) >= 16 && binary.LittleEndian.Uint64(chain[len(chain)-16:]) == contextUserDeferred
}

func (ds *deferrals) of(tid int32) *deferral {
	if ds.byTID == nil {
		ds.byTID = map[int32]*deferral{}
	}
	if ds.byTID[tid] == nil {
		ds.byTID[tid] = new(deferral)
	}
	return ds.byTID[tid]
}

// deferSample sets aside the sample being built, whose chain ends in a cookie.
func (d *data) deferSample(tid int32, w weighed) error {
	cookieAt := len(w.chain) - 8
	s := waitingSample{weighed: w, cookie: binary.LittleEndian.Uint64(w.chain[cookieAt:]), values: slices.Clone(d.values)}
	s.chain = slices.Clone(w.chain[:cookieAt])
	clear(d.values[1:])
	t := d.deferrals.of(tid)
	t.waiting = append(t.waiting, s)
	d.deferrals.waiting++
	switch {
	case d.deferrals.waiting > build.MaxEntries:
		return build.TooMany("samples that wait for their call chains", build.MaxEntries)
	case s.cookie == t.cookie:
		return d.release(t)
	}
	return nil
}

func (d *data) deferredChain(a *attr, c *cursor) error {
	cookie := c.u64()
	chain := c.take(8 * min(c.u64(), maxRecordSize))
	tid := int32(-1)
	if a.fields&sampleTID != 0 {
		c.u32() // the process
		tid = int32(c.u32())
	}
	if c.short {
		return build.Damaged("the record of a deferred call chain is too short")
	}
	d.task(tid) // so that the limit on threads holds
	t := d.deferrals.of(tid)
	t.cookie, t.chain = cookie, append(t.chain[:0], chain...)
	return d.release(t)
}

// release completes a thread's waiting samples. Those of another stay keep only their kernel frames.
func (d *data) release(t *deferral) error {
	for i := range t.waiting {
		s := &t.waiting[i]
		if s.cookie == t.cookie {
			s.chain = append(s.chain, t.chain...)
		} else {
			d.deferrals.unanswered++
		}
		copy(d.values, s.values)
		if err := d.complete(&s.weighed); err != nil {
			return err
		}
	}
	d.deferrals.waiting -= len(t.waiting)
	t.waiting = t.waiting[:0]
	return nil
}

// endDeferrals completes the samples that still wait when the file ends, as those of an exiting thread do.
func (d *data) endDeferrals() error {
	for _, tid := range slices.Sorted(maps.Keys(d.deferrals.byTID)) {
		if err := d.release(d.deferrals.byTID[tid]); err != nil {
			return err
		}
	}
	return nil
}
