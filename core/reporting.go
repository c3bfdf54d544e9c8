package core

import (
	"fmt"
	"path"
	"slices"

	"trueflame/core/audit"
	"trueflame/core/match"
	"trueflame/core/report"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

type reportBuilder struct {
	report.Report
	index    map[*input]int
	byBinary map[*program.Binary]int
}

// Report matches every file. It holds findings about stacks only for profiles that Audit has seen.
func (w *Workspace) Report(job *platform.Job) (*report.Report, error) {
	b := &reportBuilder{index: map[*input]int{}, byBinary: map[*program.Binary]int{}, Report: report.Report{
		Version: report.Version, Audited: true,
		Files: []report.File{}, Profiles: []report.Profile{}, Mappings: []report.Mapping{}, Findings: []report.Finding{},
	}}
	for i, in := range w.inputs {
		b.Files, b.index[in] = append(b.Files, in.described), i
		if in.binary != nil {
			b.byBinary[in.binary] = i
		}
	}
	for _, id := range w.Profiles() {
		p := w.profiles[id]
		if p.restored != nil {
			b.addRestored(id, p)
			continue
		}
		if err := w.name(job, p); err != nil {
			return nil, err
		}
		b.addProfile(id, p)
	}
	for i, in := range w.inputs {
		if in.binary != nil && in.binary.Damage != nil {
			b.Files[i].Error = in.binary.Damage.Error()
		}
		if in.binary != nil && len(b.Profiles) == 0 {
			b.Findings, b.Audited = append(b.Findings, in.assembly...), b.Audited && in.audited
		}
	}
	audit.Sort(b.Findings)
	return &b.Report, nil
}

func (b *reportBuilder) addProfile(id ProfileID, p *openProfile) {
	named := p.named
	b.Profiles = append(b.Profiles, report.Profile{
		ID: int(id), File: b.index[p.from], Name: p.name, Format: named.Format, Samples: named.Samples.Len(), Notes: named.Notes,
	})
	for _, j := range named.matched.Judgements {
		file := &b.Files[b.byBinary[j.Binary]]
		file.Overridden = file.Overridden || j.Used && !j.Verdict.Accepted()
		if better(j.Verdict, file.Verdict) {
			file.Verdict, file.Summary, file.Evidence = j.Verdict, j.Summary(), j.Evidence
		}
	}
	for binary, i := range b.byBinary {
		if file := &b.Files[i]; file.Verdict == "" {
			file.Verdict, file.Summary = report.Unrelated, path.Base(file.Name)+" fits nothing that this profile sampled."
			if !slices.ContainsFunc(p.matcher.Modules, func(m *match.Module) bool { return len(m.Locations) > 0 }) {
				file.Summary = "The profile has no addresses that " + path.Base(file.Name) + " could name."
			} else if module, evidence := p.matcher.Nearest(binary); module != nil {
				file.Summary, file.Evidence = file.Summary+" Its checks are against "+module.Label()+".", evidence
			}
		}
	}
	for _, use := range named.uses {
		b.addMapping(id, named, use)
	}
	b.addFindings(id, audit.Mappings(named.Profile, named.uses, named.matched.Bindings))
	b.addFindings(id, named.findings)
	b.Audited = b.Audited && named.audited
}

func better(a, b report.Verdict) bool {
	order := []report.Verdict{report.Verified, report.Consistent, report.Mismatch, report.Unrelated, ""}
	return slices.Index(order, a) < slices.Index(order, b)
}

// addMapping adds one row for a module. It shows the first of its mappings, and the share of all.
func (b *reportBuilder) addMapping(id ProfileID, named *namedProfile, use audit.Use) {
	module := use.Module
	row := report.Mapping{
		Profile: int(id), Path: module.Path, BuildID: match.CleanBuildID(module.BuildID),
		Start: fmt.Sprintf("%#x", module.Start), Limit: fmt.Sprintf("%#x", module.Limit), Offset: fmt.Sprintf("%#x", module.Offset),
		Share: use.Share, UnnamedShare: use.UnnamedShare, Wanted: use.Wanted(named.Profile, named.matched.Bindings),
	}
	if i := slices.IndexFunc(named.matched.Judgements, func(j *match.Judgement) bool { return j.Module == module }); i >= 0 {
		j := named.matched.Judgements[i]
		row.File, row.Verdict, row.Evidence = new(b.byBinary[j.Binary]), j.Verdict, j.Evidence
		row.Overridden = j.Used && !j.Verdict.Accepted()
		if row.Wanted && row.BuildID == "" && j.Verdict.Accepted() {
			row.BuildID = j.Binary.BuildID
		}
	}
	b.Mappings = append(b.Mappings, row)
}

func (b *reportBuilder) addFindings(id ProfileID, findings []report.Finding) {
	for _, f := range findings {
		f.Profile = int(id)
		b.Findings = append(b.Findings, f)
	}
}
