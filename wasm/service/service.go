// Package service answers the page's requests, which protocol.go declares. It knows
// nothing of JavaScript, so it is tested natively; package main carries its messages.
//
// Requests run in two lanes, each in order. One owns the workspace. The other answers
// from what the first last published, so the page stays alive while files load or an audit runs.
package service

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"trueflame/core"
	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// Request is one call from the page.
type Request struct {
	ID    int
	Op    string
	Args  []byte
	Files []core.Input
}

// Reply ends a request. Err is context.Canceled if it was cancelled.
type Reply struct {
	ID          int
	JSON        []byte
	Attachments []Attachment
	Err         error
	// result is what JSON and Attachments were made from.
	result any
}

// Page is the other end of the conversation.
type Page interface {
	Reply(Reply)
	// Progress also lets waiting messages in, which is how a cancellation arrives.
	Progress(id int, p platform.Progress)
}

// progressInterval is the longest that a job which keeps stepping holds up a query.
const progressInterval = 25 * time.Millisecond

// Service holds the workspace and serves requests about it.
type Service struct {
	host     platform.Host
	page     Page
	handlers map[string]handler
	// workspace belongs to workLane.
	workspace *core.Workspace

	// queueLock guards both lanes.
	queueLock              sync.Mutex
	workLane, questionLane lane

	// publishedLock guards the rest, and the engine's queries.
	publishedLock sync.Mutex
	assessment    *core.Assessment
	sources       []query.Source
	engine        query.Engine
	// askedForHealth is set once a view has filtered by it. Until then, the audit of a healthy profile changes no answer.
	askedForHealth bool
}

// lane holds the running request, then the waiting ones.
type lane []*pending

type pending struct {
	Request
	handler handler
	ctx     context.Context
	cancel  context.CancelFunc
}

// Call is what a handler works with.
type Call struct {
	*platform.Job
	Files []core.Input
	// Workspace is nil unless the handler owns it. A handler that changes it works on a clone, and publishes that.
	Workspace *core.Workspace
	service   *Service
}

// New returns a service with nothing open.
func New(host platform.Host, page Page) *Service {
	s := &Service{host: host, page: page, handlers: map[string]handler{}, workspace: &core.Workspace{}, assessment: &core.Assessment{}}
	for _, h := range protocol() {
		s.handlers[h.Op] = h
	}
	return s
}

// withQuery holds publishedLock while the job yields to the page. That cannot deadlock: the page's calls,
// Receive and Cancel, take only queueLock, and a query waits for nothing that the other lane holds.
func (c *Call) withQuery(view views.View, use func(*query.Query) error) error {
	s := c.service
	s.publishedLock.Lock()
	defer s.publishedLock.Unlock()
	s.askedForHealth = s.askedForHealth || view.UsesHealth()
	q, err := s.engine.Query(c.Job, s.sources, view)
	if err != nil {
		return err
	}
	return use(q)
}

// assessment returns the last one published.
func (c *Call) assessment() *core.Assessment {
	assessment, _ := c.published()
	return assessment
}

// published returns that assessment with its profiles.
func (c *Call) published() (*core.Assessment, []query.Source) {
	c.service.publishedLock.Lock()
	defer c.service.publishedLock.Unlock()
	return c.service.assessment, c.service.sources
}

// Receive queues a request and returns at once.
func (s *Service) Receive(r Request) {
	h, ok := s.handlers[r.Op]
	if !ok {
		s.page.Reply(Reply{ID: r.ID, Err: fmt.Errorf("unknown request %q", r.Op)})
		return
	}
	p := &pending{Request: r, handler: h}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	l := &s.questionLane
	if h.ownsWorkspace {
		l = &s.workLane
	}
	s.queueLock.Lock()
	defer s.queueLock.Unlock()
	*l = append(*l, p)
	if len(*l) == 1 {
		go s.drain(l, p)
	}
}

// Cancel asks a request to stop. It still gets a reply.
func (s *Service) Cancel(id int) {
	s.queueLock.Lock()
	defer s.queueLock.Unlock()
	for _, p := range slices.Concat(s.workLane, s.questionLane) {
		if p.ID == id {
			p.cancel()
		}
	}
}

// drain serves a lane's requests, from its first, until none is left.
func (s *Service) drain(l *lane, first *pending) {
	for p := first; p != nil; p = s.advance(l) {
		reply := s.serve(p)
		p.cancel()
		s.page.Reply(reply)
	}
}

// advance drops the request that has been served, and returns the next or nil.
func (s *Service) advance(l *lane) *pending {
	s.queueLock.Lock()
	defer s.queueLock.Unlock()
	*l = slices.Delete(*l, 0, 1)
	if len(*l) == 0 {
		return nil
	}
	return (*l)[0]
}

func (s *Service) serve(p *pending) Reply {
	if err := p.ctx.Err(); err != nil {
		return Reply{ID: p.ID, Err: err}
	}
	return s.answer(&platform.Job{Context: p.ctx, Host: s.host, OnProgress: s.throttledProgress(p.ID)}, p.handler, p.Request)
}

func (s *Service) answer(job *platform.Job, h handler, r Request) (reply Reply) {
	defer func() {
		if fault := recover(); fault != nil {
			reply = Reply{ID: r.ID, Err: fmt.Errorf("trueflame hit a bug of its own during %q: %v", r.Op, fault)}
		}
	}()
	call := &Call{Job: job, Files: r.Files, service: s}
	if h.ownsWorkspace {
		call.Workspace = s.workspace
	}
	result, err := h.run(call, r.Args)
	if err != nil {
		return Reply{ID: r.ID, Err: err}
	}
	encoded, err := json.Marshal(result)
	return Reply{ID: r.ID, JSON: encoded, Attachments: attachmentsOf(result), Err: err, result: result}
}

func (s *Service) throttledProgress(id int) func(platform.Progress) {
	last := time.Now()
	return func(p platform.Progress) {
		if time.Since(last) >= progressInterval {
			s.page.Progress(id, p)
			last = time.Now()
		}
	}
}
