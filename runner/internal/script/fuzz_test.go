package script

import (
	"errors"
	"strings"
	"testing"

	"github.com/litrun/litrun/runner/internal/shell"
)

func FuzzDirectives(f *testing.F) {
	f.Add("RUN: a %s \\\nRUN: %if x || {{y.*}} %{ %t %} %else %{ %(line-1) %}\nEND.\n")
	f.Add("DEFINE: %{a} = %{a}%%\nREDEFINE: %{a} = \\\nREDEFINE: '%S'\nRUN: %{a} \"%{/t:real}\"")
	f.Add("REQUIRES: !(a && b), \\\nREQUIRES: c\nXFAIL: *\nALLOW_RETRIES: 2\r\nRUN\u00a0:")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse([]byte(text))
		if err == nil {
			_, err = s.Expand(Context{
				Source: "/a b/c.ll", TempBase: "/it's/c.ll", Features: []string{"x"}, RecursionLimit: new(3),
			})
		}
		var at *Error
		if err != nil && (!errors.As(err, &at) || at.Line < 0 || at.Line > 1+strings.Count(text, "\n")) {
			t.Errorf("%#v names no line of the text", err)
		}
	})
}

// FuzzPathSurvivesTheShell checks that %s is the test's path, whatever is in it and however it is quoted.
func FuzzPathSurvivesTheShell(f *testing.F) {
	f.Add(`a b'c"d\e$f` + "`g`*[%s]\n")
	f.Fuzz(func(t *testing.T, name string) {
		if strings.ContainsAny(name, lineStart+escapedPercent+pathMark) {
			t.Skip()
		}
		path := "/" + name
		s := Script{Steps: []Step{{Keyword: Run, Text: `x %s "%s" '%s' -o=%s.out`}}}
		commands, err := s.Expand(Context{Source: path})
		if err != nil {
			t.Fatal(err)
		}
		list, err := shell.Parse(commands[0].Text)
		if err != nil {
			t.Fatal(err)
		}
		got, want := shell.Join(list[0].Pipeline[0].Args()),
			shell.Join([]string{"x", path, path, path, "-o=" + path + ".out"})
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
