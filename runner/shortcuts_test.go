package runner_test

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/litrun/litrun/runner"
)

func TestIndependentLinesRunAtOnce(t *testing.T) {
	dir := files{
		"config.toml": "tools.meet = 'embedded'",
		"a.test": "RUN: meet one %s | FileCheck %s --check-prefix=ONE\n" +
			"RUN: meet two %s | FileCheck %s --check-prefix=TWO\n" +
			"ONE: one\nTWO: other\n",
	}.write(t)
	var both sync.WaitGroup
	both.Add(2)
	meet := func(_ context.Context, args []string, _ string, _ []string, _ io.Reader, out, _ io.Writer) int {
		both.Done()
		both.Wait()
		fmt.Fprintln(out, args[0])
		return 0
	}
	opts := runner.Options{Workers: 2, Timeout: time.Minute, Embedded: map[string]runner.Tool{"meet": meet}}
	r := run(t, dir, runner.RunOptions{Options: opts})["a.test"]
	first, second := strings.Index(r.Output, "at line 1"), strings.Index(r.Output, "at line 2")
	if r.Code != "FAIL" || first < 0 || second < first {
		t.Errorf("got %s:\n%s", r.Code, r.Output)
	}
}

// The second line keeps one worker until all have started, so the other takes the rest one by one.
func TestLongLinesStartFirst(t *testing.T) {
	test := "CHECK: done\n"
	for _, name := range []string{"first", "blocker", "short", "long"} {
		test += "RUN: work " + name + " %s | FileCheck %s\n"
	}
	dir, cacheDir := files{"config.toml": "tools.work = 'embedded'", "a.test": test}.write(t), t.TempDir()
	order := func(longTakes time.Duration) (names []string) {
		started := make(chan string, 4)
		var all sync.WaitGroup
		all.Add(4)
		work := func(_ context.Context, args []string, _ string, _ []string, _ io.Reader, out, _ io.Writer) int {
			started <- args[0]
			all.Done()
			switch args[0] {
			case "blocker":
				all.Wait()
			case "long":
				time.Sleep(longTakes)
			}
			fmt.Fprintln(out, "done")
			return 0
		}
		opts := runner.Options{Workers: 2, CacheDir: cacheDir, Embedded: map[string]runner.Tool{"work": work}}
		expect(t, run(t, dir, runner.RunOptions{Options: opts}), map[string]string{"a.test": "PASS"})
		for len(started) > 0 {
			if name := <-started; name == "short" || name == "long" {
				names = append(names, name)
			}
		}
		return names
	}
	if got := order(300 * time.Millisecond); !slices.Equal(got, []string{"short", "long"}) {
		t.Errorf("without times, the lines start as %q", got)
	}
	if got := order(0); !slices.Equal(got, []string{"long", "short"}) {
		t.Errorf("with times, the lines start as %q", got)
	}
}

func TestLinesThatMayDependOnEachOtherRunInOrder(t *testing.T) {
	dir := files{
		"config.toml": "tools.tool = './tool'",
		"tool": "#!/bin/sh\ncase $1 in\n" +
			"--stats-file=*) sleep 0.3; echo good > stats; echo good;;\n*) cat stats;;\nesac\n",
		"a.test": "RUN: tool --stats-file=stats %s | FileCheck %s\nRUN: tool %s | FileCheck %s\nCHECK: good\n",
	}.write(t)
	expect(t, run(t, dir, runner.RunOptions{Options: runner.Options{Workers: 4}}), map[string]string{"a.test": "PASS"})
}

// Each line gives bash's verdict, whether or not it is run by bash.
func TestBashSuitesGiveBashsVerdicts(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	plain := []string{
		"echo a | grep -q a", "echo a | grep -q b", "seq 1000000 | head -n 1", "cat < missing",
		"echo 'a  b' | grep 'a  b'",
		"cat -n %s | grep -q 1", "diff -q %s %s", "echo a 2>&1 > %t && grep a %t", "rm -v missing", "printenv PWD",
		`echo 'a\nb' | grep -c . | grep 1`, "echo a '' b | grep 'a  b'",
	}
	others := []string{
		"no-such-program || echo", "echo {a,b} | grep 'a b'", "echo ~ | grep -v '~'", "echo a #b | false",
		"A=1 printenv A",
		`echo \a | grep -x a`, "echo -e 'a\\nb' | grep -x b", "echo '2'>%t && grep 2 %t", "cat < missing || echo",
		`echo "$PWD" | grep /`, "cd missing", "echo a >&2", "no-such-program",
	}
	suite := files{"config.toml": "shell = 'bash'"}
	for i, line := range append(plain, others...) {
		suite[fmt.Sprint(i, ".test")] = "RUN: " + line
		suite[fmt.Sprint(i, "-bash.test")] = "RUN: : $HOME\nRUN: " + line
	}
	results := run(t, suite.write(t), runner.RunOptions{})
	for i, line := range append(plain, others...) {
		got, want := results[fmt.Sprint(i, ".test")], results[fmt.Sprint(i, "-bash.test")]
		if got.Code != want.Code {
			t.Errorf("%s: got %s, and bash gives %s", line, got.Code, want.Code)
		}
		if i < len(plain) && strings.Contains(got.Output, "executed command: bash") {
			t.Errorf("%s has needed bash:\n%s", line, got.Output)
		}
	}
}

func TestATestIsTheInputOfEachLineThatAsks(t *testing.T) {
	dir := files{
		"config.toml": "tools.llc = 'embedded'",
		"a.test":      strings.Repeat("RUN: llc < %s | FileCheck %s\n", 2) + "CHECK: {{^}}last\nlast\n",
	}.write(t)
	cat := func(_ context.Context, _ []string, _ string, _ []string, in io.Reader, out, _ io.Writer) int {
		if _, err := io.Copy(out, in); err != nil {
			return 1
		}
		return 0
	}
	opts := runner.Options{Embedded: map[string]runner.Tool{"llc": cat}}
	expect(t, run(t, dir, runner.RunOptions{Options: opts}), map[string]string{"a.test": "PASS"})
}

// A test's text is read once, unless a command may change it.
func TestATestThatRewritesItself(t *testing.T) {
	dir := files{
		"config.toml":   "name = 'own'",
		"redirect.test": "RUN: echo 'CHECK: new' > %s\nRUN: echo new | FileCheck %s\nCHECK: old\n",
		"program.test":  "RUN: sh %S/edit %s\nRUN: echo new | FileCheck %s\nCHECK: old\n",
		"link.test":     "RUN: ln -s %s %t\nRUN: echo 'CHECK: new' > %t\nRUN: echo new | FileCheck %s\nCHECK: old\n",
		"edit":          "echo 'CHECK: new' > $1\n",
	}.write(t)
	expect(t, run(t, dir, runner.RunOptions{}),
		map[string]string{"redirect.test": "PASS", "program.test": "PASS", "link.test": "PASS"})
}
