package byuniformity

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The rewrites of arithmetic. Each finds the builder before its instruction, whose operands are in place.

func result(mi *mir.Instr) mir.Into { return mir.Into(mi.Reg(0)) }

// like describes a register of type t in the bank of the result of mi.
func (l *legalizer) like(mi *mir.Instr, t mir.Type) mir.RegInfo {
	return mir.InBank(l.f.Bank(mi.Reg(0)), t)
}

func (l *legalizer) widenConstant(mi *mir.Instr) {
	l.b.Constant(result(mi), int64(mi.Operand(1).Unsigned()))
	mi.Erase()
}

// widenPhi carries a uniform boolean in 32 bits.
func (l *legalizer) widenPhi(phi *mir.Instr) {
	l.b.Before = phi.Block().FirstNonPhi()
	l.placeResult(phi.Operand(0), wide)
	for i := 1; i < phi.Len(); i += 2 {
		at := mir.AfterDef(l.f, phi.Reg(i))
		l.b.Block, l.b.Before = at.Block, at.Before
		phi.Operand(i).SetReg(l.placeInput(phi.Operand(i), wide))
	}
}

// selectMask extends a boolean by selecting between constants.
func (l *legalizer) selectMask(mi *mir.Instr) {
	like, truth := l.like(mi, mi.Type(0)), int64(1)
	halves := like.Bank == isa.VGPRBank && like.Type == mir.S64
	if halves {
		like.Type = mir.S32
	}
	if mi.Op == op.G_SEXT {
		truth = -1
	}
	yes, no := l.b.Constant(like, truth), l.b.Constant(like, 0)
	if !halves {
		l.b.Op(op.G_SELECT, result(mi), mi.Reg(1), yes, no)
	} else {
		low, high := l.b.Op(op.G_SELECT, like, mi.Reg(1), yes, no), no
		switch mi.Op {
		case op.G_SEXT:
			high = low
		case op.G_ANYEXT:
			high = l.b.Undef(like)
		}
		l.b.Merge(result(mi), low, high)
	}
	mi.Erase()
}

func (l *legalizer) extendTo64(mi *mir.Instr) {
	word, low := l.like(mi, mir.S32), mi.Reg(1)
	if mi.Type(1) != mir.S32 {
		low = l.b.Op(mi.Op, word, low)
	}
	l.b.Merge(result(mi), low, regbank.HighHalf(l.b, mi.Op, word, low))
	mi.Erase()
}

func (l *legalizer) lowBitToMask(mi *mir.Instr) {
	like := regbank.VGPR(mi.Type(1))
	bit := mir.Into(l.f.NewRegWith(like))
	if word := regbank.VGPR(mir.S32); like.Type == mir.S64 {
		halves := l.b.Unmerge(word, mi.Reg(1))
		l.b.Merge(bit, l.lowBit(halves[0]), l.b.Op(op.G_AND, word, halves[1], l.b.Constant(word, 0)))
	} else {
		l.b.Op(op.G_AND, bit, mi.Reg(1), l.b.Constant(like, 1))
	}
	l.b.Compare(mir.IntNE, result(mi), mir.Reg(bit), l.b.Constant(like, 0))
	mi.Erase()
}

// splitHalves does a 64-bit bitwise operation or select on each half; its last two operands are the values.
func (l *legalizer) splitHalves(mi *mir.Instr) {
	half, n := regbank.VGPR(mir.S32), mi.Len()
	if mi.Type(0) == mir.V4S16 {
		half.Type = mir.V2S16
	}
	x, y := l.b.Unmerge(half, mi.Reg(n-2)), l.b.Unmerge(half, mi.Reg(n-1))
	for i := range x {
		x[i] = l.b.With(mi.Flags).Op(mi.Op, half, append(mi.Regs(1, n-2), x[i], y[i])...)
	}
	l.b.Merge(result(mi), x...)
	mi.Erase()
}

func (l *legalizer) splitSignExtension(mi *mir.Instr) {
	word, bits := regbank.VGPR(mir.S32), mi.Imm(2)
	halves := l.b.Unmerge(word, mi.Reg(1))
	if bits > 32 {
		halves[1] = l.b.Value(op.G_SEXT_INREG, word, mir.Use(halves[1]), mir.Imm(bits-32))
	} else {
		// Both halves must see one value, even if the input is undefined.
		halves[0] = l.b.Op(op.G_FREEZE, word, halves[0])
		if bits < 32 {
			halves[0] = l.b.Value(op.G_SEXT_INREG, word, mir.Use(halves[0]), mir.Imm(bits))
		}
		halves[1] = l.b.Op(op.G_ASHR, word, halves[0], l.b.Constant(regbank.SGPR(mir.S32), 31))
	}
	l.b.Merge(result(mi), halves...)
	mi.Erase()
}

// unpackShift shifts the two halves of a scalar register one by one.
func (l *legalizer) unpackShift(mi *mir.Instr) {
	word, ext := regbank.SGPR(mir.S32), regbank.ExtensionFor(mi.Op)
	values, amounts := regbank.Unpack(l.b, ext, mi.Reg(1), false), regbank.Unpack(l.b, ext, mi.Reg(2), false)
	l.b.Op(op.G_BUILD_VECTOR_TRUNC, result(mi), l.b.Op(mi.Op, word, values[0], amounts[0]),
		l.b.Op(mi.Op, word, values[1], amounts[1]))
	mi.Erase()
}

// scalarField selects a bitfield extract now, as S_BFE takes its offset and width packed in one operand.
func (l *legalizer) scalarField(mi *mir.Instr) {
	t := mi.Type(0)
	field := regbank.PackField(l.b, mi.Reg(2), mi.Reg(3))
	// Copies keep the classes away from the generic instructions around it.
	classed := mir.RegInfo{Type: t, Class: isa.SGPRClass(t.Bits())}
	src, control := l.b.Copy(classed, mi.Reg(1)), l.b.Copy(mir.RegInfo{Type: mir.S32, Class: isa.SReg32}, field)
	l.b.Copy(result(mi), l.b.Op(regbank.ScalarExtract(mi.Op == op.G_SBFX, t), classed, src, control))
	mi.Erase()
}

// wideField does a 64-bit bitfield extract, which the vector ALU lacks, by a shift and 32-bit extracts.
func (l *legalizer) wideField(mi *mir.Instr) {
	word := regbank.VGPR(mir.S32)
	whole := regbank.VGPR(mir.S64)
	shiftRight := op.G_LSHR
	if mi.Op == op.G_SBFX {
		shiftRight = op.G_ASHR
	}
	shifted := l.b.Op(shiftRight, whole, mi.Reg(1), mi.Reg(2))
	if width, constant := l.f.ConstantOf(mi.Reg(3)); constant {
		halves, zero := l.b.Unmerge(word, shifted), l.b.Constant(word, 0)
		if width > 32 {
			halves[1] = regbank.LowField(l.b, mi.Op, halves[1], zero, l.b.Constant(word, width-32), width-32)
		} else {
			halves[0], halves[1] = regbank.LowField(l.b, mi.Op, halves[0], zero, mi.Reg(3), width), zero
			if mi.Op == op.G_SBFX {
				halves[1] = regbank.HighHalf(l.b, op.G_SEXT, word, halves[0])
			}
		}
		l.b.Merge(result(mi), halves...)
	} else {
		rest := l.b.Op(op.G_SUB, word, l.b.Constant(regbank.SGPR(mir.S32), 64), mi.Reg(3))
		l.b.Op(shiftRight, result(mi), l.b.Op(op.G_SHL, whole, shifted, rest), rest)
	}
	mi.Erase()
}
