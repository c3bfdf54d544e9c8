package link

import (
	"fmt"
	"reflect"
	"strconv"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

const newerAdvice = "Reload the page, or open it in a newer trueflame"

// HeaderType is what Decode has encoding/json read.
var HeaderType = reflect.TypeFor[header]()

// Decode unpacks the "v" and "data" of a fragment. The report's profiles are
// numbered from 0 in the order returned, and its findings have their Samples.
func Decode(job *platform.Job, version, data string) (*report.Report, []*table.Profile, error) {
	if v, err := strconv.Atoi(version); err != nil || v < firstVersion {
		return nil, nil, damaged("it does not say which version of the format it has")
	} else if v > newestVersion {
		return nil, nil, fmt.Errorf("this link has format version %d, and this trueflame reads up to version %d. %s", v, newestVersion, newerAdvice)
	}
	body, err := unseal(data)
	if err != nil {
		return nil, nil, err
	}
	return decodeBody(job, body)
}

func decodeBody(job *platform.Job, body []byte) (*report.Report, []*table.Profile, error) {
	r, err := parse(body)
	if err != nil {
		return nil, nil, err
	}
	return r.profiles(job)
}

// profiles expands a parsed link. It uses up the sections of values.
func (r *reader) profiles(job *platform.Job) (*report.Report, []*table.Profile, error) {
	places := r.places
	profiles := r.emptyProfiles()
	labelSets := make([]table.LabelSetID, len(r.classes))
	for i, c := range r.classes {
		labelSets[i] = profiles[c.profile].LabelSets.Add(c.labels)
	}
	for i, s := range r.samples {
		if i%2048 == 0 {
			if err := job.Step("Opening the link", int64(i), int64(len(r.samples))); err != nil {
				return nil, nil, err
			}
		}
		c := &r.classes[s.class]
		p := profiles[c.profile]
		for _, f := range c.findings {
			finding := &r.header.Report.Findings[f]
			finding.Samples = append(finding.Samples, table.SampleID(p.Samples.Len()))
		}
		if stacks := r.header.Report.Profiles[c.profile].Stacks; stacks != nil {
			stacks.Of = append(stacks.Of, c.health)
		}
		if len(p.LabelSets.End) > 0 {
			p.Samples.Labels = append(p.Samples.Labels, labelSets[s.class])
		}
		for n := s.node; n != 0; n = places.caller[n] {
			p.Samples.Stacks = append(p.Samples.Stacks, places.location[n])
		}
		p.Samples.StackEnd = append(p.Samples.StackEnd, uint32(len(p.Samples.Stacks)))
		r.readValues(p, r.header.Profiles[c.profile].Columns)
		if r.err != nil {
			return nil, nil, r.err
		}
	}
	r.describeLosses(profiles)
	return withLists(r.header.Report), profiles, nil
}

// withLists gives a report empty lists where the link has none, since readers of its JSON expect lists.
func withLists(r report.Report) *report.Report {
	r.Mappings, r.Findings = append([]report.Mapping{}, r.Mappings...), append([]report.Finding{}, r.Findings...)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Functions = append([]string{}, f.Functions...)
	}
	return &r
}

func (r *reader) readValues(p *table.Profile, columns []column) {
	var value int64
	for c, column := range columns {
		if !column.Repeats {
			value = r.signed(firstValueSection + c)
		}
		p.Samples.Values[c] = append(p.Samples.Values[c], value*column.Scale)
	}
}

func (r *reader) emptyProfiles() []*table.Profile {
	places := r.places
	stackLengths := make([]int, len(r.header.Profiles))
	for _, s := range r.samples {
		stackLengths[r.classes[s.class].profile] += int(places.depth[s.node])
	}
	var profiles []*table.Profile
	for i, h := range r.header.Profiles {
		p := &table.Profile{
			Format: linkFormat, Producer: producerOf(r.header.Report.Profiles[i].Format),
			DefaultType: h.DefaultType, PeriodType: h.PeriodType, Period: h.Period,
			TimeNanos: h.Time, DurationNanos: h.Duration, Comments: h.Comments, Notes: r.header.Report.Profiles[i].Notes,
			Locations: places.locations, Symbols: places.symbols.Symbols, Mappings: places.mappings,
			Samples: table.Samples{Stacks: make([]table.LocationID, 0, stackLengths[i]), Values: make([][]int64, len(h.Columns))},
		}
		for _, c := range h.Columns {
			p.SampleTypes = append(p.SampleTypes, c.ValueType)
		}
		profiles = append(profiles, p)
	}
	return profiles
}
