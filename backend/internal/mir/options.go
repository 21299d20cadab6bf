package mir

import "github.com/litrun/litrun/backend/internal/ir"

// Options are the target-independent settings of a compilation.
type Options struct {
	// OptLevel is 0 to 3.
	OptLevel int
	// FuseFP allows a multiplication and an addition to fuse without a contract flag: -fp-contract=fast.
	FuseFP bool
	// The -enable-*-fp-math flags. A function's attribute of the same name takes precedence; see Function.Allows.
	FPMath FPMath
	// GreedyBanks is -regbankselect-greedy; the default is the fast mode.
	GreedyBanks bool
	// SkipLegalityCheck is -disable-gisel-legality-check.
	SkipLegalityCheck bool
	// InsertIsArtifact is -allow-ginsert-as-artifact.
	InsertIsArtifact bool
}

// FPMath is a set of liberties that hold for all floating-point operations of a function.
type FPMath uint8

// The liberties.
const (
	UnsafeMath FPMath = 1 << iota
	NoInfsMath
	NoNaNsMath
	NoSignedZerosMath
	ApproxFuncMath
)

// FPMathAttributes gives the function attribute for each liberty; llc's flag is "-enable-" and the same words.
var FPMathAttributes = [...]struct {
	Name    string
	Liberty FPMath
}{
	{"unsafe-fp-math", UnsafeMath},
	{"no-infs-fp-math", NoInfsMath},
	{"no-nans-fp-math", NoNaNsMath},
	{"no-signed-zeros-fp-math", NoSignedZerosMath},
	{"approx-func-fp-math", ApproxFuncMath},
}

// Allows reports whether any of the liberties holds for the function.
func (f *Function) Allows(liberties FPMath) bool { return f.FPMath&liberties != 0 }

// For gives the liberties of a function: its attributes, and the command line's where it has none.
func (m FPMath) For(fn *ir.Function) FPMath {
	for _, a := range FPMathAttributes {
		if attr, ok := fn.Attrs.Get(a.Name); ok {
			m &^= a.Liberty
			if attr.Value == "true" {
				m |= a.Liberty
			}
		}
	}
	return m
}

// Optimizes reports whether neither -O0 nor the attribute optnone forbids optimising the function.
func (f *Function) Optimizes() bool { return f.Options.OptLevel > 0 && !f.IR.Attrs.Has("optnone") }
