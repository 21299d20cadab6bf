package engine

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/observe"
	"github.com/litrun/litrun/runner/internal/shell"
)

var (
	// launchers run other commands, which in bash would find the chosen and built-in tools on PATH.
	launchers = strings.Fields("sh bash dash zsh env find gdb lldb make nice ninja nohup perl python python3 timeout " +
		"valgrind xargs")
	// filters are known to run none.
	filters = strings.Fields("cat cmp cp cut diff grep head mkdir mv rm sed sort tail tee touch tr uniq wc")
)

// canDoWithoutBash reports whether the internal shell, acting as bash, would do what bash does with all the lines.
// That spares a process for bash and one for each FileCheck.
func (sh *Shell) canDoWithoutBash() bool {
	configuresBash := func(entry string) bool {
		return strings.HasPrefix(entry, "BASH") || strings.HasPrefix(entry, "SHELLOPTS=")
	}
	if runtime.GOOS == "windows" || !sh.Pipefail || slices.ContainsFunc(sh.Env, configuresBash) {
		return false
	}
	var programs []string
	for _, line := range sh.plan.Lines {
		if !shell.MeansTheSameToBash(line.Text, line.List) {
			return false
		}
		for _, item := range line.List {
			for _, command := range item.Pipeline {
				words := command.Args()
				start := min(command.ProgramIndex(), len(words)-1)
				programs = append(programs, words[:start+1]...)
			}
		}
	}
	slices.Sort(programs)
	return !slices.ContainsFunc(slices.Compact(programs), func(word string) bool { return !sh.runsTheSame(word) })
}

// runsTheSame reports whether a command's name leads to the same behaviour with and without bash.
func (sh *Shell) runsTheSame(word string) bool {
	e := sh.tools.engine
	c := sh.tools.config
	trace := sh.Processes.Trace
	if word == "echo" || word == "--crash" {
		return true
	}
	name := toolName(c, word)
	chosen := e.ChosenTools(c)
	for override := range sh.tools.overrides {
		chosen = append(chosen, override)
	}
	isChosen, isBuiltin := slices.Contains(chosen, name), slices.Contains(config.BuiltinTools, name)
	switch choice := e.Choice(c, sh.tools.overrides, word); {
	case isChosen && choice == config.Embedded:
		return true
	case isChosen:
		word = choice
	case len(chosen) > 0 && !isBuiltin && !slices.Contains(filters, name):
		return false // it may call a chosen tool
	}
	if slices.Contains(launchers, filepath.Base(word)) || !filepath.IsAbs(word) && strings.Contains(word, "/") {
		return false
	}
	path, _ := shell.LookupEnv(sh.Env, "PATH")
	program := shell.FindProgram(trace, word, "", path)
	if program == "" {
		return isBuiltin && !isChosen
	}
	// A script may do anything with what bash gives it, and one named FileCheck is not the FileCheck that we know.
	trace.Note(observe.Read, program)
	return isBinaryProgram(program)
}

func isBinaryProgram(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 != 0o111 {
		return false
	}
	file, err := plainfile.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, 4)
	_, err = io.ReadFull(file, head)
	return err == nil && (bytes.Equal(head, []byte("\x7fELF")) || bytes.Equal(head, []byte("\xcf\xfa\xed\xfe")))
}
