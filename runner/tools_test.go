package runner_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/litrun/litrun/runner"
)

// moody is an embedded tool that does what its argument says.
func moody(release <-chan struct{}) runner.Tool {
	return func(_ context.Context, args []string, _ string, _ []string, _ io.Reader, stdout, stderr io.Writer) int {
		switch args[0] {
		case "refuse":
			fmt.Fprintln(stderr, "cc: cannot do that")
			return 3
		case "panic":
			panic("lost")
		case "hang":
			<-release
		case "abort":
			return 134
		}
		fmt.Fprintln(stdout, args[0])
		return 0
	}
}

func withMoody(t *testing.T) runner.RunOptions {
	release := make(chan struct{})
	t.Cleanup(func() { close(release) })
	return runner.RunOptions{Options: runner.Options{Embedded: map[string]runner.Tool{"cc": moody(release)}}}
}

const embedsCC = "[tools]\ncc = 'embedded'\n"

func TestEmbeddedToolCostsOneTest(t *testing.T) {
	opts := withMoody(t)
	got := run(t, files{
		"config.toml":       "timeout = '1s'\n" + embedsCC,
		"ok.test":           "RUN: cc fine | FileCheck %s\nCHECK: fine\n",
		"refuse.test":       "RUN: cc refuse 2>/dev/null || true\n",
		"refuse-not.test":   "RUN: not cc refuse\n",
		"refuse-xfail.test": "XFAIL: *\nRUN: cc refuse | FileCheck %s\n",
		"panic.test":        "RUN: not --crash cc panic\n",
		"hang.test":         "RUN: cc hang\n",
		"abort.test":        "RUN: not --crash cc abort\n",
	}.write(t), opts)
	expect(t, got, map[string]string{
		"ok.test": "PASS", "refuse.test": "UNRESOLVED", "refuse-not.test": "UNRESOLVED",
		"refuse-xfail.test": "UNRESOLVED",
		"panic.test":        "UNRESOLVED", "hang.test": "TIMEOUT", "abort.test": "PASS",
	})
	if !strings.Contains(got["refuse.test"].Output, "cannot do that") {
		t.Errorf("the reason for the refusal is lost:\n%s", got["refuse.test"].Output)
	}
}

func TestEmbeddedToolIsUsedOnlyOnRequest(t *testing.T) {
	opts := withMoody(t)
	opts.Embedded["false"] = opts.Embedded["cc"]
	expect(t, run(t, files{"config.toml": "name = 'x'", "a.test": "RUN: false x\n"}.write(t), opts),
		map[string]string{"a.test": "FAIL"})
}

func TestFallback(t *testing.T) {
	opts := withMoody(t)
	var out strings.Builder
	opts.Fallback, opts.Stdout = map[string]string{"cc": "echo"}, &out
	expect(t, run(t, files{
		"config.toml": embedsCC,
		"a.test":      "RUN: cc refuse | FileCheck %s\nCHECK: refuse\n",
		"b.test":      "RUN: cc fine\n",
		"c.test":      "RUN: false\n",
	}.write(t), opts), map[string]string{"a.test": "PASS", "b.test": "PASS", "c.test": "FAIL"})
	if !strings.Contains(out.String(), "Run again on the fallback: 1\n") {
		t.Errorf("the summary does not count one fallback:\n%s", &out)
	}
}
