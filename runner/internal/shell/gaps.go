package shell

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const background = "a background job (&)"

func unsupported(construct string) string {
	return "the internal shell does not support " + construct +
		`; use bash for this suite (shell = "bash" in config.toml, or ShTest(execute_external=True))`
}

var (
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*=`) })
	variable   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{?(\?|[A-Za-z_]\w*)\}?`) })
)

// Gap names a construct in list that bash would act on and this shell takes as text, or returns "".
// It explains a failure and never causes one.
func (s *State) Gap(list List) string {
	for _, item := range list {
		for _, command := range item.Pipeline {
			if construct := s.gapIn(command); construct != "" {
				return unsupported(construct)
			}
		}
	}
	return ""
}

func (s *State) gapIn(c Command) string {
	switch name := c.Words[0].Text; {
	case assignment().MatchString(name):
		return fmt.Sprintf("a variable assignment (%s; write `env %s`)", name, name)
	case name == "{":
		return "a command group ({ ...; })"
	case strings.HasPrefix(name, "("):
		return "a subshell (( ... ))"
	case slices.Contains([]string{"if", "for", "while", "until", "case", "[["}, name):
		return fmt.Sprintf("the keyword `%s`", name)
	case slices.Contains([]string{"sh", "bash"}, filepath.Base(name)):
		return ""
	}
	for _, w := range c.Words {
		if !w.expansion {
			continue
		}
		if strings.Contains(w.Text, "$(") || strings.Contains(w.Text, "`") {
			return "command substitution ($(...) or `...`)"
		}
		// $vgpr0 is a register; only a name that is set, or spelled like one, was meant as a variable.
		for _, m := range variable().FindAllStringSubmatch(w.Text, -1) {
			if _, set := LookupEnv(s.Env, m[1]); set || m[1] == strings.ToUpper(m[1]) {
				return fmt.Sprintf("variable expansion (%s)", m[0])
			}
		}
	}
	return ""
}
