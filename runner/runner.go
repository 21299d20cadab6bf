// Package runner runs tests written for LLVM's lit and FileCheck. It has one function for each job,
// and knows no compiler: the caller hands it the tools that are to run in process.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/litrun/litrun/internal/spelling"
	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/litconfig"
	"github.com/litrun/litrun/runner/internal/pyregex"
	"github.com/litrun/litrun/runner/internal/state"
)

// A Tool is a command that runs inside the process, and returns its exit status. Its args lack the command's
// name, and the entries of env are NAME=value. Many calls run at once; each must end soon after ctx does.
// Status 3 says that the tool does not support its input, and leaves the test UNRESOLVED.
// A status above 128 stands for a crash, as in a shell.
type Tool func(ctx context.Context, args []string, dir string, env []string, stdin io.Reader,
	stdout, stderr io.Writer) int

// Options are what all jobs share: which tests, with which tools. The zero value takes the suite
// that holds the current folder, and prints nothing.
type Options struct {
	Paths      []string // files and folders
	Filter     string   // a Python regular expression, ignoring case, that a test's name must match
	FilterOut  string   // one that it must not match
	Subtargets []string // if not empty, tests on other subtargets are left out

	Workers  int           // 0 for one on each processor
	Timeout  time.Duration // for each test, in place of its suite's; negative for none
	Shell    string        // "internal" or "bash", in place of the suite's
	CacheDir string        // for timings, cached results and temporary files; empty for the user's cache folder

	// Embedded holds the tools that a suite or Tools can choose with the value "embedded".
	Embedded map[string]Tool
	// Tools says what a name in a RUN line means, in place of the suite: "embedded" or a program.
	Tools map[string]string
	// SearchPath lists folders that lead the tests' PATH.
	SearchPath []string
	// Executable is a program that acts as FileCheck, not, count, split-file or an embedded tool when it is
	// called through a link of that name. Without it, tests that run in bash cannot reach those tools.
	Executable string

	// Judge is needed by Verify. If it is set, no update records an output for which it has a counterexample.
	Judge Judge

	Lit LitOptions

	Stdout, Stderr io.Writer // nil discards
	Color          bool
}

// LitOptions say how lit configurations are evaluated.
type LitOptions struct {
	ConfigPrefix string            // of their file names; if set, they are preferred to config.toml
	Params       map[string]string // lit's -D
	Launcher     string            // the lit or llvm-lit script whose package to use; empty to look for one
	Diagnostics  string            // the least that they print: "error", "warning", "note" (the default) or "debug"
}

// withDefaults returns o with its unset fields filled in.
func (o Options) withDefaults() Options {
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	o.Stdout, o.Stderr = cmp.Or(o.Stdout, io.Discard), cmp.Or(o.Stderr, io.Discard)
	return o
}

// engineOptions returns the part of an engine's options that all jobs share.
func (o Options) engineOptions() (engine.Options, error) {
	if !slices.Contains([]string{"", "internal", "bash"}, o.Shell) {
		return engine.Options{}, fmt.Errorf(`the shell is "internal" or "bash", not %q`, o.Shell)
	}
	embedded := map[string]engine.ToolFunc{}
	for name, tool := range o.Embedded {
		embedded[name] = tool
	}
	request := litconfig.Request{
		Prefix: o.Lit.ConfigPrefix, Params: o.Lit.Params, Launcher: o.Lit.Launcher,
		Diagnostics: cmp.Or(o.Lit.Diagnostics, "note"), Debug: o.Lit.Diagnostics == "debug",
	}
	if request.Debug {
		request.Diagnostics = "note"
	}
	if o.CacheDir == "" {
		o.CacheDir = state.DefaultDir()
	}
	var err error
	request.CacheDir, err = filepath.Abs(o.CacheDir)
	for _, dir := range o.SearchPath {
		full, absErr := filepath.Abs(dir)
		request.SearchPath, err = append(request.SearchPath, full), errors.Join(err, absErr)
	}
	return engine.Options{
		Embedded: embedded, Tools: o.Tools, Executable: o.Executable,
		Lit: request, Shell: o.Shell, Timeout: o.Timeout, Messages: o.Stderr,
	}, err
}

// A session is an engine and the tests of a job. Close it when done.
type session struct {
	*engine.Engine
	discovered []*engine.Test // in the order of their names
	selected   []*engine.Test // those that pass the filters; it may be empty
}

// open finds and filters the tests. Call it on options with defaults. If adjust is not nil, it adds the job's own
// settings.
func (o Options) open(ctx context.Context, adjust func(*engine.Options)) (*session, error) {
	opts, err := o.engineOptions()
	if err != nil {
		return nil, err
	}
	if adjust != nil {
		adjust(&opts)
	}
	s := &session{}
	if s.Engine, err = engine.New(opts); err != nil {
		return nil, err
	}
	if s.discovered, err = s.Discover(ctx, o.Paths); err == nil {
		s.selected, err = o.filter(s.discovered)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// errIfEmpty is for jobs that must not succeed by having nothing to do.
func (s *session) errIfEmpty() error {
	if len(s.selected) == 0 {
		return fmt.Errorf("filter did not match any tests (of %d discovered)", len(s.discovered))
	}
	return nil
}

func (o Options) filter(tests []*engine.Test) ([]*engine.Test, error) {
	if len(tests) == 0 {
		return nil, errors.New("did not discover any tests for provided path(s)")
	}
	if err := checkSubtargets(o.Subtargets, tests); err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(slices.Clone(tests), func(t *engine.Test) bool {
		return len(o.Subtargets) > 0 && t.Subtarget != nil && !slices.Contains(o.Subtargets, t.Subtarget.Name)
	})
	for _, f := range []struct {
		pattern string
		keep    bool
	}{{o.Filter, true}, {o.FilterOut, false}} {
		if f.pattern == "" {
			continue
		}
		re, err := pyregex.Compile("(?i)" + f.pattern)
		selected = slices.DeleteFunc(selected, func(t *engine.Test) (drop bool) {
			var matches bool
			if err == nil {
				matches, err = re.Search(t.Name)
			}
			return matches != f.keep
		})
		if err != nil {
			return nil, err
		}
	}
	return selected, nil
}

func checkSubtargets(wanted []string, tests []*engine.Test) error {
	for _, name := range wanted {
		var known []string
		seen := map[*config.Config]bool{}
		for _, t := range tests {
			if !seen[t.Config] {
				seen[t.Config] = true
				for _, s := range t.Config.Subtargets {
					known = append(known, s.Name)
				}
			}
		}
		if len(known) == 0 {
			return fmt.Errorf("there is no subtarget %q: the suite has none", name)
		}
		if nearest := spelling.Nearest(name, known, math.MaxInt); nearest != name {
			return fmt.Errorf("there is no subtarget %q; did you mean %q?", name, nearest)
		}
	}
	return nil
}
