package read

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// protoOfStack has one sample, given as draw shows it. "?" is a location without a name.
func protoOfStack(stack string) *profile.Profile {
	sample := &profile.Sample{Value: []int64{1}}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Sample: []*profile.Sample{sample}}
	for _, chain := range slices.Backward(strings.Split(stack, ";")) {
		location := &profile.Location{ID: uint64(len(p.Location) + 1), Address: 0x10}
		for _, name := range slices.Backward(strings.Split(chain, ">")) {
			if name != "?" {
				function := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name}
				p.Function, location.Line = append(p.Function, function), append(location.Line, profile.Line{Function: function})
			}
		}
		p.Location, sample.Location = append(p.Location, location), append(sample.Location, location)
	}
	return p
}

func TestDropFramesAreNotedButNotApplied(t *testing.T) {
	const unknown = "pprof may hide some"
	for _, c := range []struct{ stack, drop, keep, note string }{
		{"main;alloc;grow", "alloc", "", `pprof hides "alloc"`},
		{"main>alloc", "alloc", "", `pprof hides "alloc"`},
		{"main;(anonymous namespace)::T::operator()(int)", `.*::T::operator\(\)`, "", "pprof hides"},
		{"main;alloc", "all", "", ""},
		{"main;alloc", "a.*", "alloc", ""},
		{"main;alloc", "", "alloc", ""},
		{"alloc;work", "alloc", "", ""},
		{"main;?", "alloc", "", unknown},
		{"main;_Z5allocv", "alloc", "", unknown},
		{"main;alloc", "(", "", unknown},
		{"main;" + strings.Repeat("a", 1<<20), "(.*b){500}", "", unknown},
	} {
		oracle := protoOfStack(c.stack)
		oracle.DropFrames, oracle.KeepFrames = c.drop, c.keep
		var data bytes.Buffer
		must(0, oracle.WriteUncompressed(&data))
		p := openProfile(t, data.Bytes())
		wantLines(t, draw(p), strings.ReplaceAll(c.stack, "?", "0x10")+" 1")
		wantOnlyNote(t, p, c.note)
		if c.note != unknown {
			before := oracle.String()
			must(0, oracle.RemoveUninteresting())
			if changed := oracle.String() != before; changed != (c.note != "") {
				t.Errorf("%+v: pprof changed the profile: %v", c, changed)
			}
		}
	}
}
