package rewrite

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Unpacked does an operation on a scalar <2 x s16> to each half, in 32 bits.
func (w *Rewriter) Unpacked(mi *mir.Instr) {
	ext, word := ExtensionFor(mi.Op), regbank.SGPR(mir.S32)
	var lows, highs []mir.Reg
	for _, r := range mi.Regs(1, mi.Len()) {
		halves := Unpack(w.B, ext, r, true)
		lows, highs = append(lows, halves[0]), append(highs, halves[1])
	}
	w.B.Op(op.G_BUILD_VECTOR_TRUNC, result(mi), w.B.Op(mi.Op, word, lows...), w.B.Op(mi.Op, word, highs...))
	mi.Erase()
}

// Absolute expands a G_ABS, which the vector ALU lacks, to max(x, 0 - x).
func (w *Rewriter) Absolute(mi *mir.Instr) {
	like := regbank.VGPR(mi.Type(0))
	zero := w.B.Constant(regbank.VGPR(like.Type.Elem()), 0)
	if like.Type.IsVector() {
		zero = w.B.Splat(like, zero)
	}
	w.B.Op(op.G_SMAX, result(mi), mi.Reg(1), w.B.Op(op.G_SUB, like, zero, mi.Reg(1)))
	mi.Erase()
}

// Multiply defines the halves of a 64-bit product in the vector bank, from those of its factors.
func (w *Rewriter) Multiply(product, x, y []mir.Reg) {
	word := regbank.VGPR(mir.S32)
	high := w.B.Op(op.G_ADD, word, w.B.Op(op.G_UMULH, word, x[0], y[0]), w.B.Op(op.G_MUL, word, x[0], y[1]))
	w.B.Op(op.G_ADD, mir.Into(product[1]), high, w.B.Op(op.G_MUL, word, x[1], y[0]))
	w.B.Op(op.G_MUL, mir.Into(product[0]), x[0], y[0])
}

// MultiplyLowHalves takes a 64-bit product whose inputs are known to fit in 32 bits.
func (w *Rewriter) MultiplyLowHalves(mi *mir.Instr) {
	if w.Scalar(mi.Reg(0)) {
		mi.SetOp(isa.S_MUL_U64)
		for i := range 3 {
			w.F.SetClass(mi.Reg(i), isa.SGPR64)
		}
		return
	}
	code, low := isa.G_AMDGPU_MAD_U64_U32, mir.RegInfo{Type: mir.S32, Class: isa.VGPR32}
	if mi.Op == isa.G_AMDGPU_S_MUL_I64_I32 {
		code = isa.G_AMDGPU_MAD_I64_I32
	}
	x, y := w.B.Op(op.G_TRUNC, low, mi.Reg(1)), w.B.Op(op.G_TRUNC, low, mi.Reg(2))
	pair := mir.RegInfo{Type: mir.S64, Class: w.M.VGPRClass(64)}
	w.B.Op2(code, result(mi), mir.InClass(pair.Class), x, y, w.B.Constant(pair, 0))
	mi.Erase()
}

// MultiplyAdd expands a 32 x 32 + 64 with scalar factors into a scalar product and an addition in the addend's bank.
// The flag result is bit 64 of the sum: the carry, and if it is signed also the signs of both terms.
func (w *Rewriter) MultiplyAdd(mi *mir.Instr) {
	x := mi.Reg(2)
	y := mi.Reg(3)
	addend := mi.Reg(4)
	if !w.Scalar(x) {
		return
	}
	signed, onVALU := mi.Op == isa.G_AMDGPU_MAD_I64_I32, !w.Scalar(addend)
	value, constant := w.F.DirectConstant(addend)
	adds := onVALU || !constant || value != 0
	word := regbank.SGPR(mir.S32)
	flag := regbank.SGPR(mir.S32)
	mulHigh := op.G_UMULH
	if signed {
		mulHigh = op.G_SMULH
	}
	low := w.B.Op(op.G_MUL, word, x, y)
	var high mir.Reg
	if vector := regbank.VGPR(mir.S32); w.M.Has(subtarget.SMulHi) {
		high = w.B.Op(mulHigh, word, x, y)
	} else {
		high = w.B.Op(mulHigh, vector, w.B.Copy(vector, x), w.B.Copy(vector, y))
		if !onVALU {
			high = w.ReadFirstLane(high)
		}
	}
	if onVALU {
		word, flag = regbank.VGPR(mir.S32), regbank.VCC()
	}

	var zero, carry mir.Reg
	if signed {
		sign := regbank.SGPR(mir.S32)
		zero = w.B.Constant(mir.InBank(regbank.Of(w.F, high), mir.S32), 0)
		if !w.Scalar(high) {
			sign = regbank.VCC()
		}
		carry = w.B.Compare(mir.IntSLT, sign, high, zero)
		if onVALU && w.Scalar(high) {
			carry = w.B.Op(op.G_TRUNC, flag, carry)
		}
	}
	if adds {
		if onVALU {
			low, high = w.B.Copy(word, low), w.B.Copy(word, high)
		}
		halves := w.B.Unmerge(word, addend)
		if signed {
			carry = w.B.Op(op.G_XOR, flag, carry, w.B.Compare(mir.IntSLT, flag, halves[1], zero))
		}
		var out mir.Reg
		low, out = w.B.Op2(op.G_UADDO, word, flag, low, halves[0])
		high, out = w.B.Op2(op.G_UADDE, word, flag, high, halves[1], out)
		if signed {
			out = w.B.Op(op.G_XOR, flag, carry, out)
		}
		carry = out
	} else if !signed {
		carry = w.B.Constant(flag, 0)
	}
	w.B.Merge(result(mi), low, high)
	w.B.Resize(op.G_TRUNC, mir.Into(mi.Reg(1)), carry)
	mi.Erase()
}

// WideBits does on each half what the vector ALU lacks for 64 bits.
func (w *Rewriter) WideBits(mi *mir.Instr) {
	if mi.Type(1) != mir.S64 || w.Scalar(mi.Reg(1)) {
		return
	}
	word := regbank.VGPR(mir.S32)
	halves := w.B.Unmerge(word, mi.Reg(1))
	switch mi.Op {
	case op.G_CTPOP:
		low := w.B.Op(mi.Op, word, halves[0])
		w.B.Op(op.G_ADD, result(mi), w.B.Op(mi.Op, word, halves[1]), low)
	case op.G_BITREVERSE:
		w.B.Merge(result(mi), w.B.Op(mi.Op, word, halves[1]), w.B.Op(mi.Op, word, halves[0]))
	default:
		// The search gives -1 in a half without a bit, so the unsigned minimum of the two positions is the answer.
		find, add := isa.G_AMDGPU_FFBL_B32, op.G_UADDSAT
		if mi.Op == op.G_CTLZ_ZERO_UNDEF || mi.Op == isa.G_AMDGPU_FFBH_U32 {
			find, halves[0], halves[1] = isa.G_AMDGPU_FFBH_U32, halves[1], halves[0]
		}
		if mi.Op.IsGeneric() {
			add = op.G_ADD
		} else if !w.M.Has(subtarget.IntClampInsts) {
			add = op.G_OR // a position is under 32, and -1 stays
		}
		near, far := w.B.Op(find, word, halves[0]), w.B.Op(find, word, halves[1])
		w.B.Op(op.G_UMIN, result(mi), near, w.B.Op(add, word, far, w.B.Constant(word, 32)))
	}
	mi.Erase()
}

// Bitfield selects a scalar extract now, as S_BFE packs its offset and width, and expands a 64-bit vector one.
func (w *Rewriter) Bitfield(mi *mir.Instr) {
	args := mi.Regs(mi.Len()-3, mi.Len())
	src := args[0]
	offset := args[1]
	width := args[2]
	signed, t := mi.Op == op.G_SBFX || mi.Intrinsic() == intrinsic.Sbfe, mi.Type(0)
	switch {
	case w.Scalar(mi.Reg(0)):
		extract := w.B.Instr(ScalarExtract(signed, t), mir.Def(mi.Reg(0)), mir.Use(src),
			mir.Use(PackField(w.B, offset, width)))
		for i := range 3 {
			w.F.Constrain(extract.Reg(i), extract.Desc.Operands[i].Class)
		}
	case t == mir.S64:
		w.wideBitfield(result(mi), signed, src, offset, width)
	default:
		return
	}
	mi.Erase()
}

func (w *Rewriter) wideBitfield(dst mir.Dst, signed bool, src, offset, width mir.Reg) {
	word := regbank.VGPR(mir.S32)
	whole := regbank.VGPR(mir.S64)
	shift := op.G_LSHR
	extract := op.G_UBFX
	if signed {
		shift, extract = op.G_ASHR, op.G_SBFX
	}
	shifted := w.B.Op(shift, whole, src, offset)
	halves := w.B.Unmerge(word, shifted)
	bits, constant := w.F.ConstantOf(width)
	if !constant {
		rest := w.B.Op(op.G_SUB, word, w.B.Constant(word, 64), width)
		w.B.Op(shift, dst, w.B.Op(op.G_SHL, whole, shifted, rest), rest)
		return
	}
	if zero := w.B.Constant(word, 0); bits > 32 {
		halves[1] = LowField(w.B, extract, halves[1], zero, w.B.Constant(word, bits-32), bits-32)
	} else {
		halves[0], halves[1] = LowField(w.B, extract, halves[0], zero, width, bits), zero
		if signed {
			halves[1] = HighHalf(w.B, op.G_SEXT, word, halves[0])
		}
	}
	w.B.Merge(dst, halves...)
}
