package read

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"trueflame/internal/core/read/build"
	"trueflame/internal/core/read/lines"
	"trueflame/internal/platform"
)

const (
	maxLayers = 4
	// bestRatio is the most that deflate can compress.
	bestRatio = 1032
	// smallMember is the size below which a member is inflated here, since each call of the host has a fixed cost.
	smallMember = 1 << 18
)

type compression struct {
	name, magic, ending string
	// open returns the unpacked stream and a guess at its size, or 0.
	open func(o *opener, c content, head []byte) (io.ReadCloser, int64, error)
}

var compressions = []compression{
	{"gzip", lines.GzipMagic, ".gz", (*opener).gunzip},
	{"zstd", "\x28\xb5\x2f\xfd", ".zst", unzstd},
	{"zstd", "\x50\x2a\x4d\x18", ".zst", unzstd}, // a skippable frame, as pzstd writes first
	{"xz", "\xfd7zXZ\x00", ".xz", unxz},
	{"bzip2", "BZh", ".bz2", unbzip2},
}

func compressionOf(head []byte) *compression {
	i := slices.IndexFunc(compressions, func(c compression) bool { return lines.HasPrefix(head, c.magic) })
	if i < 0 || compressions[i].name == "bzip2" && !lines.HasPrefix(head[min(4, len(head)):], "1AY&SY") {
		return nil
	}
	return &compressions[i]
}

func (o *opener) decompress(c content, with *compression, head []byte) ([]Item, error) {
	if c.layers == maxLayers {
		return nil, fmt.Errorf("it is compressed more than %d times over, which is the limit. Unpack it first", maxLayers)
	}
	stream, size, err := with.open(o, c, head)
	if err != nil {
		return nil, broken(with.name+" stream", err)
	}
	defer func() { _ = stream.Close() }()
	if strings.EqualFold(path.Ext(c.fileName), with.ending) {
		c.fileName = c.fileName[:len(c.fileName)-len(with.ending)]
	}
	c.file, c.size, c.exceeds = nil, size, nil
	if fast, ok := stream.(*hostGzip); ok {
		c.exceeds = fast.exceeds
	}
	c.stream = &meter{opener: o, src: stream, size: size, leads: c.archives == 0, compression: with.name}
	c.layers++
	items, err := o.recognise(c)
	if err == nil { // the checksum comes last
		_, err = io.Copy(io.Discard, c.stream)
	}
	return items, err
}

func (o *opener) gunzip(c content, _ []byte) (io.ReadCloser, int64, error) {
	if c.size < smallMember && (c.file == nil || c.archives > 0) {
		members, err := newGzipMembers(c.stream)
		return members, 0, err
	}
	file, err := o.spill(c)
	if err != nil {
		return nil, 0, err
	}
	fast, err := o.job.Host.Inflate(o.job.Context, platform.Gzip, file.Section(0, file.Size))
	if err != nil {
		return nil, 0, err
	}
	return &hostGzip{ReadCloser: fast, opener: o, file: file}, gzipSize(file), nil
}

// gzipSize returns the size that a gzip file states at its end, if deflate can reach it.
func gzipSize(file platform.File) int64 {
	var tail [4]byte
	if _, err := io.ReadFull(file.Section(max(0, file.Size-4), 4), tail[:]); err != nil {
		return 0
	}
	if size := int64(binary.LittleEndian.Uint32(tail[:])); size <= file.Size*bestRatio {
		return size
	}
	return 0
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
	if g.slow, err = newGzipMembers(&meter{opener: g.opener, src: g.file.Section(0, g.file.Size)}); err != nil {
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

// gzipMembers inflates one member after another, and like gzip(1) ignores what follows the last.
type gzipMembers struct {
	*gzip.Reader
	src *bufio.Reader
}

func newGzipMembers(src io.Reader) (*gzipMembers, error) {
	buffered := bufio.NewReaderSize(src, headSize)
	member, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return &gzipMembers{Reader: member, src: buffered}, nil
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
	if next[0] != 0x1f {
		return io.EOF
	}
	err = g.Reset(g.src)
	g.Multistream(false)
	return err
}

func unzstd(_ *opener, c content, head []byte) (io.ReadCloser, int64, error) {
	var header zstd.Header
	var size int64
	if header.Decode(head) == nil {
		size = int64(min(header.FrameContentSize, build.MaxBytes))
	}
	decoder, err := zstd.NewReader(c.stream, build.ZstdOptions()...)
	if err != nil {
		return nil, 0, err
	}
	return decoder.IOReadCloser(), size, nil
}

func unxz(_ *opener, c content, _ []byte) (io.ReadCloser, int64, error) {
	decoder, err := xz.ReaderConfig{DictCap: build.MaxWindow}.NewReader(c.stream)
	return io.NopCloser(decoder), 0, err
}

func unbzip2(_ *opener, c content, _ []byte) (io.ReadCloser, int64, error) {
	return io.NopCloser(bzip2.NewReader(c.stream)), 0, nil
}
