package read

import (
	"errors"

	"trueflame/internal/core/report"
	"trueflame/internal/platform"
)

// Open recognises a file. The first item is the file itself, and the members of
// an archive follow. The error is set only if the job was cancelled.
func Open(job *platform.Job, file platform.File) ([]Item, error) {
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "\x7fELF" {
		return []Item{{Name: file.Name, Kind: report.KindBinary, File: file}}, nil
	}
	return []Item{{Name: file.Name, Kind: report.KindRefused, Err: errors.New("the format is not recognised")}}, job.Context.Err()
}
