package service

import (
	"bytes"

	"github.com/google/pprof/profile"

	"trueflame/internal/core"
	"trueflame/internal/platform"
)

// WarmUp takes a tiny profile all the way to a flame graph. Browsers compile
// each wasm function when it is first called, and encoding/json studies each
// type when it first meets it; this has both done while the user is still choosing files.
func WarmUp() error {
	function := &profile.Function{ID: 1, Name: "a/b.F", Filename: "f.go"}
	mapping := &profile.Mapping{ID: 1, Start: 0x1000, Limit: 0x2000, File: "app"}
	location := &profile.Location{ID: 1, Mapping: mapping, Address: 0x1000, Line: []profile.Line{{Function: function}}}
	sample := &profile.Sample{Location: []*profile.Location{location}, Value: []int64{1}, Label: map[string][]string{"k": {"v"}}}
	p := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}, Sample: []*profile.Sample{sample},
		Mapping: []*profile.Mapping{mapping}, Location: []*profile.Location{location}, Function: []*profile.Function{function},
	}
	var encoded bytes.Buffer
	if err := p.WriteUncompressed(&encoded); err != nil {
		return err
	}
	replies := make(replyChannel, 1)
	s := New(platform.Memory{}, replies)
	files := []core.Input{{File: platform.Bytes("warm-up", encoded.Bytes())}}
	for _, op := range []string{"open", "sync", "summary", "flame"} {
		s.Receive(Request{Op: op, Args: []byte(`{"view":{},"window":{"to":1}}`), Files: files})
		if reply := <-replies; reply.Err != nil {
			return reply.Err
		}
	}
	return nil
}

// replyChannel is a Page that only passes the replies on.
type replyChannel chan Reply

func (c replyChannel) Reply(r Reply)                   { c <- r }
func (c replyChannel) Progress(int, platform.Progress) {}
