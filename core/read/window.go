package read

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"trueflame/core/read/build"
)

// A zstd or xz stream declares a window: how far back it may refer to what it has unpacked.
// Packers declare what they were told to, so a stream often needs much less than it asks for.

const (
	repackZstd = "Repack it with `zstd -dc --long=31 FILE | zstd -o NEW.zst`, or open it unpacked"
	repackXz   = "Repack it with `xz -dc FILE | xz > NEW.xz`, or open it unpacked"
)

var (
	errZstdWindow = fmt.Errorf("its zstd stream needs a window of more than %d MiB, which is the limit. %s", build.MaxWindow>>20, repackZstd)
	// errZstdWindowOrDamage words zstd.ErrWindowSizeExceeded, which the library also gives for a block that is too long.
	errZstdWindowOrDamage = fmt.Errorf("a part of its zstd stream asks for a window of more than %d MiB, which is the limit, or has a wrong length. %s",
		build.MaxWindow>>20, repackZstd)
	errXzWindow = fmt.Errorf("its xz stream needs a dictionary of more than %d MiB, which is the limit. %s", build.MaxWindow>>20, repackXz)
)

// unzstd decodes with the largest window allowed where the first frame asks for more.
// That gives the same bytes, or an error at the first reference that reaches too far.
func unzstd(_ *opener, c content, head []byte) (unpacking, error) {
	var header zstd.Header
	if header.Decode(head) != nil {
		header = zstd.Header{} // the decoder will say what is wrong
	}
	src := c.stream
	asksTooMuch := header.WindowSize > build.MaxWindow || header.SingleSegment && header.FrameContentSize > build.MaxWindow
	if asksTooMuch {
		narrowed := withMaxWindow(head[:header.HeaderSize], header.SingleSegment)
		if _, err := io.CopyN(io.Discard, src, int64(header.HeaderSize)); err != nil {
			return unpacking{}, err
		}
		src = io.MultiReader(bytes.NewReader(narrowed), src)
	}
	decoder, err := zstd.NewReader(src, build.ZstdOptions()...)
	if err != nil {
		return unpacking{}, err
	}
	stream := decoder.IOReadCloser()
	if asksTooMuch {
		stream = &narrowedZstd{ReadCloser: stream}
	}
	return unpacking{stream: stream, size: int64(min(header.FrameContentSize, build.MaxBytes))}, nil
}

// withMaxWindow returns a frame header (RFC 8878, section 3.1.1.1) that asks for build.MaxWindow.
// A single segment has no byte for its window, which is as large as its content.
func withMaxWindow(header []byte, singleSegment bool) []byte {
	const flagsAt, windowAt, singleSegmentFlag, smallestWindowLog = 4, 5, 1 << 5, 10
	rest := header[windowAt:]
	if !singleSegment {
		rest = rest[1:]
	}
	exponent := byte(bits.TrailingZeros(build.MaxWindow) - smallestWindowLog)
	return slices.Concat(header[:flagsAt], []byte{header[flagsAt] &^ singleSegmentFlag, exponent << 3}, rest)
}

// narrowedZstd blames the window for a fault that comes once the window is full.
type narrowedZstd struct {
	io.ReadCloser
	read int64
}

func (z *narrowedZstd) Read(b []byte) (int, error) {
	const largestBlock = 1 << 17 // a block that fails gives none of its bytes
	n, err := z.ReadCloser.Read(b)
	z.read += int64(n)
	if err == nil || z.read+largestBlock <= build.MaxWindow {
		return n, err
	}
	hasOtherCause := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, zstd.ErrCRCMismatch) || errors.As(err, new(streamError))
	if hasOtherCause {
		return n, err
	}
	return n, streamError{errZstdWindow}
}

// unxz allows any dictionary as long as the content fits the limit, since the library's grows only as it fills.
func unxz(_ *opener, c content, head []byte) (unpacking, error) {
	limited := xz.ReaderConfig{DictCap: build.MaxWindow}
	probe, err := limited.NewReader(bytes.NewReader(head))
	if err == nil {
		_, err = probe.Read(make([]byte, 1))
	}
	if !isLargeDictionary(err) {
		decoder, err := limited.NewReader(c.stream)
		return unpacking{stream: io.NopCloser(decoder)}, err
	}
	decoder, err := xz.ReaderConfig{DictCap: math.MaxInt32}.NewReader(c.stream)
	return unpacking{stream: io.NopCloser(&shortXz{Reader: decoder})}, err
}

func isLargeDictionary(err error) bool { return errors.As(err, new(*lzma.ErrDictSize)) }

// shortXz fails once more than build.MaxWindow bytes have been unpacked.
type shortXz struct {
	io.Reader
	read int64
}

func (x *shortXz) Read(b []byte) (int, error) {
	n, err := x.Reader.Read(b)
	x.read += int64(n)
	if x.read > build.MaxWindow {
		return 0, streamError{errXzWindow}
	}
	return n, err
}
