package shell

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/observe"
)

// A host stands between a command that runs in this process and the files that it uses.
type host struct {
	trace    *observe.Trace
	held     *HeldFile
	shortage error
}

func (h *host) Reading(path string) []byte {
	h.trace.Note(observe.Read, path)
	if path == h.held.Path {
		return h.held.Text
	}
	return nil
}

func (h *host) Writing(path string) { h.trace.Note(observe.Replace, path) }

func (h *host) Failed(err error) {
	if plainfile.IsShortage(err) {
		h.shortage = err
	}
}

// call runs a stage in this process.
func (s *State) call(ctx context.Context, st *stage, stdin io.Reader, stdout, stderr io.Writer) {
	defer func() {
		if v := recover(); v != nil {
			st.err = errorf(Broken, "%s panicked: %v\n%s", st.args[0], v, debug.Stack())
		}
	}()
	h := &host{trace: s.Processes.Trace, held: &s.Held}
	if stdin == nil {
		stdin = noInput{}
	}
	if st.tool.Embedded {
		if _, inMemory := stdin.(*bytes.Buffer); !inMemory {
			stdin = &limitedReader{from: stdin, host: h}
		}
		h.trace = nil // the filter reports instead
	}
	if st.tool.Embedded && stderr != io.Writer(&st.stderr) {
		// The reason for a refusal must be shown even if the test redirects it.
		var diagnostics clippedBuffer
		stderr = io.MultiWriter(stderr, &diagnostics)
		defer func() {
			if st.err != nil {
				_, _ = io.WriteString(&st.stderr, diagnostics.String())
			}
		}()
	}
	call := &Call{
		Args: st.args[1:], Dir: st.dir, Env: st.env,
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
		Negated: len(st.nots)%2 == 1, host: h,
	}
	ctx = plainfile.WithHost(ctx, h)
	if st.builtin != nil {
		st.status, st.err = st.builtin(ctx, st.shell, call)
	} else {
		st.status = callTool(ctx, st.tool, call)
	}
	switch {
	case h.shortage != nil:
		st.err = errorf(Broken, "%s: %v", st.args[0], h.shortage)
	case st.tool.Embedded && st.status == StatusRefused:
		st.err = errorf(Refused, "the embedded %s does not support this input", st.args[0])
	}
}

// noteNamedFiles is for an embedded tool that reads its input on another goroutine, where it is not observed.
func (s *State) noteNamedFiles(st *stage) {
	if s.Processes.Trace == nil {
		return
	}
	for _, arg := range st.args[1:] {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if info, err := os.Stat(resolve(st.dir, arg)); err == nil && info.Mode().IsRegular() {
			s.Processes.Trace.Note(observe.Read, resolve(st.dir, arg))
		}
	}
}

// callTool keeps a tool off this process's own streams, and reads its status as a process's.
func callTool(ctx context.Context, tool Tool, call *Call) int {
	for i, arg := range call.Args {
		start := strings.LastIndexByte(arg, '=') + 1
		if fd, ok := standardStream(arg[start:]); ok {
			call.Args[i] = arg[:start] + "-"
			if fd == 2 {
				call.Stdout = call.Stderr
			}
		}
	}
	status := tool.Run(ctx, call)
	if status > 128 {
		return 128 - status
	}
	return status
}

// standardStream returns the descriptor for which a path stands. Opening the path would give litrun's own.
func standardStream(path string) (fd int, ok bool) {
	if !strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/proc/") {
		return 0, false
	}
	for fd, name := range [...]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"} {
		if path == name || path == fmt.Sprint("/dev/fd/", fd) || path == fmt.Sprint("/proc/self/fd/", fd) {
			return fd, true
		}
	}
	return 0, false
}

// noInput is an empty stream.
type noInput struct{}

func (noInput) Len() int                 { return 0 }
func (noInput) Read([]byte) (int, error) { return 0, io.EOF }

// A limitedReader fails after plainfile.MaxSize bytes.
type limitedReader struct {
	from io.Reader
	host *host
	read int
}

// Len guesses how much there is to read, so that a buffer of that size can be made.
func (r *limitedReader) Len() int { return int(min(plainfile.SizeOf(r.from), plainfile.MaxSize)) }

func (r *limitedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.read += n
	if r.read > plainfile.MaxSize {
		r.host.Failed(plainfile.ErrTooLarge)
		return 0, plainfile.ErrTooLarge
	}
	return n, err
}

// A heldOutput is a command's output in memory, up to plainfile.MaxSize.
type heldOutput struct {
	buffer   bytes.Buffer
	overflow bool
}

func (h *heldOutput) Write(p []byte) (int, error) {
	if h.overflow || h.buffer.Len()+len(p) > plainfile.MaxSize {
		*h = heldOutput{overflow: true}
		return 0, plainfile.ErrTooLarge
	}
	return h.buffer.Write(p)
}

// Take makes h a plainfile.Taker.
func (h *heldOutput) Take(data []byte) error {
	if h.overflow || h.buffer.Len() > 0 || len(data) > plainfile.MaxSize {
		_, err := h.Write(data)
		return err
	}
	h.buffer = *bytes.NewBuffer(slices.Clip(data))
	return nil
}

func (h *heldOutput) err(command string) *Error {
	if h.overflow {
		return errorf(Broken, "%s printed %v", command, plainfile.ErrTooLarge)
	}
	return nil
}
