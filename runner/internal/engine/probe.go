package engine

// bash runs a test as one script, and the suite's own FileCheck gives the verdict. So that a failure can be explained
// all the same, the script begins with a few functions (probe.bash). They note which line failed, with the status of
// each of its commands, and keep what FileCheck has read. The diff is made from that afterwards; nothing runs twice.

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/runner/internal/shell"
)

//go:embed probe.bash
var probeFunctions string

var (
	fileCheckWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[\w.+@/-]*/)?FileCheck\b`) })
	variableUse   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{?([A-Za-z_]\w*)`) })
	teeProgram    = sync.OnceValue(func() string { return shell.LookPath("tee", "", os.Getenv("PATH")) })
)

func variablesIn(text string) (names []string) {
	for _, m := range variableUse().FindAllStringSubmatch(text, -1) {
		names = append(names, m[1])
	}
	return names
}

// probe returns the functions for a script of the given commands, which keep their notes in dir.
func probe(dir string, commands []string) string {
	all := strings.Join(commands, "\n")
	var text strings.Builder
	fmt.Fprintf(&text, "litrun_folder=%s litrun_tee=%s litrun_variables=%s\n%s",
		shell.Quote(dir), shell.Quote(teeProgram()), shell.Quote(strings.Join(variablesIn(all), " ")), probeFunctions)
	if teeProgram() == "" {
		return text.String()
	}
	// A function may be named like a path, but not in POSIX mode. No program, such as not, can call one.
	for _, word := range slices.Compact(slices.Sorted(slices.Values(fileCheckWord().FindAllString(all, -1)))) {
		definition := fmt.Sprintf(`function %s { litrun_check %[1]s "$@"; }`, word)
		fmt.Fprintf(&text, "shopt -qo posix || eval %s\n", shell.Quote(definition))
	}
	return text.String()
}

// A failedNote says that a line has failed.
type failedNote struct {
	line, status int
	statuses     []int // of the commands of its last pipeline
	refused      bool  // by then, an embedded tool had refused its input
	dir          string
	env          []string
}

// A mismatchNote says that FileCheck has exited with 1.
type mismatchNote struct {
	line       int
	input      string // the file with a copy of its standard input, or ""
	dir, flags string
	args       []string
}

type notes struct {
	failed     []failedNote
	mismatches []mismatchNote
}

// readNotes reads records, each a count and that many fields. The last may be cut short.
func readNotes(dir string) (n notes) {
	data, _ := os.ReadFile(filepath.Join(dir, "notes"))
	number := func(text string) int {
		value, _ := strconv.Atoi(text)
		return value
	}
	for fields := strings.Split(string(data), "\x00"); ; {
		count := number(fields[0])
		if count < 5 || count+1 >= len(fields) {
			return n
		}
		f := fields[1 : 1+count]
		fields = fields[1+count:]
		switch {
		case f[0] == "mismatch":
			note := mismatchNote{line: number(f[1]), input: f[2], dir: f[3], flags: f[4], args: f[5:]}
			n.mismatches = append(n.mismatches, note)
		case f[0] == "failed" && count > 5:
			note := failedNote{line: number(f[1]), status: number(f[2]), refused: f[4] != "", dir: f[5], env: f[6:]}
			for status := range strings.FieldsSeq(f[3]) {
				note.statuses = append(note.statuses, number(status))
			}
			n.failed = append(n.failed, note)
		}
	}
}

// explainMismatches has the built-in FileCheck read what the suite's own has rejected on a line.
func (sh *Shell) explainMismatches(ctx context.Context, n notes, line int) {
	for _, note := range n.mismatches {
		isStream := func(arg string) bool { return strings.Contains(arg, "/dev/") } // one of bash's, and gone
		if note.line != line || slices.ContainsFunc(note.args, isStream) {
			continue
		}
		call := &shell.Call{
			Args: note.args, Dir: note.dir, Env: []string{"FILECHECK_OPTS=" + note.flags},
			Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
		}
		input, err := os.Open(note.input)
		if err == nil {
			call.Stdin = input
		}
		sh.tools.fileCheck(ctx, call)
		if err == nil {
			_ = input.Close()
		}
	}
}

// inputTail returns the end of what FileCheck has read on a line.
func inputTail(dir string, line int) string {
	const most = 16 << 10
	entries, _ := os.ReadDir(dir)
	prefix := fmt.Sprintf("input.%d.", line)
	i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), prefix) })
	if i < 0 {
		return ""
	}
	file, err := os.Open(filepath.Join(dir, entries[i].Name()))
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	_, _ = file.Seek(-most, io.SeekEnd) // it fails on a short file, which is then read whole
	data, _ := io.ReadAll(file)
	return string(data)
}

// lastSignal is the highest that a system has.
const lastSignal = 64

// stages returns a record for each command of the pipeline at which a line has failed.
func (p *Plan) stages(note failedNote, mismatched bool) []shell.Stage {
	statuses := note.statuses
	if !slices.Contains(statuses, note.status) { // as after !
		statuses = []int{note.status}
	}
	var candidates []shell.Pipeline
	for _, item := range p.Lines[note.line].List {
		name, _ := p.Program(item.Pipeline[len(item.Pipeline)-1])
		if len(item.Pipeline) == len(statuses) && (!mismatched || filepath.Base(name) == FileCheck) {
			candidates = append(candidates, item.Pipeline)
		}
	}
	stages := make([]shell.Stage, len(statuses))
	for i, status := range statuses {
		stages[i] = shell.Stage{Args: []string{"a command"}, Status: status}
		if signal := status - 128; 0 < signal && signal <= lastSignal {
			stages[i].Status = -signal
		}
		differs := func(other shell.Pipeline) bool { return other[i].Words[0].Text != candidates[0][i].Words[0].Text }
		switch {
		case candidates != nil && !slices.ContainsFunc(candidates, differs) && gapless(candidates[0][i]):
			stages[i].Args = candidates[0][i].Args()
		case mismatched && i == len(statuses)-1:
			stages[i].Args = []string{FileCheck}
		}
	}
	return stages
}

// gapless reports whether the first word of c names a program to bash too.
func gapless(c shell.Command) bool {
	return new(shell.State).Gap(shell.List{{Pipeline: shell.Pipeline{{Words: c.Words[:1]}}}}) == ""
}
