package runner_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/litrun/litrun/runner"
)

// A compiler written in Go can be tested without starting a process for each test.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "suite")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, text := range map[string]string{
		"config.toml": "[tools]\nshout = \"embedded\"\n",
		"good.test":   "RUN: shout hello | FileCheck %s\nCHECK: HELLO\n",
		"bad.test":    "RUN: shout hello | FileCheck %s\nCHECK: GOODBYE\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			log.Fatal(err)
		}
	}

	shout := func(_ context.Context, args []string, _ string, _ []string, _ io.Reader, stdout, _ io.Writer) int {
		fmt.Fprintln(stdout, strings.ToUpper(strings.Join(args, " ")))
		return 0
	}
	summary, err := runner.Run(context.Background(), runner.RunOptions{Options: runner.Options{
		Paths:    []string{dir},
		Embedded: map[string]runner.Tool{"shout": shout},
		CacheDir: filepath.Join(dir, "cache"),
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Counts["PASS"], "passed,", summary.Failures, "failed")
	// Output: 1 passed, 1 failed
}
