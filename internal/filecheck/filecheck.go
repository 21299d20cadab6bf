// Package filecheck is the FileCheck command: flags, files and streams around package checks.
package filecheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/litrun/litrun/checks"
)

// Exit statuses.
const (
	mismatch = 1 // also a bad flag
	trouble  = 2
)

// A Tool runs FileCheck in process. The zero value is the plain command. It is safe for concurrent use.
type Tool struct {
	// Cache, if set, shares check files between runs. Use one for each test file.
	Cache *Cache
	// Explain, if set, is called when the input does not match. The usual diagnostics still go to stderr.
	Explain func(*Failure)
}

// Run runs FileCheck with args (without the program's name) in dir, and returns its exit status:
// 0 for a match, 1 for a mismatch or a bad flag, 2 for a bad check file or unreadable or empty input.
// The entries of env have the form NAME=value; an empty dir is the current directory.
func (t Tool) Run(ctx context.Context, args []string, dir string, env []string, stdin io.Reader,
	stdout, stderr io.Writer) int {
	cmd, err := parse(ctx, args, dir, env)
	if err != nil {
		fmt.Fprintln(stderr, err)
		return mismatch
	}
	if cmd.text != "" {
		fmt.Fprint(stdout, cmd.text)
		return 0
	}
	if fault := cmd.validate(); fault != "" {
		fmt.Fprintln(stderr, fault)
		return trouble
	}
	color := cmd.colors(env, stderr)

	checkName, text, err := read(ctx, cmd.CheckFile, dir, stdin)
	if err != nil {
		fmt.Fprintf(stderr, "Could not open check file '%s': %s\n", cmd.CheckFile, reason(err))
		return trouble
	}
	file, err := t.Cache.source(checkName, text).Parse(cmd.Options)
	if syntax, ok := errors.AsType[*checks.SyntaxError](err); ok {
		return syntax.Report(stderr, color)
	}

	inputName, input, err := read(ctx, cmd.InputFile, dir, stdin)
	if err != nil {
		fmt.Fprintf(stderr, "Could not open input file '%s': %s\n", cmd.InputFile, reason(err))
		return trouble
	}
	if input == "" && !cmd.AllowEmpty {
		fmt.Fprintf(stderr, "FileCheck error: '%s' is empty.\nFileCheck command line:  FileCheck %s\n", inputName,
			strings.Join(args, " "))
		return trouble
	}
	result, err := file.Match(ctx, inputName, input)
	if err != nil {
		fmt.Fprintln(stderr, "FileCheck error:", err)
		return trouble
	}
	if result.OK() || !cmd.diff {
		// The verdict stands even if nobody reads the report.
		_ = result.Report(ctx, stderr, cmd.reportOptions(color))
	}
	if result.OK() {
		return 0
	}
	if cmd.diff || t.Explain != nil {
		failure := &Failure{CheckFile: cmd.CheckFile, Prefixes: cmd.Prefixes(), Hunks: result.Diff(ctx)}
		if cmd.diff {
			failure.WriteDiff(stderr, color)
		}
		if t.Explain != nil {
			t.Explain(failure)
		}
	}
	return mismatch
}
