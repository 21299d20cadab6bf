package engine

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/shell"
)

// pasteable returns a line for bash that runs command as the test did: in its folder, with its variables, and failing
// if any part of a pipeline does. It is a subshell, and leaves the user's own as it was.
func (sh *Shell) pasteable(command, dir string, env []string) string {
	steps := []string{"cd " + shell.Quote(dir)}
	if assignments := sh.assignments(command, env); assignments != nil {
		steps = append(steps, "export "+strings.Join(assignments, " "))
	}
	var unset []string
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if _, has := shell.LookupEnv(env, name); !has && (mentions(command, name) || name == "FILECHECK_OPTS") {
			unset = append(unset, name)
		}
	}
	if unset != nil {
		steps = append(steps, "unset "+shell.Join(unset))
	}
	if sh.Pipefail && strings.Contains(command, "|") {
		steps = append(steps, "set -o pipefail")
	}
	// Joined by &&, a line with || or ; in it would run in part even if the folder is gone.
	if strings.Contains(command, "||") || strings.Contains(command, ";") {
		command = "{ " + command + "; }"
	}
	return "(" + strings.Join(append(steps, command), " && ") + ")"
}

func mentions(command, name string) bool {
	isBreak := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	return strings.Contains(command, name) && slices.Contains(strings.FieldsFunc(command, isBreak), name)
}

// shellsOwn are variables that each shell sets for itself.
var shellsOwn = []string{"PWD", "OLDPWD", "SHLVL", "_"}

// runnersOwn are variables that every test gets, and that change no verdict unless the test reads them.
var runnersOwn = []string{"LIT_CURRENT_TESTCASE", "LLVM_DISABLE_CRASH_REPORT"}

// assignments returns the variables of env that the user's own shell does not have.
func (sh *Shell) assignments(command string, env []string) (list []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		own, isSet := os.LookupEnv(name)
		incidental := slices.Contains(tempVariables, name) && value == sh.tools.engine.scratch.path ||
			slices.Contains(runnersOwn, name) && !mentions(command, name) || slices.Contains(shellsOwn, name)
		assignment := shell.Quote(name) + "=" + spellControls(shell.Quote(value))
		if front, extends := strings.CutSuffix(value, own); extends && own != "" && strings.HasSuffix(name, "PATH") {
			assignment = fmt.Sprintf(`%s=%s"$%[1]s"`, name, shell.Quote(front))
		}
		if !incidental && (!isSet || value != own) && !slices.Contains(list, assignment) {
			list = append(list, assignment)
		}
	}
	return list
}

// spellControls rewrites the control characters within single quotes so that they survive being printed.
func spellControls(quoted string) string {
	var b strings.Builder
	for _, c := range []byte(quoted) {
		if c < ' ' || c == 0x7f {
			fmt.Fprintf(&b, `'$'\x%02x''`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

var readFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%\{readfile:([^}]*)\}`) })

// reproduceLine returns a line for a terminal that does what list did on the internal shell, from the given state.
func (sh *Shell) reproduceLine(list shell.List, dir string, env []string) string {
	list = slices.Clone(list)
	// Format spells only the program of each command, so each `not` before it is taken here.
	const placeholder = "litrun-not"
	for i := range list {
		list[i].Pipeline = slices.Clone(list[i].Pipeline)
		for j, command := range list[i].Pipeline {
			words := slices.Clone(command.Words)
			for k, word := range words[:command.ProgramIndex()] {
				if toolName(sh.tools.config, word.Text) == "not" {
					words[k] = shell.Word{Text: placeholder + "/not"}
				}
			}
			list[i].Pipeline[j].Words = words
		}
	}
	command := strings.ReplaceAll(list.Format(sh.spellTool), placeholder+"/not", sh.spellTool("not"))
	command = readFile().ReplaceAllString(spellControls(command), `'"$$(cat '$1')"'`)
	return sh.pasteable(command, dir, env)
}

// spellTool returns how a user calls, from a terminal, what word means in the test; or "" for the word itself.
func (sh *Shell) spellTool(word string) string {
	tool, litrun := sh.tools.resolve(word), sh.tools.engine.ownName()
	switch {
	case tool.Program != "":
		return shell.Quote(tool.Program)
	case tool.Run == nil && tool.Name != "not":
		return ""
	case tool.Name == FileCheck:
		return litrun + " filecheck"
	case tool.Embedded:
		return litrun + " " + tool.Name
	}
	return litrun + " --as=" + tool.Name
}

var litrunOnPath = sync.OnceValue(func() os.FileInfo {
	path, _ := exec.LookPath("litrun")
	info, _ := os.Stat(path)
	return info
})

// ownName returns the word that starts this litrun from a terminal.
func (e *Engine) ownName() string {
	if own, err := os.Stat(e.opts.Executable); err == nil && !os.SameFile(own, litrunOnPath()) {
		return shell.Quote(e.opts.Executable)
	}
	return "litrun"
}

// commandWord matches a word at a place where bash may start a program, with what stands before it.
const commandWord = `((?:^|[|;&({` + "`" +
	`!]|(?:\bnot|\bthen|\bdo|\belse|\bif|\benv|--crash|=\S*)\s)\s*)%s(\s|$|[|;&)])`

// reproduceBash returns a line for a terminal that does what command did in bash. There, the tools that litrun has
// chosen or supplied were links on PATH, which are gone.
func (sh *Shell) reproduceBash(command, dir string, env []string) string {
	path, _ := shell.LookupEnv(env, "PATH")
	names := sh.chosenTools()
	for _, name := range config.BuiltinTools {
		if !slices.Contains(names, name) && shell.LookPath(name, dir, path) == "" {
			names = append(names, name)
		}
	}
	// `not` is last, as the others are found by it.
	if i := slices.Index(names, "not"); i >= 0 {
		names = append(slices.Delete(names, i, i+1), "not")
	}
	for _, name := range names {
		if strings.Contains(command, name) {
			word := regexp.MustCompile(fmt.Sprintf(commandWord, regexp.QuoteMeta(name)))
			command = word.ReplaceAllString(command, "${1}"+strings.ReplaceAll(sh.spellTool(name), "$", "$$")+"${2}")
		}
	}
	return sh.pasteable(strings.TrimSpace(command), dir, env)
}
