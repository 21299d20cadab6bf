package cache

import (
	"slices"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/observe"
)

// Reading and expanding a test to get its key costs more than all else in a hit. But the key follows from the test's
// text, which is among the facts of a pass, and from premises that a whole folder shares.

// Recall returns a cached result without reading the test, if its latest pass holds on the same premises.
// Otherwise it returns nil, and leaves the test to Wrap.
func (c *Cache) Recall(t *engine.Test) *engine.Result {
	if c.store == nil || c.opts.Seen != nil || t.Config.Coverage {
		return nil
	}
	passes := c.store.get(t)
	if len(passes) == 0 {
		return nil
	}
	stored := passes[0]
	if stored.premises == 0 || stored.premises != c.digestsOf(t).premises {
		return nil
	}
	current, _ := c.renew(stored, stored.key, c.placeOf(t), t.File())
	if current == nil {
		return nil
	}
	if current.supersedes(stored) {
		c.store.put(t, current, stored)
	}
	return &engine.Result{Test: t, Code: engine.Pass, Cached: true}
}

// premisesOf returns those to store with the inputs of p, or 0 if its key depends on more, or if the file changed
// between being planned and being observed.
func (c *Cache) premisesOf(p *engine.Plan, in *Inputs) uint64 {
	if slices.ContainsFunc(p.Lines, func(l engine.Line) bool { return l.FollowsLinks }) {
		return 0
	}
	isSource := observe.HasContent(p.Source)
	if !slices.ContainsFunc(in.facts, func(f fact) bool { return isSource(f.Value()) }) {
		return 0
	}
	return c.digestsOf(p.Test).premises
}
