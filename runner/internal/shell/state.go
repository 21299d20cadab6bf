package shell

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/process"
)

// A Call is one run of a command inside this process.
type Call struct {
	Args           []string // without the command's name
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Negated        bool // it stands after `not`, so failing is what the test wants

	host *host
}

// Path returns the full path of a file that an argument names.
func (c *Call) Path(arg string) string { return filepath.Clean(resolve(c.Dir, arg)) }

// Read returns the text of a file that an argument names, or of standard input for "-".
func (c *Call) Read(arg string) (string, error) {
	if arg == "-" {
		data, err := io.ReadAll(c.Stdin)
		return string(data), err
	}
	data, err := os.ReadFile(c.Path(arg))
	return string(data), err
}

// A Tool is what the first word of a command means. With neither Run nor Program, Name is a builtin or a program on
// PATH.
type Tool struct {
	Name     string
	Run      func(context.Context, *Call) int // runs in this process; a status above 128 stands for a signal
	Program  string                           // is started in place of Name
	Embedded bool                             // status 3 from Run means that it cannot do the job
}

// StatusRefused is the exit status with which an embedded tool declines its input.
const StatusRefused = 3

// StatusNotFound is the exit status of a command that could not be started.
const StatusNotFound = 127

// A State is the shell of one test. Nothing in it is global, so that many tests can share the process.
type State struct {
	Dir         string
	Env         []string // NAME=value; never changed in place
	Pipefail    bool
	Tools       func(word string) Tool // nil leaves every word as it is
	BeforeSpawn func() error           // if set, runs before each program starts
	Processes   process.Group
	Held        HeldFile

	asBash   bool
	moved    bool // Dir was set by the test, and may not exist
	dirStack []string
	limits   []string // umask and ulimit commands for /bin/sh
}

// A HeldFile is one that no command will change, so that tools in this process need not read it again.
type HeldFile struct {
	Path string
	Text []byte
}

// CopyTo gives a new State all of s but its processes.
func (s *State) CopyTo(to *State) {
	*to = State{
		Dir: s.Dir, Env: s.Env, Pipefail: s.Pipefail, Tools: s.Tools, BeforeSpawn: s.BeforeSpawn, Held: s.Held,
		asBash: s.asBash, moved: s.moved, dirStack: slices.Clone(s.dirStack), limits: slices.Clone(s.limits),
	}
	to.Processes.Trace = s.Processes.Trace
}

// An Outcome is what came of a list or a pipeline.
type Outcome struct {
	Status int
	Stages []Stage // in the order in which they were written
	Err    *Error  // if set, the test cannot go on, whatever ||, ; or `not` would say
}

// A Stage is the record of one command.
type Stage struct {
	Args           []string
	Status         int    // after any `not`; negative for a signal
	Stdout, Stderr string // what went to no file or pipe, clipped
}

// An ErrorKind is a way for a command to end its test.
type ErrorKind int

// The kinds of Error.
const (
	Rejected  ErrorKind = iota // no such command, or a builtin misused: the test fails
	Broken                     // the command could not be carried out, so there is no verdict
	Refused                    // an embedded tool does not support its input
	Cancelled                  // the context ended
)

// An Error ends a test.
type Error struct {
	Kind    ErrorKind
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorf(kind ErrorKind, format string, args ...any) *Error {
	return &Error{kind, fmt.Sprintf(format, args...)}
}

func failed(err *Error) Outcome { return Outcome{Status: StatusNotFound, Err: err} }

// Run runs the pipelines of list.
func (s *State) Run(ctx context.Context, list List) Outcome {
	if slices.ContainsFunc(list, func(item Item) bool { return item.Operator == "&" }) {
		return failed(&Error{Broken, unsupported(background)})
	}
	var all Outcome
	for _, item := range list {
		if item.Operator == "&&" && all.Status != 0 || item.Operator == "||" && all.Status == 0 {
			continue
		}
		stages := all.Stages
		all = s.runPipeline(ctx, item.Pipeline, nil)
		if stages != nil {
			all.Stages = append(stages, all.Stages...)
		}
		if all.Err != nil {
			break
		}
	}
	return all
}

// Capture runs p and returns all that it prints. Slice a pipeline to get what one of its stages would read.
func (s *State) Capture(ctx context.Context, p Pipeline) ([]byte, Outcome) {
	var out heldOutput
	outcome := s.runPipeline(ctx, p, &out)
	if outcome.Err != nil && outcome.Err.Kind == Cancelled {
		return nil, outcome // a tool may still be writing
	}
	if err := out.err("the command"); err != nil {
		outcome.Status, outcome.Err = 1, err
	}
	return out.buffer.Bytes(), outcome
}

func (s *State) tool(word string) Tool {
	if s.Tools == nil {
		return Tool{Name: word}
	}
	return s.Tools(word)
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// LookupEnv returns the value of name in env, a list of NAME=value.
func LookupEnv(env []string, name string) (string, bool) {
	for _, entry := range env {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value, true
		}
	}
	return "", false
}

// SetEnv returns a copy of env in which name has the value.
func SetEnv(env []string, name, value string) []string {
	return append(unsetEnv(env, name), name+"="+value)
}

func unsetEnv(env []string, name string) []string {
	kept := make([]string, 0, len(env)+1)
	for _, entry := range env {
		if key, _, _ := strings.Cut(entry, "="); key != name {
			kept = append(kept, entry)
		}
	}
	return kept
}

// applyEnv applies the leading arguments of `env` (-i, -u NAME, NAME=value), and says how many there were.
func applyEnv(env, args []string) ([]string, int) {
	for i := 0; i < len(args); i++ {
		switch name, value, assigns := strings.Cut(args[i], "="); {
		case args[i] == "-i":
			env = []string{}
		case args[i] == "-u":
			i++
			if i < len(args) {
				env = unsetEnv(env, args[i])
			}
		case assigns:
			env = SetEnv(env, name, value)
		default:
			return env, i
		}
	}
	return env, len(args)
}
