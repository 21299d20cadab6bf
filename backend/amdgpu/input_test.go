package amdgpu_test

import (
	"context"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/litrun/litrun/backend/amdgpu"
)

type result struct {
	status         int
	stdout, stderr string
}

func compile(ctx context.Context, args []string, input string) result {
	var stdout, stderr strings.Builder
	status := amdgpu.LLC(ctx, args, "", strings.NewReader(input), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

var (
	irArgs    = strings.Fields("-global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900")
	parseArgs = slices.Concat(irArgs, []string{"-x=mir", "-run-pass=none"})
	mirArgs   = slices.Concat(irArgs, []string{"-x=mir", "-run-pass=legalizer,regbankselect"})
	samples   = map[string][]string{"sample.ll": irArgs, "sample.mir": mirArgs}
)

func testdata(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// located matches a message that gives a line and a column or, from the verifier, a line or a block.
var located = regexp.MustCompile(`<stdin>:[1-9]\d*:[1-9]\d*: |- basic block: `)

// orderly reports whether r is a result, a refusal or a complaint that says where, and not a fault of ours.
func (r result) orderly() bool {
	return !strings.Contains(r.stderr, "internal error") &&
		(r.status != 1 || located.MatchString(r.stderr) || strings.Contains(r.stderr, "(in function: "))
}

func TestEveryTruncationIsOrderly(t *testing.T) {
	for name, args := range samples {
		text := testdata(t, name)
		for n := range len(text) {
			if r := compile(t.Context(), args, text[:n]); !r.orderly() {
				t.Errorf("%s up to %q: status %d: %s", name, text[max(0, n-40):n], r.status, r.stderr)
			}
		}
	}
}

// Words that are lost or swapped get past the lexer, which the bytes of a fuzzer seldom do.
func TestChangedWordsAreOrderly(t *testing.T) {
	for name, args := range samples {
		words := regexp.MustCompile(`\s*(?:[\w%$@.-]+|\S)`).FindAllString(testdata(t, name), -1)
		r := rand.New(rand.NewPCG(1, 0))
		for range 1000 {
			changed, i := slices.Clone(words), r.IntN(len(words))
			other := words[r.IntN(len(words))]
			for tries := 0; tries < 50 && strings.TrimSpace(other)[0] != strings.TrimSpace(words[i])[0]; tries++ {
				other = words[r.IntN(len(words))]
			}
			changed[i] = strings.Replace(words[i], strings.TrimSpace(words[i]), strings.TrimSpace(other), 1)
			if r.IntN(4) == 0 {
				changed = slices.Delete(changed, i, min(i+1+r.IntN(4), len(words)))
			}
			if got := compile(t.Context(), args, strings.Join(changed, "")); !got.orderly() {
				t.Errorf("%s with %q: status %d: %s", name,
					strings.Join(changed[max(0, i-4):min(i+4, len(changed))], ""), got.status, got.stderr)
			}
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	replace := func(old, with string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, old, with) }
	}
	inUTF16 := func(s string) string {
		var b []byte
		for _, unit := range utf16.Encode([]rune(s)) {
			b = append(b, byte(unit), byte(unit>>8))
		}
		return string(b)
	}
	forms := []struct {
		name, only string
		change     func(string) string
		message    string // "" if the result is that of the clean file
	}{
		{name: "byte-order mark", change: func(s string) string { return "\ufeff" + s }},
		{name: "CRLF", change: replace("\n", "\r\n")},
		{name: "CR", change: replace("\n", "\r")},
		{name: "no final newline", change: strings.TrimSpace},
		{name: "Latin-1", change: replace("é", "\xe9")},
		{name: "UTF-16", change: func(s string) string { return inUTF16("\ufeff" + s) }},
		{name: "non-breaking space", change: replace(" = ", " =\u00a0"), message: "non-breaking space"},
		{name: "tab in IR", only: "sample.ll", change: replace("\n  ", "\n\t")},
		{
			name: "tab in YAML", only: "sample.mir", change: replace("\n  mode:", "\n\tmode:"),
			message: ":16:1: error: found character that cannot start any token (YAML does not allow a tab",
		},
	}
	for name, args := range samples {
		text := testdata(t, name)
		clean := compile(t.Context(), args, text)
		if clean.status != 0 || clean.stdout == "" {
			t.Fatalf("%s: %+v", name, clean)
		}
		for _, form := range forms {
			if form.only != "" && form.only != name {
				continue
			}
			got := compile(t.Context(), args, form.change(text))
			if form.message == "" && got != clean ||
				form.message != "" && (got.status != 1 || !strings.Contains(got.stderr, form.message)) {
				t.Errorf("%s with %s: status %d: %s", name, form.name, got.status, got.stderr)
			}
		}
	}
}

func TestHugeInputsAreRefusedQuickly(t *testing.T) {
	body := func(line string) string { return "name: f\nbody: |\n  bb.0:\n    " + line + "\n" }
	for _, test := range []struct {
		args  []string
		input string
	}{
		{irArgs, "@g = global " + strings.Repeat("[1 x ", 1e6)},
		{irArgs, "@g = global i8 " + strings.Repeat("add (i8 ", 1e6)},
		{irArgs, "!0 = " + strings.Repeat("!{", 1e6)},
		{irArgs, "%t = type { %t }\ndefine void @f(%t %a) { ret void }"},
		{irArgs, "define void @f([4000000000 x i32] %a) { ret void }"},
		{irArgs, "define void @f(ptr %p) { store <4000000000 x i32> zeroinitializer, ptr %p\nret void }"},
		{irArgs, "define void @f(ptr %p) { store [4000000000 x i32] zeroinitializer, ptr %p\nret void }"},
		{irArgs, "define i8000000 @f(i8000000 %a) { %b = mul i8000000 %a, %a\nret i8000000 %b }"},
		{mirArgs, "name: f\nstack: " + strings.Repeat("[", 1e6)},
		{mirArgs, body("%4000000000:_(s32) = G_IMPLICIT_DEF")},
		{mirArgs, body("%0:_(<4000000000 x s32>) = G_IMPLICIT_DEF")},
		{mirArgs, body("G_BR %bb.4000000000")},
	} {
		if r := compile(t.Context(), test.args, test.input); r.status == 0 || !r.orderly() || len(r.stderr) > 2000 {
			t.Errorf("%.60q: status %d: %.300s", test.input, r.status, r.stderr)
		}
	}
}

func fuzz(f *testing.F, name string, args []string) {
	f.Add(testdata(f, name))
	f.Fuzz(func(t *testing.T, input string) {
		if r := compile(t.Context(), args, input); !r.orderly() {
			t.Errorf("status %d: %s", r.status, r.stderr)
		}
	})
}

func FuzzParseMIR(f *testing.F)   { fuzz(f, "sample.mir", parseArgs) }
func FuzzCompileMIR(f *testing.F) { fuzz(f, "sample.mir", mirArgs) }
func FuzzCompileIR(f *testing.F)  { fuzz(f, "sample.ll", irArgs) }
