package runner_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/litrun/litrun/runner"
)

func TestAwkwardFoldersAndFiles(t *testing.T) {
	const clean = `# café
# RUN: cat %s "%s" '%s' > %t.a && cat "%t.a" | FileCheck --input-file=- %s
# RUN: test -f %S/a.test && test -d "%T" && ls %t* | count 1
# CHECK-COUNT-3: {{^}}# REQUIRES
# REQUIRES: red
`
	const config = "# café\nfeatures = ['red']\n"
	forms := map[string]func(string) string{
		"clean":      func(s string) string { return s },
		"bom":        func(s string) string { return "\ufeff" + s },
		"crlf":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"no newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"latin-1":    func(s string) string { return strings.ReplaceAll(s, "é", "\xe9") },
	}
	for name, form := range forms {
		for _, folder := range []string{"with space", `it's "quoted"`, "試験 $HOME `x` [a]*;&#%s\\", "тест"} {
			for _, shell := range []string{"internal", "bash"} {
				if _, err := exec.LookPath("FileCheck"); shell == "bash" && (err != nil || name != "clean") {
					continue
				}
				root := filepath.Join(t.TempDir(), folder)
				dir := files{"config.toml": form(config), "a.test": form(clean)}.writeTo(t, root)
				got := run(t, dir, runner.RunOptions{
					Options: runner.Options{Shell: shell, CacheDir: filepath.Join(root, "cache")},
				})
				if got["a.test"].Code != "PASS" {
					t.Errorf("%s in %q on %s: %+v", name, folder, shell, got)
				}
			}
		}
	}
}

func TestUnreadableTextIsNamed(t *testing.T) {
	tests := map[string][2]string{
		"utf16.test": {"\xff\xfeR\x00U\x00N\x00:\x00 \x00:\x00\n\x00", "UTF-16"},
		"cr.test":    {"RUN: true\rRUN: false\r", "lone carriage return"},
		"nbsp.test":  {"RUN: true\nRUN\u00a0: false\n", "nbsp.test:2: a non-breaking space"},
		"deep.test":  {"REQUIRES: " + strings.Repeat("(", 1e6) + "\nRUN: true\n", "nested more than 200 deep"},
		"ifs.test":   {"RUN: " + strings.Repeat("%if x %{", 1e5), "nested more than 200 deep"},
		"huge.test": {"DEFINE: %{a} = " + strings.Repeat("x", 5000) + "\nRUN: echo " + strings.Repeat("%{a}", 5000),
			"longer than 1 MiB"},
	}
	suite := files{"config.toml": "name = 'x'"}
	for name, test := range tests {
		suite[name] = test[0]
	}
	got := run(t, suite.write(t), runner.RunOptions{})
	for name, test := range tests {
		if r := got[name]; r.Code != "UNRESOLVED" || !strings.Contains(r.Output, test[1]) || len(r.Output) > 2000 {
			t.Errorf("%s: got %s, want UNRESOLVED with %q in a short message:\n%.300s", name, r.Code, test[1], r.Output)
		}
	}
}
