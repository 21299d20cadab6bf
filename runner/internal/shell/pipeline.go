package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/process"
)

const (
	// grace is how long a cancelled pipeline has to wind down. A tool that ignores its context is then left behind.
	grace = 250 * time.Millisecond
	// Under lit a writer never sees a broken pipe, so unread input is drained; but `yes | head` has to end.
	maxDrain = 4 << 30
)

// runPipeline runs p. The last stage prints to out or, if that is nil, into its record.
func (s *State) runPipeline(ctx context.Context, p Pipeline, out io.Writer) Outcome {
	if ctx.Err() != nil {
		return failed(&Error{Cancelled, context.Cause(ctx).Error()})
	}
	stages := make([]stage, len(p))
	h := inBackground(func() *Error {
		defer closeFiles(stages)
		for i := range p {
			if err := s.prepare(&stages[i], p[i], len(p) == 1); err != nil {
				return err
			}
		}
		return s.start(ctx, stages, out)
	})
	select {
	case err := <-h.done:
		h.release()
		if err != nil {
			return failed(err)
		}
		if ctx.Err() == nil {
			return s.collect(stages)
		}
	case <-ctx.Done():
		s.Processes.Kill()
		select {
		case <-h.done:
			h.release()
		case <-time.After(grace):
		}
	}
	outcome := failed(&Error{Cancelled, context.Cause(ctx).Error()})
	for i := range stages {
		outcome.Stages = append(outcome.Stages,
			Stage{Args: p[i].Args(), Stdout: stages[i].stdout.String(), Stderr: stages[i].stderr.String()})
	}
	return outcome
}

func closeFiles(stages []stage) {
	for i := range stages {
		for _, file := range stages[i].files {
			_ = file.Close() // writes are unbuffered, and have reported their errors
		}
	}
}

// start runs the stages to their end. Leading stages that live in this process run one after the other and
// hand on a buffer; from the first program on, stages run side by side over the system's pipes.
func (s *State) start(ctx context.Context, stages []stage, out io.Writer) *Error {
	var in io.Reader
	concurrent := false
	for i := range stages {
		st := &stages[i]
		switch {
		case i == len(stages)-1:
			if out == nil {
				out = &st.stdout
			}
			s.execute(ctx, st, in, out)
			s.closeInput(st, in)
		case st.inProcess() && !st.streams && !concurrent:
			output := new(heldOutput)
			s.execute(ctx, st, in, s.Processes.Trace.Pipe(output))
			st.err = cmp.Or(output.err(st.args[0]), st.err)
			if st.err != nil {
				return nil
			}
			in = &output.buffer
		default:
			r, w, err := os.Pipe()
			if err != nil {
				drain(in)
				return &Error{Broken, err.Error()}
			}
			stdin := in
			var running sync.WaitGroup
			defer running.Wait()
			running.Go(func() {
				s.execute(ctx, st, stdin, s.Processes.Trace.Pipe(w))
				_ = w.Close()
				s.closeInput(st, stdin)
			})
			in, concurrent = r, true
		}
	}
	return nil
}

// closeInput ends the pipe to a stage that has ended.
func (s *State) closeInput(st *stage, in io.Reader) {
	if pipe, ok := in.(*os.File); ok && s.asBash && !st.inProcess() {
		_ = pipe.Close()
		return
	}
	drain(in)
}

func drain(in io.Reader) {
	if pipe, ok := in.(*os.File); ok {
		_, _ = io.CopyN(io.Discard, pipe, maxDrain) // it ends with EOF
		_ = pipe.Close()
	}
}

func (s *State) execute(ctx context.Context, st *stage, in io.Reader, out io.Writer) {
	stdin, stdout, stderr := st.connect(in, out, s.Held)
	if !st.inProcess() {
		st.status, st.err = s.spawn(st, stdin, stdout, stderr)
		return
	}
	if st.tool.Embedded { // it may read anything
		s.Processes.Trace.Call(func() { s.call(ctx, st, stdin, stdout, stderr) })
		s.noteNamedFiles(st)
	} else {
		s.call(ctx, st, stdin, stdout, stderr)
	}
}

// Invoke carries out a call with a tool, in this process or not, for one that stands in for it.
// A status above 128 stands for a signal, and StatusNotFound for a program that cannot be started.
func (s *State) Invoke(ctx context.Context, tool Tool, call *Call) int {
	if tool.Run != nil {
		return tool.Run(ctx, call)
	}
	name := cmp.Or(tool.Program, tool.Name)
	path, _ := LookupEnv(call.Env, "PATH")
	st := &stage{
		program: FindProgram(s.Processes.Trace, name, call.Dir, path),
		args:    append([]string{name}, call.Args...),
		dir:     call.Dir,
		env:     call.Env,
	}
	status, err := 0, errorf(Rejected, "'%s': command not found", name)
	if st.program != "" {
		status, err = s.spawn(st, call.Stdin, call.Stdout, call.Stderr)
	}
	switch {
	case err != nil:
		if err.Kind == Broken && call.host != nil {
			call.host.shortage = err
		}
		fmt.Fprintln(call.Stderr, err)
		return StatusNotFound
	case status < 0:
		return 128 - status
	}
	return status
}

func (s *State) spawn(st *stage, stdin io.Reader, stdout, stderr io.Writer) (int, *Error) {
	if s.BeforeSpawn != nil {
		if err := s.BeforeSpawn(); err != nil {
			return 0, &Error{Broken, err.Error()}
		}
	}
	path, args := st.program, st.args
	if len(s.limits) > 0 {
		script := strings.Join(s.limits, " && ") + ` && exec "$0" "$@"`
		path, args = "/bin/sh", slices.Concat([]string{"sh", "-c", script, path}, args[1:])
	}
	if runtime.GOOS == "windows" {
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "/dev/null", os.DevNull)
		}
	}
	env := append([]string{}, st.env...) // nil would mean this process's own
	status, err := s.Processes.Run(exec.Cmd{
		Path: path, Args: args, Dir: st.dir, Env: env, Stdin: stdin, Stdout: stdout, Stderr: stderr,
	})
	switch {
	case errors.Is(err, process.ErrOutOfMemory):
		return status, errorf(Broken, "%s: %v", st.args[0], err)
	// Before it starts a program, Go moves descriptors above the highest. Past the limit, that gives EBADF.
	case plainfile.IsShortage(err), errors.Is(err, syscall.EBADF):
		return 0, errorf(Broken, "cannot start %s: %v", st.args[0], err)
	case err != nil:
		return 0, errorf(Rejected, "cannot start %s: %v", st.args[0], err)
	}
	return status, nil
}

func (s *State) collect(stages []stage) Outcome {
	outcome := Outcome{Stages: make([]Stage, 0, len(stages))}
	for i := range stages {
		st := &stages[i]
		record := Stage{st.written, st.negate(st.status), st.stdout.String(), st.stderr.String()}
		if st.err != nil {
			record.Status = st.status
			return Outcome{max(st.status, 1), append(outcome.Stages, record), st.err}
		}
		if record.Status != 0 || !s.Pipefail {
			outcome.Status = record.Status
		}
		outcome.Stages = append(outcome.Stages, record)
	}
	return outcome
}
