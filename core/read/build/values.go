package build

import (
	"fmt"
	"math"

	"trueflame/core/table"
)

// overflowed stands for a value that 64 bits cannot hold. Its size is 2^63, so CheckSums refuses it.
const overflowed = math.MinInt64

// Times multiplies a value by a factor.
func Times(value, factor int64) int64 {
	product := value * factor
	if factor != 0 && product/factor != value {
		return overflowed
	}
	return product
}

// Whole drops the decimals of a value.
func Whole(value float64) int64 {
	if math.Abs(value) < 1<<63 {
		return int64(value)
	}
	return overflowed
}

// CheckSums refuses a profile in which some sum of values would wrap around.
func CheckSums(p *table.Profile) error {
	for t, column := range p.Samples.Values {
		if _, fits := table.AddSizes(0, column); !fits {
			return fmt.Errorf("its values of %q add up to 2^63 or more, counting losses by their size, and no total can hold that. "+
				"Check the program that wrote the file, or record in a larger unit", p.SampleTypes[t].Type)
		}
	}
	return nil
}
