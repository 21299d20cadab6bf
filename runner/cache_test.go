package runner_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/litrun/litrun/runner"
)

func TestCacheGuessesEachKindOfInput(t *testing.T) {
	if _, err := exec.LookPath("ldd"); err != nil { // no library is changed here
		t.Setenv("PATH", filepath.Join(files{"bin/ldd": "#!/bin/sh\n"}.write(t), "bin")+":"+os.Getenv("PATH"))
	}
	t.Setenv("LITRUN_OBSERVE", "0")
	dir := files{
		"config.toml":       "[environment]\nPATH = '%{suite-root}/bin:${PATH}'\nMODE = '${LITRUN_TEST_MODE}'\n",
		"bin/wrapper":       "#!/bin/sh\nexec inner\n",
		"bin/inner":         "#!/bin/sh\n",
		"text/a.test":       "RUN: true\n",
		"named/a.test":      "RUN: true --flag=%S/data.txt\n",
		"named/data.txt":    "",
		"glob/a.test":       "RUN: true %S/*.txt\n",
		"moved/a.test":      "RUN: cd %S && cat data.txt\n",
		"moved/data.txt":    "",
		"inputs/sub/a.test": "RUN: true\n",
		"inputs/Inputs/d/x": "",
		"program/a.test":    "RUN: wrapper > %t\n",
		"header/a.test":     "RUN: true %s\n#include \"b.h\"\n",
		"header/b.h":        "#include \"c.h\"\n",
		"header/c.h":        "",
		"odd [1]@/a.test":   "RUN: sh -c \"cat '%S'/d[0-9]\"\n",
		"odd [1]@/d1":       "",
		"failing/a.test":    "RUN: false\n",
	}.write(t)
	opts := runner.RunOptions{Cache: true, Options: runner.Options{CacheDir: t.TempDir()}}
	expectRerun := func(change, want string) {
		t.Helper()
		for name, r := range run(t, dir, opts) {
			if ran := want == "all" || strings.HasPrefix(name, want+"/") || name == "failing/a.test"; r.Cached == ran {
				t.Errorf("after %s: %s has cached = %v", change, name, r.Cached)
			}
		}
	}
	expectRerun("nothing", "all")
	expectRerun("a first run", "none")
	for path, want := range map[string]string{
		"text/a.test": "text", "named/data.txt": "named", "glob/new.txt": "glob", "moved/data.txt": "moved",
		"inputs/Inputs/d/x": "inputs", "bin/inner": "program", "unrelated.txt": "none",
		"header/c.h": "header", "odd [1]@/d1": "odd [1]@",
	} {
		old, _ := os.ReadFile(filepath.Join(dir, path))
		files{path: string(old) + "\n"}.writeTo(t, dir)
		expectRerun(path, want)
	}
	t.Setenv("LITRUN_TEST_MODE", "other")
	expectRerun("a change of the environment", "all")
}

// A hit does not read the test, so each other way to change its plan has to be seen.
func TestCacheSeesWhatChangesAPlan(t *testing.T) {
	const base = "features = ['f']\n[substitutions]\n'%word' = 'good'\n'%unused' = 'a'\n"
	configure := func(old, changed string) func(string, *runner.RunOptions) {
		return func(dir string, _ *runner.RunOptions) {
			files{"config.toml": strings.Replace(base, old, changed, 1)}.writeTo(t, dir)
		}
	}
	for name, c := range map[string]struct {
		change func(dir string, opts *runner.RunOptions)
		code   string
		cached bool
	}{
		"nothing":                {configure("", ""), "PASS", true},
		"an unused substitution": {configure("'a'", "'b'"), "PASS", true},
		"a substitution":         {configure("good", "bad"), "FAIL", false},
		"a feature":              {configure("'f'", "'g'"), "UNSUPPORTED", false},
		"--xfail": {
			func(_ string, o *runner.RunOptions) { o.XFail = []string{"a.test"} }, "XPASS", false,
		},
		"--timeout": {func(_ string, o *runner.RunOptions) { o.Timeout = time.Hour }, "PASS", false},
		"--tool": {
			func(_ string, o *runner.RunOptions) { o.Tools = map[string]string{"FileCheck": "false"} }, "FAIL", false,
		},
	} {
		dir := files{
			"config.toml": base, "a.test": "REQUIRES: f\nRUN: echo %word | FileCheck %s\nCHECK: good\n",
		}.write(t)
		opts := runner.RunOptions{Cache: true, Options: runner.Options{CacheDir: t.TempDir()}}
		run(t, dir, opts)
		c.change(dir, &opts)
		if r := run(t, dir, opts)["a.test"]; r.Code != c.code || r.Cached != c.cached {
			t.Errorf("after changing %s: got %s with cached = %t", name, r.Code, r.Cached)
		}
	}
}

func TestCacheSeesWhereARealPathLeads(t *testing.T) {
	dir := files{"config.toml": "name = 'x'", "a.test": "RUN: echo %{T:real} | FileCheck %s\nCHECK: Output\n"}.write(t)
	opts := runner.RunOptions{Cache: true, Options: runner.Options{CacheDir: t.TempDir()}}
	expect(t, run(t, dir, opts), map[string]string{"a.test": "PASS"})
	outputs, _ := filepath.Glob(filepath.Join(opts.CacheDir, "*", "work", "Output"))
	if len(outputs) != 1 {
		t.Fatalf("the folders for %%t are %q", outputs)
	}
	if err := errors.Join(os.RemoveAll(outputs[0]), os.Symlink(t.TempDir(), outputs[0])); err != nil {
		t.Fatal(err)
	}
	expect(t, run(t, dir, opts), map[string]string{"a.test": "FAIL"})
}

func TestCacheSeesSharedLibraries(t *testing.T) {
	for _, observe := range []string{"0", "1"} {
		t.Setenv("LITRUN_OBSERVE", observe)
		replaceSharedLibrary(t)
	}
}

func replaceSharedLibrary(t *testing.T) {
	for _, tool := range []string{"cc", "ldd"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("needs", tool)
		}
	}
	build := files{
		"main.c": "int f(void); int main(void) { return f(); }", "f.c": "int f(void) { return STATUS; }",
	}.write(t)
	cc := func(args string) {
		cmd := exec.Command("cc", strings.Fields(args)...)
		cmd.Dir = build
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("cc %s: %v\n%s", args, err, out)
		}
	}
	cc("-shared -fPIC -DSTATUS=0 f.c -o libf.so")
	cc("main.c -L. -lf -Wl,-rpath,$ORIGIN -o stub")
	dir := files{"config.toml": "name = 'x'", "a.test": "RUN: llc\n"}.write(t)
	opts := runner.RunOptions{
		Cache:   true,
		Options: runner.Options{CacheDir: t.TempDir(), Tools: map[string]string{"llc": filepath.Join(build, "stub")}},
	}
	run(t, dir, opts)
	if !run(t, dir, opts)["a.test"].Cached {
		t.Fatal("the second run is not cached")
	}
	cc("-shared -fPIC -DSTATUS=1 f.c -o libf.so")
	expect(t, run(t, dir, opts), map[string]string{"a.test": "FAIL"})
}
