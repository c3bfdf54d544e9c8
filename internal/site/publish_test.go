package site

import (
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestPublishingKeepsEarlierVersions(t *testing.T) {
	folder := t.TempDir()
	publish := func(version, content string) ([]byte, error) {
		built, files := t.TempDir(), fstest.MapFS{}
		for _, root := range []string{"", "v/" + version + "/"} {
			files[root+"index.html"] = &fstest.MapFile{Data: []byte(content)}
			files[root+"assets/"+content] = &fstest.MapFile{}
		}
		if err := os.CopyFS(built, files); err != nil {
			t.Fatal(err)
		}
		return exec.Command("bash", "../../scripts/publish.sh", built, folder).CombinedOutput()
	}
	for _, version := range []string{"1", "2", "3", "3"} {
		if output, err := publish(version, "build"+version); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	if output, err := publish("2", "changed"); err == nil || !strings.Contains(string(output), "already published") {
		t.Errorf("changing a version gives %v: %s", err, output)
	}
	published := os.DirFS(folder)
	for name, want := range map[string]string{"index.html": "build3", "v/1/index.html": "build1", "v/2/index.html": "build2"} {
		if got, _ := fs.ReadFile(published, name); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if assets, _ := fs.Glob(published, "assets/*"); !slices.Equal(assets, []string{"assets/build2", "assets/build3"}) {
		t.Errorf("the assets are %q", assets)
	}
}
