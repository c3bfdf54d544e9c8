package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"trueflame/core/remote"
	"trueflame/internal/platform"
)

// host gives the core temporary files, the network, and the folders that stand in for debuginfod servers.
type host struct {
	platform.Memory
	opened, temporary []*os.File
}

// Spill implements platform.Host.
func (h *host) Spill(_ context.Context, name string, r io.Reader) (platform.File, error) {
	file, err := os.CreateTemp("", "trueflame-")
	if err != nil {
		return platform.File{}, err
	}
	h.opened = append(h.opened, file)
	// Once unlinked it cannot outlive a killed process. Windows refuses that while it is open.
	if os.Remove(file.Name()) != nil {
		h.temporary = append(h.temporary, file)
	}
	size, err := io.Copy(file, r)
	return platform.File{Name: name, Size: size, ReaderAt: file}, err
}

// Fetch implements platform.Host.
func (*host) Fetch(ctx context.Context, req platform.Request) (platform.Response, error) {
	request, err := http.NewRequestWithContext(ctx, req.Method, req.URL, bytes.NewReader(req.Body))
	if err != nil {
		return platform.Response{}, err
	}
	// This is no protocol of the HTTP client, so that no server can redirect to a local file.
	if remote.IsFolder(request.URL) {
		return fetchFile(request.URL)
	}
	request.Header.Set("User-Agent", "trueflame/"+version)
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // the caller closes it
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return platform.Response{}, failure.Err // the caller names the address
	}
	return platform.Response{Status: response.StatusCode, Length: response.ContentLength, Body: response.Body}, nil
}

// fetchFile answers for a file:// address as a server would.
func fetchFile(u *url.URL) (platform.Response, error) {
	name := filepath.FromSlash(u.Path)
	if withDrive := strings.TrimPrefix(name, `\`); filepath.VolumeName(withDrive) != "" { // file:///C:/symbols
		name = withDrive
	}
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return platform.Response{Status: http.StatusNotFound, Body: http.NoBody}, nil
	}
	if err != nil {
		return platform.Response{}, err
	}
	file, err := os.Open(name)
	if err != nil {
		return platform.Response{}, err
	}
	return platform.Response{Status: http.StatusOK, Length: info.Size(), Body: file}, nil
}

func (h *host) close() {
	for _, file := range h.opened {
		file.Close()
	}
	for _, file := range h.temporary {
		os.Remove(file.Name())
	}
}
