// Package engine finds tests, plans them and runs them.
//
//	Discover: paths -> Tests, one for each file and subtarget
//	Plan:     Test  -> its directives, and its RUN lines expanded and parsed
//	Execute:  Plan  -> Result
//	Run:      Tests -> one stream of Results, from a bounded set of workers
//
// A job that needs a command's output rather than a verdict takes a Plan and drives a Shell itself.
package engine

import (
	"context"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/litconfig"
	"github.com/litrun/litrun/runner/internal/observe"
)

// Options are the settings that hold for all suites.
type Options struct {
	Embedded   map[string]ToolFunc `json:"-"` // what "embedded" means for a name
	Tools      map[string]string   // a name in a RUN line to config.Embedded or a program; overrides the suites
	Fallback   map[string]string   // likewise, for a second try of a test that an embedded tool does not pass
	Executable string              // a program that is each built-in and embedded tool when called by that name

	Lit     litconfig.Request // without paths; its CacheDir and SearchPath serve config.toml suites too
	Shell   string            // "internal" or "bash" overrides the suites
	Timeout time.Duration     // overrides the suites; negative for none
	Loose   bool              // a path that is in no suite gets the default settings
	Retries int               // for tests that say nothing else

	XFail, XFailNot []string // tests, by name or by path in the suite
	ExcludeXFail    bool
	NoExecute       bool
	Coverage        bool // each RUN line gets an LLVM_PROFILE_FILE of its own

	Messages io.Writer `json:"-"` // warnings, and what lit configurations print
}

// An Engine is safe for concurrent use, but for Discover and Close.
type Engine struct {
	Disk *observe.Disk

	opts      Options
	configs   map[string]*config.Config // by folder; nil where there is no config.toml
	foreign   litconfig.Pool
	releases  []func()
	scratch   scratch
	idle      chan struct{}         // during Run, a token for each worker that has no test left
	lineTimes func(*Test) []float64 // during Run, that of its Schedule
	claims    claims
	folders   sync.Map // a test's folder for temporary files, to *tempFolder
}

// New returns an Engine, or what is wrong with the choice of tools.
func New(opts Options) (*Engine, error) {
	e := &Engine{opts: opts, configs: map[string]*config.Config{}}
	e.Disk = observe.NewDisk(opts.Lit.CacheDir)
	e.claims.held = map[string]*claim{}
	e.scratch.init()
	var err error
	if e.opts.Tools, err = e.ResolveChoices("--tool", opts.Tools); err != nil {
		return nil, err
	}
	if e.opts.Fallback, err = e.ResolveChoices("--fallback", opts.Fallback); err != nil {
		return nil, err
	}
	return e, nil
}

// Close ends helper processes and removes the run's temporary folder.
func (e *Engine) Close() {
	e.foreign.Close()
	for _, release := range e.releases {
		release()
	}
	e.scratch.remove()
	_ = e.Disk.Save() // losing digests costs only time
}

// CacheDir returns the folder for what one run leaves to the next.
func (e *Engine) CacheDir() string { return e.opts.Lit.CacheDir }

// Map calls work for each item, on at most workers goroutines, and starts the items in order.
// It passes the values to emit on the calling goroutine as they come; idle says that no other is waiting.
// Once ctx ends no more items start.
func Map[T, R any](ctx context.Context, workers int, items []T, work func(ctx context.Context, worker int, item T) R,
	emit func(value R, idle bool)) {
	queue := make(chan T, len(items))
	for _, item := range items {
		queue <- item
	}
	close(queue)
	values := make(chan R, 64)
	var group errgroup.Group
	for worker := range min(max(workers, 1), len(items)) {
		group.Go(func() error {
			for item := range queue {
				if ctx.Err() != nil {
					break
				}
				values <- work(ctx, worker, item)
			}
			return nil
		})
	}
	go func() {
		_ = group.Wait() // work reports through its values
		close(values)
	}()
	for value := range values {
		emit(value, len(values) == 0)
	}
}
