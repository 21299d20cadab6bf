package filecheck

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"checks": "CHECK: add r1\nOTHER: [[X]]\n", "flags": "--check-prefix OTHER '-DX=a b'\n", "input": "add r1\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args, opts, stdin string
		status            int
		want              string
	}{
		{"checks", "", "add r1", 0, ""},
		{"checks -input-file input", "", "", 0, ""},
		{"checks @flags", "", "a b", 0, ""},
		{"checks", "--ignore-case -v --dump-input=never", "ADD R1", 0,
			"checks:1:8: remark: CHECK: expected string found in input"},
		{"checks", "", "x\nadd r2\n",
			1, "           2: add r2 \ncheck:1'0     ~~~~~~~\ncheck:1'1     ?       possible intended match\n"},
		{"checks --diff", "", "add r2\n",
			1, "checks:1: CHECK does not match (output line 1)\n  - add r1\n        ^^\n  + add r2\n        ^^\n"},
		{"checks --diff", "", "add \x1b[2J\n", 1, `+ add \x1b[2J`},
		{"checks --check-prefx=A", "", "", 1, "FileCheck: Did you mean '--check-prefix=A'?"},
		{"checks --allow-empty=2", "", "", 1, "FileCheck: for the --allow-empty option: '2' is invalid"},
		{"checks", "", "", 2, "FileCheck error: '<stdin>' is empty."},
		{"checks --check-prefixes=CHECK,GONE", "", "add r1", 2, "no check strings found with prefix 'GONE:'"},
		{"missing", "", "a", 2, "Could not open check file 'missing': "},
		{"--help", "", "", 0, "--implicit-check-not=PATTERN"},
	} {
		var out strings.Builder
		status := Tool{}.Run(t.Context(), strings.Fields(c.args), dir, []string{"FILECHECK_OPTS=" + c.opts},
			strings.NewReader(c.stdin), &out, &out)
		if status != c.status || !strings.Contains(out.String(), c.want) || c.want == "" && out.Len() > 0 {
			t.Errorf("%s: got status %d and\n%swant %d and\n%s", c.args, status, &out, c.status, c.want)
		}
	}
}

func TestCacheSeesARewrittenFile(t *testing.T) {
	path, tool := filepath.Join(t.TempDir(), "checks"), Tool{Cache: new(Cache)}
	for want, text := range []string{"CHECK: a", "CHECK: b"} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		status := tool.Run(t.Context(), []string{path}, "", nil, strings.NewReader("a"), &out, &out)
		if status != want {
			t.Errorf("%s: got status %d, want %d", text, status, want)
		}
	}
}
