//go:build js && wasm

package main

import (
	"bytes"
	"io"

	"trueflame/internal/core/export"
	"trueflame/internal/core/link"
	"trueflame/internal/core/query"
	"trueflame/internal/share"
	"trueflame/wasm/service"
)

type linkArgs struct{ Version, Data, SampleType string }

// registerShare adds the handlers for exports, links and remote symbols.
func registerShare(s *service.Service) {
	service.Handle(s, "export", exportView)
	service.Handle(s, "link", func(call *service.Call, args struct {
		View    query.View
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

// exportView takes, for "html", the viewer's template and the gzipped core as its file.
func exportView(call *service.Call, args struct {
	View             query.View
	Format, Template string
}) (any, error) {
	var out bytes.Buffer
	var err error
	if args.Format == "html" {
		core := call.Files[0]
		viewer := export.Viewer{Template: args.Template, GzippedCore: make([]byte, core.Size)}
		if _, err = io.ReadFull(core.Section(0, core.Size), viewer.GzippedCore); err == nil {
			err = share.ExportHTML(call.Job, &out, call.Workspace, args.View, viewer)
		}
	} else {
		err = share.Export(call.Job, &out, call.Workspace, args.View, args.Format)
	}
	service.Attach(call, "bytes", out.Bytes())
	return nil, err
}
