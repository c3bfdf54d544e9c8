package match

import (
	"strings"
	"testing"
)

// Each case draws the answers in order of address: "." fits, and "x" contradicts.
func TestRule(t *testing.T) {
	fit := func(n int) string { return strings.Repeat(".", n) }
	for name, c := range map[string]struct {
		question question
		answers  string
		rejects  bool
	}{
		"nothing asked":                     {callBefore, "", false},
		"one, and nothing for the file":     {callBefore, "x", true},
		"one of two":                        {callBefore, ".x", false},
		"two of forty":                      {callBefore, "x" + fit(38) + "x", true},
		"two of forty-one":                  {callBefore, "x" + fit(39) + "x", false},
		"many, scattered over a large file": {callBefore, strings.Repeat("x"+fit(50), 40), false},
		"three of five neighbours":          {instructionStart, fit(1000) + "x.x.x" + fit(1000), true},
		"three of six neighbours":           {instructionStart, fit(1000) + "x.x..x" + fit(1000), false},
		"loose, side by side":               {callTarget, fit(100) + "xxxxx", false},
		"loose, only two":                   {callTarget, "xx", false},
		"loose, a quarter":                  {callTarget, "xxx" + fit(9), false},
		"loose, over a quarter":             {callTarget, "xxx" + fit(8), true},
	} {
		var counted tally
		for i, answer := range c.answers {
			counted.add(c.question, uint64(i), answer == '.')
		}
		if got := counted.rejects(); got != c.rejects {
			t.Errorf("%s: rejects is %v", name, got)
		}
	}
}

func TestContradictionsOfDifferentKindsAddUp(t *testing.T) {
	var counted tally
	for addr := range uint64(20) {
		counted.add(callBefore, addr, addr != 0)
	}
	if counted.rejects() {
		t.Error("one caller rejected the file")
	}
	counted.add(instructionStart, 100, false)
	if !counted.rejects() {
		t.Error("a caller and a leaf did not reject the file")
	}
}
