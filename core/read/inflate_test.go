package read

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"trueflame/internal/platform"
)

// strictHost inflates as the page does. Like DecompressionStream, its fast inflater takes one
// gzip member and nothing after it, has one error for every cause, and loses its last output with it.
type strictHost struct {
	platform.Memory
	started, gaveUp int
}

func (h *strictHost) Inflate(ctx context.Context, framing platform.Framing, src *io.SectionReader) (io.ReadCloser, error) {
	return platform.InflateWithFallback(ctx, framing, src, func(length int64) io.ReadCloser {
		h.started++
		data, ok := inflateStrictly(framing, bufio.NewReader(io.NewSectionReader(src, 0, length)))
		if ok {
			return io.NopCloser(bytes.NewReader(data))
		}
		h.gaveUp++
		return io.NopCloser(io.MultiReader(bytes.NewReader(data[:len(data)/2]), iotest.ErrReader(errors.New("TypeError"))))
	}), nil
}

func inflateStrictly(framing platform.Framing, src *bufio.Reader) (data []byte, ok bool) {
	var stream io.Reader
	switch framing {
	case platform.Gzip:
		member, err := gzip.NewReader(src)
		if err != nil {
			return nil, false
		}
		member.Multistream(false)
		stream = member
	case platform.Zlib:
		stream = must(zlib.NewReader(src))
	default:
		stream = flate.NewReader(src)
	}
	data, err := io.ReadAll(stream)
	_, afterEnd := src.ReadByte()
	return data, err == nil && errors.Is(afterEnd, io.EOF)
}

// outcome spells all that came of opening a file.
func outcome(host platform.Host, file platform.File) string {
	var text strings.Builder
	for _, item := range must(Open(&platform.Job{Context: context.Background(), Host: host}, file)) {
		fmt.Fprintln(&text, item.Kind, item.File.Size, item.Err)
		for _, p := range item.Profiles {
			fmt.Fprintln(&text, draw(p))
		}
	}
	return text.String()
}

func flipped(data []byte, at int) []byte {
	data = bytes.Clone(data)
	data[at] ^= 0xff
	return data
}

func TestStrictInflaterChangesNoOutcome(t *testing.T) {
	plain := []byte(smallProto())
	once := gzipped(plain)
	zipped := zipOf(zip.Deflate, entry{"app", program(noise(smallMember))})
	const one, two = "<nil>\n[main;work 7]\n", "<nil>\n[main;work 7]\n[main;work 7]\n"
	for name, c := range map[string]struct {
		data   []byte
		want   string
		gaveUp int
	}{
		"one member":      {once, one, 0},
		"line end after":  {slices.Concat(once, []byte("\n")), one, 0},
		"CRLF after":      {slices.Concat(once, []byte("\r\n")), one, 0},
		"status after":    {slices.Concat(once, []byte("HTTP status 200")), one, 1},
		"two members":     {slices.Concat(gzipped(plain[:9]), []byte("\n"), gzipped(plain[9:])), one, 1},
		"two profiles":    {slices.Concat(once, once), two, 1},
		"text after":      {slices.Concat(once, []byte("main;work 7\n")), two, 1},
		"cut":             {once[:len(once)-12], "its gzip stream ends too early", 1},
		"cut header":      {once[:5], "its gzip stream ends too early", 1},
		"bad checksum":    {flipped(once, len(once)-6), "gzip: invalid checksum", 1},
		"zip":             {zipped, "binary 262208 <nil>", 0},
		"bad deflate zip": {flipped(zipped, bytes.Index(zipped, []byte("app"))+len("app")), "flate: corrupt input", 1},
	} {
		host, file := new(strictHost), platform.Bytes("input", c.data)
		got := outcome(host, file)
		if inGo := outcome(platform.Memory{}, file); got != inGo || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, and in Go alone %q; want %q in both", name, got, inGo, c.want)
		}
		if host.started != 1 || host.gaveUp != c.gaveUp {
			t.Errorf("%s: the fast inflater started %d times and gave up %d times", name, host.started, host.gaveUp)
		}
	}
}

// ELF sections are zlib streams, which may be padded.
func TestStrictInflaterOnZlib(t *testing.T) {
	plain := noise(5000)
	stream := packed(plain, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"whole":        {stream, nil},
		"padded":       {slices.Concat(stream, make([]byte, 3)), nil},
		"cut":          {stream[:4000], io.ErrUnexpectedEOF},
		"bad checksum": {flipped(stream, len(stream)-1), zlib.ErrChecksum},
	} {
		src := platform.Bytes("", c.data).Section(0, int64(len(c.data)))
		got, err := io.ReadAll(must(new(strictHost).Inflate(context.Background(), platform.Zlib, src)))
		if !errors.Is(err, c.want) || err == nil && !bytes.Equal(got, plain) {
			t.Errorf("%s: got %d bytes and %v", name, len(got), err)
		}
	}
}

func TestUnreadableGzipIsNotCalledDamaged(t *testing.T) {
	data := gzipped(program(noise(1 << 20)))
	file := platform.File{Name: "app.gz", Size: int64(len(data)), ReaderAt: headerOnly(data[:len(data)/2])}
	for _, host := range []platform.Host{platform.Memory{}, new(strictHost)} {
		if got := outcome(host, file); !strings.Contains(got, "it could not be read") {
			t.Errorf("%T: got %q", host, got)
		}
	}
}
