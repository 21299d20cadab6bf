package cache

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/observe"
)

// observe runs a test and returns its inputs. If unseen is set, it says why they may not be all.
func (c *Cache) observe(ctx context.Context, p *engine.Plan, next engine.Executor) (
	r *engine.Result, in *Inputs, unseen string,
) {
	at := c.placeOf(p.Test)
	var trace *observe.Trace
	ranAs := p
	observed := *p
	observed.Observe = func(placed *engine.Plan) *observe.Trace {
		if trace == nil {
			trace, ranAs = c.startTrace(placed, at, c.blind != nil), placed
		}
		return trace
	}
	r = next(ctx, &observed)
	if trace == nil { // no command ran
		trace = c.startTrace(p, at, false)
	}
	found := trace.Seal()
	if found.Altered || found.Suspect && r.Code != engine.Pass && r.Code != engine.Skipped {
		// The verdict must be the one that the test gets when nobody looks.
		r = next(ctx, p)
		if found.Unseen == "" {
			found.Unseen = "being observed may have disturbed it"
		}
	}
	if found.Unseen != "" && c.blind == nil && c.opts.Seen != nil {
		found.Facts = append(found.Facts, c.startTrace(ranAs, at, true).Seal().Facts...)
	}
	in = &Inputs{
		facts:   c.inputsAmong(found.Facts, p, ranAs),
		roots:   at.roots,
		tied:    found.Tied || at.linked || c.blind != nil,
		guessed: c.blind != nil,
		stale:   found.Outdated,
		used:    time.Now().Unix(),
	}
	return r, in, found.Unseen
}

func (c *Cache) startTrace(p *engine.Plan, at *place, guess bool) *observe.Trace {
	scope := observe.Scope{Private: []string{c.real(c.engine.Scratch())}, Roots: at.roots}
	if p.UsesTemp() {
		scope.Private = append(scope.Private, c.real(p.TempBase)+".tmp")
	}
	trace := c.engine.Disk.NewTrace(scope)
	trace.Note(observe.Read, p.Test.File())
	if guess {
		c.guess(p, trace)
	}
	return trace
}

// real resolves the links in the folder of path.
func (c *Cache) real(path string) string {
	dir, name := filepath.Split(path)
	return c.realPaths.get(dir, func() string {
		const separator = string(filepath.Separator)
		return strings.TrimSuffix(resolveLinks(filepath.Clean(dir)), separator) + separator
	}) + name
}

// inputsAmong leaves out the folders that are there whenever the test runs. If another run had made the test start
// in a different folder, the facts are carried over to the usual one.
func (c *Cache) inputsAmong(facts []observe.Fact, usual, ranAs *engine.Plan) []fact {
	given := []string{
		c.real(usual.TempBase), c.real(ranAs.TempBase), c.real(usual.Test.File()), c.real(c.engine.Scratch()),
	}
	kept := make([]fact, 0, len(facts))
	for _, f := range facts {
		if f.IsFolder() && slices.ContainsFunc(given, func(path string) bool { return observe.Within(path, f.Path) }) {
			continue
		}
		if ranAs.TempBase != usual.TempBase {
			from, to := ranAs.Displacement()
			f.Path, _ = carry(f.Path, []string{resolveLinks(from)}, []string{resolveLinks(to)})
		}
		kept = append(kept, unique.Make(f))
	}
	return kept
}

// Guess returns the likely inputs of a test that has not run.
func (c *Cache) Guess(p *engine.Plan) *Inputs {
	k, _ := c.keyOf(p) // as in Unchanged
	return &Inputs{key: k, facts: c.inputsAmong(c.startTrace(p, c.placeOf(p.Test), true).Seal().Facts, p, p)}
}
