package read

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestSumsThatWouldWrapAround(t *testing.T) {
	const half = 1 << 62
	for name, text := range map[string]string{
		"gains":              fmt.Sprintf("a;b %d\na;c %[1]d\n", half),
		"gains and losses":   fmt.Sprintf("a;b %d\na;c -%[1]d\n", half),
		"back above zero":    strings.Repeat(fmt.Sprintf("a;b %d\n", half), 5),
		"in thousandths":     fmt.Sprintf("a;b %d\na;c 0.5\n", half),
		"smallest number":    string(smallProto().bytes(2, message{}.bytes(1, []byte{1}).int(2, 1<<63))),
		"count times period": string(cpuProfile(8, binary.LittleEndian, "", []uint64{half, 0x11})),
		"unsampled":          fmt.Sprintf("heap profile: 1: 1 [0: 0] @ heap_v2/524288\n%d: %[1]d [0: 0] @ 0x11\n", half),
		"mutex":              fmt.Sprintf("--- mutex:\ncycles/second=1000000000\nsampling period=8\n1 %d @ 0x11\n", half),
		"V8 time":            strings.Replace(v8Text, `"endTime": 200`, `"endTime": 1e30`, 1),
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, text, "add up to 2^63 or more") })
	}
	if got := totalUnder(openProfile(t, fmt.Sprintf("a;b %d\na;c %d\n", half, half-1)), ""); got != math.MaxInt64 {
		t.Errorf("the largest sum that fits is %d", got)
	}
}

func TestGoMutexIsScaledOnce(t *testing.T) {
	for _, c := range []struct {
		period             int
		values, name, want string
		note               string
	}{
		{100, "6000 300", "main.f", "main.f 300 3000", ""},
		{100, "62 3", "main.f", "main.f 300 3100", "multiplied by the sampling period, 100"},
		{100, "6002 300", "main.f", "main.f 30000 300100", "Go 1.19"},
		{100, "6002 301", "main.f.gowrap1", "main.f.gowrap1 301 3001", ""}, // the period was changed
		{2, "60 4", "main.f", "main.f 4 30", "taken as already multiplied"},
		{0, "62 3", "main.f", "main.f 3 31", ""}, // profiling was turned off before the file was written
	} {
		p := openProfile(t, fmt.Sprintf("--- mutex:\ncycles/second=2000000000\nsampling period=%d\n%s @ 0x11\n#\t0x10\t%s+0x1\tk.go:2\n", c.period, c.values, c.name))
		wantLines(t, draw(p), c.want)
		wantOnlyNote(t, p, c.note)
	}
}
