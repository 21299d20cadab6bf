package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/litrun/litrun/internal/spelling"
	"github.com/litrun/litrun/internal/textfile"
	"github.com/litrun/litrun/runner/internal/script"
	"github.com/litrun/litrun/runner/internal/state"
)

// FileName is the name of a suite's configuration.
const FileName = "config.toml"

// A File is what a config.toml holds.
type File struct {
	Name          string            `toml:"name"`
	Paths         []string          `toml:"paths,omitempty"`
	Suffixes      []string          `toml:"suffixes"`
	Excludes      []string          `toml:"excludes"`
	Features      []string          `toml:"features,omitempty"`
	Timeout       string            `toml:"timeout,omitempty"`
	Shell         string            `toml:"shell,omitempty"`
	Tools         map[string]string `toml:"tools,omitempty"`
	Environment   map[string]string `toml:"environment,omitempty"`
	Substitutions map[string]string `toml:"substitutions,omitempty"`
	Subtargets    []Subtarget       `toml:"subtarget,omitempty"`
}

var (
	topKeys = []string{
		"name", "paths", "suffixes", "excludes", "features", "timeout", "shell", "tools", "environment",
		"substitutions", "subtarget",
	}
	subtargetKeys = []string{"name", "flags", "prefixes"}
)

// A Loader reads config.toml files.
type Loader struct {
	CacheDir   string
	SearchPath []string // folders that lead PATH
}

func defaults() File {
	return File{Paths: []string{"."}, Suffixes: []string{".ll", ".mir", ".test"}, Excludes: []string{"Inputs"}}
}

// Default returns a suite for a folder, or for one file of any name, that has no configuration.
func (l Loader) Default(path string) *Config {
	file := defaults()
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path, file.Suffixes = filepath.Dir(path), []string{filepath.Base(path)}
	}
	return l.build(path, &file, nil)
}

// Load reads the config.toml in dir. It returns nil if there is none, or if it is another program's.
func (l Loader) Load(dir string) (*Config, error) {
	path := filepath.Join(dir, FileName)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// TOML allows only UTF-8, also in comments. A stray byte in a value is caught below.
	text := strings.ToValidUTF8(textfile.Decode(string(data)), "\ufffd")
	s := source{path, text}
	file := defaults()
	meta, err := toml.Decode(text, &file)
	keys := meta.Keys()
	if len(keys) > 0 && !slices.ContainsFunc(keys, func(k toml.Key) bool { return slices.Contains(topKeys, k[0]) }) {
		return nil, nil
	}
	if err != nil {
		return nil, s.syntaxError(err)
	}
	if len(meta.Keys()) == 0 {
		return nil, nil
	}
	for _, key := range meta.Keys() {
		if err := s.checkKey(key); err != nil {
			return nil, err
		}
	}
	if len(text) > len(data) && strings.Contains(fmt.Sprint(file), "\ufffd") {
		return nil, fmt.Errorf("%s: a value is not UTF-8; save the file as UTF-8", path)
	}
	if err := s.check(&file); err != nil {
		return nil, err
	}
	return l.build(dir, &file, meta.Keys()), nil
}

// A source is the text of a config.toml, for error messages.
type source struct{ path, text string }

func (s source) syntaxError(err error) error {
	var parse toml.ParseError
	if !errors.As(err, &parse) {
		return fmt.Errorf("%s: %s", s.path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	lines := strings.Split(s.text, "\n")
	switch line := lines[min(max(parse.Position.Line, 1), len(lines))-1]; {
	case strings.Contains(strings.TrimSuffix(line, "\r"), "\r"):
		parse.Message = "a line ends in a lone carriage return; save the file with LF or CRLF line ends"
	case strings.Contains(line, "\u00a0"):
		parse.Message += " (the line has a non-breaking space)"
	}
	return fmt.Errorf("%s:%d: %s", s.path, parse.Position.Line, parse.Message)
}

// errorAt blames the first line outside a comment that mentions word.
func (s source) errorAt(word, format string, args ...any) error {
	where := s.path
	at := regexp.MustCompile(`(?m)^([^#\n]*[^#\n\w])?` + regexp.QuoteMeta(word) + `(\W|$)`).FindStringIndex(s.text)
	if at != nil {
		where += fmt.Sprint(":", 1+strings.Count(s.text[:at[0]], "\n"))
	}
	return fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...))
}

func (s source) checkKey(key toml.Key) error {
	name, known := key[0], topKeys
	if name == "subtarget" && len(key) > 1 {
		name, known = key[1], subtargetKeys
	}
	if slices.Contains(known, name) {
		return nil
	}
	if slices.Contains(topKeys, name) {
		return s.errorAt(name, "unknown key %q in [[subtarget]]; move it above the first table", name)
	}
	nearest := spelling.Nearest(name, known, math.MaxInt)
	return s.errorAt(name, "unknown key %q; did you mean %q?", name, nearest)
}

func (s source) check(f *File) error {
	if timeout, err := time.ParseDuration(cmp.Or(f.Timeout, "0")); err != nil || timeout < 0 {
		return s.errorAt("timeout", `timeout %q is not a duration such as "60s" or "5m"`, f.Timeout)
	}
	if !slices.Contains([]string{"", "internal", "bash"}, f.Shell) {
		return s.errorAt("shell", `shell is "internal" or "bash", not %q`, f.Shell)
	}
	if _, ok := f.Substitutions[""]; ok {
		return s.errorAt("substitutions", "a substitution has an empty key")
	}
	for name, program := range f.Tools {
		if program == "" {
			return s.errorAt(name, "tool %q needs %q or a program", name, Embedded)
		}
	}
	for i, sub := range f.Subtargets {
		if sub.Name == "" {
			return s.errorAt("subtarget", "subtarget number %d has no name", i+1)
		}
		if slices.ContainsFunc(f.Subtargets[:i], func(other Subtarget) bool { return other.Name == sub.Name }) {
			return s.errorAt(sub.Name, "two subtargets are named %q", sub.Name)
		}
		for _, prefix := range sub.CheckPrefixes() {
			if prefix == "" || strings.Trim(strings.ToLower(prefix), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
				return s.errorAt(prefix, "%q cannot be a check prefix: use letters, digits, '-' and '_'", prefix)
			}
		}
	}
	return nil
}

func (l Loader) build(dir string, f *File, keys []toml.Key) *Config {
	stateDir := state.SuiteDir(l.CacheDir, dir)
	c := &Config{
		Suite: &Suite{
			Name:       cmp.Or(f.Name, filepath.Base(dir)),
			SourceRoot: dir,
			ExecRoot:   filepath.Join(stateDir, "work"),
			StateDir:   stateDir,
			Paths:      f.Paths,
		},
		Suffixes:   f.Suffixes,
		Excludes:   f.Excludes,
		Features:   f.Features,
		Tools:      f.Tools,
		Subtargets: f.Subtargets,
		Bash:       f.Shell == "bash",
		Pipefail:   true,
	}
	c.Timeout, _ = time.ParseDuration(cmp.Or(f.Timeout, "0"))
	for name, program := range c.Tools {
		if !filepath.IsAbs(program) && strings.ContainsAny(program, `/\`) {
			c.Tools[name] = filepath.Join(dir, program)
		}
	}
	for _, key := range keys {
		if len(key) == 2 && key[0] == "substitutions" {
			c.Substitutions = append(c.Substitutions, script.Substitution{Key: key[1], Value: f.Substitutions[key[1]]})
		}
	}
	env := BaseEnvironment(l.SearchPath)
	for name, value := range f.Environment {
		env[name] = l.expandVariables(value, dir)
	}
	c.Env = EnvList(env)
	return c
}

// expandVariables fills ${NAME} in from this process's environment, and %{suite-root}.
func (l Loader) expandVariables(value, root string) string {
	value = strings.ReplaceAll(value, script.SuiteRootKey, root)
	if !strings.Contains(value, "${") {
		return value
	}
	return regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(value, func(ref string) string {
		name := ref[2 : len(ref)-1]
		return cmp.Or(BaseEnvironment(l.SearchPath)[name], os.Getenv(name))
	})
}
