package engine

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/filecheck"
	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A Shell runs the lines of one test, or any part of them, on the internal shell.
type Shell struct {
	shell.State
	plan    *Plan
	tools   toolbox
	release func() // gives up the temporary files
}

// Shell returns a shell for p, whose old temporary files it clears. The overrides, which may be nil, choose
// tools (config.Embedded or a program) before all other choices. Close the shell when done.
func (e *Engine) Shell(ctx context.Context, p *Plan, overrides map[string]string) (*Shell, error) {
	_, release, err := e.claimTemp(ctx, p, false)
	if err != nil {
		return nil, err
	}
	sh := e.newShell(p, overrides)
	sh.release = release
	return sh, nil
}

func (e *Engine) newShell(p *Plan, overrides map[string]string) *Shell {
	sh := &Shell{plan: p, tools: toolbox{engine: e, config: p.Test.Config, overrides: overrides}}
	sh.tools.checks = new(filecheck.Cache)
	sh.Dir, sh.Env, sh.Pipefail = p.Dir, e.environment(p.Test), p.Test.Config.Pipefail
	sh.Tools, sh.BeforeSpawn = sh.tools.resolve, e.scratch.create
	if p.fresh && sh.onlyReads() {
		sh.Held = shell.HeldFile{Path: p.Test.File(), Text: p.Source}
	}
	if p.Observe != nil {
		sh.Processes.Trace = p.Observe(p)
	}
	return sh
}

// Close ends the processes that the shell's commands have left running.
func (sh *Shell) Close() {
	sh.Processes.Kill()
	if sh.release != nil {
		sh.release()
		sh.release = nil
	}
}

// Reproduce returns a command for a terminal that does what list does in the test.
func (sh *Shell) Reproduce(list shell.List) string {
	command := list.Format(sh.tools.spell)
	if sh.Dir != sh.plan.Dir {
		return "cd " + shell.Quote(sh.Dir) + " && " + command
	}
	return command
}

// RunLine runs a line, and explains it if it fails.
func (sh *Shell) RunLine(ctx context.Context, line Line) LineRun {
	dir, env := sh.Dir, sh.Env
	run := LineRun{Number: line.Line, Text: line.Text, Outcome: sh.Run(ctx, line.List)}
	if mismatches := sh.tools.takeMismatches(); run.Failed() {
		run.Mismatches, run.Hint, run.Reproduce = mismatches, sh.Gap(line.List), sh.reproduceLine(line.List, dir, env)
	}
	return run
}

// maxKept bounds the output kept for a whole attempt. Past it, lines that pass keep none.
const maxKept = 4 << 20

var codeOfError = map[shell.ErrorKind]Code{
	shell.Rejected: Fail, shell.Broken: Unresolved, shell.Refused: Unresolved, shell.Cancelled: Skipped,
}

// runLines makes one attempt. The first line that fails decides it; if thorough, later lines that only check still run.
func (sh *Shell) runLines(ctx context.Context, thorough bool) Attempt {
	a := Attempt{Code: Pass, Lines: make([]LineRun, 0, len(sh.plan.Lines))}
	kept := 0
	var ahead *lookahead
	defer func() { ahead.end() }()
	for i, line := range sh.plan.Lines {
		if a.Code != Pass {
			if a.Code != Fail || !thorough || kept > maxKept || sh.plan.changesShell(line) {
				break
			}
			if !sh.plan.OnlyChecks(line) {
				continue
			}
		}
		if sh.tools.engine.opts.Coverage {
			sh.Env = shell.SetEnv(sh.Env, profileVariable, profileName(sh.plan, i))
		}
		if !ahead.has(i) {
			ahead.end()
			ahead = sh.runAhead(ctx, i)
		}
		var run LineRun
		if ahead != nil {
			run = ahead.take(i)
		} else {
			run = sh.RunLine(ctx, line)
		}
		err := run.Outcome.Err
		if a.Code != Pass && err != nil && err.Kind == shell.Cancelled {
			break
		}
		for j := range run.Outcome.Stages {
			stage := &run.Outcome.Stages[j]
			if kept > maxKept && !run.Failed() {
				stage.Stdout, stage.Stderr = "", ""
			}
			kept += len(stage.Stdout) + len(stage.Stderr)
		}
		a.Lines = append(a.Lines, run)
		if a.Code == Pass && run.Failed() {
			a.Code, a.Status = Fail, run.Outcome.Status
			if err != nil {
				a.Code = codeOfError[err.Kind]
			}
			// Later lines would run in a shell that this one has left half set up.
			thorough = thorough && !sh.plan.changesShell(line)
		}
	}
	return a
}

const profileVariable = "LLVM_PROFILE_FILE"

func profileName(p *Plan, line int) string {
	name := path.Base(p.Test.Path)
	return fmt.Sprintf("%s%d.profraw", strings.TrimSuffix(name, path.Ext(name)), line)
}

func (p *Plan) changesShell(line Line) bool {
	return slices.ContainsFunc(line.List, func(item shell.Item) bool {
		name, _ := p.Program(item.Pipeline[0])
		return shell.ChangesState(name)
	})
}

// writers are programs whose job is to change files, and shells, which may do anything.
var writers = strings.Fields("tee cp mv rm ln dd touch mkdir rmdir chmod install split-file sh bash")

// OnlyChecks reports whether line is one pipeline into FileCheck that, by its looks, writes no file and reads
// none that another line writes.
func (p *Plan) OnlyChecks(line Line) bool {
	if len(line.List) != 1 || line.UsesTemp || p.mayWrite(line) {
		return false
	}
	pipeline := line.List[0].Pipeline
	name, _ := p.Program(pipeline[len(pipeline)-1])
	return name == FileCheck
}

// onlyReads reports whether all commands of the test are known to leave its file alone.
func (sh *Shell) onlyReads() bool {
	p := sh.plan
	mayChange := func(command shell.Command) bool {
		name, args := p.Program(command)
		choice := sh.tools.engine.Choice(p.Test.Config, sh.tools.overrides, name)
		known := name == "echo" && choice == "" || (name == FileCheck || name == "llc") && choice == config.Embedded
		return !known || slices.ContainsFunc(command.Redirects, p.writesOutsideTemp) || writesByFlag(name, args)
	}
	for _, line := range p.Lines {
		for _, item := range line.List {
			if slices.ContainsFunc(item.Pipeline, mayChange) {
				return false
			}
		}
	}
	return true
}

// writesOutsideTemp reports whether r writes a file other than one named after %t, which starts out missing.
func (p *Plan) writesOutsideTemp(r shell.Redirect) bool {
	if !r.WritesFile() {
		return false
	}
	rest, ok := strings.CutPrefix(r.Target.Text, p.TempBase+".tmp")
	return !ok || strings.ContainsAny(rest, `/\*?`)
}

// mayWrite reports whether line looks as if it wrote a file.
func (p *Plan) mayWrite(line Line) bool {
	return slices.ContainsFunc(line.List, func(item shell.Item) bool {
		return slices.ContainsFunc(item.Pipeline, p.writes)
	})
}

func (p *Plan) writes(command shell.Command) bool {
	name, args := p.Program(command)
	return slices.Contains(writers, path.Base(name)) ||
		slices.ContainsFunc(command.Redirects, shell.Redirect.WritesFile) || writesByFlag(name, args)
}

func writesByFlag(name string, args []string) bool {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			continue
		}
		flag, target, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			target = args[i+1]
		}
		isOutput := flag == "-o" || flag == "--output" || name == "sed" && strings.HasPrefix(flag, "-i")
		if isOutput && target != "-" && target != "/dev/null" {
			return true
		}
	}
	return false
}
