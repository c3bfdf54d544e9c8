// Package service answers the page's requests. It knows nothing of JavaScript,
// so it is tested natively; package main carries its messages.
//
// Requests run in two lanes, each in order. One owns the workspace. The other
// runs queries on the profiles of the last "sync", so the page stays alive
// while files load or an audit runs.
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
	ID      int
	JSON    []byte
	Columns []Column
	Err     error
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
	host      platform.Host
	page      Page
	workspace core.Workspace
	handlers  map[string]handler

	// queueLock guards both lanes.
	queueLock              sync.Mutex
	workLane, questionLane lane

	// queryLock guards the engine, its queries, and sources.
	queryLock sync.Mutex
	engine    query.Engine
	sources   []query.Source
}

type handler struct {
	lane *lane
	run  func(*Call, []byte) (any, error)
}

// lane holds the running request, then the waiting ones.
type lane []*pending

type pending struct {
	Request
	ctx    context.Context
	cancel context.CancelFunc
}

// Call is what a handler works with.
type Call struct {
	*platform.Job
	// Workspace is nil in a query's handler.
	Workspace *core.Workspace
	Files     []core.Input
	columns   []Column
}

// New returns a service with the workbench's own handlers.
func New(host platform.Host, page Page) *Service {
	s := &Service{host: host, page: page, handlers: map[string]handler{}}
	s.handleWorkspace()
	s.handleFlame()
	s.handlePanels()
	s.handleCode()
	return s
}

// Handle serves op with the workspace to itself. The arguments and the result cross as JSON.
func Handle[A any](s *Service, op string, run func(*Call, A) (any, error)) {
	register(s, op, &s.workLane, run)
}

// handleQuery serves op from the query of the view that the arguments carry.
func handleQuery[A interface{ view() views.View }](s *Service, op string, run func(*Call, *query.Query, A) (any, error)) {
	register(s, op, &s.questionLane, func(call *Call, args A) (result any, err error) {
		err = s.withQuery(call.Job, args.view(), func(q *query.Query) error {
			result, err = run(call, q, args)
			return err
		})
		return result, err
	})
}

type viewArgs struct {
	View views.View `json:"view"`
}

func (a viewArgs) view() views.View { return a.View }

// withQuery holds queryLock while the job yields to the page. That cannot deadlock: the page's calls,
// Receive and Cancel, take only queueLock, and a query waits for nothing that the other lane holds.
func (s *Service) withQuery(job *platform.Job, view views.View, use func(*query.Query) error) error {
	s.queryLock.Lock()
	defer s.queryLock.Unlock()
	q, err := s.engine.Query(job, s.sources, view)
	if err != nil {
		return err
	}
	return use(q)
}

func register[A any](s *Service, op string, l *lane, run func(*Call, A) (any, error)) {
	s.handlers[op] = handler{lane: l, run: func(call *Call, encoded []byte) (any, error) {
		var args A
		if err := json.Unmarshal(encoded, &args); err != nil {
			return nil, fmt.Errorf("the %s request cannot be understood: %w", op, err)
		}
		return run(call, args)
	}}
}

// Receive queues a request and returns at once.
func (s *Service) Receive(r Request) {
	h, ok := s.handlers[r.Op]
	if !ok {
		s.page.Reply(Reply{ID: r.ID, Err: fmt.Errorf("unknown request %q", r.Op)})
		return
	}
	p := &pending{Request: r}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	s.queueLock.Lock()
	defer s.queueLock.Unlock()
	if *h.lane = append(*h.lane, p); len(*h.lane) == 1 {
		go s.drain(h.lane, p)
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

func (s *Service) drain(l *lane, p *pending) {
	for p != nil {
		reply := s.serve(p, l == &s.workLane)
		p.cancel()
		s.page.Reply(reply)
		s.queueLock.Lock()
		if *l, p = slices.Delete(*l, 0, 1), nil; len(*l) > 0 {
			p = (*l)[0]
		}
		s.queueLock.Unlock()
	}
}

func (s *Service) serve(p *pending, ownsWorkspace bool) (reply Reply) {
	reply.ID = p.ID
	if reply.Err = p.ctx.Err(); reply.Err != nil {
		return reply
	}
	defer func() {
		if fault := recover(); fault != nil {
			reply.Err = fmt.Errorf("trueflame hit a bug of its own during %q: %v", p.Op, fault)
		}
	}()
	call := &Call{Job: &platform.Job{Context: p.ctx, Host: s.host, OnProgress: s.throttledProgress(p.ID)}, Files: p.Files}
	if ownsWorkspace {
		call.Workspace = &s.workspace
	}
	result, err := s.handlers[p.Op].run(call, p.Args)
	if err != nil {
		reply.Err = err
		return reply
	}
	reply.Columns = call.columns
	reply.JSON, reply.Err = json.Marshal(result)
	return reply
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
