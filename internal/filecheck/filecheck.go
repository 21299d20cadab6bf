// Package filecheck is the FileCheck command: flags, files and streams around package checks.
package filecheck

import (
	"context"
	"fmt"
	"io"

	"github.com/litrun/litrun/checks"
)

// A Tool runs FileCheck in process. The zero value is the plain command. It is safe for concurrent use.
type Tool struct {
	// Cache, if set, shares check files between runs. Use one for each test file.
	Cache *Cache
	// Explain, if set, is called before Run returns status 1. The usual diagnostics still go to stderr.
	Explain func(*Failure)
}

// A Failure explains why an input does not satisfy its checks.
type Failure struct {
	CheckFile string   // as the command line names it
	Prefixes  []string // those in force; each hunk names the one at fault
	Hunks     []checks.Hunk
}

// A Cache holds parsed check files. The zero value is ready, and it is safe for concurrent use.
type Cache struct{}

// Run runs FileCheck with args (without the program's name) in dir, and returns its exit status:
// 0 for a match, 1 for a mismatch or a bad flag, 2 for a bad check file or unreadable or empty input.
// The entries of env have the form NAME=value; an empty dir is the current directory.
func (t Tool) Run(ctx context.Context, args []string, dir string, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	fmt.Fprintln(stderr, "FileCheck: not implemented")
	return 2
}

// WriteDiff prints the hunks of f, each under a line with its file, line, prefix and function.
func (f *Failure) WriteDiff(w io.Writer, color bool) {}
