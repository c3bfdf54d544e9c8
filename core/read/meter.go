package read

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"trueflame/core/read/build"
	"trueflame/internal/platform"
)

// meter reports progress through a stream, which is also what lets a decoder be cancelled.
type meter struct {
	*opener
	src        io.Reader
	read, size int64
	// leads is set where progress through src stands for the whole input.
	leads bool
	// compression is set where src unpacks, and names the format.
	compression string
	err         error
}

// streamError is a fault in a stream, already in the user's words. The layers above pass it on.
type streamError struct{ error }

func (m *meter) Read(b []byte) (int, error) {
	const mostPerStep = 1 << 18 // a few milliseconds of decoding
	if m.err != nil {
		return 0, m.err
	}
	n, err := m.src.Read(b[:min(len(b), mostPerStep)])
	before := m.read
	m.read += int64(n)
	if m.leads && m.size > 0 {
		m.done, m.total = min(m.read, m.size), m.size
	}
	if m.compression != "" {
		m.unpacked += int64(n)
		if m.unpacked > build.UnpackLimit(m.input.Size) {
			m.fatal = build.TooLarge(m.input.Size)
		}
	}
	stepIsDue := before == 0 || before>>16 != m.read>>16 // at the start, and every 64 KiB
	if m.fatal == nil && stepIsDue {
		m.fatal = m.job.Step("Reading "+m.input.Name, m.done, m.total)
	}
	if m.fatal != nil {
		err = streamError{m.fatal}
	}
	m.err = m.explain(err)
	return n, m.err
}

func (m *meter) explain(err error) error {
	switch {
	case err == nil, errors.Is(err, io.EOF), errors.As(err, new(streamError)):
		return err
	case m.compression == "":
		return streamError{unreadable(err)}
	}
	return streamError{broken(m.compression+" stream", err)}
}

// broken words the error of a library that unpacks what.
func broken(what string, err error) error {
	switch {
	case errors.As(err, new(streamError)):
		return err
	case errors.As(err, new(platform.SourceError)):
		return unreadable(err)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return build.Truncated("its %s ends too early", what)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errZstdWindowOrDamage
	case isLargeDictionary(err):
		return errXzWindow
	}
	return build.Damaged("its %s cannot be unpacked (%v)", what, err)
}

func unreadable(err error) error {
	return fmt.Errorf("it could not be read (%w). If it was moved or changed since it was chosen, choose it again", err)
}

// bounded returns the stream of a profile, which fails beyond build.MaxBytes.
func bounded(c content) io.Reader { return &boundedReader{content: c} }

type boundedReader struct {
	content
	read int64
}

func (r *boundedReader) Read(b []byte) (int, error) {
	const large = 1 << 24
	n, err := r.stream.Read(b)
	r.read += int64(n)
	// A file's true size counts only once much has been read, so that a huge file of another kind is refused as that.
	fileIsTooLarge := r.file != nil && r.size > build.MaxBytes
	tooLarge := r.read > build.MaxBytes || fileIsTooLarge && r.read > large
	// Inflating is many times faster than decoding, and keeps nothing. So a large stream whose
	// stated size is false or beyond the limit is measured once, by inflating alone.
	sizeIsSuspect := r.read > r.size || r.size > build.MaxBytes
	if r.exceeds != nil && r.read > large && sizeIsSuspect {
		tooLarge = r.exceeds(build.MaxBytes)
		r.exceeds = nil
	}
	if tooLarge {
		return 0, build.TooMany("MiB of profile", build.MaxBytes>>20)
	}
	return n, err
}
