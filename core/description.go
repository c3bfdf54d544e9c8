package core

import (
	"slices"
	"strings"

	"trueflame/core/remote"
)

// descriptionVersion follows the journal of requests, which was version 1. See journal.go.
const descriptionVersion = 2

// ProfileID names a profile for the life of its workspace: 0, 1, 2… in the order opened.
type ProfileID int

// ProfileIDs joins lists of a view's profiles, which are plain numbers there.
func ProfileIDs(lists ...[]int) []ProfileID {
	var ids []ProfileID
	for _, id := range slices.Concat(lists...) {
		ids = append(ids, ProfileID(id))
	}
	return ids
}

// FileID names a file for the life of its workspace. It is the key of an input
// or, for a member of an archive, that key and the member's name.
type FileID string

// description is what is open: everything about a workspace except the bytes of
// its files. Browsers store its JSON, so fields may be added but never changed.
//
// After a drop of cpu.pprof, and then of a wrong build that the user overrode:
//
//	{"version": 2, "nextProfile": 1,
//	 "drops": [{"for": [0], "inputs": [{"key": "k1", "name": "cpu.pprof"}]},
//	           {"for": [0], "alone": true, "inputs": [{"key": "k2", "name": "app"}]}],
//	 "profiles": [{"id": 0, "file": "k1"}],
//	 "overrides": [{"profile": 0, "file": "k2"}]}
type description struct {
	Version     int            `json:"version"`
	Drops       []drop         `json:"drops,omitempty"`
	Profiles    []profileEntry `json:"profiles,omitempty"`
	Overrides   []override     `json:"overrides,omitempty"`
	NextProfile ProfileID      `json:"nextProfile"`
}

// drop is the inputs that were given together.
type drop struct {
	Inputs []inputEntry `json:"inputs"`
	// For lists the profiles that the inputs were given for: those that came
	// with them, or else those that were in view, or else the first to come.
	For []ProfileID `json:"for,omitempty"`
	// Alone is set if the inputs did not come with those profiles, so that For is only a guess.
	Alone bool `json:"alone,omitempty"`
}

// inputEntry is one file or link that the user gave.
type inputEntry struct {
	Key      string `json:"key"`
	Name     string `json:"name,omitempty"`
	Size     int64  `json:"size,omitempty"`
	InFolder bool   `json:"inFolder,omitempty"`
	// Link is set for a link, which is its own content.
	Link *Link `json:"link,omitempty"`
	// Refusal is set for an input that could not be opened. Its bytes are not needed again.
	Refusal *refusal `json:"refusal,omitempty"`
	// Removed lists the members of an archive that the user took out.
	Removed []FileID `json:"removed,omitempty"`
}

// Link is the "v" and "data" parameters of a permalink.
type Link struct {
	Version string `json:"version"`
	Data    string `json:"data"`
}

// refusal is why a file could not be opened.
type refusal struct {
	Reason string `json:"reason"`
	// Stray is set if the file is known to be no profile, so that no sum lacks it.
	Stray bool `json:"stray,omitempty"`
}

// profileEntry is one open profile.
type profileEntry struct {
	ID   ProfileID `json:"id"`
	File FileID    `json:"file"`
	// Index tells apart the profiles of one file.
	Index int `json:"index,omitempty"`
	// Names are what a server called the profile's addresses.
	Names remote.Names `json:"names,omitempty"`
}

// override has a profile use the symbols of a file that is a mismatch for it.
type override struct {
	Profile ProfileID `json:"profile"`
	File    FileID    `json:"file"`
}

// memberSeparator stands between an input's key, which must not hold it, and a member's name.
const memberSeparator = ":"

// input returns the key of the input that a file is, or is part of.
func (id FileID) input() string {
	key, _, _ := strings.Cut(string(id), memberSeparator)
	return key
}

// clone returns a copy that can be changed without affecting the original.
func (d description) clone() description {
	d.Drops, d.Profiles, d.Overrides = slices.Clone(d.Drops), slices.Clone(d.Profiles), slices.Clone(d.Overrides)
	for i := range d.Drops {
		d.Drops[i].Inputs = slices.Clone(d.Drops[i].Inputs)
		d.Drops[i].For = slices.Clone(d.Drops[i].For)
	}
	d.eachInput(func(_ *drop, entry *inputEntry) { entry.Removed = slices.Clone(entry.Removed) })
	return d
}

// profile returns the entry of an open profile, or nil.
func (d *description) profile(id ProfileID) *profileEntry {
	for i := range d.Profiles {
		if d.Profiles[i].ID == id {
			return &d.Profiles[i]
		}
	}
	return nil
}

// eachInput visits the inputs in the order given.
func (d *description) eachInput(visit func(*drop, *inputEntry)) {
	for i := range d.Drops {
		for j := range d.Drops[i].Inputs {
			visit(&d.Drops[i], &d.Drops[i].Inputs[j])
		}
	}
}
