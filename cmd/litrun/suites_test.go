package main

import (
	"testing"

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
