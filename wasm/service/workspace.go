package service

import (
	"fmt"

	"trueflame/core"
	"trueflame/core/query"
	"trueflame/core/query/filters"
	"trueflame/core/query/units"
	"trueflame/core/report"
)

type opened struct {
	Profiles []core.ProfileID `json:"profiles"`
	Refused  []string         `json:"refused"`
}

type synced struct {
	Report *report.Report `json:"report"`
	// FindingKeys[i] is the pattern of a filter for Report.Findings[i], or empty if that has no stacks.
	FindingKeys []string `json:"findingKeys"`
	// Changed tells whether any query can now give another answer.
	Changed bool `json:"changed"`
}

func (s *Service) handleWorkspace() {
	Handle(s, "open", func(call *Call, _ struct{}) (any, error) {
		added, err := call.Workspace.Add(call.Job, call.Files)
		result := opened{Profiles: append([]core.ProfileID{}, added.Profiles...), Refused: []string{}}
		for _, refusal := range added.Refused {
			result.Refused = append(result.Refused, refusal.Error())
		}
		return result, err
	})
	Handle(s, "close", func(call *Call, args struct{ Profiles []core.ProfileID }) (any, error) {
		for _, id := range args.Profiles {
			call.Workspace.Close(id)
		}
		return nil, nil
	})
	Handle(s, "override", func(call *Call, args struct {
		File int
		Use  bool
	}) (any, error) {
		return nil, call.Workspace.Override(args.File, args.Use)
	})
	Handle(s, "sync", func(call *Call, args struct{ Audit bool }) (any, error) {
		if args.Audit {
			if err := call.Workspace.Audit(call.Job); err != nil {
				return nil, err
			}
		}
		return s.sync(call)
	})
	handleQuery(s, "facts", facts)
}

// Sources returns the open profiles, named and with their findings, and the report on them.
func (c *Call) Sources() ([]query.Source, *report.Report, error) {
	r, err := c.Workspace.Report(c.Job)
	if err != nil {
		return nil, nil, err
	}
	var sources []query.Source
	for _, p := range r.Profiles {
		source := query.Source{ID: p.ID, Name: p.Name, Findings: r.Findings}
		if source.Profile, err = c.Workspace.Draft(c.Job, core.ProfileID(p.ID)); err != nil {
			return nil, nil, err
		}
		sources = append(sources, source)
	}
	return sources, r, nil
}

// sync makes the workspace as it now stands the subject of later queries.
func (s *Service) sync(call *Call) (synced, error) {
	sources, r, err := call.Sources()
	if err != nil {
		return synced{}, err
	}
	result := synced{Report: r, FindingKeys: make([]string, len(r.Findings))}
	for i := range r.Findings {
		if len(r.Findings[i].Samples) > 0 {
			result.FindingKeys[i] = filters.FindingKey(&r.Findings[i])
		}
	}
	s.queryLock.Lock()
	defer s.queryLock.Unlock()
	result.Changed = !query.SameSources(s.sources, sources)
	if s.sources = sources; len(sources) == 0 {
		s.engine = query.Engine{} // or its last query would keep a closed profile in memory
	}
	return result, nil
}

type profileFacts struct {
	ID     int    `json:"id"`
	Name   string `json:"name"`
	Base   bool   `json:"base"`
	Format string `json:"format"`
	// Time is in milliseconds since 1970, or 0.
	Time      int64         `json:"time"`
	Duration  string        `json:"duration"`
	Period    string        `json:"period"`
	Samples   int           `json:"samples"`
	Locations int           `json:"locations"`
	Totals    []totalFact   `json:"totals"`
	Comments  []string      `json:"comments"`
	Mappings  []mappingFact `json:"mappings"`
}

type totalFact struct {
	Type  string `json:"type"`
	Total string `json:"total"`
}

type mappingFact struct {
	Range   string `json:"range"`
	Offset  string `json:"offset"`
	Path    string `json:"path"`
	BuildID string `json:"buildId"`
}

func facts(_ *Call, q *query.Query, _ viewArgs) (any, error) {
	var all []profileFacts
	shown, base := q.Sources()
	for _, source := range shown {
		all = append(all, factsOf(source, false))
	}
	for _, source := range base {
		all = append(all, factsOf(source, true))
	}
	return all, nil
}

func factsOf(source query.Source, base bool) profileFacts {
	p := source.Profile
	f := profileFacts{
		ID: source.ID, Name: source.Name, Base: base, Format: string(p.Format), Time: p.TimeNanos / 1e6,
		Samples: p.Samples.Len(), Locations: p.Locations.Len(), Comments: append([]string{}, p.Comments...), Mappings: []mappingFact{},
	}
	if p.DurationNanos != 0 {
		f.Duration = units.Format(p.DurationNanos, "nanoseconds")
	}
	if p.Period != 0 {
		f.Period = units.Format(p.Period, p.PeriodType.Unit) + " " + p.PeriodType.Type
	}
	for i, t := range p.SampleTypes {
		var total int64
		for _, v := range p.Samples.Values[i] {
			total += v
		}
		f.Totals = append(f.Totals, totalFact{t.Type, units.Format(total, t.Unit)})
	}
	for _, m := range p.Mappings {
		f.Mappings = append(f.Mappings, mappingFact{fmt.Sprintf("%#x–%#x", m.Start, m.Limit), fmt.Sprintf("%#x", m.Offset), m.Path, m.BuildID})
	}
	return f
}
