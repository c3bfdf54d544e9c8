package read

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"trueflame/core/table"
)

// located draws samples by address, which both of perf's formats have.
func located(p *table.Profile) []string {
	bare := *p
	bare.Symbols = table.Symbols{ChainEnd: make([]uint32, p.Locations.Len())}
	return append(draw(&bare), fmt.Sprint(p.SampleTypes, p.DefaultType))
}

func TestPerfDataAgreesWithPerfScript(t *testing.T) {
	for _, name := range []string{"chains", "flat", "events", "zstd", "pipe"} {
		t.Run(name, func(t *testing.T) {
			data, script := openProfile(t, fixture("perf-"+name+".data")), openProfile(t, fixture("perf-"+name+".txt"))
			wantLines(t, located(data), located(script)...)
			if data.Producer.Arch != "amd64" || data.Mappings[0].Path != "/tmp/work/work" || totalUnder(script, "spin") == 0 {
				t.Errorf("got %+v and mappings %v", data.Producer, data.Mappings)
			}
		})
	}
}

func TestPerfDataBuildIDs(t *testing.T) {
	inTable, inRecord := openProfile(t, fixture("perf-chains.data")).Mappings[0], openProfile(t, fixture("perf-zstd.data")).Mappings[0]
	if printed := openProfile(t, fixture("perf-zstd.txt")).Mappings[0]; len(printed.BuildID) != 40 || inTable.BuildID != printed.BuildID || inRecord != printed {
		t.Errorf("got %v and %v, but perf prints %v", inTable, inRecord, printed)
	}
}

func TestPerfGroupGivesEachCounterItsRise(t *testing.T) {
	data, script := openProfile(t, fixture("perf-group.data")), openProfile(t, fixture("perf-group.txt"))
	for column := 1; column < 3; column++ {
		data.DefaultType, script.DefaultType = column, column
		if got, want := totalUnder(data, ""), totalUnder(script, ""); got != want {
			t.Errorf("%v: got %d, want %d", data.SampleTypes[column], got, want)
		}
	}
}

func TestPerfDataSaysWhatItLacks(t *testing.T) {
	dwarf := openProfile(t, fixture("perf-dwarf.data"))
	wantNote(t, dwarf, "not unwound")
	if got, want := totalUnder(dwarf, ""), totalUnder(openProfile(t, fixture("perf-dwarf.txt")), ""); got != want {
		t.Errorf("got a total of %d, want %d", got, want)
	}
	wantNote(t, openProfile(t, fixture("perf-flat.data")), "perf record -g")
}

func TestTruncatedPerfData(t *testing.T) {
	whole := fixture("perf-chains.data")
	for _, n := range []int{20, 200, len(whole) / 2} {
		wantRefusal(t, whole[:n], "truncated")
	}
	killed := slices.Clone(whole)
	clear(killed[48:56])
	wantRefusal(t, killed, "was killed")
	pipe := fixture("perf-pipe.data")
	wantRefusal(t, pipe[:len(pipe)-3], "middle of a record")
}

// perfPipe writes a pipe-mode file with one event, whose samples have an address, a thread and a time.
type perfPipe []byte

func newPerfPipe() perfPipe {
	const attrSize, fields, sampleIDAll = 48, 7, 1 << 18
	return perfPipe(binary.LittleEndian.AppendUint64([]byte("PERFILE2"), 16)).record(64, 0, attrSize<<32|1, 0, 10, fields, 0, sampleIDAll)
}

func (p perfPipe) record(kind, misc uint64, words ...uint64) perfPipe {
	for _, w := range append([]uint64{kind | misc<<32 | uint64(8+8*len(words))<<48}, words...) {
		p = binary.LittleEndian.AppendUint64(p, w)
	}
	return p
}

func (p perfPipe) mmap(time, pid, start, length uint64, name byte) perfPipe {
	return p.record(1, 0, pid<<32|pid, start, length, 0, uint64(name), pid, time)
}

func (p perfPipe) sample(time, pid, address uint64) perfPipe {
	return p.record(9, 0, address, pid<<32|pid, time)
}

func TestPerfDataFollowsProcessesInOrderOfTime(t *testing.T) {
	const fork, comm, exec, round = 7, 3, 1 << 13, 68
	p := openProfile(t, []byte(newPerfPipe().
		sample(2, 1, 0x1100).record(round, 0).
		mmap(1, 1, 0x1000, 0x3000, 'a'). // older than the sample before it
		record(fork, 0, 1<<32|2, 1<<32|2, 3, 2, 3).
		mmap(4, 1, 0x2000, 0x1000, 'b').
		sample(5, 1, 0x2100).sample(6, 1, 0x3100).sample(7, 2, 0x2100).
		record(comm, exec, 2<<32|2, 'x', 2, 8).
		sample(9, 2, 0x2100)))
	wantLines(t, draw(p),
		"a+0x100 1 10 pid=1 tid=1",
		"b+0x100 1 10 pid=1 tid=1",
		"a+0x2100 1 10 pid=1 tid=1",
		"a+0x1100 1 10 pid=2 tid=2",
		"0x2100 1 10 thread=x pid=2 tid=2")
}

const perfScriptText = `Web Content 12/13 [001] 5.000001:     250 cycles:P: 
	ffffffff81000010 do_fault+0x10 ([kernel.kallsyms])
	            1100 get (inlined)
	            1100 T::run(int (*)(char)) const+0x1a (/opt/my (old) app (deleted))
	            2201 [unknown] (/lib/libc.so.6)
	              31 [unknown] ([unknown])

cc1 14/14 [000] 5.000002:     300 cycles:P: 

`

func TestPerfScript(t *testing.T) {
	p := openProfile(t, perfScriptText)
	wantLines(t, draw(p),
		"0x30;libc.so.6+0x2200;T::run(int (*)(char)) const>get;do_fault 1 250 thread=Web Content pid=12 tid=13",
		" 1 300 thread=cc1 pid=14 tid=14")
	wantLines(t, draw(openProfile(t, strings.Replace(perfScriptText, "(inlined)\n", "(inlined)\nWarning: no symbols\n", 1))), draw(p)...)
	if got := p.Placeholder(1); got != "my (old) app+0x1100" {
		t.Errorf("the interrupted frame is at %s", got)
	}
}

func TestPerfScriptWithOtherFields(t *testing.T) {
	const frames = "\t            1100 leaf\n\t            1201 main\n\n"
	for text, want := range map[string][]string{
		"java 7 cpu-clock: \n" + frames + "java 7 cpu-clock: \n" + frames:      {"main;leaf 1 thread=java tid=7", "main;leaf 1 thread=java tid=7"},
		"\n" + frames + "\n" + frames:                                          {"main;leaf 1", "main;leaf 1"},
		"a 1 [000] 2.5: sched:sched_switch: prev_comm=a prev_pid=1\n" + frames: {"main;leaf 1 thread=a tid=1"},
		"      dd 7 2.5: 9 cycles:  401100 leaf+0x1 (/bin/dd)\n      dd 7 2.6: 8 cycles:  401200 main (/bin/dd)\n": {
			"leaf 1 9 thread=dd tid=7", "main 1 8 thread=dd tid=7",
		},
		"      dd 7 2.5:  401100 leaf+0x1 (/bin/dd)\n": {"leaf 1 thread=dd tid=7"},
	} {
		wantLines(t, draw(openProfile(t, text)), want...)
	}
	p := openProfile(t, "a 1 2.5: 9 cycles: \n\t            1100 leaf (/a)\n  work.c:12\n")
	if f := p.Symbols.Chain(0)[0]; f.Line != 12 || p.Symbols.Functions[f.Function].File != "work.c" {
		t.Errorf("got %+v of %+v", f, p.Symbols.Functions)
	}
	wantRefusal(t, perfScriptText+"a 1 6.0: 1 cycles:P:\n\t            1100 le", "truncated")
	wantRefusal(t, "a 1 6.0: 1 cycles:P:\n", "no stacks")
}
