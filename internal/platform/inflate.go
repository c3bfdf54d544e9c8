package platform

import (
	"bufio"
	"compress/flate"
	"compress/zlib"
	"context"
	"errors"
	"io"
)

// InflateInGo inflates src without help from the host. A gzip stream is read as GzipMembers reads it.
func InflateInGo(framing Framing, src io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(markedSource{src}, 1<<18)
	switch framing {
	case Gzip:
		return NewGzipMembers(buffered)
	case Zlib:
		return zlib.NewReader(buffered)
	default:
		return flate.NewReader(buffered), nil
	}
}

// SourceError is a failure to read compressed bytes, as opposed to a fault in them.
type SourceError struct{ error }

func (e SourceError) Unwrap() error { return e.error }

// markedSource turns the failures of a reader into SourceErrors.
type markedSource struct{ io.Reader }

func (s markedSource) Read(b []byte) (int, error) {
	n, err := s.Reader.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		err = SourceError{err}
	}
	return n, err
}

// InflateWithFallback makes a fast but strict inflater behave like InflateInGo.
// It calls start at once, to have the first length bytes of src inflated.
//
// A browser's DecompressionStream gives up on a second gzip member and on bytes after the
// stream just as it does on damage, and drops output that it had not yet delivered. Go then
// starts over and skips what was delivered. So it is also Go that words any error.
func InflateWithFallback(ctx context.Context, framing Framing, src *io.SectionReader, start func(length int64) io.ReadCloser) io.ReadCloser {
	length := src.Size()
	if framing == Gzip {
		length, _ = GzipSizes(src)
	}
	return &fallback{ctx: ctx, framing: framing, src: src, stream: start(length)}
}

type fallback struct {
	ctx     context.Context
	framing Framing
	src     *io.SectionReader

	// stream is the fast inflater until that gives up. Then inGo is set, and stream is Go's.
	stream    io.ReadCloser
	inGo      bool
	delivered int64
	// failure is set if Go could not get as far as the fast inflater had.
	failure error
}

func (f *fallback) Read(b []byte) (int, error) {
	if f.failure != nil {
		return 0, f.failure
	}
	n, err := f.stream.Read(b)
	f.delivered += int64(n)
	if err == nil || errors.Is(err, io.EOF) || f.inGo || f.ctx.Err() != nil {
		return n, err
	}
	f.failure = f.switchToGo()
	if n > 0 {
		return n, nil
	}
	return f.Read(b)
}

func (f *fallback) switchToGo() error {
	stream, err := InflateInGo(f.framing, io.NewSectionReader(f.src, 0, f.src.Size()))
	if err == nil {
		_ = f.stream.Close()
		f.stream = stream
		f.inGo = true
		_, err = io.CopyN(io.Discard, stream, f.delivered)
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (f *fallback) Close() error { return f.stream.Close() }

// Trailing returns the bytes that followed a gzip stream which has been read to its end.
// It may return nil where there are none, and always does for any other stream.
func Trailing(stream io.Reader) io.Reader {
	switch s := stream.(type) {
	case *GzipMembers:
		return s.src
	case *fallback:
		return Trailing(s.stream) // the fast inflater gets to the end only if nothing follows
	}
	return nil
}
