package regbank

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The opcodes that both ways of choosing banks treat alike. The others have a rule in each.

func (t *signatures) arithmeticOpcodes() {
	t.add(withFeature(subtarget.ScalarMulHiInsts), op.G_UMULH, op.G_SMULH)
	t.add(vector(), op.G_SADDSAT, op.G_SSUBSAT, op.G_UADDSAT, op.G_USUBSAT, op.G_BSWAP, op.G_FSHR,
		isa.G_AMDGPU_SMED3, isa.G_AMDGPU_UMED3, isa.G_AMDGPU_CVT_PK_I16_I32)
	t.add(floatWith(subtarget.SALUFloat), op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FMA, op.G_FFLOOR, op.G_FCEIL,
		op.G_INTRINSIC_ROUNDEVEN, op.G_INTRINSIC_TRUNC, op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUM, op.G_FMAXIMUM,
		op.G_FMINIMUMNUM, op.G_FMAXIMUMNUM, op.G_STRICT_FADD, op.G_STRICT_FSUB, op.G_STRICT_FMUL, op.G_STRICT_FMA,
		op.G_FPEXT, op.G_FPTRUNC)
	t.add(floatWith(subtarget.PseudoScalarTrans), op.G_FSQRT, op.G_FEXP2, op.G_FLOG2)
	t.add(vector(), op.G_FMAD, op.G_FLDEXP, op.G_STRICT_FLDEXP, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE,
		op.G_FCANONICALIZE, op.G_IS_FPCLASS, op.G_INTRINSIC_FPTRUNC_ROUND, isa.G_AMDGPU_FMIN_LEGACY,
		isa.G_AMDGPU_FMAX_LEGACY, isa.G_AMDGPU_RCP_IFLAG, isa.G_AMDGPU_CVT_F32_UBYTE0, isa.G_AMDGPU_CVT_F32_UBYTE1,
		isa.G_AMDGPU_CVT_F32_UBYTE2, isa.G_AMDGPU_CVT_F32_UBYTE3, isa.G_AMDGPU_FMED3, isa.G_AMDGPU_CLAMP)
	t.add(scalarIf(func(mi *mir.Instr) bool {
		return machine(mi).Has(subtarget.SALUFloat) && mi.Type(0) == mir.S32 && mi.Type(1) == mir.S32
	}), op.G_FPTOSI, op.G_FPTOUI, op.G_SITOFP, op.G_UITOFP)
}

func (t *signatures) stateOpcodes() {
	t.add(fixed(AsItIs), op.G_BR, op.G_FENCE)
	t.add(fixed(InSGPR), op.G_READCYCLECOUNTER, op.G_READSTEADYCOUNTER, op.G_STACKSAVE, isa.G_AMDGPU_WAVE_ADDRESS)
	t.add(fixed(FromFirstLane), op.G_STACKRESTORE, isa.G_AMDGPU_S_BUFFER_PREFETCH)
}

func (t *signatures) memoryOpcodes() {
	// Data, descriptor, index, vector offset, scalar offset.
	t.add(fixed(InVGPR, ByWaterfall, InVGPR, InVGPR, ByWaterfall), isa.G_AMDGPU_BUFFER_LOAD,
		isa.G_AMDGPU_BUFFER_LOAD_TFE, isa.G_AMDGPU_BUFFER_LOAD_UBYTE, isa.G_AMDGPU_BUFFER_LOAD_SBYTE,
		isa.G_AMDGPU_BUFFER_LOAD_USHORT, isa.G_AMDGPU_BUFFER_LOAD_SSHORT, isa.G_AMDGPU_BUFFER_LOAD_UBYTE_TFE,
		isa.G_AMDGPU_BUFFER_LOAD_SBYTE_TFE, isa.G_AMDGPU_BUFFER_LOAD_USHORT_TFE, isa.G_AMDGPU_BUFFER_LOAD_SSHORT_TFE,
		isa.G_AMDGPU_BUFFER_LOAD_FORMAT, isa.G_AMDGPU_BUFFER_LOAD_FORMAT_TFE, isa.G_AMDGPU_BUFFER_LOAD_FORMAT_D16,
		isa.G_AMDGPU_TBUFFER_LOAD_FORMAT, isa.G_AMDGPU_TBUFFER_LOAD_FORMAT_D16, isa.G_AMDGPU_BUFFER_STORE,
		isa.G_AMDGPU_BUFFER_STORE_BYTE, isa.G_AMDGPU_BUFFER_STORE_SHORT, isa.G_AMDGPU_BUFFER_STORE_FORMAT,
		isa.G_AMDGPU_BUFFER_STORE_FORMAT_D16, isa.G_AMDGPU_TBUFFER_STORE_FORMAT, isa.G_AMDGPU_TBUFFER_STORE_FORMAT_D16)
	t.add(fixed(InVGPR, InVGPR, ByWaterfall, InVGPR, InVGPR, ByWaterfall), isa.G_AMDGPU_BUFFER_ATOMIC_SWAP,
		isa.G_AMDGPU_BUFFER_ATOMIC_ADD, isa.G_AMDGPU_BUFFER_ATOMIC_SUB, isa.G_AMDGPU_BUFFER_ATOMIC_SMIN,
		isa.G_AMDGPU_BUFFER_ATOMIC_UMIN, isa.G_AMDGPU_BUFFER_ATOMIC_SMAX, isa.G_AMDGPU_BUFFER_ATOMIC_UMAX,
		isa.G_AMDGPU_BUFFER_ATOMIC_AND, isa.G_AMDGPU_BUFFER_ATOMIC_OR, isa.G_AMDGPU_BUFFER_ATOMIC_XOR,
		isa.G_AMDGPU_BUFFER_ATOMIC_INC, isa.G_AMDGPU_BUFFER_ATOMIC_DEC, isa.G_AMDGPU_BUFFER_ATOMIC_COND_SUB_U32,
		isa.G_AMDGPU_BUFFER_ATOMIC_FADD, isa.G_AMDGPU_BUFFER_ATOMIC_FMIN, isa.G_AMDGPU_BUFFER_ATOMIC_FMAX)
	t.add(fixed(InVGPR, InVGPR, InVGPR, ByWaterfall, InVGPR, InVGPR, ByWaterfall),
		isa.G_AMDGPU_BUFFER_ATOMIC_CMPSWAP)
	t.add(Signature{places: image}, isa.G_AMDGPU_INTRIN_IMAGE_LOAD, isa.G_AMDGPU_INTRIN_IMAGE_LOAD_D16,
		isa.G_AMDGPU_INTRIN_IMAGE_LOAD_NORET, isa.G_AMDGPU_INTRIN_IMAGE_STORE, isa.G_AMDGPU_INTRIN_IMAGE_STORE_D16)
	t.add(Signature{places: rayTracing}, isa.G_AMDGPU_BVH_INTERSECT_RAY, isa.G_AMDGPU_BVH8_INTERSECT_RAY,
		isa.G_AMDGPU_BVH_DUAL_INTERSECT_RAY)
}
