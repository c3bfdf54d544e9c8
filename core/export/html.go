package export

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"strings"
)

// Viewer is the part of the site that an HTML export is made of.
type Viewer struct {
	// Template is the whole page, with a comment in each of its slots for the core and the data.
	Template string
	// GzippedCore is the WebAssembly module.
	GzippedCore []byte
}

// NewViewer compresses the core. The page has a faster way, and fills in a Viewer itself.
func NewViewer(template string, core []byte) (Viewer, error) {
	var gzipped bytes.Buffer
	zipper := gzip.NewWriter(&gzipped)
	_, err := zipper.Write(core)
	err = errors.Join(err, zipper.Close())
	return Viewer{Template: template, GzippedCore: gzipped.Bytes()}, err
}

// HTML writes one page that holds the viewer and a link's fragment. Being
// URL-encoded, a fragment has no character that could end its element.
func HTML(w io.Writer, viewer Viewer, fragment string) error {
	head, rest, hasCore := strings.Cut(viewer.Template, "<!--core-->")
	middle, tail, hasData := strings.Cut(rest, "<!--data-->")
	if !hasCore || !hasData {
		return errors.New("the viewer's template is damaged; reload the page or build trueflame again")
	}
	for _, part := range []string{head, base64.StdEncoding.EncodeToString(viewer.GzippedCore), middle, fragment, tail} {
		if _, err := io.WriteString(w, part); err != nil {
			return err
		}
	}
	return nil
}
