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
	"strings"
	"syscall"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A bashRun is one attempt at a test in bash.
type bashRun struct {
	*Shell
	dir      string   // for the script, its tools and its notes
	commands []string // one for each line
	env      []string // the test's, without the folders of tools
}

// runBash makes one attempt by handing all lines to bash as one script. If thorough, later lines that only check still
// run after one has failed.
func (sh *Shell) runBash(ctx context.Context, thorough bool) Attempt {
	path, _ := shell.LookupEnv(sh.Env, "PATH")
	bash := cmp.Or(shell.LookPath("bash", "", path), shell.LookPath("bash", "", os.Getenv("PATH")))
	b := &bashRun{Shell: sh, commands: sh.bashCommands(), env: sh.Env}
	err := b.writeScript(bash != "", thorough)
	defer func() { _ = os.RemoveAll(b.dir) }()
	if err != nil {
		return Attempt{Code: Unresolved, Output: err.Error()}
	}
	before, after := b.toolFolders()
	sh.Env, sh.Tools = shell.SetEnv(sh.Env, "PATH", before+path+after), nil
	words := []shell.Word{{Text: cmp.Or(bash, "/bin/sh")}, {Text: filepath.Join(b.dir, "script")}}
	outcome := sh.Run(ctx, shell.List{{Pipeline: shell.Pipeline{{Words: words}}}})

	noted := readNotes(b.dir)
	_, err = os.Stat(filepath.Join(b.dir, "refused"))
	refused := err == nil
	if len(noted.failed) > 0 { // the first line that fails decides
		refused = noted.failed[0].refused
		if outcome.Err != nil && outcome.Err.Kind == shell.Cancelled {
			outcome.Status, outcome.Err = noted.failed[0].status, nil
		}
	}
	if refused && outcome.Err == nil {
		outcome.Status = shell.StatusRefused
		outcome.Err = &shell.Error{Kind: shell.Refused, Message: "an embedded tool does not support this input"}
	}
	if outcome.Err == nil && outcome.Status != 0 && b.couldNotFork(outcome) {
		outcome.Err = &shell.Error{
			Kind: shell.Broken, Message: "bash lacked the processes or memory to start a command",
		}
	}
	a := Attempt{Code: Pass, Status: outcome.Status, Lines: b.lines(ctx, outcome, noted)}
	if outcome.Err != nil {
		a.Code = codeOfError[outcome.Err.Kind]
	} else if outcome.Status != 0 {
		a.Code = Fail
	}
	return a
}

func (b *bashRun) couldNotFork(outcome shell.Outcome) bool {
	complaint := filepath.Join(b.dir, "script") + ": fork: "
	return slices.ContainsFunc(outcome.Stages, func(s shell.Stage) bool {
		return strings.Contains(s.Stderr, complaint)
	})
}

// toolFolders returns what is put around the test's PATH: chosen tools come before the suite's own, and the built-in
// ones after them.
func (b *bashRun) toolFolders() (before, after string) {
	separator := string(os.PathListSeparator)
	return filepath.Join(b.dir, "chosen") + separator, separator + filepath.Join(b.dir, "builtin")
}

func announcement(line Line) string { return fmt.Sprintf("RUN: at line %d: %s", line.Line, line.Text) }

// lines shares out what the script has printed among the lines that ran, and explains those that failed.
func (b *bashRun) lines(ctx context.Context, whole shell.Outcome, noted notes) (runs []LineRun) {
	var printed shell.Stage
	if len(whole.Stages) > 0 {
		printed = whole.Stages[0]
	}
	stderr, last := b.splitStderr(printed.Stderr)
	failed := map[int]failedNote{}
	for _, note := range noted.failed {
		failed[note.line] = note
	}
	if len(failed) == 0 && whole.Status != 0 { // the script has ended itself, or was ended
		failed[last] = failedNote{line: last, status: whole.Status, dir: b.plan.Dir, env: b.env}
	}
	decided := false
	for i, line := range b.plan.Lines {
		text, ran := stderr[i]
		stage := shell.Stage{Args: []string{"bash"}, Stderr: text}
		note, hasFailed := failed[i]
		if hasFailed && !decided || len(failed) == 0 && i == last {
			stage.Stdout = printed.Stdout
		}
		run := LineRun{Number: line.Line, Text: line.Text, Outcome: shell.Outcome{Stages: []shell.Stage{stage}}}
		if hasFailed {
			b.explain(ctx, &run, note, noted)
			if !decided {
				run.Outcome.Err, decided = whole.Err, true
			}
		}
		if ran || hasFailed {
			runs = append(runs, run)
		}
	}
	return runs
}

// splitStderr cuts the script's standard error where each line is announced. It returns the last that is.
func (b *bashRun) splitStderr(rest string) (parts map[int]string, last int) {
	parts = map[int]string{}
	for i, line := range b.plan.Lines {
		if before, after, found := strings.Cut(rest, announcement(line)+"\n"); found {
			parts[last] += before
			last, rest = i, after
		}
	}
	parts[last] += rest
	return parts, last
}

// explain turns the record of a line into that of its failure.
func (b *bashRun) explain(ctx context.Context, run *LineRun, note failedNote, noted notes) {
	b.explainMismatches(ctx, noted, note.line)
	run.Mismatches = b.tools.takeMismatches()

	printed := run.Outcome.Stages[0]
	stages := b.plan.stages(note, run.Mismatches != nil)
	culprit := &stages[max(0, slices.IndexFunc(stages, func(s shell.Stage) bool { return s.Status != 0 }))]
	culprit.Stdout, culprit.Stderr = printed.Stdout, printed.Stderr
	if culprit.Status < 0 && strings.Contains(run.Text, "2>&1") { // its last words went to FileCheck
		culprit.Stderr = inputTail(b.dir, note.line) + culprit.Stderr
	}
	run.Outcome = shell.Outcome{Status: note.status, Stages: stages}

	before, after := b.toolFolders()
	path, _ := shell.LookupEnv(note.env, "PATH")
	env := shell.SetEnv(note.env, "PATH", strings.NewReplacer(before, "", after, "").Replace(path))
	run.Reproduce = b.reproduceBash(b.commands[note.line], note.dir, env)
}

// bashCommands returns the text of each line as bash is to read it.
func (sh *Shell) bashCommands() (commands []string) {
	for i, line := range sh.plan.Lines {
		command := readFile().ReplaceAllString(line.Text, `$$(cat $1)`)
		for path, name := range sh.plan.Test.Config.ToolPaths {
			if strings.Contains(command, path) && sh.replacesPath(path, name) {
				word := regexp.MustCompile(regexp.QuoteMeta(path) + `($|[\s'"|;&)])`)
				command = word.ReplaceAllString(command, name+"$1")
			}
		}
		if sh.tools.engine.opts.Coverage {
			command = fmt.Sprintf("export %s=%s; %s", profileVariable, shell.Quote(profileName(sh.plan, i)), command)
		}
		commands = append(commands, cmp.Or(command, ":"))
	}
	return commands
}

// writeScript fills a new folder with the script and the tools that it is to find on PATH. Only bash can be probed.
func (b *bashRun) writeScript(probed, thorough bool) (err error) {
	scratch := &b.tools.engine.scratch
	if err := scratch.create(); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp(scratch.path, "bash"); err != nil {
		return err
	}
	var text strings.Builder
	if b.plan.Test.Config.Pipefail {
		text.WriteString("set -o pipefail\n")
	}
	text.WriteString(`litrun_begin() { litrun_line=$1 litrun_dir=$PWD; printf '%s\n' "$2" >&2; }` + "\n")
	if probed {
		text.WriteString(probe(b.dir, b.commands))
	}
	for i := range b.commands {
		text.WriteString(b.step(i) + " &&\n")
	}
	text.WriteString(":")
	if probed {
		b.writeEnding(&text, thorough)
	}
	err = os.WriteFile(filepath.Join(b.dir, "script"), []byte(text.String()+"\n"), 0o666)
	return errors.Join(err, b.linkTools(b.dir, strings.Join(b.commands, "\n")))
}

func (b *bashRun) step(i int) string {
	return fmt.Sprintf("litrun_begin %d %s && { %s; }", i, shell.Quote(announcement(b.plan.Lines[i])), b.commands[i])
}

// writeEnding notes the failure of a line and, as runLines does, goes on with the lines that only check.
func (b *bashRun) writeEnding(text *strings.Builder, thorough bool) {
	const orNote = ` || litrun_failed "$?" "${PIPESTATUS[*]}"` + "\n"
	text.WriteString(orNote + "[[ ${litrun_status-} ]] || exit 0\n")
	barrier := -1 // the last line that may have changed the shell
	for i, line := range b.plan.Lines {
		switch {
		case line.List == nil || b.plan.changesShell(line) || b.Gap(line.List) != "":
			barrier = i
		case thorough && i > barrier+1 && b.plan.OnlyChecks(line):
			fmt.Fprintf(text, "((litrun_first <= %d || litrun_first >= %d)) || { %s; }%s", barrier, i,
				b.step(i), orNote)
		}
	}
	text.WriteString(`exit "$litrun_status"`)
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
