package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"trueflame/core"
	"trueflame/core/remote"
	"trueflame/core/report"
	"trueflame/internal/platform"
)

// session is one run of a command.
type session struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	host           *host
	job            *platform.Job
	workspace      core.Workspace

	overrides  []string
	debuginfod bool
	patience   time.Duration
}

func newSession(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) *session {
	h := &host{}
	return &session{stdin: stdin, stdout: stdout, stderr: stderr, host: h, job: &platform.Job{Context: ctx, Host: h}}
}

// inputFlags declares the flags of every command that reads files.
func (s *session) inputFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.overrides, "override", nil, "use the symbols of this `FILE` although it is a mismatch; the output says so")
	s.remoteFlags(flags)
}

func (s *session) remoteFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&s.debuginfod, "debuginfod", false, "fetch missing files by build ID from the servers in DEBUGINFOD_URLS")
	flags.DurationVar(&s.patience, "timeout", remote.DefaultPatience, "give up on a server that is silent this long, beyond its recording time")
}

// load opens everything that the command line names; what debuginfod gave comes
// last. Any refusal is fatal: a script should not get a result that silently
// lacks one of its inputs.
func (s *session) load(words []string) ([]*argument, error) {
	if len(words) == 0 {
		return nil, errors.New("name a profile; see trueflame --help")
	}
	var args []*argument
	var refused []error
	for _, word := range words {
		arg, err := s.resolve(word)
		if err != nil {
			return nil, err
		}
		added, err := s.workspace.Add(s.job, arg.files)
		if err != nil {
			return nil, err
		}
		arg.profiles = added.Profiles
		args, refused = append(args, arg), append(refused, added.Refused...)
	}
	if last := len(refused) - 1; last >= 0 {
		for _, err := range refused[:last] {
			s.tell("%v", err)
		}
		return nil, refused[last]
	}
	if err := s.applyOverrides(); err != nil {
		return nil, err
	}
	if s.debuginfod {
		found, err := s.findDebugFiles()
		if err != nil {
			return nil, err
		}
		args = append(args, found)
	}
	return args, s.askServers(args)
}

func (s *session) applyOverrides() error {
	for _, name := range s.overrides {
		r, err := s.workspace.Report(s.job)
		if err != nil {
			return err
		}
		isNamed := func(f report.File) bool {
			return f.Kind == report.KindBinary && (path.Clean(f.Name) == path.Clean(filepath.ToSlash(name)) || path.Base(f.Name) == name)
		}
		if !slices.ContainsFunc(r.Files, isNamed) {
			return fmt.Errorf("--override %s: no binary among the inputs has that name; give it as a FILE too", name)
		}
		for i, f := range r.Files {
			if isNamed(f) && !f.Verdict.Accepted() {
				if err := s.workspace.Override(i, true); err != nil {
					return fmt.Errorf("--override %s: %w", name, err)
				}
			}
		}
	}
	return nil
}

// warn tells what a reader of the output could not see in it: files that were not used, and odd input.
func (s *session) warn() error {
	r, err := s.workspace.Report(s.job)
	if err != nil {
		return err
	}
	for _, f := range r.Files {
		switch {
		case f.Overridden:
			s.tell("%s is a mismatch, and is used only because of --override; its names may be wrong", f.Name)
		case f.Verdict == report.Mismatch:
			s.tell("%s is not used: %s", f.Name, f.Summary)
		case f.Error != "":
			s.tell("%s: %s", f.Name, f.Error)
		}
	}
	judged := slices.ContainsFunc(r.Files, func(f report.File) bool { return f.Verdict == report.Unrelated })
	if judged && !slices.ContainsFunc(r.Files, func(f report.File) bool { return f.Verdict != "" && f.Verdict != report.Unrelated }) {
		s.tell("none of the binaries belongs to the profile; trueflame check says why")
	}
	for _, p := range r.Profiles {
		for _, note := range p.Notes {
			s.tell("%s: %s", p.Name, note)
		}
	}
	return nil
}
