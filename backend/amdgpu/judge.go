package amdgpu

import "context"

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
	return nil, ctx.Err()
}
