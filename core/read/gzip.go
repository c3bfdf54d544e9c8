package read

import (
	"errors"
	"io"

	"trueflame/core/report"
	"trueflame/internal/platform"
)

// smallMember is the size below which a member is inflated here, since each call of the host has a fixed cost.
const smallMember = 1 << 18

func (o *opener) gunzip(c content, _ []byte) (unpacking, error) {
	isInput := c.file != nil && c.archives == 0
	if c.joined || c.size < smallMember && !isInput {
		members, err := platform.NewGzipMembers(c.stream)
		if err != nil {
			return unpacking{}, err
		}
		members.FirstOnly = c.joined
		return unpacking{stream: members}, nil
	}
	file, err := o.spill(c)
	if err != nil {
		return unpacking{}, err
	}
	stream, err := o.job.Host.Inflate(o.job.Context, platform.Gzip, file.Section(0, file.Size))
	if err != nil {
		return unpacking{}, err
	}
	_, size := platform.GzipSizes(file.Section(0, file.Size))
	exceeds := func(limit int64) bool { return o.inflatesBeyond(file, limit) }
	return unpacking{stream: stream, size: size, exceeds: exceeds}, nil
}

// inflatesBeyond tells whether a gzip file holds more than limit bytes.
// It ignores errors, which the decoder's own stream will meet again.
func (o *opener) inflatesBeyond(file platform.File, limit int64) bool {
	if file.Size*platform.BestDeflateRatio <= limit {
		return false
	}
	stream, err := o.job.Host.Inflate(o.job.Context, platform.Gzip, file.Section(0, file.Size))
	if err != nil {
		return false
	}
	defer func() { _ = stream.Close() }()
	counted := &meter{opener: o, src: stream}
	buffer := make([]byte, 1<<18)
	for counted.read <= limit && counted.err == nil {
		_, _ = counted.Read(buffer)
	}
	return counted.read > limit
}

// withTrailing adds the profiles that follow a gzipped one, as when several fetches
// went to one file. Like gzip(1), it ignores anything else there.
func (o *opener) withTrailing(c content, items []Item, trailing io.Reader) ([]Item, error) {
	if trailing == nil || items[0].Kind != report.KindProfile {
		return items, nil
	}
	more, err := o.recognise(c.continuedBy(trailing))
	if errors.As(err, new(foreign)) {
		return items, nil
	}
	if err != nil {
		return nil, err
	}
	items[0].Profiles = append(items[0].Profiles, more[0].Profiles...)
	return items, nil
}
