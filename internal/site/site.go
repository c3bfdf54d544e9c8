// Package site holds the static site that build.sh embeds in the CLI.
package site

import (
	"embed"
	"errors"
	"io/fs"
)

//go:embed all:files
var embedded embed.FS

// Files returns the site, rooted where its index.html lies.
func Files() (fs.FS, error) {
	if _, err := fs.Stat(embedded, "files/index.html"); err != nil {
		return nil, errors.New("this trueflame was built without its page; build it with ./build.sh")
	}
	return fs.Sub(embedded, "files")
}
