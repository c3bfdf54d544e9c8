// Package lines reads the text formats line by line, without allocating.
package lines

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"trueflame/core/read/build"
)

// MaxLines keeps a bomb of very short lines from taking minutes.
const MaxLines = 1 << 25

// GzipMagic starts a gzip stream.
const GzipMagic = "\x1f\x8b\x08"

// Reader yields lines without their ends and without trailing space. The text
// stops at the end of the stream or where a gzip stream begins.
type Reader struct {
	// IsHeader tells whether a line starts a profile, and so ends the one before it. It is never nil.
	IsHeader func(line []byte) bool

	src io.Reader
	// buf[pos:end] is unread text. The bytes after it are a gzip stream, or may turn out to start one:
	//
	//	main;a 1\nmain;b 2\nmain;c 3\n\x1f\x8b
	//	          ^pos                ^end
	buf      []byte
	pos, end int
	// done is set once end is the end of the text.
	done bool
	err  error
	// newline is what ends a line, once that is known.
	newline byte

	line         []byte
	number       int
	again        bool
	unterminated bool
}

// NewReader returns a Reader of src.
func NewReader(src io.Reader) *Reader {
	return &Reader{src: src, buf: make([]byte, 0, 1<<13), IsHeader: noHeader}
}

// Of returns a Reader of text that is already in memory, without copying it.
func Of(text []byte) *Reader {
	r := &Reader{src: bytes.NewReader(nil), buf: text, end: len(text), done: true, IsHeader: noHeader}
	r.chooseNewline(text)
	return r
}

func noHeader([]byte) bool { return false }

// Read hands over the text that has not been read as lines.
func (r *Reader) Read(b []byte) (int, error) {
	for r.pos == r.end && !r.done {
		r.fill()
	}
	if r.pos == r.end {
		return 0, cmp.Or(r.err, io.EOF)
	}
	n := copy(b, r.buf[r.pos:r.end])
	r.pos += n
	return n, nil
}

// Next advances to the next line. It returns false at the end of the text and on an error.
func (r *Reader) Next() bool {
	if r.again {
		r.again = false
		return true
	}
	searched := 0 // how many bytes from pos on are known to hold no line end
	for {
		if r.newline != 0 {
			if i := bytes.IndexByte(r.buf[r.pos+searched:r.end], r.newline); i >= 0 {
				return r.take(searched+i, 1)
			}
			searched = r.end - r.pos
		}
		if r.done {
			r.unterminated = r.pos < r.end
			if !r.unterminated || r.err != nil {
				return false
			}
			return r.take(r.end-r.pos, 0)
		}
		r.fill()
	}
}

// take makes the next length bytes the current line, and passes over ending more.
func (r *Reader) take(length, ending int) bool {
	line := r.buf[r.pos : r.pos+length]
	r.pos += length + ending
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	r.line = line
	r.number++
	if r.number > MaxLines {
		r.err = build.TooMany("lines", MaxLines)
		return false
	}
	return true
}

// fill moves the unread text to the start of buf, and reads more after it.
func (r *Reader) fill() {
	if r.pos > 0 {
		r.buf = r.buf[:copy(r.buf, r.buf[r.pos:])]
		r.end -= r.pos
		r.pos = 0
	}
	if len(r.buf) == cap(r.buf) {
		if len(r.buf) >= build.MaxRecordBytes {
			r.done = true
			r.err = build.TooMany("bytes in line "+strconv.Itoa(r.number+1), build.MaxRecordBytes)
			return
		}
		r.buf = build.WithCapacity(r.buf, 2*len(r.buf))
	}
	n, err := r.src.Read(r.buf[len(r.buf):cap(r.buf)])
	r.buf = r.buf[:len(r.buf)+n]
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	from := r.end
	gzipAt := bytes.Index(r.buf[from:], []byte(GzipMagic))
	switch {
	case gzipAt >= 0:
		r.end = from + gzipAt
		r.done = true
	case err != nil:
		r.end = len(r.buf)
		r.done = true
	default: // the magic may straddle two reads
		r.end = max(from, len(r.buf)-len(GzipMagic)+1)
	}
	if r.newline == 0 {
		r.chooseNewline(r.buf[from:r.end])
	}
}

// chooseNewline settles on LF as soon as it sees one. It settles on CR, as old Macs end lines,
// only if much text or all of it has a CR and no LF. A CR in the last byte may be half a CRLF.
func (r *Reader) chooseNewline(fresh []byte) {
	const enough = 1 << 15
	if bytes.IndexByte(fresh, '\n') >= 0 {
		r.newline = '\n'
	} else if r.done || r.end > enough {
		r.newline = '\n'
		if bytes.IndexByte(r.buf[:max(0, r.end-1)], '\r') >= 0 {
			r.newline = '\r'
		}
	}
}

// Line returns the current line. It is valid until the next call of Next.
func (r *Reader) Line() []byte { return r.line }

// Number returns the number of the current line, counting from 1.
func (r *Reader) Number() int { return r.number }

// Again makes the next call of Next stay on the current line.
func (r *Reader) Again() { r.again = true }

// AtNextProfile tells whether the current line starts another profile, and if so leaves it to be read again.
func (r *Reader) AtNextProfile() bool {
	r.again = r.IsHeader(r.line)
	return r.again
}

// Unterminated tells whether the current line is the last and has no line end.
func (r *Reader) Unterminated() bool { return r.unterminated }

// Err returns the error that stopped Next, if any.
func (r *Reader) Err() error { return r.err }

// Rest hands over the bytes after the current line, and ends the text.
func (r *Reader) Rest() io.Reader {
	rest := io.MultiReader(bytes.NewReader(r.buf[r.pos:]), r.src)
	r.src = bytes.NewReader(nil)
	r.buf = nil
	r.pos, r.end = 0, 0
	r.done = true
	return rest
}

// Bad reports that the current line is not what was wanted.
func (r *Reader) Bad(wanted string) error {
	if r.unterminated {
		return build.Truncated("it ends in the middle of line %d, %s", r.number, Quote(r.line))
	}
	return fmt.Errorf("line %d is not %s: %s. Mend or remove that line, or save the profile again",
		r.number, wanted, Quote(r.line))
}

// Quote returns the start of some text in a form that is safe in a message.
func Quote(text []byte) string {
	const most = 80
	text = bytes.TrimSpace(text)
	if len(text) > most {
		return strconv.Quote(string(bytes.ToValidUTF8(text[:most], nil)) + "…")
	}
	return strconv.Quote(string(text))
}
