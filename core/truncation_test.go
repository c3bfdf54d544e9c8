package core_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

// cutTo returns a file as a copy would leave it that failed after size bytes.
func cutTo(file platform.File, size int64) platform.File {
	return platform.File{Name: file.Name, Size: size, ReaderAt: file.Section(0, size)}
}

// cutsOf cuts a file at lengths spread evenly, from just past its program headers.
// Go pads a file with up to a page of zeros, whose loss is no loss.
func cutsOf(file platform.File) []platform.File {
	const count, shortest = 24, 900
	longest := file.Size - 1
	if file.Size > 1<<19 {
		longest -= 4096
	}
	cuts := make([]platform.File, count)
	for i := range cuts {
		cuts[i] = cutTo(file, shortest+(longest-shortest)*int64(i)/(count-1))
	}
	return cuts
}

// withoutLastByte cuts a file so that it loses its section headers and nothing else.
func withoutLastByte(file platform.File) platform.File { return cutTo(file, file.Size-1) }

// wantNoBlame checks that truncation is reported for the last file, and held against nothing.
func (s *session) wantNoBlame(cut platform.File) {
	s.Helper()
	r := s.report()
	last := r.Files[len(r.Files)-1]
	wantText(s.T, last.Error, "truncated", fmt.Sprint(cut.Size))
	if !strings.HasPrefix(last.Summary, cut.Name+" is truncated.") {
		s.Errorf("cut to %d bytes: %s", cut.Size, last.Summary)
	}
	for _, file := range r.Files {
		fails := slices.ContainsFunc(file.Evidence, func(e report.Evidence) bool { return e.Outcome == report.Fails })
		if fails || file.Verdict == report.Mismatch || strings.Contains(file.Summary, "Look for") {
			s.Errorf("%s cut to %d bytes: %s is %s: %v", cut.Name, cut.Size, file.Name, file.Verdict, file.Evidence)
		}
	}
	s.wantFindings()
}

func TestTruncatedNativeFilesAreNotBlamed(t *testing.T) {
	// The last file of each set is cut. It must then add no name to those of the others.
	for _, set := range []string{
		"amd64 chain", "fixed-dwarf4 chain", "lld chain", "arm64 chain", "arm chain", "thumb chain",
		"amd64 chain libapply.so", "arm chain libapply.so", "arm64-lld chain libapply.so",
		"amd64 chain.debug", "amd64 stripped chain.debug", "amd64 chain.debug stripped",
		"amd64 linked crc.debug", "amd64 crc.debug linked",
		"amd64 dwz5 common5", "dwp chain chain.dwp", "dwp chain.dwp chain", "dwo4 chain chain.dwo",
	} {
		t.Run(set, func(t *testing.T) {
			words := strings.Fields(set)
			files := fixtures(t, words[0], append([]string{"cpu.prof"}, words[1:]...)...)
			others, last := files[:len(files)-1], files[len(files)-1]
			want := open(t, others...).stacks()
			for _, cut := range cutsOf(last) {
				s := open(t, others...)
				s.add(cut)
				s.wantNoBlame(cut)
				s.wantStacks(want)
			}
		})
	}
}

func TestTruncatedGoBinariesNameAllOrNothing(t *testing.T) {
	for _, release := range []string{"go1.10.5", "go1.15.11", "go1.17.8", "go1.19.9"} {
		t.Run(release, func(t *testing.T) {
			text, _, _ := bytes.Cut(fixture.Bytes(t, release+"/stack.txt"), []byte("#"))
			profile, whole := platform.Bytes("stack.txt", text), fixture.File(t, release+"/gochain.xz")
			all, nothing := open(t, profile, whole).stacks(), open(t, profile).stacks()
			named := 0
			for _, cut := range cutsOf(whole) {
				s := open(t, profile, cut)
				s.wantNoBlame(cut)
				if s.stacks() == all {
					named++
				} else {
					s.wantStacks(nothing)
				}
			}
			if named == 0 {
				t.Error("a function table that is whole was not used")
			}
		})
	}
}

func TestTruncatedFileThatCannotBePlaced(t *testing.T) {
	t.Run("no mapping was recorded", func(t *testing.T) {
		cut := cutTo(fixture.File(t, "amd64/chain"), 0x1100) // inside its code
		s := open(t, fixture.File(t, "amd64/cpu.prof"), cut)
		s.edit(func(p *table.Profile) {
			asProto(p)
			_, m := mappingOf(p, "chain")
			m.Start, m.Limit, m.Offset = 0, 0, 0
		})
		s.wantNoBlame(cut)
		s.wantVerdicts(report.Consistent)
	})
	t.Run("a kernel has lost its symbols", func(t *testing.T) {
		const loaded = 0xffffffff9a000000
		profile := platform.Bytes("stack.txt", fmt.Appendf(nil, "goroutine profile: total 1\n1 @ %#x\n", uint64(loaded+0x45)))
		cut := withoutLastByte(fixture.File(t, "amd64/vmlinux"))
		s := open(t, profile, cut)
		s.edit(func(p *table.Profile) {
			asProto(p)
			p.Mappings = []table.Mapping{{Start: loaded, Limit: ^uint64(0), Path: "[kernel.kallsyms]_text"}}
		})
		s.wantNoBlame(cut)
		s.wantStacks("? 1")
		s.add(fixture.File(t, "amd64/vmlinux"))
		s.wantStacks("schedule 1")
	})
}

// eu-strip leaves a debug file the program headers of its binary, which then point at DWARF.
func TestTruncatedDebugFileIsNotReadAsCode(t *testing.T) {
	for _, name := range []string{"chain", "libapply.so"} {
		data := fixture.Bytes(t, "amd64/"+name)
		headersEnd := 64 + 56*int(binary.LittleEndian.Uint16(data[0x38:])) // e_phnum
		for i := headersEnd; i < len(data); i++ {
			data[i] = 0x55
		}
		cut := platform.Bytes(name, data[:binary.LittleEndian.Uint64(data[0x28:])]) // e_shoff
		open(t, fixture.File(t, "amd64/cpu.prof"), cut).wantNoBlame(cut)
	}
}

func TestTruncatedWrongBuildIsCalledBoth(t *testing.T) {
	for _, folder := range []string{"amd64", "arm64", "arm"} {
		s := open(t, fixture.File(t, folder+"/cpu.prof"), renamed(withoutLastByte(fixture.File(t, folder+"/edited")), "chain"))
		s.wantVerdicts(report.Mismatch)
		wantText(t, s.report().Files[1].Summary, "chain is truncated.", "not the binary that was profiled", "no call instruction precedes", "Look for the build")
	}
}

func TestWholeCopyIsPreferred(t *testing.T) {
	whole := fixture.File(t, "amd64/chain")
	for _, cut := range cutsOf(whole) {
		s := open(t, fixture.File(t, "amd64/cpu.prof"), cut, whole, fixture.File(t, "amd64/libapply.so"))
		s.wantStacks(chainStacks)
		if file := s.report().Mappings[0].File; file == nil || *file != 2 {
			t.Errorf("beside a copy of %d bytes, the whole file is not the first choice", cut.Size)
		}
	}
}

func TestFileThatCannotBeCheckedHasNoSay(t *testing.T) {
	insideCode := func(name string) platform.File { return renamed(cutTo(fixture.File(t, name), 0x1100), "chain") }
	profile, debug := fixture.File(t, "amd64/cpu.prof"), fixture.File(t, "amd64/chain.debug")

	t.Run("it does not displace the right debug file", func(t *testing.T) {
		s := open(t, profile, insideCode("amd64/edited"), debug)
		s.wantVerdicts(report.Consistent, report.Consistent)
		s.wantStacks(open(t, profile, debug).stacks())
	})
	t.Run("it does not vouch for a contradicted debug file", func(t *testing.T) {
		s := open(t, profile, insideCode("amd64/chain"), debug)
		s.sampleAfter(debug, "here", 0, 1) // in padding
		s.wantVerdicts(report.Consistent, report.Mismatch)
		s.wantStacks(unnamedChain)
	})
}
