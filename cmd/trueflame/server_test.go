package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"
)

func TestServerGivesOnlyWhatWasNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "other", []byte("private"))
	write(t, "folder/inner", []byte("member"))
	session := newSession(t.Context(), nil, io.Discard, io.Discard)
	defer session.host.close()
	args, err := session.gather([]string{write(t, "a b&c%.html", []byte("<script>")), "folder"})
	check(t, err)
	server := newServer(fstest.MapFS{"index.html": {Data: []byte("page")}})
	server.offer(args[0], "profile")
	server.offer(args[1], "binary")
	_, fragment, _ := strings.Cut(server.address("127.0.0.1:1"), "#")
	files, err := url.ParseQuery(fragment)
	check(t, err)
	file := files.Get("profile")

	for _, c := range []struct {
		host, target string
		status       int
		body         string
	}{
		{"127.0.0.1:1", "/", 200, "page"},
		{"localhost:2", "/v/dev/", 200, "page"},
		{"[::1]:1", file, 200, "<script>"},
		{"127.0.0.1:1", files.Get("binary"), 200, "member"},
		{"rebound.test:1", file, 403, ""},
		{"127.0.0.1.rebound.test", "/", 403, ""},
		{"127.0.0.1:1", "http://127.0.0.1:2/", 403, ""},
		{"127.0.0.1:1", strings.Replace(file, server.secret, "guess", 1), 404, ""},
		{"127.0.0.1:1", "/other", 404, ""},
		{"127.0.0.1:1", "/../other", 404, ""},
		{"127.0.0.1:1", file + "/../other", 404, ""},
		{"127.0.0.1:1", "/files/", 404, ""},
	} {
		request, reply := httptest.NewRequest(http.MethodGet, c.target, nil), httptest.NewRecorder()
		request.Host = c.host
		server.ServeHTTP(reply, request)
		if reply.Code != c.status || !strings.Contains(reply.Body.String(), c.body) {
			t.Errorf("%s %s: %d %q", c.host, c.target, reply.Code, reply.Body)
		}
		if c.body == "<script>" && reply.Header().Get("Content-Type") != "application/octet-stream" {
			t.Errorf("a file is served as %s", reply.Header().Get("Content-Type"))
		}
	}
}
