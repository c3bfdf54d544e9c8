package debuginfo

// span is a range of addresses.
type span struct{ low, high uint64 }

// Kinds of range list entry in DWARF 5.
const (
	rleEnd = iota
	rleBaseAddressx
	rleStartxEndx
	rleStartxLength
	rleOffsetPair
	rleBaseAddress
	rleStartEnd
	rleStartLength
)

// spanList collects the ranges of one entry, less those of discarded code.
type spanList struct {
	spans     []span
	textStart uint64
}

func (l *spanList) add(low, high uint64) {
	if low >= l.textStart && low < high {
		l.spans = append(l.spans, span{low, high})
	}
}

// read replaces the list with the ranges of an entry.
func (l *spanList) read(u *unit, e *entry) {
	l.spans = l.spans[:0]
	switch ranges, high := e[slotRanges], e[slotHighPC]; {
	case ranges.present() && u.version >= 5:
		l.readRnglist(u, ranges)
	case ranges.present():
		l.readRanges(u, u.rangesBase+ranges.bits)
	case isAddress(high.form):
		l.add(u.address(e[slotLowPC]), u.address(high))
	case high.present():
		low := u.address(e[slotLowPC])
		l.add(low, low+high.bits)
	}
}

func (l *spanList) readRanges(u *unit, offset uint64) {
	c, base := cursorAt(u.ranges, offset), u.base
	selectsBase, discarded := ^uint64(0)>>(64-8*u.addrSize), false
	for c.more() {
		switch low, high := c.fixed(u.addrSize), c.fixed(u.addrSize); {
		case low == 0 && high == 0:
			return
		case low == selectsBase:
			base, discarded = high, isTombstone(high)
		case !discarded:
			l.add(base+low, base+high)
		}
	}
}

// isTombstone tells whether a base address is one that linkers give to discarded code.
func isTombstone(base uint64) bool { return base == 0 || base == ^uint64(0) }

func (l *spanList) readRnglist(u *unit, v value) {
	offset := v.bits
	if v.form == formRnglistx {
		index := cursorAt(u.sections.rnglists, u.rnglistsBase+v.bits*uint64(u.offsetSize))
		offset = u.rnglistsBase + index.fixed(u.offsetSize)
	}
	c, base, discarded := cursorAt(u.sections.rnglists, offset), u.base, false
	for {
		switch c.u8() {
		case rleBaseAddressx:
			base = u.indexedAddress(c.uleb())
			discarded = isTombstone(base)
		case rleBaseAddress:
			base = c.fixed(u.addrSize)
			discarded = isTombstone(base)
		case rleOffsetPair:
			if low, high := c.uleb(), c.uleb(); !discarded {
				l.add(base+low, base+high)
			}
		case rleStartxEndx:
			l.add(u.indexedAddress(c.uleb()), u.indexedAddress(c.uleb()))
		case rleStartxLength:
			low := u.indexedAddress(c.uleb())
			l.add(low, low+c.uleb())
		case rleStartEnd:
			l.add(c.fixed(u.addrSize), c.fixed(u.addrSize))
		case rleStartLength:
			low := c.fixed(u.addrSize)
			l.add(low, low+c.uleb())
		default:
			return
		}
	}
}

// firstAtOrAbove returns the index of the first of the sorted addresses that is at least addr.
func firstAtOrAbove(sorted []uint64, addr uint64) int {
	low, high := 0, len(sorted)
	for low < high {
		if middle := int(uint(low+high) >> 1); sorted[middle] < addr {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
