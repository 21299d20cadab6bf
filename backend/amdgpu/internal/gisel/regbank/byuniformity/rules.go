package byuniformity

import (
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/rewrite"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// rule says where each operand goes when its condition holds, and how the instruction is then rewritten, if at all.
// The last place stands for the remaining operands too. The first rule that applies is taken.
type rule struct {
	when   condition
	places []place
	lower  func(*legalizer, *mir.Instr)
}

func on(when condition, places ...place) rule { return rule{when: when, places: places} }

func (r rule) then(lower func(*legalizer, *mir.Instr)) rule {
	r.lower = lower
	return r
}

func (r rule) place(operand int) place { return r.places[min(operand, len(r.places)-1)] }

// tables hold the opcodes that take more than a regbank.Signature.
type tables struct {
	opcodes map[op.Code][]rule
}

func (t *tables) add(codes []op.Code, rules ...rule) {
	for _, code := range codes {
		t.opcodes[code] = append(t.opcodes[code], rules...)
	}
}

func ops(codes ...op.Code) []op.Code { return codes }

var allRules = sync.OnceValue(func() *tables {
	t := &tables{map[op.Code][]rule{}}
	t.values()
	t.control()
	t.arithmetic()
	t.bits()
	t.compares()
	t.conversions()
	t.memory()
	return t
})

// either is an operation that both kinds of ALU have, at any width.
func either() []rule { return []rule{on(uniformAt(0), sgpr), on(always, vgpr)} }

func (t *tables) values() {
	t.add(ops(op.G_UNMERGE_VALUES), on(inAccumulator, agpr))
	t.add(ops(op.G_FREEZE, op.G_CONSTANT_FOLD_BARRIER), on(uni(s1), wide), on(div(s1), vcc))
	t.add(ops(op.G_FREEZE, op.G_CONSTANT_FOLD_BARRIER, op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC, op.G_CONCAT_VECTORS,
		op.G_MERGE_VALUES, op.G_UNMERGE_VALUES, op.G_SHUFFLE_VECTOR, op.G_EXTRACT, op.G_INSERT, op.G_BITCAST,
		op.G_INTTOPTR, op.G_PTRTOINT, op.G_PTR_ADD, op.G_PTRMASK, op.G_ASSERT_SEXT, op.G_ASSERT_ZEXT,
		op.G_ASSERT_ALIGN), either()...)
	t.add(ops(op.G_IMPLICIT_DEF), on(uni(s1), wide), on(always, keep))
	t.add(ops(op.G_CONSTANT), on(uni(s1), wide, keep).then((*legalizer).widenConstant), on(always, keep))
	t.add(ops(op.G_FCONSTANT, op.G_FRAME_INDEX, op.G_GLOBAL_VALUE, op.G_BLOCK_ADDR), on(always, keep))
	t.add(ops(op.G_SELECT),
		on(uni(s16), wide, condition32, wide),
		on(uniformAt(0), sgpr, condition32, sgpr),
		on(div(s16, b32), vgpr, vcc, vgpr),
		on(div(b64), vgpr, vcc, vgpr).then((*legalizer).splitHalves))
	t.add(ops(op.G_EXTRACT_VECTOR_ELT), on(always, keep).then((*legalizer).ExtractElement))
	t.add(ops(op.G_INSERT_VECTOR_ELT),
		on(uniformAt(0), sgpr).then((*legalizer).insertElement),
		on(always, vgpr, vgpr, vgpr, keep).then((*legalizer).insertElement))
}

func (t *tables) control() {
	t.add(ops(op.G_PHI), on(uni(s1), keep).then((*legalizer).widenPhi), on(not(is(0, s1)), keep))
	t.add(ops(op.G_BRCOND), on(uni(s1), condition32, keep), on(div(s1), vcc, keep))
	t.add(ops(isa.G_SI_CALL), on(always, keep).then((*legalizer).Call))
	t.add(ops(op.G_DYN_STACKALLOC), on(always, sgpr, keep).then((*legalizer).StackAllocation))
}

func (t *tables) arithmetic() {
	t.add(ops(op.G_ADD, op.G_SUB, op.G_MUL), on(uni(s16), wide))
	t.add(ops(op.G_SMIN, op.G_SMAX, op.G_ABS), on(uni(s16), wide, signExtend))
	t.add(ops(op.G_UMIN, op.G_UMAX), on(uni(s16), wide, zeroExtend))
	t.add(ops(op.G_MUL), on(div(s64), vgpr).then((*legalizer).splitProduct))
	t.add(ops(op.G_ABS), on(not(uniformAt(0)), vgpr).then((*legalizer).Absolute))
	t.add(ops(op.G_ADD, op.G_SUB, op.G_MUL, op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX, op.G_ABS),
		on(uni(v2s16), sgpr).then((*legalizer).Unpacked),
		on(uniformAt(0), sgpr),
		on(always, vgpr))

	// The sum, the carry out, two terms, and the carry in.
	t.add(ops(op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_USUBE, op.G_SADDE, op.G_SSUBE),
		on(uni(s32), sgpr, wide, sgpr, sgpr, condition32),
		on(div(s32), vgpr, vcc, vgpr, vgpr, vcc))
	t.add(ops(isa.G_AMDGPU_MAD_U64_U32, isa.G_AMDGPU_MAD_I64_I32),
		on(uniformAt(0), keep).then((*legalizer).MultiplyAdd),
		on(always, vgpr, vcc, vgpr))
	t.add(ops(isa.G_AMDGPU_S_MUL_U64_U32, isa.G_AMDGPU_S_MUL_I64_I32),
		on(uniformAt(0), sgpr).then((*legalizer).MultiplyLowHalves),
		on(always, vgpr).then((*legalizer).MultiplyLowHalves))

	t.add(ops(op.G_FADD, op.G_FMUL, op.G_FMA, op.G_STRICT_FADD, op.G_STRICT_FMUL, op.G_STRICT_FMA,
		op.G_FNEG, op.G_FABS),
		on(and(uni(v2s16), has(subtarget.SALUFloat)), sgpr).then((*legalizer).unpackFloats))
	// Without scalar floating point, what reads a changed sign is a vector instruction, which takes it as a modifier.
	t.add(ops(op.G_FNEG, op.G_FABS), on(and(uni(s16, s32), has(subtarget.SALUFloat)), sgpr), on(always, vgpr))
}

func (t *tables) bits() {
	t.add(ops(op.G_AND, op.G_OR, op.G_XOR),
		on(uni(s1), wide),
		on(div(s1), vcc),
		on(uni(s16, b32, b64), sgpr),
		on(div(s16, b32), vgpr),
		on(div(b64), vgpr).then((*legalizer).splitHalves))
	for code, value := range map[op.Code]place{op.G_SHL: wide, op.G_LSHR: zeroExtend, op.G_ASHR: signExtend} {
		t.add(ops(code),
			on(uni(s16), wide, value, zeroExtend),
			on(uni(v2s16), sgpr).then((*legalizer).unpackShift),
			on(uni(s32, s64), sgpr),
			on(div(s16, v2s16, s32, s64), vgpr))
	}
	t.add(ops(op.G_SBFX, op.G_UBFX),
		on(uni(s32, s64), sgpr).then((*legalizer).scalarField),
		on(div(s32), vgpr),
		on(div(s64), vgpr).then((*legalizer).wideField))
	t.add(ops(op.G_BITREVERSE, op.G_CTPOP, op.G_CTLZ_ZERO_UNDEF, op.G_CTTZ_ZERO_UNDEF, isa.G_AMDGPU_FFBH_U32,
		isa.G_AMDGPU_FFBL_B32),
		on(uniformAt(0), sgpr),
		on(always, vgpr).then((*legalizer).WideBits))
}

func (t *tables) compares() {
	t.add(ops(op.G_ICMP),
		on(and(uni(s1), is(2, s16), signed), wide, keep, signExtend),
		on(and(uni(s1), is(2, s16)), wide, keep, zeroExtend),
		on(and(uni(s1), is(2, b32)), wide, keep, sgpr),
		on(and(uni(s1), is(2, b64), equality, has(subtarget.ScalarCompareEq64)), wide, keep, sgpr))
	// llc 21 and 22 compare 32-bit floats in the vector ALU even where the scalar one could.
	t.add(ops(op.G_FCMP), on(and(uni(s1), is(2, s16), has(subtarget.SALUFloat)), wide, keep, sgpr))
	t.add(ops(op.G_ICMP, op.G_FCMP), on(always, vcc, keep, vgpr))
}

func (t *tables) conversions() {
	// A uniform boolean's G_TRUNC and G_ANYEXT cancel in the clean-up.
	t.add(ops(op.G_ANYEXT), on(and(uniformAt(0), is(1, s1)), keep))
	t.add(ops(op.G_ZEXT, op.G_SEXT),
		on(and(uni(s16), is(1, s1)), wide, condition32).then((*legalizer).selectMask),
		on(and(uni(s32, s64), is(1, s1)), sgpr, condition32).then((*legalizer).selectMask))
	t.add(ops(op.G_ANYEXT, op.G_ZEXT, op.G_SEXT),
		on(and(div(s16, s32, s64), is(1, s1)), vgpr, vcc).then((*legalizer).selectMask),
		on(uni(s64), sgpr).then((*legalizer).extendTo64),
		on(div(s64), vgpr).then((*legalizer).extendTo64))
	t.add(ops(op.G_TRUNC), on(uni(s1), keep), on(div(s1), vcc, vgpr).then((*legalizer).lowBitToMask))
	t.add(ops(op.G_SEXT_INREG), on(div(s64), vgpr).then((*legalizer).splitSignExtension))
	t.add(ops(op.G_ANYEXT, op.G_ZEXT, op.G_SEXT, op.G_TRUNC, op.G_SEXT_INREG), either()...)
}

func (t *tables) memory() {
	scalarSpace := inSpace(addrspace.Global, addrspace.Constant, addrspace.Constant32)
	scalar := and(uniformAt(0), uniformAt(1), scalarSpace, unchanging)
	words, threeWords := and(scalar, aligned(4)), and(scalar, aligned(4), is(0, b96))
	split := func(l *legalizer, mi *mir.Instr) { rewrite.SplitLoad(l.B, mi, regbank.Of(l.F, mi.Reg(1))) }
	widen := func(l *legalizer, mi *mir.Instr) { rewrite.WidenLoad(l.B, mi, 32) }
	loadWord := func(l *legalizer, mi *mir.Instr) { rewrite.LoadWord(l.B, mi) }
	// A global load can take its base from scalar registers.
	scalarBase := and(uniformAt(1), inSpace(addrspace.Global), is(0, b32))
	// So can any access through a buffer descriptor, which is how the oldest processors reach global memory.
	inDescriptor := and(not(asLLC21), uniformAt(1), inSpace(addrspace.Global, addrspace.Constant),
		not(has(subtarget.FlatForGlobal)))

	t.add(ops(op.G_ZEXTLOAD), on(and(asLLC21, inSpace(addrspace.Constant), not(aligned(4))), vgpr))
	t.add(ops(op.G_LOAD, op.G_ZEXTLOAD, op.G_SEXTLOAD),
		on(and(scalar, subDword, has(subtarget.ScalarSubwordLoads)), wide, sgpr),
		on(and(words, subDword), wide, sgpr).then(loadWord),
		on(and(threeWords, has(subtarget.ScalarDwordx3Loads)), sgpr),
		on(and(threeWords, aligned(16)), sgpr).then(widen),
		on(threeWords, sgpr).then(split),
		on(words, sgpr),
		on(and(uniformAt(0), scalarBase), vgpr, sgpr),
		on(and(inDescriptor, is(0, s16, b32, b64, b96, b128)), vgpr, sgpr),
		on(is(0, s16, b32, b64, b96, b128), vgpr),
		on(always, vgpr).then(split))
	writes := ops(op.G_STORE, op.G_ATOMIC_CMPXCHG, isa.G_AMDGPU_ATOMIC_CMPXCHG)
	for code := op.G_ATOMICRMW_XCHG; code.IsAtomicRMW(); code++ {
		writes = append(writes, code)
	}
	t.add(writes, on(inDescriptor, vgpr, sgpr, vgpr), on(always, vgpr))
	t.add(ops(op.G_PREFETCH), on(always, keep).then((*legalizer).Prefetch))
	t.add(ops(isa.G_AMDGPU_S_BUFFER_LOAD, isa.G_AMDGPU_S_BUFFER_LOAD_UBYTE, isa.G_AMDGPU_S_BUFFER_LOAD_SBYTE,
		isa.G_AMDGPU_S_BUFFER_LOAD_USHORT, isa.G_AMDGPU_S_BUFFER_LOAD_SSHORT),
		on(always, keep).then((*legalizer).ScalarBufferLoad))
}
