package core

import (
	"slices"

	"trueflame/core/report"
	"trueflame/core/table"
)

// restored is what was concluded elsewhere about one profile.
type restored struct {
	described report.Profile
	mappings  []report.Mapping
	findings  []report.Finding
	// files are the inputs that the mappings' File indices refer to.
	files []*input
}

// Restore opens profiles that were named and judged elsewhere, such as a link's.
// r.Profiles[i] describes profiles[i], and r's findings keep their Samples.
func (w *Workspace) Restore(r *report.Report, profiles []*table.Profile) []ProfileID {
	files := make([]*input, len(r.Files))
	for i, file := range r.Files {
		files[i] = &input{described: file}
	}
	var ids []ProfileID
	for i, p := range profiles {
		described := r.Profiles[i]
		if described.File < 0 || described.File >= len(r.Files) {
			described.File = len(files)
			files = append(files, &input{described: report.File{Name: described.Name, Kind: report.KindProfile}})
		}
		ids = append(ids, ProfileID(len(w.profiles)))
		w.profiles = append(w.profiles, &openProfile{from: files[described.File], name: described.Name, raw: p, restored: &restored{
			described: described, files: files[:len(r.Files)],
			mappings: slices.DeleteFunc(slices.Clone(r.Mappings), func(m report.Mapping) bool { return m.Profile != described.ID }),
			findings: slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return f.Profile != described.ID }),
		}})
	}
	w.addInputs(files)
	return ids
}

func (b *reportBuilder) addRestored(id ProfileID, p *openProfile) {
	described := p.restored.described
	described.ID, described.File = int(id), b.index[p.from]
	b.Profiles = append(b.Profiles, described)
	for _, m := range p.restored.mappings {
		file := m.File
		m.Profile, m.File = int(id), nil
		if file != nil && *file >= 0 && *file < len(p.restored.files) {
			m.File = new(b.index[p.restored.files[*file]])
		}
		b.Mappings = append(b.Mappings, m)
	}
	b.addFindings(id, p.restored.findings)
}
