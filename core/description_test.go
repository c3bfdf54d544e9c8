package core_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"trueflame/core"
	"trueflame/core/report"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

func tarOf(name string, members ...platform.File) platform.File {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	for _, member := range members {
		must(0, archive.WriteHeader(&tar.Header{Name: member.Name, Size: member.Size}))
		must(io.Copy(archive, member.Section(0, member.Size)))
	}
	must(0, archive.Close())
	return platform.Bytes(name, data.Bytes())
}

// everything spells out all that a user can see of a workspace.
func everything(w *core.Workspace) string {
	job := platform.Background()
	must(0, w.Audit(job))
	a := must(w.Assess(job))
	parts := []any{a.Report(), a.Inventory()}
	for _, id := range w.Profiles() {
		parts = append(parts, a.Checks([]core.ProfileID{id}), must(w.Named(job, id)).Symbols)
	}
	return string(must(json.MarshalIndent(parts, "", " ")))
}

// The description is the whole truth: whatever led to it, and whatever was cached on the way.
func TestARestoredWorkspaceEqualsTheOneThatWasSaved(t *testing.T) {
	profile, right, wrong := builds(t, "amd64")
	other, otherBinary, _ := builds(t, "arm64")
	pool := append(fixtures(t, "amd64", "libapply.so", "stripped", "chain.debug"),
		profile, right, wrong, other, otherBinary, platform.Bytes("empty.pprof", nil), platform.Bytes("main.c", []byte("int main;\n")),
		tarOf("all.tar", profile, wrong, right))
	rapid.Check(t, func(t *rapid.T) {
		job, w := platform.Background(), &core.Workspace{}
		var given []core.Input
		someProfiles := func() []core.ProfileID {
			return slices.DeleteFunc(w.Profiles(), func(core.ProfileID) bool { return rapid.Bool().Draw(t, "skip") })
		}
		for range rapid.IntRange(1, 7).Draw(t, "steps") {
			files := must(w.Assess(job)).Inventory().Files
			before, earlier := everything(w), w
			w = w.Clone()
			switch step := rapid.IntRange(0, 5).Draw(t, "step"); {
			case step == 0:
				w.Remove(someProfiles(), nil)
			case step == 1 && len(files) > 0:
				w.Remove(nil, []core.FileID{rapid.SampledFrom(files).Draw(t, "removed").ID})
			case step == 2 && len(files) > 0:
				_ = w.Override(someProfiles(), rapid.SampledFrom(files).Draw(t, "overridden").ID, true) // it may be no binary
			default:
				first := len(given)
				for _, at := range rapid.SliceOfN(rapid.IntRange(0, len(pool)-1), 1, 3).Draw(t, "drop") {
					given = append(given, core.Input{File: pool[at], Key: fmt.Sprint("k", len(given))})
				}
				must(w.Add(job, given[first:], someProfiles()))
			}
			everything(w)
			if everything(earlier) != before {
				t.Fatal("changing a clone has changed the original")
			}
		}
		restored, lost, err := core.Restore(job, must(w.Save()).Description, given)
		if err != nil || len(lost) > 0 {
			t.Fatal(err, lost)
		}
		if got, want := everything(restored), everything(w); got != want {
			t.Fatalf("restored:\n%s\nsaved:\n%s", got, want)
		}
	})
}

func TestRemovingAFileUndoesIt(t *testing.T) {
	profile, right, wrong := builds(t, "amd64")
	for _, file := range []platform.File{right, wrong, platform.Bytes("main.c", []byte("int main;\n")), tarOf("all.tar", right, wrong)} {
		s := open(t, profile, fixture.File(t, "amd64/libapply.so"))
		before, saved := everything(&s.Workspace), must(s.Save())
		s.add(file)
		added := s.idOf(2)
		_ = s.Override(s.Profiles(), added, true) // it fails for what is no binary
		if everything(&s.Workspace) == before {
			t.Fatalf("%s did nothing", file.Name)
		}
		s.Remove(nil, []core.FileID{added})
		if everything(&s.Workspace) != before || must(s.Save()).Description != saved.Description {
			t.Errorf("%s has left a trace: %s", file.Name, must(s.Save()).Description)
		}
	}
}

func TestMembersOfAnArchiveAreRemovedOneByOne(t *testing.T) {
	profile, right, wrong := builds(t, "amd64")
	s := open(t, tarOf("all.tar", profile, wrong, right))
	s.wantVerdicts(report.Mismatch, report.Verified)
	s.Remove(nil, []core.FileID{s.idOf(3)})
	s.wantVerdicts(report.Mismatch)
	s.Remove(s.Profiles(), []core.FileID{s.idOf(2)})
	if saved := must(s.Save()); saved.Description != "" || len(saved.Keys) > 0 {
		t.Errorf("an empty archive is kept: %+v", saved)
	}
}

type unreadable struct{}

func (unreadable) ReadAt([]byte, int64) (int, error) { return 0, errors.New("it has changed") }

func TestRestoreBringsBackAllButALostFile(t *testing.T) {
	var inputs []core.Input
	for i, file := range fixtures(t, "amd64", "cpu.prof", "cpu.prof", "chain", "libapply.so") {
		inputs = append(inputs, core.Input{File: file, Key: fmt.Sprint("k", i)})
	}
	s := open(t)
	must(s.Add(platform.Background(), inputs, nil))
	inputs[2].ReaderAt = unreadable{}
	w, lost, err := core.Restore(platform.Background(), must(s.Save()).Description, inputs[1:])
	if err != nil || len(lost) != 2 || !strings.HasPrefix(lost[1].Error(), "chain: it could not be brought back") {
		t.Fatal(err, lost)
	}
	r := must(w.Report(platform.Background()))
	if !slices.Equal(w.Profiles(), []core.ProfileID{1}) || r.Files[2].Kind != report.KindRefused || !r.Files[3].Verdict.Accepted() {
		t.Errorf("profiles %v, files %+v", w.Profiles(), r.Files)
	}
	if _, lost, _ := core.Restore(platform.Background(), must(w.Save()).Description, inputs); len(lost) > 0 {
		t.Errorf("the loss is announced twice: %v", lost)
	}
}

// Browsers hold descriptions like this one. If this fails, fix the code.
func TestDescriptionOfFormat2StillOpens(t *testing.T) {
	const stored = `{"version":2,"nextProfile":4,
		"drops":[{"alone":true,"for":[3],"inputs":[{"key":"a","name":"all.tar","size":%d,"removed":["a:2/chain"]},
			{"key":"b","name":"runs/cut.pprof","size":9,"inFolder":true,"refusal":{"reason":"it is cut"}}]}],
		"profiles":[{"id":3,"file":"a:1/cpu.prof","names":{"140689991344396":"served"}}],
		"overrides":[{"profile":3,"file":"a:1/chain"}]}`
	profile, right, wrong := builds(t, "amd64")
	archive := tarOf("all.tar", profile, wrong, right)
	w, lost, err := core.Restore(platform.Background(), fmt.Sprintf(stored, archive.Size), []core.Input{{File: archive, Key: "a"}})
	if err != nil || len(lost) > 0 {
		t.Fatal(err, lost)
	}
	s := &session{T: t, Workspace: *w}
	s.wantVerdicts(report.Mismatch)
	s.wantTrust(3, report.Bad, "used despite a mismatch")
	wantText(t, everything(w), `"served"`, "it is cut")
	for _, bad := range []string{`{"version":3}`, `{`} {
		if _, _, err := core.Restore(platform.Background(), bad, nil); err == nil {
			t.Errorf("%s was restored", bad)
		}
	}
}
