package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/shell"
)

// runBash makes one attempt by handing all lines to bash as one script.
func (sh *Shell) runBash(ctx context.Context) Attempt {
	dir, err := sh.writeBashScript()
	defer func() { _ = os.RemoveAll(dir) }()
	if err != nil {
		return Attempt{Code: Unresolved, Output: err.Error()}
	}
	path, _ := shell.LookupEnv(sh.Env, "PATH")
	bash := cmp.Or(shell.LookPath("bash", "", path), shell.LookPath("bash", "", os.Getenv("PATH")), "/bin/sh")
	// Chosen tools come before the suite's own, and the built-in ones after them.
	path = strings.Join([]string{filepath.Join(dir, "chosen"), path, filepath.Join(dir, "builtin")},
		string(os.PathListSeparator))
	sh.Env, sh.Tools = shell.SetEnv(sh.Env, "PATH", path), nil
	outcome := sh.Run(ctx, shell.List{{
		Pipeline: shell.Pipeline{{Words: []shell.Word{{Text: bash}, {Text: filepath.Join(dir, "script")}}}},
	}})

	if _, err := os.Stat(filepath.Join(dir, "refused")); err == nil && outcome.Err == nil {
		outcome.Status, outcome.Err = shell.StatusRefused,
			&shell.Error{Kind: shell.Refused, Message: "an embedded tool does not support this input"}
	}
	a := Attempt{Code: Pass, Status: outcome.Status}
	if outcome.Err != nil {
		a.Code = codeOfError[outcome.Err.Kind]
	} else if outcome.Status != 0 {
		a.Code = Fail
	}
	// All output goes to the last line that bash announced.
	run := LineRun{Outcome: outcome}
	for i := range outcome.Stages {
		stage := &outcome.Stages[i]
		stage.Args = []string{"bash"}
		marks := regexp.MustCompile(`(?m)^RUN: at line (\d+): (.*)$`).FindAllStringSubmatch(stage.Stderr, -1)
		if marks != nil {
			run.Number, _ = strconv.Atoi(marks[len(marks)-1][1])
			run.Text = marks[len(marks)-1][2]
			run.Reproduce = run.Text
		}
	}
	a.Lines = []LineRun{run}
	return a
}

// writeBashScript fills a new folder with the script and the tools that it is to find on PATH.
func (sh *Shell) writeBashScript() (dir string, err error) {
	e, c := sh.tools.engine, sh.plan.Test.Config
	if err := e.scratch.create(); err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(e.scratch.path, "bash"); err != nil {
		return "", err
	}
	var text strings.Builder
	if c.Pipefail {
		text.WriteString("set -o pipefail\n")
	}
	for i, line := range sh.plan.Lines {
		command := regexp.MustCompile(`%\{readfile:([^}]*)\}`).ReplaceAllString(line.Text, `$$(cat $1)`)
		for path, name := range c.ToolPaths {
			if strings.Contains(command, path) && sh.replacesPath(path, name) {
				command = regexp.MustCompile(regexp.QuoteMeta(path)+`($|[\s'"|;&)])`).
					ReplaceAllString(command, name+"$1")
			}
		}
		if e.opts.Coverage {
			command = fmt.Sprintf("export %s=%s; %s", profileVariable, shell.Quote(profileName(sh.plan, i)), command)
		}
		announcement := shell.Quote(fmt.Sprintf("RUN: at line %d: %s", line.Line, line.Text))
		fmt.Fprintf(&text, "printf '%%s\\n' %s >&2 && { %s; } &&\n", announcement, cmp.Or(command, ":"))
	}
	text.WriteString(":\n")
	return dir, errors.Join(os.WriteFile(filepath.Join(dir, "script"), []byte(text.String()), 0o666),
		sh.linkTools(dir, text.String()))
}

// chosenTools returns the names for which the user has chosen a tool.
func (sh *Shell) chosenTools() []string {
	all := map[string]string{}
	for _, choices := range [...]map[string]string{
		sh.tools.overrides, sh.tools.engine.opts.Tools, sh.tools.config.Tools,
	} {
		maps.Copy(all, choices)
	}
	return slices.Sorted(maps.Keys(all))
}

// replacesPath reports whether a tool's full path gives way to its name: it is chosen, or built in and not there.
func (sh *Shell) replacesPath(path, name string) bool {
	_, err := os.Stat(path)
	return slices.Contains(sh.chosenTools(), name) || err != nil && slices.Contains(config.BuiltinTools, name)
}

func (sh *Shell) linkTools(dir, script string) (err error) {
	e := sh.tools.engine
	link := func(target, folder, name string) string {
		path := filepath.Join(dir, folder, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.Symlink(target, path))
		return path
	}
	for _, name := range config.BuiltinTools {
		if e.opts.Executable != "" && strings.Contains(script, name) {
			link(e.opts.Executable, "builtin", name)
		}
	}
	path, _ := shell.LookupEnv(sh.Env, "PATH")
	for _, name := range sh.chosenTools() {
		var command string
		if choice := e.Choice(sh.tools.config, sh.tools.overrides, name); choice != config.Embedded {
			command = "exec " + shell.Quote(cmp.Or(shell.LookPath(choice, sh.Dir, path), filepath.Join(dir, choice))) +
				` "$@"`
		} else if e.opts.Executable == "" {
			return fmt.Errorf("bash cannot reach the embedded %s: no executable is set", name)
		} else {
			command = shell.Quote(link(e.opts.Executable, "embedded", name)) + ` "$@"`
			if e.opts.Embedded[name] != nil {
				// A refusal must reach the runner whatever the script does with the status.
				command += fmt.Sprintf("\nstatus=$?\n[ $status != %d ] || : >%s\nexit $status", shell.StatusRefused,
					shell.Quote(filepath.Join(dir, "refused")))
			}
		}
		wrapper := filepath.Join(dir, "chosen", name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(wrapper), 0o777),
			writeExecutable(wrapper, "#!/bin/sh\n"+command+"\n"))
	}
	return err
}

// writeExecutable keeps other tests from starting a program meanwhile: its child would hold the file open
// for a moment, and the file could not be executed.
func writeExecutable(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o777)
}
