// Package pass is the contract between the llc command and a target: its passes, flags and printer.
package pass

import (
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/internal/llvmflag"
)

// Pass is one row of a target's pipeline.
type Pass struct {
	// Name is llc's name for it, as in -run-pass and -stop-after. A pass that runs twice has two rows.
	Name string
	// Includes names the passes of llc whose work this one does too.
	Includes []string
	// Run changes the function. It can end early only by mir.Refuse and mir.StopOn.
	Run func(*mir.Function)
	// Report takes the place of Run in a pass that only describes the function, on standard error.
	Report func(*mir.Function) string
	// When tells whether the full pipeline runs the pass on a function; nil means always. -run-pass does not ask.
	When func(*mir.Function) bool
	// Requires, if set, is what the verifier checks of each instruction on entry to the pass, with or without its flag.
	Requires func(*mir.Instr) string
	// Sets and Clears are how the function's properties change.
	Sets, Clears mir.Properties
	// OnIR marks a pass that works on Function.IR, before there are any machine instructions.
	OnIR bool
	// Brief marks a pass that takes too little time to put a long function's memory in order for.
	Brief bool
}

// Machine names what to compile for, as the command line or the module does.
type Machine struct {
	Triple, CPU, Features string
}

// Target is an instruction set with its passes. One value serves one compilation.
type Target interface {
	// Flags adds the target's own flags.
	Flags(*llvmflag.Set)
	// Select checks the machine. It gives warnings to print, or a *mir.Unsupported.
	Select(Machine) (warnings []string, err error)
	DataLayout() *ir.Layout
	// ImmediateArgs has bit i set if argument i of the named intrinsic must be a constant.
	ImmediateArgs(intrinsic string) uint32
	// Arrange runs the passes over a whole module of IR, and gives its functions in the order to compile them in.
	Arrange(*ir.Module) []*ir.Function
	// Prepare sets f.Target and f.Info from f.IR. Unless f.FromIR, Info gets the defaults of the MIR format.
	Prepare(f *mir.Function) error
	Passes() []Pass
	// Verify gives what is wrong with an instruction by the target's own rules, or "".
	Verify(*mir.Instr) string
	// Lacks reports whether an instruction that failed is one that llc fails on whatever precedes it. It may be nil.
	Lacks(*mir.Instr) bool
	// NewAssembly starts the assembly text of a module.
	NewAssembly(*ir.Module) (Assembly, error)
}

// Assembly collects the text of a module.
type Assembly interface {
	// Add prints a function that has been through all passes. After an error the text is as it was.
	Add(*mir.Function) error
	Finish() []byte
}
