package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	_ "net/http/pprof"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"trueflame/elf"
	"trueflame/internal/fixture"
)

// bare has one sample at each address, no names, and a [vsyscall] mapping.
func bare(t *testing.T, addresses ...uint64) []byte {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}},
		Mapping: []*profile.Mapping{
			{ID: 1, Limit: 1 << 47, File: "/opt/app"},
			{ID: 2, Start: 0xffffffffff600000, Limit: 0xffffffffff601000, File: "[vsyscall]"},
		},
	}
	for i, address := range addresses {
		l := &profile.Location{ID: uint64(i + 1), Address: address, Mapping: p.Mapping[address>>63]}
		p.Location, p.Sample = append(p.Location, l), append(p.Sample, &profile.Sample{Location: []*profile.Location{l}, Value: []int64{1}})
	}
	return encoded(t, p)
}

// profiler serves a profile and a symbol endpoint as gperftools lays them out, and returns the profile's URL.
func profiler(t *testing.T, data []byte, symbol http.HandlerFunc) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/pprof/heap", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) })
	mux.HandleFunc("/pprof/symbol", symbol)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/pprof/heap"
}

func folded(t *testing.T, args ...string) result {
	t.Helper()
	return trueflame(t, append([]string{"export", "--format", "folded"}, args...)...)
}

func TestGoServer(t *testing.T) {
	data := bare(t, uint64(reflect.ValueOf(strings.Repeat).Pointer()), 0xffffffffff60014c)
	mux := http.NewServeMux()
	mux.Handle("/", http.DefaultServeMux)
	mux.HandleFunc("/debug/pprof/growth", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) })
	server := httptest.NewServer(mux)
	defer server.Close()
	folded(t, server.URL+"/debug/pprof/goroutine").expect(t, 0, "TestGoServer", "")
	trueflame(t, "check", server.URL+"/debug/pprof/profile?seconds=1").expect(t, 0, "profile: pprof profile", "")
	folded(t, server.URL+"/debug/pprof/growth").expect(t, 0, "[vsyscall]+0x14c 1\nstrings.Repeat 1\n", "")
	folded(t, server.URL+"/debug/pprof/nope").expect(t, 2, "", "404 (not found): Unknown profile")
}

func TestGperftoolsFlavour(t *testing.T) {
	addresses := []uint64{0xffffffffff60014c}
	for i := range uint64(1000) {
		addresses = append(addresses, 0x1000+i)
	}
	got := folded(t, profiler(t, bare(t, addresses...), func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method != http.MethodPost || strings.Contains(string(body), "0xffff") {
			http.Error(w, "bad request", http.StatusBadRequest)
			return
		}
		for address := range strings.SplitSeq(string(body), "+") { // the last line has no end
			fmt.Fprintf(w, "\r\n%s\t_ZN5shape4areaEv", address)
		}
	}))
	if got.stderr != "" || got.stdout != "[vsyscall]+0x14c 1\nshape::area() 1000\n" {
		t.Errorf("%+v", got)
	}
}

func TestReferenceSymbolServer(t *testing.T) {
	script := "../../../shared/corpus/cpp-vsyscall/symbol-server.py"
	if _, err := os.Stat(script); err != nil {
		t.Skip("needs the corpus")
	}
	need(t, "python3")
	server := exec.CommandContext(t.Context(), "python3", script, "0")
	stdout, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	got := folded(t, strings.TrimSpace(address))
	got.expect(t, 0, ";main;", "")
	got.expect(t, 0, "vsyscall", "")
}

func TestFailingServers(t *testing.T) {
	for message, handler := range map[string]http.HandlerFunc{
		"404 (not found)": http.NotFound,
		"500 (it failed): no profiler": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "no profiler", http.StatusInternalServerError)
		},
		"timed out": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			<-r.Context().Done()
		},
		"broke off after 10 bytes": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "0x1000\tcut")
		},
	} {
		patience := "1m"
		if message == "timed out" {
			patience = "2s"
		}
		address := profiler(t, bare(t, 0x1000), handler)
		folded(t, "--timeout", patience, address).expect(t, 0, "app+0x1000 1\n", message)
		folded(t, "--timeout", patience, strings.Replace(address, "heap", "symbol?token=secret", 1)).expect(t, 2, "", "/pprof/symbol: ")
	}
	some := profiler(t, bare(t, 0x1000, 0x2000), func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "0x1000 known\n0x2000 ??\n") })
	folded(t, some).expect(t, 0, "app+0x2000 1\nknown 1\n", "named 1 of 2")
}

func TestDebuginfod(t *testing.T) {
	need(t, "debuginfod")
	app := compile(t, buildID)
	cpu := unnamedProfile(t, app)
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	address := probe.Addr().String()
	probe.Close()
	_, port, _ := net.SplitHostPort(address)
	t.Setenv("DEBUGINFOD_URLS", "") // or it would pass misses on
	server := exec.CommandContext(t.Context(), "debuginfod", "-d", ":memory:", "-p", port, "-F", filepath.Dir(app))
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })

	t.Setenv("DEBUGINFOD_URLS", "http://"+address)
	got := folded(t, "--debuginfod", cpu)
	for tries := 0; got.stderr != "" && tries < 300; tries++ { // it answers only once it has scanned the folder
		time.Sleep(200 * time.Millisecond)
		got = folded(t, "--debuginfod", cpu)
	}
	got.expect(t, 0, "hot 7\n", "")
	folded(t, cpu).expect(t, 0, "app+0x", "")
}

func TestDebuginfodIsNotTrusted(t *testing.T) {
	wrong := compile(t, strings.Repeat("ab", 20))
	cpu := unnamedProfile(t, wrong)
	empty := httptest.NewServer(http.NotFoundHandler())
	defer empty.Close()
	liar := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, wrong) }))
	defer liar.Close()
	t.Setenv("DEBUGINFOD_URLS", "")
	folded(t, "--debuginfod", cpu).expect(t, 2, "", "DEBUGINFOD_URLS")
	t.Setenv("DEBUGINFOD_URLS", empty.URL)
	folded(t, "--debuginfod", cpu).expect(t, 0, "app+0x", "nothing for app (build ID "+buildID)
	t.Setenv("DEBUGINFOD_URLS", empty.URL+" "+liar.URL)
	folded(t, "--debuginfod", cpu).expect(t, 0, "app+0x", "app is not used")
}

// symbolFolder lays fixtures out as a debuginfod server does, each as the debug file for an ID.
func symbolFolder(t *testing.T, fixtureOf map[string]string) (folder, address string) {
	folder = filepath.Join(t.TempDir(), "my symbols")
	for id, name := range fixtureOf {
		check(t, os.MkdirAll(filepath.Join(folder, "buildid", id), 0o700))
		write(t, filepath.Join(folder, "buildid", id, "debuginfo"), fixture.Bytes(t, name))
	}
	return folder, (&url.URL{Scheme: "file", Path: filepath.ToSlash(folder)}).String()
}

func TestDebuginfodFetchesTheDwzFile(t *testing.T) {
	const inlined = "main;inlining;outer;inner;sample 2000000\n"
	onDisk := func(name string) string {
		return write(t, filepath.Join(t.TempDir(), name), fixture.Bytes(t, "amd64/"+name))
	}
	cpu, stripped, debug, common := onDisk("cpu.prof"), onDisk("stripped"), onDisk("dwz4"), onDisk("common4")
	ids, err := elf.Open(fixture.File(t, "amd64/dwz4"))
	check(t, err)
	whole, wholeAddress := symbolFolder(t, map[string]string{ids.BuildID: "amd64/dwz4", ids.AltBuildID: "amd64/common4"})
	_, lacking := symbolFolder(t, map[string]string{ids.BuildID: "amd64/dwz4"})
	_, wrong := symbolFolder(t, map[string]string{ids.AltBuildID: "amd64/common5"})
	server := httptest.NewServer(http.FileServer(http.Dir(whole)))
	defer server.Close()

	for name, c := range map[string]struct {
		servers        string
		files          []string
		stdout, stderr string
	}{
		"for a fetched debug file": {server.URL, []string{stripped}, inlined, ""},
		"for a given debug file":   {server.URL, []string{debug}, inlined, ""},
		"from a folder":            {wholeAddress + "/", []string{stripped}, inlined, ""},
		"from localhost":           {strings.Replace(wholeAddress, "//", "//localhost", 1), []string{stripped}, inlined, ""},
		"from the next server":     {lacking + " " + server.URL, []string{stripped}, inlined, ""},
		"past a wrong one":         {wrong + " " + server.URL, []string{debug}, inlined, "lacks the build ID " + ids.AltBuildID},
		"not if it is open":        {server.URL, []string{debug, common}, inlined, "debuginfod was not asked"},
		"in vain":                  {lacking, []string{stripped}, "main;inlining;sample 2000000\n", "chain.debug keeps part of its DWARF in a dwz file"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("DEBUGINFOD_URLS", c.servers)
			folded(t, append([]string{"--debuginfod", cpu}, c.files...)...).expect(t, 0, c.stdout, c.stderr)
		})
	}
}

func TestFileAddressesAreOnlyForLocalSymbolFolders(t *testing.T) {
	cpu := write(t, filepath.Join(t.TempDir(), "cpu.prof"), fixture.Bytes(t, "amd64/cpu.prof"))
	for _, address := range []string{"file://symbols/here", "file:symbols"} {
		t.Setenv("DEBUGINFOD_URLS", address)
		folded(t, "--debuginfod", cpu).expect(t, 2, "", "write its whole path")
	}
	server := httptest.NewServer(http.RedirectHandler("file://"+filepath.ToSlash(cpu), http.StatusFound))
	defer server.Close()
	folded(t, server.URL).expect(t, 2, "", "unsupported protocol")
}
