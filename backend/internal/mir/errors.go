package mir

import "fmt"

// Unsupported says that this backend lacks a rule. The function is left out of the output, with exit status 3.
type Unsupported struct {
	// What names the construct; Instr, if set, is printed behind it.
	What  string
	Instr *Instr
}

func (u *Unsupported) Error() string { return "unsupported: " + u.What }

// Refuse ends the running pass, from any depth, because a rule for mi is lacking.
func Refuse(mi *Instr) { panic(&Unsupported{Instr: mi}) }

// Refusef ends the running pass, from any depth, because the described construct is not implemented.
func Refusef(format string, args ...any) { panic(&Unsupported{What: fmt.Sprintf(format, args...)}) }

// Failure says that a function cannot be legalized, mapped or selected, in llc either. What follows is decided by
// -global-isel-abort: an error, or the half-finished body marked failedISel.
type Failure struct {
	// Remark is the name that -pass-remarks-missed matches, such as "gisel-legalize".
	Remark string
	// Message is llc's wording, such as "unable to legalize instruction"; Instr, if set, is printed behind it.
	Message string
	Instr   *Instr
	// Certain says that the processor lacks the instruction, so that no pass over the IR could have helped.
	Certain bool
}

func (f *Failure) Error() string { return f.Message }

// Diagnostic is an error that llc reports about a program before it goes on, in its words.
type Diagnostic string

func (d Diagnostic) Error() string { return string(d) }

// Diagnose ends the running pass with an error about the function. The others are still compiled.
func (f *Function) Diagnose(message string) {
	StopOn(Diagnostic(fmt.Sprintf("error: <unknown>:0:0: in function %s %s: %s", f.Name, f.IR.Sig, message)))
}

// Stopped carries the error with which [StopOn] ends a pass.
type Stopped struct{ Err error }

// StopOn ends the running pass, from any depth, if err is not nil.
func StopOn(err error) {
	if err != nil {
		panic(Stopped{err})
	}
}

// StopIfCancelled ends the running pass if nobody waits for the compilation any more.
func (f *Function) StopIfCancelled() {
	if f.Context != nil {
		StopOn(f.Context.Err())
	}
}

// maxMade bounds the memory for a function at about a gigabyte, since other compilations share the process.
const maxMade = 8_000_000

// Size counts the instructions, operands and registers ever made for f, which is a measure of its memory.
func (f *Function) Size() int { return f.made }

// charge counts instructions, operands or registers that are being made.
func (f *Function) charge(n int) {
	f.made += n
	if f.made > maxMade {
		Refusef("a function that takes more than %d instructions, operands and registers to compile", maxMade)
	}
}
