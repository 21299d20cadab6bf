package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// staleTests returns tests whose checks, once written, are far longer than the tests are now.
func staleTests(n int) map[string]string {
	tests := map[string]string{}
	for i := range n {
		tests[fmt.Sprint(i, ".test")] = "# RUN: awk 'BEGIN { while (n < 3000) print ++n }' | FileCheck %s\n"
	}
	return tests
}

const lastCheck = "# CHECK-NEXT: 3000\n"

func TestUpdateThatCannotWriteLeavesTheOldFile(t *testing.T) {
	tests := staleTests(1)
	cmd := litrunIn(t, tests, "update", "0.test")
	// A limit on the size of files fails a write halfway, as a full disk does.
	limited := exec.CommandContext(t.Context(), "sh",
		append([]string{"-c", `trap '' XFSZ; ulimit -f 8 && exec "$@"`, "sh"}, cmd.Args...)...)
	limited.Dir = cmd.Dir
	out, _ := limited.CombinedOutput()
	if limited.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "file too large") ||
		read(cmd, "0.test") != tests["0.test"] {
		t.Errorf("got %v, the text %.80q and:\n%s", limited.ProcessState, read(cmd, "0.test"), out)
	}
	if left, _ := filepath.Glob(filepath.Join(cmd.Dir, ".litrun-*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestKilledUpdateLeavesEachFileOldOrNew(t *testing.T) {
	const count = 200
	tests := staleTests(count)
	cmd := litrunIn(t, tests, "update", "-j8", "--force")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "a file is written", func() bool { return read(cmd, "0.test") != tests["0.test"] })
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // it reports the kill
	for i := range count {
		name := fmt.Sprint(i, ".test")
		if text := read(cmd, name); text != tests[name] && !strings.HasSuffix(text, lastCheck) {
			t.Errorf("%s is neither old nor new: it has %d bytes", name, len(text))
		}
	}
}
