//go:build js && wasm

package main

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/hack-pad/safejs"

	"trueflame/internal/platform"
	"trueflame/wasm/blocks"
)

// browserHost is the page's platform.Host.
type browserHost struct{ js safejs.Value }

// minNativeInflate is the size below which Go is done before another worker has answered.
const minNativeInflate = 8 << 10

func (h *browserHost) Inflate(ctx context.Context, framing platform.Framing, src *io.SectionReader) (io.ReadCloser, error) {
	js, offset, ok := blobUnder(src)
	if !ok || src.Size() < minNativeInflate {
		return platform.InflateInGo(framing, src)
	}
	return platform.InflateWithFallback(ctx, framing, src, func(length int64) io.ReadCloser {
		return newStream(ctx, must(h.js.Call("inflate", compressed(js, offset, src, length), string(framing))))
	}), nil
}

// compressed returns the first bytes of a section, which lies at an offset of a Blob. If they are few, the core
// has most likely read them already, and a copy saves the inflater from asking the browser again.
func compressed(blob safejs.Value, offset int64, src *io.SectionReader, length int64) safejs.Value {
	if length <= blocks.SmallFile {
		data := make([]byte, length)
		if n, _ := src.ReadAt(data, 0); n == len(data) {
			return must(toJS(data))
		}
	}
	return must(blob.Call("slice", offset, offset+length))
}

func (h *browserHost) Spill(ctx context.Context, name string, r io.Reader) (platform.File, error) {
	var parts []any
	// Most members of an archive are small, so the buffer grows only for those that are not.
	buffer := make([]byte, 16<<10)
	filled := 0
	for {
		n, err := r.Read(buffer[filled:])
		filled += n
		if ctx.Err() != nil {
			return platform.File{}, ctx.Err()
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return platform.File{}, err
		}
		if err == nil && filled < len(buffer) {
			continue
		}
		parts = append(parts, must(h.js.Call("join", []any{must(toJS(buffer[:filled]))})))
		filled = 0
		if err != nil {
			return blobFile(h.js, name, must(h.js.Call("join", parts))), nil
		}
		if len(buffer) < maxTransfer/2 {
			buffer = make([]byte, 4*len(buffer))
		}
	}
}

func (h *browserHost) Fetch(ctx context.Context, req platform.Request) (platform.Response, error) {
	body := safejs.Null()
	if req.Body != nil {
		body = must(toJS(req.Body))
	}
	js := must(h.js.Call("fetch", req.Method, req.URL, body))
	stream := newStream(ctx, js)
	head, err := await(js, "head")
	if err != nil {
		stream.Close()
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return platform.Response{}, err
	}
	return platform.Response{
		Status: must(must(head.Get("status")).Int()), Length: int64(must(must(head.Get("length")).Float())), Body: stream,
	}, nil
}

// stream reads a ByteStream of ui/worker/streams.ts.
type stream struct {
	ctx        context.Context
	js, chunk  safejs.Value
	at, length int
	stop       func() bool
}

// newStream buffers small reads, each of which would cost a call into JavaScript. Large ones bypass the buffer.
func newStream(ctx context.Context, js safejs.Value) io.ReadCloser {
	s := openStream(ctx, js)
	return struct {
		io.Reader
		io.Closer
	}{bufio.NewReaderSize(s, 32<<10), s}
}

func openStream(ctx context.Context, js safejs.Value) *stream {
	return &stream{ctx: ctx, js: js, stop: context.AfterFunc(ctx, func() { must(js.Call("close")) })}
}

// fill makes sure that some of a chunk is left.
func (s *stream) fill() error {
	for s.at == s.length {
		chunk, err := await(s.js, "next")
		switch {
		case s.ctx.Err() != nil:
			return s.ctx.Err()
		case err != nil:
			return err
		case chunk.IsNull():
			return io.EOF
		}
		s.chunk, s.at, s.length = chunk, 0, must(chunk.Length())
	}
	return nil
}

// skip passes over some bytes without copying them into the core.
func (s *stream) skip(n int64) error {
	for n > 0 {
		if err := s.fill(); err != nil {
			return err
		}
		skipped := min(n, int64(s.length-s.at))
		s.at, n = s.at+int(skipped), n-skipped
	}
	return nil
}

func (s *stream) Read(p []byte) (int, error) {
	if err := s.fill(); err != nil {
		return 0, err
	}
	n := must(safejs.CopyBytesToGo(p, must(s.chunk.Call("subarray", s.at))))
	s.at += n
	return n, nil
}

func (s *stream) Close() error {
	s.stop()
	_, err := s.js.Call("close")
	return err
}
