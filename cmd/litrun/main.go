// Command litrun runs compiler regression tests written for LLVM's lit and FileCheck.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release archive.
var version string

// exitStatus ends the program with a status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// exit turns a command's status into the error that cobra hands back to main.
func exit(status int) error {
	if status == 0 {
		return nil
	}
	return exitStatus(status)
}

func main() {
	os.Exit(dispatch(context.Background(), os.Args))
}

// dispatch acts as the tool whose name the binary was called by, or else as litrun.
func dispatch(ctx context.Context, argv []string) int {
	name := strings.TrimSuffix(filepath.Base(argv[0]), ".exe")
	if tool, ok := linkedTools[name]; ok {
		return runTool(ctx, tool, argv[1:])
	}
	if len(argv) > 1 && strings.HasPrefix(argv[1], "--as=") {
		if tool, ok := linkedTools[strings.TrimPrefix(argv[1], "--as=")]; ok {
			return runTool(ctx, tool, argv[2:])
		}
	}
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	if os.Getenv("GOMEMLIMIT") == "" { // but one large test must not make the heap five times its size
		debug.SetMemoryLimit(1<<30 + int64(runtime.GOMAXPROCS(0))<<28)
	}
	if name != "lit" && name != "llvm-lit" && len(argv) > 1 && argv[1] == "filecheck" {
		return runTool(ctx, fileCheck, argv[2:]) // a run is too short to build the other commands first
	}
	root := runCommand(name)
	if name != "lit" && name != "llvm-lit" {
		root.Use = "litrun [flags] [PATH...]"
		root.Long = rootHelp
		root.Example = rootExamples
		root.AddCommand(
			runCommand("run"),
			mergeCommand(),
			initCommand(),
			updateCommand(),
			reviewCommand(),
			lintCommand(),
			verifyCommand(),
			compareCommand(),
			llcCommand(),
			fileCheckCommand(),
		)
	}
	root.Version = buildVersion()
	root.SilenceUsage = true
	root.SilenceErrors = true
	root.SetArgs(argv[1:])

	var status exitStatus
	var signal interruption
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case errors.As(err, &signal):
		return 128 + int(signal)
	case errors.Is(err, syscall.EPIPE):
		return 128 + int(syscall.SIGPIPE)
	default:
		fmt.Fprintln(os.Stderr, "litrun: error:", err)
		return 2
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

const rootHelp = `litrun runs compiler regression tests: the RUN and CHECK lines of LLVM's lit and FileCheck.

With no command it runs the tests under each PATH, and takes lit's flags. A test's suite is the
nearest config.toml above it or, failing that, the nearest lit configuration.

It exits with 0 if all is well, 1 if a test failed, and 2 for bad usage or configuration.
Through a link named lit, FileCheck, llc, not, count or split-file, it is that tool;
so it is with --as=NAME as its first argument.`

const rootExamples = `  litrun init demo && litrun demo       write a starter suite and run it
` + runExamples

// toolCommand makes a subcommand of a tool that reads its own flags.
func toolCommand(name string, cmd *cobra.Command) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return exit(runTool(cmd.Context(), linkedTools[name], args))
	}
	return cmd
}
