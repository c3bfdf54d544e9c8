package views

import (
	"encoding/json"
	"testing"
)

// Links keep this text for ever.
func TestStoredViewStillReads(t *testing.T) {
	const stored = `{"profiles":[1,2],"base":[0],"normalize":true,"sampleType":"cpu","granularity":"line",` +
		`"filters":[{"kind":"show-from","pattern":"a","match":"regexp"},{"kind":"hide","pattern":"p","by":"package"},` +
		`{"kind":"label","key":"n","range":{"min":"1","max":"9223372036854775807"}}],"groupBy":"t","showAllocators":true,` +
		`"inverted":true,"alphabetical":true,"search":"s","searchRegexp":true,"selected":"f","box":{"depth":2,"at":0.5},` +
		`"zoom":{"from":0.25,"to":0.75,"depth":2},"tab":"graph","panel":"source","sort":"total","ascending":true}`
	var view View
	if err := json.Unmarshal([]byte(stored), &view); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(view); string(again) != stored {
		t.Errorf("got %s", again)
	}
	if zero, _ := json.Marshal(View{}); string(zero) != "{}" {
		t.Errorf("the zero view is %s", zero)
	}
}
