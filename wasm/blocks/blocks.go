// Package blocks caches small reads of files whose every read has a fixed cost,
// as FileReaderSync's does (0.3 ms or more).
package blocks

import (
	"errors"
	"io"
)

const (
	blockSize = 64 << 10
	maxBlocks = 128
	// SmallFile is the size up to which a file is one block.
	SmallFile = 256 << 10
)

// Cache holds the blocks read last, of any number of files. The zero value is
// ready. It is not safe for use by parallel threads, which wasm does not have.
type Cache struct {
	blocks map[key][]byte
	// order is a ring of the keys held, and oldest is the next to go.
	order  [maxBlocks]key
	oldest int
}

type key struct {
	file  *reader
	start int64
}

// Over returns a cached reader of src. It asks src only for bytes below size.
func (c *Cache) Over(src io.ReaderAt, size int64) io.ReaderAt {
	r := &reader{cache: c, src: src, size: size, blockSize: blockSize}
	if size <= SmallFile {
		r.blockSize = SmallFile + 1 // more than any read of it, so that none passes the cache by
	}
	return r
}

type reader struct {
	cache           *Cache
	src             io.ReaderAt
	size, blockSize int64
}

func (r *reader) ReadAt(p []byte, off int64) (n int, err error) {
	if off < 0 {
		return 0, errors.New("negative offset")
	}
	wanted := len(p)
	p = p[:min(int64(wanted), max(0, r.size-off))]
	if int64(len(p)) >= r.blockSize {
		n, err = r.src.ReadAt(p, off)
	}
	for n < len(p) && err == nil {
		at := off + int64(n)
		var block []byte
		if block, err = r.block(at - at%r.blockSize); err == nil {
			n += copy(p[n:], block[at%r.blockSize:])
		}
	}
	if err == nil && n < wanted {
		err = io.EOF
	}
	return n, err
}

func (r *reader) block(start int64) ([]byte, error) {
	c, k := r.cache, key{r, start}
	if block, ok := c.blocks[k]; ok {
		return block, nil
	}
	block := make([]byte, min(r.blockSize, r.size-start))
	if n, err := r.src.ReadAt(block, start); n < len(block) {
		return nil, err
	}
	if c.blocks == nil {
		c.blocks = map[key][]byte{}
	}
	delete(c.blocks, c.order[c.oldest])
	c.blocks[k], c.order[c.oldest], c.oldest = block, k, (c.oldest+1)%maxBlocks
	return block, nil
}
