// Package cache remembers what each test that passed depended on, and skips the test while none of that changes.
//
// A pass is stored under a key, which sums up what is known before the test runs, with the facts that were observed
// while it ran. Where programs cannot be observed, their inputs are guessed from the words of the commands.
package cache

import (
	"context"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/observe"
)

// Options say what a Cache does.
type Options struct {
	Dir     string // where passes are stored; empty to store and skip nothing
	Explain bool   // note why each test runs, and why a pass is not stored
	// Seen, if set, gets the inputs of each test, whatever its result. It is called from many goroutines.
	Seen func(*engine.Test, *Inputs)
}

// A Cache serves one run. It is safe for concurrent use.
type Cache struct {
	opts   Options
	engine *engine.Engine
	store  *store
	blind  error // why programs cannot be observed, or nil

	isRoot    bool                   // the user is
	self      func() (uint64, error) // the digest of litrun
	suites    memo[*config.Suite, *place]
	settings  memo[*config.Config, *configDigests]
	realPaths memo[string, string]
	libraries memo[[2]string, libraries]
	// Any test that runs may change files, so each starts a new memo.
	checked atomic.Pointer[memo[fact, check]]
}

// A fact is shared by all tests that depend on it.
type fact = unique.Handle[observe.Fact]

// A check is what has become of a fact.
type check struct {
	now   fact
	holds bool
}

// Inputs are what one run of a test depended on.
type Inputs struct {
	key     key
	facts   []fact
	roots   []string
	tied    bool
	guessed bool
	stale   bool  // something changed while the test ran
	used    int64 // in seconds since 1970
	// If not 0, the key is the same while this digest is and the facts hold.
	premises uint64
}

// Facts returns what the test depended on in the file system.
func (in *Inputs) Facts(yield func(observe.Fact) bool) {
	for _, f := range in.facts {
		if !yield(f.Value()) {
			return
		}
	}
}

// New returns a Cache for the tests that e runs.
func New(e *engine.Engine, opts Options) *Cache {
	c := &Cache{opts: opts, engine: e, blind: observe.Available(), isRoot: os.Geteuid() == 0}
	c.self = sync.OnceValues(func() (uint64, error) {
		self, err := e.Disk.Self()
		return digest([]byte(self)), err
	})
	if opts.Dir != "" {
		c.store = newStore(opts.Dir)
	}
	c.checked.Store(new(memo[fact, check]))
	return c
}

// Method says how the cache learns what tests depend on.
func (c *Cache) Method() string {
	if c.blind != nil {
		return "The cache guesses what tests read from their commands. It cannot observe them: " + c.blind.Error() + "."
	}
	return "The cache observes what tests read."
}

// Save stores the passes of this run.
func (c *Cache) Save() error {
	if c.store == nil {
		return nil
	}
	return c.store.save()
}

// Wrap returns an executor that skips a test that has passed with the same inputs, and hands others to next.
func (c *Cache) Wrap(next engine.Executor) engine.Executor {
	return func(ctx context.Context, p *engine.Plan) *engine.Result {
		k, keyErr := c.keyOf(p)
		reason := ""
		switch {
		case c.store == nil, p.Unsupported != "", p.Err != nil:
		case p.Script == nil:
			reason = "only lit can run it"
		case p.XFail:
			reason = "it is expected to fail"
		case p.Test.Config.Coverage:
			reason = "its coverage is recorded"
		case keyErr != nil:
			reason = keyErr.Error()
		default:
			var pass *Inputs
			if pass, reason = c.lookUp(p, k); pass != nil {
				c.report(p, pass)
				return &engine.Result{Test: p.Test, Code: engine.Pass, Cached: true}
			}
		}
		r, in, unseen := c.observe(ctx, p, next)
		in.key = k
		c.checked.Store(new(memo[fact, check]))
		c.report(p, in)

		storable := c.store != nil && keyErr == nil && p.Script != nil && r.Code == engine.Pass
		switch {
		case r.Fallback:
			unseen = "it ran on the fallback"
		case len(r.Notes) > 0:
			unseen = "it has a note, which a cached result would lose"
		}
		if storable && unseen == "" {
			in.premises = c.premisesOf(p, in)
			c.store.put(p.Test, in, nil)
		}
		if c.opts.Explain && reason != "" {
			r.Notes = append(r.Notes, "ran because "+reason)
		}
		if c.opts.Explain && storable && unseen != "" {
			r.Notes = append(r.Notes, "not cached: "+unseen)
		}
		return r
	}
}

func (c *Cache) report(p *engine.Plan, in *Inputs) {
	if c.opts.Seen != nil {
		c.opts.Seen(p.Test, in)
	}
}

// Unchanged reports whether p would meet the inputs again.
func (c *Cache) Unchanged(p *engine.Plan, in *Inputs) bool {
	k, _ := c.keyOf(p) // what cannot be read stays the same
	return k == in.key && c.Hold(in)
}

// Hold reports whether the files among the inputs are as they were.
func (c *Cache) Hold(in *Inputs) bool {
	return !in.stale && !slices.ContainsFunc(in.facts, func(f fact) bool { return !c.check(f).holds })
}

func (c *Cache) check(f fact) check {
	return c.checked.Load().get(f, func() check { return c.checkAnew(f) })
}

func (c *Cache) checkAnew(f fact) check {
	now, holds := c.engine.Disk.Now(f.Value())
	if now != f.Value() {
		f = unique.Make(now)
	}
	return check{now: f, holds: holds}
}

// lookUp returns a stored pass that still holds, or else what speaks against the latest one.
func (c *Cache) lookUp(p *engine.Plan, k key) (pass *Inputs, reason string) {
	reason = "no pass of it is stored"
	at := c.placeOf(p.Test)
	for i, stored := range c.store.get(p.Test) {
		current, objection := c.renew(stored, k, at, p.Test.File())
		if current == nil {
			if i == 0 {
				reason = objection
			}
			continue
		}
		if current.premises != c.digestsOf(p.Test).premises {
			current.premises = c.premisesOf(p, current)
		}
		if moved := !slices.Equal(stored.roots, current.roots); moved {
			c.store.put(p.Test, current, nil)
		} else if i > 0 || current.supersedes(stored) {
			c.store.put(p.Test, current, stored)
		}
		return current, ""
	}
	return nil, reason
}

// supersedes reports whether a renewed pass is worth storing in place of the old one.
func (in *Inputs) supersedes(old *Inputs) bool {
	return in.used-old.used > 24*60*60 || in.premises != old.premises || !slices.Equal(in.facts, old.facts)
}

// renew returns a stored pass with today's place and stamps, or else why it does not hold.
func (c *Cache) renew(stored *Inputs, k key, at *place, testFile string) (*Inputs, string) {
	if stored.guessed && c.blind == nil {
		return nil, "its inputs had only been guessed"
	}
	if stored.key != k {
		return nil, stored.key.difference(k)
	}
	current := *stored
	current.used = time.Now().Unix()
	current.facts = slices.Clone(stored.facts)
	if !slices.Equal(stored.roots, at.roots) && !at.move(&current) {
		return nil, "it has moved from " + stored.place() + ", and may depend on where it is"
	}
	for i, f := range current.facts {
		var result check
		if f.Value().Path == testFile { // other tests will hardly ask
			result = c.checkAnew(f)
		} else {
			result = c.check(f)
		}
		if !result.holds {
			return nil, f.Value().Change(result.now.Value())
		}
		current.facts[i] = result.now
	}
	return &current, ""
}

// A memo computes each value once, however many goroutines ask for it.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}
