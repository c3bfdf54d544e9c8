// Package palette holds the colours of frames, for pictures and for the page, whose copy is generated.
// Colour follows the package or, in a comparison, the change. It never carries meaning alone.
package palette

import (
	"hash/fnv"
	"math"
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
)

// Shade indexes the fills of a Palette.
type Shade int

// The shades.
const (
	// Dim is for the frames that a search does not match.
	Dim Shade = iota
	// Merged is for a box that stands for several: narrow ones, or those that a link left out.
	Merged
	Neutral
	Root
	Truncated
	// Less and More each begin a ramp, of blue and of orange, with one shade for each of ChangeLimits.
	Less
	More = Less + Shade(len(ChangeLimits))
	// Package begins a run of Hues shades, in the order in which they are given out. Each is far from those before it.
	Package = More + Shade(len(ChangeLimits))
	// Shades is their number.
	Shades = Package + Hues
)

// Hues is the number of packages that can be told apart.
const Hues = 13

// ChangeLimits are the relative changes at which a box takes each shade of a ramp.
var ChangeLimits = [...]float64{0.01, 0.1, 0.25, 0.5}

// Palette is one theme's colours.
type Palette struct {
	Fills [Shades]string `json:"fills"`
	// GreyInks are for text on the shades before Truncated, and Ink for text on the others.
	GreyInks   [Truncated]string `json:"greyInks"`
	Ink        string            `json:"ink"`
	Background string            `json:"background"`
	// Accent outlines the selection, and Hatch lies over what the audit doubts.
	Accent string `json:"accent"`
	Hatch  string `json:"hatch"`
	// Edge is for the calls of a call graph.
	Edge string `json:"edge"`
	// These are for the text around a picture. A test holds them equal to the page's style sheet.
	Text, Muted, Warn, Bad string `json:"-"`
}

// The themes.
var (
	Light = Palette{
		Fills: [Shades]string{
			"#f0f0ee", "#e6e5e2", "#d8d8d6", "#e0dfdc", "#f6e9bd",
			"#cae1fc", "#a5cdfa", "#81b9f8", "#5da4f6",
			"#fcdeca", "#fac7a5", "#f8b181", "#f69a5d",
			"#f9bb86", "#b3d3ea", "#f9e286", "#9ce3bf", "#faaca3", "#c7b3ea", "#c4e39c", "#9ce1e3", "#faa3cc", "#b3beea", "#f9a886", "#9ce39e", "#e6b3ea",
		},
		GreyInks: [Truncated]string{"#6d6b67", "#5f5c57", "#141312", "#141312"}, Ink: "#141312",
		Background: "#fff", Accent: "#111", Hatch: "rgba(190,20,15,.42)", Edge: "#aeaaa3",
		Text: "#1c1b1a", Muted: "#5f5c57", Warn: "#80500a", Bad: "#ad1f17",
	}
	Dark = Palette{
		Fills: [Shades]string{
			"#2a2c32", "#33363d", "#454952", "#3b3f47", "#cdbb85",
			"#7c92ab", "#6a95c5", "#5a97dd", "#4b9af4",
			"#ab8f7c", "#c58f6a", "#dd8e5a", "#f48f4b",
			"#d79256", "#8eb3cc", "#d7bd56", "#6fbe96", "#e0857b", "#a58ecc", "#9cbe6f", "#6fbcbe", "#e07baa", "#8e9bcc", "#d77d56", "#6fbe71", "#c88ecc",
		},
		GreyInks: [Truncated]string{"#9da0a8", "#abaeb6", "#f4f4f2", "#f4f4f2"}, Ink: "#141312",
		Background: "#17181c", Accent: "#fff", Hatch: "rgba(190,20,15,.42)", Edge: "#666a74",
		Text: "#ececea", Muted: "#abaeb6", Warn: "#f2c261", Bad: "#ffa097",
	}
)

// InkOn returns the colour of text on a shade.
func (p *Palette) InkOn(shade Shade) string {
	if shade < Truncated {
		return p.GreyInks[shade]
	}
	return p.Ink
}

// OfChange is stronger the larger the change is, as a part of the larger side.
func OfChange(w samples.Weight, withinNoise bool) Shade {
	if withinNoise || w.Change() == 0 {
		return Neutral
	}
	ramp := More
	if w.Change() < 0 {
		ramp = Less
	}
	ratio := math.Abs(float64(w.Change())) / float64(max(samples.Abs(w.Value), samples.Abs(w.Base)))
	shade := Neutral
	for step, limit := range ChangeLimits {
		if ratio >= limit {
			shade = ramp + Shade(step)
		}
	}
	return shade
}

// Packages lists the FNV-1a hashes of the packages that have a hue, in the order in which they took one.
// Hashing straight to a hue would often give the two or three that matter the same one.
type Packages []uint32

// OfFrame returns a frame's shade outside a comparison. A package that has no hue yet takes the next.
func (p *Packages) OfFrame(frame *frames.Frame) Shade {
	switch frame.Kind {
	case frames.Named:
		return Package + Shade(p.turnOf(frame.Package)%Hues)
	case frames.Unnamed:
		return Neutral
	case frames.Gap:
		return Merged
	case frames.Truncated:
		return Truncated
	default:
		return Root
	}
}

func (p *Packages) turnOf(name string) int {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	if turn := slices.Index(*p, hash.Sum32()); turn >= 0 {
		return turn
	}
	*p = append(*p, hash.Sum32())
	return len(*p) - 1
}
