package legacy

import (
	"bytes"

	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// textReader reads the profile whose header is the current line.
type textReader func(in *lines.Reader, names symbolTable) (*table.Profile, error)

func readerFor(line []byte) textReader {
	if bytes.Contains(line, []byte(" profile:")) {
		if _, ok := readHeapHeader(line); ok {
			return readHeap
		}
		if _, _, ok := readCountHeader(line); ok {
			return readCount
		}
	}
	if _, ok := readJemallocHeader(line); ok {
		return readJemalloc
	}
	switch {
	case isGoContention(line), isContentionz(line):
		return readContention
	case isLeftToPprof(line):
		return func(in *lines.Reader, _ symbolTable) (*table.Profile, error) { return textViaPprof(in, "") }
	}
	return nil
}

// IsHeader tells whether a line starts one of the text formats.
func IsHeader(line []byte) bool { return isSymbolized(line) || readerFor(line) != nil }

// Text reads the profile whose header is the current line.
func Text(in *lines.Reader) (*table.Profile, error) {
	if isSymbolized(in.Line()) {
		return readSymbolized(in)
	}
	return readerFor(in.Line())(in, nil)
}
