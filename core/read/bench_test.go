package read

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/pprof/profile"

	"trueflame/internal/platform"
)

// benchmark times Open, and beside it the pprof package where that reads the format.
func benchmark(b *testing.B, data []byte) {
	run := func(name string, parse func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				must(0, parse())
			}
		})
	}
	run("trueflame", func() error { return must(Open(platform.Background(), platform.Bytes("input", data)))[0].Err })
	if _, err := profile.ParseData(data); err == nil {
		run("pprof", func() error { _, err := profile.ParseData(data); return err })
	}
}

// benchmarkStacks returns 20,000 stacks of 30 addresses out of 10,000.
func benchmarkStacks() [][]uint64 {
	rng := rand.New(rand.NewPCG(1, 2))
	stacks := make([][]uint64, 20_000)
	for s := range stacks {
		for range 30 {
			stacks[s] = append(stacks[s], 0x401000+rng.Uint64N(10_000))
		}
	}
	return stacks
}

// benchmarkText writes each stack between two fixed pieces of text.
func benchmarkText(b *testing.B, header, before, frame, after string) {
	text := bytes.NewBufferString(header)
	for _, stack := range benchmarkStacks() {
		text.WriteString(before)
		for _, address := range stack {
			fmt.Fprintf(text, frame, address)
		}
		text.WriteString(after)
	}
	benchmark(b, text.Bytes())
}

func BenchmarkProto(b *testing.B) { benchmark(b, largeProto(200_000, 20_000)) }

func BenchmarkLegacyCPU(b *testing.B) {
	benchmark(b, cpuProfile(8, binary.LittleEndian, mapsText, benchmarkStacks()...))
}

func BenchmarkLegacyHeap(b *testing.B) {
	benchmarkText(b, "heap profile: 1: 1 [1: 1] @ heap_v2/524288\n", "1: 64 [1: 64] @", " %#x", "\n")
}

func BenchmarkFolded(b *testing.B) {
	benchmarkText(b, "", "main", ";service::Handler::method%x", " 1\n")
}

func BenchmarkPerfScript(b *testing.B) {
	benchmarkText(b, "", "app 12/13 [001] 5.000001: 250 cycles:\n", "\t%16x method%[1]x+0x1a (/usr/bin/app)\n", "\n")
}
