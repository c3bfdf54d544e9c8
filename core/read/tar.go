package read

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"trueflame/core/read/build"
)

const tarBlock = 512

// isTar checks the first header's checksum, since the oldest variant has no magic number.
func isTar(head []byte) bool {
	const sumStart, sumEnd = 148, 156
	if len(head) < tarBlock {
		return false
	}
	stated, err := strconv.ParseUint(string(bytes.Trim(head[sumStart:sumEnd], " \x00")), 8, 32)
	var sum uint64
	for i, c := range head[:tarBlock] {
		if i >= sumStart && i < sumEnd {
			c = ' '
		}
		sum += uint64(c)
	}
	return err == nil && sum == stated && bytes.IndexByte(head[:tarBlock], 0) >= 0
}

func walkTar(o *opener, c content, visit func(member) error) error {
	src := c.stream
	var seekable *io.SectionReader
	if c.file != nil {
		seekable = c.file.Section(0, c.size)
		src = seekable
	}
	archive := tar.NewReader(src)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return checkTarEnd(seekable)
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // no path is ever opened
			return broken("tar archive", err)
		}
		// A sparse member could claim any size, and profiles and binaries are not stored so.
		if header.Typeflag != tar.TypeReg || isSparse(header) {
			continue
		}
		m := member{path: header.Name, size: header.Size, stream: memberStream{archive, "tar archive"}}
		if seekable != nil {
			offset, _ := seekable.Seek(0, io.SeekCurrent)
			m, err = o.storedMember(c.file, header.Name, offset, header.Size)
			if err != nil {
				return err
			}
		}
		if err := visit(m); err != nil {
			return err
		}
	}
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return false
}

// checkTarEnd notices an uncompressed archive that was cut between two members, which archive/tar accepts.
func checkTarEnd(archive *io.SectionReader) error {
	if archive == nil {
		return nil
	}
	end, _ := archive.Seek(0, io.SeekCurrent)
	last := make([]byte, tarBlock)
	_, err := archive.ReadAt(last, end-tarBlock)
	endsInZeros := (err == nil || errors.Is(err, io.EOF)) && len(bytes.Trim(last, "\x00")) == 0
	if !endsInZeros {
		return build.Truncated("its tar archive lacks the blocks that mark the end")
	}
	return nil
}

// memberStream words the errors of an archive's reader.
type memberStream struct {
	src     io.Reader
	archive string
}

func (m memberStream) Read(b []byte) (int, error) {
	n, err := m.src.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		err = streamError{broken(m.archive, err)}
	}
	return n, err
}
