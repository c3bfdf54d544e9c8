package core

import (
	"slices"

	"trueflame/core/audit"
	"trueflame/core/report"
	"trueflame/core/trust"
	"trueflame/internal/platform"
)

// Assessment is what has been concluded about a workspace at one moment. It never
// changes, so it can be read while the workspace does. The zero value is empty.
type Assessment struct {
	files       []assessedFile
	conclusions []*conclusion
}

// assessedFile holds copies of the parts of a file that later work may change.
type assessedFile struct {
	file      *file
	described report.File
	// group is the folder or the archive that the file was found in, if any.
	group    string
	assembly []report.Finding
	audited  bool
}

// Assess matches every file. The result has findings about stacks only for profiles that Audit has seen.
func (w *Workspace) Assess(job *platform.Job) (*Assessment, error) {
	a, files := &Assessment{}, w.files()
	var own []*conclusion
	for _, entry := range w.state.Profiles {
		p := w.pipelines[entry.ID]
		if p.recording.linked != nil {
			c := *p.recording.linked
			c.profile.ID = int(entry.ID)
			a.conclusions = append(a.conclusions, &c)
			continue
		}
		if _, err := p.name(job, w.candidatesFor(entry.ID)); err != nil {
			return nil, err
		}
		c := conclude(entry, p, w.listing())
		a.conclusions, own = append(a.conclusions, c), append(own, c)
	}
	setAside(own)
	var groups groupNames
	for _, f := range files {
		assessed := assessedFile{file: f.file, described: f.described, group: groups.of(f, w.contents[f.id.input()][0]), assembly: f.assembly, audited: f.audited}
		if f.binary != nil && f.binary.Damage != nil {
			assessed.described.Error = f.binary.Damage.Error()
		}
		a.files = append(a.files, assessed)
	}
	return a, nil
}

// Report assesses the workspace and returns the whole report.
func (w *Workspace) Report(job *platform.Job) (*report.Report, error) {
	a, err := w.Assess(job)
	if err != nil {
		return nil, err
	}
	return a.Report(), nil
}

// Report is about every profile and every file.
func (a *Assessment) Report() *report.Report { return buildReport(a.files, a.conclusions) }

// ReportOn holds only what belongs to the profiles on the sides of a view, and so can be shared with them.
// A file that was set aside is not even named.
func (a *Assessment) ReportOn(sides ...[]ProfileID) *report.Report {
	conclusions := a.about(sides)
	belongs := map[*file]bool{}
	for _, c := range conclusions {
		belongs[c.home] = true
		for _, v := range c.verdicts {
			belongs[v.file] = belongs[v.file] || !v.setAside
		}
		for _, f := range c.leftOut {
			belongs[f] = true
		}
	}
	files := slices.DeleteFunc(slices.Clone(a.files), func(f assessedFile) bool { return !belongs[f.file] })
	return buildReport(files, conclusions)
}

// about returns the conclusions of the profiles on the sides of a view, in the order in which they were opened.
// A file that was left out matters only to a sum, so it stays only if one side has several profiles that came with it.
func (a *Assessment) about(sides [][]ProfileID) []*conclusion {
	lacked := map[*file]bool{}
	for _, side := range sides {
		onSide, seen := setOf(side), map[*file]bool{}
		for _, c := range a.conclusions {
			for _, f := range c.leftOut {
				if onSide[ProfileID(c.profile.ID)] {
					lacked[f] = lacked[f] || seen[f]
					seen[f] = true
				}
			}
		}
	}
	var conclusions []*conclusion
	inView := setOf(slices.Concat(sides...))
	for _, c := range a.conclusions {
		if inView[ProfileID(c.profile.ID)] {
			own := *c
			own.leftOut = slices.DeleteFunc(slices.Clone(c.leftOut), func(f *file) bool { return !lacked[f] })
			conclusions = append(conclusions, &own)
		}
	}
	return conclusions
}

// reportBuilder turns pointers to files into indices. What refers to a file that is not listed is left out.
type reportBuilder struct {
	report.Report
	index map[*file]int
	// judged tells which of Files have had a verdict from one of the report's profiles.
	judged []bool
}

func buildReport(files []assessedFile, conclusions []*conclusion) *report.Report {
	b := &reportBuilder{index: map[*file]int{}, judged: make([]bool, len(files)), Report: report.Report{
		Version: report.Version, Audited: true,
		Files: []report.File{}, Profiles: []report.Profile{}, Mappings: []report.Mapping{}, Findings: []report.Finding{},
	}}
	for i, f := range files {
		b.Files = append(b.Files, f.described)
		b.index[f.file] = i
		if f.file.binary != nil && len(conclusions) == 0 {
			b.Findings = append(b.Findings, f.assembly...)
			b.Audited = b.Audited && f.audited
		}
	}
	for _, c := range conclusions {
		b.addProfile(c)
	}
	audit.Sort(b.Findings)
	for i, c := range conclusions {
		if p := &b.Profiles[i]; p.Trust == nil {
			p.Trust = new(trust.OfProfile(&b.Report, p, c.audited))
		}
	}
	return &b.Report
}

func (b *reportBuilder) addProfile(c *conclusion) {
	p := c.profile
	p.File = b.index[c.home]
	for _, v := range c.verdicts {
		b.addVerdict(&p, v)
	}
	for _, f := range c.leftOut {
		if at, listed := b.index[f]; listed {
			p.LeftOut = append(p.LeftOut, at)
		}
	}
	for _, row := range c.mappings {
		b.addMapping(c, row)
	}
	for _, f := range c.findings {
		f.Profile = p.ID
		b.Findings = append(b.Findings, f)
	}
	b.Profiles = append(b.Profiles, p)
	b.Audited = b.Audited && c.audited
}

func (b *reportBuilder) addVerdict(p *report.Profile, v *fileVerdict) {
	at, listed := b.index[v.file]
	if !listed {
		return
	}
	f := &b.Files[at]
	if !b.judged[at] { // a link's file comes with its verdict for all of the link's profiles
		f.Verdict, f.Overridden, b.judged[at] = "", false, true
	}
	f.Overridden = f.Overridden || v.overridden
	if v.verdict.BetterThan(f.Verdict) {
		f.Verdict, f.Summary, f.Evidence = v.verdict, v.summary, v.evidence
	}
	if v.hasStanding() {
		p.Standings = append(p.Standings, report.Standing{File: at, Verdict: v.verdict, Overridden: v.overridden, SetAside: v.setAside})
	}
}

func (b *reportBuilder) addMapping(c *conclusion, row mappingRow) {
	m := row.Mapping
	m.Profile = c.profile.ID
	if at, listed := b.index[row.file]; listed {
		v := c.verdictOn(row.file)
		m.File, m.SetAside = &at, v != nil && v.setAside
	} else {
		m.Verdict, m.Evidence = "", nil
	}
	b.Mappings = append(b.Mappings, m)
}
