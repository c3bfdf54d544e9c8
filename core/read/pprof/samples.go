package pprof

import (
	"encoding/binary"
	"math/bits"

	"trueflame/core/read/build"
	"trueflame/core/table"
)

// firstWideID is where the stand-ins for location IDs too wide for the column begin.
const firstWideID = 1 << 31

// samples fills table.Samples. Until link, Stacks holds keys rather than
// indices: the recorded ID less 1, which is the index if IDs run 1..n.
//
// The IDs 3, 1 and 0x7f0000001000 get the keys 2, 0 and firstWideID. The next
// ID that does not fit the column would get firstWideID+1.
type samples struct {
	table.Samples
	// start is the position in the stream of the first sample.
	start  int64
	maxKey uint32
	// wideKeys gives a key to ID 0 and to IDs above firstWideID.
	wideKeys map[uint64]uint32

	// row and labelBytes hold the values and the label fields of the sample being decoded.
	row        []int64
	labelBytes []byte
	labelSets  build.Interner
}

func (d *decoder) sample(b []byte) error {
	s := &d.samples
	if len(s.StackEnd) == cap(s.StackEnd) || len(s.Stacks)+len(b) > cap(s.Stacks) {
		if err := d.makeRoom(len(b)); err != nil {
			return err
		}
	}
	stackStart := len(s.Stacks)
	s.row, s.labelBytes = s.row[:0], s.labelBytes[:0]
	for i := 0; i < len(b); {
		tag, value, next := readField(b, i)
		ok := next >= 0
		switch {
		case !ok:
		case tag == tagStack:
			ok = s.packedStack(b[next-int(value) : next])
		case tag == tagValues:
			ok = s.packedValues(b[next-int(value) : next])
		case tag == tagLabel:
			s.labelBytes = append(s.labelBytes, b[i:next]...)
		case tag == tagStackEntry:
			s.Stacks = append(s.Stacks, s.key(value))
		case tag == tagValue && len(s.row) <= build.MaxSampleTypes:
			s.row = append(s.row, int64(value))
		}
		if !ok {
			return d.malformed("sample")
		}
		i = next
	}
	if len(s.Stacks)-stackStart > build.MaxDepth {
		return build.TooDeep()
	}
	return s.endSample()
}

// packedStack is the hottest loop of all. Every taken branch costs Go's wasm a
// trip through a jump table, so it decodes two IDs of up to four bytes at a
// time without one. Stacks has room for one entry per byte of b.
//
// A varint has seven bits to a byte, lowest first, and its last byte has the top bit clear.
// Take the IDs 300 and 5, which are the bytes ac 02 05, with more bytes after them:
//
//	word, as loaded               …0502ac
//	stops, a bit per last byte    …808000   so firstBits is 16 and bothBits is 24
//	each ID in its own half       00000005_000002ac
//	groups of seven closed up     00000005_0000012c   which are 5 and 300
//
// The second loop takes over at the first pair that does not fit, or at a last ID on its own.
func (s *samples) packedStack(b []byte) bool {
	padded := b[:cap(b)] // lets the last IDs be loaded as a word too
	stacks := s.Stacks[:cap(s.Stacks)]
	n := len(s.Stacks)
	maxKey := uint64(s.maxKey)
	i := 0
	for i < len(padded)-7 {
		word := binary.LittleEndian.Uint64(padded[i : i+8 : i+8])
		stops := ^word & 0x8080808080808080
		laterStops := stops & (stops - 1)
		firstBits, bothBits := uint(bits.TrailingZeros64(stops))+1, uint(bits.TrailingZeros64(laterStops))+1
		// Each ID moves to its own half of the word, where its groups of seven bits close up.
		// x^(x-1) covers all bits up to the lowest one of x.
		word &= laterStops ^ (laterStops - 1)
		word = word&(stops^(stops-1)) | word>>(firstBits&63)<<32
		word = word&0x007f007f007f007f | word>>1&0x3f803f803f803f80
		word = word&0x00003fff00003fff | word>>2&0x0fffc0000fffc000
		first, second := word&0xffffffff-1, word>>32-1
		next := i + int(bothBits>>3)
		// Four tests in one branch. A term is negative if the first ID is too long, if the
		// second is, if either is zero, or if the pair ends beyond b.
		if int64(32-firstBits)|int64(32+firstBits-bothBits)|int64(first|second)|int64(len(b)-next) < 0 {
			break
		}
		pair := stacks[n : n+2 : n+2]
		pair[0], pair[1] = table.LocationID(first), table.LocationID(second)
		maxKey = max(maxKey, first, second)
		n += 2
		i = next
	}
	s.Stacks = stacks[:n]
	s.maxKey = uint32(maxKey)
	for i < len(b) {
		var id uint64
		id, i = readVarint(b, i)
		if i < 0 {
			return false
		}
		s.Stacks = append(s.Stacks, s.key(id))
	}
	return i == len(b)
}

func (s *samples) key(id uint64) table.LocationID {
	key := uint32(id - 1)
	if id-1 >= firstWideID {
		var known bool
		key, known = s.wideKeys[id]
		if !known {
			if s.wideKeys == nil {
				s.wideKeys = map[uint64]uint32{}
			}
			key = firstWideID + uint32(len(s.wideKeys))
			if len(s.wideKeys) <= build.MaxEntries { // any more cannot all have a location
				s.wideKeys[id] = key
			}
		}
	}
	s.maxKey = max(s.maxKey, key)
	return table.LocationID(key)
}

func (s *samples) packedValues(b []byte) bool {
	for i := 0; i < len(b) && len(s.row) <= build.MaxSampleTypes; {
		var value uint64
		value, i = readVarint(b, i)
		if i < 0 {
			return false
		}
		s.row = append(s.row, int64(value))
	}
	return true
}

func (s *samples) endSample() error {
	n := len(s.StackEnd)
	if n == 0 || len(s.row) != len(s.Values) {
		if err := s.startValues(); err != nil {
			return err
		}
	}
	s.StackEnd = append(s.StackEnd, uint32(len(s.Stacks)))
	for t, value := range s.row {
		s.Values[t] = append(s.Values[t], value)
	}
	if len(s.labelBytes) == 0 {
		if s.Labels != nil {
			s.Labels = append(s.Labels, 0)
		}
		return nil
	}
	if s.Labels == nil {
		s.Labels = make([]table.LabelSetID, n, cap(s.StackEnd))
	}
	id, isNew := s.labelSets.Intern(s.labelBytes)
	s.Labels = append(s.Labels, table.LabelSetID(id+1))
	if isNew {
		return s.labelSets.CheckLimits("label sets")
	}
	return nil
}

// startValues takes the number of columns from the first sample, since the sample types may come last.
func (s *samples) startValues() error {
	switch {
	case len(s.row) > build.MaxSampleTypes:
		return build.TooMany("sample types", build.MaxSampleTypes)
	case s.Len() > 0:
		return build.Damaged("sample %d has %d values where the first has %d", s.Len()+1, len(s.row), len(s.Values))
	}
	s.Values = make([][]int64, len(s.row))
	return nil
}

// makeRoom grows the columns for one more sample of the given length in bytes.
func (d *decoder) makeRoom(length int) error {
	s := &d.samples
	if s.Len() == 0 {
		s.start = d.offset
	}
	if len(s.Stacks)+length > cap(s.Stacks) {
		if len(s.Stacks) > build.MaxFrames {
			return build.TooMany("frames in all its stacks", build.MaxFrames)
		}
		s.Stacks = build.WithCapacity(s.Stacks, d.nextCapacity(len(s.Stacks), build.MaxFrames)+2*length)
	}
	if s.Len() < cap(s.StackEnd) {
		return nil
	}
	limit := min(build.MaxSamples, build.MaxValues/max(1, len(s.Values)))
	if s.Len() >= limit {
		return build.TooMany("samples", limit)
	}
	capacity := d.nextCapacity(s.Len(), limit)
	s.StackEnd = build.WithCapacity(s.StackEnd, capacity)
	for t := range s.Values {
		s.Values[t] = build.WithCapacity(s.Values[t], capacity)
	}
	if s.Labels != nil {
		s.Labels = build.WithCapacity(s.Labels, capacity)
	}
	return nil
}

// nextCapacity aims a full column at the length that the size hint predicts.
// It gets there in steps of at most 16 times what has really been read, so a
// false hint costs little, and the outgrown copies add up to a fifteenth.
func (d *decoder) nextCapacity(length, limit int) int {
	const first, step, margin = 1024, 16, 1.03
	if length < first {
		return 2 * first
	}
	if d.sizeHint <= d.offset {
		return min(2*length, limit)
	}
	start := d.samples.start
	expectedBytes, bytesSoFar := float64(d.sizeHint-start), float64(d.offset-start)
	goal := min(margin*float64(length)*expectedBytes/bytesSoFar, float64(limit))
	for goal > step*float64(length) {
		goal /= step - 1
	}
	return min(max(int(goal), length+length/8), limit)
}
