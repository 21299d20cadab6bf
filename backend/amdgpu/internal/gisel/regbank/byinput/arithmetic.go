package byinput

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// narrowArithmetic does in 32 bits what the scalar ALU lacks for 16.
func (s *selector) narrowArithmetic(mi *mir.Instr) {
	if !s.scalar(mi.Reg(0)) {
		return
	}
	ext, word := regbank.ExtensionFor(mi.Op), regbank.SGPR(mir.S32)
	switch mi.Type(0) {
	case mir.S16:
		switch mi.Op {
		case op.G_ABS:
			s.widen(mi, ext)
		case op.G_SHL, op.G_LSHR, op.G_ASHR:
			s.widen(mi, ext)
			if mi.Type(2) == mir.S16 {
				s.widenInput(s.b, mi.Operand(2), op.G_ZEXT, isa.SGPRBank)
			}
		default:
			s.widen(mi, ext, ext)
		}
	case mir.V2S16:
		var lows, highs []mir.Reg
		for _, r := range mi.Regs(1, mi.Len()) {
			halves := regbank.Unpack(s.b, ext, r, true)
			lows, highs = append(lows, halves[0]), append(highs, halves[1])
		}
		s.b.Op(op.G_BUILD_VECTOR_TRUNC, result(mi), s.b.Op(mi.Op, word, lows...), s.b.Op(mi.Op, word, highs...))
		mi.Erase()
	}
}

// absolute has an instruction only in the scalar ALU; elsewhere it is max(x, 0 - x).
func (s *selector) absolute(mi *mir.Instr) {
	if s.scalar(mi.Reg(0)) {
		s.narrowArithmetic(mi)
		return
	}
	like := regbank.VGPR(mi.Type(0))
	zero := s.b.Constant(regbank.VGPR(like.Type.Elem()), 0)
	if like.Type.IsVector() {
		zero = s.b.Splat(like, zero)
	}
	s.b.Op(op.G_SMAX, result(mi), mi.Reg(1), s.b.Op(op.G_SUB, like, zero, mi.Reg(1)))
	mi.Erase()
}

func (s *selector) multiply(mi *mir.Instr) {
	if mi.Type(0) != mir.S64 || s.scalar(mi.Reg(0)) {
		s.narrowArithmetic(mi)
		return
	}
	word := regbank.VGPR(mir.S32)
	x := s.halvesOf(mi, 1)
	y := s.halvesOf(mi, 2)
	high := s.b.Op(op.G_ADD, word, s.b.Op(op.G_UMULH, word, x[0], y[0]), s.b.Op(op.G_MUL, word, x[0], y[1]))
	s.b.Op(op.G_ADD, mir.Into(s.halves[0][1]), high, s.b.Op(op.G_MUL, word, x[1], y[0]))
	s.b.Op(op.G_MUL, mir.Into(s.halves[0][0]), x[0], y[0])
	mi.Erase()
}

// multiplyLowHalves takes a 64-bit product whose inputs are known to fit in 32 bits.
func (s *selector) multiplyLowHalves(mi *mir.Instr) {
	if s.scalar(mi.Reg(0)) {
		mi.SetOp(isa.S_MUL_U64)
		for i := range 3 {
			s.f.SetClass(mi.Reg(i), isa.SGPR64)
		}
		return
	}
	code, low := isa.G_AMDGPU_MAD_U64_U32, mir.RegInfo{Type: mir.S32, Class: isa.VGPR32}
	if mi.Op == isa.G_AMDGPU_S_MUL_I64_I32 {
		code = isa.G_AMDGPU_MAD_I64_I32
	}
	x, y := s.b.Op(op.G_TRUNC, low, mi.Reg(1)), s.b.Op(op.G_TRUNC, low, mi.Reg(2))
	pair := mir.RegInfo{Type: mir.S64, Class: s.m.VGPRClass(64)}
	s.b.Op2(code, result(mi), mir.InClass(pair.Class), x, y, s.b.Constant(pair, 0))
	mi.Erase()
}

// multiplyAdd expands a 32 x 32 + 64 with scalar factors into a scalar product and an addition in the addend's bank.
// The flag result is bit 64 of the sum: the carry, and if it is signed also the signs of both terms.
func (s *selector) multiplyAdd(mi *mir.Instr) {
	x := mi.Reg(2)
	y := mi.Reg(3)
	addend := mi.Reg(4)
	if !s.scalar(x) {
		return
	}
	signed, onVALU := mi.Op == isa.G_AMDGPU_MAD_I64_I32, !s.scalar(addend)
	value, constant := s.f.DirectConstant(addend)
	adds := onVALU || !constant || value != 0
	word := regbank.SGPR(mir.S32)
	flag := regbank.SGPR(mir.S32)
	mulHigh := op.G_UMULH
	if signed {
		mulHigh = op.G_SMULH
	}
	low := s.b.Op(op.G_MUL, word, x, y)
	var high mir.Reg
	if vector := regbank.VGPR(mir.S32); s.m.Has(subtarget.SMulHi) {
		high = s.b.Op(mulHigh, word, x, y)
	} else {
		high = s.b.Op(mulHigh, vector, s.b.Copy(vector, x), s.b.Copy(vector, y))
		if !onVALU {
			high = s.readFirstLane(high)
		}
	}
	if onVALU {
		word, flag = regbank.VGPR(mir.S32), regbank.VCC()
	}

	var zero, carry mir.Reg
	if signed {
		sign := regbank.SGPR(mir.S32)
		zero = s.b.Constant(mir.InBank(regbank.Of(s.f, high), mir.S32), 0)
		if !s.scalar(high) {
			sign = regbank.VCC()
		}
		carry = s.b.Compare(mir.IntSLT, sign, high, zero)
		if onVALU && s.scalar(high) {
			carry = s.b.Op(op.G_TRUNC, flag, carry)
		}
	}
	if adds {
		if onVALU {
			low, high = s.b.Copy(word, low), s.b.Copy(word, high)
		}
		halves := s.b.Unmerge(word, addend)
		if signed {
			carry = s.b.Op(op.G_XOR, flag, carry, s.b.Compare(mir.IntSLT, flag, halves[1], zero))
		}
		var out mir.Reg
		low, out = s.b.Op2(op.G_UADDO, word, flag, low, halves[0])
		high, out = s.b.Op2(op.G_UADDE, word, flag, high, halves[1], out)
		if signed {
			out = s.b.Op(op.G_XOR, flag, carry, out)
		}
		carry = out
	} else if !signed {
		carry = s.b.Constant(flag, 0)
	}
	s.b.Merge(result(mi), low, high)
	s.b.Resize(op.G_TRUNC, mir.Into(mi.Reg(1)), carry)
	mi.Erase()
}

// wideBits does on each half what the vector ALU lacks for 64 bits.
func (s *selector) wideBits(mi *mir.Instr) {
	if mi.Type(1) != mir.S64 || s.scalar(mi.Reg(1)) {
		return
	}
	word := regbank.VGPR(mir.S32)
	halves := s.b.Unmerge(word, mi.Reg(1))
	switch mi.Op {
	case op.G_CTPOP:
		low := s.b.Op(mi.Op, word, halves[0])
		s.b.Op(op.G_ADD, result(mi), s.b.Op(mi.Op, word, halves[1]), low)
	case op.G_BITREVERSE:
		s.b.Merge(result(mi), s.b.Op(mi.Op, word, halves[1]), s.b.Op(mi.Op, word, halves[0]))
	default:
		// The search gives -1 in a half without a bit, so the unsigned minimum of the two positions is the answer.
		find, add := isa.G_AMDGPU_FFBL_B32, op.G_UADDSAT
		if mi.Op == op.G_CTLZ_ZERO_UNDEF || mi.Op == isa.G_AMDGPU_FFBH_U32 {
			find, halves[0], halves[1] = isa.G_AMDGPU_FFBH_U32, halves[1], halves[0]
		}
		if mi.Op.IsGeneric() {
			add = op.G_ADD
		}
		near, far := s.b.Op(find, word, halves[0]), s.b.Op(find, word, halves[1])
		s.b.Op(op.G_UMIN, result(mi), near, s.b.Op(add, word, far, s.b.Constant(word, 32)))
	}
	mi.Erase()
}

// bitfield selects a scalar extract now, as S_BFE packs its offset and width, and expands a 64-bit vector one.
func (s *selector) bitfield(mi *mir.Instr) {
	args := mi.Regs(mi.Len()-3, mi.Len())
	src := args[0]
	offset := args[1]
	width := args[2]
	signed, t := mi.Op == op.G_SBFX || mi.Intrinsic() == intrinsic.Sbfe, mi.Type(0)
	switch {
	case s.scalar(mi.Reg(0)):
		extract := s.b.Instr(regbank.ScalarExtract(signed, t), mir.Def(mi.Reg(0)), mir.Use(src),
			mir.Use(regbank.PackField(s.b, offset, width)))
		for i := range 3 {
			s.f.Constrain(extract.Reg(i), extract.Desc.Operands[i].Class)
		}
	case t == mir.S64:
		s.wideBitfield(result(mi), signed, src, offset, width)
	default:
		return
	}
	mi.Erase()
}

func (s *selector) wideBitfield(dst mir.Dst, signed bool, src, offset, width mir.Reg) {
	word := regbank.VGPR(mir.S32)
	whole := regbank.VGPR(mir.S64)
	shift := op.G_LSHR
	extract := op.G_UBFX
	if signed {
		shift, extract = op.G_ASHR, op.G_SBFX
	}
	shifted := s.b.Op(shift, whole, src, offset)
	halves := s.b.Unmerge(word, shifted)
	bits, constant := s.f.ConstantOf(width)
	if !constant {
		rest := s.b.Op(op.G_SUB, word, s.b.Constant(word, 64), width)
		s.b.Op(shift, dst, s.b.Op(op.G_SHL, whole, shifted, rest), rest)
		return
	}
	if zero := s.b.Constant(word, 0); bits > 32 {
		halves[1] = regbank.LowField(s.b, extract, halves[1], zero, s.b.Constant(word, bits-32), bits-32)
	} else {
		halves[0], halves[1] = regbank.LowField(s.b, extract, halves[0], zero, width, bits), zero
		if signed {
			halves[1] = regbank.HighHalf(s.b, op.G_SEXT, word, halves[0])
		}
	}
	s.b.Merge(dst, halves...)
}
