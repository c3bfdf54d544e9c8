package read

import (
	"bufio"
	"errors"
	"io"

	"trueflame/internal/core/read/pprof"
	"trueflame/internal/core/report"
	"trueflame/internal/core/table"
	"trueflame/internal/platform"
)

// Open recognises a file. The first item is the file itself, and the members of
// an archive follow. The error is set only if the job was cancelled.
func Open(job *platform.Job, file platform.File) ([]Item, error) {
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "\x7fELF" {
		return []Item{{Name: file.Name, Kind: report.KindBinary, File: file}}, nil
	}
	var r io.Reader = file.Section(0, file.Size)
	if magic[0] == 0x1f && magic[1] == 0x8b {
		inflated, err := job.Host.Inflate(job.Context, platform.Gzip, file.Section(0, file.Size))
		if err != nil {
			return []Item{{Name: file.Name, Kind: report.KindRefused, Err: err}}, job.Context.Err()
		}
		defer inflated.Close()
		r = inflated
	}
	buffered := bufio.NewReader(r)
	if head, _ := buffered.Peek(4096); !pprof.Sniff(head) {
		return []Item{{Name: file.Name, Kind: report.KindRefused, Err: errors.New("the format is not recognised")}}, job.Context.Err()
	}
	p, err := pprof.Decode(buffered, 0)
	if err != nil {
		return []Item{{Name: file.Name, Kind: report.KindRefused, Err: err}}, job.Context.Err()
	}
	return []Item{{Name: file.Name, Kind: report.KindProfile, Profiles: []*table.Profile{p}}}, job.Context.Err()
}
