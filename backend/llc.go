// Package backend is the embedded llc command: it reads LLVM IR or MIR, runs a target's passes and prints the result.
// It knows no target; package amdgpu supplies one.
package backend

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/load"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
	"github.com/litrun/litrun/internal/llvmflag"
	"github.com/litrun/litrun/internal/plainfile"
)

// The exit statuses of the llc command, beside zero.
const (
	// StatusError is for bad input, and for a function that llc cannot compile either.
	StatusError = 1
	// StatusUnsupported is for a flag, processor or function that this backend does not implement.
	StatusUnsupported = 3
)

// Run is the llc command for a target. Arguments exclude the program's name, and paths are relative to dir.
// It gives the exit status, and may run concurrently with itself.
//
// Deprecated: no package outside this module can supply a target. Call amdgpu.LLC.
func Run(ctx context.Context, target pass.Target, args []string, dir string, stdin io.Reader,
	stdout, stderr io.Writer) int {
	c := &compilation{ctx: ctx, Loader: load.Loader{Target: target}, stderr: stderr}
	flags := c.flags(args)
	err := c.parseArgs(flags)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, "usage: llc [flags] [FILE.ll | FILE.mir]\n\n")
		flags.PrintDefaults(stdout)
		return 0
	}
	if err == nil {
		err = c.files(dir, stdin, stdout)
	}
	if err != nil {
		c.report(err)
	}
	return c.status
}

// report prints an error. Bad input outranks a gap of ours, since it is the answer that llc would give.
func (c *compilation) report(err error) {
	if at, ok := errors.AsType[*ir.Error](err); ok && at.Limit {
		err = unsupported("%s:%d:%d: %s", at.File, at.Line, at.Column, at.Message)
	} else if plainfile.IsShortage(err) {
		err = unsupported("%v", err)
	}
	var fatal fatalError
	var gap *mir.Unsupported
	var diagnostic mir.Diagnostic
	switch {
	case errors.As(err, &diagnostic):
		fmt.Fprintln(c.stderr, diagnostic)
	case errors.As(err, &fatal):
		fmt.Fprintln(c.stderr, "LLVM ERROR:", err)
	case errors.As(err, &gap):
		fmt.Fprintln(c.stderr, "llc: error:", err)
		if c.status == 0 {
			c.status = StatusUnsupported
		}
		return
	default:
		fmt.Fprintln(c.stderr, "llc: error:", err)
	}
	c.status = StatusError
}

// fatalError is one that llc prints behind "LLVM ERROR:".
type fatalError string

func (e fatalError) Error() string { return string(e) }

func unsupported(format string, args ...any) error {
	return &mir.Unsupported{What: fmt.Sprintf(format, args...)}
}

func (c *compilation) files(dir string, stdin io.Reader, stdout io.Writer) error {
	locate := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	var src []byte
	var err error
	c.name = c.input
	if c.input != "-" {
		src, err = plainfile.For(c.ctx).Read(locate(c.input))
	} else {
		c.name = "<stdin>"
		if stdin != nil {
			src, err = plainfile.For(c.ctx).ReadAll(stdin)
		}
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return fmt.Errorf("%s: could not open input file: %w", c.name, pathErr.Err)
	} else if err != nil {
		return err
	}
	out, err := c.compile(src)
	if err != nil || c.fileType == "null" {
		return nameHiddenCause(err, src)
	}
	c.output = cmp.Or(c.output, llvmflag.DefaultOutput(c.input))
	if c.output == "-" {
		return plainfile.Give(stdout, out)
	}
	return plainfile.For(c.ctx).Write(locate(c.output), out)
}
