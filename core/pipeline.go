package core

import (
	"slices"

	"trueflame/core/audit"
	"trueflame/core/match"
	"trueflame/core/report"
	"trueflame/core/symbolize"
	"trueflame/core/table"
	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// openProfile is a profile on its way through the stages. Each runs when first needed.
type openProfile struct {
	from *input
	name string
	raw  *table.Profile
	// restored is set for a profile that was named and judged elsewhere.
	restored *restored

	matcher *match.Matcher
	// named is nil after a change that could change a name.
	named *namedProfile
}

type namedProfile struct {
	// Profile is the mangled one until drafted is set, and wholly readable once demangled is.
	*table.Profile
	mangled            *table.Profile
	drafted, demangled bool

	matched *match.Result
	uses    []audit.Use
	// findings are those about stacks, once audited is set.
	findings []report.Finding
	audited  bool
}

func (w *Workspace) rematch() {
	for _, p := range w.profiles {
		if p != nil {
			p.named = nil
		}
	}
}

// Named returns a profile with the names that its accepted files give. It
// returns the same pointer until something changes that could change a name.
func (w *Workspace) Named(job *platform.Job, id ProfileID) (*table.Profile, error) {
	draft, err := w.Draft(job, id)
	if err != nil || w.profiles[id].restored != nil {
		return draft, err
	}
	p := w.profiles[id].named
	if !p.demangled {
		readable, err := w.demangler.All(job, p.mangled)
		if err != nil {
			return nil, err
		}
		p.Profile, p.demangled = readable, true
	}
	return p.Profile, nil
}

// Draft is Named for the first flame graph. Until Named or Audit has been
// called, functions too light to show a name there may still be mangled.
func (w *Workspace) Draft(job *platform.Job, id ProfileID) (*table.Profile, error) {
	p, err := w.profile(id)
	if err != nil {
		return nil, err
	}
	if p.restored != nil {
		return p.raw, nil
	}
	if err := w.name(job, p); err != nil {
		return nil, err
	}
	if !p.named.drafted {
		draft, complete, err := w.demangler.Draft(job, p.named.mangled)
		if err != nil {
			return nil, err
		}
		p.named.Profile, p.named.drafted, p.named.demangled = draft, true, complete
	}
	return p.named.Profile, nil
}

func (w *Workspace) name(job *platform.Job, p *openProfile) error {
	if p.named != nil {
		return nil
	}
	if p.matcher == nil {
		p.matcher = match.New(p.raw)
	}
	var binaries, overridden []*program.Binary
	for _, in := range w.inputs {
		if in.binary != nil {
			binaries = append(binaries, in.binary)
		}
		if in.overridden {
			overridden = append(overridden, in.binary)
		}
	}
	matched, err := p.matcher.Match(job, binaries, func(b *program.Binary) bool { return slices.Contains(overridden, b) })
	if err != nil {
		return err
	}
	named, err := symbolize.Name(job, p.matcher.Profile, matched.Bindings)
	if err != nil {
		return err
	}
	uses, err := audit.Uses(job, named, p.matcher.Modules)
	if err != nil {
		return err
	}
	p.named = &namedProfile{Profile: named, mangled: named, matched: matched, uses: uses}
	return nil
}

// Audit checks the stacks of every open profile or, if there is none, the
// assembly of every Go binary. Its findings are in each later Report.
func (w *Workspace) Audit(job *platform.Job) error {
	ids := w.Profiles()
	if len(ids) == 0 {
		return w.auditBinaries(job)
	}
	for _, id := range ids {
		p := w.profiles[id]
		if p.restored != nil {
			continue
		}
		if _, err := w.Named(job, id); err != nil {
			return err
		}
		if !p.named.audited {
			findings, err := audit.Stacks(job, p.named.Profile, p.named.matched.Bindings)
			if err != nil {
				return err
			}
			p.named.findings, p.named.audited = findings, true
		}
	}
	return nil
}

func (w *Workspace) auditBinaries(job *platform.Job) error {
	for _, in := range w.inputs {
		if in.binary != nil && !in.audited {
			findings, err := audit.Binary(job, in.binary)
			if err != nil {
				return err
			}
			in.assembly, in.audited = findings, true
		}
	}
	return nil
}

// Recorded returns an open profile as it was read, before any binary named it.
func (w *Workspace) Recorded(id ProfileID) *table.Profile { return w.profiles[id].raw }

// Replace puts p in the place of a recorded profile, as when a server has named its frames.
func (w *Workspace) Replace(id ProfileID, p *table.Profile) {
	open := w.profiles[id]
	open.raw, open.matcher, open.named = p, nil, nil
}
