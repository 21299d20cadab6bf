package causes_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/causes"
)

// sortDiff checks output against a chain of checks, one for each line of want.
func sortDiff(t rapid.TB, want, output string) *causes.Sorter {
	text := "CHECK-LABEL: f:\nCHECK-NEXT: " + strings.ReplaceAll(want, "\n", "\nCHECK-NEXT: ")
	file, err := checks.NewSource("test", text).Parse(checks.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := file.Match(context.Background(), "output", "f:\n"+output+"\n.Lfunc_end0:\n")
	if err != nil {
		t.Fatal(err)
	}
	var s causes.Sorter
	s.Diff(causes.Place{File: "test"}, result.Diff(context.Background()))
	return &s
}

func summaries(s *causes.Sorter) string {
	var list []string
	for _, m := range s.Marks() {
		list = append(list, m.Summary)
	}
	slices.Sort(list)
	return strings.Join(list, "; ")
}

const assembly = `s_waitcnt vmcnt(0) lgkmcnt(0)
v_mov_b32_e32 v2, 0xff
global_load_dword v3, v[0:1], off offset:16 glc
v_sub_u32_e32 v0, v2, v3
v_readlane_b32 s4, v0, 1
s_setpc_b64 s[30:31]`

func TestEditsOfAssembly(t *testing.T) {
	for want, change := range map[string][]string{
		"`s_setpc_b64` became `s_swappc_b64`": {"setpc", "swappc"},
		"`s_nop` inserted":                    {"v_readlane", "s_nop 0\nv_readlane"},
		"`s_waitcnt` removed":                 {"s_waitcnt vmcnt(0) lgkmcnt(0)\n", ""},
		"only registers renamed":              {"v2", "v7", "v3", "v2"},
		"operands swapped":                    {"v2, v3", "v3, v2"},
		"another register or value is read":   {"v0, v2, v3", "v0, v9, v3"},
		"`offset` went from 16 to 20":         {":16", ":20"},
		"`0xff` became `0x7f`":                {"0xff", "0x7f"},
		"`glc` became `slc`":                  {"glc", "slc"},
		"only the order changed": {
			"v_mov_b32_e32 v2, 0xff\n", "", "v_sub_u32", "v_mov_b32_e32 v2, 0xff\nv_sub_u32",
		},
		"`v_mov_b32_e32` inserted": { // the use of the copy follows along
			"v_sub_u32_e32 v0, v2", "v_mov_b32_e32 v9, v2\nv_sub_u32_e32 v0, v9",
		},
		"`s_setpc_b64` became `s_swappc_b64`; only registers renamed": {"setpc_b64 s[30:31]", "swappc_b64 s[4:5]"},
		"`s_nop` inserted; `s_waitcnt` removed":                       {"s_waitcnt vmcnt(0) lgkmcnt(0)", "s_nop 0"},
		"code rewritten, with fewer `s_waitcnt`": {
			"s_waitcnt vmcnt(0) lgkmcnt(0)\n", "", "0xff", "1", ":16", ":4", "v_sub", "v_add", "s4", "s5",
		},
	} {
		if got := summaries(sortDiff(t, assembly, strings.NewReplacer(change...).Replace(assembly))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEditsOfValues(t *testing.T) {
	const want = `[[A:%[0-9]+]] = load <2 x i32>, ptr %p
[[B:%[0-9]+]] = zext i32 %n to i64
[[C:%[0-9]+]] = shl i64 [[B]], 2
call void @llvm.lifetime.end.p0(i64 8, ptr %p)
[[D:%[0-9]+]] = add i32 %n, %m
ret i32 [[D]]`
	const output = `%1 = load <2 x i32>, ptr %p
%2 = zext i32 %n to i64
%3 = shl i64 %2, 2
call void @llvm.lifetime.end.p0(i64 8, ptr %p)
%4 = add i32 %n, %m
ret i32 %4`
	for summary, change := range map[string][]string{
		"`nuw` added":              {"add", "add nuw"},
		"`<N x i32>` became `i32`": {"<2 x i32>", "i32"},
		"`freeze` inserted": {"%4 = add i32 %n", "%4 = freeze i32 %n\n%5 = add i32 %4", "ret i32 %4",
			"ret i32 %5"},
		"calls of `@llvm.lifetime.end` have other arguments": {"i64 8, ", ""},
		"`zext` removed, with lines that are tied to it":     {"%2 = zext i32 %n to i64\n%3 = shl i64 %2, 2\n", ""},
	} {
		if got := summaries(sortDiff(t, want, strings.NewReplacer(change...).Replace(output))); got != summary {
			t.Errorf("got %s, want %s", got, summary)
		}
	}
}

// Each row holds two reports of one fault.
func TestExits(t *testing.T) {
	const signal, status = "llc was ended by signal 6", "llc exited with status 1"
	const handler = " #0 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/lib/a.so+0x1)\n"
	for _, c := range []struct{ headline, first, second, want string }{
		{
			signal, "llc: /a/DAG.cpp:12: void f(): Assertion `N > 0 && \"none\"' failed.\n",
			"warning: x\nllc: /b/DAG.cpp:14: void f(): Assertion `N > 0 && \"none\"' failed.\n",
			`assertion failed: N > 0 && "none"`,
		},
		{
			signal, "LLVM ERROR: cannot select: %3:vgpr(s32) = G_FREM %1:vgpr, %2:vgpr (in function: f)\n",
			"LLVM ERROR: cannot select: %9:sgpr(s16) = G_FREM %4:sgpr, %4:sgpr (in function: g)\n",
			"LLVM ERROR: cannot select: `G_FREM`",
		},
		{
			signal, handler + " #1 0x00007f02 abort (/lib/c.so+0x2)\n #2 0x00007f03 llvm::fold(int) (/lib/a.so+0x3)\n" +
				" #3 0x00007f04 llvm::run() (/lib/a.so+0x4)\n #4 0x00007f05 main (/bin/llc+0x5)\n",
			"0  a.so 0x00007e01 llvm::sys::PrintStackTrace(int) + 3\n1  a.so 0x00007e02 llvm::fold(int) + 7\n" +
				"2  a.so 0x00007e03 llvm::run() + 9\n",
			"a crash in `llvm::fold`, called by `llvm::run`",
		},
		{
			signal, "1.\tRunning pass 'Function Pass Manager' on module 'a'.\n" +
				"2.\tRunning pass 'Legalizer' on function '@f'\n",
			"2.\tRunning pass 'Legalizer' on function '@g'\n", "a crash in the pass `Legalizer`",
		},
		{
			"lld exited with status 127", "/tmp/1/script: line 4: lld: command not found\n",
			"/tmp/2/script: line 9: /build/bin/lld: No such file or directory\n", "command not found: lld",
		},
		{
			status, "llc: error: /a/x.ll:3:7: use of undefined value '%a'\n",
			"llc: error: /b/y.ll:9:1: use of undefined value '%tmp.1'\nFileCheck error: '<stdin>' is empty.\n",
			"llc: FILE: use of undefined value '%x'",
		},
	} {
		var s causes.Sorter
		s.Exit(causes.Place{}, c.headline, c.first)
		s.Exit(causes.Place{}, c.headline, c.second)
		if got := summaries(&s); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestGoldenFormats(t *testing.T) {
	for _, printed := range []string{
		"2c2\n< add r1, r2\n---\n> sub r1, r2\n",
		"--- a\n+++ b\n@@ -1,2 +1,2 @@\n f:\n-add r1, r2\n+sub r1, r2\n",
		"*** a\n--- b\n***************\n*** 1,2 ****\n  f:\n! add r1, r2\n--- 1,2 ----\n! sub r1, r2\n",
	} {
		var s causes.Sorter
		s.Golden(causes.Place{}, printed, false)
		if got, want := summaries(&s), "`add` became `sub`"; got != want {
			t.Errorf("got %s, want %s, for\n%s", got, want, printed)
		}
	}
}

func TestGroups(t *testing.T) {
	var g causes.Grouper
	for i := range 5 {
		output := strings.NewReplacer("0xff", fmt.Sprint(i), "s_setpc", "s_nop 0\ns_sleep 1\ns_setpc").Replace(assembly)
		g.Add(fmt.Sprint("t", i), sortDiff(t, assembly, output).Marks())
	}
	var got []string
	for _, c := range g.Causes() {
		got = append(got, fmt.Sprintf("%s: %d tests, %+d", c.Summary, len(c.Tests), c.Instructions))
	}
	want := []string{
		"`s_nop` inserted, `s_sleep` inserted before `s_setpc_b64`: 5 tests, +10",
		"numbers changed in `v_mov_b32_e32`: 5 tests, +0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever the lines, a failure has a cause, and the causes do not depend on the order in which tests end.
func TestAnyFailureHasACause(t *testing.T) {
	word := rapid.SampledFrom(strings.Fields(`add v1 v2 s[0:1] %1 %a $x = , ( ) < > : ; 4 -1 # ! @llvm.a.i8 .L1 é v[`))
	line := rapid.Map(rapid.SliceOfN(word, 1, 6), func(words []string) string { return strings.Join(words, " ") })
	text := rapid.Map(rapid.SliceOfN(line, 1, 6), func(lines []string) string { return strings.Join(lines, "\n") })
	rapid.Check(t, func(t *rapid.T) {
		var forwards, backwards causes.Grouper
		var marks [3][]causes.Mark
		for i := range marks {
			s := sortDiff(t, text.Draw(t, "checks"), text.Draw(t, "output"))
			marks[i] = s.Marks()
			if failed := s.Fingerprint() != new(causes.Sorter).Fingerprint(); failed != (len(marks[i]) > 0) {
				t.Fatalf("failed: %t, with the marks %v", failed, marks[i])
			}
			forwards.Add(fmt.Sprint(i), marks[i])
		}
		for i := range slices.Backward(marks[:]) {
			backwards.Add(fmt.Sprint(i), marks[i])
		}
		if a, b := forwards.Causes(), backwards.Causes(); !reflect.DeepEqual(a, b) {
			t.Fatalf("forwards: %v\nbackwards: %v", a, b)
		}
	})
}
