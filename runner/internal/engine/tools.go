package engine

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/litrun/litrun/internal/filecheck"
	"github.com/litrun/litrun/internal/llvmtools"
	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A ToolFunc is a command that runs inside this process.
type ToolFunc = func(ctx context.Context, args []string, dir string, env []string, stdin io.Reader,
	stdout, stderr io.Writer) int

// FileCheck is the name of the tool that checks output.
const FileCheck = "FileCheck"

// plainTools are the built-in tools that need nothing of the test. The shell itself is `not`.
var plainTools = map[string]ToolFunc{"count": llvmtools.Count, "split-file": llvmtools.SplitFile}

func (e *Engine) canEmbed(name string) bool {
	return e.opts.Embedded[name] != nil || slices.Contains(config.BuiltinTools, name)
}

// ResolveChoices gives each program its full path, since tests run in other folders and with another PATH.
func (e *Engine) ResolveChoices(flag string, choices map[string]string) (map[string]string, error) {
	resolved := map[string]string{}
	for name, choice := range choices {
		if choice == config.Embedded && !e.canEmbed(name) {
			return nil, fmt.Errorf("%s %s=%s: there is no embedded %s", flag, name, choice, name)
		}
		if choice != config.Embedded {
			path, err := exec.LookPath(choice)
			for _, dir := range slices.Backward(e.opts.Lit.SearchPath) {
				found, notFound := exec.LookPath(filepath.Join(dir, choice))
				if notFound == nil && filepath.Base(choice) == choice {
					path, err = found, nil
				}
			}
			if err == nil {
				choice, err = filepath.Abs(path)
			}
			if err != nil {
				return nil, fmt.Errorf("%s %s: %w", flag, name, err)
			}
		}
		resolved[name] = choice
	}
	return resolved, nil
}

func (e *Engine) checkTools(c *config.Config) error {
	for name, choice := range c.Tools {
		if _, overridden := e.opts.Tools[name]; choice == config.Embedded && !overridden && !e.canEmbed(name) {
			return fmt.Errorf("%s: there is no embedded %s", filepath.Join(c.Suite.SourceRoot, config.FileName), name)
		}
	}
	return nil
}

func toolName(c *config.Config, word string) string {
	if name, ok := c.ToolPaths[word]; ok {
		return name
	}
	return word
}

// Choice returns what a word means as a command in the tests of c: config.Embedded, a program, or "" if it
// is left to the shell. The overrides, which may be nil, count before the command line and the suite.
func (e *Engine) Choice(c *config.Config, overrides map[string]string, word string) string {
	name := toolName(c, word)
	for _, choices := range [...]map[string]string{overrides, e.opts.Tools, c.Tools} {
		if choice, ok := choices[name]; ok {
			return choice
		}
	}
	if slices.Contains(config.BuiltinTools, name) {
		return config.Embedded
	}
	return ""
}

// ChosenTools returns the names for which the command line or c chooses a tool.
func (e *Engine) ChosenTools(c *config.Config) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(e.opts.Tools)), maps.Keys(c.Tools))
	slices.Sort(names)
	return slices.Compact(names)
}

// A toolbox is the tools of one test, and what they have to tell afterwards.
type toolbox struct {
	engine    *Engine
	config    *config.Config
	overrides map[string]string
	checks    *filecheck.Cache

	mu         sync.Mutex
	mismatches []*filecheck.Failure
}

func (b *toolbox) resolve(word string) shell.Tool {
	name := toolName(b.config, word)
	switch choice := b.engine.Choice(b.config, b.overrides, word); {
	case choice == "":
		return shell.Tool{Name: word}
	case choice != config.Embedded:
		return shell.Tool{Name: name, Program: choice}
	}
	if run := b.engine.opts.Embedded[name]; run != nil {
		return shell.Tool{Name: name, Run: adapt(run), Embedded: true}
	}
	switch name {
	case FileCheck:
		return shell.Tool{Name: name, Run: b.fileCheck}
	case "not":
		return shell.Tool{Name: name}
	}
	return shell.Tool{Name: name, Run: adapt(plainTools[name])}
}

func adapt(run ToolFunc) func(context.Context, *shell.Call) int {
	return func(ctx context.Context, c *shell.Call) int {
		return run(ctx, c.Args, c.Dir, c.Env, c.Stdin, c.Stdout, c.Stderr)
	}
}

func (b *toolbox) fileCheck(ctx context.Context, call *shell.Call) int {
	tool := filecheck.Tool{Cache: b.checks}
	if !call.Negated {
		tool.Explain = func(f *filecheck.Failure) {
			if !filepath.IsAbs(f.CheckFile) && f.CheckFile != "-" {
				f.CheckFile = filepath.Join(call.Dir, f.CheckFile)
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			b.mismatches = append(b.mismatches, f)
		}
	}
	return adapt(tool.Run)(ctx, call)
}

func (b *toolbox) takeMismatches() []*filecheck.Failure {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.mismatches
	b.mismatches = nil
	return taken
}

// spell returns how a user calls, from a terminal, what word means in the test; or "" for the word itself.
func (b *toolbox) spell(word string) string {
	switch tool := b.resolve(word); {
	case tool.Program != "":
		return shell.Quote(tool.Program)
	case tool.Embedded:
		return "litrun " + tool.Name
	case tool.Run != nil && tool.Name == FileCheck:
		return "litrun filecheck"
	}
	return ""
}
