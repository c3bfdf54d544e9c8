package match

import (
	"fmt"
	"slices"
)

// smallPage is the smallest page size of every architecture.
const smallPage = 4 << 10

func roundDown(addr, page uint64) uint64 { return addr &^ (page - 1) }
func roundUp(addr, page uint64) uint64   { return roundDown(addr+page-1, page) }

// span is a range of addresses.
type span struct{ start, end uint64 }

// rounded returns the whole pages that the span touches.
func (s span) rounded(page uint64) span { return span{roundDown(s.start, page), roundUp(s.end, page)} }

func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

func (s span) String() string { return fmt.Sprintf("%#x-%#x", s.start, s.end) }

// coveredBy tells whether the spans together leave no gap in s.
func (s span) coveredBy(spans []span) bool {
	for at := s.start; at < s.end; {
		i := slices.IndexFunc(spans, func(other span) bool { return other.start <= at && at < other.end })
		if i < 0 {
			return false
		}
		at = spans[i].end
	}
	return true
}
