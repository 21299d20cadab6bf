package regex

import (
	"errors"
	"flag"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// find returns the text of the match and of its groups, joined by "|", or "none".
func find(src, text string) (string, error) {
	e, err := Parse(src, false)
	if err != nil {
		return "", err
	}
	var p Program
	var m Matcher
	p.Expr(e)
	if found, err := m.Find(&p, text, text); !found {
		return "none", err
	}
	var groups []string
	for n := 0; n <= e.Groups(); n++ {
		if start, end := m.Group(n); start >= 0 && end >= start {
			groups = append(groups, text[start:end])
		}
	}
	return strings.Join(groups, "|"), nil
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ re, text, want string }{
		{`a|ab|abc`, "xabcd", "abc"},
		{`(a|ab)(c|bcd)(d*)`, "abcd", "abcd|ab|c|d"},
		{`(a*)(ab)?`, "aab", "aab|a"},
		{`(.*) (.*)`, "a b c\nd e", "a b c|a b|c"},
		{`[^x]+`, "ab\ncd", "ab"},
		{`b[[:space:]]+c`, "ab\n cd", "b\n c"},
		{`^c.*$`, "abc\ncd\n", "cd"},
		{`[[:<:]]v1[[:>:]].`, "v10 xv1 v1,", "v1,"},
		{`[\]+`, `a\\b`, `\\`},
		{`[]a-]+`, "x]-a", "]-a"},
		{`[[.comma.][.z.]]+`, "a,z", ",z"},
		{`\d+`, "12dd", "dd"},
		{`x{2,3}`, "x xxxx", "xxx"},
		{`a{,2}`, "aa{,2}", "a{,2}"},
		{`(r[0-9]+), \1$`, "r1, r12\nr12, r12", "r12, r12|r12"},
		{`..`, "é", "é"},
		{"[\x80-\xff]", "a\xe9", "\xe9"},
		{`a+b`, "aaa", "none"},
	} {
		if got, err := find(c.re, c.text); got != c.want || err != nil {
			t.Errorf("%s on %q: got %q, %v; want %q", c.re, c.text, got, err, c.want)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for re, want := range map[string]error{
		``: errEmpty, `a|`: errEmpty, `*a`: errOperand, `a**`: errOperand, `^*`: errOperand, `(a`: errParen,
		`a)`: errParen,
		`[a`: errBracket, `[z-a]`: errRange, `[[:word:]]`: errClass, `[[.nope.]]`: errCollate, `a\`: errEscape,
		`\1(a)`:  errBackref,
		`a{256}`: errCount, `a{2,1}`: errCount, `a{2`: errBrace, `((a{255}){255}){255}`: errExpanded,
		strings.Repeat("(", 100_000): errNesting,
	} {
		if _, err := Parse(re, false); !errors.Is(err, want) {
			t.Errorf("%.30s: got %v, want %v", re, err, want)
		}
	}
}

// The work limit would end these if they took more than linear time.
func TestHardInputsStayWithinTheLimit(t *testing.T) {
	line := strings.Repeat("a", 200_000)
	for _, re := range []string{
		`.*.*.*[bc]`, `(a|aa)*[bc]`, `(a*)*[bc]`, `a+a+a+[bc]`, strings.Repeat("a?", 20) + "[bc]",
	} {
		if got, err := find(re, line); got != "none" || err != nil {
			t.Errorf("%s: got %.20q, %v", re, got, err)
		}
	}
}

func TestBackrefWorkIsLimited(t *testing.T) {
	for _, n := range []int{100, 1_000_000} {
		if _, err := find(`((a+)+)\1[bc]`, strings.Repeat("a", n)); !errors.Is(err, ErrTooMuchWork) {
			t.Errorf("%d bytes: got %v, want %v", n, err, ErrTooMuchWork)
		}
	}
}

func drawRegex(t *rapid.T, depth int) string {
	var b strings.Builder
	for range rapid.IntRange(1, 4).Draw(t, "pieces") {
		atom := rapid.SampledFrom([]string{"a", "b", "ab", ".", "[ab]", "(^)", "($)", "("}).Draw(t, "atom")
		if atom == "(" && depth == 0 {
			atom = "c"
		} else if atom == "(" {
			atom = "(" + drawRegex(t, depth-1) + "|" + drawRegex(t, depth-1) + ")"
		}
		b.WriteString(atom + rapid.SampledFrom([]string{"", "", "*", "+", "?", "{2}", "{1,3}", "{2,}"}).
			Draw(t, "repetition"))
	}
	return b.String()
}

func TestWholeMatchAgreesWithGo(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		re := drawRegex(t, 2)
		oracle := regexp.MustCompilePOSIX(re)
		for _, text := range rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("aabc\n")), 0, 30, -1), 10, 10).
			Draw(t, "texts") {
			want := "none"
			if at := oracle.FindStringIndex(text); at != nil {
				want = text[at[0]:at[1]]
			}
			got, err := find(re, text)
			if got, _, _ = strings.Cut(got, "|"); got != want || err != nil {
				t.Fatalf("%s on %q: got %q, %v; want %q", re, text, got, err, want)
			}
		}
	})
}

// FuzzFind checks that the two engines agree on the bounds of a match.
func FuzzFind(f *testing.F) {
	f.Add(`(a|ab)(c|bcd)(d*)`, "abcd")
	f.Add(`^[[:alpha:]]+ (r[0-9]{1,2}), \1$`, "add r1, r1\n")
	f.Add(`[^]a-c[.space.]]*(x+y?)*[[:>:]]`, "zxxy\nxy")
	f.Fuzz(func(t *testing.T, src, text string) {
		e, err := Parse(src, false)
		if err != nil || len(text) > 24 {
			return
		}
		var p Program
		var fast, plain Matcher
		p.Expr(e)
		found, fastErr := fast.Find(&p, text, text)
		p.backrefs = true
		if again, err := plain.Find(&p, text, text); err == nil && fastErr == nil &&
			(found != again || found && [2]int(fast.best) != [2]int(plain.best)) {
			t.Errorf("%q on %q: %v, but backtracking gives %v", src, text, fast.best[:2], plain.best[:2])
		}
	})
}
