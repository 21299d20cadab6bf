package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/pflag"
)

// litVariables give their flags a value where the command line gives none.
var litVariables = []struct{ variable, flag string }{
	{"LIT_MAX_WORKERS", "workers"},
	{"LIT_FILTER", "filter"},
	{"TESTBRIDGE_TEST_ONLY", "filter"}, // Bazel's --test_filter
	{"LIT_FILTER_OUT", "filter-out"},
	{"LIT_XFAIL", "xfail"},
	{"LIT_XFAIL_NOT", "xfail-not"},
	{"LIT_NUM_SHARDS", "num-shards"},
	{"LIT_RUN_SHARD", "run-shard"},
}

// readLitArguments applies what lit reads besides its command line: @files, LIT_OPTS, which wins over
// the command line, and the other LIT_ variables. It returns the paths.
func readLitArguments(flags *pflag.FlagSet, args []string) (paths []string, err error) {
	const maxDepth = 16
	var read func(args []string, depth int) error
	parse := func(source string, words []string, depth int) error {
		if depth > maxDepth {
			return fmt.Errorf("%s: argument files are nested more than %d deep", source, maxDepth)
		}
		if err := flags.Parse(words); err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		return read(flags.Args(), depth)
	}
	read = func(args []string, depth int) error {
		for _, arg := range args {
			file, isFile := strings.CutPrefix(arg, "@")
			if !isFile {
				paths = append(paths, arg)
				continue
			}
			text, err := os.ReadFile(file)
			lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
			if len(lines) > 0 {
				err = parse(arg, lines, depth+1)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := read(args, 0); err != nil {
		return nil, err
	}
	words, err := splitWords(os.Getenv("LIT_OPTS"))
	if err != nil {
		return nil, fmt.Errorf("LIT_OPTS: %w", err)
	}
	if len(words) > 0 {
		if err := parse("LIT_OPTS", words, 0); err != nil {
			return nil, err
		}
	}
	for _, v := range litVariables {
		given := flags.Changed(v.flag) || v.flag == "workers" && flags.Changed("threads")
		if value := os.Getenv(v.variable); value != "" && !given {
			if err := flags.Set(v.flag, value); err != nil {
				return nil, fmt.Errorf("%s: %w", v.variable, err)
			}
		}
	}
	return paths, nil
}

// splitWords splits text at spaces, heeding quotes and backslashes as a POSIX shell does.
func splitWords(text string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	started, escaped := false, false
	for _, r := range text + " " {
		switch {
		case escaped:
			if quote == '"' && r != '"' && r != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			started, escaped = true, true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			started, quote = true, r
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			started = true
		case started:
			words, started = append(words, word.String()), false
			word.Reset()
		}
	}
	if started {
		return nil, errors.New("a quote is never closed, or a backslash ends the text")
	}
	return words, nil
}

// addRefusedFlags adds the flags of lit that litrun lacks, so that each is refused with a way forward.
func addRefusedFlags(flags *pflag.FlagSet) {
	const valgrind = "make valgrind part of a tool (--tool llc=./llc-under-valgrind), or use lit"
	for name, advice := range map[string]string{
		"vg":              valgrind,
		"vg-leak":         valgrind,
		"vg-arg":          valgrind,
		"resultdb-output": "use -o or --xunit-xml-output",
		"gtest-sharding":  "each GoogleTest program runs whole, as one test",
	} {
		flags.BoolFunc(name, "", func(string) error {
			return errors.New("litrun does not support this flag of lit's: " + advice)
		})
		flags.Lookup(name).Hidden = true
	}
}

// acceptAbbreviations lets the start of a flag's name stand for it, if no other starts so, as in lit.
func acceptAbbreviations(flags *pflag.FlagSet) {
	known := map[string]bool{"help": true, "version": true}
	flags.VisitAll(func(f *pflag.Flag) { known[f.Name] = true })
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if known[name] || len(name) < 2 {
			return pflag.NormalizedName(name)
		}
		var matches []string
		for full := range known {
			if strings.HasPrefix(full, name) {
				matches = append(matches, full)
			}
		}
		if len(matches) == 1 {
			name = matches[0]
		}
		return pflag.NormalizedName(name)
	})
}
