package shell

import (
	"strings"
	"unicode"
)

// Quote returns word as a POSIX shell needs it.
func Quote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

// Join returns args as a command line for a POSIX shell.
func Join(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = Quote(arg)
	}
	return strings.Join(quoted, " ")
}

// Format returns list as a command line for a POSIX shell. For each program's name, spell returns
// the text to write in its place, or "" to keep the name.
func (list List) Format(spell func(name string) string) string {
	var parts []string
	for _, item := range list {
		if item.Operator != "" {
			parts = append(parts, item.Operator)
		}
		for i, command := range item.Pipeline {
			if i > 0 {
				parts = append(parts, "|")
			}
			start := len(parts)
			for _, w := range command.Words {
				parts = append(parts, w.format())
			}
			if program := command.ProgramIndex(); program < len(command.Words) {
				if text := spell(command.Words[program].Text); text != "" {
					parts[start+program] = text
				}
			}
			for _, r := range command.Redirects {
				parts = append(parts, r.Operator+r.Target.format())
			}
		}
	}
	return strings.Join(parts, " ")
}

func (w Word) format() string {
	if w.glob != "" && !strings.ContainsAny(w.Text, " '\"$") {
		return w.Text
	}
	return Quote(w.Text)
}
