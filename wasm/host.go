//go:build js && wasm

package main

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/hack-pad/safejs"

	"trueflame/internal/platform"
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
	native := newStream(ctx, must(h.js.Call("inflate", js, offset, src.Size(), string(framing))))
	return &inflater{ReadCloser: native, ctx: ctx, fallback: func() (io.ReadCloser, error) {
		return platform.InflateInGo(framing, io.NewSectionReader(src, 0, src.Size()))
	}}, nil
}

// inflater carries on in Go where the browser gives up, as it does on
// multi-member gzip and trailing bytes. Go also words the error of a damaged stream.
type inflater struct {
	io.ReadCloser
	ctx       context.Context
	fallback  func() (io.ReadCloser, error)
	delivered int64
	failure   error
}

func (r *inflater) Read(p []byte) (int, error) {
	if r.failure != nil {
		return 0, r.failure
	}
	n, err := r.ReadCloser.Read(p)
	r.delivered += int64(n)
	if err == nil || errors.Is(err, io.EOF) || r.fallback == nil || r.ctx.Err() != nil {
		return n, err
	}
	r.failure = r.fallBack()
	if n > 0 {
		return n, nil
	}
	return r.Read(p)
}

func (r *inflater) fallBack() error {
	inGo, err := r.fallback()
	if r.fallback = nil; err != nil {
		return err
	}
	r.Close()
	r.ReadCloser = inGo
	_, err = io.CopyN(io.Discard, inGo, r.delivered)
	return err
}

func (h *browserHost) Spill(ctx context.Context, name string, r io.Reader) (platform.File, error) {
	var parts []any
	// Most members of an archive are small, so the buffer grows only for those that are not.
	for buffer, filled := make([]byte, 16<<10), 0; ; {
		n, err := r.Read(buffer[filled:])
		if filled += n; ctx.Err() != nil {
			return platform.File{}, ctx.Err()
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return platform.File{}, err
		}
		if err == nil && filled < len(buffer) {
			continue
		}
		parts, filled = append(parts, must(h.js.Call("join", []any{must(toJS(buffer[:filled]))}))), 0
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
	s := &stream{ctx: ctx, js: js}
	s.stop = context.AfterFunc(ctx, func() { must(js.Call("close")) })
	return struct {
		io.Reader
		io.Closer
	}{bufio.NewReaderSize(s, 32<<10), s}
}

func (s *stream) Read(p []byte) (int, error) {
	for s.at == s.length {
		chunk, err := await(s.js, "next")
		switch {
		case s.ctx.Err() != nil:
			return 0, s.ctx.Err()
		case err != nil:
			return 0, err
		case chunk.IsNull():
			return 0, io.EOF
		}
		s.chunk, s.at, s.length = chunk, 0, must(chunk.Length())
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
