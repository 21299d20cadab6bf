package byinput

import (
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type tables struct {
	opcodes    map[op.Code]rule
	intrinsics map[target.Intrinsic]rule
}

var allRules = sync.OnceValue(func() *tables {
	t := &tables{make(map[op.Code]rule, 256), make(map[target.Intrinsic]rule, 256)}
	t.values()
	t.integers()
	t.floats()
	t.memory()
	t.calls()
	return t
})

func (t *tables) add(choose chooser, rewrite func(*selector, *mir.Instr), codes ...op.Code) {
	for _, code := range codes {
		t.opcodes[code] = rule{choose: choose, rewrite: rewrite}
	}
}

// orElse gives the greedy mode more mappings for opcodes that have their rule.
func (t *tables) orElse(others func(*selector, *mir.Instr) []mapping, codes ...op.Code) {
	for _, code := range codes {
		r := t.opcodes[code]
		r.others = others
		t.opcodes[code] = r
	}
}

func (t *tables) values() {
	t.add(copied, nil, op.COPY, op.G_FREEZE)
	t.add(sequence, nil, op.REG_SEQUENCE)
	t.add(phi, (*selector).booleanPhi, op.G_PHI, op.PHI)
	t.add(likeSource, nil, op.G_ASSERT_SEXT, op.G_ASSERT_ZEXT, op.G_ASSERT_ALIGN,
		op.G_BITCAST, op.G_INTTOPTR, op.G_PTRTOINT, op.G_FABS, op.G_FNEG, op.G_TRUNC)
	t.add(fixed(inSGPR), (*selector).booleanConstant, op.G_CONSTANT, op.G_IMPLICIT_DEF)
	t.add(fixed(inSGPR), nil, op.G_FCONSTANT, op.G_GLOBAL_VALUE, op.G_FRAME_INDEX, op.G_BLOCK_ADDR,
		op.G_READCYCLECOUNTER, op.G_READSTEADYCOUNTER, op.G_STACKSAVE, isa.G_AMDGPU_WAVE_ADDRESS)
	t.orElse(func(s *selector, mi *mir.Instr) []mapping { return []mapping{mapping(s.letter(mi.Reg(0), 's'))} },
		op.G_CONSTANT, op.G_FCONSTANT, op.G_IMPLICIT_DEF, op.G_GLOBAL_VALUE, op.G_FRAME_INDEX)
	t.add(fixed(asItIs), nil, op.G_BR, op.G_FENCE)
	t.add(fixed(fromFirstLane), nil, op.G_STACKRESTORE)
	t.add(fixed(inSGPR, asItIs), (*selector).stackAllocation, op.G_DYN_STACKALLOC)
	t.add(union, nil, op.G_MERGE_VALUES, op.G_CONCAT_VECTORS, op.G_UNMERGE_VALUES, op.G_INSERT, op.G_BUILD_VECTOR,
		op.G_BUILD_VECTOR_TRUNC)
	t.add(likeSource, nil, op.G_EXTRACT)
	t.add(extend, (*selector).extension, op.G_SEXT, op.G_ZEXT, op.G_ANYEXT)
	t.add(extend, (*selector).signExtension, op.G_SEXT_INREG)
	t.add(selection, (*selector).selection, op.G_SELECT)
	t.add(branch, (*selector).condition, op.G_BRCOND)
	t.add(extractElement, (*selector).extractElement, op.G_EXTRACT_VECTOR_ELT)
	t.add(insertElement, (*selector).insertElement, op.G_INSERT_VECTOR_ELT)
	t.add(fixed(inSGPR, asItIs), (*selector).call, isa.G_SI_CALL)
}

func (t *tables) integers() {
	t.add(bitwise, (*selector).bitwise, op.G_AND, op.G_OR, op.G_XOR)
	t.orElse(func(_ *selector, mi *mir.Instr) []mapping {
		if mi.Type(0) == mir.S1 {
			return []mapping{"c"}
		}
		return nil
	}, op.G_AND, op.G_OR, op.G_XOR)
	t.add(either, (*selector).narrowArithmetic,
		op.G_ADD, op.G_SUB, op.G_SHL, op.G_LSHR, op.G_ASHR, op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX)
	t.add(either, (*selector).absolute, op.G_ABS)
	t.add(multiply, (*selector).multiply, op.G_MUL)
	t.add(either, (*selector).multiplyLowHalves, isa.G_AMDGPU_S_MUL_U64_U32, isa.G_AMDGPU_S_MUL_I64_I32)
	t.add(multiplyAdd, (*selector).multiplyAdd, isa.G_AMDGPU_MAD_U64_U32, isa.G_AMDGPU_MAD_I64_I32)
	t.add(withFeature(subtarget.ScalarMulHiInsts), nil, op.G_UMULH, op.G_SMULH)
	t.add(either, nil, op.G_PTR_ADD, op.G_PTRMASK, op.G_SHUFFLE_VECTOR)
	t.add(either, (*selector).carries, op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_USUBE, op.G_SADDE, op.G_SSUBE)
	t.add(compare, (*selector).carries, op.G_ICMP, op.G_FCMP)
	t.add(either, (*selector).bitfield, op.G_SBFX, op.G_UBFX)
	t.add(likeSource, (*selector).wideBits, op.G_BITREVERSE, op.G_CTPOP, op.G_CTLZ_ZERO_UNDEF, op.G_CTTZ_ZERO_UNDEF,
		isa.G_AMDGPU_FFBH_U32, isa.G_AMDGPU_FFBL_B32)
	t.add(vector, nil, op.G_SADDSAT, op.G_SSUBSAT, op.G_UADDSAT, op.G_USUBSAT, op.G_BSWAP, op.G_FSHR,
		isa.G_AMDGPU_SMED3, isa.G_AMDGPU_UMED3, isa.G_AMDGPU_CVT_PK_I16_I32)
}

func (t *tables) floats() {
	t.add(floatWith(subtarget.SALUFloat), nil,
		op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FMA, op.G_FFLOOR, op.G_FCEIL, op.G_INTRINSIC_ROUNDEVEN,
		op.G_INTRINSIC_TRUNC,
		op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUM, op.G_FMAXIMUM, op.G_FMINIMUMNUM, op.G_FMAXIMUMNUM,
		op.G_STRICT_FADD, op.G_STRICT_FSUB, op.G_STRICT_FMUL, op.G_STRICT_FMA, op.G_FPEXT, op.G_FPTRUNC)
	t.add(scalarIf(func(s *selector, mi *mir.Instr) bool {
		return s.m.Has(subtarget.SALUFloat) && mi.Type(0) == mir.S32 && mi.Type(1) == mir.S32
	}), nil, op.G_FPTOSI, op.G_FPTOUI, op.G_SITOFP, op.G_UITOFP)
	t.add(floatWith(subtarget.PseudoScalarTrans), nil, op.G_FSQRT, op.G_FEXP2, op.G_FLOG2)
	t.add(vector, nil, op.G_FMAD, op.G_FLDEXP, op.G_STRICT_FLDEXP, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE,
		op.G_FCANONICALIZE,
		op.G_IS_FPCLASS, op.G_INTRINSIC_FPTRUNC_ROUND, isa.G_AMDGPU_FMIN_LEGACY, isa.G_AMDGPU_FMAX_LEGACY,
		isa.G_AMDGPU_RCP_IFLAG,
		isa.G_AMDGPU_CVT_F32_UBYTE0, isa.G_AMDGPU_CVT_F32_UBYTE1, isa.G_AMDGPU_CVT_F32_UBYTE2,
		isa.G_AMDGPU_CVT_F32_UBYTE3,
		isa.G_AMDGPU_FMED3, isa.G_AMDGPU_CLAMP)
}

func (t *tables) memory() {
	t.add(load, (*selector).load, op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD)
	t.add(addressed(1), nil, op.G_STORE, op.G_ATOMIC_CMPXCHG, isa.G_AMDGPU_ATOMIC_CMPXCHG)
	for code := op.G_ATOMICRMW_XCHG; code.IsAtomicRMW(); code++ {
		t.add(addressed(1), nil, code)
	}
	t.add(fixed(asItIs), (*selector).prefetch, op.G_PREFETCH)

	// Data, descriptor, index, vector offset, scalar offset.
	t.add(fixed(inVGPR, byWaterfall, inVGPR, inVGPR, byWaterfall), nil, isa.G_AMDGPU_BUFFER_LOAD,
		isa.G_AMDGPU_BUFFER_LOAD_TFE,
		isa.G_AMDGPU_BUFFER_LOAD_UBYTE, isa.G_AMDGPU_BUFFER_LOAD_SBYTE, isa.G_AMDGPU_BUFFER_LOAD_USHORT,
		isa.G_AMDGPU_BUFFER_LOAD_SSHORT,
		isa.G_AMDGPU_BUFFER_LOAD_UBYTE_TFE, isa.G_AMDGPU_BUFFER_LOAD_SBYTE_TFE,
		isa.G_AMDGPU_BUFFER_LOAD_USHORT_TFE, isa.G_AMDGPU_BUFFER_LOAD_SSHORT_TFE,
		isa.G_AMDGPU_BUFFER_LOAD_FORMAT, isa.G_AMDGPU_BUFFER_LOAD_FORMAT_TFE, isa.G_AMDGPU_BUFFER_LOAD_FORMAT_D16,
		isa.G_AMDGPU_TBUFFER_LOAD_FORMAT, isa.G_AMDGPU_TBUFFER_LOAD_FORMAT_D16,
		isa.G_AMDGPU_BUFFER_STORE, isa.G_AMDGPU_BUFFER_STORE_BYTE, isa.G_AMDGPU_BUFFER_STORE_SHORT,
		isa.G_AMDGPU_BUFFER_STORE_FORMAT, isa.G_AMDGPU_BUFFER_STORE_FORMAT_D16,
		isa.G_AMDGPU_TBUFFER_STORE_FORMAT, isa.G_AMDGPU_TBUFFER_STORE_FORMAT_D16)
	t.add(fixed(inVGPR, inVGPR, byWaterfall, inVGPR, inVGPR, byWaterfall), nil,
		isa.G_AMDGPU_BUFFER_ATOMIC_SWAP, isa.G_AMDGPU_BUFFER_ATOMIC_ADD,
		isa.G_AMDGPU_BUFFER_ATOMIC_SUB,
		isa.G_AMDGPU_BUFFER_ATOMIC_SMIN, isa.G_AMDGPU_BUFFER_ATOMIC_UMIN, isa.G_AMDGPU_BUFFER_ATOMIC_SMAX,
		isa.G_AMDGPU_BUFFER_ATOMIC_UMAX,
		isa.G_AMDGPU_BUFFER_ATOMIC_AND, isa.G_AMDGPU_BUFFER_ATOMIC_OR, isa.G_AMDGPU_BUFFER_ATOMIC_XOR,
		isa.G_AMDGPU_BUFFER_ATOMIC_INC, isa.G_AMDGPU_BUFFER_ATOMIC_DEC, isa.G_AMDGPU_BUFFER_ATOMIC_COND_SUB_U32,
		isa.G_AMDGPU_BUFFER_ATOMIC_FADD, isa.G_AMDGPU_BUFFER_ATOMIC_FMIN, isa.G_AMDGPU_BUFFER_ATOMIC_FMAX)
	t.add(fixed(inVGPR, inVGPR, inVGPR, byWaterfall, inVGPR, inVGPR, byWaterfall), nil,
		isa.G_AMDGPU_BUFFER_ATOMIC_CMPSWAP)
	t.add(scalarBufferLoad, (*selector).scalarBufferLoad, isa.G_AMDGPU_S_BUFFER_LOAD, isa.G_AMDGPU_S_BUFFER_LOAD_UBYTE,
		isa.G_AMDGPU_S_BUFFER_LOAD_SBYTE, isa.G_AMDGPU_S_BUFFER_LOAD_USHORT, isa.G_AMDGPU_S_BUFFER_LOAD_SSHORT)
	t.add(fixed(fromFirstLane), nil, isa.G_AMDGPU_S_BUFFER_PREFETCH)
	t.add(image, nil, isa.G_AMDGPU_INTRIN_IMAGE_LOAD, isa.G_AMDGPU_INTRIN_IMAGE_LOAD_D16,
		isa.G_AMDGPU_INTRIN_IMAGE_LOAD_NORET,
		isa.G_AMDGPU_INTRIN_IMAGE_STORE, isa.G_AMDGPU_INTRIN_IMAGE_STORE_D16)
	t.add(rayTracing, nil, isa.G_AMDGPU_BVH_INTERSECT_RAY, isa.G_AMDGPU_BVH8_INTERSECT_RAY,
		isa.G_AMDGPU_BVH_DUAL_INTERSECT_RAY)
}
