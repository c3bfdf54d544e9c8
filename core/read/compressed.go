package read

import (
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/read/pprof"
)

const maxLayers = 4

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
	inside := content{name: c.name, fileName: c.fileName, size: size, archives: c.archives, layers: c.layers + 1}
	if strings.EqualFold(path.Ext(c.fileName), with.ending) {
		inside.fileName = c.fileName[:len(c.fileName)-len(with.ending)]
	}
	if fast, ok := stream.(*hostGzip); ok {
		inside.exceeds = fast.exceeds
	}
	inside.stream = &meter{opener: o, src: stream, size: size, leads: c.archives == 0, compression: with.name}
	items, err := o.recognise(inside)
	if errors.Is(err, pprof.ErrJoined) && with.magic == lines.GzipMagic && c.file != nil && !c.joined {
		c.joined = true
		return o.recognise(c)
	}
	if err == nil { // the checksum comes last
		_, err = io.Copy(io.Discard, inside.stream)
	}
	if err != nil {
		return nil, err
	}
	return o.withTrailing(c, items, stream)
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
