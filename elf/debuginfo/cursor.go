package debuginfo

import "bytes"

// cursor reads little-endian DWARF. Past the end it gives zeros and leaves pos
// beyond the data, so that callers check once per entry instead of once per read.
type cursor struct {
	data []byte
	pos  int
}

func cursorAt(data []byte, offset uint64) cursor {
	return cursor{data: data, pos: int(min(offset, uint64(len(data))+1))}
}

func (c *cursor) more() bool    { return c.pos < len(c.data) }
func (c *cursor) overran() bool { return c.pos > len(c.data) }

func (c *cursor) skip(n uint64) { c.pos += int(min(n, uint64(len(c.data))+1)) }

func (c *cursor) u8() uint8 {
	c.pos++
	if c.pos > len(c.data) {
		return 0
	}
	return c.data[c.pos-1]
}

func (c *cursor) fixed(size int) uint64 {
	start := c.pos
	c.pos += size
	if c.pos > len(c.data) {
		return 0
	}
	v := uint64(0)
	for i, b := range c.data[start:c.pos] {
		v |= uint64(b) << (8 * i)
	}
	return v
}

func (c *cursor) uleb() (v uint64) {
	for shift := uint(0); ; shift += 7 {
		b := c.u8()
		v |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return v
		}
	}
}

func (c *cursor) sleb() int64 {
	start := c.pos
	v := c.uleb()
	unused := max(64-7*(c.pos-start), 0) // each byte holds 7 bits
	return int64(v) << unused >> unused  // extends the sign
}

func (c *cursor) cstring() []byte {
	rest := c.data[min(c.pos, len(c.data)):]
	n := bytes.IndexByte(rest, 0)
	if n < 0 {
		c.pos = len(c.data) + 1
		return nil
	}
	c.pos += n + 1
	return rest[:n]
}

// initialLength reads a length field, and returns where what it measures ends
// and the size of offsets in it: 8 in DWARF64.
func (c *cursor) initialLength() (end, offsetSize int) {
	offsetSize = 4
	length := c.fixed(offsetSize)
	if length == 0xffffffff {
		offsetSize = 8
		length = c.fixed(offsetSize)
	}
	return c.pos + int(min(length, uint64(len(c.data)))), offsetSize
}
