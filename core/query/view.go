package query

import (
	"fmt"
	"slices"
)

// View is everything that decides what is on the screen. Its JSON form is kept
// in links for ever: fields may be added, never changed or removed. The zero
// value shows the first profile, top-down, by function.
type View struct {
	// Profiles are the IDs of the profiles shown, merged if there are several.
	// If empty, it is the first open profile that is not in Base.
	Profiles []int `json:"profiles,omitempty"`
	// Base holds the profiles to compare with.
	Base []int `json:"base,omitempty"`
	// Normalize scales the base so that both sides have the same total.
	Normalize bool `json:"normalize,omitempty"`
	// SampleType is a name such as "cpu". If empty, it is the profile's default.
	SampleType  string      `json:"sampleType,omitempty"`
	Granularity Granularity `json:"granularity,omitempty"`
	// Filters all apply. Those that choose samples see the stacks as recorded.
	Filters []Filter `json:"filters,omitempty"`
	// GroupBy is a label key whose values become root frames.
	GroupBy string `json:"groupBy,omitempty"`
	// ShowAllocators keeps the allocator's own frames at the leaf end of heap stacks.
	ShowAllocators bool `json:"showAllocators,omitempty"`

	// The remaining fields change no figure.

	Inverted bool `json:"inverted,omitempty"`
	// Alphabetical orders siblings by name instead of heaviest first.
	Alphabetical bool   `json:"alphabetical,omitempty"`
	Search       string `json:"search,omitempty"`
	SearchRegexp bool   `json:"searchRegexp,omitempty"`
	// Selected is the Name of the selected Frame, and Box the one of its boxes that was picked.
	Selected string    `json:"selected,omitempty"`
	Box      *Position `json:"box,omitempty"`
	Zoom     *Zoom     `json:"zoom,omitempty"`
	// Tab is the upper view: "" (flame graph), "neighbours" or "graph".
	Tab string `json:"tab,omitempty"`
	// Panel is the lower view: "" (functions), "source", "assembly", "labels", "checks" or "facts".
	Panel string `json:"panel,omitempty"`
	// Sort orders the function table; Ascending reverses its usual direction.
	Sort      Column `json:"sort,omitempty"`
	Ascending bool   `json:"ascending,omitempty"`
}

// Position names a box by its row and a point within it, as a fraction of the root's width.
type Position struct {
	Depth int     `json:"depth"`
	At    float64 `json:"at"`
}

// Zoom is the visible part of the root's width. Depth is the row that was zoomed to.
type Zoom struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Depth int     `json:"depth,omitempty"`
}

// Granularity says which frames count as the same.
type Granularity string

// The granularities.
const (
	ByFunction Granularity = ""
	ByLine     Granularity = "line"
	ByFile     Granularity = "file"
	ByPackage  Granularity = "package"
)

// FilterKind says what a Filter does.
type FilterKind string

// The kinds of filter.
const (
	// Focus keeps the samples that have a matching frame; Ignore drops them.
	Focus  FilterKind = "focus"
	Ignore FilterKind = "ignore"
	// Hide removes matching frames and keeps their samples.
	Hide FilterKind = "hide"
	// ShowFrom is Focus, and also removes the callers of the outermost match.
	ShowFrom FilterKind = "show-from"
	// CollapseRecursion cuts every cycle out of a stack, so that no frame repeats.
	CollapseRecursion FilterKind = "collapse-recursion"
	// OnlyMyCode hides the frames of runtimes, system libraries and dependencies.
	OnlyMyCode FilterKind = "only-my-code"
	// WithLabel keeps the samples that have a matching label; WithoutLabel drops them.
	WithLabel    FilterKind = "label"
	WithoutLabel FilterKind = "ignore-label"
	// WithFinding keeps the samples of the findings whose FindingKey is Pattern.
	WithFinding FilterKind = "finding"
)

// Match says how a pattern is compared.
type Match string

// The ways to match.
const (
	// Exact compares with a frame's whole Name, or a label's whole value.
	Exact Match = ""
	// Text looks for the pattern in function and file names, ignoring case unless it has a capital.
	Text Match = "text"
	// Regexp is like Text, with RE2 syntax and case always respected.
	Regexp Match = "regexp"
)

// Filter is one removable step of narrowing.
type Filter struct {
	Kind    FilterKind `json:"kind"`
	Pattern string     `json:"pattern,omitempty"`
	Match   Match      `json:"match,omitempty"`
	// By is the granularity at which an Exact pattern names a frame.
	By Granularity `json:"by,omitempty"`
	// Key is a label's key. With Range set, its number is compared and Pattern is only a caption.
	Key   string `json:"key,omitempty"`
	Range *Range `json:"range,omitempty"`
}

// Range includes both ends. They are strings in JSON, whose numbers lose 64-bit values.
type Range struct {
	Min int64 `json:"min,string"`
	Max int64 `json:"max,string"`
}

// MaxFilters is the most filters that a view may have.
const MaxFilters = 60

// Sides returns the IDs of the profiles shown and of the base, given those that are open.
func (v *View) Sides(open []int) (shown, base []int, err error) {
	for _, id := range slices.Concat(v.Profiles, v.Base) {
		if !slices.Contains(open, id) {
			return nil, nil, fmt.Errorf("the view refers to profile %d, which is not open", id)
		}
	}
	if len(v.Profiles) > 0 {
		return v.Profiles, v.Base, nil
	}
	for _, id := range open {
		if !slices.Contains(v.Base, id) {
			return []int{id}, v.Base, nil
		}
	}
	return nil, nil, ErrNoProfile
}

// figures returns the part of the view on which a Query depends.
func (v *View) figures() View {
	return View{
		Profiles: v.Profiles, Base: v.Base, Normalize: v.Normalize, SampleType: v.SampleType,
		Granularity: v.Granularity, Filters: slices.Clone(v.Filters), GroupBy: v.GroupBy, ShowAllocators: v.ShowAllocators,
	}
}

func (v *View) validate() error {
	if len(v.Filters) > MaxFilters {
		return fmt.Errorf("the view has %d filters; the limit is %d", len(v.Filters), MaxFilters)
	}
	granularities := []Granularity{v.Granularity}
	for _, f := range v.Filters {
		granularities = append(granularities, f.By)
	}
	for _, g := range granularities {
		if !slices.Contains([]Granularity{ByFunction, ByLine, ByFile, ByPackage}, g) {
			return fmt.Errorf("unknown granularity %q; use line, file or package", g)
		}
	}
	return nil
}
