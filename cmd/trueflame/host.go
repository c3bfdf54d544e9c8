package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"

	"trueflame/internal/platform"
)

// host gives the core temporary files and the network.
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
	request.Header.Set("User-Agent", "trueflame/"+version)
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // the caller closes it
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return platform.Response{}, failure.Err // the caller names the address
	}
	return platform.Response{Status: response.StatusCode, Length: response.ContentLength, Body: response.Body}, nil
}

func (h *host) close() {
	for _, file := range h.opened {
		file.Close()
	}
	for _, file := range h.temporary {
		os.Remove(file.Name())
	}
}
