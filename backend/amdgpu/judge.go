package amdgpu

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/emulate"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/load"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/internal/llvmflag"
	"github.com/litrun/litrun/internal/spared"
)

// Outcome is what executing a function before and after a compilation showed.
type Outcome string

// The outcomes.
const (
	// Agrees means that no input that was tried tells the two programs apart. It is a test, not a proof.
	Agrees Outcome = "agrees"
	// Differs means that there is a counterexample.
	Differs Outcome = "differs"
	// NotChecked means that one of the programs could not be executed, or that no input gave a defined result.
	NotChecked Outcome = "not checked"
)

// Verdict is the judgement of one function.
type Verdict struct {
	Function string
	Outcome  Outcome
	// Tried is the number of inputs on which the programs agree.
	Tried int
	// Inputs, Before and After describe the counterexample: its inputs, and the result of each program.
	Inputs, Before, After string
	// Reason is the instruction or construct that kept the function from being checked.
	Reason string
}

// Judge executes each function of input, which is LLVM IR or MIR, and its counterpart in output, the MIR or assembly
// that llc printed for args, on the same seeded inputs. It gives a verdict per function, in the input's order.
// An error means that the command or one of the texts cannot be read at all. It may run concurrently with itself.
func Judge(ctx context.Context, args []string, input, output []byte) ([]Verdict, error) {
	return JudgeOptions{}.Judge(ctx, args, input, output)
}

// JudgeOptions choose the inputs that functions are tried on.
type JudgeOptions struct {
	// Seed gives other inputs than the default ones, which are those of zero.
	Seed uint64
	// Rounds is how often each function is launched. With zero that depends on what a launch costs.
	Rounds int
}

// Judge is the function of that name, on the inputs that o chooses.
func (o JudgeOptions) Judge(ctx context.Context, args []string, input, output []byte) ([]Verdict, error) {
	c, fs := &command{load.Loader{Target: &target{}}}, llvmflag.NewSet(args)
	c.Flags(fs)
	// The compiler may be another than ours, so flags that are not known here are passed over.
	if _, err := fs.Parse(func(string) error { return nil }); err != nil {
		return nil, err
	}
	before, err := c.read("input", load.Text(string(input)))
	if err != nil {
		return nil, err
	}
	before = slices.DeleteFunc(before, func(u load.Unit) bool { return spared.Has(ctx, u.IR.Name) })
	if len(before) == 0 {
		return []Verdict{}, nil
	}
	after, listings := map[string]load.Unit{}, map[string]*emulate.Listing{}
	if text := load.Text(string(output)); isMIR(text) {
		functions, err := c.read("output", text)
		if err != nil {
			return nil, err
		}
		for _, f := range functions {
			after[f.IR.Name] = f
		}
	} else {
		listings = emulate.ReadAssembly(text).Functions
	}
	verdicts := make([]Verdict, len(before))
	for i, f := range before {
		var found emulate.Finding
		stop := interp.Catch(func() {
			if isUnfinished(args) {
				interp.Halt(interp.Unsupported, "MIR of SelectionDAG whose copies are not yet meant to be executed")
			}
			s := emulate.Subject{Assembly: listings[f.IR.Name], Seed: o.Seed, Rounds: o.Rounds}
			if g, ok := after[f.IR.Name]; ok {
				s.After = c.prepare(g)
			} else if s.Assembly == nil {
				interp.Halt(interp.Unsupported, "the output lacks the function")
			}
			s.Before = c.prepare(f)
			found = emulate.Judge(ctx, s)
		})
		if stop != nil {
			found.Reason = stop.What
		}
		verdicts[i] = Verdict{f.IR.Name, Agrees, found.Tried, found.Inputs, found.Before, found.After, found.Reason}
		if found.Reason != "" {
			verdicts[i].Outcome = NotChecked
		} else if found.After != "" {
			verdicts[i].Outcome = Differs
		}
	}
	return verdicts, ctx.Err()
}

// isUnfinished reports whether the command reads or prints MIR from between SelectionDAG and the passes that mend its
// copies between scalar and vector registers, and of booleans.
func isUnfinished(args []string) bool {
	names := func(passes []string, flags ...string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool {
			given := strings.Split(strings.Join(llvmflag.Values(args, flag), ","), ",")
			return slices.ContainsFunc(given, func(pass string) bool { return slices.Contains(passes, pass) })
		})
	}
	return names([]string{"amdgpu-isel", "si-fix-sgpr-copies"}, "stop-after", "start-after") ||
		names([]string{"si-fix-sgpr-copies", "si-i1-copies"}, "stop-before", "start-before", "run-pass", "passes")
}

// command is what llc's arguments say about the meaning of a program.
type command struct{ load.Loader }

func isMIR(text string) bool {
	return strings.HasPrefix(text, "---") || strings.HasPrefix(text, "name:") ||
		strings.Contains(text, "\nname:") || strings.Contains(text, "\n--- |")
}

func (c *command) read(name, text string) ([]load.Unit, error) {
	read := c.IR
	if isMIR(text) {
		read = c.MIR
	}
	module, units, err := read(name, text)
	if err != nil {
		return nil, err
	}
	if _, err := c.Select(module); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return units, nil
}

// prepare gives a function its machine and its body. It halts if that fails.
func (c *command) prepare(u load.Unit) *mir.Function {
	f := c.Function(u)
	if u.Text != nil {
		u.Text.AnyRelease = true
	}
	switch err := c.Fill(f, u); {
	case err != nil:
		interp.Halt(interp.Unsupported, "%v", err)
	case !f.FromIR && len(f.Blocks) == 0:
		interp.Halt(interp.Unsupported, "the function has no body")
	}
	return f
}
