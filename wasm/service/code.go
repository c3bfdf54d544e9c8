package service

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"trueflame/core"
	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/tables"
	"trueflame/core/query/units"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// maxSourceSize is above the largest amalgamated sources, such as SQLite's.
const maxSourceSize = 16 << 20

var errNoSelection = errors.New("The selected function has no samples in this view.")

type sourceArgs struct {
	viewArgs
	// File chooses among the files of the selection. If it is none of them, the hottest is taken.
	File string `json:"file"`
}

type sourceResult struct {
	Lines []tables.Line `json:"lines"`
	File  string        `json:"file"`
	// Found is the name of the user's file that Text is from, if there is one.
	Found string   `json:"found,omitempty"`
	Text  []string `json:"text,omitempty"`
}

func source(call *Call, args sourceArgs) (sourceResult, error) {
	var result sourceResult
	err := call.withQuery(args.View, func(q *query.Query) error {
		id, ok := q.Lookup(args.View.Selected)
		if !ok {
			return errNoSelection
		}
		var err error
		result.Lines, err = q.Lines(call.Job, id)
		return err
	})
	if err != nil || len(result.Lines) == 0 {
		return result, err
	}
	chosen := slices.IndexFunc(result.Lines, func(l tables.Line) bool { return l.File == args.File })
	result.File = result.Lines[max(0, chosen)].File
	if file, ok := findSource(call.Workspace, result.File); ok {
		result.Found = file.Name
		result.Text, err = readLines(file)
	}
	return result, err
}

func findSource(w *core.Workspace, path string) (platform.File, bool) {
	files := w.Sources()
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	if i := frames.FindSource(path, names); i >= 0 {
		return files[i], true
	}
	return platform.File{}, false
}

func readLines(file platform.File) ([]string, error) {
	if file.Size > maxSourceSize {
		return nil, fmt.Errorf("%s has %s, and source files are shown only up to %s.", file.Name, units.Format(file.Size, "bytes"), units.Format(maxSourceSize, "bytes"))
	}
	text, err := io.ReadAll(transform.NewReader(file.Section(0, file.Size), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n"), nil
}

type listing struct {
	Function     string        `json:"function"`
	Binary       string        `json:"binary"`
	Note         string        `json:"note,omitempty"`
	Instructions []instruction `json:"instructions"`
}

type instruction struct {
	Address  string `json:"address"`
	Bytes    string `json:"bytes"`
	Text     string `json:"text"`
	Target   string `json:"target,omitempty"`
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int32  `json:"line,omitempty"`
	// Source is the text of the line, given where the line starts or the instruction has samples.
	Source string       `json:"source,omitempty"`
	Heat   *tables.Heat `json:"heat,omitempty"`
}

type assemblyArgs struct {
	viewArgs
	// Listing chooses among the functions into which the selected one was inlined.
	Listing int `json:"listing"`
}

type assemblyResult struct {
	Functions []string `json:"functions"`
	Listing   listing  `json:"listing"`
}

func assembly(call *Call, args assemblyArgs) (assemblyResult, error) {
	var profile query.Source
	var function string
	err := call.withQuery(args.View, func(q *query.Query) error {
		id, ok := q.Lookup(args.View.Selected)
		if !ok {
			return errNoSelection
		}
		if function = q.Frame(id).Function; function == "" {
			return errors.New("Machine code is shown for one function at a time. Group the frames by function or by line.")
		}
		shown, _ := q.Sources()
		profile = shown[0]
		return nil
	})
	if err != nil {
		return assemblyResult{}, err
	}
	// No lock is held here, since reading the binary yields to queries.
	listings, err := call.Workspace.Disassemble(call.Job, core.ProfileID(profile.ID), function)
	if err != nil {
		return assemblyResult{}, err
	}
	if len(listings) == 0 {
		return assemblyResult{}, fmt.Errorf("%s has no machine code of %s.", profile.Name, function)
	}
	var result assemblyResult
	for _, l := range listings {
		result.Functions = append(result.Functions, l.Function)
	}
	chosen := &listings[max(0, min(args.Listing, len(listings)-1))]
	groups := make([][]table.LocationID, len(chosen.Instructions))
	for i := range groups {
		groups[i] = chosen.Instructions[i].Locations
	}
	var heat []tables.Heat
	err = call.withQuery(args.View, func(q *query.Query) (err error) {
		heat, err = q.LocationHeat(call.Job, groups)
		return err
	})
	if err != nil {
		return assemblyResult{}, err
	}
	result.Listing = annotate(call.Workspace, chosen, heat)
	return result, nil
}

func annotate(w *core.Workspace, l *core.Listing, heat []tables.Heat) listing {
	out := listing{Function: l.Function, Binary: l.Binary, Note: l.Note, Instructions: make([]instruction, len(l.Instructions))}
	texts := map[string][]string{}
	for i, in := range l.Instructions {
		row := &out.Instructions[i]
		*row = instruction{
			Address: strconv.FormatUint(in.Address, 16), Bytes: hex.EncodeToString(in.Bytes), Text: in.Text,
			Target: in.Target, Function: in.Function, File: in.File, Line: in.Line,
		}
		if heat[i] != (tables.Heat{}) {
			row.Heat = &heat[i]
		}
		if row.Heat == nil && i > 0 && in.File == l.Instructions[i-1].File && in.Line == l.Instructions[i-1].Line {
			continue
		}
		text, known := texts[in.File]
		if !known {
			if file, ok := findSource(w, in.File); ok {
				text, _ = readLines(file) // the Source panel tells why a file cannot be read
			}
			texts[in.File] = text
		}
		if in.Line > 0 && int(in.Line) <= len(text) {
			row.Source = strings.TrimSpace(text[in.Line-1])
		}
	}
	return out
}
