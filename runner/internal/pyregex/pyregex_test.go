package pyregex

import (
	"testing"
	"unicode/utf8"
)

// The results are those of Python's re.sub(pattern, "X", text).
var replacements = []struct{ pattern, text, want string }{
	{`%{name}`, "a %{name}", "a X"},
	{`(?<!(\.|\-|<))\bllc\b(?!(\-|\.))`, "llc -llc llc.x <llc |llc", "X -llc llc.x <llc |X"},
	{`ab?c`, "ac abc", "X X"},
	{`ab{,2}c`, "ac abbc abbbc", "X X abbbc"},
	{`cat|dog`, "dog", "X"},
	{`(?i)llc`, "LLC", "X"},
	{`\x41b`, "Ab", "X"},
	{`(?P<q>['"])a(?P=q)`, `'a' "a'`, `X "a'`},
	{`[a-z[]+\_\Z`, "q[_", "X"},
	{`[]x]y`, "]y", "X"},
	{`\<a>`, "<a>", "X"},
	{`é*t`, "t", "X"},
}

func TestReplace(t *testing.T) {
	for _, c := range replacements {
		if got, err := Lazy(c.pattern).Replace(c.text, "X", false); got != c.want || err != nil {
			t.Errorf("%s on %q: got %q, %v; want %q", c.pattern, c.text, got, err, c.want)
		}
	}
}

// The results are those of Python's re.sub. Where it raises an error, want is empty.
func TestTemplates(t *testing.T) {
	for template, want := range map[string]string{
		`\2\1`: "<ba>", `\g<first>\g<0>`: "<aab>", `\\\n\-`: "<\\\n\\->", `\3`: "", `\g<other>`: "", `a\`: "",
	} {
		got, err := Lazy(`(?P<first>a)(b)`).Replace("<ab>", template, true)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", template, got, err, want)
		}
	}
}

// FuzzShortcut checks that looking for a literal first never changes whether a pattern matches.
func FuzzShortcut(f *testing.F) {
	for _, c := range replacements {
		f.Add(c.pattern, c.text)
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		r := Lazy(pattern)
		re, err := r.compile()
		if err != nil || len(pattern) > 40 || len(text) > 40 || !utf8.ValidString(pattern+"|"+text) {
			t.Skip()
		}
		want, _ := re.MatchString(text)
		if got, _ := r.Search(text); got != want {
			t.Errorf("%q on %q: got %v with the literal %q", pattern, text, got, r.literal)
		}
	})
}
