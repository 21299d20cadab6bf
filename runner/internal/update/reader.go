package update

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A reader is a command of clang or llvm-mc, which a generator may run again to ask about the test's source.
type reader struct {
	engine  *engine.Engine
	plan    *engine.Plan
	command shell.Command
	line    int // the index of its RUN line
}

func (r *reader) words() []string {
	name, args := r.plan.Program(r.command)
	return append([]string{name}, args...)
}

func (r *reader) is(tool string) bool {
	words := r.words()
	version, ok := strings.CutPrefix(toolOf(words[0]), tool)
	return ok && strings.Trim(version, "+-.0123456789") == ""
}

func (r *reader) isAssembler() bool { return r.is("llvm-mc") }

// readerIn returns the command of a pipeline that is clang, or llvm-mc with nothing before or after it.
func readerIn(p *engine.Plan, pipeline shell.Pipeline) *reader {
	for _, command := range pipeline {
		r := &reader{plan: p, command: command}
		if r.is("clang") || r.isAssembler() && len(pipeline) == 1 {
			return r
		}
	}
	return nil
}

// findReader returns the reader whose output c checks, or nil. Clang's may have gone through files on its way.
func findReader(e *engine.Engine, p *engine.Plan, c engine.Checker) *reader {
	line := slices.IndexFunc(p.Lines, func(l engine.Line) bool { return l.Line == c.Line.Line })
	r := readerIn(p, c.Producer)
	for r == nil && line > 0 && p.Lines[line].UsesTemp {
		line--
		for _, item := range p.Lines[line].List {
			if earlier := readerIn(p, item.Pipeline); earlier != nil && !earlier.isAssembler() {
				r = earlier
			}
		}
	}
	if r != nil {
		r.engine, r.line = e, line
	}
	return r
}

// run runs the command with other arguments, in a shell that the RUN lines before it have set up.
func (r *reader) run(ctx context.Context, args []string, stdin string) (stdout, stderr string, err error) {
	ctx, cancel := compiles.Within(ctx, r.engine.TimeLimit(r.plan))
	defer cancel()
	sh, err := r.engine.Shell(ctx, r.plan, nil)
	if err != nil {
		return "", "", err
	}
	defer sh.Close()
	for _, line := range r.plan.Lines[:r.line] {
		// Their checks may be out of date; that the commands work has been seen.
		if !r.plan.OnlyChecks(line) && (r.plan.Lines[r.line].UsesTemp || !runsClang(r.plan, line)) {
			sh.Run(ctx, line.List)
		}
	}

	// A syntax tree can be larger than what the shell keeps of an output.
	dir, err := os.MkdirTemp("", "litrun-update-")
	if err != nil {
		return "", "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	file := func(name string) string { return filepath.Join(dir, name) }
	if err := os.WriteFile(file("in"), []byte(stdin), 0o600); err != nil {
		return "", "", err
	}
	command := shell.Command{Words: slices.Clone(r.command.Words[:r.command.ProgramIndex()+1])}
	for _, arg := range args {
		command.Words = append(command.Words, shell.Word{Text: arg})
	}
	for operator, name := range map[string]string{"<": "in", ">": "out", "2>": "err"} {
		command.Redirects = append(command.Redirects,
			shell.Redirect{Operator: operator, Target: shell.Word{Text: file(name)}})
	}
	if outcome := sh.Run(ctx, shell.List{{Pipeline: shell.Pipeline{command}}}); outcome.Err != nil {
		return "", "", outcome.Err
	}
	printed, outErr := os.ReadFile(file("out"))
	complaints, errErr := os.ReadFile(file("err"))
	return string(printed), string(complaints), errors.Join(outErr, errErr)
}

func runsClang(p *engine.Plan, line engine.Line) bool {
	return slices.ContainsFunc(line.List, func(item shell.Item) bool { return readerIn(p, item.Pipeline) != nil })
}
