package filecheck

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkBesideReference runs litrun and LLVM's FileCheck as whole processes, in turn. It reports how many times
// less processor time litrun takes, which unlike the clock does not depend on what else the machine is doing.
func BenchmarkBesideReference(b *testing.B) {
	reference(b, "FileCheck", "22")
	litrun := filepath.Join(b.TempDir(), "litrun")
	if out, err := exec.Command("go", "build", "-o", litrun, "../../cmd/litrun").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	run := func(name string, status int, build func(*testing.B) trial) {
		b.Run(name, func(b *testing.B) { race(b, litrun, build(b), status) })
	}
	run("dag", 0, func(*testing.B) trial {
		var checks, input strings.Builder
		for i := range 4000 {
			fmt.Fprintf(&checks, "CHECK-DAG: op {{.*}}v%d end\n", i)
			fmt.Fprintf(&input, "op x, v%d end\n", 3999-i)
		}
		return trial{checks: checks.String(), input: input.String()}
	})
	run("regex-200MB", 0, func(*testing.B) trial {
		return trial{
			checks: "CHECK: {{[a-z]+ r[0-9]+, done}}\n",
			input:  strings.Repeat("add r1, r2, r3, r45\n", 10<<20) + "mov r1, done\n",
		}
	})
	run("mismatch-on-5MB-line", mismatch, func(*testing.B) trial {
		return trial{checks: "CHECK: needle\n", input: strings.Repeat("hay, ", 1<<20)}
	})
	paths, sizes := corpusFiles(b, "*.mir")
	slices.SortFunc(paths, func(x, y string) int { return cmp.Compare(sizes[y], sizes[x]) })
	for _, path := range paths[:5] {
		run(filepath.Base(path), 0, func(b *testing.B) trial {
			reference(b, "llc", "21")
			c, ok := corpusTrial(path)
			if !ok {
				b.Fatal("no plain RUN line")
			}
			return c
		})
	}
}

func race(b *testing.B, litrun string, c trial, status int) {
	dir := b.TempDir()
	for name, text := range map[string]string{"checks": c.checks, "input": c.input} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	spend := func(command ...string) time.Duration {
		cmd := exec.Command(command[0], slices.Concat(command[1:], c.args, []string{"checks", "--input-file=input"})...)
		cmd.Dir = dir
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
			b.Fatalf("%s: %v, want status %d", command[0], err, status)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	var ours, theirs time.Duration
	for b.Loop() {
		ours += spend(litrun, "filecheck")
		theirs += spend("FileCheck")
	}
	b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
	b.ReportMetric(float64(theirs)/float64(ours), "times-faster")
}
