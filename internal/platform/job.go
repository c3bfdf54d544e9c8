package platform

import "context"

// Progress tells how far a stage has come. Total is 0 where it is unknown.
type Progress struct {
	Stage       string
	Done, Total int64
}

// Job is one cancellable piece of work.
type Job struct {
	Context context.Context
	Host    Host
	// OnProgress may be nil. In the page it also yields to the event loop,
	// which is the only moment at which a cancellation can arrive.
	OnProgress func(Progress)
}

// Step reports progress and returns the context's error once cancelled.
// Long loops call it every few milliseconds.
func (j *Job) Step(stage string, done, total int64) error {
	if j.OnProgress != nil {
		j.OnProgress(Progress{Stage: stage, Done: done, Total: total})
	}
	return j.Context.Err()
}

// Background returns a job on the Memory host that is never cancelled.
func Background() *Job {
	return &Job{Context: context.Background(), Host: Memory{}}
}
