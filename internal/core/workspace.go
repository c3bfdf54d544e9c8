// Package core is the workspace that the page and the CLI share. It takes
// files, and gives named profiles and a report on how far they can be trusted.
//
// A Workspace is not safe for concurrent use. A cancelled call leaves it as it was.
package core

import (
	"fmt"
	"slices"

	"trueflame/internal/core/read"
	"trueflame/internal/core/report"
	"trueflame/internal/core/table"
	"trueflame/internal/platform"
)

// ProfileID names a profile for the life of its workspace: 0, 1, 2… in the order opened.
type ProfileID int

// Workspace holds any number of profiles, binaries and source files. The zero value is empty.
type Workspace struct {
	inputs []*input
	// profiles is indexed by ProfileID; a closed profile leaves nil.
	profiles []*openProfile
}

type input struct {
	read.Item
	size   int64
	member bool
}

type openProfile struct {
	from *input
	raw  *table.Profile
}

// Input is a file that the user gave.
type Input struct {
	platform.File
	// InFolder is set for a file found in a folder, which is passed over quietly if it is of no use.
	InFolder bool
}

// Added is the outcome of Add.
type Added struct {
	Profiles []ProfileID
	// Refused has one error per refused file, naming it and the cause.
	Refused []error
}

// Add takes any mix of files. Refusing one does not stop the others.
func (w *Workspace) Add(job *platform.Job, files []Input) (Added, error) {
	var inputs []*input
	for _, file := range files {
		items, err := read.Open(job, file.File)
		if err != nil {
			return Added{}, err
		}
		for i, item := range items {
			if file.InFolder && item.Kind == report.KindRefused {
				continue
			}
			inputs = append(inputs, &input{Item: item, size: file.Size, member: i > 0 || file.InFolder})
		}
	}
	var added Added
	for _, in := range inputs {
		w.inputs = append(w.inputs, in)
		if in.Kind == report.KindRefused {
			added.Refused = append(added.Refused, fmt.Errorf("%s: %w", in.Name, in.Err))
		}
		for _, p := range in.Profiles {
			added.Profiles = append(added.Profiles, ProfileID(len(w.profiles)))
			w.profiles = append(w.profiles, &openProfile{from: in, raw: p})
		}
		in.Profiles = nil
	}
	return added, nil
}

// Profiles lists the open profiles.
func (w *Workspace) Profiles() []ProfileID {
	var ids []ProfileID
	for id, p := range w.profiles {
		if p != nil {
			ids = append(ids, ProfileID(id))
		}
	}
	return ids
}

// Close forgets a profile and frees its memory.
func (w *Workspace) Close(id ProfileID) {
	if slices.Contains(w.Profiles(), id) {
		w.profiles[id] = nil
	}
}

// Sources lists the source files.
func (w *Workspace) Sources() []platform.File {
	var files []platform.File
	for _, in := range w.inputs {
		if in.Kind == report.KindSource {
			file := in.File
			file.Name = in.Name
			files = append(files, file)
		}
	}
	return files
}

// Named returns a profile with the names that its accepted files give. It
// returns the same pointer until something changes that could change a name.
func (w *Workspace) Named(_ *platform.Job, id ProfileID) (*table.Profile, error) {
	if !slices.Contains(w.Profiles(), id) {
		return nil, fmt.Errorf("profile %d is not open", id)
	}
	return w.profiles[id].raw, nil
}

// Report matches every file. It holds findings about stacks only for profiles that Audit has seen.
func (w *Workspace) Report(_ *platform.Job) (*report.Report, error) {
	r := &report.Report{Version: report.Version, Mappings: []report.Mapping{}, Findings: []report.Finding{}}
	for _, in := range w.inputs {
		r.Files = append(r.Files, report.File{Name: in.Name, Kind: in.Kind, Size: in.size})
	}
	for _, id := range w.Profiles() {
		p := w.profiles[id]
		r.Profiles = append(r.Profiles, report.Profile{
			ID: int(id), File: slices.Index(w.inputs, p.from), Name: p.from.Name,
			Format: p.raw.Format, Samples: p.raw.Samples.Len(), Notes: p.raw.Notes,
		})
	}
	return r, nil
}
