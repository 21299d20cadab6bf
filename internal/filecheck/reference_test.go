package filecheck

import (
	"bytes"
	"context"
	goflag "flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	trials   = goflag.Int("trials", 300, "how many cases each differential test runs")
	seed     = goflag.Uint64("seed", 1, "seed of the differential tests")
	messages = goflag.Bool("messages", false, "compare the diagnostics too, not only the exit status")
)

var corpus = filepath.Join(os.Getenv("CORPUS"), "GlobalISel")

// reference returns the path of LLVM's tool, and skips the test if it is missing or of another version.
func reference(tb testing.TB, name, version string) string {
	tb.Helper()
	out, err := exec.Command(name, "--version").Output()
	if err != nil || !bytes.Contains(out, []byte("LLVM version "+version)) || bytes.Contains(out, []byte("litrun")) {
		tb.Skipf("needs %s %s on PATH", name, version)
	}
	return name
}

// compare runs a trial on both tools, and returns the reference's status.
func compare(t *testing.T, dir string, c trial) int {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "checks"), []byte(c.checks), 0o644); err != nil {
		t.Fatal(err)
	}
	args := slices.Concat(c.args, []string{"checks"})
	// Some back-references keep the reference busy for ever.
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "FileCheck", args...)
	var want, got strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, []string{"LLVM_DISABLE_SYMBOLIZATION=1"},
		strings.NewReader(c.input), &want
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	explained := false
	tool := Tool{Explain: func(f *Failure) { explained = len(f.Hunks) > 0 }}
	status := tool.Run(t.Context(), args, dir, nil, strings.NewReader(c.input), &got, &got)
	wantStatus := cmd.ProcessState.ExitCode()
	if wantStatus < 0 { // it crashed or hung
		return wantStatus
	}
	if status != wantStatus || *messages && got.String() != want.String() {
		t.Errorf("FileCheck %q\nchecks: %.2000q\ninput: %.2000q\nstatus %d:\n%.3000s\nwant status %d:\n%.3000s", c.args,
			c.checks, c.input, status, &got, wantStatus, &want)
	}
	if status == mismatch && !explained && !strings.Contains(got.String(), "missing closing") {
		t.Errorf("no diff for %.2000q on %.2000q", c.checks, c.input)
	}
	return wantStatus
}

func wantBothVerdicts(t *testing.T, statuses map[int]int) {
	t.Helper()
	t.Logf("cases by exit status: %v", statuses)
	if statuses[0] < *trials/20 || statuses[mismatch] < *trials/20 {
		t.Error("the cases are too one-sided to show anything")
	}
}

func TestGeneratedAgainstReference(t *testing.T) {
	reference(t, "FileCheck", "22")
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	dir := t.TempDir()
	statuses := map[int]int{}
	for range *trials {
		statuses[compare(t, dir, g.trial())]++
	}
	wantBothVerdicts(t, statuses)
}

var simpleRun = regexp.MustCompile(`(?m)^[;#] RUN: llc ([^|\\\n"'%]*)%s([^|\\\n"'%>]*)\| FileCheck ([^|\\\n"']*)$`)

// corpusTrial runs the first plain "llc | FileCheck" line of a test, and returns what FileCheck gets.
func corpusTrial(path string) (trial, bool) {
	text, _ := os.ReadFile(path)
	m := simpleRun.FindSubmatch(text)
	if m == nil {
		return trial{}, false
	}
	args := strings.Fields(strings.ReplaceAll(string(m[1]), "<", "") + string(m[2]))
	if !slices.ContainsFunc(args, func(arg string) bool { return arg == "-o" || strings.HasPrefix(arg, "-o=") }) {
		args = append(args, "-o", "-")
	}
	out, err := exec.Command("llc", append(args, path)...).Output()
	return trial{string(text), string(out), strings.Fields(strings.ReplaceAll(string(m[3]), "%s", ""))}, err == nil
}

// corpusFiles returns the corpus's tests that match a glob, and their sizes.
func corpusFiles(tb testing.TB, glob string) ([]string, map[string]int64) {
	tb.Helper()
	paths, _ := filepath.Glob(filepath.Join(corpus, glob))
	if len(paths) == 0 {
		tb.Skip("needs LLVM's tests in " + corpus)
	}
	sizes := map[string]int64{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			sizes[path] = info.Size()
		}
	}
	return paths, sizes
}

func TestMutatedCorpusAgainstReference(t *testing.T) {
	reference(t, "FileCheck", "22")
	reference(t, "llc", "21")
	paths, sizes := corpusFiles(t, "*.*")
	g := generator{rand.New(rand.NewPCG(*seed, 1))}
	dir := t.TempDir()
	statuses := map[int]int{}
	for done := 0; done < *trials; {
		path := paths[g.IntN(len(paths))]
		if sizes[path] > 60_000 {
			continue
		}
		c, ok := corpusTrial(path)
		for i, output := 0, c.input; ok && i < 25; i++ {
			c.input = g.mutate(output)
			statuses[compare(t, dir, c)]++
			done++
		}
	}
	wantBothVerdicts(t, statuses)
}
