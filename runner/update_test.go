package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/engine"
)

func TestVetoStopsAnUpdate(t *testing.T) {
	const text = "# RUN: echo wrong | FileCheck %s\n"
	path := filepath.Join(t.TempDir(), "a.test")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	opts := UpdateOptions{Options: Options{Paths: []string{path}, CacheDir: t.TempDir(), Stderr: &stderr}}
	opts.veto = func(_ context.Context, _ *engine.Plan, runs []checks.Run) error {
		return errors.New("miscompiled to " + runs[0].Output)
	}
	summary, err := Update(t.Context(), opts)
	if now, _ := os.ReadFile(path); err != nil || summary.Failed != 1 || string(now) != text || !strings.Contains(stderr.String(), "miscompiled to wrong") {
		t.Errorf("got %+v, %v, %q and the text %q", summary, err, &stderr, now)
	}
	opts.NoVerify = true
	if summary, err := Update(t.Context(), opts); err != nil || summary.Changed != 1 {
		t.Errorf("with NoVerify: got %+v, %v", summary, err)
	}
}
