package link

import (
	"math/bits"

	"trueflame/core/query/pace"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// hasMoreNodes tells whether the whole tree surely has more than so many nodes. That takes a fraction of the time that building them would.
func (c *calls) hasMoreNodes(job *platform.Job, most int) (bool, error) {
	entries := 0
	for _, source := range c.inView {
		entries += len(source.Profile.Samples.Stacks)
	}
	if entries <= most {
		return false, nil
	}
	// With four to eight bits for each start that is to be counted, few share one.
	const bitsPerStart, bitsPerWord = 4, 64
	starts := stackStarts{seen: make([]uint64, 1<<bits.Len(uint(most*bitsPerStart/bitsPerWord)))}
	for n, source := range c.inView {
		samples, hashes := &source.Profile.Samples, c.locationHashes(n)
		err := pace.Batches(job, "Packing stacks", samples.Len(), func(from, to int) {
			for s := from; s < to && starts.count <= most; s++ {
				starts.add(samples.Stack(table.SampleID(s)), hashes)
			}
		})
		if err != nil {
			return false, err
		}
	}
	return starts.count > most, nil
}

// locationHashes gives the locations of the nth profile in view the same hash if they have the same calls.
func (c *calls) locationHashes(n int) []uint32 {
	firstSite := c.index.FirstSite(n)
	hashes := make([]uint32, len(firstSite)-1)
	for l := range hashes {
		for _, called := range c.callAt[firstSite[l]:firstSite[l+1]] {
			hashes[l] = uint32(mixed(uint64(hashes[l]), uint32(called)) >> 32)
		}
	}
	return hashes
}

// stackStarts counts the different ways in which stacks start, each of which is a node: "a b" and "a c" start
// as "a", "a b" and "a c". Each sets the bit of its hash. Two may share a bit, so the count is never too high.
type stackStarts struct {
	// The length of seen is a power of two.
	seen  []uint64
	count int
}

//go:noinline
func (s *stackStarts) add(stack []table.LocationID, hashes []uint32) {
	seen, count := s.seen, uint64(0)
	var hash uint64
	for i := len(stack) - 1; i >= 0; i-- {
		hash = mixed(hash, hashes[stack[i]])
		word, bit := &seen[int(hash>>32)&(len(seen)-1)], hash>>58
		count += ^*word >> bit & 1
		*word |= 1 << bit
	}
	s.count += int(count)
}

// golden is 2⁶⁴ over the golden ratio. The top bits of a product with it depend on all bits of the other factor.
const golden = 0x9e3779b97f4a7c15

func mixed(hash uint64, next uint32) uint64 { return (hash>>29 ^ hash + uint64(next) + 1) * golden }
