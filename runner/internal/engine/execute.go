package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/script"
)

// embeddedTimeout holds for a test that has no time limit and uses an embedded tool, which cannot be killed by hand.
const embeddedTimeout = 10 * time.Minute

var errTimeout = errors.New("the time limit is reached")

// Execute runs a test.
func (e *Engine) Execute(ctx context.Context, p *Plan) *Result {
	r := &Result{Test: p.Test}
	switch {
	case p.XFail && e.opts.ExcludeXFail:
		r.Code, r.Reason = Excluded, "excluding XFAIL tests"
	case p.Unsupported != "":
		r.Code, r.Reason = Unsupported, p.Unsupported
	case p.Err != nil:
		r.Code, r.Reason = Unresolved, p.Err.Error()
		if at := (*script.Error)(nil); errors.As(p.Err, &at) {
			r.ReasonLine = at.Line
		}
	case e.opts.NoExecute:
		r.Code = Pass
	case p.Test.Config.Format != "":
		e.executeForeign(ctx, p, r)
	default:
		canFallBack := len(e.opts.Fallback) > 0 && e.usesEmbedded(p, e.opts.Fallback)
		e.executeScript(ctx, p, r, nil, !canFallBack)
		if canFallBack && r.Code.IsFailure() {
			*r = Result{Test: p.Test, Fallback: true}
			e.executeScript(ctx, p, r, e.opts.Fallback, true)
		}
	}
	return r
}

// usesEmbedded reports whether p may run an embedded tool; if among is not nil, one that it names.
func (e *Engine) usesEmbedded(p *Plan, among map[string]string) bool {
	for name := range e.opts.Embedded {
		_, listed := among[name]
		isNamed := slices.ContainsFunc(p.Lines, func(l Line) bool { return strings.Contains(l.Text, name) })
		if isNamed && (listed || among == nil) && e.Choice(p.Test.Config, nil, name) == config.Embedded {
			return true
		}
	}
	return false
}

// TimeLimit returns how long one attempt at p may take, or 0.
func (e *Engine) TimeLimit(p *Plan) time.Duration {
	switch {
	case e.opts.Timeout != 0:
		return max(e.opts.Timeout, 0)
	case p.Test.Config.Timeout == 0 && e.usesEmbedded(p, nil):
		return embeddedTimeout
	}
	return p.Test.Config.Timeout
}

// limited runs one attempt within the time limit, and adds it to r.
func (e *Engine) limited(ctx context.Context, p *Plan, r *Result, attempt func(context.Context) Attempt) {
	limit := e.TimeLimit(p)
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errTimeout)
		defer cancel()
	}
	start := time.Now()
	a := attempt(ctx)
	a.Elapsed = time.Since(start)
	if a.Code == Skipped && errors.Is(context.Cause(ctx), errTimeout) {
		a.Code, r.Reason = Timeout, fmt.Sprintf("Reached timeout of %g seconds", limit.Seconds())
	}
	r.Code, r.Attempts = a.Code, append(r.Attempts, a)
}

// executeScript runs the lines of p, as often as it allows. If thorough, a failure does not hide those after it.
func (e *Engine) executeScript(ctx context.Context, p *Plan, r *Result, overrides map[string]string, thorough bool) {
	p, release, err := e.claimTemp(ctx, p, true)
	if err != nil {
		r.Code, r.Reason = Unresolved, err.Error()
		if ctx.Err() != nil {
			r.Code = Skipped
		}
		return
	}
	defer release()
	r.MaxAttempts = 1 + e.opts.Retries
	for _, retries := range [...]*int{p.Test.Config.Retries, p.Script.Retries} {
		if retries != nil {
			r.MaxAttempts = 1 + *retries
		}
	}
	for r.Code == "" || r.Code == Fail && len(r.Attempts) < r.MaxAttempts {
		e.limited(ctx, p, r, func(ctx context.Context) Attempt {
			sh := e.newShell(p, overrides)
			defer func() {
				if strays := sh.Processes.Kill(); len(strays) > 0 {
					r.Notes = append(r.Notes, "ended what the test left running: "+strings.Join(strays, ", "))
				}
			}()
			if p.Bash {
				if !sh.canDoWithoutBash() {
					return sh.runBash(ctx, thorough && !p.XFail)
				}
				sh.ActAsBash()
			}
			return sh.runLines(ctx, thorough && !p.XFail)
		})
	}
	switch {
	case r.Code == Pass && p.XFail:
		r.Code, r.Reason = XPass, "the test passes, but is expected to fail"
	case r.Code == Pass && len(r.Attempts) > 1:
		r.Code = FlakyPass
	case r.Code == Fail && p.XFail:
		r.Code = XFail
	}
}

func (e *Engine) executeForeign(ctx context.Context, p *Plan, r *Result) {
	e.limited(ctx, p, r, func(ctx context.Context) Attempt {
		v, err := e.foreign.Execute(ctx, p.Test.Config.Suite, p.Test.Path)
		switch {
		case ctx.Err() != nil:
			return Attempt{Code: Skipped}
		case err != nil:
			return Attempt{Code: Unresolved, Output: fmt.Sprintf("the test format %s: %v", p.Test.Config.Format, err)}
		}
		if code := Code(v.Code); code.IsKnown() {
			return Attempt{Code: code, Output: v.Output}
		}
		r.Notes = append(r.Notes, "lit's result is "+v.Code)
		if v.Failure {
			return Attempt{Code: Fail, Output: v.Output}
		}
		return Attempt{Code: Pass, Output: v.Output}
	})
}
