package service

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"trueflame/core"
	"trueflame/internal/platform"
)

// fakePage plays the page's part.
type fakePage struct {
	*testing.T
	service *Service
	replies replyChannel
	lastID  int
}

func (p *fakePage) send(op, args string, files ...platform.File) int {
	p.lastID++
	request := Request{ID: p.lastID, Op: op, Args: []byte(args)}
	for _, f := range files {
		request.Files = append(request.Files, core.Input{File: f, Key: f.Name})
	}
	p.service.Receive(request)
	return p.lastID
}

func (p *fakePage) call(op, args string, files ...platform.File) Reply {
	p.Helper()
	id := p.send(op, args, files...)
	reply := <-p.replies
	if reply.ID != id || reply.Err != nil {
		p.Fatalf("%s: reply %d to request %d: %v", op, reply.ID, id, reply.Err)
	}
	// The page's types have no null.
	if strings.Contains(string(reply.JSON), ":null") {
		p.Errorf("%s gave a null: %s", op, reply.JSON)
	}
	return reply
}

func (p *fakePage) want(reply Reply, part string) {
	p.Helper()
	if !strings.Contains(string(reply.JSON), part) {
		p.Errorf("got %s, want it to hold %s", reply.JSON, part)
	}
}

func pageWithProfile(t *testing.T) *fakePage {
	p := &fakePage{T: t, replies: make(replyChannel, 8)}
	p.service = New(platform.Memory{}, p.replies)
	opened := p.call("open", "{}", platform.Bytes("stacks", []byte("main;a 3\nmain;b 5\n")), platform.Bytes("nothing", nil))
	p.want(opened, `"changed":true,"problems":["nothing: `)
	return p
}

func column(reply Reply, name string) []byte {
	return reply.Attachments[slices.IndexFunc(reply.Attachments, func(c Attachment) bool { return c.Name == name })].Bytes
}

func TestBoxesAndNamesCrossAsColumns(t *testing.T) {
	reply := pageWithProfile(t).call("flame", `{"window":{"to":1}}`)
	var totals []float64
	for bytes := range slices.Chunk(column(reply, "total"), 8) {
		totals = append(totals, math.Float64frombits(binary.NativeEndian.Uint64(bytes)))
	}
	if text := string(column(reply, "symbolText")); !slices.Equal(totals, []float64{8, 8, 5, 3}) || text != "allallallmainmainmainbbbaaa" {
		t.Errorf("got totals %v and names %q", totals, text)
	}
}

func TestStalePositionGivesNoStack(t *testing.T) {
	p := pageWithProfile(t)
	p.want(p.call("detail", `{"view":{"selected":"a","box":{"depth":2,"at":0.9}}}`), `"stack":[{"name":"a"`)
	p.want(p.call("detail", `{"view":{"selected":"a","box":{"depth":2,"at":0.1}}}`), `"stack":[]`)
}

func TestLongWorkBlocksNoQueryAndCanBeCancelled(t *testing.T) {
	p := pageWithProfile(t)
	started := make(chan bool, 2)
	p.service.handlers["endless"] = onWorkspace("endless", func(call *Call, _ noArgs) (noArgs, error) {
		started <- true
		<-call.Context.Done()
		return noArgs{}, call.Step("waiting", 0, 0)
	})
	running, waiting := p.send("endless", "{}"), p.send("endless", "{}")
	<-started
	p.want(p.call("summary", "{}"), `"total":{"value":8,"base":0}`)
	p.service.Cancel(waiting)
	p.service.Cancel(running)
	for _, id := range []int{running, waiting} {
		if reply := <-p.replies; reply.ID != id || !errors.Is(reply.Err, context.Canceled) {
			t.Errorf("got %+v, want request %d cancelled", reply, id)
		}
	}
	if len(started) > 0 {
		t.Error("a request ran although it was cancelled while it waited")
	}
}

func TestFaultsBecomeReplies(t *testing.T) {
	p := pageWithProfile(t)
	p.service.handlers["buggy"] = onWorkspace("buggy", func(*Call, noArgs) (noArgs, error) { panic("oops") })
	for _, c := range [][3]string{{"buggy", "{}", "oops"}, {"nonsense", "{}", "unknown request"}, {"top", `{"view":3}`, "cannot be understood"}} {
		p.send(c[0], c[1])
		if reply := <-p.replies; reply.Err == nil || !strings.Contains(reply.Err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[0], reply.Err, c[2])
		}
	}
	p.want(p.call("report", "{}"), `"name":"stacks"`)
}

func TestWarmUpReachesAFlameGraph(t *testing.T) {
	if graph, err := warmUp(&Call{Job: platform.Background()}, noArgs{}); err != nil || len(graph.X) < 1000 {
		t.Errorf("got %d boxes and %v, want enough to make the painter hot", len(graph.X), err)
	}
}

// replyChannel is a Page that only passes the replies on.
type replyChannel chan Reply

func (c replyChannel) Reply(r Reply)                   { c <- r }
func (c replyChannel) Progress(int, platform.Progress) {}
