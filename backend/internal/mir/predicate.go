package mir

import "github.com/litrun/litrun/backend/internal/ir"

// Predicate is the condition of a G_ICMP or G_FCMP. The numbers are those of LLVM IR, which some intrinsics take as
// immediates: a floating-point predicate is a set of the bits equal (1), greater (2), less (4) and unordered (8).
type Predicate ir.Predicate

// Floating-point conditions.
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
)

// Integer conditions.
const (
	IntEQ Predicate = 32 + iota
	IntNE
	IntUGT
	IntUGE
	IntULT
	IntULE
	IntSGT
	IntSGE
	IntSLT
	IntSLE
)

func (p Predicate) String() string { return ir.Predicate(p).String() }

// IsInt reports whether p compares integers.
func (p Predicate) IsInt() bool { return p >= IntEQ && p <= IntSLE }

// IsEquality reports whether p is IntEQ or IntNE.
func (p Predicate) IsEquality() bool { return p == IntEQ || p == IntNE }

// IsSigned reports whether p orders signed integers.
func (p Predicate) IsSigned() bool { return p >= IntSGT && p <= IntSLE }

// Inverse gives the condition that holds exactly when p does not.
func (p Predicate) Inverse() Predicate {
	switch {
	case !p.IsInt():
		return p ^ FloatTrue
	case p.IsEquality():
		return p ^ 1
	}
	return IntUGT + ((p - IntUGT) ^ 3)
}

// Swapped gives the same condition for exchanged inputs.
func (p Predicate) Swapped() Predicate {
	switch {
	case !p.IsInt():
		return p&FloatUEQ | p&FloatOGT<<1 | p&FloatOLT>>1
	case p.IsEquality():
		return p
	}
	return IntUGT + ((p - IntUGT) ^ 2)
}
