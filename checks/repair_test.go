package checks_test

import (
	"strings"
	"testing"

	"github.com/litrun/litrun/checks"
)

func repair(t *testing.T, text string, opts checks.Options, outputs ...string) (*checks.Update, error) {
	var runs []checks.Run
	for i, output := range outputs {
		runs = append(runs, checks.Run{Line: i + 1, Options: opts, Output: output})
	}
	return checks.NewSource("t", text).Repair(t.Context(), runs)
}

func TestRepair(t *testing.T) {
	for name, c := range map[string]struct {
		text, output, want string
		opts               checks.Options
	}{
		"blanks, regexes and variables stay": {
			text:   "\ufeff  ; CHECK:\tv_add_f32   [[R:v[0-9]+]],\t{{.*}}  \r\n; CHECK-NEXT: store  [[R]], 4\r\n",
			output: "v_plus_f32 v1, v2\nstore v1, 8\n",
			want:   "\ufeff  ; CHECK:\tv_plus_f32   [[R:v[0-9]+]],\t{{.*}}  \r\n; CHECK-NEXT: store  [[R]], 8\r\n",
		},
		"a part of a mnemonic": {
			text: "CHECK: v_mov_b32\nCHECK: s_load_dword{{x[24]}} s0", output: "v_move_b32_e32 v0\ns_read_dwordx2 s0\n",
			want: "CHECK: v_move_b32\nCHECK: s_read_dword{{x[24]}} s0",
		},
		"a word comes": {
			text: "CHECK: add i32 %a, %b", output: "%c = add nsw i32 %a, %b\n", want: "CHECK: add nsw i32 %a, %b",
		},
		"a word goes": {
			text: "CHECK: add nsw i32 %a", output: "%c = add i32 %a, %b\n", want: "CHECK: add i32 %a",
		},
		"a shorter word is told where to stop": {
			text: "CHECK: size 10", output: "size 1\n", want: "CHECK: size 1{{$}}",
		},
		"a rename elsewhere settles a doubt": {
			text:   "CHECK-LABEL: f:\nCHECK: v_add_f32\nCHECK-LABEL: g:\nCHECK: v_add_f32 v7, 2.0",
			output: "f:\nv_mul_f32 v0\nv_sum_f32 v0\ng:\nv_sum_f32 v7, 2.0\n",
			want:   "CHECK-LABEL: f:\nCHECK: v_sum_f32\nCHECK-LABEL: g:\nCHECK: v_sum_f32 v7, 2.0",
		},
		"a DAG": {
			text: "CHECK-DAG: store v1, 8\nCHECK-DAG: store v1, 4", output: "store v1, 12\nstore v1, 8\n",
			want: "CHECK-DAG: store v1, 8\nCHECK-DAG: store v1, 12",
		},
		"a signature": {
			text: "CHECK-LABEL: define i32 @f(i32 %x)", output: "define i32 @f(i32 noundef %x) {\n",
			want: "CHECK-LABEL: define i32 @f(i32 noundef %x)",
		},
		"whole lines": {
			text: "CHECK: load a, b", output: "load a, b, c\n", want: "CHECK: load a, b, c",
			opts: checks.Options{MatchFullLines: true},
		},
		"any case": {
			text: "CHECK: LOAD a, 1", output: "Load A, Z\n", want: "CHECK: LOAD a, Z",
			opts: checks.Options{IgnoreCase: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := repair(t, c.text, c.opts, c.output)
			if err != nil || got.Text != c.want {
				t.Errorf("got %+v, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

// In the outputs, "|" parts those of two RUN lines.
func TestRepairRefuses(t *testing.T) {
	for reason, c := range map[string]struct{ text, outputs string }{
		`"spill", which it forbids`:            {"CHECK: a\nCHECK-NOT: spill", "a\nspill\n"},
		"RUN line 2 shares it, and passes":     {"CHECK: size 1", "size 2\n|size 1\n"},
		"shares it, and prints something else": {"CHECK: size 1", "size 2\n|size 3\n"},
		"no line of the output":                {"CHECK: s_barrier", "s_branch\ns_endpgm\n"},
		"would accept more than before":        {"CHECK: store v0, v1", "store v0\nend\n"},
		`for "mov v1, 1" or for "mov v0, 2"`:   {"CHECK: mov v0, 1", "mov v0, 2\nmov v1, 1\n"},
		"but elsewhere (line 3)":               {"CHECK: a\nCHECK-NEXT: mov v0, 1", "a\nmov v0, 2\nmov v0, 1\n"},
		"its function is not in the output":    {"CHECK-LABEL: test_one:\ntest_ones", "test_ones:\n"},
		"the number of lines has changed":      {"CHECK-COUNT-2: nop", "nop\nnap\n"},
		"would record what":                    {"CHECK-NOT: v_mul\nCHECK: v_add v0, v1", "v_mul v0, v1\n"},
		"line 1 would take its line": {
			"CHECK: add [[A:v.]], {{v.}}, 10\nCHECK-NEXT: add {{v.}}, [[A]], 20", "add v2, v0, 20\nmul v3, v2, 20\n",
		},
	} {
		got, err := repair(t, c.text, checks.Options{}, strings.Split(c.outputs, "|")...)
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %+v, %v, want %q", got, err, reason)
		}
	}
}

func FuzzRepair(f *testing.F) {
	f.Add("CHECK: v_add [[R:v[0-9]+]], 1\nCHECK-NEXT: store [[R]]\n", "v_sub v1, 2\nstore v1\n")
	f.Add("CHECK-DAG: a b{{.*}}c\nCHECK-SAME: [[#N:]] d\n", "a x c 1 e\n")
	f.Fuzz(func(t *testing.T, text, output string) {
		got, err := repair(t, text, checks.Options{}, output)
		if err == nil && (!match(t, got.Text, output, checks.Options{}).OK() ||
			strings.Count(got.Text, "\n") != strings.Count(text, "\n")) {
			t.Errorf("got\n%s", got.Text)
		}
	})
}
