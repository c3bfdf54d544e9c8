package perf

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"math"

	"trueflame/core/read/build"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

const stage = "Reading perf.data"

// Bits of a record's misc field, whose meaning depends on its kind.
const (
	miscMmapData    = 1 << 13
	miscCommExec    = 1 << 13
	miscForkExec    = 1 << 13
	miscMmapBuildID = 1 << 14
)

// firstContext is the least of the values in a call chain that mark a change between kernel, user and guest.
const firstContext = math.MaxUint64 - 4094

type data struct {
	recorder
	job         *platform.Job
	file        platform.File
	headerBytes uint64

	machine  string
	attrs    []*attr
	counters map[uint64]*counter
	buildIDs map[string]string

	queue  queue
	spaces spaces
	tasks  map[int32]*task
	// lastHit is the span of the last address looked up in the current sample.
	lastHit span

	firstTime, lastTime uint64
	lost, lostSamples   uint64
	// sampledFields joins the fields of the events that have samples.
	sampledFields uint64
}

// task is a thread, with the labels of its last sample.
type task struct {
	name   string
	pid    int32
	event  *event
	labels table.LabelSetID
}

// Data reads a perf.data file.
func Data(job *platform.Job, file platform.File) (*table.Profile, error) {
	d := &data{
		recorder: newRecorder(dataFormat, dataProducer), job: job, file: file,
		counters: map[uint64]*counter{}, buildIDs: map[string]string{}, tasks: map[int32]*task{},
		spaces: spaces{byPID: map[int32]*space{}, distinct: map[table.Mapping]*mapped{}},
	}
	records, err := d.readHeader()
	if err != nil {
		return nil, err
	}
	if err := d.readRecords(stepping{job, file.Section(int64(records.offset), int64(records.size))}); err != nil {
		return nil, err
	}
	if err := d.Err(); err != nil {
		return nil, err
	}
	if d.Samples.Len() == 0 {
		return nil, errors.New("it is a perf.data file without samples. Record for longer, or while the program is busy")
	}
	d.spaces.putInOrder(d.Profile)
	for i := range d.Mappings {
		if m := &d.Mappings[i]; m.BuildID == "" {
			m.BuildID = d.buildIDs[moduleKey(m.Path)]
		}
	}
	d.DurationNanos = int64(d.lastTime - d.firstTime)
	d.setArch(d.machine)
	d.addNotes()
	return d.finish()
}

// stepping reports progress through a section.
type stepping struct {
	job *platform.Job
	src *io.SectionReader
}

func (s stepping) Read(b []byte) (int, error) {
	done, _ := s.src.Seek(0, io.SeekCurrent)
	if err := s.job.Step(stage, done, s.src.Size()); err != nil {
		return 0, err
	}
	return s.src.Read(b)
}

func (d *data) addNotes() {
	switch {
	case d.sampledFields&sampleStackUser != 0:
		d.Notef("This file was recorded with --call-graph dwarf. Its dumps of the stack are not unwound here, so user code shows no callers. " +
			"Open the output of `perf script` instead, or build with frame pointers and record again with `perf record -g`.")
	case d.sampledFields&sampleBranchStack != 0:
		d.Notef("The branch records (LBR) in this file are not read, so user code may show no callers. " +
			"Open the output of `perf script` instead, or record again with `perf record -g`.")
	case d.sampledFields&sampleCallchain == 0:
		d.Notef("This file was recorded without call chains, so no callers are shown. Record again with `perf record -g`.")
	}
	if lost := max(d.lost, d.lostSamples); lost > 0 { // recent releases report each loss both ways
		d.Notef("perf lost %d records while recording. Lower the frequency with -F, or enlarge its buffer with -m.", lost)
	}
}

// record handles a record as it comes in the file.
func (d *data) record(h recordHeader, body []byte) error {
	c := &cursor{b: body}
	switch h.kind {
	case recordSample, recordMmap, recordMmap2, recordComm, recordFork:
		return d.enqueue(h, body)
	case recordRound:
		return d.endRound()
	case recordLost:
		c.u64() // the event's ID
		d.lost += c.u64()
	case recordLostSamples:
		d.lostSamples += c.u64()
	case recordAttr:
		c.u32() // the event's kind
		size := min(int(c.u32()), len(body))
		return d.addAttr(body[:size], body[size:])
	case recordBuildID:
		d.buildID(h.misc, c)
	case recordFeature:
		d.feature(c.u64(), c)
	}
	return nil
}

// apply handles a record in order of time.
func (d *data) apply(e queued, body []byte) error {
	if len(d.tasks) > build.MaxEntries || len(d.spaces.byPID) > build.MaxEntries {
		return build.TooMany("threads", build.MaxEntries)
	}
	c := &cursor{b: body}
	switch e.kind {
	case recordSample:
		return d.sample(e, body)
	case recordComm:
		const longestName = 256
		pid, tid := int32(c.u32()), int32(c.u32())
		d.tasks[tid] = &task{name: cString(c.b[:min(len(c.b), longestName)])}
		if e.misc&miscCommExec != 0 {
			*d.spaces.of(pid) = space{}
		}
	case recordFork:
		pid, parent := int32(c.u32()), int32(c.u32())
		tid, parentTID := int32(c.u32()), int32(c.u32())
		d.tasks[tid] = &task{name: d.task(parentTID).name}
		// perf marks the forks that it makes up for running processes, which have since become other programs.
		if pid != parent && e.misc&miscForkExec == 0 {
			d.spaces.fork(parent, pid)
		}
	default:
		return d.mmap(e.recordHeader, c)
	}
	return nil
}

func (d *data) task(tid int32) *task {
	t := d.tasks[tid]
	if t == nil {
		t = new(task)
		if tid == 0 {
			t.name = "swapper"
		}
		d.tasks[tid] = t
	}
	return t
}

func (d *data) mmap(h recordHeader, c *cursor) error {
	const longestID = 20
	pid := int32(c.u32())
	c.u32() // the thread
	start, length := c.u64(), c.u64()
	m := table.Mapping{Start: start, Limit: start + min(length, math.MaxUint64-start), Offset: c.u64()}
	if h.kind == recordMmap2 {
		id := c.take(4 + longestID) // its length, three spare bytes and the ID; or else a device and an inode
		if h.misc&miscMmapBuildID != 0 && !c.short {
			m.BuildID = hex.EncodeToString(id[4:][:min(id[0], longestID)])
		}
		c.u64() // protection and flags
	}
	if c.short {
		return build.Damaged("the record of a mapping is too short")
	}
	m.Path = build.CleanPath(cString(c.b))
	if h.misc&miscMmapData != 0 || m.Limit == m.Start {
		return nil
	}
	return d.spaces.add(pid, m)
}

func (d *data) eventOf(a *attr) (*event, error) {
	var err error
	if a.event == nil {
		a.event, err = d.event(a.name)
	}
	return a.event, err
}

func (d *data) sample(q queued, body []byte) error {
	s, _ := q.attr.readSample(body)
	e, err := d.eventOf(q.attr)
	if err != nil {
		return err
	}
	if d.Samples.Len() == 0 {
		d.firstTime = q.time
	}
	d.lastTime = max(d.lastTime, q.time)
	d.sampledFields |= q.attr.fields
	d.pushChain(&s, q.attr.fields&sampleIP != 0)
	if len(s.readings) == 0 {
		d.addPeriod(e, int64(s.period))
	} else if err := d.addReadings(&s); err != nil {
		return err
	}
	t := d.task(s.tid)
	if t.event != e || t.pid != s.pid {
		t.event = e
		t.pid = s.pid
		t.labels = d.labels(e, thread{t.name, int64(s.pid), int64(s.tid)})
	}
	return d.endSample(e, t.labels)
}

// addReadings credits each counter of a group with its rise since the last sample.
func (d *data) addReadings(s *sample) error {
	for b := s.readings; len(b) > 0; b = b[s.stride:] {
		value := binary.LittleEndian.Uint64(b)
		counter := d.counters[binary.LittleEndian.Uint64(b[8:])]
		if counter == nil {
			continue
		}
		e, err := d.eventOf(counter.attr)
		if err != nil {
			return err
		}
		if value < counter.lastReading { // an inherited counter starts again in each thread
			counter.lastReading = 0
		}
		d.addPeriod(e, int64(value-counter.lastReading))
		counter.lastReading = value
	}
	return nil
}

func (d *data) pushChain(s *sample, hasIP bool) {
	process := d.spaces.of(s.pid)
	d.lastHit = span{}
	// The first address in each context is where it was interrupted; the others are return addresses.
	var callerOffset uint64
	for b := s.chain; len(b) >= 8; b = b[8:] {
		if address := binary.LittleEndian.Uint64(b); address >= firstContext {
			callerOffset = 0
		} else {
			d.pushAddress(process, address-callerOffset)
			callerOffset = 1
		}
	}
	if len(d.Stack()) == 0 && hasIP {
		d.pushAddress(process, s.ip)
	}
}

func (d *data) pushAddress(process *space, address uint64) {
	hit := &d.lastHit
	if address < hit.start || address >= hit.limit {
		*hit = process.find(address)
		if hit.mapped == nil {
			*hit = d.spaces.of(kernelPID).find(address)
		}
	}
	mapping := table.NoMapping
	if hit.mapped != nil {
		if hit.id == table.NoMapping {
			hit.id = d.AddMapping(hit.Mapping)
		}
		mapping = hit.id
	}
	d.Push(d.At(address, mapping))
}
