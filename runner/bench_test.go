package runner_test

import (
	"fmt"
	"testing"

	"github.com/litrun/litrun/runner"
)

// BenchmarkEchoTests is for profiling the runner's own cost; internal/bench compares it with lit's.
func BenchmarkEchoTests(b *testing.B) {
	suite := files{"config.toml": "name = 'bench'"}
	for i := range 2000 {
		suite[fmt.Sprint(i, ".test")] = "# RUN: echo value | FileCheck %s\n# CHECK: value\n"
	}
	opts := runner.RunOptions{
		Options: runner.Options{Paths: []string{suite.writeTo(b, b.TempDir())}, CacheDir: b.TempDir()},
	}
	b.ReportAllocs()
	for b.Loop() {
		if summary, err := runner.Run(b.Context(), opts); err != nil || summary.Counts["PASS"] != 2000 {
			b.Fatal(summary, err)
		}
	}
}
