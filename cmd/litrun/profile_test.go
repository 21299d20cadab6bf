package main

import (
	"flag"
	"testing"

	"github.com/litrun/litrun/runner"
)

var profiled = flag.String("profiled", "../../suites", "the `tests` that BenchmarkRun runs")

// BenchmarkRun is for profiling a run on the embedded backend, whatever its verdicts.
func BenchmarkRun(b *testing.B) {
	paceCollector()
	opts := runner.Options{Paths: []string{*profiled}, Embedded: embeddedTools, CacheDir: b.TempDir()}
	for b.Loop() {
		if summary, err := runner.Run(b.Context(), runner.RunOptions{Options: opts}); summary.Counts["PASS"] == 0 {
			b.Fatalf("got %v, %v", summary.Counts, err)
		}
	}
}
