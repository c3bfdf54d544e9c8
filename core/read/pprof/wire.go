package pprof

import "encoding/binary"

// Protobuf's wire types.
const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

// Tags are a field's number and wire type, as they stand in the file.
const (
	tagSampleType  = 1<<3 | wireBytes
	tagSample      = 2<<3 | wireBytes
	tagMapping     = 3<<3 | wireBytes
	tagLocation    = 4<<3 | wireBytes
	tagFunction    = 5<<3 | wireBytes
	tagString      = 6<<3 | wireBytes
	tagDropFrames  = 7 << 3
	tagKeepFrames  = 8 << 3
	tagTime        = 9 << 3
	tagDuration    = 10 << 3
	tagPeriodType  = 11<<3 | wireBytes
	tagPeriod      = 12 << 3
	tagComment     = 13 << 3
	tagComments    = 13<<3 | wireBytes
	tagDefaultType = 14 << 3
	tagDocURL      = 15 << 3

	tagStackEntry = 1 << 3
	tagStack      = 1<<3 | wireBytes
	tagValue      = 2 << 3
	tagValues     = 2<<3 | wireBytes
	tagLabel      = 3<<3 | wireBytes

	tagLine = 4<<3 | wireBytes
)

// What readField returns in place of a position.
const (
	cutShort  = -1
	malformed = -2
)

// readField reads the field at b[i:] and returns the position after it. The
// value of a length-delimited field is its length: it lies at b[next-value:next].
func readField(b []byte, i int) (tag, value uint64, next int) {
	// Calls are dear in wasm, so the usual one-byte tag and short value are read in place.
	// Of the wire types, only wireVarint and wireBytes have bits 0 and 2 clear.
	if i+1 < len(b) && b[i] < 0x80 && b[i+1] < 0x80 && b[i]&5 == 0 {
		tag, value, next = uint64(b[i]), uint64(b[i+1]), i+2
	} else {
		tag, value, next = readLongField(b, i)
		if next < 0 {
			return tag, value, next
		}
	}
	if tag&7 == wireBytes {
		if value > uint64(len(b)-next) {
			return tag, value, cutShort
		}
		next += int(value)
	}
	if tag < 8 { // no field has the number 0
		return tag, value, malformed
	}
	return tag, value, next
}

func readLongField(b []byte, i int) (tag, value uint64, next int) {
	tag, i = readVarint(b, i)
	if i < 0 {
		return 0, 0, i
	}
	switch tag & 7 {
	case wireVarint, wireBytes:
		value, i = readVarint(b, i)
		return tag, value, i
	case wireFixed64:
		i += 8
	case wireFixed32:
		i += 4
	default:
		return tag, 0, malformed
	}
	if i > len(b) {
		return tag, 0, cutShort
	}
	return tag, 0, i
}

func readVarint(b []byte, i int) (value uint64, next int) {
	for shift := uint(0); i < len(b); shift += 7 {
		if shift >= 7*binary.MaxVarintLen64 {
			return 0, malformed
		}
		c := b[i]
		i++
		value |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return value, i
		}
	}
	return 0, cutShort
}

// numbers holds a message's varint fields by field number. All that matter are below 8.
type numbers [8]uint64

// isNumber tells whether a tag is that of a varint whose field number is below 8.
func isNumber(tag uint64) bool { return tag&^(7<<3) == wireVarint }

func (n *numbers) read(message []byte) bool {
	for i := 0; i < len(message); {
		tag, value, next := readField(message, i)
		if next < 0 {
			return false
		}
		if isNumber(tag) {
			n[tag>>3&7] = value
		}
		i = next
	}
	return true
}
