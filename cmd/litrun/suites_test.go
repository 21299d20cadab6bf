package main

import (
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
	"github.com/litrun/litrun/backend/amdgpu/adapter"
	"github.com/litrun/litrun/runner"
)

// TestSuites runs the repository's own regression tests on the embedded backend.
func TestSuites(t *testing.T) {
	opts := runner.Options{Paths: []string{"../../suites"}, Embedded: embeddedTools, CacheDir: t.TempDir()}
	summary, err := runner.Run(t.Context(), runner.RunOptions{Options: opts})
	if err != nil || summary.Counts["PASS"] == 0 {
		t.Fatalf("got %v, %v", summary.Counts, err)
	}
	for _, test := range summary.Tests {
		if test.Failed {
			t.Errorf("%s: %s\n%s", test.Code, test.Name, test.Output)
		}
	}
}

// The checks of suites/ are llc's, so they could record a miscompile of its.
func TestSuitesRecordNoMiscompile(t *testing.T) {
	var report strings.Builder
	opts := runner.VerifyOptions{Options: runner.Options{
		Paths: []string{"../../suites"}, Embedded: embeddedTools, CacheDir: t.TempDir(), Stdout: &report,
		Judge: adapter.JudgeWith(amdgpu.JudgeOptions{Rounds: 6}),
	}}
	summary, err := runner.Verify(t.Context(), opts)
	if err != nil || summary.Differs > 0 || summary.Agrees < summary.NotChecked {
		t.Fatalf("got %v, and:\n%s", err, &report)
	}
}
