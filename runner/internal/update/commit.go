package update

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/runner/internal/engine"
)

// commit makes the edits, and undoes them unless the test has come to rest and no other has been broken.
func (u *Updater) commit(ctx context.Context, p *proposal) (err error) {
	others, err := u.sharers(ctx, p)
	if err != nil {
		return err
	}
	if others == nil {
		u.running.RLock()
		defer u.running.RUnlock()
	} else {
		u.running.Lock()
		defer u.running.Unlock()
	}
	others = slices.DeleteFunc(others, func(t *engine.Test) bool { return !u.passes(ctx, t) })

	var made []Edit
	apply := func(e Edit) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := e.Apply(); err != nil {
			return err
		}
		made = append(made, e)
		return nil
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, undo(made))
		}
	}()
	for _, e := range p.Edits {
		if err := apply(e); err != nil {
			return err
		}
	}
	if err := u.settle(ctx, p, apply); err != nil {
		return err
	}
	if i := slices.IndexFunc(others, func(t *engine.Test) bool { return !u.passes(ctx, t) }); i >= 0 {
		return fmt.Errorf("%s uses the same golden file, and would fail", others[i].Key())
	}
	return nil
}

func undo(made []Edit) (err error) {
	for _, e := range slices.Backward(made) {
		if undoErr := e.reverse().Apply(); undoErr != nil {
			err = errors.Join(err, fmt.Errorf("%s keeps its new text: %w", filepath.Base(e.Path), undoErr))
		}
	}
	return err
}

func (u *Updater) passes(ctx context.Context, t *engine.Test) bool {
	code := u.Engine.Execute(ctx, u.Engine.Plan(t)).Code
	return code == engine.Pass || code == engine.FlakyPass
}

// settle updates a test again for as long as its output may depend on what was written. New checks move the lines
// below them, and an output that has line numbers needs one more round for that.
func (u *Updater) settle(ctx context.Context, p *proposal, apply func(Edit) error) error {
	const maxRounds = 3
	const unsteady = "does its output change from run to run, or with its own text?"
	for round, last := 1, p; last.mayChangeOutput(); round++ {
		last = u.propose(ctx, p.file, p.named, false)
		switch own := len(p.Edits) - 1; {
		case last.Err != nil:
			return fmt.Errorf("the test fails after updating; %s\n%w", unsteady, last.Err)
		case last.Edits == nil:
			return nil
		case round == maxRounds || last.Edits[0].Path != p.file.Path() || p.Edits[own].Path != p.file.Path():
			return fmt.Errorf("the test is stale again after updating; %s", unsteady)
		default:
			if err := apply(last.Edits[0]); err != nil {
				return err
			}
			p.Edits[own].New = last.Edits[0].New
		}
	}
	return nil
}

func (p *proposal) mayChangeOutput() bool {
	return p.recording.uncertain || p.recording.numbered && slices.ContainsFunc(p.Edits, Edit.movesCode)
}

// movesCode reports whether an edit does more than to put one comment in the place of another.
func (e Edit) movesCode() bool {
	isComment := func(line string) bool {
		line = strings.TrimLeft(line, " \t")
		return strings.HasPrefix(line, ";") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ")
	}
	return !slices.EqualFunc(strings.Split(e.Old, "\n"), strings.Split(e.New, "\n"), func(old, now string) bool {
		return old == now || isComment(old) && isComment(now)
	})
}

// A suiteIndex has the RUN lines of all tests in a suite, also those that were not asked for. A suite is read when
// one of its golden files first changes.
type suiteIndex struct {
	mu    sync.Mutex
	tests map[string][]indexedTest // by the suite's folder
}

type indexedTest struct {
	*engine.Test
	commands string
}

func (s *suiteIndex) of(ctx context.Context, e *engine.Engine, root string) ([]indexedTest, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tests[root] != nil {
		return s.tests[root], nil
	}
	tests, err := e.Discover(ctx, []string{root})
	if err != nil {
		return nil, fmt.Errorf("looking for other tests that use its golden file: %w", err)
	}
	indexed := make([]indexedTest, len(tests))
	for i, t := range tests {
		indexed[i].Test = t
		for _, line := range e.Plan(t).Lines {
			indexed[i].commands += line.Text + "\n"
		}
	}
	if s.tests == nil {
		s.tests = map[string][]indexedTest{}
	}
	s.tests[root] = indexed
	return indexed, nil
}

// sharers returns the other tests of the suite that name a golden file which p rewrites.
func (u *Updater) sharers(ctx context.Context, p *proposal) (others []*engine.Test, _ error) {
	for _, e := range p.Edits {
		if e.Path == p.file.Path() {
			continue
		}
		tests, err := u.suites.of(ctx, u.Engine, p.file[0].Config.Suite.SourceRoot)
		if err != nil {
			return nil, err
		}
		for _, t := range tests {
			if t.File() != p.file.Path() && strings.Contains(t.commands, filepath.Base(e.Path)) &&
				!slices.Contains(others, t.Test) {
				others = append(others, t.Test)
			}
		}
	}
	return others, nil
}
