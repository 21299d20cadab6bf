package byuniformity

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/rewrite"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The rewrites of arithmetic. Each finds the builder before its instruction, whose operands are in place.

func result(mi *mir.Instr) mir.Into { return mir.Into(mi.Reg(0)) }

// like describes a register of type t in the bank of the result of mi.
func (l *legalizer) like(mi *mir.Instr, t mir.Type) mir.RegInfo {
	return mir.InBank(l.F.Bank(mi.Reg(0)), t)
}

func (l *legalizer) widenConstant(mi *mir.Instr) {
	l.B.Constant(result(mi), int64(mi.Operand(1).Unsigned()))
	mi.Erase()
}

// widenPhi carries a uniform boolean in 32 bits.
func (l *legalizer) widenPhi(phi *mir.Instr) {
	l.B.Before = phi.Block().FirstNonPhi()
	l.placeResult(phi.Operand(0), wide)
	for i := 1; i < phi.Len(); i += 2 {
		at := mir.AfterDef(l.F, phi.Reg(i))
		l.B.Block, l.B.Before = at.Block, at.Before
		phi.Operand(i).SetReg(l.placeInput(phi.Reg(i), wide))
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
	yes, no := l.B.Constant(like, truth), l.B.Constant(like, 0)
	if !halves {
		l.B.Op(op.G_SELECT, result(mi), mi.Reg(1), yes, no)
	} else {
		low, high := l.B.Op(op.G_SELECT, like, mi.Reg(1), yes, no), no
		switch mi.Op {
		case op.G_SEXT:
			high = low
		case op.G_ANYEXT:
			high = l.B.Undef(like)
		}
		l.B.Merge(result(mi), low, high)
	}
	mi.Erase()
}

func (l *legalizer) extendTo64(mi *mir.Instr) {
	word, low := l.like(mi, mir.S32), mi.Reg(1)
	if mi.Type(1) != mir.S32 {
		low = l.B.Op(mi.Op, word, low)
	}
	l.B.Merge(result(mi), low, rewrite.HighHalf(l.B, mi.Op, word, low))
	mi.Erase()
}

func (l *legalizer) lowBitToMask(mi *mir.Instr) {
	if t := mi.Type(1); t != mir.S32 && t != mir.S64 && (t != mir.S16 || !l.M.Has(subtarget.Insts16Bit)) {
		mi.Operand(1).SetReg(l.B.Resize(op.G_ANYEXT, regbank.VGPR(mir.S32), mi.Reg(1)))
	}
	like := regbank.VGPR(mi.Type(1))
	bit := mir.Into(l.F.NewRegWith(like))
	if word := regbank.VGPR(mir.S32); like.Type == mir.S64 {
		halves := l.B.Unmerge(word, mi.Reg(1))
		l.B.Merge(bit, l.lowBit(halves[0]), l.B.Op(op.G_AND, word, halves[1], l.B.Constant(word, 0)))
	} else {
		l.B.Op(op.G_AND, bit, mi.Reg(1), l.B.Constant(like, 1))
	}
	l.B.Compare(mir.IntNE, result(mi), mir.Reg(bit), l.B.Constant(like, 0))
	mi.Erase()
}

// splitHalves does a 64-bit bitwise operation or select on each half; its last two operands are the values.
func (l *legalizer) splitHalves(mi *mir.Instr) {
	half, n := regbank.VGPR(mir.S32), mi.Len()
	if mi.Type(0) == mir.V4S16 {
		half.Type = mir.V2S16
	}
	x, y := l.B.Unmerge(half, mi.Reg(n-2)), l.B.Unmerge(half, mi.Reg(n-1))
	for i := range x {
		x[i] = l.B.With(mi.Flags).Op(mi.Op, half, append(mi.Regs(1, n-2), x[i], y[i])...)
	}
	l.B.Merge(result(mi), x...)
	mi.Erase()
}

// halves splits a 64-bit input in the vector bank.
func (l *legalizer) halves(mi *mir.Instr, i int) []mir.Reg {
	return l.B.Unmerge(regbank.VGPR(mir.S32), mi.Reg(i))
}

func (l *legalizer) insertElement(mi *mir.Instr) { l.InsertElement(mi, l.halves) }

func (l *legalizer) splitProduct(mi *mir.Instr) {
	word := regbank.VGPR(mir.S32)
	product := []mir.Reg{l.F.NewRegWith(word), l.F.NewRegWith(word)}
	l.Multiply(product, l.halves(mi, 1), l.halves(mi, 2))
	l.B.Merge(result(mi), product...)
	mi.Erase()
}

func (l *legalizer) splitSignExtension(mi *mir.Instr) {
	word, bits := regbank.VGPR(mir.S32), mi.Imm(2)
	halves := l.B.Unmerge(word, mi.Reg(1))
	if bits > 32 {
		halves[1] = l.B.Value(op.G_SEXT_INREG, word, mir.Use(halves[1]), mir.Imm(bits-32))
	} else {
		// Both halves must see one value, even if the input is undefined.
		halves[0] = l.B.Op(op.G_FREEZE, word, halves[0])
		if bits < 32 {
			halves[0] = l.B.Value(op.G_SEXT_INREG, word, mir.Use(halves[0]), mir.Imm(bits))
		}
		halves[1] = l.B.Op(op.G_ASHR, word, halves[0], l.B.Constant(regbank.SGPR(mir.S32), 31))
	}
	l.B.Merge(result(mi), halves...)
	mi.Erase()
}

// unpackShift shifts the two halves of a scalar register one by one.
func (l *legalizer) unpackShift(mi *mir.Instr) {
	word, ext := regbank.SGPR(mir.S32), rewrite.ExtensionFor(mi.Op)
	values, amounts := rewrite.Unpack(l.B, ext, mi.Reg(1), false), rewrite.Unpack(l.B, ext, mi.Reg(2), false)
	l.B.Op(op.G_BUILD_VECTOR_TRUNC, result(mi), l.B.Op(mi.Op, word, values[0], amounts[0]),
		l.B.Op(mi.Op, word, values[1], amounts[1]))
	mi.Erase()
}

// unpackFloats does an operation on a scalar pair of halves to each.
func (l *legalizer) unpackFloats(mi *mir.Instr) {
	half := regbank.SGPR(mir.S16)
	var inputs [2][]mir.Reg
	for _, packed := range mi.Regs(1, mi.Len()) {
		for i, word := range rewrite.Unpack(l.B, op.G_ANYEXT, packed, false) {
			inputs[i] = append(inputs[i], l.B.Op(op.G_TRUNC, half, word))
		}
	}
	b := l.B.With(mi.Flags)
	l.B.Merge(result(mi), b.Op(mi.Op, half, inputs[0]...), b.Op(mi.Op, half, inputs[1]...))
	mi.Erase()
}

// scalarField selects a bitfield extract now, as S_BFE takes its offset and width packed in one operand.
func (l *legalizer) scalarField(mi *mir.Instr) {
	t := mi.Type(0)
	field := rewrite.PackField(l.B, mi.Reg(2), mi.Reg(3))
	// Copies keep the classes away from the generic instructions around it.
	classed := mir.RegInfo{Type: t, Class: isa.SGPRClass(t.Bits())}
	src, control := l.B.Copy(classed, mi.Reg(1)), l.B.Copy(mir.RegInfo{Type: mir.S32, Class: isa.SReg32}, field)
	l.B.Copy(result(mi), l.B.Op(rewrite.ScalarExtract(mi.Op == op.G_SBFX, t), classed, src, control))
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
	shifted := l.B.Op(shiftRight, whole, mi.Reg(1), mi.Reg(2))
	if width, constant := l.F.ConstantOf(mi.Reg(3)); constant {
		halves, zero := l.B.Unmerge(word, shifted), l.B.Constant(word, 0)
		if width > 32 {
			halves[1] = rewrite.LowField(l.B, mi.Op, halves[1], zero, l.B.Constant(word, width-32), width-32)
		} else {
			halves[0], halves[1] = rewrite.LowField(l.B, mi.Op, halves[0], zero, mi.Reg(3), width), zero
			if mi.Op == op.G_SBFX {
				halves[1] = rewrite.HighHalf(l.B, op.G_SEXT, word, halves[0])
			}
		}
		l.B.Merge(result(mi), halves...)
	} else {
		rest := l.B.Op(op.G_SUB, word, l.B.Constant(regbank.SGPR(mir.S32), 64), mi.Reg(3))
		l.B.Op(shiftRight, result(mi), l.B.Op(op.G_SHL, whole, shifted, rest), rest)
	}
	mi.Erase()
}
