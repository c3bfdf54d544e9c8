package core_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"trueflame/core"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/core/share"
	"trueflame/internal/platform"
)

// storedSession is a file of testdata/storage-v1.
type storedSession struct {
	Session struct{ View views.View }
	Steps   []struct {
		core.JournalStep
		Files []struct {
			Name string
			Blob []byte
		}
	}
	Shown struct {
		Profiles []struct {
			ID   core.ProfileID
			Name string
		}
		Folded string
	}
	Link string
}

func loadStored(t *testing.T, name string) (stored storedSession, steps []core.JournalStep, inputs []core.Input) {
	t.Helper()
	if err := json.Unmarshal(must(os.ReadFile("testdata/storage-v1/"+name+".json")), &stored); err != nil {
		t.Fatal(err)
	}
	for _, step := range stored.Steps {
		for _, file := range step.Files {
			key := fmt.Sprint("k", len(inputs))
			step.Keys = append(step.Keys, key)
			inputs = append(inputs, core.Input{File: platform.Bytes(file.Name, file.Blob), Key: key})
		}
		steps = append(steps, step.JournalStep)
	}
	return stored, steps, inputs
}

func foldedOf(t *testing.T, w *core.Workspace, view views.View) string {
	t.Helper()
	var text strings.Builder
	if err := share.Export(platform.Background(), &text, w, view, "folded"); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func openLink(t *testing.T, address string) (*session, views.View) {
	t.Helper()
	_, fragment, _ := strings.Cut(address, "#")
	params := must(url.ParseQuery(fragment))
	var view views.View
	if params.Has("view") {
		must(0, json.Unmarshal([]byte(params.Get("view")), &view))
	}
	s := &session{T: t}
	must(s.AddLink(platform.Background(), core.Link{Version: params.Get("v"), Data: params.Get("data")}))
	return s, view
}

// Browsers hold sessions like these. If this fails, fix the code: a fixture is never changed or removed.
func TestSessionsOfFormat1StillOpen(t *testing.T) {
	for _, name := range []string{"overridden", "two-profiles", "link-compared", "server-names"} {
		stored, steps, inputs := loadStored(t, name)
		migrated, lost, err := core.FromJournal(platform.Background(), steps, inputs)
		if err != nil || len(lost) > 0 {
			t.Fatal(name, err, lost)
		}
		// What was migrated is stored in the current format when it next changes.
		again, lost, err := core.Restore(platform.Background(), must(migrated.Save()).Description, inputs)
		if err != nil || len(lost) > 0 {
			t.Fatal(name, err, lost)
		}
		for _, w := range []*core.Workspace{migrated, again} {
			if got := foldedOf(t, w, stored.Session.View); got != stored.Shown.Folded {
				t.Errorf("%s shows\n%s\nbut showed\n%s", name, got, stored.Shown.Folded)
			}
			profiles := must(w.Assess(platform.Background())).Inventory().Profiles
			if len(profiles) != len(stored.Shown.Profiles) {
				t.Fatalf("%s has the profiles %+v", name, profiles)
			}
			for i, want := range stored.Shown.Profiles {
				if profiles[i].ID != want.ID || profiles[i].Name != want.Name {
					t.Errorf("%s has %+v, want %+v", name, profiles[i], want)
				}
			}
		}
		linked, view := openLink(t, stored.Link)
		if got := foldedOf(t, &linked.Workspace, view); got != stored.Shown.Folded {
			t.Errorf("the link of %s shows\n%s", name, got)
		}
	}
}

func TestJournalWithALostFileOverridesNoOther(t *testing.T) {
	_, steps, inputs := loadStored(t, "overridden")
	inputs[0].ReaderAt = nil
	w, lost, err := core.FromJournal(platform.Background(), steps, inputs)
	if err != nil || len(lost) != 1 {
		t.Fatal(err, lost)
	}
	if r := must(w.Report(platform.Background())); len(r.Overridden()) > 0 || len(r.Profiles) != 1 {
		t.Errorf("overridden: %q; profiles: %+v", r.Overridden(), r.Profiles)
	}
}

func TestOldLinkVouchesOnlyForItsOwnProfile(t *testing.T) {
	stored, _, _ := loadStored(t, "two-profiles")
	s, _ := openLink(t, stored.Link)
	if !slices.ContainsFunc(s.report().Files, func(f report.File) bool { return f.Name == "chain" }) {
		t.Fatal("the link has lost a file")
	}
	if line := s.line(0); strings.Contains(line, "verified") {
		t.Errorf("the other profile's binary is vouched for: %s", line)
	}
	stored, _, _ = loadStored(t, "overridden")
	s, _ = openLink(t, stored.Link)
	s.wantTrust(0, report.Bad, "chain is used despite a mismatch", "does not say how much")
}
