package adapter_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/litrun/litrun/backend/amdgpu/adapter"
	"github.com/litrun/litrun/runner"
)

// A program runs a suite on the embedded compiler, and has the judge execute what that prints.
func Example() {
	cache, err := os.MkdirTemp("", "litrun")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	opts := runner.Options{
		Paths:    []string{"testdata"},
		Embedded: map[string]runner.Tool{"llc": adapter.LLC},
		Judge:    adapter.Judge,
		CacheDir: cache,
	}

	summary, err := runner.Run(context.Background(), runner.RunOptions{Options: opts})
	for _, test := range summary.Tests {
		fmt.Println(test.Code, test.Name)
	}
	fmt.Println(summary.Failures, "failures", err)

	verified, err := runner.Verify(context.Background(), runner.VerifyOptions{Options: opts})
	fmt.Println(verified.Agrees, "agree", err)
	// Output:
	// PASS example :: add.ll
	// 0 failures <nil>
	// 1 agree <nil>
}
