package link

import (
	"regexp"
	"slices"
	"strings"

	"trueflame/core/query"
	"trueflame/core/query/bounds"
	"trueflame/core/query/views"
	"trueflame/core/query/waits"
	"trueflame/core/table"
)

// needs returns the parts without which a view would show something else.
func needs(sources []query.Source, view views.View) Contents {
	c := bounds.Needs(&view)
	c.Labels = c.Labels || view.Panel == views.LabelsPanel
	c.Lines = c.Lines || view.Panel == views.SourcePanel
	if view.Panel == views.WaitsPanel {
		c.Lines, c.Labels = true, c.Labels || anyProfile(sources, waits.UsesLabels)
	}
	c.Paths = c.Paths || c.Lines // a line's name has its file in it
	if view.Search != "" {
		c.Paths = c.Paths || matchesFile(sources, view.Search, view.SearchRegexp)
	}
	for _, f := range view.Filters {
		if f.Match != views.Exact && (f.ChoosesByFrame() || f.Kind == views.Hide) {
			c.Paths = c.Paths || matchesFile(sources, f.Pattern, f.Match == views.Regexp)
		}
	}
	return c
}

// matchesFile tells whether a pattern finds a function only by the name of its file.
func matchesFile(sources []query.Source, pattern string, isRegexp bool) bool {
	if !isRegexp {
		pattern = regexp.QuoteMeta(pattern)
		if pattern == strings.ToLower(pattern) { // text without a capital ignores case
			pattern = "(?i)" + pattern
		}
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return false
	}
	// Many functions share a file, so each file is tested once. A missing file matches nothing.
	fileMatches := map[string]bool{"": false}
	return anyProfile(sources, func(p *table.Profile) bool {
		return slices.ContainsFunc(p.Symbols.Functions, func(f table.Function) bool {
			if _, known := fileMatches[f.File]; !known {
				fileMatches[f.File] = re.MatchString(f.File)
			}
			return fileMatches[f.File] && !re.MatchString(f.Name)
		})
	})
}

// available returns the parts that the profiles have at all.
func available(sources []query.Source) (parts Contents) {
	for _, source := range sources {
		parts = parts.Or(partsOf(source.Profile))
	}
	return parts
}

func partsOf(p *table.Profile) Contents {
	return Contents{Lines: hasLines(p), Paths: hasPaths(p), Labels: hasLabels(p)}
}

func hasLines(p *table.Profile) bool {
	return slices.ContainsFunc(p.Symbols.Frames, func(f table.Frame) bool { return f.Line > 0 })
}

func hasPaths(p *table.Profile) bool {
	hasFiles := slices.ContainsFunc(p.Symbols.Functions, func(f table.Function) bool { return f.File != "" })
	hasFolders := slices.ContainsFunc(p.Mappings, func(m table.Mapping) bool { return m.Path != m.Module() })
	return hasFiles || hasFolders || len(p.Comments) > 0
}

func hasLabels(p *table.Profile) bool { return len(p.LabelSets.Labels) > 0 }

func anyProfile(sources []query.Source, test func(*table.Profile) bool) bool {
	return slices.ContainsFunc(sources, func(s query.Source) bool { return test(s.Profile) })
}
