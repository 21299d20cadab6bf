package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/litrun/litrun/runner/internal/cache"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/observe"
)

// quietPeriod lets an editor or a linker finish writing.
const quietPeriod = 150 * time.Millisecond

// Watch is Run, and then runs each test again whenever its text, its configuration, or a file or program that it
// uses changes. It returns when ctx ends, with the cause, or if the first run goes wrong.
func Watch(ctx context.Context, opts RunOptions) error {
	opts.Options = opts.withDefaults()
	if opts.Shard != (Shard{}) {
		return errors.New("a shard cannot be watched")
	}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer func() { _ = events.Close() }()
	w := watcher{opts: opts, events: events, tests: map[string]*watched{}}
	var lastErr error
	for first := true; ctx.Err() == nil; first = false {
		current, err := w.round(ctx, first)
		if err != nil && (first || ctx.Err() != nil) {
			return err
		}
		// A half-written configuration or a tool that is being rebuilt must not end the session.
		if err != nil && fmt.Sprint(err) != fmt.Sprint(lastErr) {
			opts.warn(err)
		}
		lastErr = err
		switch {
		case err != nil: // what it lacks may turn up in a folder that is not there yet
			retry, cancel := context.WithTimeout(ctx, time.Second)
			w.awaitChange(retry)
			cancel()
		case current:
			w.awaitChange(ctx)
		}
	}
	return context.Cause(ctx)
}

type watcher struct {
	opts   RunOptions
	events *fsnotify.Watcher

	mu    sync.Mutex
	tests map[string]*watched // by name

	paths map[string]bool // those that tests depend on
	whole map[string]bool // the folders in which every name counts
	// restless counts the rounds in a row that began at once, as inputs changed during the one before.
	restless int
}

// watched is what is known of a test from the last time that it ran.
type watched struct {
	inputs  *cache.Inputs
	failure *engine.Result // or nil
}

// round runs the tests whose inputs have changed. It reports false if one changed before it was watched.
func (w *watcher) round(ctx context.Context, first bool) (current bool, err error) {
	s, err := w.opts.openRun(ctx)
	if err != nil {
		return false, err
	}
	defer s.Close()
	all := slices.Clone(s.selected)
	w.whole = suiteFolders(w.opts.Paths, all)
	w.watch(w.whole)

	results := w.opts.newCache(s, func(t *engine.Test, in *cache.Inputs) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.tests[t.Name] = &watched{inputs: in}
	})
	standing, removed := w.dropUnchanged(ctx, s, results)
	if first || len(s.selected) > 0 || removed {
		opts := w.opts
		opts.AllowEmpty = opts.AllowEmpty || !first
		if _, err := opts.run(ctx, s, round{cache: results, standing: standing, done: w.remember}); err != nil {
			return false, err
		}
		for _, t := range all {
			if w.tests[t.Name] == nil && w.opts.FilterFailed { // it is to run when it changes
				w.tests[t.Name] = &watched{inputs: results.Guess(s.Plan(t))}
			}
		}
		w.opts.FilterFailed = false
		defer fmt.Fprintln(w.opts.Stdout, "\nWatching for changes; Ctrl-C ends it.")
	}
	w.watchInputs()

	// Tests that write each other's inputs would never come to rest.
	const maxRestless = 2
	fresh := cache.New(s.Engine, cache.Options{})
	for _, test := range w.tests {
		if w.restless < maxRestless && !fresh.Hold(test.inputs) {
			w.restless++
			return false, nil
		}
	}
	w.restless = 0
	return true, nil
}

// dropUnchanged leaves the session the tests that are to run. It returns the failures of the others, and whether a
// test that failed is no more.
func (w *watcher) dropUnchanged(ctx context.Context, s *session, c *cache.Cache) (
	standing []*engine.Result, removed bool,
) {
	earlier := w.tests
	unchanged := map[string]*watched{}
	engine.Map(ctx, w.opts.Workers, s.selected, func(_ context.Context, _ int, t *engine.Test) *engine.Test {
		if last := earlier[t.Name]; last != nil && c.Unchanged(s.Plan(t), last.inputs) {
			return t
		}
		return nil
	}, func(t *engine.Test, _ bool) {
		if t == nil {
			return
		}
		unchanged[t.Name] = earlier[t.Name]
		if failure := earlier[t.Name].failure; failure != nil {
			failure.Test = t
			standing = append(standing, failure)
		}
	})
	for _, t := range s.selected {
		delete(earlier, t.Name)
	}
	for _, gone := range earlier {
		removed = removed || gone.failure != nil
	}
	w.tests = unchanged
	s.selected = slices.DeleteFunc(s.selected, func(t *engine.Test) bool { return unchanged[t.Name] != nil })
	return standing, removed
}

func (w *watcher) remember(r *engine.Result) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch test := w.tests[r.Test.Name]; {
	case r.Code == engine.Skipped:
		delete(w.tests, r.Test.Name)
	case test != nil && r.Code.IsFailure():
		test.failure = r
	}
}

// watchInputs watches the folder of each path that a test depends on. If a path is missing, its fact is about the
// first name that is, so there is always such a folder.
func (w *watcher) watchInputs() {
	w.paths = map[string]bool{}
	dirs := map[string]bool{}
	for _, test := range w.tests {
		for f := range test.inputs.Facts {
			if f.Aspect == observe.Listing {
				w.whole[f.Path], dirs[f.Path] = true, true
			}
			if !w.paths[f.Path] {
				w.paths[f.Path], dirs[filepath.Dir(f.Path)] = true, true
			}
		}
	}
	w.watch(dirs)
}

func (w *watcher) watch(dirs map[string]bool) {
	for dir := range dirs {
		err := w.events.Add(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			w.opts.warn(fmt.Errorf("cannot watch %s: %w", dir, err))
			return // the system's limit is reached
		}
	}
}

// suiteFolders returns the folders in which a configuration may change, or a new test appear.
func suiteFolders(paths []string, tests []*engine.Test) map[string]bool {
	dirs, walked := map[string]bool{}, map[string]bool{}
	var walk func(dir string)
	walk = func(dir string) {
		if walked[dir] {
			return
		}
		entries, err := os.ReadDir(dir)
		walked[dir] = true
		if err == nil {
			dirs[realPath(dir)] = true
		}
		for _, entry := range entries {
			if entry.IsDir() && !cache.IsByproduct(entry.Name()) {
				walk(filepath.Join(dir, entry.Name()))
			}
		}
	}
	for _, path := range paths {
		walk(path)
	}
	climbed := map[string]bool{}
	for _, t := range tests {
		suite := t.Config.Suite
		if len(paths) == 0 && !climbed[suite.SourceRoot] {
			for _, path := range suite.Paths {
				walk(filepath.Join(suite.SourceRoot, path))
			}
		}
		walk(filepath.Dir(t.File()))
		for dir := filepath.Dir(t.File()); observe.Within(dir, suite.SourceRoot) &&
			!climbed[dir]; dir = filepath.Dir(dir) {
			climbed[dir], dirs[realPath(dir)] = true, true
		}
	}
	return dirs
}

func realPath(path string) string {
	full, _ := filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(full); err == nil {
		return resolved
	}
	return full
}

// awaitChange returns when something that counts has changed, and all has been quiet since.
func (w *watcher) awaitChange(ctx context.Context) {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-settled:
			return
		case event := <-w.events.Events:
			inWhole := w.whole[filepath.Dir(event.Name)] && !cache.IsByproduct(filepath.Base(event.Name))
			if w.paths[event.Name] || inWhole {
				settled = time.After(quietPeriod)
			}
		case <-w.events.Errors: // events were lost
			settled = time.After(quietPeriod)
		}
	}
}
