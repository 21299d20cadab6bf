package shell

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/observe"
)

// A stage is a command that is ready to start.
type stage struct {
	written []string // the arguments as the test has them
	args    []string // without env and not, and with globs expanded
	dir     string
	env     []string
	nots    []negation // outermost first

	// It is the first of these that is set: tool.Run, builtin or program.
	tool    Tool
	builtin builtinFunc
	program string
	shell   *State // that the builtin may change

	streams bool // its output may have no end, so it must not be gathered in memory
	fds     [3]endpoint
	files   []*os.File

	stdout, stderr clippedBuffer
	status         int
	err            *Error
}

func (st *stage) inProcess() bool { return st.tool.Run != nil || st.builtin != nil }

// An endpoint is where a file descriptor leads: to file, to the held file, or else where descriptor fd does by default.
type endpoint struct {
	file *os.File
	held bool
	fd   uint8
}

// A negation is one of the ways to write "this must fail".
type negation int

const (
	bang       negation = iota // !
	notBuiltin                 // not
	notProgram                 // not, by the full path that a lit configuration gives it
	notCrash                   // not --crash
)

// isNotProgram reports whether LLVM's `not` program would have run the command, rather than lit itself.
func (st *stage) isNotProgram() bool {
	return slices.ContainsFunc(st.nots, func(n negation) bool { return n >= notProgram })
}

// negate applies the stage's negations to a status. A crash is not the failure that a plain `not` asks for.
func (st *stage) negate(status int) int {
	crashCounts := len(st.nots) == 1 || st.isNotProgram()
	for _, n := range slices.Backward(st.nots) {
		passes := status != 0
		if n == notCrash {
			passes = status < 0
		} else if n != bang && crashCounts {
			passes = status > 0
		}
		status = 1
		if passes {
			status = 0
		}
	}
	return status
}

// ProgramIndex returns the index of the word that names the program, past any `env` and `not` with their
// arguments. It is len(c.Words) if there is none.
func (c Command) ProgramIndex() int {
	args := c.Args()
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "env":
			_, n := applyEnv(nil, args[i+1:])
			i += n
		case args[i] == "!", args[i] == "--crash" && i > 0, isNot(args[i]):
		default:
			return i
		}
	}
	return len(args)
}

func isNot(word string) bool { return strings.Contains(word, "not") && filepath.Base(word) == "not" }

// unwrap consumes the leading env, not and ! of args, and returns how many words they took. It resolves the next.
func (s *State) unwrap(st *stage, args []string) (int, *Error) {
	for i := 0; i < len(args); i++ {
		st.tool = s.tool(args[i])
		switch tool := &st.tool; {
		case tool.Run != nil || tool.Program != "":
			return i, nil
		case tool.Name == "env":
			var n int
			st.env, n = applyEnv(st.env, args[i+1:])
			if i += n; i == len(args)-1 {
				return len(args), nil
			}
		case tool.Name == "!":
			st.nots = append(st.nots, bang)
		case tool.Name != "not":
			return i, nil
		case i+1 < len(args) && args[i+1] == "--crash":
			st.nots = append(st.nots, notCrash)
			st.env = SetEnv(st.env, "LLVM_DISABLE_SYMBOLIZATION", "1")
			i++
		case args[i] == "not" && !s.asBash:
			st.nots = append(st.nots, notBuiltin)
		default:
			st.nots = append(st.nots, notProgram)
		}
	}
	return 0, errorf(Rejected, "'%s' needs a command after it", args[len(args)-1])
}

// prepare resolves c and opens its files. Only a command that is alone in its pipeline can change the shell.
func (s *State) prepare(st *stage, c Command, alone bool) *Error {
	st.written = c.Args()
	st.dir = s.Dir
	st.env = s.Env
	args, err := s.readFiles(st.written)
	if err != nil {
		return err
	}
	skip, err := s.unwrap(st, args)
	if err != nil {
		return err
	}
	st.args = make([]string, 0, len(args)-skip)
	for i, w := range c.Words[skip:] {
		if w.glob != "" {
			st.args = append(st.args, w.expand(s.Processes.Trace, s.Dir)...)
		} else {
			st.args = append(st.args, args[skip+i])
		}
	}
	if len(st.args) == 0 {
		st.args = []string{"env"}
	}
	if err := s.openRedirects(st, c.Redirects); err != nil {
		return err
	}
	if skip == len(args) || st.args[0] != args[skip] {
		st.tool = s.tool(st.args[0])
	}
	return s.bind(st, alone, slices.Contains(args[:skip], "env"))
}

// readFiles fills in each %{readfile:PATH}, which has to wait until the lines before it have run.
func (s *State) readFiles(args []string) ([]string, *Error) {
	const opening = "%{readfile:"
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, opening) }) {
		return args, nil
	}
	filled := make([]string, len(args))
	for i, arg := range args {
		for {
			before, after, opened := strings.Cut(arg, opening)
			path, rest, closed := strings.Cut(after, "}")
			if !opened || !closed {
				break
			}
			h := &host{trace: s.Processes.Trace, held: &s.Held}
			files := plainfile.For(plainfile.WithHost(context.Background(), h))
			text, err := files.Read(resolve(s.Dir, path))
			if plainfile.IsShortage(err) {
				return nil, errorf(Broken, "%%{readfile}: %v", err)
			}
			if err != nil {
				return nil, errorf(Rejected, "%%{readfile}: %v", err)
			}
			filled[i], arg = filled[i]+before+string(text), rest
		}
		filled[i] += arg
	}
	return filled, nil
}

// bind decides what runs: a tool in this process, a builtin or a program.
func (s *State) bind(st *stage, alone, underEnv bool) *Error {
	tool := st.tool
	if tool.Run != nil {
		if s.moved {
			s.Processes.Trace.Note(observe.Probe, s.Dir)
			if _, err := os.Stat(s.Dir); err != nil {
				return errorf(Rejected, "cannot start %s: %v", tool.Name, err)
			}
		}
		return nil
	}
	name := tool.Name
	if tool.Program != "" {
		name = tool.Program
	}
	b, isBuiltin := builtins[name]
	isBuiltin = isBuiltin && (!s.asBash || name == "echo")
	if !isBuiltin || tool.Program != "" || st.isNotProgram() && !b.internal {
		path, ok := LookupEnv(st.env, "PATH")
		if !ok {
			path, _ = LookupEnv(s.Env, "PATH")
		}
		if st.program = FindProgram(s.Processes.Trace, name, s.Dir, path); st.program != "" {
			st.args[0] = name
			return nil
		}
		if !isBuiltin {
			return errorf(Rejected, "'%s': command not found", name)
		}
	}
	st.shell = s
	switch isApart := !alone || s.asBash; {
	case isApart && name == "echo":
		b.run = echoProgram
	case isApart:
		st.shell = &State{Dir: s.Dir, Env: s.Env, dirStack: slices.Clone(s.dirStack)}
	case b.internal && (underEnv || slices.Contains(st.nots, notCrash)):
		return errorf(Rejected, "neither 'env' nor 'not --crash' can call the builtin '%s'", name)
	case name == "echo" && (st.fds[0] != endpoint{fd: 0} || st.fds[2] != endpoint{fd: 2}):
		return errorf(Rejected, "the builtin 'echo' cannot redirect stdin or stderr")
	}
	st.streams = name == "cat"
	st.builtin = b.run
	return nil
}

// LookPath finds a program as lit does: by its full path, from dir if it starts with a dot, or else in path.
// It returns "" if there is none.
func LookPath(name, dir, path string) string { return FindProgram(nil, name, dir, path) }

// FindProgram is LookPath, and records where it looks.
func FindProgram(trace *observe.Trace, name, dir, path string) string {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = nil
		if strings.HasPrefix(name, ".") {
			candidates = append(candidates, filepath.Join(dir, name))
		}
		for _, entry := range filepath.SplitList(path) {
			candidates = append(candidates, filepath.Join(entry, name))
		}
	}
	extensions := []string{""}
	if runtime.GOOS == "windows" {
		extensions = []string{".exe", ".com", ".bat", ".cmd", ""}
	}
	for _, candidate := range candidates {
		for _, extension := range extensions {
			trace.Note(observe.Probe, candidate+extension)
			if info, err := os.Stat(candidate + extension); err == nil && !info.IsDir() {
				full, _ := filepath.Abs(candidate + extension)
				return full
			}
		}
	}
	return ""
}

const (
	truncate  = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	appending = os.O_WRONLY | os.O_CREATE | os.O_APPEND
)

var useOfFlags = map[int]observe.Use{os.O_RDONLY: observe.Read, truncate: observe.Replace, appending: observe.Append}

var redirections = map[string]struct {
	flags int
	fds   []int
}{
	"<":   {os.O_RDONLY, []int{0}},
	">":   {truncate, []int{1}},
	">>":  {appending, []int{1}},
	"2>":  {truncate, []int{2}},
	"2>>": {appending, []int{2}},
	">&":  {truncate, []int{1, 2}},
	"&>":  {truncate, []int{1, 2}},
}

// WritesFile reports whether r sends output to a file other than /dev/null.
func (r Redirect) WritesFile() bool {
	return redirections[r.Operator].flags != os.O_RDONLY && r.Target.Text != "/dev/null"
}

func (s *State) openRedirects(st *stage, redirects []Redirect) *Error {
	st.fds = [3]endpoint{{fd: 0}, {fd: 1}, {fd: 2}}
	for _, r := range redirects {
		if r.Operator == "2>&" && (r.Target.Text == "1" || r.Target.Text == "2") {
			st.fds[2] = st.fds[r.Target.Text[0]-'0']
			continue
		}
		how, ok := redirections[r.Operator]
		if !ok {
			return &Error{Rejected, unsupported("the redirection " + r.Operator + r.Target.Text)}
		}
		names := r.Target.expand(s.Processes.Trace, s.Dir)
		if len(names) > 1 {
			return errorf(Rejected, "%s %s names %d files", r.Operator, r.Target.Text, len(names))
		}
		if stream, ok := standardStream(names[0]); ok && (stream == 0) == (how.flags == os.O_RDONLY) {
			to := st.fds[stream]
			for _, fd := range how.fds {
				st.fds[fd] = to
			}
			continue
		}
		path := os.DevNull
		if names[0] != "/dev/null" {
			path = resolve(s.Dir, names[0])
			s.Processes.Trace.Note(useOfFlags[how.flags], path)
		}
		if r.Operator == "<" && path == s.Held.Path && len(s.Held.Text) <= plainfile.MaxSize {
			st.fds[0] = endpoint{held: true}
			continue
		}
		file, err := os.OpenFile(path, how.flags, 0o666)
		if err != nil && s.asBash && !plainfile.IsShortage(err) {
			return &Error{Rejected, err.Error()}
		}
		if err != nil {
			return &Error{Broken, err.Error()}
		}
		st.files = append(st.files, file)
		for _, fd := range how.fds {
			st.fds[fd] = endpoint{file: file}
		}
	}
	return nil
}

// connect returns the stage's streams, given those that the pipeline offers it.
func (st *stage) connect(in io.Reader, out io.Writer, held HeldFile) (stdin io.Reader, stdout, stderr io.Writer) {
	switch {
	case st.fds[0].file != nil:
		in = st.fds[0].file
	case st.fds[0].held:
		in = bytes.NewBuffer(slices.Clip(held.Text))
	}
	writer := func(e endpoint) io.Writer {
		switch {
		case e.file != nil:
			return e.file
		case e.fd == 1:
			return out
		}
		return &st.stderr
	}
	return in, writer(st.fds[1]), writer(st.fds[2])
}
