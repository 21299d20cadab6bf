package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/litrun/litrun/runner"
	"github.com/litrun/litrun/runner/internal/observe"
)

func needObserving(t *testing.T) {
	t.Helper()
	if err := observe.Available(); err != nil {
		t.Skip("cannot observe programs:", err)
	}
}

// explained runs a suite with the cache, and returns the results and what was printed.
func explained(t *testing.T, dir, cacheDir string) (map[string]result, string) {
	t.Helper()
	var out strings.Builder
	opts := runner.RunOptions{Cache: true, Explain: true, Options: runner.Options{CacheDir: cacheDir, Stdout: &out}}
	return run(t, dir, opts), out.String()
}

func TestCacheRunsJustTheTestsThatAChangeReaches(t *testing.T) {
	needObserving(t)
	dir := files{
		"config.toml":  "environment.PATH = '%{suite-root}/early:%{suite-root}/bin:${PATH}'",
		"bin/compiler": "#!/bin/sh\n. \"${0%/*}/../include/defs.h\"\n",
		"bin/wrapper":  "#!/bin/sh\nname=inn\nexec ${name}er\n",
		"bin/inner":    "#!/bin/sh\n",
		"bin/shadowed": "#!/bin/sh\n",
		"early/other":  "",

		"include/defs.h": "",
		"listed/a":       "",
		"flags":          "--allow-empty",
		"unread.txt":     "",
		"newer":          "",

		"header.test":   "RUN: compiler",
		"wrapped.test":  "RUN: wrapper > %t",
		"shadowed.test": "RUN: sh -c shadowed",
		"listing.test":  "RUN: ls %S/listed",
		"missing.test":  "RUN: sh -c 'test -e %S/optional || true'",
		"flags.test":    "RUN: true | FileCheck @%S/flags %s\nCHECK-NOT: x",
		"time.test":     "RUN: test %S/newer -nt %S/missing",
		"unread.test":   "RUN: true %S/unread.txt",
		"output.test":   "RUN: rm -rf out && mkdir -p out/sub && echo a > out/sub/a && cat out/sub/a",
	}.write(t)
	cacheDir := t.TempDir()
	explained(t, dir, cacheDir)
	for _, c := range []struct{ path, test, reason string }{
		{"unread.txt", "", "The cache observes"},
		{"include/defs.h", "header.test", "defs.h has changed"},
		{"bin/inner", "wrapped.test", "inner has changed"},
		{"early/shadowed", "shadowed.test", "shadowed has appeared"},
		{"listed/b", "listing.test", "listed have changed"},
		{"optional", "missing.test", "optional has appeared"},
		{"newer", "time.test", "newer has changed"},
		{"flags", "flags.test", "flags has changed"},
	} {
		old, _ := os.ReadFile(filepath.Join(dir, c.path))
		files{c.path: string(old) + "\n"}.writeTo(t, dir)
		results, out := explained(t, dir, cacheDir)
		for name, r := range results {
			if r.Code != "PASS" || r.Cached == (name == c.test) || !strings.Contains(out, c.reason) {
				t.Fatalf("after a change of %s, %s is %+v; want %q in:\n%s", c.path, name, r, c.reason, out)
			}
		}
	}
}

func TestCacheLeavesOutWhatItCannotVouchFor(t *testing.T) {
	needObserving(t)
	if _, err := exec.LookPath("perl"); err != nil {
		t.Skip("needs perl")
	}
	for command, reason := range map[string]string{
		`perl -e 'socket(S, 2, 1, 0)'`:            "it uses the network",
		"not test -e %S/mark && touch %S/mark":    "mark behind",
		"echo a >> %S/log && grep -q a %S/log":    "which it also reads",
		"mv %S/folder %t && mv %t %S/folder":      "it moves the folder",
		"mkfifo %S/fifo && sh -c ': <> %S/fifo' ": "no ordinary file",
	} {
		dir := files{"config.toml": "name = 'x'", "a.test": "RUN: " + command, "log": "", "folder/a": ""}.write(t)
		cacheDir := t.TempDir()
		first, out := explained(t, dir, cacheDir)
		second, _ := explained(t, dir, cacheDir)
		if first["a.test"].Code != "PASS" || second["a.test"].Cached || !strings.Contains(out, reason) {
			t.Errorf("%s: then %+v; want %q in:\n%s", command, second, reason, out)
		}
	}
}

func TestObservingKeepsTheVerdict(t *testing.T) {
	needObserving(t)
	status, err := os.ReadFile("/proc/self/status")
	if err != nil || !strings.Contains(string(status), "Seccomp:\t0") {
		t.Skip("this process has a filter already")
	}
	dir := files{"config.toml": "name = 'x'", "a.test": "RUN: grep -q 'Seccomp:.0' /proc/self/status"}.write(t)
	results, _ := explained(t, dir, t.TempDir())
	expect(t, results, map[string]string{"a.test": "PASS"})
}

func TestCacheFollowsAMovedCheckout(t *testing.T) {
	needObserving(t)
	top, cacheDir := t.TempDir(), t.TempDir()
	old, moved := filepath.Join(top, "old"), filepath.Join(top, "new")
	files{
		".git/HEAD":           "",
		"bin/tool":            "#!/bin/sh\nexec cat \"$1\"\n",
		"bin/fixed":           "#!/bin/sh\nexec cat " + old + "/test/data\n",
		"test/config.toml":    "name = 'x'\ntools = {tool = '../bin/tool', fixed = '../bin/fixed'}",
		"test/data":           "good",
		"test/safe-pipe.test": "RUN: tool %S/data | FileCheck %s\nCHECK: good",
		"test/safe-temp.test": "RUN: tool %S/data > %t && diff %t %S/data",
		"test/prints.test":    "RUN: ls %s | FileCheck %s\nCHECK-NOT: /new/",
		"test/told.test":      "RUN: dirname %S | true",
		"test/fixed.test":     "RUN: fixed",
	}.writeTo(t, old)
	explained(t, filepath.Join(old, "test"), cacheDir)
	if err := os.CopyFS(moved, os.DirFS(old)); err != nil {
		t.Fatal(err)
	}
	results, out := explained(t, filepath.Join(moved, "test"), cacheDir)
	for name, r := range results {
		if r.Cached != strings.HasPrefix(name, "safe") {
			t.Errorf("%s has cached = %v:\n%s", name, r.Cached, out)
		}
	}
}

func TestCacheKeepsPassesOfSeveralToolsAndDropsDamagedOnes(t *testing.T) {
	dir := files{"config.toml": "name = 'x'", "a.test": "RUN: tool"}.write(t)
	cacheDir := t.TempDir()
	isCached := func(tool string) bool {
		opts := runner.Options{CacheDir: cacheDir, Tools: map[string]string{"tool": tool}}
		return run(t, dir, runner.RunOptions{Cache: true, Options: opts})["a.test"].Cached
	}
	if isCached("true") || isCached("pwd") || !isCached("true") || !isCached("pwd") {
		t.Error("the tools' passes are not kept apart")
	}
	stored, _ := filepath.Glob(filepath.Join(cacheDir, "passes", "*-*"))
	for _, path := range stored {
		data, _ := os.ReadFile(path)
		data[len(data)-8] ^= 1
		files{filepath.Base(path): string(data)}.writeTo(t, filepath.Dir(path))
	}
	if isCached("true") || !isCached("true") {
		t.Error("a damaged file is not dropped and made anew")
	}
}
