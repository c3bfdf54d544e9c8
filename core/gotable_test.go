package core_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"trueflame/core/report"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

// openGochain opens the stack that gochain printed. It returns what the runtime called its frames too.
func openGochain(t *testing.T, recording []byte, program platform.File) (s *session, truth string) {
	t.Helper()
	profile, truth, _ := strings.Cut(string(recording), "# truth")
	return open(t, platform.Bytes("stack.txt", []byte(profile)), program), "# truth" + truth
}

// framesAsTruth draws the first stack as gochain does.
func (s *session) framesAsTruth() string {
	var drawn strings.Builder
	p := s.named()
	for _, location := range p.Samples.Stack(0) {
		for _, frame := range p.Symbols.Chain(location) {
			fmt.Fprintln(&drawn, "# truth", p.Symbols.Functions[frame.Function].Name, frame.Line)
		}
	}
	return drawn.String()
}

func wantTheRuntimesFrames(t *testing.T, recording []byte, program platform.File) {
	t.Helper()
	s, truth := openGochain(t, recording, program)
	got := s.framesAsTruth()
	wantText(t, got, "main.load")
	if got != truth {
		t.Errorf("got\n%s\nthe runtime said\n%s", got, truth)
	}
	if problem := s.report().Files[1].Error; problem != "" {
		t.Error(problem)
	}
	s.wantFindings()
}

func TestGoTablesOfEveryGeneration(t *testing.T) {
	for _, release := range []string{"go1.10.5", "go1.12.17", "go1.15.11", "go1.17.8", "go1.19.9", "go1.27.5/arm64", "go1.27.5/arm"} {
		t.Run(release, func(t *testing.T) {
			wantTheRuntimesFrames(t, fixture.Bytes(t, release+"/stack.txt"), fixture.File(t, release+"/gochain.xz"))
		})
	}
}

func TestGoTablesOfTheCurrentAndNewestRelease(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the program must run here")
	}
	check := func(t *testing.T, program string) {
		t.Helper()
		wantTheRuntimesFrames(t, must(exec.CommandContext(t.Context(), program).CombinedOutput()), fixture.Read(t, program))
	}
	for _, mode := range []string{"exe", "pie"} {
		t.Run("current "+mode, func(t *testing.T) {
			check(t, fixture.BuildGo(t, "gochain", runtime.GOARCH, "-buildmode="+mode, "-ldflags=-s -w"))
		})
		for _, linker := range []string{"internal", "external"} {
			t.Run("newest "+linker+" "+mode, func(t *testing.T) {
				check(t, fixture.BuildNewestGo(t, "gochain", "-buildmode="+mode, "-ldflags=-s -w -linkmode="+linker))
			})
		}
	}
}

// Words of runtime.moduledata in Go 1.27.
const (
	wordMinPC    = 20
	wordText     = 22
	wordRodata   = 42
	wordFuncData = 43
)

// withModuleData returns the 32-bit gochain as a release with another runtime.moduledata might have linked it.
func withModuleData(t *testing.T, change func(words []uint32)) (recording []byte, program platform.File) {
	t.Helper()
	data := fixture.Bytes(t, "go1.27.5/arm/gochain.xz")
	module := data[must(elf.NewFile(bytes.NewReader(data))).Section(".go.module").Offset:]
	words := make([]uint32, 60)
	must(binary.Decode(module, binary.LittleEndian, words))
	change(words)
	must(binary.Encode(module, binary.LittleEndian, words))
	return fixture.Bytes(t, "go1.27.5/arm/stack.txt"), platform.Bytes("gochain", data)
}

func TestGoModuleDataIsReadByEvidence(t *testing.T) {
	for name, change := range map[string]func([]uint32){
		"two more words before all":       func(words []uint32) { copy(words[wordMinPC+2:], words[wordMinPC:]) },
		"one more before the trees":       func(words []uint32) { copy(words[wordRodata+1:], words[wordRodata:]) },
		"the trees where 1.26 has etypes": func(words []uint32) { slices.Reverse(words[38 : wordFuncData+1]) },
	} {
		t.Run(name, func(t *testing.T) {
			recording, program := withModuleData(t, change)
			wantTheRuntimesFrames(t, recording, program)
		})
	}
}

func TestGoModuleDataThatCannotBeValidated(t *testing.T) {
	const node = 16
	for name, change := range map[string]func([]uint32){
		"no trees":          func(words []uint32) { words[wordFuncData] = 0 },
		"trees a node away": func(words []uint32) { words[wordFuncData] += node },
		"other data":        func(words []uint32) { words[wordFuncData] = words[wordRodata] },
	} {
		t.Run(name, func(t *testing.T) {
			recording, program := withModuleData(t, change)
			s, _ := openGochain(t, recording, program)
			got := s.framesAsTruth()
			wantText(t, got, "# truth main.fault 0\n# truth main.main 0\n")
			if strings.Contains(got, "main.load") || strings.Count(got, "main.fault") != 1 {
				t.Errorf("an inlined call has a frame:\n%s", got)
			}
			wantText(t, s.report().Files[1].Error, "too new", "without inlined calls or lines")
			if tone := s.report().Profiles[0].Trust.Tone; tone != report.Warn {
				t.Errorf("the trust bar's tone is %v", tone)
			}
			s.wantFindings()
		})
	}
	t.Run("no text", func(t *testing.T) {
		recording, program := withModuleData(t, func(words []uint32) { words[wordText] += 4 })
		s, _ := openGochain(t, recording, program)
		if got := s.framesAsTruth(); got != "" {
			t.Errorf("frames were named:\n%s", got)
		}
		wantText(t, s.report().Files[1].Error, "too new")
	})
}

func TestRecordedInlinedNamesDoNotRefuteATableWithoutTrees(t *testing.T) {
	whole, _ := openGochain(t, fixture.Bytes(t, "go1.27.5/arm/stack.txt"), fixture.File(t, "go1.27.5/arm/gochain.xz"))
	recorded := *whole.named()
	recorded.Producer.ExactNames = true
	recording, program := withModuleData(t, func(words []uint32) { words[wordFuncData] = 0 })
	s, _ := openGochain(t, recording, program)
	s.Replace(0, &recorded)
	if file := s.report().Files[1]; !file.Verdict.Accepted() {
		t.Error(file.Summary)
	}
}
