package isel

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func binary(code op.Code) *pattern { return is(code, a, b) }

// fused is outer(inner(a, b), c) in one vector instruction.
func (t *tables) fused(outer, inner, code op.Code) {
	t.on(s32, is(outer, binary(inner).once(), c), code).when(fitsBus).by(func(s *selector, m *match, code op.Code) {
		if inner == op.G_SHL {
			m.slots[1] = use(s.shiftAmount(m.reg(1), 32))
		} else if outer == op.G_SHL {
			m.slots[2] = use(s.shiftAmount(m.reg(2), 32))
		}
		s.replace(m.root, code, 0, m.slots[:3])
	})
}

// negatedIsInline holds for a constant that needs a literal while its negation does not.
func negatedIsInline(s *selector, r mir.Reg) bool {
	v, ok := s.f.DirectConstant(r)
	return ok && v < -16 && v >= -64
}

func subtractNegated(s *selector, m *match, code op.Code) {
	v, _ := s.f.DirectConstant(m.reg(1))
	s.replace(m.root, code, 0, []mir.Operand{m.slots[0], mir.Imm(-v)})
}

func (t *tables) arithmetic() {
	for n, code := range [...]op.Code{
		isa.S_LSHL1_ADD_U32, isa.S_LSHL2_ADD_U32, isa.S_LSHL3_ADD_U32, isa.S_LSHL4_ADD_U32,
	} {
		t.on(s32, is(op.G_ADD, is(op.G_SHL, a, constant(int64(n+1))).once(), b), code)
	}
	product := binary(op.G_MUL).once()
	productPlus := func(x, y *pattern) {
		t.on(s32, is(op.G_ADD, x, y), isa.V_MAD_U64_U32_e64).
			when(has(subtarget.GFX9Insts)).when(fitsBus).by((*selector).multiplyAdd32)
	}
	productPlus(c.where(func(s *selector, r mir.Reg) bool { return s.bankOf(r) == isa.VGPRBank }), product)
	sums := t.count(op.G_ADD)
	t.fused(op.G_ADD, op.G_SHL, isa.V_LSHL_ADD_U32_e64)
	t.on(s32, is(op.G_ADD, callOf(intrinsic.MulU24, a, b).once(), c), isa.V_MAD_U32_U24_e64)
	t.on(s32, is(op.G_ADD, callOf(intrinsic.MulI24, a, b).once(), c), isa.V_MAD_I32_I24_e64)
	t.fused(op.G_ADD, op.G_ADD, isa.V_ADD3_U32_e64)
	t.fused(op.G_ADD, op.G_XOR, isa.V_XAD_U32_e64)
	productPlus(product, c)
	t.leftFirst(op.G_ADD, sums)
	t.on(s32, is(op.G_ADD, is(op.G_CTPOP, a.of(s32)), b), isa.V_BCNT_U32_B32_e64)
	t.on(s16, is(op.G_ADD, binary(op.G_MUL), c), isa.V_MAD_U16_e64, isa.V_MAD_U16_gfx9_e64)

	// x + -k = x - k, where only k is an inline constant.
	t.on(s32, is(op.G_ADD, a, b.where(negatedIsInline)), isa.S_SUB_I32, isa.V_SUB_U32_e64, isa.V_SUB_CO_U32_e64).
		by(subtractNegated)
	t.on(s16, is(op.G_ADD, a, b.where(negatedIsInline)), isa.V_SUB_U16_e64, isa.V_SUB_NC_U16_e64).by(subtractNegated)

	t.on(s32, binary(op.G_ADD), isa.S_ADD_I32, isa.V_ADD_U32_e64)
	t.on(s32, binary(op.G_SUB), isa.S_SUB_I32, isa.V_SUB_U32_e64)
	t.on(s64, binary(op.G_ADD), isa.S_ADD_U64)
	t.on(s64, binary(op.G_SUB), isa.S_SUB_U64)
	t.on(s16, binary(op.G_ADD), isa.V_ADD_U16_e64, isa.V_ADD_NC_U16_e64)
	t.on(s16, binary(op.G_SUB), isa.V_SUB_U16_e64, isa.V_SUB_NC_U16_e64)
	t.on(v2s16, is(op.G_ADD, binary(op.G_MUL), c), isa.V_PK_MAD_U16)
	t.on(v2s16, binary(op.G_ADD), isa.V_PK_ADD_U16)

	t.on(v2s16, binary(op.G_SUB), isa.V_PK_SUB_I16)
	narrow := func(_ *selector, m *match) bool { return m.root.Type(0).Bits() == 32 }
	t.on(0, is(op.G_PTR_ADD, binary(op.G_PTR_ADD).once(), c), isa.V_ADD3_U32_e64).when(narrow).when(fitsBus)
	t.code((*selector).addOrSubtract, op.G_ADD, op.G_SUB, op.G_PTR_ADD)
	t.code((*selector).withCarry, op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_USUBE)
	t.code((*selector).maskPointer, op.G_PTRMASK)

	clamp := imm(isa.Clamp, 1)
	t.on(s32, binary(op.G_UADDSAT), isa.V_ADD_U32_e64, isa.V_ADD_CO_U32_e64).
		when(has(subtarget.IntClampInsts)).with(clamp)
	t.on(s32, binary(op.G_USUBSAT), isa.V_SUB_U32_e64, isa.V_SUB_CO_U32_e64).
		when(has(subtarget.IntClampInsts)).with(clamp)
	t.on(s32, binary(op.G_SADDSAT), isa.V_ADD_I32_e64).with(clamp)
	t.on(s32, binary(op.G_SSUBSAT), isa.V_SUB_I32_e64).with(clamp)
	t.on(s16, binary(op.G_UADDSAT), isa.V_ADD_U16_e64, isa.V_ADD_NC_U16_e64).with(clamp)
	t.on(s16, binary(op.G_USUBSAT), isa.V_SUB_U16_e64, isa.V_SUB_NC_U16_e64).with(clamp)
	t.on(s16, binary(op.G_SADDSAT), isa.V_ADD_I16_e64).with(clamp)
	t.on(s16, binary(op.G_SSUBSAT), isa.V_SUB_I16_e64).with(clamp)
	t.on(v2s16, binary(op.G_UADDSAT), isa.V_PK_ADD_U16).with(clamp)
	t.on(v2s16, binary(op.G_USUBSAT), isa.V_PK_SUB_U16).with(clamp)
	t.on(v2s16, binary(op.G_SADDSAT), isa.V_PK_ADD_I16).with(clamp)
	t.on(v2s16, binary(op.G_SSUBSAT), isa.V_PK_SUB_I16).with(clamp)

	t.on(s32, binary(op.G_MUL), isa.S_MUL_I32, isa.V_MUL_LO_U32_e64)
	t.on(s64, binary(op.G_MUL), isa.S_MUL_U64)
	t.on(s16, binary(op.G_MUL), isa.V_MUL_LO_U16_opsel_e64, isa.V_MUL_LO_U16_e64)
	t.on(v2s16, binary(op.G_MUL), isa.V_PK_MUL_LO_U16)
	t.on(s32, binary(op.G_UMULH), isa.S_MUL_HI_U32, isa.V_MUL_HI_U32_e64)
	t.on(s32, binary(op.G_SMULH), isa.S_MUL_HI_I32, isa.V_MUL_HI_I32_e64)
	t.code((*selector).multiplyAdd64, isa.G_AMDGPU_MAD_U64_U32, isa.G_AMDGPU_MAD_I64_I32)
	t.on(s32, is(op.G_ABS, a), isa.S_ABS_I32)
	t.on(s32, is(op.G_SMAX, a, is(op.G_SUB, constant(0), a)), isa.S_ABS_I32)
	t.on(v2s16, binary(isa.G_AMDGPU_CVT_PK_I16_I32), isa.V_CVT_PK_I16_I32_e64)
}

var anything = &pattern{}

func allOnes(s *selector, r mir.Reg) bool {
	built := s.f.DefBy(op.G_BUILD_VECTOR, r)
	return built != nil && s.isConstant(built.Reg(1), -1) && s.isConstant(built.Reg(2), -1)
}

func (t *tables) bitwise() {
	for _, typ := range [...]mir.Type{s32, s64} {
		// (b & a) | (c & ~a) = c ^ (a & (b ^ c))
		t.on(typ, is(op.G_OR, is(op.G_AND, b, a), is(op.G_AND, c, not(a))), isa.V_BFI_B32_e64).ignoringCopies().
			by((*selector).insertField)
		t.on(typ, is(op.G_XOR, c, is(op.G_AND, a, is(op.G_XOR, b, c))), isa.V_BFI_B32_e64).ignoringCopies().
			by((*selector).insertField)
	}
	t.on(s32, is(op.G_AND, is(op.G_LSHR, a, b).once(),
		is(op.G_ADD, is(op.G_SHL, constant(1), c).once(), constant(-1)).once()), isa.V_BFE_U32_e64)
	unions := t.count(op.G_OR)
	t.on(s32, is(op.G_OR, is(op.G_AND, a, b).once(), c), isa.V_AND_OR_B32_e64).when(fitsBus)
	t.fused(op.G_OR, op.G_SHL, isa.V_LSHL_OR_B32_e64)
	t.fused(op.G_OR, op.G_OR, isa.V_OR3_B32_e64)
	t.leftFirst(op.G_OR, unions)

	for _, w := range [...]struct {
		typ                                           mir.Type
		and, or, xor, not, andN, orN, nand, nor, xnor op.Code
	}{
		{s32, isa.S_AND_B32, isa.S_OR_B32, isa.S_XOR_B32, isa.S_NOT_B32, isa.S_ANDN2_B32, isa.S_ORN2_B32,
			isa.S_NAND_B32, isa.S_NOR_B32, isa.S_XNOR_B32},
		{s64, isa.S_AND_B64, isa.S_OR_B64, isa.S_XOR_B64, isa.S_NOT_B64, isa.S_ANDN2_B64, isa.S_ORN2_B64,
			isa.S_NAND_B64, isa.S_NOR_B64, isa.S_XNOR_B64},
	} {
		t.on(w.typ, not(binary(op.G_AND).once()), w.nand)
		t.on(w.typ, not(binary(op.G_OR).once()), w.nor)
		t.on(w.typ, not(binary(op.G_XOR).once()), w.xnor)
		t.on(w.typ, is(op.G_AND, a, not(b)), w.andN)
		t.on(w.typ, is(op.G_OR, a, not(b)), w.orN)
		t.on(w.typ, not(a), w.not)
		t.on(w.typ, binary(op.G_AND), w.and)
		t.on(w.typ, binary(op.G_OR), w.or)
		t.on(w.typ, binary(op.G_XOR), w.xor)
	}
	t.on(s16, is(op.G_AND, a, not(b)), isa.S_ANDN2_B32)
	t.on(s16, is(op.G_OR, a, not(b)), isa.S_ORN2_B32)
	t.on(s16, not(a), isa.S_NOT_B32)
	inverted := is(op.G_XOR, b, anything.where(allOnes))
	t.on(v2s16, is(op.G_AND, a, inverted), isa.S_ANDN2_B32)
	t.on(v2s16, is(op.G_OR, a, inverted), isa.S_ORN2_B32)
	t.on(v2s32, is(op.G_AND, a, inverted), isa.S_ANDN2_B64)
	t.on(v2s32, is(op.G_OR, a, inverted), isa.S_ORN2_B64)
	t.on(s32, not(binary(op.G_XOR).once()), isa.V_XNOR_B32_e64)
	t.on(s32, is(op.G_XOR, not(a), b), isa.V_XNOR_B32_e64)
	t.fused(op.G_XOR, op.G_XOR, isa.V_XOR3_B32_e64)
	t.on(s32, not(a), isa.V_NOT_B32_e32)
	for _, w := range [...][3]op.Code{
		{op.G_AND, isa.V_AND_B32_e64, isa.V_AND_B16_t16_e64}, {op.G_OR, isa.V_OR_B32_e64, isa.V_OR_B16_t16_e64},
		{op.G_XOR, isa.V_XOR_B32_e64, isa.V_XOR_B16_t16_e64},
	} {
		t.on(s16, binary(w[0]), w[2]).when(has(subtarget.UseRealTrue16))
		for _, typ := range [...]mir.Type{s32, s16, v2s16} {
			t.on(typ, binary(w[0]), w[1])
		}
	}
	t.code((*selector).scalarBitwise, op.G_AND, op.G_OR, op.G_XOR)

	t.on(s32, is(op.G_CTPOP, a.of(s32)), isa.S_BCNT1_I32_B32, isa.V_BCNT_U32_B32_e64)
	t.on(s32, is(op.G_CTPOP, a.of(s64)), isa.S_BCNT1_I32_B64)
	for _, code := range [...]op.Code{op.G_CTLZ_ZERO_UNDEF, isa.G_AMDGPU_FFBH_U32} {
		t.on(s32, is(code, a.of(s32)), isa.S_FLBIT_I32_B32, isa.V_FFBH_U32_e64)
		t.on(s32, is(code, a.of(s64)), isa.S_FLBIT_I32_B64)
	}
	for _, code := range [...]op.Code{op.G_CTTZ_ZERO_UNDEF, isa.G_AMDGPU_FFBL_B32} {
		t.on(s32, is(code, a.of(s32)), isa.S_FF1_I32_B32, isa.V_FFBL_B32_e64)
		t.on(s32, is(code, a.of(s64)), isa.S_FF1_I32_B64)
	}
	t.on(s32, is(op.G_BITREVERSE, a), isa.S_BREV_B32, isa.V_BFREV_B32_e64)
	t.on(s64, is(op.G_BITREVERSE, a), isa.S_BREV_B64)
	t.on(s64, is(op.G_BITREVERSE, a), isa.V_BFREV_B32_e64).by((*selector).reverse64)
	t.on(s32, is(op.G_BSWAP, a), isa.V_PERM_B32_e64).by(permute(0x00010203))
	t.on(s16, is(op.G_BSWAP, a), isa.V_PERM_B32_e64).by(permute(0x0c0c0001))
	t.on(v2s16, is(op.G_BSWAP, a), isa.V_PERM_B32_e64).by(permute(0x02030001))
	t.on(s32, is(op.G_BSWAP, a), isa.V_BFI_B32_e64).by((*selector).swapByRotating)
	t.code((*selector).extractField, op.G_SBFX, op.G_UBFX)
}

// permute picks the bytes of a source; 0x0c picks zero.
func permute(selection int64) func(*selector, *match, op.Code) {
	return func(s *selector, m *match, code op.Code) {
		s.replace(m.root, code, 0, []mir.Operand{mir.Imm(0), m.slots[0], use(s.scalarConstant(selection))})
	}
}

// shiftAmount drops a mask of the amount that keeps all the bits that the shift reads.
func (s *selector) shiftAmount(amount mir.Reg, width int) mir.Reg {
	if and := s.f.DefBy(op.G_AND, amount); and != nil {
		if mask, ok := s.f.DirectConstant(and.Reg(2)); ok {
			kept := s.known.Bits(and.Reg(1)).Zero.Or(apint.New(s.f.Bits(amount), mask))
			if kept.TrailingOnes() >= bits.TrailingZeros(uint(width)) {
				return and.Reg(1)
			}
		}
	}
	return amount
}

// wideProduct adds the row for a 24-bit multiplication with a result of 64 bits.
func (t *tables) wideProduct(id target.Intrinsic, low, high op.Code) {
	t.onCall(id, s64, callOf(id, a, b), low).by(func(s *selector, m *match, _ op.Code) {
		factors := m.slots[:2]
		upper := s.value(high, isa.VGPR32, factors...)
		s.sequence(result(m.root), 32, s.value(low, isa.VGPR32, factors...), upper)
		s.settle(m.root.Reg(0))
	})
}

// shift adds a row for a shift; reversed instructions take the amount first.
func (t *tables) shift(typ mir.Type, shift op.Code, reversed bool, codes ...op.Code) {
	amount := s32
	if typ.ElemBits() == 16 {
		amount = typ
	}
	t.on(typ, is(shift, a, b.of(amount)), codes...).by(func(s *selector, m *match, code op.Code) {
		sources := []mir.Operand{m.slots[0], use(s.shiftAmount(m.reg(1), typ.ElemBits()))}
		if reversed {
			sources[0], sources[1] = sources[1], sources[0]
		}
		s.replace(m.root, code, 0, sources)
	})
}

// shifts lists the scalar and vector instructions for each shift. Old and New ones replace the other on some
// generations.
var shifts = [...]struct{ shift, s32, s64, v32, v64, v64Old, v64New, v16, v16New, packed op.Code }{
	{
		shift: op.G_SHL,
		s32:   isa.S_LSHL_B32, s64: isa.S_LSHL_B64,
		v32: isa.V_LSHLREV_B32_e64,
		v64: isa.V_LSHLREV_B64_e64, v64Old: isa.V_LSHL_B64_e64, v64New: isa.V_LSHLREV_B64_pseudo_e64,
		v16: isa.V_LSHLREV_B16_e64, v16New: isa.V_LSHLREV_B16_opsel_e64,
		packed: isa.V_PK_LSHLREV_B16,
	},
	{
		shift: op.G_LSHR,
		s32:   isa.S_LSHR_B32, s64: isa.S_LSHR_B64,
		v32: isa.V_LSHRREV_B32_e64,
		v64: isa.V_LSHRREV_B64_e64, v64Old: isa.V_LSHR_B64_e64, v64New: isa.V_LSHRREV_B64_e64,
		v16: isa.V_LSHRREV_B16_e64, v16New: isa.V_LSHRREV_B16_opsel_e64,
		packed: isa.V_PK_LSHRREV_B16,
	},
	{
		shift: op.G_ASHR,
		s32:   isa.S_ASHR_I32, s64: isa.S_ASHR_I64,
		v32: isa.V_ASHRREV_I32_e64,
		v64: isa.V_ASHRREV_I64_e64, v64Old: isa.V_ASHR_I64_e64, v64New: isa.V_ASHRREV_I64_e64,
		v16: isa.V_ASHRREV_I16_e64, v16New: isa.V_ASHRREV_I16_opsel_e64,
		packed: isa.V_PK_ASHRREV_I16,
	},
}

func (t *tables) shifts() {
	t.on(s32, is(op.G_SHL, is(op.G_ADD, is(op.G_SHL, constant(1), a), constant(-1)), b), isa.S_BFM_B32,
		isa.V_BFM_B32_e64)
	t.fused(op.G_SHL, op.G_ADD, isa.V_ADD_LSHL_U32_e64)
	for _, w := range &shifts {
		t.shift(s32, w.shift, false, w.s32)
		t.shift(s64, w.shift, false, w.s64, w.v64Old)
		t.shift(s32, w.shift, true, w.v32)
		t.shift(s64, w.shift, true, w.v64, w.v64New)
		t.shift(s16, w.shift, true, w.v16New, w.v16)
		t.shift(v2s16, w.shift, true, w.packed)
	}
	t.on(s32, is(op.G_FSHR, a, b, c), isa.V_ALIGNBIT_B32_opsel_e64, isa.V_ALIGNBIT_B32_e64).by((*selector).alignBits)
}

// extremes lists the signed and the unsigned minima, maxima and medians.
var extremes = [...]struct {
	min, max, median                                  op.Code
	sMin, sMax, vMin, vMax, med3, minMax, maxMin      op.Code
	min16, max16, med16, minNew, maxNew, pkMin, pkMax op.Code
}{
	{
		min: op.G_SMIN, max: op.G_SMAX, median: isa.G_AMDGPU_SMED3,
		sMin: isa.S_MIN_I32, sMax: isa.S_MAX_I32,
		vMin: isa.V_MIN_I32_e64, vMax: isa.V_MAX_I32_e64, med3: isa.V_MED3_I32_e64,
		minMax: isa.V_MINMAX_I32_e64, maxMin: isa.V_MAXMIN_I32_e64,
		min16: isa.V_MIN_I16_e64, max16: isa.V_MAX_I16_e64, med16: isa.V_MED3_I16_e64,
		minNew: isa.V_MIN_I16_opsel_e64, maxNew: isa.V_MAX_I16_opsel_e64,
		pkMin: isa.V_PK_MIN_I16, pkMax: isa.V_PK_MAX_I16,
	},
	{
		min: op.G_UMIN, max: op.G_UMAX, median: isa.G_AMDGPU_UMED3,
		sMin: isa.S_MIN_U32, sMax: isa.S_MAX_U32,
		vMin: isa.V_MIN_U32_e64, vMax: isa.V_MAX_U32_e64, med3: isa.V_MED3_U32_e64,
		minMax: isa.V_MINMAX_U32_e64, maxMin: isa.V_MAXMIN_U32_e64,
		min16: isa.V_MIN_U16_e64, max16: isa.V_MAX_U16_e64, med16: isa.V_MED3_U16_e64,
		minNew: isa.V_MIN_U16_opsel_e64, maxNew: isa.V_MAX_U16_opsel_e64,
		pkMin: isa.V_PK_MIN_U16, pkMax: isa.V_PK_MAX_U16,
	},
}

func (t *tables) extremes() {
	for _, w := range &extremes {
		for _, p := range medians(w.min, w.max) {
			t.on(s32, p, w.med3)
			t.on(s16, p, w.med16)
		}
		t.on(s32, is(w.median, a, b, c), w.med3)
		t.on(s16, is(w.median, a, b, c), w.med16)
		t.on(s32, is(w.min, binary(w.max).once(), c), w.maxMin)
		t.on(s32, is(w.max, binary(w.min).once(), c), w.minMax)
		t.on(s32, binary(w.min), w.sMin, w.vMin)
		t.on(s32, binary(w.max), w.sMax, w.vMax)
		t.on(s16, binary(w.min), w.minNew, w.min16)
		t.on(s16, binary(w.max), w.maxNew, w.max16)
		t.on(v2s16, binary(w.min), w.pkMin)
		t.on(v2s16, binary(w.max), w.pkMax)
	}
}

// medians are the ways to write the middle one of three values. The pair that is written first sets the sources' order.
func medians(lesser, greater op.Code) (ways []*pattern) {
	for _, codes := range [...][2]op.Code{{greater, lesser}, {lesser, greater}} {
		outer, inner := codes[0], codes[1]
		pair, rest := binary(inner), is(inner, binary(outer), c)
		ways = append(ways,
			&pattern{code: outer, inputs: []*pattern{pair, rest}, ordered: true},
			&pattern{code: outer, inputs: []*pattern{rest, pair}, ordered: true})
	}
	return ways
}
