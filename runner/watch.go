package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/litrun/litrun/runner/internal/cache"
	"github.com/litrun/litrun/runner/internal/engine"
)

// quietPeriod lets an editor or a linker finish writing.
const quietPeriod = 150 * time.Millisecond

// Watch is Run, and then runs each test again whenever its text, its configuration, a file that it names or one of
// its programs changes. It returns when ctx ends, with the cause, or if the first run goes wrong.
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
	w := watcher{opts: opts, events: events}
	for first := true; ctx.Err() == nil; first = false {
		current, err := w.round(ctx)
		if err != nil && (first || ctx.Err() != nil) {
			return err
		}
		opts.warn(err) // a half-written configuration must not end the session
		if current || err != nil {
			w.awaitChange(ctx)
		}
	}
	return context.Cause(ctx)
}

type watcher struct {
	opts   RunOptions
	events *fsnotify.Watcher
	sums   map[string]string // the key with which each test last ran
}

// round runs the tests whose keys have changed. It reports false if a file changed before it was watched.
func (w *watcher) round(ctx context.Context) (current bool, err error) {
	s, err := w.opts.openRun(ctx)
	if err != nil {
		return false, err
	}
	defer s.Close()
	type keyed struct {
		test *engine.Test
		key  cache.Key
	}
	var all []keyed
	keys := cache.NewKeys(s.Engine)
	sums := map[string]string{}
	dirs := map[string]bool{}
	engine.Map(ctx, w.opts.Workers, s.selected, func(_ context.Context, _ int, t *engine.Test) keyed {
		return keyed{t, keys.Of(s.Plan(t))}
	}, func(k keyed, _ bool) {
		all, sums[k.test.Name] = append(all, k), k.key.Sum
		for _, dir := range k.key.Folders() {
			dirs[dir] = true
		}
	})
	w.addSuiteFolders(dirs, s.selected)
	for dir := range dirs {
		if err := w.events.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			w.opts.warn(fmt.Errorf("cannot watch %s: %w", dir, err))
		}
	}
	current = !slices.ContainsFunc(all, func(k keyed) bool { return !k.key.Current() })

	first := w.sums == nil
	s.selected = slices.DeleteFunc(s.selected, func(t *engine.Test) bool { return w.sums[t.Name] == sums[t.Name] })
	w.sums = sums
	if !first && len(s.selected) == 0 {
		return current, nil
	}
	if _, err := w.opts.run(ctx, s, keys); err != nil {
		return false, err
	}
	w.opts.FilterFailed = false
	_, err = fmt.Fprintln(w.opts.Stdout, "\nWatching for changes; Ctrl-C ends it.")
	return current, err
}

// addSuiteFolders adds the folders in which a configuration may change, or a new test appear.
func (w *watcher) addSuiteFolders(dirs map[string]bool, tests []*engine.Test) {
	walked := map[string]bool{}
	for _, t := range tests {
		suite := t.Config.Suite
		for dir := filepath.Dir(t.File()); len(dir) >= len(suite.SourceRoot) && !walked[dir]; dir = filepath.Dir(dir) {
			walked[dir], dirs[dir] = true, true
			// Folders without tests count too, below one that has some.
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if entry.IsDir() && !cache.IsByproduct(entry.Name()) {
					dirs[filepath.Join(dir, entry.Name())] = true
				}
			}
		}
	}
}

func (w *watcher) awaitChange(ctx context.Context) {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-settled:
			return
		case event := <-w.events.Events:
			if !cache.IsByproduct(filepath.Base(event.Name)) {
				settled = time.After(quietPeriod)
			}
		case <-w.events.Errors: // events were lost
			settled = time.After(quietPeriod)
		}
	}
}
