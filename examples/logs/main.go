// Logs summarises made-up web server logs under the CPU profiler.
//
//	logs [-fixed] OUT.pprof
//
// Without -fixed, route compiles its pattern anew for every line.
package main

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
)

const idPattern = `/[0-9]+`

var (
	fixed      = flag.Bool("fixed", false, "compile the pattern once")
	compiledID = regexp.MustCompile(idPattern)
)

type entry struct {
	Path   string  `json:"path"`
	Agent  string  `json:"agent"`
	Millis float64 `json:"ms"`
}

type summary struct {
	Route  string
	Count  int
	Median float64
}

func generate(random *rand.Rand, lines int) []string {
	things := []string{"users", "orders", "carts", "items"}
	out := make([]string, lines)
	for i := range out {
		out[i] = fmt.Sprintf(`{"path":"/%s/%d/%s","agent":"client/%d","ms":%.2f}`,
			things[random.Intn(4)], random.Intn(1e6), things[random.Intn(4)], random.Intn(40), random.ExpFloat64()*30)
	}
	return out
}

func route(path string) string {
	pattern := compiledID
	if !*fixed {
		pattern = regexp.MustCompile(idPattern)
	}
	return pattern.ReplaceAllString(path, "/:id")
}

func mix(hash uint32, c byte) uint32 { return (hash ^ uint32(c)) * 16777619 }

//go:noinline
func visitor(e entry) uint32 {
	hash := uint32(2166136261)
	for range 40 {
		for i := range len(e.Agent) {
			hash = mix(hash, e.Agent[i])
		}
	}
	return hash
}

func parse(lines []string) map[string][]float64 {
	byRoute, visitors := map[string][]float64{}, map[uint32]bool{}
	for _, line := range lines {
		var e entry
		check(json.Unmarshal([]byte(line), &e))
		name := route(e.Path)
		byRoute[name], visitors[visitor(e)] = append(byRoute[name], e.Millis), true
	}
	return byRoute
}

func summarise(byRoute map[string][]float64) []summary {
	var rows []summary
	for name, times := range byRoute {
		slices.Sort(times)
		rows = append(rows, summary{Route: name, Count: len(times), Median: times[len(times)/2]})
	}
	return rows
}

func archive(lines []string) uint32 {
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.DefaultCompression)
	check(err)
	_, err = w.Write([]byte(strings.Join(lines, "\n")))
	check(err)
	check(w.Close())
	return crc32.ChecksumIEEE(packed.Bytes())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	out, err := os.Create(flag.Arg(0))
	check(err)
	check(pprof.StartCPUProfile(out))
	random := rand.New(rand.NewSource(1))
	for range 40 {
		for i, site := range []string{"blog", "api", "shop"} {
			pprof.Do(context.Background(), pprof.Labels("site", site), func(context.Context) {
				lines := generate(random, 6000*(i+1))
				summarise(parse(lines))
				archive(lines)
			})
		}
	}
	pprof.StopCPUProfile()
	check(out.Close())
}
