package read

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"

	"trueflame/core/report"
	"trueflame/internal/platform"
)

const (
	// bestRatio is the most that deflate can compress.
	bestRatio = 1032
	// smallMember is the size below which a member is inflated here, since each call of the host has a fixed cost.
	smallMember = 1 << 18
)

func (o *opener) gunzip(c content, _ []byte) (io.ReadCloser, int64, error) {
	if c.joined || c.size < smallMember && (c.file == nil || c.archives > 0) {
		members, err := newGzipMembers(c.stream, c.joined)
		return members, 0, err
	}
	file, err := o.spill(c)
	if err != nil {
		return nil, 0, err
	}
	length, size := gzipSizes(file)
	fast, err := o.job.Host.Inflate(o.job.Context, platform.Gzip, file.Section(0, length))
	if err != nil {
		return nil, 0, err
	}
	return &hostGzip{ReadCloser: fast, opener: o, file: file}, size, nil
}

// gzipSizes guesses the length of the gzip stream in a file, and what it
// inflates to, or 0. A wrong guess costs only time, since hostGzip recovers.
func gzipSizes(file platform.File) (length, inflated int64) {
	const usualRatio = 40
	tail := make([]byte, min(file.Size, int64(4+len("\r\n"))))
	if _, err := io.ReadFull(file.Section(file.Size-int64(len(tail)), int64(len(tail))), tail); err != nil || len(tail) < 6 {
		return file.Size, 0
	}
	stated := func(end int) int64 { return int64(binary.LittleEndian.Uint32(tail[end-4:])) }
	end := len(tail)
	// A line end after the stream would force the slow path. It shows as a stated size of 160 MiB or more.
	if tail[end-1] == '\n' && stated(end) > usualRatio*file.Size {
		if end--; tail[end-1] == '\r' {
			end--
		}
	}
	if length = file.Size - int64(len(tail)-end); stated(end) > length*bestRatio {
		return length, 0
	}
	return length, stated(end)
}

// hostGzip reads through the host, which is fast but fails on bytes after the
// last member just as on truncation. Then gzipMembers tells the two apart.
type hostGzip struct {
	io.ReadCloser
	*opener
	file platform.File
	read int64
	slow io.Reader
}

func (g *hostGzip) Read(b []byte) (int, error) {
	if g.slow != nil {
		return g.slow.Read(b)
	}
	n, err := g.ReadCloser.Read(b)
	if g.read += int64(n); err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if g.slow, err = newGzipMembers(&meter{opener: g.opener, src: g.file.Section(0, g.file.Size)}, false); err != nil {
		return n, err
	}
	if _, err = io.CopyN(io.Discard, g.slow, g.read); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (g *hostGzip) exceeds(limit int64) bool {
	if g.file.Size*bestRatio <= limit {
		return false
	}
	again, err := g.job.Host.Inflate(g.job.Context, platform.Gzip, g.file.Section(0, g.file.Size))
	if err != nil {
		return false
	}
	defer func() { _ = again.Close() }()
	// Any error is met again by the decoder's own stream.
	counted := &meter{opener: g.opener, src: again}
	for buffer := make([]byte, 1<<18); counted.read <= limit && counted.err == nil; {
		_, _ = counted.Read(buffer)
	}
	return counted.read > limit
}

// gzipMembers inflates one member after another, and leaves what follows the last in src.
type gzipMembers struct {
	*gzip.Reader
	src       *bufio.Reader
	firstOnly bool
}

func newGzipMembers(src io.Reader, firstOnly bool) (*gzipMembers, error) {
	buffered := bufio.NewReaderSize(src, headSize)
	member, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return &gzipMembers{Reader: member, src: buffered, firstOnly: firstOnly}, nil
}

func (g *gzipMembers) Read(b []byte) (int, error) {
	for {
		n, err := g.Reader.Read(b)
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

func (g *gzipMembers) nextMember() error {
	next, err := g.src.Peek(1)
	for err == nil && (next[0] == '\n' || next[0] == '\r') {
		_, _ = g.src.Discard(1)
		next, err = g.src.Peek(1)
	}
	if err != nil {
		return err
	}
	if g.firstOnly || next[0] != 0x1f {
		return io.EOF
	}
	err = g.Reset(g.src)
	g.Multistream(false)
	return err
}

// withTrailing adds the profiles that follow a gzipped one, as when several fetches
// went to one file. Like gzip(1), it ignores anything else there.
func (o *opener) withTrailing(c content, items []Item, stream io.Reader) ([]Item, error) {
	if fast, ok := stream.(*hostGzip); ok {
		stream = fast.slow // nil unless the host stumbled over trailing bytes
	}
	members, ok := stream.(*gzipMembers)
	if !ok || items[0].Kind != report.KindProfile {
		return items, nil
	}
	c.file, c.stream, c.size = nil, members.src, 0
	more, err := o.recognise(c)
	if errors.As(err, new(foreign)) {
		return items, nil
	} else if err != nil {
		return nil, err
	}
	items[0].Profiles = append(items[0].Profiles, more[0].Profiles...)
	return items, nil
}
