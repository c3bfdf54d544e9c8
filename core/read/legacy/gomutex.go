package legacy

import (
	"math"
	"regexp"
	"slices"

	"trueflame/core/table"
)

// sinceGo122 matches names that a mutex profile can have only from Go 1.22 on.
var sinceGo122 = regexp.MustCompile(`\.gowrap\d+$|^internal/sync\.|^runtime\.(unlock|_LostContendedRuntimeLock)$`)

// goSamplingFactor returns what the values of a Go mutex profile must still be multiplied by.
//
// From Go 1.20 the runtime multiplies each event by the sampling period as it records it
// (saveblockevent in runtime/mprof.go). Older text has the bare values. The file names no release, but
// in the newer text every value is a multiple of the period, unless the program changed the period.
func (c *contention) goSamplingFactor() int64 {
	period, records := c.Period, c.Samples.Len()
	if period <= 1 || records == 0 {
		return 1
	}
	if slices.ContainsFunc(c.Functions(), func(f table.Function) bool { return sinceGo122.MatchString(f.Name) }) {
		return 1
	}
	isBare := func(value int64) bool { return value%period != 0 }
	if slices.ContainsFunc(c.Samples.Values[0], isBare) || slices.ContainsFunc(c.Samples.Values[1], isBare) {
		c.Notef("The values were multiplied by the sampling period, %d, as the text of Go 1.19 and older needs. "+
			"If a newer Go wrote this and the program changed the period while it ran, they are too large: use the profile without debug=1.", period)
		return period
	}
	const negligible = 0.001
	byChance := math.Pow(float64(period), -2*float64(records))
	if byChance > negligible {
		c.Notef("The values are multiples of the sampling period, %d, so they were taken as already multiplied by it, as from Go 1.20. "+
			"If an older Go wrote this, they are too small: use the profile without debug=1.", period)
	}
	return 1
}
