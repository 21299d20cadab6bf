// Package config describes a suite of tests, and reads that description from config.toml.
package config

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/litrun/litrun/runner/internal/script"
)

// Embedded, as the value of a tool, selects the one inside this binary.
const Embedded = "embedded"

// BuiltinTools run in process unless the user chooses a program.
var BuiltinTools = []string{"FileCheck", "not", "count", "split-file"}

// A Suite is a tree of tests under one top-level configuration.
type Suite struct {
	Name       string
	SourceRoot string
	ExecRoot   string   // tests run in, and keep their temporary files under, their own folder below it
	StateDir   string   // in the user's cache folder
	Lit        bool     // it comes from a lit configuration
	Paths      []string // what runs when no path is given
}

// A Config is the settings for the tests of a folder. Only in a lit suite do folders differ.
type Config struct {
	Suite              *Suite
	Suffixes, Excludes []string
	Features           []string
	Env                []string // NAME=value, sorted
	Substitutions      []script.Substitution
	Tools              map[string]string // a name in a RUN line to Embedded or a program
	Subtargets         []Subtarget
	Timeout            time.Duration // 0 for none
	Bash               bool
	Pipefail           bool

	// The rest comes only from lit configurations.
	ToolPaths       map[string]string // the full paths that substitutions give to tools, to their names
	Preamble        []string
	RecursionLimit  *int
	Retries         *int
	LimitToFeatures []string
	Unsupported     bool
	Coverage        bool   // each RUN line gets an LLVM_PROFILE_FILE of its own
	Format          string // the class of a test format that only lit can run; empty for ShTest
}

// A Subtarget is one of the configurations that a test with %{subtarget} runs on.
type Subtarget struct {
	Name     string   `toml:"name"`
	Flags    string   `toml:"flags"`
	Prefixes []string `toml:"prefixes"` // shared with other subtargets, most general first
}

// CheckPrefixes returns all prefixes in force for s, from CHECK to its own.
func (s Subtarget) CheckPrefixes() []string {
	all := []string{"CHECK"}
	for _, prefix := range append(slices.Clip(s.Prefixes), s.Name) {
		if !slices.Contains(all, prefix) {
			all = append(all, prefix)
		}
	}
	return all
}

// The substitutions that make a test run once for each subtarget.
const (
	SubtargetKey = "%{subtarget}"
	PrefixesKey  = "%{prefixes}"
)

// Substitutions returns what %{subtarget} and %{prefixes} mean on s.
func (s Subtarget) Substitutions() []script.Substitution {
	return []script.Substitution{
		{Key: SubtargetKey, Value: s.Flags},
		{
			Key: PrefixesKey, Value: "--check-prefixes=" + strings.Join(s.CheckPrefixes(), ",") +
				" --allow-unused-prefixes",
		},
	}
}

// inherited are the variables that a test sees, as under lit; everything else stays out of its verdict.
const inherited = `HOME TERM TMPDIR TMP TEMP TEMPDIR SOURCE_DATE_EPOCH FILECHECK_OPTS SSH_AUTH_SOCK
	LIBRARY_PATH LD_LIBRARY_PATH LD_PRELOAD LLVM_SYMBOLIZER_PATH LLVM_PROFILE_FILE QEMU_LD_PREFIX QEMU_CPU
	ASAN_OPTIONS HWASAN_OPTIONS LSAN_OPTIONS MSAN_OPTIONS RTSAN_OPTIONS TSAN_OPTIONS UBSAN_OPTIONS
	ASAN_SYMBOLIZER_PATH HWASAN_SYMBOLIZER_PATH LSAN_SYMBOLIZER_PATH
	MSAN_SYMBOLIZER_PATH TSAN_SYMBOLIZER_PATH UBSAN_SYMBOLIZER_PATH`

const inheritedOnWindows = "SYSTEMROOT COMSPEC INCLUDE LIB PATHEXT USERPROFILE"

// BaseEnvironment returns the environment of a test before its suite adds to it. The folders in path lead PATH.
func BaseEnvironment(path []string) map[string]string {
	env := map[string]string{
		"PATH": strings.Join(append(slices.Clip(path), os.Getenv("PATH")),
			string(os.PathListSeparator)),
		"LLVM_DISABLE_CRASH_REPORT": "1",
	}
	names := strings.Fields(inherited)
	if runtime.GOOS == "windows" {
		names = append(names, strings.Fields(inheritedOnWindows)...)
	}
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	return env
}

// EnvList returns env as sorted NAME=value entries.
func EnvList(env map[string]string) []string {
	list := make([]string, 0, len(env))
	for name, value := range env {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}
