package filecheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/internal/spelling"
)

// A flag is an option of the command. One without a placeholder is a switch, which takes a value only after "=".
type flag struct {
	name, placeholder, help string
	set                     func(c *Command, value string) error
}

var knownFlags = sync.OnceValue(flags)

func flags() []flag {
	return []flag{
		{"check-prefix", "PREFIX", "use the directives with this prefix (default CHECK); may be repeated",
			func(c *Command, v string) error { return add(&c.Options.Prefixes, v) }},
		{"check-prefixes", "A,B", "the same, for several",
			func(c *Command, v string) error { return add(&c.Options.Prefixes, strings.Split(v, ",")...) }},
		{"comment-prefixes", "A,B", "ignore the rest of a line after these (default COM,RUN)",
			func(c *Command, v string) error { return add(&c.Options.CommentPrefixes, strings.Split(v, ",")...) }},
		{"allow-unused-prefixes", "", "accept a prefix that has no directive, if another has one",
			func(c *Command, v string) error { return setBool(&c.Options.AllowUnusedPrefixes, v) }},
		{"input-file", "FILE", "read this instead of standard input",
			func(c *Command, v string) error { c.InputFile = v; return nil }},
		{"allow-empty", "", "accept empty input",
			func(c *Command, v string) error { return setBool(&c.AllowEmpty, v) }},
		{"D", "NAME=VALUE", "define a variable, with no space after -D; -D#NAME=EXPR defines a number",
			func(c *Command, v string) error { return add(&c.Options.Defines, v) }},
		{"implicit-check-not", "PATTERN", "forbid this between any two matches",
			func(c *Command, v string) error { return add(&c.Options.ImplicitNot, v) }},
		{"match-full-lines", "", "make each pattern, other than a NOT, cover its whole line",
			func(c *Command, v string) error { return setBool(&c.Options.MatchFullLines, v) }},
		{"strict-whitespace", "", "tell blanks from tabs, and count them",
			func(c *Command, v string) error { return setBool(&c.Options.StrictWhitespace, v) }},
		{"ignore-case", "", "let ASCII letters match in either case",
			func(c *Command, v string) error { return setBool(&c.Options.IgnoreCase, v) }},
		{"enable-var-scope", "", "forget variables at each label, but for those named with $",
			func(c *Command, v string) error { return setBool(&c.Options.EnableVarScope, v) }},
		{"allow-deprecated-dag-overlap", "", "let the matches of consecutive DAGs overlap",
			func(c *Command, v string) error { return setBool(&c.Options.AllowDAGOverlap, v) }},
		{"diff", "", "on a mismatch, show every wrong line as a diff in place of the usual report",
			func(c *Command, v string) error { return setBool(&c.diff, v) }},
		{"dump-input", "WHEN", "show the annotated input: never, fail (default), always, or help",
			func(c *Command, v string) error { return raise(&c.dump, v, "never", "fail", "always", "help") }},
		{"dump-input-filter", "LINES", "which lines to show: error, annotation, annotation-full or all",
			func(c *Command, v string) error {
				return raise[checks.Dump](&c.filter, v, "error", "annotation", "annotation-full", "all")
			}},
		{"dump-input-context", "N", "lines to show around those (default 5)", setContext},
		{"v", "", "report matches too", func(c *Command, v string) error { return setBool(&c.verbose, v) }},
		{"vv", "", "report every search", func(c *Command, v string) error { return setBool(&c.veryVerbose, v) }},
		{"color", "", "colour the output (default: on a terminal)",
			func(c *Command, v string) error { c.color = new(bool); return setBool(c.color, v) }},
		{"version", "", "print the version", func(c *Command, _ string) error { c.text = versionText; return nil }},
		{"help", "", "print this", showHelp},
		{"h", "", "", showHelp}, {"help-hidden", "", "", showHelp}, {"help-list", "", "", showHelp},
		// LLVM's tools all have these, and they change nothing that FileCheck prints.
		{"disable-symbolication", "", "", ignore}, {"crash-diagnostics-dir", "DIR", "", ignore},
	}
}

func ignore(*Command, string) error { return nil }

func showHelp(c *Command, _ string) error {
	c.text = helpText()
	return nil
}

func add(list *[]string, values ...string) error {
	*list = append(*list, values...)
	return nil
}

func setBool(b *bool, value string) error {
	switch value {
	case "", "1", "true", "True", "TRUE":
		*b = true
	case "0", "false", "False", "FALSE":
		*b = false
	default:
		return fmt.Errorf("'%s' is invalid value for boolean argument! Try 0 or 1", value)
	}
	return nil
}

// An optionError is a complaint in LLVM's words.
type optionError string

func (e optionError) Error() string { return string(e) }

// raise sets *level to the place of value among names, from 1, unless it is higher already.
func raise[T ~int](level *T, value string, names ...string) error {
	i := slices.Index(names, value)
	if i < 0 {
		return optionError("Cannot find option named '" + value + "'!")
	}
	*level = max(*level, T(i+1))
	return nil
}

func setContext(c *Command, value string) error {
	n, err := strconv.ParseUint(value, 0, 32)
	if err != nil {
		return optionError("'" + value + "' value invalid for uint argument!")
	}
	c.context = max(c.context, int(min(n, 1<<30)))
	return nil
}

// Parse parses FILECHECK_OPTS in env and then args, with flags of one dash or two. It reads @files in dir.
// The error is the whole message for stderr.
func Parse(args []string, dir string, env []string) (*Command, error) {
	return parse(context.Background(), args, dir, env)
}

func parse(ctx context.Context, args []string, dir string, env []string) (*Command, error) {
	c := &Command{InputFile: "-", context: -1}
	if first := split(getenv(env, "FILECHECK_OPTS")); first != nil {
		args = append(first, args...)
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "@") }) {
		args = expand(ctx, args, dir, 0)
	}
	known := knownFlags()
	var faults, files []string
	for len(args) > 0 {
		arg := args[0]
		switch args = args[1:]; {
		case arg == "--":
			files, args = append(files, args...), nil
		case len(arg) < 2 || arg[0] != '-':
			files = append(files, arg)
		default:
			faults = append(faults, c.option(known, arg, &args)...)
		}
	}
	if len(files) > 1 {
		faults = append(faults, "Too many positional arguments specified!\n"+
			"Can specify at most 1 positional arguments: See: FileCheck --help")
	}
	if faults != nil && c.text == "" {
		return nil, errors.New("FileCheck: " + strings.Join(faults, "\nFileCheck: "))
	}
	if len(files) == 1 {
		c.CheckFile = files[0]
	}
	if c.dump == dumpHelp && c.text == "" {
		c.text = dumpHelpText
	}
	return c, nil
}

// option applies one argument, which may take its value from rest, and returns what is wrong with it.
func (c *Command) option(known []flag, arg string, rest *[]string) []string {
	body := strings.TrimPrefix(arg[1:], "-")
	name, value, valued := strings.Cut(body, "=")
	if strings.HasPrefix(body, "D") {
		name = "D"
		value = body[1:]
		valued = len(body) > 1
	} else if len(name) > 2 && strings.Trim(name, "v") == "" {
		name = "vv"
	}
	i := slices.IndexFunc(known, func(f flag) bool { return f.name == name })
	if i < 0 {
		faults := []string{"Unknown command line argument '" + arg + "'.  Try: 'FileCheck --help'"}
		names := make([]string, len(known))
		for i, f := range known {
			names[i] = f.name
		}
		if near := spelling.Nearest(name, names, 3); near != "" {
			faults = append(faults, "Did you mean '"+dashed(near)+body[len(name):]+"'?")
		}
		return faults
	}
	var err error
	if !valued && known[i].placeholder != "" {
		if len(*rest) == 0 || name == "D" {
			err = optionError("requires a value!")
		} else {
			value, *rest = (*rest)[0], (*rest)[1:]
		}
	}
	if err == nil {
		err = known[i].set(c, value)
	}
	if err != nil {
		return []string{fmt.Sprintf("for the %s option: %v", dashed(name), err)}
	}
	return nil
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// expand replaces each @file that can be read by the words in it.
func expand(ctx context.Context, args []string, dir string, depth int) []string {
	const maxDepth = 4 // ends a file that names itself
	var out []string
	for _, arg := range args {
		if path, ok := strings.CutPrefix(arg, "@"); ok && depth < maxDepth {
			if _, text, err := read(ctx, path, dir, nil); err == nil {
				out = append(out, expand(ctx, split(text), dir, depth+1)...)
				continue
			}
		}
		out = append(out, arg)
	}
	return out
}

// split cuts text into words at white space, with quotes and backslashes.
func split(text string) (words []string) {
	var word []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(c)):
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words
}
