package update

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/verify"
)

// A failingFile is updated at most once, and not while one of its tests runs, as those use the same temporary files.
type failingFile struct {
	engine.File
	running sync.RWMutex
	outcome *Outcome
}

// Wrap returns an executor that updates a test that fails, and runs it again.
func (u *Updater) Wrap(tests []*engine.Test, execute engine.Executor) engine.Executor {
	files := map[string]*failingFile{}
	for _, f := range engine.Files(tests, tests) {
		files[f.Path()] = &failingFile{File: f}
	}
	alone := execute
	execute = func(ctx context.Context, p *engine.Plan) *engine.Result {
		u.running.RLock()
		defer u.running.RUnlock()
		return alone(ctx, p)
	}
	return func(ctx context.Context, p *engine.Plan) *engine.Result {
		f := files[p.Test.File()]
		f.running.RLock()
		if f.outcome != nil { // p may be older than the file
			p = u.Engine.Plan(p.Test)
		}
		r := execute(ctx, p)
		f.running.RUnlock()
		if r.Code != engine.Fail {
			return r
		}

		f.running.Lock()
		defer f.running.Unlock()
		if f.outcome == nil {
			f.outcome = new(u.Update(ctx, f.File, false))
		}
		switch out := f.outcome; {
		case out.Err != nil:
			r.Notes = append(r.Notes, "not updated: "+out.Err.Error())
		case out.Edits != nil:
			if r = execute(ctx, u.Engine.Plan(p.Test)); r.Code == engine.Pass {
				r.Code = engine.Updated
			}
			var names []string
			for _, e := range out.Edits {
				names = append(names, filepath.Base(e.Path))
			}
			r.Notes = append(r.Notes, "updated "+strings.Join(names, ", "))
			if out.Verified != (verify.Counts{}) {
				r.Notes = append(r.Notes, "verified: "+out.Verified.String())
			}
			for _, n := range out.Notes {
				r.Notes = append(r.Notes, fmt.Sprintf("line %d: %s", n.Line, n.Message))
			}
			if out.Gaps != nil {
				r.Notes = append(r.Notes, "still unchecked: "+out.Gaps.Error())
			}
		}
		return r
	}
}
