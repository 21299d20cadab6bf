package update

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/internal/filecheck"
	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A recording runs a test as the runner would, but FileCheck and diff note what they are given, and succeed.
type recording struct {
	generates bool                // if not, FileCheck checks as usual
	watches   bool                // note what llc reads and prints
	compiled  []*compiles.Command // of all plans so far

	mu      sync.Mutex
	goldens map[string]Edit
	// uncertain is set if checking the recorded outputs does not prove that the test will pass: an output may depend
	// on the text that is rewritten. That of LLVM's tools does not depend on comments.
	uncertain bool
	numbered  bool // an output may hold line numbers
	engine    *engine.Engine
	plan      *engine.Plan
	pending   []engine.Checker // those of the current line that have not run
	runs      []checks.Run
}

// record runs p, and returns what its FileCheck commands were given.
func (r *recording) record(ctx context.Context, p *engine.Plan) ([]checks.Run, error) {
	e := r.engine
	ctx, cancel := compiles.Within(ctx, e.TimeLimit(p))
	defer cancel()
	sh, err := e.Shell(ctx, p, nil)
	if err != nil {
		return nil, err
	}
	defer sh.Close()
	// A compiler that crashes after some output must not pass for one that has finished.
	sh.Pipefail = true
	resolve := sh.Tools
	sh.Tools = func(word string) shell.Tool {
		tool := resolve(word)
		switch name := filepath.Base(tool.Name); {
		case name == engine.FileCheck && r.generates:
			return shell.Tool{Name: tool.Name, Run: r.fileCheck}
		case name == "diff":
			return shell.Tool{Name: tool.Name, Run: r.diff}
		}
		return tool
	}
	watch := &compiles.Watch{}
	if r.watches {
		watch.Attach(sh, p)
	}
	r.plan, r.runs = p, nil
	checkers := p.Checkers()
	for _, line := range p.Lines {
		if line.List == nil && strings.TrimSpace(line.Text) != "" {
			return nil, fmt.Errorf("RUN line %d needs bash, and cannot be updated", line.Line)
		}
		r.pending = slices.DeleteFunc(slices.Clone(checkers), func(c engine.Checker) bool {
			return c.Line.Line != line.Line || !p.ChecksTest(c)
		})
		if run := watch.RunLine(ctx, sh, line); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if run.Failed() {
			return nil, fmt.Errorf("RUN line %d fails: %s", line.Line, cause(run.Outcome))
		}
	}
	r.compiled = append(r.compiled, watch.Commands()...)
	return r.runs, nil
}

// cause describes the first command that failed, with the beginning of its complaint.
func cause(o shell.Outcome) string {
	const maxLines = 8
	text := fmt.Sprint("exit status ", o.Status)
	i := slices.IndexFunc(o.Stages, func(s shell.Stage) bool { return s.Status != 0 })
	if i >= 0 && len(o.Stages[i].Args) > 0 {
		stage := o.Stages[i]
		text = fmt.Sprint(filepath.Base(stage.Args[0]), " exits with status ", stage.Status)
		if stage.Status < 0 || stage.Status > 128 {
			text = filepath.Base(stage.Args[0]) + " crashes"
		}
		lines := strings.Split(strings.TrimSpace(stage.Stderr+stage.Stdout), "\n")
		text = strings.TrimSpace(text + "\n" + strings.Join(lines[:min(len(lines), maxLines)], "\n"))
	}
	if o.Err != nil {
		return o.Err.Message + "\n" + text
	}
	return text
}

// negates reports whether a check is of a command that is meant to fail.
func negates(c engine.Checker) bool {
	return c.Negated || slices.ContainsFunc(c.Producer, engine.IsNegated)
}

// take returns the checker that a call stands for, if its checks are in the test.
func (r *recording) take(call *shell.Call) (engine.Checker, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.pending, func(c engine.Checker) bool { return slices.Equal(c.Args, call.Args) })
	if i < 0 || call.Negated {
		r.uncertain = true
		return engine.Checker{}, false
	}
	c := r.pending[i]
	r.pending = slices.Delete(r.pending, i, i+1)
	return c, true
}

func (r *recording) fileCheck(ctx context.Context, call *shell.Call) int {
	c, ours := r.take(call)
	cmd, err := filecheck.Parse(call.Args, call.Dir, call.Env)
	if !ours || err != nil {
		return filecheck.Tool{}.Run(ctx, call.Args, call.Dir, call.Env, call.Stdin, call.Stdout, call.Stderr)
	}
	output, err := call.Read(cmd.InputFile)
	if err == nil && output == "" && !cmd.AllowEmpty {
		err = errors.New("the output is empty")
	}
	if err != nil {
		fmt.Fprintln(call.Stderr, err)
		return 2
	}
	run := checks.Run{
		Line: c.Line.Line, EndLine: c.Line.EndLine, Options: cmd.Options, Output: output,
		Diagnostics: c.Stderr, Handwritten: negates(c) || len(c.Producer) == 0,
	}
	compiled := false
	for _, command := range c.Producer {
		// The compiler names the target, also when filters follow it.
		name, args := r.plan.Program(command)
		compiles := name == "llc" || name == "opt"
		if compiles || !compiled {
			run.Command, compiled = append([]string{name}, args...), compiles
		}
	}
	if rd := findReader(r.engine, r.plan, c); rd != nil {
		run.Reader, run.Reread = rd.words(), rd.run
		// The diagnostics of llvm-mc are generated like its instructions.
		run.Handwritten = run.Handwritten && !rd.isAssembler()
	}
	known := compiled || run.Reader != nil ||
		len(c.Producer) == 1 && slices.Contains(commentBlind, toolOf(run.Command[0]))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs = append(r.runs, run)
	r.uncertain = r.uncertain || !known
	r.numbered = r.numbered || c.Stderr || run.Reader != nil || !compiled
	return 0
}

// commentBlind are further tools whose output does not depend on what a comment says.
var commentBlind = []string{"llvm-mca", "mlir-opt"}

func toolOf(name string) string { return strings.TrimSuffix(filepath.Base(name), ".exe") }
