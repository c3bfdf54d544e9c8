package trees

import "trueflame/core/query/samples"

// amounts holds the magnitudes of weights, apart by side and sign. Samples of
// +5 and -3 add up to the weight 2, but their box is 8 wide.
type amounts [4]int64

// The bits of an index into amounts. Index 0 is for positive weights of the profiles shown.
const (
	negativeBit = 1
	baseBit     = 2
)

func (a *amounts) addRow(row *samples.Row) {
	var index uint8
	if row.Weight < 0 {
		index = negativeBit
	}
	if row.Base {
		index |= baseBit
	}
	a[index&3] += samples.Abs(row.Weight) // the mask spares a bounds check
}

func (a *amounts) add(b *amounts) {
	a[0], a[1], a[2], a[3] = a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]
}

func (a *amounts) weight() samples.Weight {
	return samples.Weight{Value: a[0] - a[negativeBit], Base: a[baseBit] - a[baseBit|negativeBit]}
}

// width adds both sides and signs, so that nothing that vanished or shrank is lost from sight.
func (a *amounts) width(baseScale float64) float64 {
	return float64(a[0]+a[negativeBit]) + float64(a[baseBit]+a[baseBit|negativeBit])*baseScale
}
