package checks_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/litrun/litrun/checks"
)

// updateTwice returns the updated text without its NOTE line, and fails unless a second update leaves it alone.
func updateTwice(t *testing.T, file, text, args string, runs func(text string) []checks.Run) string {
	t.Helper()
	first, err := checks.NewSource(file, text).
		Update(t.Context(), runs(text), checks.UpdateOptions{Args: strings.Fields(args)})
	if err != nil {
		t.Fatal(err)
	}
	second, err := checks.NewSource(file, first.Text).Update(t.Context(), runs(first.Text), checks.UpdateOptions{})
	if err != nil || second.Text != first.Text {
		t.Fatalf("a second update gives %+v, %v, after\n%s", second, err, first.Text)
	}
	_, rest, _ := strings.Cut(first.Text, "\n")
	return rest
}

func always(runs ...checks.Run) func(string) []checks.Run {
	return func(string) []checks.Run { return runs }
}

func diagnosing(r checks.Run) checks.Run {
	r.Diagnostics = true
	return r
}

// The outputs have the shape of llc 21.1.8's.
func TestAssemblyTargets(t *testing.T) {
	const begin, end = "# -- Begin function f\n", ".Lfunc_end0:\n\t.size\tf, .Lfunc_end0-f\n# -- End function\n"
	for triple, c := range map[string]struct{ output, want string }{
		"sparc": {begin + "f:\n\t.cfi_startproc\n\tretl\n" + end, "f:|.cfi_startproc|retl"},
		"s390x": {begin + "f:\n\t.cfi_startproc\n# %bb.0:\n\tbr\t%r14\n" + end, "f:|# %bb.0:|br %r14"},
		"mips": {begin + "f:\n\t.frame\t$sp\n# %bb.0:\n\tjr\t$ra\n\t.set\tat\n\t.end\tf\n" + end,
			"f:|# %bb.0:|jr $ra"},
		"wasm32":  {begin + "f:\n\t.functype\tf\n\tend_function\n# -- End function\n", "f:|.functype f"},
		"riscv64": {begin + "f:\n.Lf$local:\n\t.variant_cc\tf\n# %bb.0:\n\tret\n" + end, "f:|# %bb.0:|ret"},
		"nvptx64": {begin + ".visible .func f(\n\t.param .b32 p\n)\n{\n\tret;\n// -- End function\n", "f(|{|ret;"},
		"spirv64": {"%5 = OpFunction " + begin + "\tOpFunctionEnd\n; -- End function\n",
			"-- Begin function f{{$}}|OpFunctionEnd"},
		"i686-win": {begin + "_f@8:\n# %bb.0:\n\tretl\t$8\n# -- End function\n", "f@8:|# %bb.0:|retl $8"},
		"ppc64": {
			begin + "f:\n\t.quad\t0\n# %bb.0:\n.L1: # =>This Inner Loop Header: Depth=1\n\tblr\n\t.long\t0\n" + end,
			"f:|# %bb.0:|.L1:|blr",
		},
		"powerpc-ibm-aix": {begin + "\t.vbyte\t4, .f\n.f:\n# %bb.0:\n\tblr\nL..f0:\n# -- End function\n",
			"f:|# %bb.0:|blr"},
		"lanai -debug-only=isel": {
			"Selected selection DAG: %bb.0 'f:entry'\nSelectionDAG has 1 nodes:\n    t0: ch = RET\n\n\nTotal amount\n",
			"f:|SelectionDAG has 1 nodes:|t0: ch = RET|",
		},
	} {
		t.Run(triple, func(t *testing.T) {
			var patterns []string
			for line := range strings.Lines(updateTwice(t, "t.ll", irTest, "",
				always(run("llc -mtriple="+triple, "", c.output)))) {
				if _, pattern, ok := strings.Cut(line, ":"); ok {
					patterns = append(patterns, strings.TrimSpace(pattern))
				}
			}
			if got := strings.Join(patterns, "|"); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

// clang compiles each line "int NAME() {}" of a test, and has a syntax tree for it.
func clang(text string) []checks.Run {
	r := run("clang -cc1", "", "")
	var declarations []string
	for line := range strings.Lines(text) {
		if name, ok := strings.CutPrefix(strings.TrimSuffix(line, "() {}\n"), "int "); ok {
			r.Output += "define i32 @" + name + "() #0 {\n  ret i32 0\n}\n"
			declarations = append(declarations, fmt.Sprintf(
				`{"kind": "FunctionDecl", "mangledName": "_%s", "loc": {"offset": %d}, `+
					`"inner": [{"kind": "CompoundStmt"}]}`,
				name, strings.Index(text, line)))
		}
	}
	r.Output += "define void @outlined() {\n  ret void\n}\n"
	r.Reader = r.Command
	r.Reread = func(context.Context, []string, string) (stdout, stderr string, err error) {
		return `{"kind": "TranslationUnitDecl", "inner": [` + strings.Join(declarations, ",") + "]}", "", nil
	}
	return []checks.Run{r}
}

// assembler has a RUN line for its output and one for its diagnostics. It refuses "bad", and makes two of "long".
func assembler(text string) []checks.Run {
	assemble := func(_ context.Context, _ []string, stdin string) (stdout, stderr string, err error) {
		for i, line := range strings.Split(stdin, "\n") {
			switch {
			case line == "bad":
				stderr += fmt.Sprintf("<stdin>:%d:1: error: no such thing\nbad\n^\n", i+1)
			case line == "long":
				stdout += "\tfirst\n\tsecond\n"
			case line != "" && line[0] != '/':
				stdout += "\t" + line + " ; encoded\n"
			}
		}
		return stdout, stderr, nil
	}
	stdout, stderr, _ := assemble(context.Background(), nil, text)
	good, bad := run("llvm-mc", "", stdout), diagnosing(run("llvm-mc", "ERR", stderr))
	good.Reader, good.Reread, bad.Reader = good.Command, assemble, bad.Command
	bad.Options.ImplicitNot = []string{"error:"}
	bad.Reread = func(ctx context.Context, args []string, stdin string) (stdout, stderr string, err error) {
		_, stderr, err = assemble(ctx, args, stdin)
		return "", stderr, err
	}
	return []checks.Run{good, bad}
}

func TestGenerators(t *testing.T) {
	for name, c := range map[string]struct {
		file, text, args string
		runs             func(text string) []checks.Run
		want             string
	}{
		"C": {
			"t.c", "// First.\nint f() {}\n\nint g() {}\n", "", clang, `// First.
// CHECK-LABEL: define i32 @f(
// CHECK-SAME: ) #[[ATTR0:[0-9]+]] {
// CHECK-NEXT:    ret i32 0
//
int f() {}

// CHECK-LABEL: define i32 @g(
// CHECK-SAME: ) #[[ATTR0]] {
// CHECK-NEXT:    ret i32 0
//
int g() {}
`,
		},
		"llvm-mc": {
			"t.s", "// RUN: x\n\nnop\n\nlong\n\nbad\n\nnop\n", "--unique --sort", assembler, `// RUN: x

bad
// ERR: :[[@LINE-1]]:1: error: no such thing

long
// CHECK: first
// CHECK: second

nop
// CHECK: nop ; encoded
`,
		},
		"llvm-mca": {
			"t.s", "add\n", "", always(
				run("llvm-mca", "ALL A", "Rounds: 1\nCycles: 2\n\nExtra\n\nEnd\n"),
				run("llvm-mca", "ALL B", "Rounds: 1\nCycles: 3\n\nEnd\n"),
			), `add

# ALL:      Rounds: 1

# A-NEXT:   Cycles: 2
# B-NEXT:   Cycles: 3

# A:        Extra

# ALL:      End
`,
		},
		"an analysis": {
			"t.ll", irTest, "",
			always(diagnosing(run("opt", "",
				"Printing analysis 'A' for function 'f':\n  {{1}} in (0x5f):\n\n  0x5f:\n"))),
			`define void @f() {
; CHECK-LABEL: 'f'
; CHECK-NEXT:    {{\{\{}}1}} in ([[GRP1:0x[0-9a-f]+]]):
; CHECK-EMPTY:
; CHECK-NEXT:    [[GRP1]]:
;
  ret void
}
`,
		},
		"value tracking": {
			"t.mir", mirTest, "", always(diagnosing(run("llc", "", "name: @f\n  %0:_ KnownBits:1?\n"+mirOutput("")))),
			strings.Replace(mirTest, "    NOP", "  ; CHECK-LABEL: name: @f\n  ; CHECK-NEXT: %0:_ KnownBits:1?\n    NOP",
				1),
		},
		"MLIR in parts": {
			"t.mlir", "func.func @f() {\n}\n// -----\nfunc.func @f() {\n}\n", "", always(run("mlir-opt", "",
				"#m = map\nmodule {\n  func.func @f(%a: i1, %b: i1) {\n    if {\n      %0 = x #m\n    } else {\n"+
					"      %0 = y %b\n"+
					"    }\n  }\n}\n\n// -----\nmodule {\n  func.func @f() {\n  }\n}\n")),
			`// CHECK: #[[$ATTR_0:.+]] = map
// CHECK-LABEL:   func.func @f(
// CHECK-SAME:      %[[ARG0:[^:]*]]: i1,
// CHECK-SAME:      %[[ARG1:.*]]: i1) {
// CHECK:           if {
// CHECK:             %[[VAL_0:.*]] = x #[[$ATTR_0]]
// CHECK:           } else {
// CHECK:             %[[VAL_1:.*]] = y %[[ARG1]]
// CHECK:           }
// CHECK:         }
func.func @f() {
}
// -----
// CHECK-LABEL:   func.func @f(
// CHECK-SAME:      ) {
// CHECK:         }
func.func @f() {
}
`,
		},
		"x86 returns, under a prefix that ends like a directive": {
			"t.ll", irTest, "", always(
				run("llc -mtriple=i686", "ISEL-DAG", asmOutput("\tretl\n")),
				run("llc -mtriple=x86_64", "ISEL-DAG", asmOutput("\tretq\n")),
			), "define void @f() {\n; ISEL-DAG-LABEL: f:\n; ISEL-DAG:         ret{{[l|q]}}\n  ret void\n}\n",
		},
		"the options for values": {
			"t.ll", irTest, `--version=1 --check-globals --global-value-regex k --global-hex-value-regex k ` +
				`--prefix-filecheck-ir-name _ --replace-value-regex ([a-z]+)_[0-9]+`,
			always(run("opt", "",
				"@k = global i8 16\n@l = global i8 1\ndefine void @f() {\n  %tmp1 = call i8 @g_77(i8 %1)\n}\n")),
			`;.
; CHECK: @k = global i8 [[#0x10]]
;.
define void @f() {
; CHECK-LABEL: @f(
; CHECK-NEXT:    [[_TMP1:%.*]] = call i8 @{{g_[0-9]+}}(i8 [[TMP1:%.*]])
;
  ret void
}
`,
		},
		"options in the body, and a label that would stop at a call": {
			"t.ll", irTest + "; UTC_ARGS: -p\ndefine void @g() {\n}\n", "--version=1",
			always(run("opt", "", "define void @f() {\n  %x = call i8 @g()\n}\ndefine void @g() {\n  %y = nop\n}\n")),
			`define void @f() {
; CHECK-LABEL: @f(
; CHECK-NEXT:    [[X:%.*]] = call i8 @g()
;
  ret void
}
; UTC_ARGS: -p
define void @g() {
; CHECK-LABEL: define {{[^@]+}}@g(
; CHECK-NEXT:    %y = nop
;
}
`,
		},
		"old names": {
			"t.ll", "; " + note + "update_test_checks.py.\ndefine void @f() {\n; CHECK-LABEL: @f(\n" +
				"; CHECK-NEXT: [[TMP1:%.*]] = two\n; CHECK-NEXT: use [[TMP1]]\n}\n", "",
			always(run("opt", "", "define void @f() {\n  %1 = one\n  %2 = two\n  use %2\n}\n")),
			`define void @f() {
; CHECK-LABEL: @f(
; CHECK-NEXT:    [[TMP2:%.*]] = one
; CHECK-NEXT:    [[TMP1:%.*]] = two
; CHECK-NEXT:    use [[TMP1]]
;
}
`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := updateTwice(t, c.file, c.text, c.args, c.runs); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

// In these tests of assembly, "|" parts the checks of f, which prints "a", "new" and "c" and then a directive.
func TestAuthorsChecks(t *testing.T) {
	const generated = ":         a|-NEXT:    new|-NEXT:    c"
	output := asmOutput("\ta\n\tnew\n\tc\n") + "\t.registers 3\n"
	for name, c := range map[string]struct{ checks, implicit, want, refusal string }{
		"a NOT stays": {
			checks: ": a|-NOT: x|-NEXT: b|-NEXT: c", want: ":         a|-NOT: x|-NEXT:    new|-NEXT:    c",
		},
		"a check past the end stays": {checks: ": a|-NEXT: b|: .registers 3", want: generated + "|: .registers 3"},
		"one that is covered goes":   {checks: ": a|-NEXT: b|: c", want: generated},
		"DAGs freeze the function": {
			checks: ": a|-DAG: c|-DAG: new|: .Lfunc_end", want: ": a|-DAG: c|-DAG: new|: .Lfunc_end",
		},
		"a failing check": {
			checks: ": a|-NEXT: b|: .registers 2", refusal: `"CHECK: .registers 2" on line 6`,
		},
		"a NOT in a gap":           {checks: "-NOT: new|: c", refusal: `"CHECK-NOT: new" on line 4`},
		"a NOT that a check hides": {checks: "-NOT: new|: a|-NEXT: c", refusal: `now prints "new"`},
		"an implicit NOT": {
			checks: ": a|-NEXT: c", implicit: "new", refusal: "--implicit-check-not=new forbids",
		},
		"one that was covered": {checks: ": a|-NEXT: newer|-NEXT: c", implicit: "new", want: generated},
	} {
		t.Run(name, func(t *testing.T) {
			test := func(checks string) string {
				return "define void @f() {\n; CHECK-LABEL: f:\n; CHECK" + strings.ReplaceAll(checks, "|", "\n; CHECK") +
					"\n}\n"
			}
			text, r := "; "+note+"utils/update_llc_test_checks.py\n"+test(c.checks),
				run("llc -mtriple=amdgcn", "", output)
			r.Options.ImplicitNot = strings.Fields(c.implicit)
			if c.refusal == "" {
				if got := updateTwice(t, "t.ll", text, "", always(r)); got != test(c.want) {
					t.Errorf("got\n%s", got)
				}
				return
			}
			source := checks.NewSource("t.ll", text)
			_, err := source.Update(t.Context(), []checks.Run{r}, checks.UpdateOptions{})
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("got %v, want %q", err, c.refusal)
			}
			forced, err := source.Update(t.Context(), []checks.Run{r}, checks.UpdateOptions{Force: true})
			if err != nil || !strings.HasSuffix(forced.Text, test(generated)) || forced.Notes == nil {
				t.Errorf("by force, got %+v, %v", forced, err)
			}
		})
	}
}

// When one function moves to other prefixes, the metadata that it shares with the next is still one node.
func TestTiesSurvive(t *testing.T) {
	module := func(op, node string) string {
		return "define void @f() {\n  " + op + ", !prof !0\n}\ndefine void @g() {\n  br, !prof " + node +
			"\n}\n!0 = !{}\n"
	}
	runs := func(op string) func(string) []checks.Run {
		return always(run("opt", "CHECK A", module("br", "!0")), run("opt", "CHECK B", module(op, "!0")))
	}
	text := updateTwice(t, "t.ll", irTest+"define void @g() {\n}\n", "", runs("br"))
	text = updateTwice(t, "t.ll", "; "+note+"utils/update_test_checks.py UTC_ARGS: --version 5\n"+text, "",
		runs("switch"))
	opts := checks.Options{Prefixes: []string{"CHECK", "A"}}
	for _, wrong := range []string{module("br", "!1"), strings.Replace(module("br", "!0"), "!{}", "!{i8 1}", 1)} {
		if match(t, text, wrong, opts).OK() {
			t.Errorf("%s\npasses on\n%s", wrong, text)
		}
	}
}
