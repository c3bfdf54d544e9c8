package read

import (
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"trueflame/core/read/lines"
	"trueflame/core/read/pprof"
	"trueflame/internal/platform"
)

const maxLayers = 4

type compression struct {
	name, magic, ending string
	open                func(o *opener, c content, head []byte) (unpacking, error)
}

// unpacking is an open stream of decompressed bytes.
type unpacking struct {
	stream io.ReadCloser
	// size is a guess at the stream's length, or 0.
	size int64
	// exceeds is as in content.
	exceeds func(limit int64) bool
}

var gzipCompression = compression{"gzip", lines.GzipMagic, ".gz", (*opener).gunzip}

var compressions = []compression{
	gzipCompression,
	{"zstd", "\x28\xb5\x2f\xfd", ".zst", unzstd},
	{"zstd", "\x50\x2a\x4d\x18", ".zst", unzstd}, // a skippable frame, as pzstd writes first
	{"xz", "\xfd7zXZ\x00", ".xz", unxz},
	{"bzip2", "BZh", ".bz2", unbzip2},
}

func compressionOf(head []byte) *compression {
	i := slices.IndexFunc(compressions, func(c compression) bool { return lines.HasPrefix(head, c.magic) })
	if i < 0 {
		return nil
	}
	// Text could begin with "BZh" too, so the magic number of the first block must follow the digit of its size.
	afterDigit := head[min(len("BZh9"), len(head)):]
	if compressions[i].name == "bzip2" && !lines.HasPrefix(afterDigit, "1AY&SY") {
		return nil
	}
	return &compressions[i]
}

func (o *opener) decompress(c content, with *compression, head []byte) ([]Item, error) {
	if c.layers == maxLayers {
		return nil, fmt.Errorf("it is compressed more than %d times over, which is the limit. Unpack it first", maxLayers)
	}
	unpacked, err := with.open(o, c, head)
	if err != nil {
		return nil, broken(with.name+" stream", err)
	}
	defer func() { _ = unpacked.stream.Close() }()
	inside := content{name: c.name, fileName: c.fileName, size: unpacked.size, exceeds: unpacked.exceeds, archives: c.archives, layers: c.layers + 1}
	if strings.EqualFold(path.Ext(c.fileName), with.ending) {
		inside.fileName = c.fileName[:len(c.fileName)-len(with.ending)]
	}
	inside.stream = &meter{opener: o, src: unpacked.stream, size: unpacked.size, leads: c.archives == 0, compression: with.name}
	items, err := o.recognise(inside)
	// Gzip's members may be the parts of one profile, or a profile each. The second reading is tried when the first fails.
	canSplit := with.magic == lines.GzipMagic && c.file != nil && !c.joined
	if canSplit && errors.Is(err, pprof.ErrJoined) {
		c.joined = true
		return o.recognise(c)
	}
	if err == nil { // the checksum comes last
		_, err = io.Copy(io.Discard, inside.stream)
	}
	if err != nil {
		return nil, err
	}
	return o.withTrailing(c, items, platform.Trailing(unpacked.stream))
}

func unbzip2(_ *opener, c content, _ []byte) (unpacking, error) {
	return unpacking{stream: io.NopCloser(bzip2.NewReader(c.stream))}, nil
}
