package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/pyregex"
)

// maxNesting bounds parentheses and negations in a condition, and %if within %if.
const maxNesting = 200

// A Condition is one comma-separated item of REQUIRES, UNSUPPORTED or XFAIL: a boolean expression over features.
type Condition struct {
	Line int
	Text string
}

func addConditions(list *[]Condition, line int, text string) error {
	first := true
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		c := Condition{line, item}
		if n := len(*list); first && n > 0 && continues((*list)[n-1].Text) {
			last := (*list)[n-1]
			c = Condition{last.Line, last.Text[:len(last.Text)-1] + item}
			*list = (*list)[:n-1]
		}
		first = false
		if c.Text != "*" && !continues(c.Text) {
			if _, err := c.Holds(nil); err != nil {
				return err
			}
		}
		*list = append(*list, c)
	}
	return nil
}

// Holds evaluates c with the given features available. Any error is an *Error.
func (c Condition) Holds(features []string) (bool, error) {
	e := evaluator{rest: c.Text, features: features}
	value := e.or()
	if token := e.next(); token != "" {
		e.fail(fmt.Errorf("expected '&&', '||' or the end, found %q", token))
	}
	if e.err != nil {
		return false, errorAt(c.Line, "in the condition %.200q: %v", strings.TrimSpace(c.Text), e.err)
	}
	return value, nil
}

// Features returns the feature names and patterns that c mentions.
func (c Condition) Features() []string {
	var names []string
	e := evaluator{rest: c.Text}
	for token := e.next(); token != ""; token = e.next() {
		if !slices.Contains(operators, token) {
			names = append(names, token)
		}
	}
	return names
}

var operators = []string{"&&", "||", "!", "(", ")"}

// An evaluator computes a condition as it parses it. After an error its input is empty.
type evaluator struct {
	rest     string
	features []string
	depth    int
	err      error
}

func (e *evaluator) fail(err error) {
	if e.err == nil {
		e.err = err
	}
	e.rest = ""
}

func (e *evaluator) accept(operator string) (ok bool) {
	e.rest, ok = strings.CutPrefix(strings.TrimSpace(e.rest), operator)
	return ok
}

// next consumes a token. It returns "" at the end.
func (e *evaluator) next() string {
	for _, operator := range operators {
		if e.accept(operator) {
			return operator
		}
	}
	n := 0
	for n < len(e.rest) {
		if c := e.rest[n]; 'a' <= c|0x20 && c|0x20 <= 'z' || strings.IndexByte("0123456789-+=._", c) >= 0 {
			n++
		} else if length := patternLength(e.rest[n:]); length > 0 {
			n += length
		} else {
			break
		}
	}
	token := e.rest[:n]
	if e.rest = e.rest[n:]; n == 0 && e.rest != "" {
		e.fail(fmt.Errorf("cannot read %.40q", e.rest))
	}
	return token
}

// patternLength returns the length of the {{regex}} that s starts with, or 0.
func patternLength(s string) int {
	if len(s) > 3 && strings.HasPrefix(s, "{{") {
		if i := strings.Index(s[3:], "}}"); i >= 0 {
			return i + 5
		}
	}
	return 0
}

func (e *evaluator) or() bool {
	value := e.and()
	for e.accept("||") {
		value = e.and() || value
	}
	return value
}

func (e *evaluator) and() bool {
	value := e.operand()
	for e.accept("&&") {
		value = e.operand() && value
	}
	return value
}

func (e *evaluator) operand() bool {
	e.depth++
	defer func() { e.depth-- }()
	if e.depth > maxNesting {
		e.fail(fmt.Errorf("nested more than %d deep", maxNesting))
	}
	switch token := e.next(); token {
	case "!":
		return !e.operand()
	case "(":
		value := e.or()
		if !e.accept(")") {
			e.fail(errors.New("expected ')'"))
		}
		return value
	case "", "&&", "||", ")":
		e.fail(errors.New("expected a feature, '!' or '('"))
		return false
	default:
		return e.available(token)
	}
}

func (e *evaluator) available(name string) bool {
	if !strings.Contains(name, "{{") {
		return name == "true" || slices.Contains(e.features, name)
	}
	var pattern strings.Builder
	for name != "" {
		n := patternLength(name)
		if n > 0 {
			pattern.WriteString("(?:" + name[2:n-2] + ")")
		} else {
			n = 1
			pattern.WriteString(regexp.QuoteMeta(name[:1]))
		}
		name = name[n:]
	}
	re, err := pyregex.Compile(`\A` + pattern.String() + `\Z`)
	matches := func(feature string) (ok bool) {
		if err == nil {
			ok, err = re.Search(feature)
		}
		return ok
	}
	found := matches("true") || slices.ContainsFunc(e.features, matches)
	if err != nil {
		e.fail(err)
	}
	return found
}
