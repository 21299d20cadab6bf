package runner_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/litrun/litrun/runner"
)

// spelledOut compiles each "define void @name()" to the instruction that follows it in a comment.
func spelledOut(_ context.Context, args []string, dir string, _ []string, stdin io.Reader,
	stdout, stderr io.Writer) int {
	if args[0] == "-broken" {
		fmt.Fprintln(stderr, "llc: error: out of order")
		return 1
	}
	input, _ := io.ReadAll(stdin)
	for line := range strings.Lines(string(input)) {
		if rest, ok := strings.CutPrefix(line, "define void @"); ok {
			name, instruction, _ := strings.Cut(rest, "() { ; ")
			fmt.Fprintf(stdout, "\t.type\t%s,@function\n%[1]s:\n\t%s.Lfunc_end0:\n", name, instruction)
		}
	}
	return 0
}

// byInstruction takes the outcome of each function from the instruction that spelledOut prints.
func byInstruction(_ context.Context, args []string, _, output []byte) (all []runner.Verdict, _ error) {
	switch args[0] {
	case "-panic":
		panic("lost")
	case "-foreign":
		return nil, nil
	case "-broken":
		return nil, errors.New("no output")
	}
	for _, f := range strings.Split(string(output), ".type\t")[1:] {
		lines := strings.Split(f, "\n")
		all = append(all, runner.Verdict{
			Function: strings.TrimSuffix(lines[1], ":"), Outcome: strings.TrimSpace(lines[2]), Before: "1", After: "2",
		})
	}
	return all, nil
}

func judged(t *testing.T, tests files) (runner.Options, *strings.Builder) {
	tests["config.toml"] = "[tools]\nllc = 'embedded'\n"
	out := new(strings.Builder)
	return runner.Options{
		Paths: []string{tests.write(t)}, CacheDir: t.TempDir(), Stdout: out, Stderr: out,
		Embedded: map[string]runner.Tool{"llc": spelledOut}, Judge: byInstruction,
	}, out
}

func source(flag string, outcomes ...string) string {
	text := "; RUN: llc " + flag + " -mtriple=amdgcn < %s | FileCheck %s\n"
	for i, outcome := range outcomes {
		text += fmt.Sprintf("define void @f%d() { ; %s\n  ret void\n}\n", i, outcome)
	}
	return text
}

func TestVerifyCountsEveryFunction(t *testing.T) {
	opts, out := judged(t, files{
		"a.ll": source("-O2", "agrees", "differs", "not checked"), "broken.ll": source("-broken", "agrees", "agrees"),
		"foreign.ll": source("-foreign", "differs"), "panic.ll": source("-panic", "agrees"),
		"negated.ll": strings.Replace(source("-O2", "differs"), "llc", "not llc", 1),
	})
	got, err := runner.Verify(t.Context(), runner.VerifyOptions{Options: opts, Verbose: true})
	if want := (runner.VerifySummary{Agrees: 1, Differs: 1, NotChecked: 4}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for _, want := range []string{
		"a.ll:1: @f1 differs\n", "command: litrun llc -O2 -mtriple=amdgcn <",
		"broken.ll:1: @f1 is not checked: llc: error: out of order",
		"panic.ll:1: @f0 is not checked: internal error: lost",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in:\n%s", want, out)
		}
	}
}

func TestUpdateVerifiesTheFunctionsThatChange(t *testing.T) {
	text := source("-O2", "differs", "agrees")
	opts, out := judged(t, files{"a.ll": text})
	path := filepath.Join(opts.Paths[0], "a.ll")
	opts.Paths = []string{path}
	update := func(noVerify bool, want runner.UpdateSummary, message string) string {
		t.Helper()
		out.Reset()
		got, err := runner.Update(t.Context(), runner.UpdateOptions{Options: opts, NoVerify: noVerify})
		if got != want || err != nil || !strings.Contains(out.String(), message) {
			t.Fatalf("got %+v, %v; want %+v and %q in:\n%s", got, err, want, message, out)
		}
		now, _ := os.ReadFile(path)
		return string(now)
	}
	if update(false, runner.UpdateSummary{Failed: 1}, "RUN line 1: @f0 differs") != text {
		t.Error("the file has changed")
	}
	text = update(true, runner.UpdateSummary{Changed: 1}, "1 updated")

	// The miscompile that is on record does not hold up the function beside it.
	files{"a.ll": strings.Replace(text, "; agrees", "; not checked", 1)}.writeTo(t, filepath.Dir(path))
	update(false, runner.UpdateSummary{Changed: 1}, "verified: 0 agree, 0 differ, 1 not checked")
}
