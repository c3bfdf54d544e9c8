package service

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"

	"trueflame/elf"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

// symbolServer answers from a table of addresses, and fails the test if it is asked for a file:// address.
type symbolServer struct {
	platform.Memory
	t     *testing.T
	files map[string][]byte
}

func (s symbolServer) Fetch(_ context.Context, req platform.Request) (platform.Response, error) {
	if strings.HasPrefix(req.URL, "file:") {
		s.t.Errorf("the page fetched %s", req.URL)
	}
	response := platform.Response{Status: 200, Length: -1, Body: io.NopCloser(bytes.NewReader(s.files[req.URL]))}
	if s.files[req.URL] == nil {
		response.Status = 404
	}
	return response, nil
}

func TestThePageFetchesTheDwzFileButReadsNoFolder(t *testing.T) {
	ids, err := elf.Open(fixture.File(t, "amd64/dwz4"))
	if err != nil {
		t.Fatal(err)
	}
	server := symbolServer{t: t, files: map[string][]byte{
		"http://symbols.test/buildid/" + ids.BuildID + "/debuginfo":    fixture.Bytes(t, "amd64/dwz4"),
		"http://symbols.test/buildid/" + ids.AltBuildID + "/debuginfo": fixture.Bytes(t, "amd64/common4"),
	}}
	for _, dropped := range []string{"amd64/stripped", "amd64/dwz4"} {
		p := newPage(t, server)
		p.call("open", "{}", fixture.File(t, "amd64/cpu.prof"), fixture.File(t, dropped))
		p.want(p.call("debuginfod", `{"servers":"file:///srv/symbols"}`), "A page cannot read file:///srv/symbols")
		reply := p.call("debuginfod", `{"servers":"file:///srv/symbols http://symbols.test"}`)
		p.want(reply, "A page cannot read file:///srv/symbols")
		p.call("open", "{}", reply.Attachments[0].Files...)
		p.want(p.call("top", `{"limit":20}`), `"name":"inner"`)
	}
}
