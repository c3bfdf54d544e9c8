package tables

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"

	"trueflame/core/query/pace"
	"trueflame/core/query/samples"
	"trueflame/core/query/units"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// LabelKey is a label with the weight of its values, heaviest first.
type LabelKey struct {
	Key    string       `json:"key"`
	Values []LabelValue `json:"values"`
	// Omitted counts the lightest values, which are not listed.
	Omitted int `json:"omitted"`
}

// LabelValue is one value of a label, or a range of numbers.
type LabelValue struct {
	Text   string         `json:"text"`
	Weight samples.Weight `json:"weight"`
	// Filter keeps the samples that have this value.
	Filter views.Filter `json:"filter"`
}

// Beyond this many different amounts, a numeric label is listed by powers of two.
const maxDistinctAmounts = 24

// labelWeights holds the weight of each label, by its key.
type labelWeights map[string]map[table.Label]samples.Weight

// Labels lists the labels of the samples, with at most limit values each.
func (t *Tables) Labels(job *platform.Job, limit int) ([]LabelKey, error) {
	weights, err := t.weighLabels(job)
	if err != nil {
		return nil, err
	}
	keys := []LabelKey{}
	counter := pace.Counter{Job: job, Stage: stage}
	for _, key := range slices.Sorted(maps.Keys(weights)) {
		values, err := t.labelValues(&counter, weights[key])
		if err != nil {
			return nil, err
		}
		listed := min(limit, len(values))
		keys = append(keys, LabelKey{Key: key, Values: values[:listed], Omitted: len(values) - listed})
	}
	return keys, nil
}

// weighLabels sums by label set first, so that no map is touched for each sample.
func (t *Tables) weighLabels(job *platform.Job) (labelWeights, error) {
	bySet, err := t.weighLabelSets(job)
	if err != nil {
		return nil, err
	}
	weights := labelWeights{}
	for i, input := range t.set.Inputs {
		err := pace.Batches(job, stage, len(bySet[i]), func(from, to int) {
			for id := from; id < to; id++ {
				weights.add(input.Profile.LabelSets.Set(table.LabelSetID(id)), bySet[i][id])
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return weights, nil
}

// weighLabelSets returns weights by input and then by label set.
func (t *Tables) weighLabelSets(job *platform.Job) ([][]samples.Weight, error) {
	inputs := t.set.Inputs
	weights := make([][]samples.Weight, len(inputs))
	for i := range inputs {
		weights[i] = make([]samples.Weight, inputs[i].LabelSets())
	}
	err := pace.Batches(job, stage, len(t.set.Rows), func(from, to int) {
		rows := t.set.Rows[from:to]
		for i := range rows {
			row := &rows[i]
			setOf := inputs[row.Input].Profile.Samples.Labels
			if setOf != nil {
				row.AddTo(&weights[row.Input][setOf[row.Sample]])
			}
		}
	})
	return weights, err
}

func (w labelWeights) add(labels []table.Label, weight samples.Weight) {
	if weight == (samples.Weight{}) {
		return
	}
	for i, label := range labels {
		repeated := slices.Contains(labels[:i], label)
		if repeated {
			continue
		}
		if w[label.Key] == nil {
			w[label.Key] = map[table.Label]samples.Weight{}
		}
		w[label.Key][label] = w[label.Key][label].Plus(weight)
	}
}

// labelValues lists the values of one key, heaviest first.
func (t *Tables) labelValues(counter *pace.Counter, weights map[table.Label]samples.Weight) ([]LabelValue, error) {
	// Two numbers can round to one text, so the text alone does not tell values apart.
	type identity struct {
		text    string
		numbers views.Range
	}
	merged := map[identity]LabelValue{}
	inRanges := len(weights) > maxDistinctAmounts
	for label, weight := range weights {
		if err := counter.Tick(); err != nil {
			return nil, err
		}
		filter := filterFor(label, inRanges)
		id := identity{text: filter.Pattern}
		if filter.Range != nil {
			id.numbers = *filter.Range
		}
		sum := merged[id].Weight.Plus(t.comparison.Scaled(weight))
		merged[id] = LabelValue{Text: id.text, Weight: sum, Filter: filter}
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b LabelValue) int {
		return cmp.Or(cmp.Compare(b.Weight.Size(), a.Weight.Size()), cmp.Compare(a.Text, b.Text))
	}), nil
}

// filterFor returns the filter that keeps a label's value. With inRanges, it keeps the whole range around an amount.
func filterFor(label table.Label, inRanges bool) views.Filter {
	filter := views.Filter{Kind: views.WithLabel, Key: label.Key, Pattern: units.LabelText(label)}
	if !label.Numeric {
		return filter
	}
	numbers := views.Range{Min: label.Number, Max: label.Number}
	isAmount := units.OfLabel(label) != ""
	if inRanges && isAmount && label.Number > 1 {
		numbers, filter.Pattern = powerOfTwoRange(label)
	}
	filter.Range = &numbers
	return filter
}

// powerOfTwoRange returns the range (2ⁿ, 2ⁿ⁺¹] that holds a number above 1, with its caption.
func powerOfTwoRange(label table.Label) (views.Range, string) {
	lower, upper := label, label
	lower.Number = 1 << (bits.Len64(uint64(label.Number-1)) - 1)
	upper.Number = lower.Number + min(lower.Number, math.MaxInt64-lower.Number) // twice that, without overflow
	caption := "over " + units.LabelText(lower) + ", up to " + units.LabelText(upper)
	return views.Range{Min: lower.Number + 1, Max: upper.Number}, caption
}
