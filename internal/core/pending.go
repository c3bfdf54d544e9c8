package core

import (
	"errors"

	"trueflame/internal/core/report"
	"trueflame/internal/core/table"
	"trueflame/internal/platform"
)

// Audit checks the stacks of every open profile or, if there is none, the
// assembly of every Go binary. Its findings are in each later Report.
func (w *Workspace) Audit(job *platform.Job) error { return job.Context.Err() }

// Override uses, or stops using, the mismatched file at an index of Report.Files.
func (w *Workspace) Override(int, bool) error { return errors.ErrUnsupported }

// Restore opens profiles that were named and judged elsewhere, such as a link's.
// r.Profiles[i] describes profiles[i], and r's findings keep their Samples.
func (w *Workspace) Restore(r *report.Report, profiles []*table.Profile) []ProfileID {
	var ids []ProfileID
	for i, p := range profiles {
		in := &input{}
		in.Name, in.Kind = r.Profiles[i].Name, report.KindProfile
		w.inputs = append(w.inputs, in)
		ids = append(ids, ProfileID(len(w.profiles)))
		w.profiles = append(w.profiles, &openProfile{from: in, raw: p})
	}
	return ids
}

// Recorded returns an open profile as it was read, before any binary named it.
func (w *Workspace) Recorded(id ProfileID) *table.Profile { return w.profiles[id].raw }

// Replace puts p in the place of a recorded profile, as when a server has named its frames.
func (w *Workspace) Replace(id ProfileID, p *table.Profile) { w.profiles[id].raw = p }

// Listing is the machine code of one function.
type Listing struct {
	// Function is the function that holds the code. It differs from the one asked for if that was inlined.
	Function string
	// Binary is the name of the file that the code is from.
	Binary string
	// Note, if set, explains a limit of the listing, such as Thumb code being shown as bytes only.
	Note         string
	Instructions []Instruction
}

// Instruction is one row of a Listing.
type Instruction struct {
	// Address is in the ELF file, as objdump prints it.
	Address uint64
	Bytes   []byte
	// Text is empty where the instruction cannot be decoded.
	Text string
	// Target names the function that a call or a jump out of this one leads to.
	Target string
	// Function, File and Line are those of the innermost inlined frame.
	Function, File string
	Line           int32
	// Locations are the profile's locations that lie in this instruction.
	Locations []table.LocationID
}

// Disassemble lists the code of every function that holds samples of the one
// with this readable name, heaviest first. Only accepted binaries are read. If
// there is no code to show, the error says why, in words for the user.
func (w *Workspace) Disassemble(*platform.Job, ProfileID, string) ([]Listing, error) {
	return nil, errors.ErrUnsupported
}
