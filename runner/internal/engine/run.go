package engine

import (
	"context"
	"sync/atomic"
	"time"
)

// An Executor turns a plan into a result. Engine.Execute is the plain one; caching and the like wrap it.
type Executor func(context.Context, *Plan) *Result

// A Schedule says how tests are spread over time.
type Schedule struct {
	Workers     int
	MaxFailures int // 0 for no limit; tests that are under way still finish
	// Known, if set, may give the result of a test before it is read, or returns nil.
	Known func(*Test) *Result
	// LineTimes, if set, says how many seconds each line of a test is likely to take, or returns nil.
	LineTimes func(*Test) []float64
}

// Run executes tests, and passes each result to emit as Map does. A test that never starts has no result.
func (e *Engine) Run(ctx context.Context, tests []*Test, s Schedule, execute Executor,
	emit func(r *Result, idle bool)) {
	starting, stopStarting := context.WithCancel(ctx)
	defer stopStarting()
	var failures, unfinished atomic.Int64
	unfinished.Store(int64(len(tests)))
	e.lineTimes = s.LineTimes
	e.idle = make(chan struct{}, max(s.Workers, 0))
	for range s.Workers - len(tests) {
		e.idle <- struct{}{}
	}
	Map(starting, s.Workers, tests, func(_ context.Context, worker int, t *Test) *Result {
		if t.group != nil {
			t.group <- struct{}{}
			defer func() { <-t.group }()
		}
		start := time.Now()
		var r *Result
		if s.Known != nil {
			r = s.Known(t)
		}
		if r == nil {
			p := e.Plan(t)
			p.fresh = true
			r = execute(ctx, p)
		}
		r.Start, r.Elapsed, r.Worker = start, time.Since(start), worker
		if unfinished.Add(-1) < int64(s.Workers) {
			e.idle <- struct{}{}
		}
		if r.Code.IsFailure() && failures.Add(1) == int64(s.MaxFailures) {
			stopStarting()
		}
		return r
	}, emit)
}
