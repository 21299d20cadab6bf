package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/pyregex"
)

const (
	maxCommand = 1 << 20
	tooLong    = "the command is longer than 1 MiB"
)

// Private-use characters that stand in a line while it is expanded.
const (
	// lit keeps a label before each command, so a key that starts with a space matches at the start and ^ does not.
	lineStart      = "\uf8f0"
	escapedPercent = "\uf8f1"
	pathMark       = "\uf8f2" // surrounds the name of a path that needs quoting
)

// A Substitution replaces Key, or the matches of Pattern if there is one, with Value.
type Substitution struct {
	Key      string
	Value    string
	Pattern  *pyregex.Regexp
	Captures bool // Value refers to groups of Pattern
}

// A Context is what the expansion of a test's commands depends on.
type Context struct {
	Preamble       []string // commands that run before the test's own
	Substitutions  []Substitution
	Features       []string
	RecursionLimit *int   // nil expands once
	Source         string // the test's file
	TempBase       string // %t is this with ".tmp"
	SuiteRoot      string // %{suite-root}, unless empty
	ForwardSlashes bool   // paths use / on Windows too
}

// A Command is a RUN line with its substitutions applied.
type Command struct {
	Line, EndLine int // 0 for a command of the preamble
	Text          string
	UsesTemp      bool // it mentions %t or one of its relatives
	FollowsLinks  bool // it has a path such as %{s:real}, which depends on the file system
}

// Expand returns the commands of s. Any error is an *Error.
func (s *Script) Expand(c Context) ([]Command, error) {
	steps := s.Steps
	for _, text := range slices.Backward(c.Preamble) {
		steps = append([]Step{{Keyword: Run, Text: text}}, steps...)
	}
	commands := make([]Command, 0, len(steps))
	for _, step := range steps {
		var err error
		if step.Keyword == Run {
			command := Command{Line: step.Line, EndLine: step.EndLine}
			err = c.expand(step.Text, &command)
			commands = append(commands, command)
		} else {
			err = c.define(step)
		}
		if err != nil {
			return nil, &Error{step.Line, err.Error()}
		}
	}
	return commands, nil
}

// define leaves the caller's list of substitutions as it was, since all tests share it.
func (c *Context) define(step Step) error {
	name, value, err := step.definition()
	if err != nil {
		return err
	}
	var existing []int
	for i, s := range c.Substitutions {
		if strings.Contains(s.Key, name) {
			existing = append(existing, i)
		}
	}
	_, builtin := c.builtinAt(name)
	definition := Substitution{Key: name, Value: value}
	switch {
	case step.Keyword == Define && (builtin || len(existing) > 0):
		return fmt.Errorf("%s is already defined; use REDEFINE to change it", name)
	case step.Keyword == Define:
		c.Substitutions = append([]Substitution{definition}, c.Substitutions...)
	case len(existing) == 0 && builtin:
		c.Substitutions = append(slices.Clip(c.Substitutions), definition)
	case len(existing) == 0:
		return fmt.Errorf("%s is not defined; use DEFINE first", name)
	case len(existing) > 1 || c.Substitutions[existing[0]].Key != name:
		return fmt.Errorf("cannot redefine %s: it is part of the substitution %s", name,
			c.Substitutions[existing[len(existing)-1]].Key)
	default:
		c.Substitutions = slices.Clone(c.Substitutions)
		c.Substitutions[existing[0]] = definition
	}
	return nil
}

func (c *Context) expand(text string, command *Command) error {
	line := lineStart + " " + text
	for round := 0; ; round++ {
		next, err := c.expandOnce(line, command)
		if err != nil {
			return err
		}
		settled := c.RecursionLimit == nil || next == line
		line = next
		if settled {
			break
		}
		if round >= *c.RecursionLimit {
			return fmt.Errorf("substitutions still change the command after %d rounds, the recursiveExpansionLimit",
				round)
		}
	}
	line = strings.ReplaceAll(strings.TrimPrefix(line, lineStart), escapedPercent, "%")
	command.Text = c.quotePaths(strings.TrimSpace(line))
	return nil
}

func escapePercents(s string) string { return strings.ReplaceAll(s, "%%", escapedPercent) }

func (c *Context) expandOnce(line string, command *Command) (string, error) {
	line, err := resolveConditionals(escapePercents(line), c.Features)
	if err != nil {
		return "", err
	}
	for _, s := range c.Substitutions {
		next := line
		if s.Pattern != nil {
			if next, err = s.Pattern.Replace(line, s.Value, s.Captures); err != nil {
				return "", err
			}
		} else if n := strings.Count(line, s.Key); n > 0 {
			if n*len(s.Value) > maxCommand {
				return "", errors.New(tooLong)
			}
			next = strings.ReplaceAll(line, s.Key, s.Value)
		}
		if len(next) > maxCommand {
			return "", errors.New(tooLong)
		}
		if next != line {
			line = escapePercents(next)
		}
	}
	if line = c.substituteBuiltins(line, command); len(line) > maxCommand {
		return "", errors.New(tooLong)
	}
	return strings.TrimSpace(line), nil
}
