package litconfig

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/script"
)

// Translate returns the config.toml for dir that means what the configuration of tests does,
// or an error that lists all that has no equivalent.
func Translate(dir string, tests []Test) ([]byte, error) {
	if len(tests) == 0 {
		return nil, errors.New("the lit configuration finds no tests")
	}
	c := tests[0].Config
	t := translation{root: dir, tools: map[string]string{}}
	for _, setting := range []struct {
		name  string
		isSet bool
	}{
		{"folders or suites with settings of their own", slices.ContainsFunc(tests, func(other Test) bool {
			return other.Config != c && !reflect.DeepEqual(other.Config, c)
		})},
		{"a test_source_root other than this folder", c.Suite.SourceRoot != dir},
		{"the test format " + c.Format, c.Format != ""},
		{"parallelism groups", slices.ContainsFunc(tests, func(other Test) bool { return other.Limit > 0 })},
		{"preamble_commands", len(c.Preamble) > 0},
		{"recursiveExpansionLimit", c.RecursionLimit != nil},
		{"test_retry_attempts", c.Retries != nil && *c.Retries > 0},
		{"limit_to_features", len(c.LimitToFeatures) > 0},
		{"per_test_coverage", c.Coverage},
		{"unsupported", c.Unsupported},
		{"pipefail = False", !c.Pipefail},
	} {
		if setting.isSet {
			t.lacks = append(t.lacks, setting.name)
		}
	}
	substitutions := t.substitutions(c.Substitutions)
	if len(t.lacks) > 0 {
		return nil,
			fmt.Errorf("config.toml has no equivalent of the following, so keep the lit configuration, which litrun "+
				"runs as it is:\n  %s",
				strings.Join(t.lacks, "\n  "))
	}

	file := config.File{
		Name:        c.Suite.Name,
		Suffixes:    c.Suffixes,
		Excludes:    c.Excludes,
		Features:    c.Features,
		Tools:       t.tools,
		Environment: t.environment(c.Env),
	}
	if c.Timeout > 0 {
		file.Timeout = c.Timeout.String()
	}
	if c.Bash {
		file.Shell = "bash"
	}
	var b bytes.Buffer
	encoder := toml.NewEncoder(&b)
	encoder.Indent = ""
	err := encoder.Encode(file)
	if len(substitutions) > 0 {
		b.WriteString("\n[substitutions]\n")
	}
	for _, s := range substitutions { // one by one, as their order counts
		line, lineErr := toml.Marshal(map[string]string{s.Key: s.Value})
		b.Write(line)
		err = errors.Join(err, lineErr)
	}
	return b.Bytes(), err
}

type translation struct {
	root  string
	tools map[string]string
	lacks []string
}

// portable lets the suite move to another folder.
func (t *translation) portable(text string) string {
	if text == t.root {
		return script.SuiteRootKey
	}
	return strings.ReplaceAll(text, t.root+string(filepath.Separator), script.SuiteRootKey+string(filepath.Separator))
}

// substitutions keeps those whose key is plain text, and makes a tool of one that gives a word its full path.
func (t *translation) substitutions(all []script.Substitution) (kept []script.Substitution) {
	for _, s := range all {
		literal, plain := s.Pattern.Literal()
		name, path := strings.Trim(literal, "| "), strings.Trim(s.Value, "| ")
		if word, _, isWord := strings.Cut(s.Key[strings.Index(s.Key, `\b`)+1:], `\b`); isWord {
			name = strings.ReplaceAll(strings.TrimPrefix(word, "b"), `\`, "")
		}
		switch {
		case plain && !s.Captures:
			if !slices.ContainsFunc(kept, func(earlier script.Substitution) bool { return earlier.Key == literal }) {
				kept = append(kept, script.Substitution{Key: literal, Value: t.portable(s.Value)})
			}
		case s.Captures || !filepath.IsAbs(path) || filepath.Base(path) != name:
			t.lacks = append(t.lacks, "the regular expression "+s.Key)
		case !slices.Contains(config.BuiltinTools, name):
			t.tools[name] = strings.Replace(t.portable(path), script.SuiteRootKey, ".", 1)
		}
	}
	return kept
}

// environment keeps what the configuration has set, with values from the user's environment as references to it.
func (t *translation) environment(env []string) map[string]string {
	set, base := map[string]string{}, config.BaseEnvironment(nil)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		set[name] = value
	}
	maps.DeleteFunc(set, func(name, value string) bool { return base[name] == value && value != "" })
	for name, value := range set {
		own := os.Getenv(name)
		if own != "" && (value == own || strings.HasSuffix(value, string(os.PathListSeparator)+own)) {
			value = strings.TrimSuffix(value, own) + "${" + name + "}"
		}
		set[name] = t.portable(value)
	}
	return set
}
