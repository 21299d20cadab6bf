package shell

import (
	"slices"
	"strings"
)

// bashWords are bash's keywords and builtins, but for echo.
var bashWords = strings.Fields(`. : alias bg bind break builtin caller case cd command compgen complete compopt continue
	coproc declare dirs disown do done elif else enable esac eval exec exit export false fc fg fi for function getopts
	hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly return
	select set shift shopt source suspend test then time times trap true type typeset ulimit umask unalias unset until
	wait while`)

// MeansTheSameToBash reports whether bash reads text as list, and a State that has ActAsBash does with it what bash
// would. Pipelines may be joined only by &&, since after a command that cannot be started this shell does not go on.
func MeansTheSameToBash(text string, list List) bool {
	if !hasPlainCharacters(text) || list == nil && strings.TrimSpace(text) != "" {
		return false
	}
	return !slices.ContainsFunc(list, func(item Item) bool {
		return item.Operator != "" && item.Operator != "&&" || slices.ContainsFunc(item.Pipeline, needsBash)
	})
}

func hasPlainCharacters(text string) bool {
	var quote byte
	for i := range len(text) {
		c := text[i]
		switch {
		case quote == c:
			quote = 0
			// To this shell, quoted digits before a redirection are its descriptor.
			if i+1 < len(text) && (text[i+1] == '<' || text[i+1] == '>') {
				return false
			}
		case quote == '"' && strings.IndexByte("$`\\", c) >= 0:
			return false
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c|0x20-'a' >= 26 && c-'0' >= 10 && strings.IndexByte(" \t_-+=./,:@%^|&<>", c) < 0:
			return false
		}
	}
	return true
}

func needsBash(c Command) bool {
	args := c.Args()
	program := c.ProgramIndex()
	switch {
	case program == len(args) || slices.Contains(bashWords, args[program]) || strings.Contains(args[0], "="):
		return true
	case args[program] == "echo" && (program > 0 || len(args) > 1 && strings.HasPrefix(args[1], "-")):
		return true
	}
	return slices.ContainsFunc(c.Redirects, func(r Redirect) bool {
		if r.Operator == "2>&" {
			return r.Target.Text != "1"
		}
		_, known := redirections[r.Operator]
		isSpecial := strings.HasPrefix(r.Target.Text, "/dev/") && r.Target.Text != "/dev/null"
		return !known || r.Operator == ">&" || isSpecial
	})
}

// ActAsBash makes s leave cat, diff and the like to the programs of those names, treat `not` as LLVM's program, and
// break a pipe whose reader has ended.
func (s *State) ActAsBash() {
	s.asBash = true
	s.Env = SetEnv(SetEnv(s.Env, "PWD", s.Dir), "SHLVL", "1")
}
