package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"

	"trueflame/core/query"
	"trueflame/core/query/bounds"
	"trueflame/core/query/tables"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// DefaultLength is for a link that goes into a file or a browser. docs/sharing.md says what other places take.
const DefaultLength = 65_000

// Options say what a link holds and how long it may be.
type Options struct {
	// Contents are added to those that the view needs.
	Contents
	// Site is the address that the fragment is appended to.
	Site string `json:"site"`
	// MaxLength caps the whole link, unless it is 0.
	MaxLength int `json:"maxLength"`
}

// Link is a permalink with what the sender should know about it.
type Link struct {
	// URL is the site, "#" and the fragment.
	URL string `json:"url"`
	// Available are the parts that the profiles have, and Needed those that the view forced in.
	Available Contents `json:"available"`
	Needed    Contents `json:"needed"`
	Functions int      `json:"functions"`
	// Loss and Bounds are what the recipient is told on opening it.
	Loss   query.Loss    `json:"loss"`
	Bounds bounds.Bounds `json:"bounds"`
	// Shortened is set if details of the checks were left out.
	Shortened bool `json:"shortened"`
	// HasOutline is set if it has the outline of a timeline, and LacksOutline if there was no room for that.
	HasOutline   bool `json:"hasOutline"`
	LacksOutline bool `json:"lacksOutline"`
}

// errTooLong is the error for a payload that is valid but longer than allowed.
var errTooLong = errors.New("the link is too long")

type encoder struct {
	job      *platform.Job
	sources  []query.Source
	view     views.View
	contents Contents
	header   header
	// room is how many characters the payload may take.
	room int
	// fitted is the last payload that had room, as its recipient will parse it. That is the one that fit returns.
	fitted *reader
}

// Encode makes a link to a view. It holds those of the sources that the view shows, which r describes.
// Unless it is nil, sums is the view's function table, which is then not summed again.
func Encode(job *platform.Job, sources []query.Source, r *report.Report, view views.View, sums *tables.Sums, options Options) (Link, error) {
	sources, err := shownOf(sources, view)
	if err != nil {
		return Link{}, err
	}
	link := Link{Available: available(sources), Needed: needs(sources, view)}
	e := &encoder{job: job, contents: options.Or(link.Needed), room: math.MaxInt}
	e.header.Report = reportFor(r, sources, e.contents.Paths)
	if err := e.renumber(sources, view); err != nil {
		return Link{}, err
	}
	q, err := query.New(job, e.sources, e.view)
	if err != nil {
		return Link{}, err
	}
	q.Adopt(sums)
	if options.MaxLength > 0 {
		e.room = options.MaxLength - len(address(options.Site, newestVersion, widest(e.view), ""))
	}
	if e.header.outlines, err = outlinesOf(e.sources); err != nil {
		return Link{}, err
	}
	if e.header.Changes, err = q.ChangesToSend(job); err != nil {
		return Link{}, err
	}
	hadOutline := e.header.outlines != nil
	payload, isFolded, err := e.fit(q)
	version := firstVersion
	if isFolded || e.header.hasTimes() {
		version = secondVersion
	}
	link.HasOutline, link.LacksOutline = e.header.outlines != nil, hadOutline && e.header.outlines == nil
	if errors.Is(err, errTooLong) {
		return Link{}, fmt.Errorf("%d characters cannot hold this view, its verdicts and its totals even with every stack folded. "+
			"Allow a longer link, leave out the labels, or share the HTML file", options.MaxLength)
	} else if err != nil {
		return Link{}, err
	}
	// What the sender is told comes from opening the link, as the recipient will.
	opened, profiles, err := e.fitted.profiles(job)
	if err != nil {
		return Link{}, err
	}
	link.describe(opened, profiles[0])
	if isFolded {
		if err := e.tellLoss(&link, q, numbered(profiles, opened)); err != nil {
			return Link{}, err
		}
	}
	link.URL = address(options.Site, version, e.view, payload)
	return link, nil
}

func shownOf(sources []query.Source, view views.View) ([]query.Source, error) {
	shown, base, err := view.Sides(idsOf(sources))
	inView := slices.Concat(shown, base)
	return slices.DeleteFunc(slices.Clone(sources), func(s query.Source) bool { return !slices.Contains(inView, s.ID) }), err
}

func idsOf(sources []query.Source) (ids []int) {
	for _, source := range sources {
		ids = append(ids, source.ID)
	}
	return ids
}

func (l *Link) describe(r *report.Report, first *table.Profile) {
	names := map[string]bool{}
	for id, f := range first.Symbols.Functions {
		if first.Linked.Gap(table.FunctionID(id)) == nil {
			names[f.Name] = true
		}
	}
	l.Functions, l.Shortened = len(names), slices.Contains(r.Profiles[0].Notes, shortenedNote)
}

// tellLoss looks at a shortened link as its recipient will, and moves the view to where its boxes then lie.
func (e *encoder) tellLoss(link *Link, before *query.Query, opened []query.Source) error {
	after, err := query.New(e.job, opened, e.view)
	if err != nil {
		return err
	}
	link.Bounds = after.Bounds
	if link.Loss, err = after.Loss(e.job); err != nil {
		return err
	}
	e.view, err = reanchor(e.job, e.view, before, after)
	return err
}

func numbered(profiles []*table.Profile, r *report.Report) []query.Source {
	var sources []query.Source
	for i, p := range profiles {
		sources = append(sources, query.SourceOf(p, &r.Profiles[i], r))
	}
	return sources
}

// renumber makes the sources and the view use the link's numbers for profiles.
func (e *encoder) renumber(sources []query.Source, view views.View) error {
	ids := idsOf(sources)
	var profiles []*table.Profile
	for _, source := range sources {
		p := source.Profile
		profiles = append(profiles, p)
		h := profileHeader{DefaultType: p.DefaultType, PeriodType: p.PeriodType, Period: p.Period, Time: p.TimeNanos, Duration: p.DurationNanos}
		h.Omitted, h.Excerpt = omittedFrom(p, e.contents), p.Excerpt
		if e.contents.Paths {
			h.Comments = p.Comments
		}
		e.header.Profiles = append(e.header.Profiles, h)
	}
	shown, base, err := view.Sides(ids)
	view.Profiles, view.Base = nil, nil
	for _, id := range base {
		view.Base = append(view.Base, slices.Index(ids, id))
	}
	for _, id := range shown {
		view.Profiles = append(view.Profiles, slices.Index(ids, id))
	}
	if len(ids) == 1 && len(base) == 0 {
		view.Profiles = nil
	}
	e.sources, e.view = numbered(profiles, &e.header.Report), view
	return err
}

// address puts the data last, so that whatever cuts a link short is noticed there.
func address(site string, version int, view views.View, payload string) string {
	parameters := fmt.Sprintf("v=%d", version)
	if text, _ := json.Marshal(view); string(text) != "{}" {
		parameters += "&view=" + url.QueryEscape(string(text))
	}
	return site + "#" + parameters + "&data=" + payload
}

// widest returns a view that is as long as reanchor could make this one.
func widest(view views.View) views.View {
	const longest = 1.2345678901234567e-6
	if view.Zoom != nil {
		view.Zoom = &views.Zoom{From: longest, To: longest, Depth: view.Zoom.Depth}
	}
	if view.Box != nil {
		view.Box = &views.Position{At: longest, Depth: view.Box.Depth}
	}
	return view
}
