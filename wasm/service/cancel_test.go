package service

import (
	"context"
	"errors"
	"testing"

	"trueflame/core/query"
	"trueflame/internal/platform"
)

// pausedRequest is a request that stands still in one of its steps, as it does while it yields to the page.
type pausedRequest struct {
	id     int
	resume chan struct{}
	// steps may be read once the reply has come.
	steps int
}

// sendAndPause sends a request, and returns once that has reached a step. It returns nil if the request ended sooner.
func (p *fakePage) sendAndPause(op, args string, step int, files ...platform.File) *pausedRequest {
	request := &pausedRequest{resume: make(chan struct{})}
	reached := make(chan struct{})
	usual := p.service.handlers[op]
	defer func() { p.service.handlers[op] = usual }()
	p.service.handlers[op] = handler{ownsWorkspace: usual.ownsWorkspace, run: func(call *Call, encoded []byte) (any, error) {
		call.OnProgress = func(platform.Progress) {
			request.steps++
			if request.steps == step {
				close(reached)
				<-request.resume
			}
		}
		return usual.run(call, encoded)
	}}
	request.id = p.send(op, args, files...)
	select {
	case <-reached:
		return request
	case reply := <-p.replies:
		if reply.Err != nil {
			p.Fatalf("%s: %v", op, reply.Err)
		}
		return nil
	}
}

func pageWithManySamples(t *testing.T) *fakePage {
	p := &fakePage{T: t, replies: make(replyChannel, 8)}
	p.service = New(platform.Memory{}, p.replies)
	p.call("open", "{}", platform.Bytes("many", madeUpProfile()))
	return p
}

func TestSupersededQueryStopsAtItsNextStep(t *testing.T) {
	const args = `{"view":{"search":"Method1","selected":"example.com/made/up1.(*Receiver).Method1","box":{"depth":1}},"window":{"to":1,"minWidth":0.01},"limit":9}`
	for _, op := range []string{"flame", "search", "match", "table", "top", "detail", "graph", "labels", "source"} {
		p := pageWithManySamples(t)
		for step := 1; ; step++ {
			p.service.engine = query.Engine{}
			request := p.sendAndPause(op, args, step)
			if request == nil {
				if step < 10 {
					t.Errorf("%s ended after only %d steps", op, step-1)
				}
				break
			}
			p.service.Cancel(request.id)
			close(request.resume)
			reply := <-p.replies
			if !errors.Is(reply.Err, context.Canceled) || request.steps != step {
				t.Fatalf("%s, cancelled in step %d, gave %v after %d steps", op, step, reply.Err, request.steps)
			}
		}
	}
}

// A paused query holds publishedLock, for which a change has to wait. The page must still be heard.
func TestPausedQueryBlocksNoMessage(t *testing.T) {
	p := pageWithManySamples(t)
	paused := p.sendAndPause("flame", `{"window":{"to":1}}`, 1)
	change, newer := p.send("remove", "{}"), p.send("summary", "{}")
	p.service.Cancel(paused.id)
	close(paused.resume)
	errs := map[int]error{}
	for range 3 {
		reply := <-p.replies
		errs[reply.ID] = reply.Err
	}
	if !errors.Is(errs[paused.id], context.Canceled) || errs[change] != nil || errs[newer] != nil {
		t.Errorf("got %v, want only request %d cancelled", errs, paused.id)
	}
}
