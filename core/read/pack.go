package read

import (
	"bytes"
	"io"

	"trueflame/core/read/build"
	"trueflame/internal/platform"
)

// packSize is how many bytes of small members are spilled together.
const packSize = 1 << 22

// pack gathers the small members of an archive. A source tree has thousands,
// and each spill costs the page a Blob and the CLI an open file.
type pack struct {
	pending bytes.Buffer
	// spilled is the whole pack. It is set before Open returns.
	spilled io.ReaderAt
}

func (p *pack) ReadAt(b []byte, offset int64) (int, error) { return p.spilled.ReadAt(b, offset) }

func (o *opener) addToPack(c content) (platform.File, error) {
	if o.pack == nil {
		o.pack = new(pack)
	}
	p := o.pack
	start := p.pending.Len()
	size, err := p.pending.ReadFrom(io.LimitReader(c.stream, c.size+1))
	if size > c.size {
		err = build.Damaged("it is longer than the %d bytes that its archive states", c.size)
	}
	if err == nil && p.pending.Len() >= packSize {
		err = o.spillPack()
	}
	return platform.File{Size: size, ReaderAt: io.NewSectionReader(p, int64(start), size)}, err
}

func (o *opener) spillPack() error {
	p := o.pack
	o.pack = nil
	if p == nil || o.fatal != nil {
		return o.fatal
	}
	file, err := o.job.Host.Spill(o.job.Context, o.input.Name, &p.pending)
	p.pending = bytes.Buffer{}
	p.spilled = file.ReaderAt
	o.fatal = err
	return err
}
