package query

import (
	"fmt"
	"regexp"
	"strings"
)

// pattern is a compiled Filter.Pattern or search.
type pattern struct {
	test func(string) bool
	// folded is set where test expects lower case.
	folded bool
}

func compile(text string, match Match) (pattern, error) {
	switch match {
	case Exact:
		return pattern{test: func(s string) bool { return s == text }}, nil
	case Text:
		return pattern{test: func(s string) bool { return strings.Contains(s, text) }, folded: text == strings.ToLower(text)}, nil
	case Regexp:
		re, err := regexp.Compile(text)
		if err != nil {
			return pattern{}, err
		}
		return pattern{test: re.MatchString}, nil
	default:
		return pattern{}, fmt.Errorf("unknown way to match: %q", match)
	}
}

func (p pattern) matches(s string) bool {
	if p.folded {
		s = strings.ToLower(s)
	}
	return p.test(s)
}

// sitesMatching marks the sites that a filter's pattern names.
func (x *index) sitesMatching(f Filter) ([]bool, error) {
	if f.Match == Exact {
		return x.framesBy(f.By).sitesOf(f.Pattern), nil
	}
	p, err := compile(f.Pattern, f.Match)
	if err != nil {
		return nil, err
	}
	for p.folded && len(x.lowerNames) < len(x.functions) {
		x.lowerNames = append(x.lowerNames, strings.ToLower(x.functions[len(x.lowerNames)].name))
	}
	files := map[string]bool{"": false}
	return x.sitesWhere(func(id int, fn *function) bool {
		name := fn.name
		if p.folded {
			name = x.lowerNames[id]
		}
		if p.test(name) {
			return true
		}
		matched, known := files[fn.file]
		if !known {
			matched = p.matches(fn.file)
			files[fn.file] = matched
		}
		return matched
	}), nil
}
