package core

import (
	"errors"
	"fmt"
	"slices"

	"trueflame/core/remote"
	"trueflame/internal/platform"
)

// JournalStep is one request in browser storage of format 1, which kept the
// requests that had made a workspace and not the workspace itself.
type JournalStep struct {
	// Op is "open", "openLink", "override", "applyNames" or "close".
	Op   string      `json:"op"`
	Args JournalArgs `json:"args"`
	// Keys are those of the inputs that an "open" step gave.
	Keys []string `json:"keys"`
}

// JournalArgs holds the arguments of every kind of JournalStep.
type JournalArgs struct {
	Version  string       `json:"version,omitempty"`
	Data     string       `json:"data,omitempty"`
	Profiles []ProfileID  `json:"profiles,omitempty"`
	Names    remote.Names `json:"names,omitempty"`
	// File is an index of the report's files as they were listed at that step.
	File int  `json:"file,omitempty"`
	Use  bool `json:"use,omitempty"`
}

// migration replays a journal.
type migration struct {
	*Workspace
	job    *platform.Job
	inputs map[string]Input
	// inView stands in for the view, which the journal does not have: it is the profiles that came last.
	inView []ProfileID
	// A closed profile's file kept its index, and an override also held for profiles
	// opened after it. So both take effect only at the end.
	closed     []ProfileID
	overridden map[FileID]bool
	lost       []error
}

// FromJournal makes the workspace that a journal led to, with the same profile IDs.
// If lost is not empty, some file could not be read again, and IDs may differ.
func FromJournal(job *platform.Job, steps []JournalStep, inputs []Input) (w *Workspace, lost []error, err error) {
	m := &migration{Workspace: &Workspace{}, job: job, inputs: map[string]Input{}, overridden: map[FileID]bool{}}
	for _, input := range inputs {
		m.inputs[input.Key] = input
	}
	for _, step := range steps {
		if err := m.replay(step); err != nil {
			return nil, nil, err
		}
	}
	for _, f := range m.files() {
		if m.overridden[f.id] {
			err = errors.Join(err, m.Override(m.Profiles(), f.id, true))
		}
	}
	m.Remove(m.closed, nil)
	return m.Workspace, m.lost, err
}

func (m *migration) replay(step JournalStep) error {
	switch {
	case step.Op == "open":
		return m.open(step.Keys)
	case step.Op == "openLink":
		ids, err := m.AddLink(m.job, Link{Version: step.Args.Version, Data: step.Args.Data})
		m.inView = ids
		return err
	case len(m.lost) > 0:
		// The other steps go by numbers, which may have shifted without the lost file.
	case step.Op == "close":
		m.closed = append(m.closed, step.Args.Profiles...)
	case step.Op == "applyNames":
		m.SetNames(step.Args.Profiles, step.Args.Names)
	case step.Op == "override":
		files := m.numberedFiles()
		if at := step.Args.File; at >= 0 && at < len(files) && files[at].binary != nil {
			m.overridden[files[at].id] = step.Args.Use
		}
	default:
		return fmt.Errorf("the record of what was open has an unknown step, %q", step.Op)
	}
	return nil
}

func (m *migration) open(keys []string) error {
	var inputs []Input
	for _, key := range keys {
		input := m.inputs[key]
		if isReadable(input.File) {
			inputs = append(inputs, input)
		} else {
			m.lost = append(m.lost, fmt.Errorf("%s: %s", input.Name, goneReason))
		}
	}
	added, err := m.Add(m.job, inputs, m.inView)
	if len(added.Profiles) > 0 {
		m.inView = nil
	}
	for _, p := range added.Profiles {
		m.inView = append(m.inView, p.ID)
	}
	return err
}

// numberedFiles lists the files as format 1 numbered them, which was without those that Add reports as left out.
func (m *migration) numberedFiles() []openFile {
	return slices.DeleteFunc(m.files(), func(f openFile) bool { return f.isLeftOut(m.inputs[f.id.input()].InFolder) })
}
