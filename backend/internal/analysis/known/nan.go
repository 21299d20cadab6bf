package known

import (
	"math"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// maxNaNDepth bounds the walk through chains of minimums and maximums.
const maxNaNDepth = 12

// NeverNaN reports whether r cannot be a NaN.
func NeverNaN(f *mir.Function, r mir.Reg) bool { return neverNaN(f, r, false, 0) }

// NeverSignalling reports whether r cannot be a signalling NaN.
func NeverSignalling(f *mir.Function, r mir.Reg) bool { return neverNaN(f, r, true, 0) }

func neverNaN(f *mir.Function, r mir.Reg, quietOK bool, depth int) bool {
	mi := f.Def(r)
	if mi == nil || depth > maxNaNDepth {
		return false
	}
	if mi.Has(mir.NoNaNs) || f.Allows(mir.NoNaNsMath) {
		return true
	}
	in := func(i int, quietOK bool) bool { return neverNaN(f, mi.Reg(i), quietOK, depth+1) }
	switch mi.Op {
	case op.G_FCONSTANT:
		v := mi.Operand(1).FloatValue()
		return !math.IsNaN(v) || quietOK && math.Float64bits(v)>>51&1 != 0
	case op.G_BUILD_VECTOR:
		for i := 1; i < mi.Len(); i++ {
			if !in(i, quietOK) {
				return false
			}
		}
		return true
	case op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE:
		return quietOK || in(1, false) && in(2, true) || in(1, true) && in(2, false)
	case op.G_FMINNUM, op.G_FMAXNUM:
		return in(1, quietOK) || in(2, quietOK)
	case op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FREM, op.G_FMA, op.G_FMAD, op.G_FSIN, op.G_FCOS, op.G_FTAN,
		op.G_FACOS, op.G_FASIN, op.G_FATAN, op.G_FATAN2, op.G_FCOSH, op.G_FSINH, op.G_FTANH,
		op.G_FPEXT, op.G_FPTRUNC, op.G_FCANONICALIZE:
		return quietOK
	}
	return false
}
