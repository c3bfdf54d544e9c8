package read

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/report"
	"trueflame/internal/platform"
)

const (
	maxNesting = 3
	maxMembers = 200_000
)

// member is one regular file of an archive: a section where it is stored as it is, or else a stream.
type member struct {
	path    string
	size    int64
	section *io.SectionReader
	stream  io.Reader
}

// archiveFormat calls visit with each member in turn.
type archiveFormat func(o *opener, c content, visit func(member) error) error

func archiveOf(head []byte) archiveFormat {
	switch {
	case lines.HasPrefix(head, "PK\x03\x04"), lines.HasPrefix(head, "PK\x05\x06"):
		return walkZip
	case lines.HasPrefix(head, arMagic+"debian-binary"):
		return walkDeb
	case isTar(head):
		return walkTar
	}
	return nil
}

func (o *opener) archive(c content, walk archiveFormat) ([]Item, error) {
	if c.archives == maxNesting {
		return nil, fmt.Errorf("it is an archive within %d others, which is the limit. Unpack the outer ones first", maxNesting)
	}
	items := []Item{{Name: c.name, Kind: report.KindArchive}}
	count := 0
	var telling *Item
	err := walk(o, c, func(m member) error {
		if o.members++; o.members > maxMembers {
			o.fatal = build.TooMany("members", maxMembers)
			return o.fatal
		}
		count++
		inside := o.open(memberContent(c, m))
		var other foreign
		switch {
		case errors.As(inside[0].Err, &other):
			if telling == nil && other.telling {
				telling = &inside[0]
			}
		default:
			items = append(items, inside...)
		}
		return o.fatal
	})
	switch {
	case err != nil:
		return nil, err
	case len(items) > 1:
		return items, nil
	case telling != nil:
		return nil, foreign{fmt.Errorf("nothing in this archive can be used. Of its member %q: %w",
			strings.TrimPrefix(telling.Name, c.name+"/"), telling.Err), false}
	}
	return nil, foreign{fmt.Errorf("it is an archive, but none of its %d files is a profile, an ELF binary or source code", count), false}
}

func memberContent(archive content, m member) content {
	name := archive.name + path.Clean("/"+build.ValidText(m.path))
	c := content{name: name, fileName: name, stream: m.stream, size: m.size, archives: archive.archives + 1}
	if m.section != nil {
		c.file = &platform.File{Name: name, Size: m.size, ReaderAt: m.section}
	}
	return c
}

// storedMember returns the member that takes size bytes of an uncompressed archive from offset on.
func (o *opener) storedMember(file *platform.File, name string, offset, size int64) (member, error) {
	if offset < 0 || size < 0 || size > file.Size-offset {
		return member{}, build.Truncated("it ends in the middle of its member %q", name)
	}
	if file.Size == o.input.Size { // the archive is the input itself
		o.done, o.total = offset, file.Size
	}
	return member{path: name, size: size, section: file.Section(offset, size)}, nil
}
