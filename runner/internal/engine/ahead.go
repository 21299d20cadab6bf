package engine

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/litrun/litrun/runner/internal/shell"
)

// A lookahead runs consecutive lines that do not depend on each other at once, on workers that have no test left.
// The test takes their results in order, so its report is what it would have been.
type lookahead struct {
	first   int
	results []chan LineRun
	stop    func() // ends the lines that are still under way, and waits for them
}

// runAhead starts on the lines from first on. It returns nil if no worker is idle or there is nothing to share.
func (sh *Shell) runAhead(ctx context.Context, first int) *lookahead {
	e := sh.tools.engine
	if len(e.idle) == 0 || sh.plan.Test.group != nil || e.opts.Coverage {
		return nil
	}
	lines := sh.plan.Lines[first:]
	if end := slices.IndexFunc(lines, func(l Line) bool { return !sh.plan.standsAlone(l) }); end >= 0 {
		lines = lines[:end]
	}
	if len(lines) < 2 {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	ahead := &lookahead{first: first, stop: func() {
		cancel()
		running.Wait()
	}}
	for range lines {
		ahead.results = append(ahead.results, make(chan LineRun, 1))
	}
	queued := len(lines) > len(e.idle)+1
	agenda := make(agenda, len(lines))
	if queued && e.lineTimes != nil {
		if times := e.lineTimes(sh.plan.Test); len(times) == len(sh.plan.Lines) {
			for i := range agenda {
				agenda[i].seconds = times[first+i]
			}
		}
	}
	own := make(chan struct{}, 1) // the test's own worker
	own <- struct{}{}
	running.Go(func() {
		for range lines {
			pool := own
			select {
			case <-own:
			case <-e.idle:
				pool = e.idle
			}
			i := agenda.take()
			running.Go(func() {
				fork, start := sh.fork(), time.Now()
				run := fork.RunLine(ctx, lines[i])
				if queued {
					run.Shared = time.Since(start)
				}
				sh.Processes.Inherit(&fork.Processes)
				agenda[i].ended.Store(true)
				pool <- struct{}{}
				ahead.results[i] <- run
			})
		}
	})
	return ahead
}

// An agenda says which of the lines starts next.
type agenda []struct {
	seconds float64 // that it took last time
	started bool
	ended   atomic.Bool
}

// take starts the longest line, so that the workers end at about the same time. But the first line that has not ended
// is always under way, as it is without a lookahead: no line waits for a later one, which might hang.
func (a agenda) take() int {
	next := 0
	for a[next].ended.Load() {
		next++
	}
	if a[next].started {
		for i := next; i < len(a); i++ {
			if !a[i].started && (a[next].started || a[i].seconds > a[next].seconds) {
				next = i
			}
		}
	}
	a[next].started = true
	return next
}

// has reports whether a line is among those that run ahead.
func (a *lookahead) has(line int) bool { return a != nil && line-a.first < len(a.results) }

func (a *lookahead) take(line int) LineRun { return <-a.results[line-a.first] }

func (a *lookahead) end() {
	if a != nil {
		a.stop()
	}
}

func (sh *Shell) fork() *Shell {
	fork := &Shell{plan: sh.plan}
	fork.tools = toolbox{engine: sh.tools.engine, config: sh.tools.config, overrides: sh.tools.overrides}
	fork.tools.checks = sh.tools.checks
	sh.CopyTo(&fork.State)
	fork.Tools = fork.tools.resolve
	return fork
}

// sideOutputs are parts of the names of flags that make compilers write files.
var sideOutputs = strings.Fields(
	"save dump file= -out dir cache dot- view- split- record trace profile coverage -MD -MF")

// standsAlone reports whether line, by its looks, turns the test's file into something that FileCheck checks, and
// does no more.
func (p *Plan) standsAlone(line Line) bool {
	if !p.OnlyChecks(line) || p.changesShell(line) {
		return false
	}
	pipeline, file := line.List[0].Pipeline, p.Test.File()
	isInput := func(r shell.Redirect) bool { return r.Target.Text == file }
	if !slices.Contains(pipeline[0].Args(), file) && !slices.ContainsFunc(pipeline[0].Redirects, isInput) {
		return false
	}
	return !slices.ContainsFunc(pipeline[:len(pipeline)-1], func(command shell.Command) bool {
		_, args := p.Program(command)
		return slices.ContainsFunc(args, func(arg string) bool {
			flag := strings.SplitAfter(arg, "=")[0]
			return strings.HasPrefix(arg, "-") &&
				slices.ContainsFunc(sideOutputs, func(part string) bool { return strings.Contains(flag, part) })
		})
	})
}
