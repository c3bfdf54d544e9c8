package read

import (
	"errors"
	"fmt"
	"io"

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
	if m.read += int64(n); m.leads && m.size > 0 {
		m.done, m.total = min(m.read, m.size), m.size
	}
	if m.compression != "" {
		if m.unpacked += int64(n); m.unpacked > build.UnpackLimit(m.input.Size) {
			m.fatal = build.TooLarge(m.input.Size)
		}
	}
	if m.fatal == nil && (before == 0 || before>>16 != m.read>>16) {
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
	tooLarge := r.read > build.MaxBytes || r.file != nil && r.size > build.MaxBytes && r.read > large
	// Inflating is many times faster than decoding, and keeps nothing. So once a stream
	// is large and its stated size is no comfort, a bomb is found by inflating alone.
	if r.exceeds != nil && r.read > large && (r.read > r.size || r.size > build.MaxBytes) {
		tooLarge, r.exceeds = r.exceeds(build.MaxBytes), nil
	}
	if tooLarge {
		return 0, build.TooMany("MiB of profile", build.MaxBytes>>20)
	}
	return n, err
}
