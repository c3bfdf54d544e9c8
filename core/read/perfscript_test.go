package read

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"trueflame/core/table"
)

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
}

const twoFrames = "\t            1100 leaf (/a)\n\t            1201 main (/a)\n\n"

func TestPerfScriptWithOddThreadsAndIndents(t *testing.T) {
	threads := []string{"#2 porter", " idler", "7", "pool 12 34", "dd", "job: a"}
	indent := regexp.MustCompile(`(?m)^[ \t]+`)
	for _, fields := range []struct{ format, values string }{
		{"%s    12  5.000001:        250 cycles: \n", "1 250"},
		{"%s    12        250 cycles: \n", "1 250"},
		{"%s    12 cycles: \n", "1"},
		{"%s    12 \n", "1"},
	} {
		text, want := "# ========\n# pmu mappings: software = 1\n#\n", []string{}
		for _, name := range threads {
			if strings.Contains(name, ":") && !strings.Contains(fields.format, ":") {
				continue // without an event, the name's own colon would pass for one
			}
			text += fmt.Sprintf(fields.format, name) + twoFrames
			want = append(want, fmt.Sprintf("main;leaf %s thread=%s tid=12", fields.values, strings.TrimSpace(name)))
		}
		for _, changed := range []string{text, strings.ReplaceAll(text, "\t", "        "), indent.ReplaceAllString(text, " "), indent.ReplaceAllString(text, "")} {
			wantLines(t, draw(openProfile(t, changed)), want...)
		}
	}
}

func TestPerfScriptCountsTracepointsWithoutStacks(t *testing.T) {
	p := openProfile(t, "   a 1 [000] 2.5: syscalls:sys_enter_getppid: \n   a 1 [000] 2.6: syscalls:sys_exit_read: 0x340\n"+
		"   a 1 [000] 2.7: kmem:kfree: ptr ffff888000001000 freed\n")
	wantLines(t, draw(p),
		" 1 thread=a tid=1 event=syscalls:sys_enter_getppid",
		" 1 thread=a tid=1 event=syscalls:sys_exit_read",
		" 1 thread=a tid=1 event=kmem:kfree")
	wantNote(t, p, "perf record -g")
}

func TestPerfSumsAnEventOverKindsOfCore(t *testing.T) {
	for _, names := range [][3]string{
		{"cpu_core/cycles/P", "cpu_atom/cycles/P", "cycles:P"},
		{"cpu_core/cycles:u/", "cpu_atom/cycles:u/", "cycles:u"},
		{"armv8_cortex_a72/cycles/", "armv8_cortex_a53/cycles/", "cycles"},
	} {
		var text strings.Builder
		for _, event := range []string{names[0], names[0], names[1], names[1], "faults", "faults", "faults"} {
			text.WriteString("a 1 2.5: 100 " + event + ":\n" + twoFrames)
		}
		p := openProfile(t, text.String())
		if got := p.SampleTypes[p.DefaultType].Type; got != names[2] || totalUnder(p, "") != 400 {
			t.Errorf("the default is %s, with a total of %d", got, totalUnder(p, ""))
		}
	}
}

func TestPerfScriptCutInAnyLine(t *testing.T) {
	for _, sample := range []string{
		"app 12 5.000001: 250 cycles: \n\t            1100 run(int (*)(char))+0x1 (/my (old) app)\n\t            1201 main+0x2 (/a)\n\n",
		"app 12 cycles: \n\t            1100 leaf\n  work.c:12\n\t            1201 main\n  work.c:34\n\n",
		"   app 12 5.000001: 250 cycles:  401100 leaf+0x1 (/bin/app)\n",
	} {
		whole := draw(openProfile(t, strings.Repeat(sample, 3)))
		for n := 1; n < len(sample); n++ {
			restOfLine, _, _ := strings.Cut(sample[n:], "\n")
			if sample[n-1] == '\n' || strings.TrimSpace(restOfLine) == "" {
				continue
			}
			p := openProfile(t, strings.Repeat(sample, 3)+sample[:n])
			wantLines(t, draw(p), whole...)
			if !strings.Contains(strings.Join(p.Notes, ""), "looks cut") {
				t.Errorf("no note after %q", sample[:n])
			}
		}
		p := openProfile(t, strings.TrimSpace(strings.Repeat(sample, 3)))
		wantLines(t, slices.Concat(draw(p), p.Notes), whole...)
	}
	wantRefusal(t, "a 1 6.0: 1 cycles:P:\n\t            1100 le", "truncated")
}

func TestPerfScriptShowsItsUnwinder(t *testing.T) {
	const header = "a 1 2.5: 9 cycles:\n"
	callersAt := func(first int) string {
		text := header
		for i := range 10 {
			text += fmt.Sprintf("\t%16x f%d (/a)\n", first+4*i, i)
		}
		return text
	}
	for text, want := range map[string]table.Unwinder{
		string(fixture("perf-chains.txt")): table.FramePointers,
		string(fixture("perf-nest.txt")):   table.UnwindTables,
		"# event : name = cycles, sample_type = IP|CALLCHAIN|REGS_USER|STACK_USER\n" + header + twoFrames: table.UnwindTables,
		header + "\t1100 leaf (/a)\n\tffffffffffffffff [unknown] ([unknown])\n":                           table.UnwindTables,
		header + "\t1100 get (inlined)\n\t1100 leaf (/a)\n\t1201 main (/a)\n":                             table.FramePointers,
		callersAt(0x1003): table.UnwindTables,
		callersAt(0x1004): table.FramePointers,
	} {
		if got := openProfile(t, text).Producer.Unwinder; got != want {
			t.Errorf("got %d, want %d for\n%.300s", got, want, text)
		}
	}
}

func TestPerfScriptTellsASelfInlinedLeafFromRecursion(t *testing.T) {
	const header, walk, main = "a 1 2.5: cycles:\n", "\t1100 walk (/a)\n", "\t1201 main (/a)\n\n"
	repeated := header + walk + walk + main
	wantLines(t, draw(openProfile(t, repeated)), "main;walk>walk 1 thread=a tid=1")
	wantLines(t, draw(openProfile(t, repeated+header+"\t10f0 walk (/a)\n"+walk+main)),
		"main;walk;walk 1 thread=a tid=1", "main;walk;walk 1 thread=a tid=1")
}

func TestPerfScriptCountsLostRecords(t *testing.T) {
	p := openProfile(t, "a 1 2.4: PERF_RECORD_LOST lost 38\na 1 2.5: 9 cycles:\n"+twoFrames)
	if p.Losses.Records != 38 || p.Samples.Len() != 1 {
		t.Errorf("got %+v and %d samples", p.Losses, p.Samples.Len())
	}
}
