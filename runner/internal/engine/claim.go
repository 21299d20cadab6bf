package engine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/state"
)

// Two runs of a suite have the same %t for a test. So a run locks it while the test goes on, and a run that finds
// it locked gives the test another.

// claims are the locks that this run holds, by TempBase. A job may open several shells on one test.
type claims struct {
	mu   sync.Mutex
	held map[string]*claim
}

type claim struct {
	lock  *flock.Flock
	users int
}

func lockPath(p *Plan) string {
	dir, name := filepath.Split(p.TempBase)
	return dir + "." + name + ".lk"
}

// lastRun returns when p last ended, in any run; the zero time if it never has.
func lastRun(p *Plan) time.Time {
	info, err := os.Stat(lockPath(p))
	if err != nil {
		return time.Time{}
	}
	if t := info.ModTime(); t.Nanosecond() != 0 {
		return t
	}
	return info.ModTime().Add(2 * time.Second) // the file system keeps only seconds
}

// try locks the temporary files of p. It returns nil if another run has them.
func (c *claims) try(p *Plan) (release func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	held := c.held[p.TempBase]
	if held == nil {
		held = &claim{lock: state.NewLock(lockPath(p))}
		locked, err := held.lock.TryLock()
		if plainfile.IsShortage(err) {
			return nil, err
		}
		if !locked && err == nil { // any other error says that there are no locks here
			return nil, nil
		}
		c.held[p.TempBase] = held
	}
	held.users++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		held.users--
		if held.users == 0 {
			_ = os.Chtimes(lockPath(p), time.Time{}, time.Now()) // see lastRun
			_ = held.lock.Unlock()                               // the end of the process does it too
			delete(c.held, p.TempBase)
		}
	}, nil
}

// claimTemp readies the temporary files of p for this run alone. If another run has them, it returns a plan with
// other ones or, if the test cannot move, waits.
func (e *Engine) claimTemp(ctx context.Context, p *Plan, mayMove bool) (placed *Plan, release func(), err error) {
	if !p.UsesTemp() && !slices.ContainsFunc(p.Lines, p.mayWrite) {
		_, err := e.tempFolder(p)
		return p, func() {}, err
	}
	// In a lit suite the test's working folder must stay, and the test may reach %t from there.
	mayMove = mayMove && (!p.Test.Config.Suite.Lit || p.UsesTemp() && !bytes.Contains(p.Source, []byte("Output")))
	for placed = p; ; {
		if _, err := e.tempFolder(placed); err != nil {
			return nil, nil, err
		}
		last := lastRun(placed)
		if release, err = e.claims.try(placed); err != nil {
			return nil, nil, err
		}
		switch {
		case release != nil:
			if !last.IsZero() { // it may have ended once more just now
				last = lastRun(placed)
			}
			if err := e.clearTemp(placed, last); err != nil {
				release()
				return nil, nil, err
			}
			return placed, release, nil
		case mayMove:
			placed = e.planInSlot(p.Test, p.Source, placed.slot+1)
			if placed.Err != nil {
				return nil, nil, placed.Err
			}
			placed.Observe = p.Observe
		case !p.UsesTemp(): // it writes, if at all, where all tests of its folder do
			return p, func() {}, nil
		default:
			select {
			case <-ctx.Done():
				return nil, nil, context.Cause(ctx)
			case <-time.After(20 * time.Millisecond):
			}
		}
	}
}

// Displacement returns the folder that p uses because another run has the usual one, and that usual one.
func (p *Plan) Displacement() (used, usual string) {
	suite := p.Test.Config.Suite
	if suite.Lit {
		usual = filepath.Join(suite.ExecRoot, filepath.Dir(p.Test.Path), "Output")
		return filepath.Join(usual, fmt.Sprint("run-", p.slot+1)), usual
	}
	return fmt.Sprint(suite.ExecRoot, "-", p.slot+1), suite.ExecRoot
}

// place sets where the commands start, and %t.
func (p *Plan) place() {
	t := p.Test
	p.Dir = t.folder.work
	temp := t.folder.temp
	if p.slot > 0 {
		used, usual := p.Displacement()
		temp = used + temp[len(usual):]
		if !t.Config.Suite.Lit {
			p.Dir = filepath.Dir(temp)
		}
	}
	p.TempBase = temp + separator + path.Base(t.Path)
	if t.Subtarget != nil {
		p.TempBase += "." + t.Subtarget.Name
	}
}
