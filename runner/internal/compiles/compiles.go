// Package compiles runs the lines of a test, and notes what each llc command among them reads and prints.
package compiles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/litrun/litrun/internal/llvmflag"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/shell"
)

// Tool is the name of the compiler in RUN lines.
const Tool = "llc"

// A Command is one run of the compiler that was meant to succeed and to print text.
type Command struct {
	Line          int
	Args          []string
	Reproduce     string // for a terminal, with whatever feeds it
	Input, Output string
	Stderr        string
	Status        int
	// Stopped is why it was ended from outside, if it was.
	Stopped error
}

// Last returns the value of a flag that counts, or "".
func (c *Command) Last(name string) string { return llvmflag.Last(c.Args, name) }

// Complaint says why a command that failed has left a function out.
func (c *Command) Complaint(function string) string {
	if c.Stopped != nil {
		return fmt.Sprint(Tool, " ", c.Stopped)
	}
	if c.Status > 128 {
		return Tool + " crashes"
	}
	first := fmt.Sprint(Tool, " exits with status ", c.Status)
	for _, line := range slices.Backward(strings.Split(strings.TrimSpace(c.Stderr), "\n")) {
		if strings.Contains(line, "@"+function+":") {
			return strings.Replace(line, "@"+function+": ", "", 1)
		}
		if strings.Contains(strings.ToLower(line), "error") {
			first = line
		}
	}
	return first
}

// A Watch notes the commands of one shell. Until it is attached, it only runs lines.
type Watch struct {
	mu       sync.Mutex
	line     engine.Line
	commands []*Command
}

// Attach makes the shell's compiler report to w.
func (w *Watch) Attach(sh *engine.Shell, p *engine.Plan) {
	resolve := sh.Tools
	sh.Tools = func(word string) shell.Tool {
		tool := resolve(word)
		if strings.TrimSuffix(filepath.Base(tool.Name), ".exe") != Tool {
			return tool
		}
		return shell.Tool{Name: tool.Name, Embedded: tool.Embedded,
			Run: func(ctx context.Context, call *shell.Call) int {
				return w.compile(ctx, sh, p, tool, call)
			}}
	}
}

// RunLine runs a line on sh.
func (w *Watch) RunLine(ctx context.Context, sh *engine.Shell, line engine.Line) engine.LineRun {
	w.mu.Lock()
	w.line = line
	w.mu.Unlock()
	return sh.RunLine(ctx, line)
}

// Commands returns those that have ended, in order.
func (w *Watch) Commands() []*Command {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.commands)
}

func (w *Watch) compile(ctx context.Context, sh *engine.Shell, p *engine.Plan, tool shell.Tool, call *shell.Call) int {
	c := &Command{Args: call.Args}
	input, output := c.files(call)
	if kind := c.Last("filetype"); call.Negated || output == os.DevNull || kind != "" && kind != "asm" {
		return sh.Invoke(ctx, tool, call)
	}
	c.Input, _ = call.Read(input) // the compiler reports what cannot be read
	var stdout, stderr strings.Builder
	c.Status = sh.Invoke(ctx, tool, &shell.Call{
		Args: call.Args, Dir: call.Dir, Env: call.Env, Stdin: strings.NewReader(c.Input), Stdout: &stdout,
		Stderr: &stderr,
	})
	c.Output, c.Stderr = stdout.String(), stderr.String()
	if c.Status != 0 {
		c.Stopped = context.Cause(ctx)
	}
	// llc buffers standard output but not its diagnostics, so under 2>&1 those come first.
	fmt.Fprint(call.Stderr, c.Stderr)
	fmt.Fprint(call.Stdout, c.Output)
	if output != "-" {
		c.Output, _ = call.Read(output) // a command that fails leaves none
	}
	if c.Status != 0 && (c.Status != shell.StatusRefused || !tool.Embedded) {
		c.Output = ""
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	c.Line, c.Reproduce = w.line.Line, sh.Reproduce(upTo(p, w.line.List, call.Args))
	w.commands = append(w.commands, c)
	return c.Status
}

// files returns the names of what the command reads and writes, with "-" for the standard streams.
func (c *Command) files(call *shell.Call) (input, output string) {
	input, output = "-", c.Last("o")
	for i, arg := range c.Args {
		// Only llc knows which of its flags take the next word, so the input is the word that names a file.
		if strings.HasPrefix(arg, "-") || i > 0 && strings.TrimLeft(c.Args[i-1], "-") == "o" {
			continue
		}
		if info, err := os.Stat(call.Path(arg)); err == nil && !info.IsDir() {
			input = arg
		}
	}
	return input, cmp.Or(output, llvmflag.DefaultOutput(input))
}

// upTo returns the pipeline of list that ends in the command with these arguments, or else all of list.
func upTo(p *engine.Plan, list shell.List, args []string) shell.List {
	for _, item := range list {
		for i, command := range item.Pipeline {
			if _, written := p.Program(command); slices.Equal(written, args) {
				return shell.List{{Pipeline: item.Pipeline[:i+1]}}
			}
		}
	}
	return list
}

// Run returns the commands of a test. It ignores the checks, and goes on after a line that fails or hangs.
// The overrides choose tools as for Engine.Shell.
func Run(ctx context.Context, e *engine.Engine, p *engine.Plan, overrides map[string]string) ([]*Command, error) {
	if p.Unsupported != "" {
		return nil, nil
	}
	if p.Err != nil {
		return nil, p.Err
	}
	if !slices.ContainsFunc(p.Lines, func(l engine.Line) bool { return strings.Contains(l.Text, Tool) }) {
		return nil, nil
	}
	var w Watch
	for lines := p.Lines; len(lines) > 0; {
		var err error
		if lines, err = w.runLines(ctx, e, p, overrides, lines); err != nil {
			return nil, err
		}
	}
	commands := w.Commands()
	if i := slices.IndexFunc(commands, func(c *Command) bool { return c.Status == shell.StatusNotFound }); i >= 0 {
		return nil, errors.New(strings.TrimSpace(commands[i].Stderr))
	}
	return commands, nil
}

// runLines runs lines in one shell until one of them hangs, which ends the shell, and returns those that are left.
func (w *Watch) runLines(ctx context.Context, e *engine.Engine, p *engine.Plan, overrides map[string]string,
	lines []engine.Line) ([]engine.Line, error) {
	sh, err := e.Shell(ctx, p, overrides)
	if err != nil {
		return nil, err
	}
	defer sh.Close()
	resolve := sh.Tools
	sh.Tools = func(word string) shell.Tool {
		tool := resolve(word)
		if filepath.Base(tool.Name) == engine.FileCheck {
			return shell.Tool{Name: tool.Name, Run: func(context.Context, *shell.Call) int { return 0 }}
		}
		return tool
	}
	w.Attach(sh, p)
	for i, line := range lines {
		if line.List == nil && strings.Contains(line.Text, Tool) {
			return nil, fmt.Errorf("RUN line %d needs bash", line.Line)
		}
		limited, cancel := Within(ctx, lineLimit(e, p))
		w.RunLine(limited, sh, line)
		stopped := limited.Err() != nil
		cancel()
		if stopped {
			return lines[i+1:], context.Cause(ctx)
		}
	}
	return nil, nil
}

// lineLimit is how long a RUN line may take. Without a timeout, one that hangs would keep all verdicts back.
func lineLimit(e *engine.Engine, p *engine.Plan) time.Duration {
	const otherwise = 30 * time.Second
	return cmp.Or(e.TimeLimit(p), otherwise)
}

// Within returns a context that ends after limit, unless that is 0.
func Within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("reached the timeout of %v", limit))
}
