package script

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// resolveConditionals replaces each `%if condition %{a%} %else %{b%}` with the branch that the features choose.
func resolveConditionals(line string, features []string) (string, error) {
	if !strings.Contains(line, "%if ") {
		return line, nil
	}
	text, _, err := readBranch(line, features, 0)
	return text, err
}

// readBranch resolves s up to the %} that closes it, or at depth 0 up to its end, and returns what follows too.
func readBranch(s string, features []string, depth int) (text, rest string, err error) {
	if depth > maxNesting {
		return "", "", fmt.Errorf("%%if is nested more than %d deep", maxNesting)
	}
	var b strings.Builder
	for s != "" {
		if after, ok := strings.CutPrefix(s, "%}"); ok && depth > 0 {
			return b.String(), after, nil
		}
		after, ok := strings.CutPrefix(s, "%if ")
		if !ok {
			b.WriteByte(s[0])
			s = s[1:]
			continue
		}
		var chosen string
		if chosen, s, err = readConditional(after, features, depth); err != nil {
			return "", "", err
		}
		b.WriteString(chosen)
	}
	if depth > 0 {
		return "", "", errors.New("a branch of %if lacks its closing '%}'")
	}
	return b.String(), "", nil
}

func readConditional(s string, features []string, depth int) (chosen, rest string, err error) {
	condition, rest, ok := strings.Cut(s, "%{")
	if !ok {
		return "", "", errors.New("%if lacks the '%{' that opens its branch")
	}
	holds, err := Condition{Text: condition}.Holds(features)
	if err != nil {
		return "", "", err
	}
	var then, otherwise string
	if then, rest, err = readBranch(rest, features, depth+1); err != nil {
		return "", "", err
	}
	if after, ok := strings.CutPrefix(strings.TrimLeftFunc(rest, unicode.IsSpace), "%else"); ok {
		if after, ok = strings.CutPrefix(strings.TrimLeftFunc(after, unicode.IsSpace), "%{"); !ok {
			return "", "", errors.New("%else lacks the '%{' that opens its branch")
		}
		otherwise, rest, err = readBranch(after, features, depth+1)
	}
	if holds {
		return then, rest, err
	}
	return otherwise, rest, err
}
