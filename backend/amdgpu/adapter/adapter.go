// Package adapter gives the compiler and the judge of package amdgpu in the forms that package runner takes.
package adapter

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu"
	"github.com/litrun/litrun/internal/llvmflag"
	"github.com/litrun/litrun/runner"
)

// LLC is [amdgpu.LLC] as a [runner.Tool].
func LLC(ctx context.Context, args []string, dir string, _ []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return amdgpu.LLC(ctx, args, dir, stdin, stdout, stderr)
}

// Judge is [amdgpu.Judge] as a [runner.Judge]. It passes over commands for other targets.
func Judge(ctx context.Context, args []string, input, output []byte) ([]runner.Verdict, error) {
	return JudgeWith(amdgpu.JudgeOptions{})(ctx, args, input, output)
}

// JudgeWith is Judge with other inputs than the default ones.
func JudgeWith(opts amdgpu.JudgeOptions) runner.Judge {
	return func(ctx context.Context, args []string, input, output []byte) (all []runner.Verdict, _ error) {
		if !targetsAMDGPU(args, input) {
			return nil, nil
		}
		verdicts, err := opts.Judge(ctx, args, input, output)
		for _, v := range verdicts {
			all = append(all, runner.Verdict{
				Function: v.Function, Outcome: string(v.Outcome), Tried: v.Tried,
				Inputs: v.Inputs, Before: v.Before, After: v.After, Reason: v.Reason,
			})
		}
		return all, err
	}
}

// targetsAMDGPU asks the command line and, if that names no target, the input.
func targetsAMDGPU(args []string, input []byte) bool {
	if target := cmp.Or(llvmflag.Last(args, "march"), llvmflag.Last(args, "mtriple")); target != "" {
		return strings.HasPrefix(target, "amdgcn")
	}
	return bytes.Contains(input, []byte(`target triple = "amdgcn`))
}
