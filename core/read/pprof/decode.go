// Package pprof decodes profile.proto from a stream straight into columns.
//
// github.com/google/pprof/profile needs the whole file in memory and makes
// several objects per sample; a property test holds this decoder equal to it.
package pprof

import (
	"bytes"
	"errors"
	"io"

	"trueflame/core/read/build"
	"trueflame/core/table"
)

const windowSize = 1 << 18

// ErrJoined reports several profiles written one after another.
var ErrJoined = errors.New("it seems to hold several pprof profiles joined end to end. Open the files it was made from, or merge them with `go tool pprof -proto`")

// decoder keeps IDs and string indices as recorded until the end, since fields may come in any order.
type decoder struct {
	// offset is the position in the stream of the field being decoded.
	offset   int64
	sizeHint int64

	samples samples
	tables  tables

	stringBytes []byte
	stringEnd   []uint32

	sampleTypes []numbers
	periodType  numbers
	comments    []uint64
	// scalars holds the top-level varint fields by field number.
	scalars [16]uint64
}

// Decode reads one uncompressed profile. sizeHint is a guess at its length in
// bytes, or 0; it saves regrowing the columns and is not trusted.
func Decode(r io.Reader, sizeHint int64) (*table.Profile, error) {
	d := &decoder{sizeHint: sizeHint}
	window := make([]byte, 0, windowSize)
	for {
		n, readErr := r.Read(window[len(window):cap(window)])
		window = window[:len(window)+n]
		used, err := d.fields(window)
		if err != nil {
			return nil, err
		}
		if used > 0 {
			window = window[:copy(window, window[used:])]
		}
		switch {
		case errors.Is(readErr, io.EOF):
			if len(bytes.TrimLeft(window, "\r\n")) > 0 {
				return nil, build.Truncated("it ends after %d bytes, in the middle of a record", d.offset+int64(len(window)))
			}
			return d.profile()
		case readErr != nil:
			return nil, readErr
		case len(window) == cap(window):
			window = append(make([]byte, 0, 2*len(window)), window...)
		}
	}
}

// fields decodes the whole fields in b and returns how many bytes they took.
func (d *decoder) fields(b []byte) (int, error) {
	i := 0
	for i < len(b) {
		tag, value, next := readField(b, i)
		if next < 0 {
			return i, d.stopped(tag, value, next)
		}
		var err error
		switch {
		case tag == tagSample:
			err = d.sample(b[next-int(value) : next])
		case tag&7 == wireBytes:
			err = d.message(tag, b[next-int(value):next])
		case tag&7 == wireVarint:
			err = d.scalar(tag, value)
		}
		if err != nil {
			return i, err
		}
		d.offset += int64(next - i)
		i = next
	}
	return i, nil
}

// stopped returns nil if the next field merely awaits more bytes.
func (d *decoder) stopped(tag, length uint64, why int) error {
	switch {
	case why == malformed:
		return d.malformed("record")
	case tag&7 == wireBytes && length > build.MaxRecordBytes:
		return build.Damaged("the record at byte %d claims to be %d bytes long, and the limit is %d",
			d.offset, length, build.MaxRecordBytes)
	}
	return nil
}

func (d *decoder) malformed(what string) error {
	return build.Damaged("the %s at byte %d of the profile is not valid protobuf", what, d.offset)
}

func (d *decoder) scalar(tag, value uint64) error {
	switch {
	case tag == tagComment:
		return d.comment(value)
	case tag == tagTime && d.scalars[tagTime>>3] != 0: // a profile has one time
		return ErrJoined
	case tag>>3 < uint64(len(d.scalars)):
		d.scalars[tag>>3] = value
	}
	return nil
}

func (d *decoder) comment(index uint64) error {
	if len(d.comments) == build.MaxEntries {
		return build.TooMany("comments", build.MaxEntries)
	}
	d.comments = append(d.comments, index)
	return nil
}

func (d *decoder) message(tag uint64, b []byte) error {
	switch tag {
	case tagLocation:
		return d.location(b)
	case tagFunction:
		return d.function(b)
	case tagString:
		return d.string(b)
	case tagMapping:
		return d.mapping(b)
	case tagSampleType:
		if len(d.sampleTypes) == build.MaxSampleTypes {
			return build.TooMany("sample types", build.MaxSampleTypes)
		}
		var sampleType numbers
		if !sampleType.read(b) {
			return d.malformed("sample type")
		}
		d.sampleTypes = append(d.sampleTypes, sampleType)
	case tagPeriodType:
		d.periodType = numbers{}
		if !d.periodType.read(b) {
			return d.malformed("period type")
		}
	case tagComments:
		for i := 0; i < len(b); {
			var index uint64
			index, i = readVarint(b, i)
			if i < 0 {
				return d.malformed("comment")
			}
			if err := d.comment(index); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *decoder) string(b []byte) error {
	switch {
	case len(d.stringEnd) == 0 && len(b) > 0:
		return build.Damaged("its string table does not start with the empty string")
	case len(d.stringEnd) == build.MaxStrings:
		return build.TooMany("strings", build.MaxStrings)
	case len(d.stringBytes)+len(b) > build.MaxStringBytes:
		return build.TooMany("bytes of names", build.MaxStringBytes)
	}
	d.stringBytes = append(build.Doubled(d.stringBytes, len(b)), b...)
	d.stringEnd = append(build.Doubled(d.stringEnd, 1), uint32(len(d.stringBytes)))
	return nil
}
