// Neon runs two assembly routines under the CPU profiler. One hides a change of
// the stack pointer from the assembler, so its samples lose their callers.
//
//	neon OUT.pprof
package main

import (
	"log"
	"os"
	"runtime/pprof"
	"slices"
)

func brighten(pixels *byte, n int)
func invert(pixels *byte, n int)

//go:noinline
func decode(image []byte, seed uint32) {
	for i := range image {
		seed = seed*1664525 + 1013904223
		image[i] = byte(seed >> 24)
	}
}

//go:noinline
func filter(image []byte) {
	for range 12 {
		brighten(&image[0], len(image))
	}
	for range 6 {
		invert(&image[0], len(image))
	}
}

//go:noinline
func median(image []byte) byte {
	row := slices.Clone(image[:4096])
	slices.Sort(row)
	return row[len(row)/2]
}

//go:noinline
func thumbnail(seed uint32) byte {
	image := make([]byte, 1<<18)
	decode(image, seed)
	filter(image)
	return median(image)
}

func main() {
	out, err := os.Create(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := pprof.StartCPUProfile(out); err != nil {
		log.Fatal(err)
	}
	for seed := range uint32(2000) {
		thumbnail(seed)
	}
	pprof.StopCPUProfile()
}
