package checks_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/litrun/litrun/checks"
)

func match(tb testing.TB, text, input string, opts checks.Options) *checks.Result {
	tb.Helper()
	file, err := checks.NewSource("checks", text).Parse(opts)
	if err != nil {
		tb.Fatal(err)
	}
	result, err := file.Match(tb.Context(), "input", input)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		checks, passes, fails string
		opts                  checks.Options
	}{
		"order": {checks: "CHECK: a\nCHECK: b", passes: "a x b", fails: "b a"},
		"next":  {checks: "CHECK: a\nCHECK-NEXT: b", passes: "a\r\nb", fails: "a b\nb"},
		"same":  {checks: "CHECK: a\nCHECK-SAME: b", passes: "a b", fails: "a\nb"},
		"empty": {checks: "CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", passes: "a\n\nb", fails: "a\n \nb"},
		"not":   {checks: "CHECK: a\nCHECK-NOT: x\nCHECK: b", passes: "x a b x", fails: "a x b"},
		"dag":   {checks: "CHECK-DAG: a\nCHECK-DAG: b\nCHECK-DAG: a", passes: "b a a", fails: "b a"},
		"dag overlap": {
			checks: "CHECK-DAG: a\nCHECK-DAG: a", passes: "a", fails: "b", opts: checks.Options{AllowDAGOverlap: true},
		},
		"label": {
			checks: "CHECK-LABEL: f:\nCHECK: a\nCHECK-LABEL: g:", passes: "f: a g:", fails: "f: g: a g:",
		},
		"count":            {checks: "CHECK-COUNT-3: a", passes: "aaa", fails: "aa"},
		"huge empty count": {checks: "CHECK-COUNT-2147483647: {{x*}}\nCHECK: a", passes: "a", fails: "b"},
		"literal":          {checks: "CHECK{LITERAL}: [[a]]", passes: "[[a]]", fails: "a"},
		"comment":          {checks: "COM: CHECK: x\nCHECK: a", passes: "a", fails: "x"},
		"variable": {
			checks: "CHECK: [[R:r[0-9]+]] =\nCHECK: use [[R]]!", passes: "r7 = use r7!", fails: "r7 = use r8!",
		},
		"same-line use": {checks: "CHECK: <[[R:.]]>[[R]]", passes: "<a>b <c>c", fails: "<a>b"},
		"number":        {checks: "CHECK: [[#%x,N:]] \nCHECK: [[#%d,1-N]].", passes: "ff -254.", fails: "ff 254."},
		"past 64 bits": {
			checks: "CHECK: [[#%#.20x,mul(0xffffffffffffffff,16)]]", passes: "0x000ffffffffffffffff0",
			fails: "0xffffffffffffffff0",
		},
		"functions": {
			checks: "CHECK: [[#N:]]\nCHECK: [[#min(N,4)]] [[#max(N,4)]] [[#div(sub(N,1),2)]] [[#add(N,(1-2))]]",
			passes: "9 4 9 4 8", fails: "9 9 4 4 8",
		},
		"division by zero": {checks: "CHECK: [[#N:]]\nCHECK: [[#div(8,N)]]", passes: "2 4", fails: "0 0"},
		"line":             {checks: "\nCHECK: [[@LINE+1]]:[[#@LINE]]", passes: "3:2", fails: "2:2"},
		"defines": {
			checks: "CHECK: [[A]][[#N+1]]", passes: "x5", fails: "x4",
			opts: checks.Options{Defines: []string{"A=x", "#N=4"}},
		},
		"blanks": {checks: "CHECK: a \t b", passes: "a\tb", fails: "ab"},
		"strict blanks": {
			checks: "CHECK: a  b", passes: "a  b", fails: "a b", opts: checks.Options{StrictWhitespace: true},
		},
		"full lines": {
			checks: "CHECK: a", passes: " a \n", fails: "ab\n", opts: checks.Options{MatchFullLines: true},
		},
		"case": {
			checks: "CHECK: A{{[^B]}}", passes: "aC", fails: "ab", opts: checks.Options{IgnoreCase: true},
		},
		"implicit not": {
			checks: "CHECK: warning: a", passes: "warning: a", fails: "warning: a warning:",
			opts: checks.Options{ImplicitNot: []string{"warning:"}},
		},
		"byte-order mark":   {checks: "\ufeffCHECK: a\r\nCHECK-NEXT: b\r\n", passes: "a\nb", fails: "b\nb"},
		"carriage returns":  {checks: "CHECK: a\rCHECK-NEXT: b\r", passes: "a\rb", fails: "a\r\rb"},
		"Latin-1 comment":   {checks: "; caf\xe9 CHECK: a", passes: "a", fails: "b"},
		"prefix in a word":  {checks: "XCHECK: x\nCHECK: a", passes: "a", fails: "x"},
		"only an empty var": {checks: "CHECK: a[[E:]]\nCHECK-NOT: [[E]]\nCHECK: b", passes: "ab", fails: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			if r := match(t, c.checks, c.passes, c.opts); !r.OK() || r.Diff(t.Context()) != nil {
				t.Errorf("%q does not pass", c.passes)
			}
			if r := match(t, c.checks, c.fails, c.opts); r.OK() || r.Diff(t.Context()) == nil {
				t.Errorf("%q does not fail with a diff", c.fails)
			}
		})
	}
}

func asUTF16(text string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

// Patterns of the same text share their parts, but each reading has its own variables.
func TestASourceReadAgain(t *testing.T) {
	src := checks.NewSource("checks", "STR: [[X:a]]\nNUM: [[#X:]]\nLATE: [[X:a]]\n"+
		"LONGPREFIX1: a\nLONGPREFIX2{LITERAL}: [[\nCOUNT-COUNT- a")
	for _, c := range []struct{ prefixes, fault string }{
		{"STR", ""},
		{"NUM", ""},
		{"STR,NUM", "string variable with name 'X' already exists"},
		{"NUM,LATE", "checks:3:9: error: numeric variable with name 'X' already exists"},
		{"LONGPREFIX2,LONGPREFIX1", ""},
		{"LONGPREFIX3", "no check strings found"},
		{"COUNT", "invalid count"},
	} {
		_, err := src.Parse(checks.Options{Prefixes: strings.Split(c.prefixes, ",")})
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s: got %v, want %q", c.prefixes, err, c.fault)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"nothing":                                       "error: no check strings found with prefix 'CHECK:'",
		"\nCHECK:":                                      "checks:2:7: error: found empty check string",
		"CHECK-NEXT: a":                                 "checks:1:1: error: found 'CHECK-NEXT' without previous",
		"CHECK: {{(}}":                                  "checks:1:10: error: invalid regex: parentheses not balanced",
		"CHECK-COUNT-2147483648: a":                     "invalid count",
		"CHECK: a\nCHECK-COUNT-2 b":                     "checks:2:14: error: invalid count",
		"CHECK: [[#%x,A:]] [[#A]]":                      "defined earlier in the same CHECK directive",
		"CHECK: [[#%.99999999999u,1]]":                  "invalid precision",
		"CHECK: [[#min(1)]]":                            "function 'min' takes 2 arguments but 1 given",
		"CHECK: [[#pow(1,2)]]":                          "call to undefined function 'pow'",
		"CHECK: [[#add(1,2]]":                           "missing ')' at end of call expression",
		"CHECK: [[#(1+2]]":                              "missing ')' at end of nested expression",
		"CHECK: [[#1*2]]":                               "unsupported operation '*'",
		"CHECK: [[#1+]]":                                "missing operand in expression",
		"CHECK: [[#%q,1]]":                              "invalid format specifier",
		"CHECK: [[#%#u,1]]":                             "alternate form only supported for hex",
		"CHECK: [[#@LINE:]]":                            "definition of pseudo numeric variable",
		"CHECK: [[#A B:]]":                              "unexpected characters after numeric variable",
		"CHECK: [[@LINE*2]]":                            "unsupported operation '*'",
		"CHECK: [[A:a]]\nCHECK: [[#A:]]":                "string variable with name 'A' already exists",
		"CHECK: [[#%x,A:]] [[#%d,B:]]\nCHECK: [[#A+B]]": "implicit format conflict between 'A' (%x) and 'B' (%d)",
		asUTF16("\ufeffCHECK: a\n"):                     "is UTF-16",
		"CHECK: [[#" + strings.Repeat("(", 1_000_000) + "]]": "more than 10000 operands",
	} {
		_, err := checks.NewSource("checks", text).Parse(checks.Options{})
		syntax, ok := errors.AsType[*checks.SyntaxError](err)
		if !ok || !strings.Contains(err.Error(), want) || syntax.Report(io.Discard, false) != 2 {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestReportNamesHiddenCauses(t *testing.T) {
	for _, c := range []struct{ checks, input, want string }{
		{"CHECK: a\u00a0b", "a b", "non-breaking space"},
		{"CHECK: a\nCHECK-NOT\u00a0: b", "a b", "checks:2:10: warning: a non-breaking space"},
		{"CHECK: add", asUTF16("\ufeffadd"), "UTF-16"},
		{"CHECK: [[X:(a+)+]][[X]]{{[bc]}}", strings.Repeat("a", 99), "too much backtracking"},
	} {
		var out strings.Builder
		err := match(t, c.checks, c.input, checks.Options{}).Report(t.Context(), &out, checks.ReportOptions{})
		if err != nil || !strings.Contains(out.String(), c.want) {
			t.Errorf("%q: got %v and\n%swant %q", c.checks, err, &out, c.want)
		}
	}
}

func TestLongLinesAreClipped(t *testing.T) {
	hay := strings.Repeat("hay ", 1<<20)
	r := match(t, "CHECK-NOT: needle", hay+"needle "+hay, checks.Options{})
	var out strings.Builder
	err := r.Report(t.Context(), &out, checks.ReportOptions{Dump: checks.DumpAll})
	if err != nil || out.Len() > 20_000 || strings.Count(out.String(), "hay needle hay") != 2 {
		t.Errorf("the report has %d bytes (%v):\n%.300s", out.Len(), err, &out)
	}
	line := r.Diff(t.Context())[0].Lines[0]
	if at := line.Changed[0]; len(line.Text) > 500 || line.Text[at.Start:at.End] != "needle" {
		t.Errorf("the diff has %+v", line)
	}
}

// Lines that two readers share must not carry one reader's variables over to the other.
func TestOneSourceServesSeveralReaders(t *testing.T) {
	src := checks.NewSource("checks", "HEX: [[#%x,N:]]!\nDEC: [[#%d,N:]]!\nALL: =[[#N+1]]\n")
	for _, c := range [][2]string{{"HEX", "9! =a"}, {"DEC", "9! =10"}, {"HEX", "f! =10"}} {
		file, err := src.Parse(checks.Options{Prefixes: []string{c[0], "ALL"}})
		if err != nil {
			t.Fatal(err)
		}
		if r, _ := file.Match(t.Context(), "input", c[1]); !r.OK() {
			t.Errorf("%s fails on %q", c[0], c[1])
		}
	}
}

func TestMatchHeedsItsContext(t *testing.T) {
	file, _ := checks.NewSource("checks", "CHECK: a").Parse(checks.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := file.Match(ctx, "input", "a"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("CHECK-LABEL: f:\nCHECK-NEXT: [[A:r[0-9]+]] = x\nCHECK-SAME: y\nCHECK-EMPTY:\nCHECK-NEXT: [[A]]\n"+
		"CHECK-LABEL: g:", "f:\nr1 = z y\nq\n\nr1\ng:\n", uint8(0))
	f.Add("CHECK-DAG: [[#%x,N:]]\nCHECK-NOT: {{a|b}}\nCHECK-DAG: [[#add(N,1)]]\nCHECK-COUNT-2{LITERAL}: [[",
		"f a 10 [[\r\n", uint8(21))
	f.Fuzz(func(t *testing.T, text, input string, flags uint8) {
		opts := checks.Options{
			StrictWhitespace: flags&1 != 0, MatchFullLines: flags&2 != 0, IgnoreCase: flags&4 != 0,
			EnableVarScope:  flags&8 != 0,
			AllowDAGOverlap: flags&16 != 0,
		}
		src := checks.NewSource("checks", text)
		src.Lint(checks.Readers{Commands: []checks.Reader{{Options: opts}}})
		file, err := src.Parse(opts)
		if syntax, ok := errors.AsType[*checks.SyntaxError](err); ok {
			syntax.Report(io.Discard, true)
			return
		}
		if strings.Count(text, "COUNT-") > 0 && len(text)-len(strings.Map(dropDigit, text)) > 4 {
			return // a trace of millions of matches is slow by right
		}
		r, _ := file.Match(t.Context(), "input", input)
		if err := r.Report(t.Context(), io.Discard,
			checks.ReportOptions{Verbose: 2, Color: true, Dump: checks.Dump(flags >> 6)}); err != nil {
			t.Fatal(err)
		}
		hunks := r.Diff(t.Context())
		if r.OK() != (hunks == nil) {
			t.Fatalf("OK is %v, with %d hunks", r.OK(), len(hunks))
		}
		render(hunks) // slices every span
	})
}

func dropDigit(c rune) rune {
	if '0' <= c && c <= '9' {
		return -1
	}
	return c
}
