package main

import (
	"context"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/litrun/litrun/backend/amdgpu/adapter"
	"github.com/litrun/litrun/internal/filecheck"
	"github.com/litrun/litrun/internal/llvmtools"
	"github.com/litrun/litrun/runner"
)

// embeddedTools are what a suite can choose with the value "embedded".
var embeddedTools = map[string]runner.Tool{"llc": llc}

// linkedTools are what the binary is when it is called through a link of that name.
var linkedTools = map[string]runner.Tool{
	"llc":        llcAlone,
	"FileCheck":  fileCheck,
	"not":        llvmtools.Not,
	"count":      llvmtools.Count,
	"split-file": llvmtools.SplitFile,
}

// fileCheck is FileCheck as a process of its own, where nearly all that is allocated lives to the end.
func fileCheck(ctx context.Context, args []string, dir string, env []string, stdin io.Reader,
	stdout, stderr io.Writer) int {
	debug.SetGCPercent(800)
	return filecheck.Tool{}.Run(ctx, args, dir, env, stdin, stdout, stderr)
}

// llc is the embedded llc in a test.
func llc(ctx context.Context, args []string, dir string, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	prepareToCompile()
	return adapter.LLC(ctx, args, dir, env, stdin, stdout, stderr)
}

// llcAlone is the embedded llc as a process of its own.
func llcAlone(ctx context.Context, args []string, dir string, env []string, stdin io.Reader,
	stdout, stderr io.Writer) int {
	prepareToCompileAlone()
	return adapter.LLC(ctx, args, dir, env, stdin, stdout, stderr)
}

func runTool(ctx context.Context, tool runner.Tool, args []string) int {
	return tool(ctx, args, "", os.Environ(), os.Stdin, os.Stdout, os.Stderr)
}

func llcCommand() *cobra.Command {
	return toolCommand("llc", &cobra.Command{
		Use:     "llc [llc's flags] [FILE]",
		Short:   "Compile with the embedded AMDGPU backend",
		Example: "  litrun llc -global-isel -mtriple=amdgcn -mcpu=gfx1010 -run-pass=legalizer add.mir -o -",
	})
}

func fileCheckCommand() *cobra.Command {
	return toolCommand("FileCheck", &cobra.Command{
		Use:     "filecheck [FileCheck's flags] CHECK-FILE",
		Short:   "Match standard input against CHECK lines",
		Example: "  llc add.ll -o - | litrun filecheck --check-prefixes=CHECK,GFX10 --diff add.ll",
	})
}
