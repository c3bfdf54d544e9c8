package core

import (
	"strings"

	"trueflame/core/report"
)

// Inventory lists what is open, for the user to choose from and to take out.
type Inventory struct {
	Profiles []OpenProfile `json:"profiles"`
	Files    []OpenFile    `json:"files"`
}

// OpenProfile is a profile in an Inventory.
type OpenProfile struct {
	ID      ProfileID `json:"id"`
	Name    string    `json:"name"`
	Samples int       `json:"samples"`
	// Linked is set for a profile that came in a link. Its names are fixed, so no file can add to them.
	Linked bool `json:"linked"`
}

// OpenFile is one of the user's own files in an Inventory.
type OpenFile struct {
	ID   FileID      `json:"id"`
	Name string      `json:"name"`
	Kind report.Kind `json:"kind"`
	Size int64       `json:"size"`
	// Group names the folder or the archive that was given, for that archive and for all that was found in either.
	Group string `json:"group,omitempty"`
	Error string `json:"error,omitempty"`
}

// Inventory lists the profiles and files.
func (a *Assessment) Inventory() Inventory {
	inventory := Inventory{Profiles: []OpenProfile{}, Files: []OpenFile{}}
	for _, c := range a.conclusions {
		p := &c.profile
		inventory.Profiles = append(inventory.Profiles, OpenProfile{ID: ProfileID(p.ID), Name: p.Name, Samples: p.Samples, Linked: c.linked})
	}
	for _, f := range a.files {
		if d := &f.described; !f.file.inLink {
			inventory.Files = append(inventory.Files, OpenFile{ID: f.file.id, Name: d.Name, Kind: d.Kind, Size: d.Size, Group: f.group, Error: d.Error})
		}
	}
	return inventory
}

// groupOf returns a file's OpenFile.Group.
func (w *Workspace) groupOf(f *file) string {
	input := w.contents[f.id.input()][0]
	switch {
	case input.isMember:
		folder, _, _ := strings.Cut(input.described.Name, "/")
		return folder
	case input.described.Kind == report.KindArchive:
		return input.described.Name
	default:
		return ""
	}
}
