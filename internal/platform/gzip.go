package platform

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
)

// BestDeflateRatio is the most that deflate can compress.
const BestDeflateRatio = 1032

// GzipMembers inflates one member of a gzip stream after another. Unlike gzip.Reader,
// it passes over line ends between members, and leaves what follows the last for Trailing.
type GzipMembers struct {
	// FirstOnly makes all that follows the first member count as trailing.
	FirstOnly bool

	member *gzip.Reader
	src    *bufio.Reader
}

// NewGzipMembers reads the header of the first member.
func NewGzipMembers(src io.Reader) (*GzipMembers, error) {
	buffered := bufio.NewReaderSize(src, 1<<16)
	member, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return &GzipMembers{member: member, src: buffered}, nil
}

func (g *GzipMembers) Read(b []byte) (int, error) {
	for {
		n, err := g.member.Read(b)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		if n > 0 {
			return n, nil
		}
		if err := g.nextMember(); err != nil {
			return 0, err
		}
	}
}

// Close implements io.Closer.
func (g *GzipMembers) Close() error { return g.member.Close() }

// nextMember returns io.EOF if there is none.
func (g *GzipMembers) nextMember() error {
	const firstMagicByte = 0x1f
	next, err := g.src.Peek(1)
	for err == nil && (next[0] == '\n' || next[0] == '\r') {
		_, _ = g.src.Discard(1)
		next, err = g.src.Peek(1)
	}
	if err != nil {
		return err
	}
	if g.FirstOnly || next[0] != firstMagicByte {
		return io.EOF
	}
	err = g.member.Reset(g.src)
	g.member.Multistream(false)
	return err
}

// GzipSizes guesses how long the gzip stream in src is, and what it inflates to, or 0.
// A wrong guess must cost only time.
//
// A stream ends with its inflated size in four bytes, the highest last. A line end after it,
// which would make a strict inflater give up, therefore reads as a size of 160 MiB or more.
func GzipSizes(src *io.SectionReader) (length, inflated int64) {
	const usualRatio = 40
	length = src.Size()
	tail := make([]byte, 4+len("\r\n"))
	if n, _ := src.ReadAt(tail, length-int64(len(tail))); n < len(tail) {
		return length, 0
	}
	if tail[len(tail)-1] == '\n' && statedSize(tail) > usualRatio*length {
		lineEnd := len("\n")
		if tail[len(tail)-2] == '\r' {
			lineEnd = len("\r\n")
		}
		tail = tail[:len(tail)-lineEnd]
		length -= int64(lineEnd)
	}
	if statedSize(tail) > length*BestDeflateRatio {
		return length, 0
	}
	return length, statedSize(tail)
}

func statedSize(tail []byte) int64 { return int64(binary.LittleEndian.Uint32(tail[len(tail)-4:])) }
