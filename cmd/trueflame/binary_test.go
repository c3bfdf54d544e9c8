package main

import (
	"debug/elf"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"trueflame/core/link"
	"trueflame/internal/platform"
)

const buildID = "0123456789abcdef0123456789abcdef01234567"

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil || runtime.GOOS != "linux" {
		t.Skipf("needs %s on Linux", program)
	}
}

// compile builds a program called app, with a given build ID, in a new folder.
func compile(t *testing.T, id string) string {
	t.Helper()
	need(t, "gcc")
	app := filepath.Join(t.TempDir(), "app")
	gcc := exec.Command("gcc", "-g", "-no-pie", "-Wl,--build-id=0x"+id, "-x", "c", "-o", app, "-")
	gcc.Stdin = strings.NewReader("int hot(int n) { return n * 3; }\nint main(void) { return 0; }\n")
	if output, err := gcc.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return app
}

// unnamedProfile has 7 samples at the entry of the program's function hot.
func unnamedProfile(t *testing.T, app string) string {
	t.Helper()
	file, err := elf.Open(app)
	check(t, err)
	defer file.Close()
	mapping := &profile.Mapping{ID: 1, File: "/opt/app", BuildID: buildID}
	for _, segment := range file.Progs {
		if page := uint64(os.Getpagesize() - 1); segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 {
			mapping.Start, mapping.Limit, mapping.Offset = segment.Vaddr&^page, (segment.Vaddr+segment.Memsz+page)&^page, segment.Off&^page
		}
	}
	location := &profile.Location{ID: 1, Mapping: mapping}
	symbols, err := file.Symbols()
	check(t, err)
	for _, symbol := range symbols {
		if symbol.Name == "hot" {
			location.Address = symbol.Value
		}
	}
	return write(t, filepath.Join(t.TempDir(), "cpu.pprof"), encoded(t, &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Mapping: []*profile.Mapping{mapping},
		Location: []*profile.Location{location}, Sample: []*profile.Sample{{Location: []*profile.Location{location}, Value: []int64{7}}},
	}))
}

func TestVerdictsSetTheExitStatus(t *testing.T) {
	right, wrong := compile(t, buildID), compile(t, strings.Repeat("ab", 20))
	cpu := unnamedProfile(t, right)
	trueflame(t, "check", cpu, right).expect(t, 0, "app verified", "")
	trueflame(t, "check", filepath.Dir(right), cpu, "--evidence").expect(t, 0, "holds   build-id: Both have", "")
	if brief := trueflame(t, "check", cpu, wrong, wrong, wrong, wrong, wrong); strings.Count(brief.stdout, "\n") > 12 {
		t.Errorf("that is more than a few lines:\n%s", brief.stdout)
	}
	trueflame(t, "check", cpu, wrong, right).expect(t, 1, "Set aside: another app", "")
	trueflame(t, "check", right).expect(t, 0, "OK", "")
	trueflame(t, "check", cpu, wrong).expect(t, 1, "app: mismatch", "")
	trueflame(t, "export", "--format", "folded", cpu, right).expect(t, 0, "hot 7\n", "")
	trueflame(t, "export", "--format", "folded", cpu, wrong).expect(t, 0, "app+0x", "is not used")
}

func TestEveryOutputTellsOfAnOverride(t *testing.T) {
	wrong := compile(t, strings.Repeat("ab", 20))
	cpu := unnamedProfile(t, wrong)
	overridden := func(line string) result {
		return trueflame(t, append(strings.Fields(line), cpu, wrong, "--override", "app")...)
	}
	overridden("check").expect(t, 1, "app is used despite a mismatch", "")
	for _, line := range []string{"top", "top --json", "export --format folded", "export --format speedscope", "export --format svg"} {
		got := overridden(line)
		got.expect(t, 0, "mismatch overridden: names from app may be wrong", "--override")
		got.expect(t, 0, "hot", "")
	}
	p, err := profile.ParseData([]byte(overridden("export --format pprof").stdout))
	if check(t, err); !strings.Contains(fmt.Sprint(p.Comments), "mismatch overridden") {
		t.Errorf("pprof's comments are %q", p.Comments)
	}
	_, fragment, _ := strings.Cut(overridden("link --max-length 900").stdout, "#")
	values, err := url.ParseQuery(fragment)
	check(t, err)
	r, _, err := link.Decode(platform.Background(), values.Get("v"), values.Get("data"))
	if check(t, err); fmt.Sprint(r.Overridden()) != "[app]" {
		t.Errorf("the link's files are %+v", r.Files)
	}
}

func TestGoToolPprofOpensTheExportQuietly(t *testing.T) {
	app := compile(t, buildID)
	for input, want := range map[string]string{unnamedProfile(t, app): "hot", "-": "piped"} {
		out := filepath.Join(t.TempDir(), "out.pb.gz")
		trueflame(t, "export", "--format", "pprof", "-o", out, input, app).expect(t, 0, "", "")
		var messages strings.Builder
		pprof := exec.Command("go", "tool", "pprof", "-top", out)
		pprof.Stderr = &messages
		if top, err := pprof.Output(); err != nil || !strings.Contains(string(top), want) || messages.Len() > 0 {
			t.Errorf("%v\n%s%s", err, top, &messages)
		}
	}
}
