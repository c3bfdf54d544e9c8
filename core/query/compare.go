package query

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"trueflame/core/table"
)

// noiseDeviations is how many standard deviations a change must reach. A profile
// has thousands of functions, so the customary two would flag dozens by chance.
const noiseDeviations = 3

// comparison relates the base to the profiles shown.
type comparison struct {
	scale float64
	// quantum and baseQuantum are the weight of one observation on each side, or 0 if unknown.
	quantum, baseQuantum float64
}

func (c *comparison) scaled(w Weight) Weight {
	if c.scale != 1 {
		w.Base = int64(math.Round(float64(w.Base) * c.scale))
	}
	return w
}

// KnowsNoise tells whether both sides of a comparison say how many samples they took.
func (q *Query) KnowsNoise() bool { return q.compare.quantum > 0 && q.compare.baseQuantum > 0 }

// WithinNoise tells whether chance alone could explain a change, taking the
// number of samples on each side to be a Poisson count.
func (q *Query) WithinNoise(w Weight) bool {
	if !q.KnowsNoise() {
		return false
	}
	c := &q.compare
	variance := math.Abs(float64(w.Value))*c.quantum + math.Abs(float64(w.Base))*c.baseQuantum*c.scale
	return math.Abs(float64(w.Change())) < noiseDeviations*math.Sqrt(variance)
}

// relate sets up the comparison from the unscaled totals, and scales them.
func (q *Query) relate() {
	c := &q.compare
	c.scale = 1
	if !q.Comparing {
		return
	}
	if ratio := float64(q.Whole.Value) / float64(q.Whole.Base); q.view.Normalize && ratio > 0 && !math.IsInf(ratio, 0) {
		c.scale = ratio
	}
	c.quantum, c.baseQuantum = q.quantum(0, q.shown), q.quantum(q.shown, len(q.sources))
	q.Whole, q.Total = c.scaled(q.Whole), c.scaled(q.Total)
}

// quantum returns the coarsest weight of one observation among some sources, or 0 if one has none.
func (q *Query) quantum(from, to int) float64 {
	coarsest := 0.0
	for i := from; i < to; i++ {
		quantum := quantumOf(q.sources[i].Profile, q.columns[i])
		if quantum <= 0 {
			return 0
		}
		coarsest = max(coarsest, quantum)
	}
	return coarsest
}

func quantumOf(p *table.Profile, column int) float64 {
	if isHeap(p) { // its values are estimates scaled up from an unknown number of samples
		return 0
	}
	if counts := slices.Index(p.SampleTypes, table.ValueType{Type: "samples", Unit: "count"}); counts >= 0 {
		if n := sum(p.Samples.Values[counts]); n > 0 {
			return float64(sum(p.Samples.Values[column])) / float64(n)
		}
	}
	if t := p.SampleTypes[column]; t == p.PeriodType && t.Unit != "count" {
		return float64(p.Period)
	}
	return 0
}

func sum(values []int64) (total int64) {
	for _, v := range values {
		total += v
	}
	return total
}

func (q *Query) chooseType() error {
	first := q.sources[0].Profile
	q.Types = slices.Clone(first.SampleTypes)
	for _, s := range q.sources[1:] {
		q.Types = slices.DeleteFunc(q.Types, func(t table.ValueType) bool { return !slices.Contains(s.Profile.SampleTypes, t) })
		if len(q.Types) == 0 {
			return fmt.Errorf("%s and %s measure different things, so they cannot be compared or merged: the first has %s; the second has %s",
				q.sources[0].Name, s.Name, describeTypes(first.SampleTypes), describeTypes(s.Profile.SampleTypes))
		}
	}
	chosen := slices.Index(q.Types, first.SampleTypes[first.DefaultType])
	if name := q.view.SampleType; name != "" {
		if chosen = slices.IndexFunc(q.Types, func(t table.ValueType) bool { return t.Type == name }); chosen < 0 {
			return fmt.Errorf("there is no sample type %q; choose from %s", name, describeTypes(q.Types))
		}
	} else if chosen < 0 {
		chosen = len(q.Types) - 1
	}
	q.Type = q.Types[chosen]
	for _, s := range q.sources {
		q.columns = append(q.columns, slices.Index(s.Profile.SampleTypes, q.Type))
	}
	return nil
}

func describeTypes(types []table.ValueType) string {
	words := make([]string, len(types))
	for i, t := range types {
		words[i] = t.Type + " (" + t.Unit + ")"
	}
	return strings.Join(words, ", ")
}
