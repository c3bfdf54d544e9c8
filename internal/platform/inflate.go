package platform

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
)

// InflateInGo inflates src without help from the host. Gzip may have several members.
func InflateInGo(framing Framing, src io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(src, 1<<18)
	switch framing {
	case Gzip:
		return gzip.NewReader(buffered)
	case Zlib:
		return zlib.NewReader(buffered)
	default:
		return flate.NewReader(buffered), nil
	}
}
