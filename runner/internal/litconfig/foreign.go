package litconfig

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/litrun/litrun/runner/internal/config"
)

// A Pool hands tests in formats other than ShTest to the real lit. It is safe for concurrent use, and starts
// a Python for each test that runs at the same time.
type Pool struct {
	Request Request // the one that found the tests

	mu   sync.Mutex
	idle []*python
}

// A Verdict is lit's result for a test.
type Verdict struct {
	Code    string // a format may have codes of its own
	Failure bool
	Output  string
}

// Execute runs the test at path in suite.
func (p *Pool) Execute(ctx context.Context, suite *config.Suite, path string) (Verdict, error) {
	worker, err := p.take(ctx)
	if err != nil {
		return Verdict{}, err
	}
	var v Verdict
	if err := worker.ask(ctx, []string{suite.ExecRoot, path}, &v); err != nil || ctx.Err() != nil {
		worker.group.Kill()
		worker.stop()
		return Verdict{}, fmt.Errorf("lit ended without a result: %w", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, worker)
	return v, nil
}

func (p *Pool) take(ctx context.Context) (worker *python, err error) {
	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		worker, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	p.mu.Unlock()
	if worker == nil {
		worker, _, err = p.Request.start(ctx, io.Discard, nil) // discovery has shown the messages
	}
	return worker, err
}

// Close ends the pool's processes.
func (p *Pool) Close() {
	for _, worker := range p.idle {
		worker.stop()
		worker.group.Kill()
	}
	p.idle = nil
}
