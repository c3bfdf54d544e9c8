package export

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/internal/platform"
)

type speedscopeFile struct {
	Schema   string `json:"$schema"`
	Name     string `json:"name"`
	Exporter string `json:"exporter"`
	Shared   struct {
		Frames []speedscopeFrame `json:"frames"`
	} `json:"shared"`
	Profiles []*speedscopeProfile `json:"profiles"`
}

type speedscopeFrame struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
}

type speedscopeProfile struct {
	Type       string `json:"type"`
	Name       string `json:"name"`
	Unit       string `json:"unit"`
	StartValue int64  `json:"startValue"`
	EndValue   int64  `json:"endValue"`
	// Samples is built as text, so that a sample costs no allocation.
	Samples json.RawMessage `json:"samples"`
	Weights []int64         `json:"weights"`
}

// Speedscope writes speedscope's own format. That has no negative weights and
// no comparisons, so a base and any negative values become profiles of their own.
func Speedscope(job *platform.Job, w io.Writer, scene Scene) error {
	q, err := query.New(job, scene.Sources, scene.View)
	if err != nil {
		return err
	}
	file := speedscopeFile{Schema: "https://www.speedscope.app/file-format-schema.json", Name: title(q), Exporter: "trueflame"}
	// A frame's index is its FrameID. The first, the root, is in no stack and stands for an empty one.
	file.Shared.Frames = []speedscopeFrame{{Name: noStack}}
	for id := 1; id < q.Frames(); id++ {
		frame := q.Frame(frames.ID(id))
		file.Shared.Frames = append(file.Shared.Frames, speedscopeFrame{Name: frame.Name, File: frame.File})
	}

	shown, base := q.Sources()
	var parts [4]*speedscopeProfile
	for i, name := range []string{namesOf(shown), namesOf(shown) + ", negative values", namesOf(base) + ", the base", namesOf(base) + ", the base's negative values"} {
		name = strings.Join(append([]string{name + " (" + q.Type.Type + ")"}, scene.Caveats...), "; ")
		parts[i] = &speedscopeProfile{Type: "sampled", Name: name, Unit: speedscopeUnit(q.Type.Unit), Samples: []byte("["), Weights: []int64{}}
	}
	err = eachStack(job, q, func(stack query.Stack) {
		for i, weight := range [4]int64{stack.Weight.Value, -stack.Weight.Value, stack.Weight.Base, -stack.Weight.Base} {
			if weight > 0 {
				parts[i].add(stack.Frames, weight)
			}
		}
	})
	if err != nil {
		return err
	}
	for i, part := range parts {
		if i == 0 || len(part.Weights) > 0 {
			part.Samples = append(part.Samples, ']')
			file.Profiles = append(file.Profiles, part)
		}
	}
	return WriteJSON(w, file, "")
}

func (p *speedscopeProfile) add(stack []frames.ID, weight int64) {
	if len(p.Weights) > 0 {
		p.Samples = append(p.Samples, ',')
	}
	if len(stack) == 0 {
		stack = []frames.ID{0}
	}
	separator := byte('[')
	for _, id := range stack {
		p.Samples = strconv.AppendUint(append(p.Samples, separator), uint64(id), 10)
		separator = ','
	}
	p.Samples = append(p.Samples, ']')
	p.Weights = append(p.Weights, weight)
	p.EndValue += weight
}

func speedscopeUnit(unit string) string {
	switch unit {
	case "nanoseconds", "microseconds", "milliseconds", "seconds", "bytes":
		return unit
	default:
		return "none"
	}
}
