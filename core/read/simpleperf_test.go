package read

import (
	"testing"

	"trueflame/core/table"
)

func TestSimpleperfIsKnownByItsFeatures(t *testing.T) {
	data := fixture("perf-chains.data")
	if got := openProfile(t, data).Producer.CallerOffset; got != table.OneByte {
		t.Errorf("perf's callers have the offset %v", got)
	}
	const featureBits, metaInfo = 72, 129
	data[featureBits+metaInfo/8] |= 1 << (metaInfo % 8)
	if got := openProfile(t, data).Producer.CallerOffset; got != table.InsideCall {
		t.Errorf("simpleperf's callers have the offset %v", got)
	}
}
