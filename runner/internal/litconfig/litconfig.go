// Package litconfig evaluates lit's configurations, which are Python, with the user's own lit package.
package litconfig

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/pyregex"
	"github.com/litrun/litrun/runner/internal/script"
	"github.com/litrun/litrun/runner/internal/state"
)

// waitForMessages bounds the wait for a daemon that a configuration started with Python's stderr.
const waitForMessages = time.Second

// A Request asks for the tests under some paths.
type Request struct {
	Paths       []string          `json:"paths"`
	Prefix      string            `json:"prefix"` // of the configurations' names; empty for "lit"
	Params      map[string]string `json:"params"`
	SearchPath  []string          `json:"search_path"`
	Launcher    string            `json:"launcher"`    // empty to look for one
	Diagnostics string            `json:"diagnostics"` // "error", "warning" or "note"
	Debug       bool              `json:"debug"`
	CacheDir    string            `json:"-"`
}

// A Test is one that lit found.
type Test struct {
	Config *config.Config
	Path   string // within the suite, with slashes
	Group  string // its parallelism group, if that has a limit
	Limit  int
}

// Exists reports whether dir holds the top-level configuration of a lit suite.
func Exists(dir, prefix string) bool {
	for _, suffix := range []string{".site.cfg.py", ".site.cfg", ".cfg.py", ".cfg"} {
		if _, err := os.Stat(filepath.Join(dir, cmp.Or(prefix, "lit")+suffix)); err == nil {
			return true
		}
	}
	return false
}

// answer is what bridge.py replies to a Request.
type answer struct {
	text []byte // the whole of it

	Missing  bool
	Volatile bool // another evaluation might differ, or a test may need this Python alive
	Suites   []struct {
		Name       string
		SourceRoot string `json:"source_root"`
		ExecRoot   string `json:"exec_root"`
	}
	Configs []folderSettings
	Tests   []struct {
		Config, Limit int
		Path, Group   string
	}
}

type folderSettings struct {
	Suite                                  int
	Format                                 string
	Bash, Unsupported, Pipefail, Coverage  bool
	Preamble, Suffixes, Excludes, Features []string
	LimitToFeatures                        []string `json:"limit_to_features"`
	Environment                            map[string]string
	RecursionLimit                         *int `json:"recursion_limit"`
	Retries                                *int
	Timeout                                float64
	Substitutions                          []script.Substitution
}

// Discover returns the tests, with what the configurations print going to messages. Python lives on until
// release is called: a configuration may have made a temporary folder that goes when Python does.
func (r Request) Discover(ctx context.Context, messages io.Writer) (tests []Test, release func(), err error) {
	a, release, err := r.evaluate(ctx, messages)
	if err != nil {
		return nil, nil, err
	}
	suites := make([]*config.Suite, len(a.Suites))
	for i, s := range a.Suites {
		suites[i] = &config.Suite{
			Name: s.Name, SourceRoot: s.SourceRoot, ExecRoot: s.ExecRoot,
			StateDir: state.SuiteDir(r.CacheDir, s.SourceRoot+"\x00"+s.ExecRoot), Lit: true,
		}
	}
	patterns := map[string]*pyregex.Regexp{}
	configs := make([]*config.Config, len(a.Configs))
	for i, settings := range a.Configs {
		configs[i] = settings.config(suites[settings.Suite], patterns)
	}
	for _, t := range a.Tests {
		tests = append(tests, Test{configs[t.Config], t.Path, t.Group, t.Limit})
	}
	return tests, release, nil
}

func (f folderSettings) config(suite *config.Suite, patterns map[string]*pyregex.Regexp) *config.Config {
	c := &config.Config{
		Suite: suite, Suffixes: f.Suffixes, Excludes: f.Excludes, Features: f.Features,
		Env: config.EnvList(f.Environment), Substitutions: f.Substitutions,
		Timeout: time.Duration(f.Timeout * float64(time.Second)), Bash: f.Bash, Pipefail: f.Pipefail,
		ToolPaths: map[string]string{}, Preamble: f.Preamble, RecursionLimit: f.RecursionLimit, Retries: f.Retries,
		LimitToFeatures: f.LimitToFeatures, Unsupported: f.Unsupported, Format: f.Format, Coverage: f.Coverage,
	}
	for i, s := range c.Substitutions {
		if patterns[s.Key] == nil {
			patterns[s.Key] = pyregex.Lazy(s.Key)
		}
		c.Substitutions[i].Pattern = patterns[s.Key]
		// The path may be quoted and hold spaces, or stand among other words.
		words := append(strings.Fields(s.Value), strings.TrimSpace(s.Value))
		for _, word := range words {
			if path := strings.Trim(word, `'"`); filepath.IsAbs(path) {
				c.ToolPaths[path] = strings.TrimSuffix(filepath.Base(path), ".exe")
			}
		}
	}
	return c
}
