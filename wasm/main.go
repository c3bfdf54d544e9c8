//go:build js && wasm

// Command wasm is the core as the page's worker runs it. It only carries
// messages and bytes: ui/worker/host.ts is the other half.
package main

import (
	"context"
	"errors"

	"github.com/hack-pad/safejs"

	"trueflame/core"
	"trueflame/internal/platform"
	"trueflame/wasm/service"
)

func main() {
	paceCollector(0)
	service.StudyTypes()
	host := &browserHost{}
	s := service.New(host, page{host})
	// The first core has done all that comes before this line when it is built. See scripts/first/snapshot.mjs.
	host.js = must(safejs.Global().Get("trueflameHost"))
	receive := must(safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
		s.Receive(service.Request{
			ID: must(args[0].Int()), Op: must(args[1].String()), Args: []byte(must(args[2].String())),
			Files: inputsOf(host.js, args[3]),
		})
		return nil
	}))
	cancel := must(safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
		s.Cancel(must(args[0].Int()))
		return nil
	}))
	must(host.js.Call("listen", receive, cancel))
	select {}
}

func inputsOf(host, files safejs.Value) []core.Input {
	inputs := make([]core.Input, must(files.Length()))
	for i := range inputs {
		file := must(files.Index(i))
		inputs[i] = core.Input{
			File:     blobFile(host, must(must(file.Get("name")).String()), must(file.Get("blob"))),
			Key:      must(must(file.Get("key")).String()),
			InFolder: must(must(file.Get("inFolder")).Truthy()),
		}
	}
	return inputs
}

// page sends the service's replies to the main thread.
type page struct{ host *browserHost }

func (p page) Reply(r service.Reply) {
	if r.Err != nil {
		must(p.host.js.Call("fail", r.ID, r.Err.Error(), errors.Is(r.Err, context.Canceled)))
		return
	}
	attachments := make([]any, len(r.Attachments))
	for i, a := range r.Attachments {
		attachments[i] = rawAttachment(a)
	}
	must(p.host.js.Call("reply", r.ID, must(toJS(r.JSON)), attachments))
}

// rawAttachment makes a RawAttachment of ui/worker/host.ts.
func rawAttachment(a service.Attachment) map[string]any {
	if a.ArrayType != "" {
		return map[string]any{"name": a.Name, "type": a.ArrayType, "bytes": must(toJS(a.Bytes))}
	}
	files := make([]any, len(a.Files))
	for i, file := range a.Files {
		blob, _, _ := blobUnder(file.Section(0, file.Size))
		files[i] = map[string]any{"name": file.Name, "blob": blob}
	}
	return map[string]any{"name": a.Name, "files": files}
}

func (p page) Progress(id int, progress platform.Progress) {
	// Waiting hands the thread back to the event loop, and nothing here can fail.
	_, _ = await(p.host.js, "progress", id, progress.Stage, progress.Done, progress.Total)
}
