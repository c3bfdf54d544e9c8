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

	newPart := func(name string) *speedscopeProfile {
		words := append([]string{name + " (" + q.Type.Type + ")"}, scene.Caveats...)
		return &speedscopeProfile{
			Type: "sampled", Name: strings.Join(words, "; "), Unit: speedscopeUnit(q.Type.Unit), Samples: []byte("["), Weights: []int64{},
		}
	}
	shown, base := q.Sources()
	shownPositive := newPart(namesOf(shown))
	shownNegative := newPart(namesOf(shown) + ", negative values")
	basePositive := newPart(namesOf(base) + ", the base")
	baseNegative := newPart(namesOf(base) + ", the base's negative values")
	err = eachStack(job, q, func(stack query.Stack) {
		shownPositive.add(stack.Frames, stack.Weight.Value)
		shownNegative.add(stack.Frames, -stack.Weight.Value)
		basePositive.add(stack.Frames, stack.Weight.Base)
		baseNegative.add(stack.Frames, -stack.Weight.Base)
	})
	if err != nil {
		return err
	}
	for _, part := range []*speedscopeProfile{shownPositive, shownNegative, basePositive, baseNegative} {
		if part == shownPositive || len(part.Weights) > 0 {
			part.Samples = append(part.Samples, ']')
			file.Profiles = append(file.Profiles, part)
		}
	}
	return WriteJSON(w, file, "")
}

// add appends a sample, if its weight is positive.
func (p *speedscopeProfile) add(stack []frames.ID, weight int64) {
	if weight <= 0 {
		return
	}
	if len(p.Weights) > 0 {
		p.Samples = append(p.Samples, ',')
	}
	if len(stack) == 0 {
		stack = []frames.ID{0}
	}
	separator := byte('[')
	for _, id := range stack {
		p.Samples = append(p.Samples, separator)
		p.Samples = strconv.AppendUint(p.Samples, uint64(id), 10)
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
