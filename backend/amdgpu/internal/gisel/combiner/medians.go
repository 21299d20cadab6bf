package combiner

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/gisel/combine"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

var minMaxPairs = [...][2]op.Code{
	{op.G_SMIN, op.G_SMAX}, {op.G_UMIN, op.G_UMAX}, {op.G_FMINNUM, op.G_FMAXNUM},
	{op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE},
}

// clamped matches min(max(x, low), high) and max(min(x, high), low), in any order of inputs. It gives zeros otherwise.
func clamped(c *combiner, mi *mir.Instr, isBound func(mir.Reg) bool) (x, low, high mir.Reg) {
	pair := minMaxPairs[slices.IndexFunc(minMaxPairs[:], func(pair [2]op.Code) bool {
		return slices.Contains(pair[:], mi.Op)
	})]
	isMin := mi.Op == pair[0]
	for _, outer := range combine.EitherOrder(mi) {
		inner := c.By(outer[0], pair[pick(isMin, 1, 0)])
		if inner == nil || !isBound(outer[1]) {
			continue
		}
		for _, in := range combine.EitherOrder(inner) {
			if isBound(in[1]) {
				return in[0], pick(isMin, in[1], outer[1]), pick(isMin, outer[1], in[1])
			}
		}
	}
	return 0, 0, 0
}

func hasMedian(c *combiner, t mir.Type) bool {
	return t == s32 || t == s16 && machine(c).Has(subtarget.Med3x16)
}

// inVGPR gives r in a vector register, by a copy that already stands before the builder if there is one.
func inVGPR(c *combiner, r mir.Reg) mir.Reg {
	if c.F.Bank(r) == isa.VGPRBank {
		return r
	}
	for use := range c.F.Uses(r) {
		user := use.Parent()
		if user.Op == op.COPY && c.F.Bank(user.Reg(0)) == isa.VGPRBank && user.Block() == c.Block &&
			user.Precedes(c.Before) {
			return user.Reg(0)
		}
	}
	return c.Copy(mir.InBank(isa.VGPRBank, c.F.Type(r)), r)
}

func becomeMedian(c *combiner, mi *mir.Instr, code op.Code, x, low, high mir.Reg) bool {
	return c.BecomeFlagged(mi, code, inVGPR(c, x), inVGPR(c, c.F.Source(low)), inVGPR(c, c.F.Source(high)))
}

func integerMedian(c *combiner, mi *mir.Instr) bool {
	if c.F.Bank(mi.Reg(0)) != isa.VGPRBank || !hasMedian(c, mi.Type(0)) {
		return false
	}
	x, low, high := clamped(c, mi, func(r mir.Reg) bool { _, ok := c.Scalar(r); return ok })
	least, _ := c.Scalar(low)
	greatest, _ := c.Scalar(high)
	signed := mi.Op == op.G_SMIN || mi.Op == op.G_SMAX
	return x != 0 && pick(signed, mir.IntSLE, mir.IntULE).Holds(least, greatest) &&
		becomeMedian(c, mi, pick(signed, isa.G_AMDGPU_SMED3, isa.G_AMDGPU_UMED3), x, low, high)
}

// For a NaN the median gives the lower bound, as the IEEE minimum of a maximum does.
func floatMedian(c *combiner, mi *mir.Instr) bool {
	x, low, high := clamped(c, mi, func(r mir.Reg) bool { return c.UniformFloat(r) != nil })
	if x == 0 || !hasMedian(c, mi.Type(0)) {
		return false
	}
	least, greatest := c.UniformFloat(low), c.UniformFloat(high)
	// A literal that only this uses is free in a minimum, but would take a move for the median.
	cheap := func(k *mir.Instr) bool { return !c.F.HasOneUse(k.Reg(0)) || isInline(c, k) }
	return inOrder(least.Operand(1).FloatValue(), greatest.Operand(1).FloatValue()) &&
		cheap(least) && cheap(greatest) &&
		(mode(c).IEEE && mi.Op == op.G_FMINNUM_IEEE || seesNoNaN(c, mi, x)) &&
		becomeMedian(c, mi, isa.G_AMDGPU_FMED3, x, low, high)
}

// inOrder is low <= high, where -0 is less than +0.
func inOrder(low, high float64) bool {
	return low < high || low == high && (math.Signbit(low) || !math.Signbit(high))
}

// seesNoNaN reports whether the value that a minimum and a maximum bound is no NaN. That their result is none says
// nothing, as they give a bound in its place.
func seesNoNaN(c *combiner, outer *mir.Instr, x mir.Reg) bool {
	promises := func(r mir.Reg) bool { return c.F.Def(r).Reads(x) && c.F.Def(r).Has(mir.NoNaNs) }
	return known.NeverNaN(c.F, x) || promises(outer.Reg(1)) || promises(outer.Reg(2))
}

// clampsNaN reports whether the clamp turns a quiet NaN into zero.
func clampsNaN(c *combiner) bool { return mode(c).IEEE && mode(c).DX10Clamp }

func minMaxToClamp(c *combiner, mi *mir.Instr) bool {
	x, low, high := clamped(c, mi, func(r mir.Reg) bool { return c.UniformFloat(r) != nil })
	return x != 0 && combine.IsFloat(c.UniformFloat(low), 0) && combine.IsFloat(c.UniformFloat(high), 1) &&
		(clampsNaN(c) && mi.Op == op.G_FMINNUM_IEEE && known.NeverSignalling(c.F, x) || seesNoNaN(c, mi, x)) &&
		c.BecomeFlagged(mi, isa.G_AMDGPU_CLAMP, x)
}

// The median of 0, 1 and x is a clamp. Of a signalling NaN it gives its last input, so that has to be the zero.
func medianToClamp(c *combiner, mi *mir.Instr) bool {
	srcs := mi.Regs(1, 4)
	for _, bound := range [...]float64{0, 1} {
		i := slices.IndexFunc(srcs, func(r mir.Reg) bool { return combine.IsFloat(c.F.SourceDef(r), bound) })
		if i < 0 {
			return false
		}
		srcs = slices.Delete(srcs, i, i+1)
	}
	x := c.F.Source(srcs[0])
	return (known.NeverNaN(c.F, mi.Reg(0)) ||
		clampsNaN(c) && (known.NeverSignalling(c.F, x) || combine.IsFloat(c.F.SourceDef(mi.Reg(3)), 0))) &&
		c.BecomeFlagged(mi, isa.G_AMDGPU_CLAMP, x)
}
