package read

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/pprof/profile"

	"trueflame/core/table"
)

const mapsText = `00400000-00401000 r--p 00000000 08:01 12 /srv/my app (deleted)
00401000-00403000 r-xp 00001000 08:01 12 /srv/my app (deleted)
00403000-00404000 r-xs 00003000 08:01 12 /srv/größe.so
7ffc0000-7ffc1000 rw-p 00000000 00:00 0 [stack]
`

// cpuProfile writes each record as a count followed by its addresses.
func cpuProfile(size int, order binary.AppendByteOrder, tail string, records ...[]uint64) []byte {
	words := []uint64{0, 3, 0, 10_000, 0}
	for _, r := range append(records, []uint64{0, 0}) {
		words = append(append(words, r[0], uint64(len(r)-1)), r[1:]...)
	}
	var out []byte
	for _, w := range words {
		if size == 4 {
			out = order.AppendUint32(out, uint32(w))
		} else {
			out = order.AppendUint64(out, w)
		}
	}
	return append(out, tail...)
}

func TestLegacyCPU(t *testing.T) {
	for _, size := range []int{4, 8} {
		for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
			p := openProfile(t, cpuProfile(size, order, mapsText,
				[]uint64{3, 0x401010, 0x401101, 0x403001},
				[]uint64{2, 0x401020, 0x401101, 0x403001},
				[]uint64{1, 0x401030, 0x401030, 0x400801, 0}))
			wantLines(t, draw(p),
				"größe.so+0x3000;my app+0x1100;my app+0x1010 3 30000000", // the shared second frame stays
				"größe.so+0x3000;my app+0x1100;my app+0x1020 2 20000000",
				"0xffffffffffffffff;0x400800;my app+0x1030 1 10000000") // the repeated leaf goes, and zero wraps
			if want := (table.Producer{WordSize: size, BigEndian: order == binary.BigEndian}); p.Producer != want {
				t.Errorf("got %+v, want %+v", p.Producer, want)
			}
			if len(p.Mappings) != 2 || len(p.Regions) != 4 || !slices.Contains(p.Locations.Address, 0x40102f) {
				t.Errorf("got mappings %v, regions %v and addresses %x", p.Mappings, p.Regions, p.Locations.Address)
			}
		}
	}
}

func TestTruncatedLegacyCPU(t *testing.T) {
	whole := cpuProfile(8, binary.LittleEndian, "", []uint64{3, 0x401010, 0x403001})
	for n := 5 * 8; n < len(whole); n++ {
		wantRefusal(t, whole[:n], "truncated")
	}
	for _, cut := range []string{"00401000-00403", "00401000-00403000 r-xp 00001000 08:01 12 /srv/m", "7ffc0000-7ffc1000 rw-p 00000000 00:00 0 [sta"} {
		wantRefusal(t, append(whole, cut...), "middle of its memory map")
	}
	wantRefusal(t, binary.LittleEndian.AppendUint64(whole[:6*8:6*8], 1<<40), "claims to have 1099511627776 frames")
}

const heapRecords = `
     2:  4096 [     5: 10240] @ 0x401011 0x403001
     0:     0 [     1:    64] @ 0x401021 0x0
    -1: -2048 [     0:     0] @ 0x401031
`

// legacySamples are small files of each format that the pprof package reads too.
var legacySamples = map[string]string{
	"heap":             "heap profile: 1: 2048 [6: 10304] @ heapprofile" + heapRecords + "\nMAPPED_LIBRARIES:\n" + mapsText,
	"sampled heap":     "heap profile: 1: 2048 [6: 10304] @ heap_v2/524288" + heapRecords + "MAPPED_LIBRARIES:\n" + mapsText,
	"heap in use only": "heap profile: 1: 2048 [0: 0] @ heap/1048576" + heapRecords,
	"growth":           "heap profile: 1: 2048 [6: 10304] @ growthz" + heapRecords,
	"count":            "goroutine profile: total 3\n2 @ 0x11 0x21\n#\t0x10\tmain.wait+0x1\t/src/a b.go:7\n\n1 @ 0x0\n#\t0x0\n",
	"mutex":            "--- mutex:\ncycles/second=2500000000\nsampling period=5\n1000 3 @ 0x11 0x21\n#\t0x10\tmain.f+0x1\tk.go:2\n",
	"contentionz": "--- contentionz 1 ---\ncycles/second = 3000000000\nsampling period = 100\nms since reset = 5\n  900  2 @ 0x401011\n" +
		"--- Memory map: ---\n  build=/srv\n  00401000-00403000: $build/app (@1000) abc123\n",
	"threadz": "--- threadz 1 ---\n\n--- Thread 7f01 (name: main/1) stack: ---\n  PC: 0x401010: leaf\n  0x401101: main\n" +
		"--- Thread 7f02 (name: other/2) stack: ---\n  [same as previous thread]\n--- Memory map: ---\n" + mapsText,
	"Java heap":       "--- heapz 1 ---\nformat = java\nresolution = bytes\n 4096 2 @ 0x3 0x4\n\n 0x3 a.B.c (B.java:7)\n 0x4 a.B.main (B.java:2)\n",
	"Java contention": "--- contentionz 1 ---\nformat = java\nresolution = microseconds\nsampling period = 10\n 9 2 @ 0x3\n\n 0x3 a.B.c (B.java:7)\n",
	"Java CPU":        strings.Replace(string(cpuProfile(4, binary.LittleEndian, "0x3 a.B.c (B.java:7)\n", []uint64{2, 3})), "\x03\x00\x00\x00\x00", "\x03\x00\x00\x00\x01", 1),
}

func wantSameAsPprof(t *testing.T, data []byte) *table.Profile {
	t.Helper()
	p, oracle := openProfile(t, data), must(profile.ParseData(data))
	got := []string{fmt.Sprint(p.SampleTypes, p.PeriodType, p.Period, p.DurationNanos)}
	var types []table.ValueType
	for _, st := range oracle.SampleType {
		types = append(types, table.ValueType{Type: st.Type, Unit: st.Unit})
	}
	want := []string{fmt.Sprint(types, table.ValueType{Type: oracle.PeriodType.Type, Unit: oracle.PeriodType.Unit}, oracle.Period, oracle.DurationNanos)}
	for s := range table.SampleID(p.Samples.Len()) {
		var values []int64
		for _, column := range p.Samples.Values {
			values = append(values, column[s])
		}
		var addresses []uint64
		for _, id := range p.Samples.Stack(s) {
			addresses = append(addresses, p.Locations.Address[id])
		}
		// The package reads no labels from Go's `#` lines.
		labels := slices.DeleteFunc(slices.Clone(p.LabelsOf(s)), func(l table.Label) bool { return !l.Numeric })
		got = append(got, fmt.Sprint(addresses, values, labels))
	}
	for _, s := range oracle.Sample {
		var addresses []uint64
		for _, l := range s.Location {
			addresses = append(addresses, l.Address)
		}
		want = append(want, fmt.Sprint(addresses, s.Value, oracleLabels(s)))
	}
	wantLines(t, got, want...)
	return p
}

func TestLegacyEqualsPprofPackage(t *testing.T) {
	for name, text := range legacySamples {
		t.Run(name, func(t *testing.T) { wantSameAsPprof(t, []byte(text)) })
	}
	for _, name := range []string{"gperftools.cpu", "gperftools.heap"} {
		t.Run(name, func(t *testing.T) {
			p := wantSameAsPprof(t, fixture(name))
			if p.Producer.Arch != "amd64" || p.Producer.LogicalFrames || totalUnder(p, "work+0x") == 0 {
				t.Errorf("got %+v and %q", p.Producer, draw(p))
			}
		})
	}
}

func TestHeapDeltaKeepsItsSign(t *testing.T) {
	wantLines(t, draw(openProfile(t, "heap profile: -1: -2048 [0: 0] @ heapprofile\n-3: -4096 [-3: -4096] @ 0x40AB11\n2: 2048 [2: 2048] @ 0x21\n")),
		"0x40ab10 -3 -4096 bytes=1365", "0x20 2 2048 bytes=1024")
}

func TestBriefMaps(t *testing.T) {
	got := openProfile(t, legacySamples["contentionz"]).Mappings
	if want := []table.Mapping{{Start: 0x401000, Limit: 0x403000, Offset: 0x1000, Path: "/srv/app", BuildID: "abc123"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

var kept [][]byte

//go:noinline
func allocateAndWait(ready *sync.WaitGroup, done chan struct{}) {
	kept = append(kept, make([]byte, 32<<20))
	ready.Done()
	<-done
}

func TestThisProgramsOwnGoProfiles(t *testing.T) {
	runtime.SetBlockProfileRate(1)
	defer runtime.SetBlockProfileRate(0)
	done := make(chan struct{})
	defer close(done)
	var ready sync.WaitGroup
	ready.Add(1)
	go pprof.Do(context.Background(), pprof.Labels("queue", `a "b", c`), func(context.Context) { allocateAndWait(&ready, done) })
	ready.Wait()
	runtime.GC()
	runtime.GC()

	record := func(kind string, debug int) []byte {
		var out bytes.Buffer
		must(0, pprof.Lookup(kind).WriteTo(&out, debug))
		return out.Bytes()
	}
	for kind, wanted := range map[string]string{"heap": "read.allocateAndWait", "goroutine": `queue=a "b", c`, "block": "sync.(*WaitGroup).Wait"} {
		text := record(kind, 1)
		p := wantSameAsPprof(t, text)
		want := table.Producer{LeafIsCaller: true, LogicalFrames: true, ExactNames: true}
		if totalUnder(p, wanted) == 0 || p.Producer != want {
			t.Errorf("%s: got %+v and no %q in %q", kind, p.Producer, wanted, draw(p))
		}
		bare := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
		if p := openProfile(t, strings.Join(bare, "\n")); p.Producer != want || len(p.Notes) > 0 {
			t.Errorf("%s without its names: got %+v and %q", kind, p.Producer, p.Notes)
		}
		binary := record(kind, 0)
		wantLines(t, spell(openProfile(t, binary)), spellOracle(must(profile.ParseData(binary)))...)
	}
	if dump := openProfile(t, record("goroutine", 2)); totalUnder(dump, "read.allocateAndWait 1 state=") != 1 || len(dump.Notes) > 0 {
		t.Errorf("got %q and %q", draw(dump), dump.Notes)
	}
}

func TestGoNamesKeepToTheirAddresses(t *testing.T) {
	// The leaf is a runtime frame, which Go does not print. An inlined frame's address is next to its caller's.
	p := openProfile(t, "goroutine profile: total 1\n1 @ 0x91 0x12 0x11\n#\t0x11\tsync.Lock+0x2\t\t/a b/m.go:46\n#\t0x10\tmain.f[go.shape.struct { A int }]+0x1\tk.go:23\n")
	wantLines(t, draw(p), "main.f[go.shape.struct { A int }];sync.Lock;0x90 1")
	if f := p.Symbols.Chain(1)[0]; f.Line != 46 || p.Symbols.Functions[f.Function].File != "/a b/m.go" {
		t.Errorf("got %+v of %+v", f, p.Symbols.Functions)
	}
	wantLines(t, draw(openProfile(t, "goroutine profile: total 2\n1 @ 0x11 0x81\n#\t0x10\tmain.f+0x1\tk.go:2\n#\t0x81\n\n1 @ 0x11 0x71\n#\t0x10\tmain.f+0x1\tk.go:2\n")),
		"0x80;main.f 1", "runtime.goexit;main.f 1")
	// Old releases print return addresses as they are.
	wantLines(t, draw(openProfile(t, "goroutine profile: total 1\n1 @ 0x15\n#\t0x15\tmain.f+0x5\tk.go:2\n")), "main.f 1")
}

const jemallocText = "heap_v2/1024\n  t*: 3: 3072 [0: 0]\n  t0: 3: 3072 [0: 0] worker\n" +
	"@ 0x401011 0x403001\n  t*: 3: 3072 [0: 0]\n  t0: 1: 1024 [0: 0]\n  t1: 2: 2048 [0: 0]\n\nMAPPED_LIBRARIES:\n" + mapsText

func TestJemalloc(t *testing.T) {
	wantLines(t, draw(openProfile(t, jemallocText)), "größe.so+0x3000;my app+0x1010 4 4859 bytes=1024") // 3072/(1-1/e)
	if got := totalUnder(openProfile(t, fixture("jemalloc.heap")), "bytes=1048576"); got != 10<<20 {
		t.Errorf("work.c keeps 10 MiB, but got %d bytes", got)
	}
}

func TestTruncatedText(t *testing.T) {
	for _, text := range []string{
		"heap profile: 9: 9 [9: 9] @ heapprofile\n1: 1 [1: 1] @ 0x11\n",
		"heap profile: 1: 1 [1: 1] @ heapprofile\n1: 1 [1: 1] @ 0x11\n2: 2 [",
		"goroutine profile: total 3\n2 @ 0x11\n",
		"goroutine profile: total 2\n2 @ 0x11\n#\t0x10\tmain.wa",
		"--- mutex:\ncycles/second=1\n1000 3",
		"heap profile: 1: 1 [9: 9] @ heapprofile\n1: 1 [1: 1] @ 0x11 0x21",
		"goroutine profile: total 2\n2 @ 0x11 0x21\n#\t0x10\tmain.f+0x1\tk.go:2\n#",
		"heap profile: 0: 0 [0: 0] @ heapprofile\nMAPPED_LIBRARIES:\n" + mapsText[:strings.LastIndex(mapsText, " app")],
		"heap_v2/1\n",
		jemallocText[:strings.Index(jemallocText, "0x403001\n")+9],
		"--- symbol\n0x10 main\n",
	} {
		wantRefusal(t, text, "truncated")
	}
	wantRefusal(t, "goroutine profile: total 2\n2 @ 0x11\n0x21 0x31\n", `line 3 is not a record of this profile: "0x21 0x31"`)
	wantNote(t, openProfile(t, "heap profile: 1: 1 [1: 1] @ heapprofile\n1: 1 [1: 1] @ 0x11\n"), "memory map")
}

func TestSymbolizedFiles(t *testing.T) {
	local := openProfile(t, fixture("gperftools.raw"))
	if got, want := totalUnder(local, "_start;")+totalUnder(local, "in_thread;spin"), totalUnder(openProfile(t, fixture("gperftools.cpu")), "")/1e7; got != want {
		t.Errorf("got %d named samples of %d: %q", got, want, draw(local))
	}
	const symbols = "--- symbol\nbinary=app\n0x0000000000000011 outer--T::operator----add\n0x20 main\n0x30 0000000000000030\n---\n"
	remoteCPU := cpuProfile(8, binary.LittleEndian, "", []uint64{2, 0x11, 0x31, 0x21})
	wantLines(t, draw(openProfile(t, symbols+"--- profile\n"+string(remoteCPU))), "main;0x30;outer>T::operator-->add 2 20000000")
	wantLines(t, draw(openProfile(t, symbols+"--- heap\nheap_v2/1\n t*: 1: 80 [0: 0]\n@ 0x11 0x21\n t*: 1: 80 [0: 0]\n")),
		"main;outer>T::operator-->add 1 80 bytes=80")
}
