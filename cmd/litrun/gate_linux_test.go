package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// litrunIn returns a command for litrun in a new suite that holds the tests.
func litrunIn(t *testing.T, tests map[string]string, args ...string) *exec.Cmd {
	dir := t.TempDir()
	tests["config.toml"] = "name = 'gate'\n[substitutions]\n'%pids' = '%S/pids'\n"
	for name, text := range tests {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "litrun", append(args, "--cache-dir", filepath.Join(dir, ".cache"))...)
	cmd.Dir = dir
	return cmd
}

func read(cmd *exec.Cmd, name string) string {
	data, _ := os.ReadFile(filepath.Join(cmd.Dir, name))
	return string(data)
}

// eventually waits well short of the ten minutes that the tests' processes would live.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func expectNoneLeft(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	pids := strings.Fields(read(cmd, "pids"))
	if len(pids) == 0 {
		t.Error("the test recorded no process")
	}
	for _, pid := range pids {
		eventually(t, "process "+pid+" is gone", func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

const sleeper = "RUN: sh -c 'sleep 600 & echo $! $$ >> %pids; wait'\n"

func TestSignalLeavesNoChildAndAPartialReport(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		cmd := litrunIn(t, map[string]string{"a.test": "RUN: true\n", "b.test": sleeper, "c.test": "RUN: true\n"},
			"-j1", "-o", "r.json", "--xunit-xml-output", "r.xml")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the test sleeps", func() bool { return read(cmd, "pids") != "" })
		if err := errors.Join(cmd.Process.Signal(signal), cmd.Wait()); cmd.ProcessState.ExitCode() != 128+int(signal) {
			t.Errorf("after %v: %v", signal, err)
		}
		expectNoneLeft(t, cmd)
		report := strings.Join(strings.Fields(read(cmd, "r.json")), " ")
		if !strings.Contains(report, `a.test", "code": "PASS"`) ||
			!strings.Contains(report, `"skipped": [ "gate :: b.test", "gate :: c.test" ]`) ||
			!strings.Contains(read(cmd, "r.xml"), `skipped="2"`) {
			t.Errorf("after %v the reports are:\n%s\n%s", signal, report, read(cmd, "r.xml"))
		}
	}
}

func TestClosedOutputEndsTheRun(t *testing.T) {
	cmd := litrunIn(t, map[string]string{"a.test": sleeper})
	out, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	_, err = bufio.NewReader(out).ReadString('\n')
	eventually(t, "the test sleeps", func() bool { return read(cmd, "pids") != "" })
	if err = errors.Join(err, out.Close()); err != nil {
		t.Fatal(err)
	}
	expectNoneLeft(t, cmd)
	if cmd.Wait() == nil {
		t.Error("the status is 0")
	}
}

func needPrograms(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip("needs", name)
		}
	}
}

func TestTimeoutEndsEveryProcess(t *testing.T) {
	needPrograms(t, "setsid")
	cmd := litrunIn(t, map[string]string{
		"held.test":    "RUN: sh -c 'sleep 601 & echo $! >> %pids'\n",
		"orphan.test":  "RUN: sh -c '(sleep 602 >/dev/null 2>&1 & echo $! >> %pids); sleep 600'\n",
		"session.test": "RUN: sh -c 'setsid sleep 603 & echo $! >> %pids; wait'\n",
		"leak.test":    "RUN: sh -c 'sleep 604 >/dev/null 2>&1 & echo $! >> %pids'\nRUN: sleep 0.2\n",
	}, "--timeout=2", "-j4")
	out, _ := cmd.Output()
	for _, want := range []string{
		"Timed Out: 3", "PASS: gate :: leak.test", "sleep 601 (pid", "sleep 602 (pid", "sleep 603 (pid",
		"sleep 604 (pid",
	} {
		if !strings.Contains(string(out), want) {
			t.Errorf("want %q in:\n%s", want, out)
		}
	}
	expectNoneLeft(t, cmd)
}

func TestHugeOutputTakesLittleMemory(t *testing.T) {
	cmd := litrunIn(t, map[string]string{
		"printed.test": "RUN: head -c 1000000000 /dev/zero\nRUN: false\n",
		"piped.test":   "RUN: head -c 1000000000 /dev/zero | cat | count 0\n",
	}, "-v", "-o", "r.json")
	out, _ := cmd.Output()
	if !strings.Contains(string(out), "PASS: gate :: piped.test") || !strings.Contains(string(out), "bytes left out") {
		t.Errorf("the output is:\n%.500s", out)
	}
	if kilobytes := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; kilobytes > 200_000 {
		t.Errorf("the run took %d MB", kilobytes/1000)
	}
}

func TestRunsAtOnceKeepTheStateWhole(t *testing.T) {
	tests := map[string]string{}
	for i := range 300 {
		tests[fmt.Sprint(i, ".test")] = "RUN: :\n"
	}
	first := litrunIn(t, tests, "--cache")
	again := func() *exec.Cmd { return &exec.Cmd{Path: first.Path, Args: first.Args, Dir: first.Dir} }
	runs := []*exec.Cmd{again(), again(), again(), again()}
	for _, step := range []func(*exec.Cmd) error{(*exec.Cmd).Start, (*exec.Cmd).Wait} {
		for _, cmd := range runs {
			if err := step(cmd); err != nil {
				t.Fatal(err)
			}
		}
	}
	if out, _ := again().Output(); !strings.Contains(string(out), "Results from the cache: 300") {
		t.Errorf("results are lost:\n%s", out[max(0, len(out)-300):])
	}
	times, _ := filepath.Glob(filepath.Join(first.Dir, ".cache", "*", "times.txt"))
	if data, err := os.ReadFile(strings.Join(times, "")); err != nil || strings.Count(string(data), ".test\n") != 300 {
		t.Errorf("the times are not whole: %v\n%s", err, data)
	}
}
