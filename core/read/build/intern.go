package build

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// Interner numbers distinct byte strings 0, 1, 2… and keeps them in one arena.
// Unlike a map it allocates nothing per key, and in wasm it is several times faster.
// The zero value is empty.
//
// After "main" and "run", arena is "mainrun" and ends is [4 7]. The slot of "run", which is
// key 1, holds hashOf("run")<<32 | 2. A search starts at the slot that the hash's low bits
// name, and moves right until it meets the key or an empty slot.
type Interner struct {
	arena []byte
	ends  []uint32
	// slots is a hash table that is at most half full. An empty slot is 0.
	slots []uint64
}

// odd is the multiplier of the hashes: 2^64 over the golden ratio.
const odd = 0x9e3779b97f4a7c15

// seed keeps a crafted file from making all its keys collide.
var seed = rand.Uint64()

// Len returns the number of keys.
func (t *Interner) Len() int { return len(t.ends) }

// Key returns a key by its number.
func (t *Interner) Key(id uint32) []byte {
	start := uint32(0)
	if id > 0 {
		start = t.ends[id-1]
	}
	return t.arena[start:t.ends[id]]
}

// Intern returns the number of a key, adding it if it is new.
func (t *Interner) Intern(key []byte) (id uint32, isNew bool) {
	if 2*len(t.ends) >= len(t.slots) {
		t.grow()
	}
	hash := hashOf(key)
	mask := uint64(len(t.slots) - 1)
	i := hash & mask
	for ; t.slots[i] != 0; i = (i + 1) & mask {
		if slot := t.slots[i]; slot>>32 == hash && bytes.Equal(t.Key(uint32(slot)-1), key) {
			return uint32(slot) - 1, false
		}
	}
	t.arena = append(Doubled(t.arena, len(key)), key...)
	t.ends = append(Doubled(t.ends, 1), uint32(len(t.arena)))
	t.slots[i] = hash<<32 | uint64(len(t.ends))
	return uint32(len(t.ends) - 1), true
}

// CheckLimits returns an error once there are too many keys, which it calls what.
func (t *Interner) CheckLimits(what string) error {
	switch {
	case len(t.ends) > MaxEntries:
		return TooMany(what, MaxEntries)
	case len(t.arena) > MaxStringBytes:
		return TooMany("bytes of "+what, MaxStringBytes)
	}
	return nil
}

func (t *Interner) grow() {
	old := t.slots
	t.slots = make([]uint64, max(64, 2*len(old)))
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			i := slot >> 32 & mask
			for t.slots[i] != 0 {
				i = (i + 1) & mask
			}
			t.slots[i] = slot
		}
	}
}

// hashOf returns a 32-bit hash. It takes eight bytes at a time, and the last eight may overlap those before.
func hashOf(key []byte) uint64 {
	hash := seed + uint64(len(key))
	var last uint64
	if len(key) >= 8 {
		last = binary.LittleEndian.Uint64(key[len(key)-8:])
	} else {
		for _, c := range key {
			last = last<<8 | uint64(c)
		}
	}
	for ; len(key) > 8; key = key[8:] {
		hash = (hash ^ binary.LittleEndian.Uint64(key)) * odd
		hash = (hash ^ hash>>32) * odd
	}
	hash = (bits.RotateLeft64(hash, 29) ^ last) * odd
	return (hash ^ hash>>32) * odd >> 32
}
