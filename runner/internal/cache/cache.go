// Package cache tells whether anything that a test depends on has changed, and remembers which tests passed.
package cache

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/state"
)

// Results are the keys with which tests last passed. They are safe for concurrent use.
type Results struct {
	keys *Keys

	mu     sync.Mutex
	suites map[*config.Suite]*suiteResults
}

type suiteResults struct {
	table           state.Table
	stored, changes map[string]string // a test's key by its name; empty once it has not passed
}

// NewResults returns the stored results, to be compared with keys.
func NewResults(keys *Keys) *Results {
	return &Results{keys: keys, suites: map[*config.Suite]*suiteResults{}}
}

func (c *Results) suite(s *config.Suite) *suiteResults {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.suites[s] == nil {
		table := state.Table(filepath.Join(s.StateDir, "passed.txt"))
		c.suites[s] = &suiteResults{table, table.Read(), map[string]string{}}
	}
	return c.suites[s]
}

// Wrap returns an executor that skips a test that has passed with the same key, and hands others to next.
func (c *Results) Wrap(next engine.Executor) engine.Executor {
	return func(ctx context.Context, p *engine.Plan) *engine.Result {
		if p.Script == nil || p.Err != nil || p.Unsupported != "" || p.XFail {
			return next(ctx, p)
		}
		key := c.keys.Of(p)
		suite := c.suite(p.Test.Config.Suite)
		name := p.Test.Key()
		if key.Err == nil && suite.stored[name] == key.Sum {
			return &engine.Result{Test: p.Test, Code: engine.Pass, Cached: true}
		}
		r := next(ctx, p)
		passed := ""
		if r.Code == engine.Pass && !r.Fallback && len(r.Notes) == 0 {
			if key.Err != nil {
				r.Notes = append(r.Notes, "not cached: "+key.Err.Error())
			} else if key.Current() {
				passed = key.Sum
			}
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		suite.changes[name] = passed
		return r
	}
}

// Save stores the results of this run.
func (c *Results) Save() (err error) {
	for _, suite := range c.suites {
		if len(suite.changes) == 0 {
			continue
		}
		if saveErr := suite.table.Update(suite.changes, func(sum string) bool { return sum != "" }); saveErr != nil {
			err = errors.Join(err, fmt.Errorf("could not save the cached results: %w", saveErr))
		}
	}
	return err
}
