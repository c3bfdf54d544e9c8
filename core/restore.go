package core

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"

	"trueflame/internal/platform"
)

// Saved is a workspace as a front end keeps it.
type Saved struct {
	// Description is JSON that only Restore reads, or "" if nothing is open.
	Description string `json:"description"`
	// Keys are those of the inputs whose bytes must be kept with it.
	Keys []string `json:"keys"`
}

// DescriptionType is what Save has encoding/json write.
var DescriptionType = reflect.TypeFor[description]()

// Save returns what Restore needs to make this workspace again.
func (w *Workspace) Save() (Saved, error) {
	if len(w.state.Drops) == 0 {
		return Saved{Keys: []string{}}, nil
	}
	d := w.state
	d.Version = descriptionVersion
	text, err := json.Marshal(d)
	saved := Saved{Description: string(text), Keys: []string{}}
	d.eachInput(func(_ *drop, entry *inputEntry) {
		if entry.Link == nil && entry.Refusal == nil {
			saved.Keys = append(saved.Keys, entry.Key)
		}
	})
	return saved, err
}

// goneReason is the refusal of an input whose bytes cannot be had again.
const goneReason = "it could not be brought back: it has changed or moved on the disk, or the browser had no room for it. Add it again"

// Restore makes the workspace that Save described, from the bytes of its inputs. An input that
// cannot be read again stays as a refused file, and lost has an error for it. All else comes back.
func Restore(job *platform.Job, saved string, inputs []Input) (w *Workspace, lost []error, err error) {
	w = &Workspace{}
	if saved == "" {
		return w, nil, nil
	}
	if err := json.Unmarshal([]byte(saved), &w.state); err != nil {
		return nil, nil, fmt.Errorf("the record of what was open is damaged: %w", err)
	}
	if w.state.Version != descriptionVersion {
		return nil, nil, fmt.Errorf("the record of what was open has version %d, and this trueflame reads version %d", w.state.Version, descriptionVersion)
	}
	heldProfile := map[string]bool{}
	for _, p := range w.state.Profiles {
		heldProfile[p.File.input()] = true
	}
	kept := map[string]io.ReaderAt{}
	for _, input := range inputs {
		kept[input.Key] = input.ReaderAt
	}
	w.state.eachInput(func(_ *drop, entry *inputEntry) {
		if err != nil {
			return
		}
		wasRefused := entry.Refusal != nil
		var files []*file
		files, err = readAgain(job, entry, kept[entry.Key])
		w.setContent(entry.Key, files)
		if entry.Refusal != nil && !wasRefused {
			entry.Refusal.Stray = !heldProfile[entry.Key]
			files[0].stray = entry.Refusal.Stray
			lost = append(lost, files[0].refusal())
		}
	})
	if err != nil {
		return nil, nil, err
	}
	w.reopenProfiles()
	w.forgetUnused()
	return w, lost, nil
}

// readAgain returns the files of an input. If it cannot be read any more, its entry becomes a refusal.
func readAgain(job *platform.Job, entry *inputEntry, content io.ReaderAt) ([]*file, error) {
	input := Input{File: platform.File{Name: entry.Name, Size: entry.Size, ReaderAt: content}, Key: entry.Key, InFolder: entry.InFolder}
	switch {
	case entry.Link != nil:
		return readLink(job, entry.Key, *entry.Link)
	case entry.Refusal != nil:
		return refusedInput(entry), nil
	case !isReadable(input.File):
		entry.Refusal = &refusal{Reason: goneReason}
		return refusedInput(entry), nil
	}
	files, err := readInput(job, input)
	if err == nil && files[0].refused() {
		entry.Refusal = &refusal{Reason: files[0].described.Error}
	}
	return files, err
}

// isReadable tries a file's last byte. Browsers refuse to read a file that has changed on the disk.
func isReadable(f platform.File) bool {
	if f.ReaderAt == nil {
		return false
	}
	last := make([]byte, min(f.Size, 1))
	n, _ := f.ReadAt(last, f.Size-int64(len(last)))
	return n == len(last)
}

// reopenProfiles gives each profile its pipeline, and closes those whose file is gone.
func (w *Workspace) reopenProfiles() {
	byID := w.listing().byID
	var found []profileEntry
	for _, entry := range w.state.Profiles {
		f := byID[entry.File]
		if f.file != nil && entry.Index >= 0 && entry.Index < len(f.profiles) {
			w.pipelines[entry.ID] = newPipeline(f.profiles[entry.Index], entry.Names)
			found = append(found, entry)
		}
	}
	w.state.Profiles = found
}
