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
	var found memberItems
	err := walk(o, c, func(m member) error {
		o.members++
		if o.members > maxMembers {
			o.fatal = build.TooMany("members", maxMembers)
			return o.fatal
		}
		found.add(o.open(memberContent(c, m)))
		return o.fatal
	})
	if err != nil {
		return nil, err
	}
	if !found.anyRecognised {
		return nil, found.refusal(c.name)
	}
	return append([]Item{{Name: c.name, Kind: report.KindArchive}}, found.items...), nil
}

// memberItems collects what the members of one archive turn out to be.
type memberItems struct {
	// items are those of all members but the stray ones.
	items         []Item
	count         int
	anyRecognised bool
	// telling is the first stray member that may have been meant for us.
	telling *Item
}

// add takes the item of a member, followed by those of its own members.
func (m *memberItems) add(items []Item) {
	m.count++
	own := &items[0]
	m.anyRecognised = m.anyRecognised || !own.Unrecognised
	if !own.Stray {
		m.items = append(m.items, items...)
		return
	}
	var other foreign
	if m.telling == nil && errors.As(own.Err, &other) && other.telling {
		m.telling = own
	}
}

// refusal explains an archive in which nothing was recognised, by the member that was most likely meant.
func (m *memberItems) refusal(archive string) error {
	meant := m.telling
	if len(m.items) > 0 {
		meant = &m.items[0]
	}
	if meant == nil {
		return foreign{error: fmt.Errorf("it is an archive, but none of its %d files is a profile, an ELF binary or source code", m.count)}
	}
	name := strings.TrimPrefix(meant.Name, archive+"/")
	return foreign{
		error:       fmt.Errorf("nothing in this archive can be used. Of its member %q: %w", name, meant.Err),
		holdsMissed: !meant.Stray,
	}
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
