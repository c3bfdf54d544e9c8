//go:build js && wasm

package main

import (
	"cmp"
	"io"

	"github.com/hack-pad/safejs"

	"trueflame/core/export"
	"trueflame/core/link"
	"trueflame/core/query/views"
	"trueflame/core/share"
	"trueflame/internal/platform"
	"trueflame/wasm/service"
)

type linkArgs struct{ Version, Data, SampleType string }

// registerShare adds the handlers for exports, links and remote symbols.
func registerShare(s *service.Service) {
	service.Handle(s, "export", exportView)
	service.Handle(s, "link", func(call *service.Call, args struct {
		View    views.View
		Options link.Options
	}) (any, error) {
		return share.Link(call.Job, call.Workspace, args.View, args.Options)
	})
	service.Handle(s, "checkLink", func(call *service.Call, args linkArgs) (any, error) {
		_, _, err := link.Decode(call.Job, args.Version, args.Data)
		return nil, err
	})
	service.Handle(s, "openLink", func(call *service.Call, args linkArgs) (any, error) {
		return share.OpenLink(call.Job, call.Workspace, args.Version, args.Data, args.SampleType)
	})
	registerRemote(s)
}

type exportArgs struct {
	View             views.View
	Format, Template string
}

// exportView streams into a Blob: folded text can be ten times the size of its profile.
func exportView(call *service.Call, args exportArgs) (any, error) {
	r, w := io.Pipe()
	var file platform.File
	spilled := make(chan error, 1)
	go func() {
		var err error
		file, err = call.Host.Spill(call.Context, args.Format, r)
		r.CloseWithError(err)
		spilled <- err
	}()
	err := func() error {
		defer w.Close()
		return writeExport(call, w, args)
	}()
	if err := cmp.Or(err, <-spilled); err != nil {
		return nil, err
	}
	return handOver(file), nil
}

// writeExport takes, for "html", the viewer's template and the gzipped core as the request's file.
func writeExport(call *service.Call, w io.Writer, args exportArgs) error {
	if args.Format != "html" {
		return share.Export(call.Job, w, call.Workspace, args.View, args.Format)
	}
	core := call.Files[0]
	viewer := export.Viewer{Template: args.Template, GzippedCore: make([]byte, core.Size)}
	if _, err := io.ReadFull(core.Section(0, core.Size), viewer.GzippedCore); err != nil {
		return err
	}
	return share.ExportHTML(call.Job, w, call.Workspace, args.View, viewer)
}

// handedFile names, in a reply, a Blob that ui/share/handover.ts has already received.
type handedFile struct {
	Name string `json:"name"`
	Key  int    `json:"key"`
}

var filesHanded int

func handOver(file platform.File) handedFile {
	filesHanded++
	blob, _, _ := blobUnder(file.Section(0, file.Size))
	must(safejs.Global().Call("postMessage", map[string]any{"type": "handOver", "key": filesHanded, "blob": blob}))
	return handedFile{file.Name, filesHanded}
}
