// Package core is the workspace that the page and the CLI share. It takes
// files, and gives named profiles and a report on how far they can be trusted.
//
// A Workspace is not safe for concurrent use. A cancelled call leaves it as it was.
package core

import (
	"fmt"
	"slices"

	"trueflame/core/read"
	"trueflame/core/report"
	"trueflame/core/symbolize"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// ProfileID names a profile for the life of its workspace: 0, 1, 2… in the order opened.
type ProfileID int

// Workspace holds any number of profiles, binaries and source files. The zero value is empty.
type Workspace struct {
	// inputs are in the order of Report.Files.
	inputs []*input
	// profiles is indexed by ProfileID; a closed profile leaves nil.
	profiles  []*openProfile
	demangler symbolize.Demangler
}

type input struct {
	// described is the file's entry in the report, before any verdict.
	described report.File
	member    bool
	content   platform.File

	// The rest concerns binaries.
	binary     *program.Binary
	overridden bool
	// assembly has the findings about the binary alone, once audited is set.
	assembly []report.Finding
	audited  bool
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
	var added Added
	var inputs []*input
	var profiles []*openProfile
	for _, file := range files {
		items, err := read.Open(job, file.File)
		if err != nil {
			return Added{}, err
		}
		for i, item := range items {
			if i > 0 && item.Unrecognised {
				continue
			}
			in, refusal := newInput(item)
			if in.member = i > 0 || file.InFolder; i == 0 {
				in.described.Size = file.Size
			}
			if refusal != nil && file.InFolder {
				continue
			}
			if refusal != nil {
				added.Refused = append(added.Refused, fmt.Errorf("%s: %w", item.Name, refusal))
			}
			inputs = append(inputs, in)
			for _, p := range item.Profiles {
				added.Profiles = append(added.Profiles, ProfileID(len(w.profiles)+len(profiles)))
				profiles = append(profiles, &openProfile{from: in, name: item.Name, raw: p})
			}
		}
	}
	if slices.ContainsFunc(inputs, func(in *input) bool { return in.binary != nil }) {
		w.rematch()
	}
	w.addInputs(inputs)
	w.profiles = append(w.profiles, profiles...)
	return added, nil
}

func newInput(item read.Item) (*input, error) {
	in := &input{described: report.File{Name: item.Name, Kind: item.Kind, Size: item.File.Size}, content: item.File}
	refusal := item.Err
	if item.Kind == report.KindBinary {
		if in.binary, refusal = program.Open(item.File); refusal == nil {
			in.described.Arch, in.described.BuildID = in.binary.Arch.Name, in.binary.BuildID
		}
	}
	if refusal != nil {
		in.described.Kind, in.described.Error = report.KindRefused, refusal.Error()
	}
	return in, refusal
}

// addInputs keeps the members of archives and folders after all that was given directly.
func (w *Workspace) addInputs(inputs []*input) {
	var direct, members []*input
	for _, in := range slices.Concat(w.inputs, inputs) {
		if in.member {
			members = append(members, in)
		} else {
			direct = append(direct, in)
		}
	}
	w.inputs = slices.Concat(direct, members)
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

func (w *Workspace) profile(id ProfileID) (*openProfile, error) {
	if id < 0 || int(id) >= len(w.profiles) || w.profiles[id] == nil {
		return nil, fmt.Errorf("profile %d is not open", id)
	}
	return w.profiles[id], nil
}

// Close forgets a profile and frees its memory.
func (w *Workspace) Close(id ProfileID) {
	if _, err := w.profile(id); err == nil {
		w.profiles[id] = nil
	}
}

// Sources lists the source files.
func (w *Workspace) Sources() []platform.File {
	var files []platform.File
	for _, in := range w.inputs {
		if in.described.Kind == report.KindSource && in.content.ReaderAt != nil {
			file := in.content
			file.Name = in.described.Name
			files = append(files, file)
		}
	}
	return files
}

// Override uses, or stops using, the mismatched file at an index of Report.Files.
func (w *Workspace) Override(file int, on bool) error {
	if file < 0 || file >= len(w.inputs) || w.inputs[file].binary == nil {
		return fmt.Errorf("file %d is not a binary that is open here", file)
	}
	w.inputs[file].overridden = on
	w.rematch()
	return nil
}
