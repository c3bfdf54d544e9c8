package service

import (
	"cmp"
	"errors"
	"io"

	"trueflame/core/export"
	"trueflame/core/link"
	"trueflame/core/query"
	"trueflame/core/query/tables"
	"trueflame/core/query/views"
	"trueflame/core/share"
	"trueflame/internal/platform"
)

type linkArgs struct {
	viewArgs
	Options link.Options `json:"options"`
}

func makeLink(call *Call, args linkArgs) (link.Link, error) {
	return share.LinkFromScreen(call.Job, call.Workspace, args.View, args.Options, call.service.summed)
}

// summed copies the engine's function table, so that queries can go on while a link is made.
func (s *Service) summed(open []query.Source, view views.View) *tables.Sums {
	s.publishedLock.Lock()
	defer s.publishedLock.Unlock()
	return s.engine.Sums(open, view)
}

type exportArgs struct {
	viewArgs
	Format string `json:"format"`
	// Template is the viewer's, for "html". The request's one file is then the gzipped core.
	Template string `json:"template,omitempty"`
	// Screen is for "svg".
	Screen *export.Screen `json:"screen,omitempty"`
}

type exported struct {
	// Files holds one file.
	Files []platform.File `json:"-" attach:"files"`
}

// exportView streams out of the core's memory: folded text can be ten times the size of its profile.
func exportView(call *Call, args exportArgs) (exported, error) {
	r, w := io.Pipe()
	var file platform.File
	spilled := make(chan error, 1)
	go func() {
		var err error
		file, err = call.Host.Spill(call.Context, args.Format, r)
		r.CloseWithError(err)
		spilled <- err
	}()
	written := writeExport(call, w, args)
	err := cmp.Or(written, <-spilled)
	return exported{Files: []platform.File{file}}, err
}

func writeExport(call *Call, w io.WriteCloser, args exportArgs) error {
	defer w.Close()
	if args.Screen != nil {
		return drawPicture(call, w, args)
	}
	if args.Format != "html" {
		return share.Export(call.Job, w, call.Workspace, args.View, args.Format)
	}
	if len(call.Files) != 1 {
		return errors.New("an HTML export needs the core")
	}
	core := call.Files[0]
	viewer := export.Viewer{Template: args.Template, GzippedCore: make([]byte, core.Size)}
	if _, err := io.ReadFull(core.Section(0, core.Size), viewer.GzippedCore); err != nil {
		return err
	}
	return share.ExportHTML(call.Job, w, call.Workspace, args.View, viewer)
}

// drawPicture borrows the engine, which has the call tree of what is on the screen. Queries wait meanwhile.
func drawPicture(call *Call, w io.Writer, args exportArgs) error {
	s := call.service
	s.publishedLock.Lock()
	defer s.publishedLock.Unlock()
	screen := *args.Screen
	screen.Engine = &s.engine
	return share.Picture(call.Job, w, call.Workspace, args.View, screen)
}
