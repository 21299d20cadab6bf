package runner_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/litrun/litrun/runner"
)

// lines hands on each write.
type lines chan string

func (l lines) Write(p []byte) (int, error) { l <- string(p); return len(p), nil }

func TestWatch(t *testing.T) {
	tools := files{"tool": "#!/bin/sh\nexit 0\n"}.write(t)
	dir := files{"config.toml": "name = 'w'", "a.test": "RUN: true\n", "b.test": "RUN: tool\n"}.write(t)
	out, done := make(lines, 100), make(chan error, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		done <- runner.Watch(ctx,
			runner.RunOptions{
				Options: runner.Options{
					Paths: []string{dir}, SearchPath: []string{tools}, CacheDir: t.TempDir(), Stdout: out,
				},
			})
	}()
	expectRound := func(want string) {
		t.Helper()
		text := ""
		for !strings.Contains(text, "Watching") {
			select {
			case more := <-out:
				text += more
			case err := <-done:
				t.Fatal("Watch ended:", err)
			case <-time.After(time.Minute):
				t.Fatalf("no round with %q; got:\n%s", want, text)
			}
		}
		if !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
	expectRound("Passed: 2")
	files{"a.test": "RUN: false\n"}.writeTo(t, dir)
	expectRound("FAIL: w :: a.test (1 of 1)")
	files{"tool": "#!/bin/sh\nexit 1\n"}.writeTo(t, tools)
	expectRound("FAIL: w :: b.test (1 of 1)")
	files{"new/c.test": "RUN: true\n"}.writeTo(t, dir)
	expectRound("PASS: w :: new/c.test (1 of 1)")
	cancel()
	if err := <-done; err == nil {
		t.Error("Watch does not say why it ended")
	}
}
