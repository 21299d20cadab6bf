// Package llvmtools has the small programs that LLVM's tests lean on: count, not and split-file.
// Each takes its arguments without its name, and returns its exit status.
package llvmtools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
)

// Count succeeds if its input has as many lines as its argument says.
func Count(ctx context.Context, args []string, _ string, _ []string, stdin io.Reader, _, stderr io.Writer) int {
	if len(args) != 1 {
		fmt.Fprintln(stderr, "usage: count <expected line count>")
		return 2
	}
	want, err := strconv.Atoi(args[0])
	if err != nil {
		fmt.Fprintf(stderr, "count: invalid count argument '%s'\n", args[0])
		return 2
	}
	var got lineCounter
	if _, err := io.Copy(&got, stdin); err != nil {
		fmt.Fprintln(stderr, "count: error reading stdin:", err)
		return 3
	}
	if int(got) != want {
		fmt.Fprintf(stderr, "Expected %d lines, got %d.\n", want, got)
		return 1
	}
	return 0
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// Not succeeds if the program that it runs fails or, after --crash, if that is ended by a signal.
func Not(ctx context.Context, args []string, dir string, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	wantCrash := len(args) > 0 && args[0] == "--crash"
	if wantCrash {
		args, env = args[1:], append(env[:len(env):len(env)], "LLVM_DISABLE_CRASH_REPORT=1",
			"LLVM_DISABLE_SYMBOLIZATION=1")
	}
	if len(args) == 0 {
		fmt.Fprintln(stderr, "usage: not [--crash] <command> [<argument>...]")
		return 1
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // PATH says so, as it does to the shell
	}
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	err := cmd.Run()
	if cmd.ProcessState == nil {
		fmt.Fprintln(stderr, "error:", err)
		return 1
	}
	crashed := hasCrashed(cmd.ProcessState)
	if crashed && !wantCrash {
		fmt.Fprintln(stderr, "error:", err)
	}
	if crashed == wantCrash && err != nil {
		return 0
	}
	return 1
}

// The status is -1 after a signal, and on Windows an exception's code has its top bit set.
func hasCrashed(state *os.ProcessState) bool { return int32(state.ExitCode()) < 0 }
