package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trueflame/core"
	"trueflame/core/export"
	"trueflame/core/report"
)

func checkCommand(s *session, flags *pflag.FlagSet) func([]string) error {
	asJSON := flags.Bool("json", false, "write the report as JSON")
	s.inputFlags(flags)
	return func(words []string) error {
		if _, err := s.load(words); err != nil {
			return err
		}
		if err := s.workspace.Audit(s.job); err != nil {
			return err
		}
		assessment, err := s.workspace.Assess(s.job)
		if err != nil {
			return err
		}
		r := assessment.Report()
		if len(r.Profiles) == 0 && !slices.ContainsFunc(r.Files, isBinary) {
			return errors.New("none of the files is a profile or a binary")
		}
		if *asJSON {
			err = export.WriteJSON(s.stdout, r, "  ")
		} else {
			err = writeReport(s.stdout, r, assessment)
		}
		if err == nil && r.Alarming() {
			return errAlarm
		}
		return err
	}
}

func isBinary(f report.File) bool { return f.Kind == report.KindBinary }

// reportWriter prints a report for people.
type reportWriter struct {
	*bufio.Writer
	report *report.Report
}

func writeReport(w io.Writer, r *report.Report, assessment *core.Assessment) error {
	out := reportWriter{bufio.NewWriter(w), r}
	for _, p := range r.Profiles {
		out.writeProfile(p)
	}
	for _, f := range r.Files {
		if isBinary(f) {
			out.writeBinary(f)
		}
	}
	for _, f := range r.Findings {
		out.writeFinding(f)
	}
	for _, p := range r.Profiles {
		out.writeTrust(p, assessment.Checks([]core.ProfileID{core.ProfileID(p.ID)}).Trust)
	}
	switch {
	case r.Alarming():
		out.line("FAILED")
	case len(r.Profiles) == 0:
		out.line("OK: no fault was found in Go assembly. Other code is checked only with a profile.")
	default:
		out.line("OK")
	}
	return out.Flush()
}

func (w reportWriter) line(format string, args ...any) {
	fmt.Fprintln(w, export.Printable(fmt.Sprintf(format, args...)))
}

// details prints indented lines, passing over empty ones.
func (w reportWriter) details(lines ...string) {
	for _, line := range lines {
		if line != "" {
			w.line("  %s", line)
		}
	}
}

func (w reportWriter) writeProfile(p report.Profile) {
	w.line("%s: %s profile, %d samples", p.Name, p.Format, p.Samples)
	w.details(p.Notes...)
	for _, m := range w.report.Mappings {
		if m.Profile != p.ID {
			continue
		}
		state := "named"
		switch {
		case m.File != nil && w.report.Files[*m.File].Truncated:
			state = fmt.Sprintf("%s, %s but truncated", w.report.Files[*m.File].Name, m.Verdict)
		case m.File != nil && m.Wanted && m.Verdict.Accepted():
			state = fmt.Sprintf("%s, %s; its debug file would name more", w.report.Files[*m.File].Name, m.Verdict)
		case m.File != nil:
			state = fmt.Sprintf("%s, %s", w.report.Files[*m.File].Name, m.Verdict)
		case m.Wanted && m.BuildID != "":
			state = "needs the file with build ID " + m.BuildID
		case m.Wanted:
			state = "needs its file"
		case m.UnnamedShare > 0:
			state = "has unnamed frames"
		}
		w.line("  %5.1f%%  %s: %s", 100*m.Share, cmp.Or(m.Path, "mapping at "+m.Start), state)
	}
	w.line("")
}

// toneWords stand for the colours of the page's trust bar.
var toneWords = map[report.Tone]string{report.Good: "checked", report.Plain: "not fully checked", report.Warn: "warning", report.Bad: "alarm"}

func (w reportWriter) writeTrust(p report.Profile, t report.Trust) {
	w.line("%s: %s", p.Name, toneWords[t.Tone])
	for _, statement := range t.Statements {
		w.details(statement.Text)
	}
	w.line("")
}

func (w reportWriter) writeBinary(f report.File) {
	verdict := cmp.Or(string(f.Verdict), f.Arch+" binary")
	if f.Overridden {
		verdict += ", overridden: its names are used and may be wrong"
	}
	w.line("%s: %s", f.Name, verdict)
	w.details(f.Summary)
	if !f.Truncated || f.Summary == "" { // a summary says that a file is truncated
		w.details(f.Error)
	}
	if f.Verdict == report.Mismatch && !f.Overridden {
		w.details("It is not used. A mismatch fails the check, even where the right file was given too.")
	}
	for _, e := range f.Evidence {
		w.line("  %-6s  %s: %s", e.Outcome, e.Check, e.Detail)
	}
	w.line("")
}

func (w reportWriter) writeFinding(f report.Finding) {
	heading := fmt.Sprintf("%s: %s", f.Severity, f.Kind)
	if len(f.Functions) > 0 {
		heading += " in " + strings.Join(f.Functions, ", ")
	}
	for _, p := range w.report.Profiles {
		if p.ID == f.Profile {
			heading += fmt.Sprintf(" (%.1f%% of %s)", 100*f.Share, p.Name)
		}
	}
	w.line("%s", heading)
	w.details(f.Message)
	if f.Instruction != "" {
		w.line("    %s  %s", f.Address, f.Instruction)
	}
	w.details(f.Advice)
	w.line("")
}
