package read

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
)

const arMagic = "!<arch>\n"

// walkDeb visits the data.tar of a Debian package, which is an ar archive.
func walkDeb(o *opener, c content, visit func(member) error) error {
	const headerSize, nameEnd, sizeStart, sizeEnd = 60, 16, 48, 58
	skip := int64(len(arMagic))
	var offset int64
	for {
		var header [headerSize]byte
		_, err := io.CopyN(io.Discard, c.stream, skip)
		if err == nil {
			_, err = io.ReadFull(c.stream, header[:])
		}
		if err != nil {
			return broken("Debian package", err)
		}
		offset += skip + headerSize
		name := strings.TrimRight(string(header[:nameEnd]), " /")
		size, ok := lines.Int(bytes.TrimSpace(header[sizeStart:sizeEnd]))
		switch {
		case !ok || size < 0:
			return broken("Debian package", errors.New("a member has no size"))
		case !strings.HasPrefix(name, "data.tar"):
			skip = size + size%2 // members start at even offsets
			continue
		case c.file != nil:
			m, err := o.storedMember(c.file, name, offset, size)
			if err != nil {
				return err
			}
			return visit(m)
		}
		data := &io.LimitedReader{R: c.stream, N: size}
		if err := visit(member{path: name, size: size, stream: data}); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, data); err != nil {
			return err
		}
		if data.N > 0 {
			return build.Truncated("it ends in the middle of its member %q", name)
		}
		return nil
	}
}
