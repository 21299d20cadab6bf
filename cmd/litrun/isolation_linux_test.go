package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func expectOutput(t *testing.T, cmd *exec.Cmd, wanted ...string) string {
	t.Helper()
	out, _ := cmd.CombinedOutput()
	for _, want := range wanted {
		if !strings.Contains(string(out), want) {
			t.Errorf("want %q in:\n%.3000s", want, out)
		}
	}
	return string(out)
}

func TestQuitAndKillLeaveNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGQUIT, syscall.SIGKILL} {
		cmd := litrunIn(t, map[string]string{"a.test": "RUN: sh -c 'sleep 0.2'\n" + sleeper})
		temp := t.TempDir()
		cmd.Env = append(os.Environ(), "TMPDIR="+temp)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the test sleeps", func() bool { return read(cmd, "pids") != "" })
		if errors.Join(cmd.Process.Signal(signal), cmd.Wait()) == nil {
			t.Errorf("after %v the status is 0", signal)
		}
		expectNoneLeft(t, cmd)
		eventually(t, "the temporary folder is gone", func() bool {
			entries, err := os.ReadDir(temp)
			return err == nil && len(entries) == 0
		})
	}
}

func TestRunsAtOnceHaveTheirOwnTemporaryFiles(t *testing.T) {
	// Each run writes %t, and reads it only after the other has written too.
	first := litrunIn(t, map[string]string{"a.test": "RUN: tool > %t\n" +
		"RUN: sh -c 'echo >> %pids; until [ $(wc -l < %pids) = 2 ]; do sleep 0.01; done'\n" +
		"RUN: count 1 < %t\n"}, "--timeout=60", "--tool", "tool=true")
	second := exec.CommandContext(t.Context(), first.Path, append(first.Args[1:], "--tool", "tool=pwd")...)
	second.Dir = first.Dir
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the first run waits", func() bool { return read(first, "pids") != "" })
	expectOutput(t, second, "PASS: gate :: a.test")
	if first.Wait() == nil {
		t.Error("the first run has passed on the second's file")
	}
}

func TestRunawayOutputCostsOneTest(t *testing.T) {
	cmd := litrunIn(t, map[string]string{
		"not.test":   "RUN: not FileCheck %s < /dev/zero\nCHECK: x\n",
		"xfail.test": "RUN: diff %s /dev/zero\nXFAIL: *\n",
		"ok.test":    "RUN: true\n",
	}, "-j1")
	expectOutput(t, cmd, "UNRESOLVED: gate :: not.test", "UNRESOLVED: gate :: xfail.test", "PASS: gate :: ok.test",
		"more than 512 MiB")
}

func TestLackOfDescriptorsGivesNoVerdict(t *testing.T) {
	tests := map[string]string{}
	for i := range 60 {
		tests[fmt.Sprint(i, ".test")] = "RUN: sleep 0.2\nRUN: cat %s\nXFAIL: *\n"
	}
	cmd := litrunIn(t, tests, "-j60")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -n 40; exec "$@"`, "sh"}, cmd.Args...)
	if out := expectOutput(t, cmd, "too many open files"); strings.Contains(out, "XFAIL:") {
		t.Errorf("a test has failed as expected:\n%s", out)
	}
}

func TestStandardStreamsAreTheTests(t *testing.T) {
	cmd := litrunIn(t, map[string]string{
		"a.test": "RUN: echo good | FileCheck %s --input-file=/dev/fd/0\n" +
			"RUN: echo good | cat /proc/self/fd/0 2>&1 > /dev/stderr | FileCheck %s\n" +
			"RUN: echo good > /dev/stdout | FileCheck %s\n" +
			"RUN: cat %s > /dev/stderr\nCHECK: good\n",
	})
	if out := expectOutput(t, cmd, "PASS: gate :: a.test"); strings.Contains(out, "good") {
		t.Errorf("the test has written to litrun's own stream:\n%s", out)
	}
}

func TestRunsWithoutAWritableHome(t *testing.T) {
	cmd := litrunIn(t, map[string]string{"a.test": "RUN: echo > %t\n"})
	cmd.Args = cmd.Args[:1]
	home := filepath.Join(cmd.Dir, "a.test") // not even root can make a folder in a file
	cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME=", "TMPDIR="+t.TempDir())
	expectOutput(t, cmd, "PASS: gate :: a.test")
}

func TestBazelFilter(t *testing.T) {
	cmd := litrunIn(t, map[string]string{"a.test": "RUN: true\n", "b.test": "RUN: false\n"}, "--shard=auto")
	cmd.Env = append(os.Environ(), `TESTBRIDGE_TEST_ONLY=a\.test`)
	expectOutput(t, cmd, "PASS: gate :: a.test (1 of 1)")
}

func TestDaemonOutlivesAnObservedRun(t *testing.T) {
	needPrograms(t, "setsid", "timeout")
	const daemon = "until [ -e %S/go ]; do sleep 0.05; done; cat %s > %S/copy"
	cmd := litrunIn(t, map[string]string{
		"a.test": `RUN: sh -c "(setsid timeout 90 sh -c ': > %S/up; ` + daemon + `' >/dev/null 2>&1 &)"` + "\n" +
			"RUN: sh -c 'until [ -e %S/up ]; do sleep 0.01; done'\n",
	}, "--cache", "--timeout=60")
	expectOutput(t, cmd, "PASS: gate :: a.test")
	if err := os.WriteFile(filepath.Join(cmd.Dir, "go"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the daemon has copied a file", func() bool { return read(cmd, "copy") != "" })
}

func TestEmbeddedToolIsObserved(t *testing.T) {
	first := litrunIn(t, map[string]string{
		"a.test": "RUN: llc -mtriple=amdgcn -mcpu=gfx900 -global-isel %S/input -o %t\n",
		"input":  "define void @f() { ret void }",
	}, "--cache", "--tool=llc=embedded", "--timeout=60")
	again := func() *exec.Cmd { return &exec.Cmd{Path: first.Path, Args: first.Args, Dir: first.Dir} }
	expectOutput(t, again(), "PASS: gate :: a.test (1 of 1)")
	expectOutput(t, again(), "(1 of 1, cached)")
	if err := os.WriteFile(filepath.Join(first.Dir, "input"), []byte("nonsense"), 0o666); err != nil {
		t.Fatal(err)
	}
	expectOutput(t, again(), "FAIL: gate :: a.test")
}
