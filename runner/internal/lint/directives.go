package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/internal/spelling"
	"github.com/litrun/litrun/internal/textfile"
	"github.com/litrun/litrun/runner/internal/engine"
)

var keywords = []string{"RUN", "REQUIRES", "UNSUPPORTED", "XFAIL", "REDEFINE", "DEFINE", "ALLOW_RETRIES"}

// disabling matches the ways in which people mark a directive as not to be run.
var disabling = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?i)^(x+|no|not|do_?not|don'?t|disabled?|skip(ped)?|off|todo|fixme|broken|com:\s*)[-_ ]?$`)
})

// lostDirectives finds the lines that lit reads otherwise than their author meant.
func lostDirectives(text string) (found []checks.Finding) {
	number := 0
	afterRun := false
	continued := false
	for line := range strings.Lines(textfile.Decode(text)) {
		number++
		line = strings.TrimRight(line, " \t\r\n")
		body := strings.TrimLeft(line, " \t;#/*@!-")
		if body == "END." {
			break
		}
		commented := len(line)-len(body) > len(line)-len(strings.TrimLeft(line, " \t"))
		isRun := strings.Contains(line, "RUN:")
		var message string
		if afterRun && !isRun && looksContinued(line, body) {
			message = "this looks like the rest of the RUN line above, but is not run; " +
				`end that line with \ and begin this one with RUN:`
			if continued {
				message = "this looks like the rest of the RUN line above, but is not run; begin it with RUN:"
			}
		} else if body != "" && (commented || isRun || 'A' <= body[0] && body[0] <= 'Z') {
			message = misread(body)
		}
		if message != "" {
			f := checks.Finding{Line: number, Column: len(line) - len(body) + 1, Message: message}
			f.Old, f.New = respelling(body)
			found = append(found, f)
		}
		afterRun, continued = isRun, strings.HasSuffix(line, `\`)
	}
	return found
}

// respelling returns the certain fix for a misread line: a keyword other than RUN whose letters are merely swapped.
// No fix makes a command run.
func respelling(body string) (old, new string) {
	word, _, _ := strings.Cut(body, ":")
	letters := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	for _, keyword := range keywords[1:] {
		if word != keyword && slices.Equal(letters(word), letters(keyword)) {
			return word, keyword
		}
	}
	return "", ""
}

func looksContinued(line, body string) bool {
	comment := strings.TrimLeft(line, " \t;#/")
	isFlag := strings.HasPrefix(comment, "-") && strings.Contains(comment, "check-prefix")
	return isFlag || strings.HasPrefix(body, "| ") ||
		strings.HasPrefix(body, "FileCheck ") && strings.Contains(body, "%s")
}

// misread returns what is wrong with a line, without its comment sign, that looks like a directive; or "".
func misread(body string) string {
	if before, _, ok := strings.Cut(body, "RUN:"); ok {
		if disabling().MatchString(before) {
			return fmt.Sprintf("%q still runs, as lit finds RUN: anywhere on a line; write RUNX: to disable it",
				before+"RUN:")
		}
		if before != "" && !strings.ContainsAny(before, " \t:") && strings.ToUpper(before) == before &&
			'A' <= before[0] && before[0] <= 'Z' {
			return fmt.Sprintf("%q runs like any RUN line, as lit finds RUN: anywhere on a line", before+"RUN:")
		}
		return ""
	}
	end := strings.IndexFunc(body, func(c rune) bool { return c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') })
	if end < 3 || end > len("ALLOW_RETRIES")+1 {
		return ""
	}
	word, rest := body[:end], body[end:]
	upper := strings.ToUpper(word)
	isCommand := strings.Contains(rest, "%s") || strings.Contains(rest, "%t") || strings.Contains(rest, "FileCheck")
	switch known := slices.Contains(keywords, upper); {
	case known && word == upper && rest[0] != ':':
		// A sentence may begin with the word too, but is longer than a short command or a list of features.
		words := strings.Fields(rest)
		sentence := len(words) == 0 || strings.HasPrefix(words[0], "line") || strings.HasSuffix(rest, ".") ||
			len(words) > 3
		if rest[0] != '-' && (isCommand && !strings.HasPrefix(rest, " line") || !sentence ||
			strings.HasPrefix(words[0], ":")) {
			return fmt.Sprintf("%s lacks its colon, so lit ignores the line; write %s:", word, word)
		}
	case rest[0] != ':' || word == upper && known:
	case known && (isCommand ||
		upper != "RUN" && upper != "DEFINE" && word == strings.ToLower(word) && len(strings.Fields(rest)) == 2):
		return fmt.Sprintf("lit ignores %s:, which is not in capitals; write %s:", word, upper)
	case word == upper:
		near := spelling.Nearest(word, keywords, 1)
		// RUNX: and the like are the usual way to disable a line.
		disabled := len(word) > len(near) && strings.Contains(word, near) ||
			strings.ContainsAny(word, "X_") && near != "XFAIL"
		if near != "" && !disabled && (near != "RUN" && !strings.Contains(near, "DEFINE") || isCommand) {
			return fmt.Sprintf("lit ignores %s:; did you mean %s:?", word, near)
		}
	}
	return ""
}

// misspelledFeatures finds the features that are not available, but are one letter from one that is, or
// the name of something else.
func misspelledFeatures(p *engine.Plan, text string) (found []checks.Finding) {
	known := slices.Clone(p.Test.Config.Features)
	for _, s := range p.Test.Config.Subtargets {
		known = append(known, s.Name)
	}
	lines := strings.Split(text, "\n")
	for _, c := range p.Script.Conditions() {
		for _, name := range c.Features() {
			column := 1 + max(0, strings.Index(lines[c.Line-1], name))
			if message := neverAvailable(p.Test.Config, name); message != "" && !slices.Contains(known, name) {
				found = append(found, checks.Finding{Line: c.Line, Column: column, Message: message})
				continue
			}
			near := spelling.Nearest(name, known, 1)
			i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) })
			if near == "" && i >= 0 {
				near = known[i]
			}
			// Siblings, such as gfx900 and gfx906, differ as little as a typo does.
			digits := func(s string) string { return strings.Map(keepDigit, s) }
			if near == "" || near == name || len(name) < 4 || digits(near) != digits(name) {
				continue
			}
			found = append(found, checks.Finding{
				Line:    c.Line,
				Column:  column,
				Message: fmt.Sprintf("the feature %q is never available here; did you mean %q?", name, near),
			})
		}
	}
	return found
}

func keepDigit(c rune) rune {
	if '0' <= c && c <= '9' {
		return c
	}
	return -1
}
