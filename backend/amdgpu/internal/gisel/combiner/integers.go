package combiner

import (
	"math"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A 64-bit value that is clamped into 16 bits and truncated takes a saturating pack and a median.
func clampToShort(c *combiner, mi *mir.Instr) bool {
	outer := c.By(mi.Reg(1), op.G_SMIN, op.G_SMAX)
	if outer == nil || mi.Type(0) != s16 || mi.Type(1) != s64 {
		return false
	}
	x, lowReg, highReg := clamped(c, outer, func(r mir.Reg) bool { return c.By(r, op.G_CONSTANT) != nil })
	if x == 0 {
		return false
	}
	low, high := c.F.Def(lowReg).Imm(1), c.F.Def(highReg).Imm(1)
	if low < math.MinInt16 || high > math.MaxInt16 || low >= high-1 {
		return false
	}
	halves, b := c.Unmerge(s32, x), c.With(mi.Flags)
	packed := b.Op(isa.G_AMDGPU_CVT_PK_I16_I32, mir.V2S16, halves...)
	least, greatest := c.Constant(s32, low), c.Constant(s32, high)
	return c.Become(mi, op.G_TRUNC, b.Op(isa.G_AMDGPU_SMED3, s32, least, c.Op(op.G_BITCAST, s32, packed), greatest))
}

// A narrow buffer load whose result is only sign-extended does that itself.
func signedBufferLoad(c *combiner, mi *mir.Instr) bool {
	for _, form := range [...]struct {
		unsigned, signed op.Code
		bits             int64
	}{
		{isa.G_AMDGPU_BUFFER_LOAD_UBYTE, isa.G_AMDGPU_BUFFER_LOAD_SBYTE, 8},
		{isa.G_AMDGPU_BUFFER_LOAD_USHORT, isa.G_AMDGPU_BUFFER_LOAD_SSHORT, 16},
		{isa.G_AMDGPU_S_BUFFER_LOAD_UBYTE, isa.G_AMDGPU_S_BUFFER_LOAD_SBYTE, 8},
		{isa.G_AMDGPU_S_BUFFER_LOAD_USHORT, isa.G_AMDGPU_S_BUFFER_LOAD_SSHORT, 16},
	} {
		if load := c.OnlyBy(mi.Reg(1), form.unsigned); load != nil && mi.Imm(2) == form.bits {
			load.SetOp(form.signed)
			load.Operand(0).SetReg(mi.Reg(0))
			return c.Done(mi)
		}
	}
	return false
}

// A 64-bit product of values that fit 32 bits is marked, so that it stays cheap if it ends up in vector registers.
func narrowScalarProduct(c *combiner, mi *mir.Instr) bool {
	x, y := mi.Reg(1), mi.Reg(2)
	switch {
	case mi.Type(0) != s64:
		return false
	case c.Known.Bits(y).LeadingZeros() >= 32 && c.Known.Bits(x).LeadingZeros() >= 32:
		return c.Edit(mi, isa.G_AMDGPU_S_MUL_U64_U32)
	}
	return c.Known.SignBits(y) > 32 && c.Known.SignBits(x) > 32 && c.Edit(mi, isa.G_AMDGPU_S_MUL_I64_I32)
}

// Some combines give a new shift an amount that is too wide for any instruction. In MIR that stays, as with llc.
func narrowShiftAmount(c *combiner, mi *mir.Instr) bool {
	amount := c.Costs.ShiftAmount(mi.Type(0))
	return c.F.FromIR && mi.Type(2).IsScalar() && mi.Type(2).Bits() > amount.Bits() &&
		c.Become(mi, mi.Op, mi.Reg(1), c.Op(op.G_TRUNC, amount, mi.Reg(2)))
}

// A zero-extended shift amount becomes a mask, which selection drops since the hardware ignores the high bits.
func maskShiftAmount(c *combiner, mi *mir.Instr) bool {
	narrow := c.Under(mi.Reg(2), op.G_ZEXT)
	if narrow == 0 {
		return false
	}
	t := mi.Type(2)
	dst := mir.InBank(c.F.Bank(narrow), t)
	masked := c.Op(op.G_AND, dst, c.Op(op.G_ANYEXT, dst, narrow),
		c.Int(dst, apint.Low(t.ElemBits(), c.F.Type(narrow).ElemBits())))
	return c.Become(mi, mi.Op, mi.Reg(1), masked)
}
