package query

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"trueflame/core/table"
)

type labelFilter struct {
	Filter
	value pattern
}

func (f *labelFilter) matches(l table.Label) bool {
	switch {
	case l.Key != f.Key:
		return false
	case f.Range != nil:
		return l.Numeric && f.Range.Min <= l.Number && l.Number <= f.Range.Max
	case l.Numeric:
		return f.value.matches(strconv.FormatInt(l.Number, 10))
	default:
		return f.value.matches(l.Text)
	}
}

func labelSetCount(p *table.Profile) int { return max(1, len(p.LabelSets.End)) }

func labelSetsPassing(p *table.Profile, filters []labelFilter) []bool {
	if len(filters) == 0 {
		return nil
	}
	passing := make([]bool, labelSetCount(p))
	for id := range passing {
		set := p.LabelSets.Set(table.LabelSetID(id))
		passing[id] = !slices.ContainsFunc(filters, func(f labelFilter) bool {
			return slices.ContainsFunc(set, f.matches) != (f.Kind == WithLabel)
		})
	}
	return passing
}

// groupSites returns the root frame for each label set, or nil if the view is not grouped.
func (q *Query) groupSites(p *table.Profile) []site {
	key := q.view.GroupBy
	if key == "" {
		return nil
	}
	sites := make([]site, labelSetCount(p))
	for id := range sites {
		var values []string
		for _, l := range p.LabelSets.Set(table.LabelSetID(id)) {
			if l.Key == key {
				values = append(values, labelText(l))
			}
		}
		name := "no " + key
		if values != nil {
			name = key + "=" + strings.Join(values, ",")
		}
		sites[id] = q.index.syntheticSite(name, Group)
	}
	return sites
}

// labelText shows a number without a unit in full, since it is likely to be an ID.
func labelText(l table.Label) string {
	switch {
	case !l.Numeric:
		return l.Text
	case l.Unit != "":
		return Format(l.Number, l.Unit)
	case l.Key == "bytes": // Go's heap profiles leave the unit out
		return Format(l.Number, "bytes")
	default:
		return strconv.FormatInt(l.Number, 10)
	}
}

// LabelKey is a label with the weight of its values, heaviest first.
type LabelKey struct {
	Key    string       `json:"key"`
	Values []LabelValue `json:"values"`
	// Omitted counts the lightest values, which are not listed.
	Omitted int `json:"omitted"`
}

// LabelValue is one value of a label, or a range of numbers.
type LabelValue struct {
	Text   string `json:"text"`
	Weight Weight `json:"weight"`
	// Filter keeps the samples that have this value.
	Filter Filter `json:"filter"`
}

// Beyond this many different amounts, a numeric label is listed by powers of two.
const maxDistinctAmounts = 24

// Labels lists the labels of the samples that passed the filters, with at most limit values each.
func (q *Query) Labels(limit int) []LabelKey {
	byKey := map[string]map[table.Label]Weight{}
	for i, weights := range q.labelSetWeights() {
		for id, w := range weights {
			if w == (Weight{}) {
				continue
			}
			set := q.sources[i].Profile.LabelSets.Set(table.LabelSetID(id))
			for n, l := range set {
				if byKey[l.Key] == nil {
					byKey[l.Key] = map[table.Label]Weight{}
				}
				if !slices.Contains(set[:n], l) {
					byKey[l.Key][l] = byKey[l.Key][l].plus(w)
				}
			}
		}
	}
	keys := []LabelKey{}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		values := q.labelValues(byKey[key])
		keys = append(keys, LabelKey{Key: key, Values: values[:min(limit, len(values))], Omitted: max(0, len(values)-limit)})
	}
	return keys
}

func (w Weight) plus(other Weight) Weight { return Weight{w.Value + other.Value, w.Base + other.Base} }

// size is how much room a weight deserves, whatever its sign or side.
func (w Weight) size() int64 { return abs(w.Value) + abs(w.Base) }

func abs(v int64) int64 { return max(v, -v) }

func (q *Query) labelSetWeights() [][]Weight {
	weights := make([][]Weight, len(q.sources))
	for i, s := range q.sources {
		weights[i] = make([]Weight, labelSetCount(s.Profile))
	}
	for i := range q.stacks.rows {
		r := &q.stacks.rows[i]
		if sets := q.sources[r.source].Profile.Samples.Labels; sets != nil {
			r.addTo(&weights[r.source][sets[r.sample]])
		}
	}
	return weights
}

func (q *Query) labelValues(weights map[table.Label]Weight) []LabelValue {
	type identity struct {
		text    string
		numbers Range
	}
	merged := map[identity]LabelValue{}
	for l, w := range weights {
		id := identity{text: labelText(l)}
		filter := Filter{Kind: WithLabel, Key: l.Key}
		if l.Numeric {
			id.numbers = Range{l.Number, l.Number}
			if isAmount := l.Unit != "" || l.Key == "bytes"; isAmount && l.Number > 1 && len(weights) > maxDistinctAmounts {
				id.numbers, id.text = powerOfTwoRange(l)
			}
			filter.Range = &id.numbers
		}
		filter.Pattern = id.text
		merged[id] = LabelValue{Text: id.text, Weight: merged[id].Weight.plus(q.compare.scaled(w)), Filter: filter}
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b LabelValue) int {
		return cmp.Or(cmp.Compare(b.Weight.size(), a.Weight.size()), cmp.Compare(a.Text, b.Text))
	})
}

// powerOfTwoRange returns the range (2ⁿ, 2ⁿ⁺¹] that holds a number above 1, with its caption.
func powerOfTwoRange(l table.Label) (Range, string) {
	lower, upper := l, l
	lower.Number = 1 << (bits.Len64(uint64(l.Number-1)) - 1)
	upper.Number = lower.Number + min(lower.Number, math.MaxInt64-lower.Number)
	return Range{lower.Number + 1, upper.Number}, "over " + labelText(lower) + ", up to " + labelText(upper)
}
