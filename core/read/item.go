// Package read recognises files by their content and decodes profiles.
package read

import (
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Item is a recognised input, or a member of one.
type Item struct {
	// Name is the input's name, or for a member "archive.tar.gz/path/inside".
	Name string
	Kind report.Kind
	// File is the unpacked content of a binary or a source file.
	File platform.File
	// Profiles has at least one entry if Kind is KindProfile.
	Profiles []*table.Profile
	// Err says, without the name, why an item of KindRefused was refused and what to do next.
	Err error
}
