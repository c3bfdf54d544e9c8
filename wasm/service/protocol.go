package service

import (
	"encoding/json"
	"fmt"
	"reflect"

	"trueflame/core/export/palette"
	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/report"
)

//go:generate go run trueflame/internal/typescript ../../ui/core/protocol.ts

// protocol declares every request that the page can make. The types of its arguments
// and of its result are those of its handler, and the page's are generated from them.
func protocol() []handler {
	return []handler{
		// These change what is open, and their results begin with a State.
		onWorkspace("open", open),
		onWorkspace("openLink", openLink),
		onWorkspace("remove", remove),
		onWorkspace("override", override),
		onWorkspace("askNames", askNames),
		onWorkspace("restore", restore),
		onWorkspace("replayJournal", replayJournal),
		onWorkspace("audit", audit),

		// These read files or the network, and leave what is open as it is.
		onWorkspace("source", source),
		onWorkspace("assembly", assembly),
		onWorkspace("export", exportView),
		onWorkspace("link", makeLink),
		onWorkspace("download", download),
		onWorkspace("debuginfod", debuginfod),
		onWorkspace("warmUp", warmUp),
		onWorkspace("rehearse", rehearse),

		// These answer from the last State, also while the next is being made.
		onAssessment("report", wholeReport),
		onAssessment("checks", checks),
		onAssessment("pair", pair),
		onAssessment("trend", drawTrend),
		onQuery("summary", summarize),
		onQuery("flame", flame),
		onQuery("timeline", drawTimeline),
		onQuery("lanes", lanes),
		onQuery("search", searchFrames),
		onQuery("match", match),
		onQuery("table", functionTable),
		onQuery("top", top),
		onQuery("detail", detail),
		onQuery("graph", graph),
		onQuery("labels", labels),
		onQuery("facts", facts),
		onQuery("changes", listChanges),
		onQuery("callTree", callTree),
		onQuery("waits", listWaits),
	}
}

// firstOps are the requests that the first core is asked. scripts/first/visits.mjs has it keep their code.
var firstOps = []string{"download", "open", "openLink", "checks", "summary", "flame", "search", "detail", "table"}

// Signature describes a request.
type Signature struct {
	Op           string
	Args, Result reflect.Type
}

// Signatures lists the requests, for the generator of the page's types.
func Signatures() []Signature {
	var all []Signature
	for _, h := range protocol() {
		all = append(all, h.Signature)
	}
	return all
}

// Constants are the values that the page must share with the core, by their names there.
func Constants() map[string]any {
	return map[string]any{
		"firstOps":        firstOps,
		"findingTitles":   report.Titles,
		"Flag":            map[string]uint8{"inlined": inlinedFlag, "noise": noiseFlag},
		"stringsPerFrame": stringsPerFrame,
		"palettes":        map[string]palette.Palette{"light": palette.Light, "dark": palette.Dark},
		"changeLimits":    palette.ChangeLimits,
		"hueCount":        palette.Hues,
		"Shade": map[string]palette.Shade{
			"dim": palette.Dim, "merged": palette.Merged, "neutral": palette.Neutral, "root": palette.Root,
			"truncated": palette.Truncated, "less": palette.Less, "more": palette.More, "package": palette.Package,
		},
	}
}

type handler struct {
	Signature
	// ownsWorkspace chooses the lane.
	ownsWorkspace bool
	run           func(call *Call, args []byte) (any, error)
}

// onWorkspace declares a request that has the workspace to itself.
func onWorkspace[A, R any](op string, run func(*Call, A) (R, error)) handler {
	h := onAssessment(op, run)
	h.ownsWorkspace = true
	return h
}

// onAssessment declares a request that does not wait for the workspace.
func onAssessment[A, R any](op string, run func(*Call, A) (R, error)) handler {
	return handler{Signature: Signature{op, reflect.TypeFor[A](), reflect.TypeFor[R]()}, run: func(call *Call, encoded []byte) (any, error) {
		var args A
		if err := decodeArgs(op, encoded, &args); err != nil {
			return nil, err
		}
		return run(call, args)
	}}
}

// onQuery declares a request that is answered from the query of the view in its arguments.
func onQuery[A interface{ view() views.View }, R any](op string, run func(*Call, *query.Query, A) (R, error)) handler {
	return onAssessment(op, func(call *Call, args A) (result R, err error) {
		err = call.withQuery(args.view(), func(q *query.Query) error {
			result, err = run(call, q, args)
			return err
		})
		return result, err
	})
}

func decodeArgs(op string, encoded []byte, args any) error {
	if err := json.Unmarshal(encoded, args); err != nil {
		return fmt.Errorf("the %s request cannot be understood: %w", op, err)
	}
	return nil
}

type noArgs struct{}

type viewArgs struct {
	View views.View `json:"view"`
}

func (a viewArgs) view() views.View { return a.View }
