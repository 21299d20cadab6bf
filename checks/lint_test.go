package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/litrun/litrun/checks"
)

func lintLine(line string) []checks.Finding {
	reader := checks.Reader{Options: checks.Options{Prefixes: []string{"CHECK", "GFX9"}}}
	return checks.NewSource("checks", "; CHECK: a\n; GFX9: b\n"+line+"\n").
		Lint(checks.Readers{Commands: []checks.Reader{reader}})
}

func TestLintFinds(t *testing.T) {
	for line, want := range map[string]string{
		"CHECK-NOT spill":             "3:1: CHECK-NOT lacks its colon",
		"; GFX9 v_add v0, v1":         "3:3: GFX9 lacks its colon",
		"; CHECK-NEXT; ret":           "lacks its colon",
		"; CHECK-SAME-COUNT-2: c":     "write CHECK-SAME: on 2 lines",
		"; CHECK-DAG-SAME: c":         "to the CHECK-DAG: line before",
		"; CHECK-NEXT-DAG: c":         "write CHECK-NEXT: or CHECK-DAG:",
		"; CHECK{LITERAL}-SAME: c":    "write CHECK-SAME{LITERAL}:",
		"; CHECK-LITERAL: [[c]]":      "write CHECK{LITERAL}:",
		"CHECK-NXET: c":               "did you mean CHECK-NEXT:?",
		"; GFX9-LABLE: f:":            "did you mean GFX9-LABEL:?",
		"; CHECK-next: c":             "did you mean CHECK-NEXT:?",
		"; CHECKNOT: c":               "did you mean CHECK-NOT:?",
		"; CHECK-COUNT2: c":           "did you mean CHECK-COUNT-2:?",
		"CHEKC: c":                    "did you mean CHECK:?",
		"// CHCK-NOT: c":              "did you mean CHECK-NOT:?",
		"CHECK : c":                   "a space stands before the colon",
		"check: c":                    "did you mean CHECK:?",
		"CHECK-COUNT: c":              "lacks its number",
		"CHECK{LITERL}: c":            "write CHECK{LITERAL}:",
		"; CHECK-NOT\u00a0: c":        "non-breaking space",
		"; CHECK-NOT: c\u00a0d":       "3:15: this non-breaking space",
		"; CHECK_NEXT: c":             "misspelled directive",
		`;   CHECK-NOT:  {{r\d+}}`:    `3:20: \d is the letter d in FileCheck's regexes; write [0-9]`,
		`; CHECK: [[R:[\w.]+]]`:       "write [:alnum:]_",
		"; GFX10-NEXT: c\n; GFX10: d": "no RUN line uses the prefix GFX10, so its 2 lines",
	} {
		found := lintLine(line)
		if len(found) != 1 || !strings.Contains(fmt.Sprintf("%d:%d: %s", found[0].Line, found[0].Column,
			found[0].Message), want) {
			t.Errorf("%q: got %v, want %q", line, found, want)
		}
	}
}

func TestLintIsQuiet(t *testing.T) {
	for _, line := range []string{
		"; CHECK that the load is folded", "; GFX9 has no such instruction", "; CHECK-NOT is used here on purpose.",
		"; Check: that it does not crash", "; FIXME: v_mov v0, 0", "; NOTE: x", "; XCHECK-NEXT: c",
		"; FIXME-GFX9-NEXT: c",
		"  CHECK(p.x == 0);", "#define CHECK(x) x", "check:   ; preds = %0", "check:", "check: x++;", "  check: true",
		"L2: // expected-note {{first}}", "; GFX9 tests come next", "\n; GFX9 VOP3 encodings", "CHECK::run();",
		"; Check: loads stay apart", "; note: [[nodiscard]] applies", "; CHECK every load once more",
		"; COM: CHECK-NXET: c", "entry:", "BB0:", `; CHECK: {{a\\d}} \d`, `; CHECK: {{[\]}}d`,
		"; CHECK{LITERAL}: {{\\d}}",
		"; RUNX: llc | FileCheck %s --check-prefix=GFX7\n; GFX7-LABEL: f:", "x: 1 // CHECK-NOT: {{y}}",
	} {
		if found := lintLine(line); found != nil {
			t.Errorf("%q: got %v", line, found)
		}
	}
}

func TestLintFixesOnlyWhatIsCertain(t *testing.T) {
	for line, want := range map[string]string{
		"; CHECK-NXET: c":             "; CHECK-NEXT: c",
		"; CHECK_NEXT: c":             "; CHECK-NEXT: c",
		"; CHECK-NOT spill":           "; CHECK-NOT: spill",
		"; CHECK-NEXT; ret":           "; CHECK-NEXT: ret",
		"; GFX9 : c":                  "; GFX9: c",
		"; CHEKC: c":                  "; CHECK: c",
		"; CHECK-SAME-LITERAL: [[3]]": "; CHECK-SAME{LITERAL}: [[3]]",
		`; CHECK:   {{r\d+}}`:         "; CHECK:   {{r[0-9]+}}",
		"; CHECK-TEXT: c":             "",
		"; CHECK-LITERAL: c":          "",
		"; CHECK-COUNT: c":            "",
		"; CHECK-DAG-SAME: c":         "",
		`; CHECK: {{\bx}}`:            "",
	} {
		found := lintLine(line)
		if len(found) != 1 {
			t.Fatalf("%q: got %v, want one finding", line, found)
		}
		got, f := "", found[0]
		if f.Old != "" {
			got = line[:f.Column-1] + f.New + strings.TrimPrefix(line[f.Column-1:], f.Old)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
