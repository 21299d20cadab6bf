package byuniformity

import (
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// rule says where each operand goes when its condition holds, and how the instruction is then rewritten, if at all.
// The last place stands for the remaining operands too. The first rule that applies is taken.
type rule struct {
	when   condition
	places []place
	lower  func(*legalizer, *mir.Instr)
}

func on(when condition, places ...place) rule { return rule{when: when, places: places} }

func (r rule) then(lower func(*legalizer, *mir.Instr)) rule { r.lower = lower; return r }

type tables struct {
	opcodes    map[op.Code][]rule
	intrinsics map[target.Intrinsic][]rule
}

func (t *tables) add(codes []op.Code, rules ...rule) {
	for _, code := range codes {
		t.opcodes[code] = rules
	}
}

func ops(codes ...op.Code) []op.Code { return codes }

var allRules = sync.OnceValue(func() *tables {
	t := &tables{map[op.Code][]rule{}, map[target.Intrinsic][]rule{}}
	t.values()
	t.integers()
	t.conversions()
	t.floats()
	t.memory()
	t.calls()
	return t
})

// either is an operation that both kinds of ALU have.
func either(shapes ...shape) []rule {
	return []rule{on(uni(shapes...), sgpr), on(div(shapes...), vgpr)}
}

// vectorOnly is an operation whose uniform result is computed in all lanes and read back.
func vectorOnly(when condition) []rule {
	return []rule{on(and(when, uniformAt(0)), readBack, vgpr), on(when, vgpr)}
}

var anyWidth = []rule{on(uniformAt(0), sgpr), on(always, vgpr)}

func (t *tables) values() {
	t.add(ops(op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC, op.G_CONCAT_VECTORS, op.G_MERGE_VALUES, op.G_UNMERGE_VALUES,
		op.G_BITCAST, op.G_INTTOPTR, op.G_PTRTOINT, op.G_PTR_ADD, op.G_PTRMASK,
		op.G_ASSERT_SEXT, op.G_ASSERT_ZEXT, op.G_ASSERT_ALIGN), anyWidth...)
	t.add(ops(op.G_FREEZE), append([]rule{on(uni(s1), wide), on(div(s1), vcc)}, anyWidth...)...)
	t.add(ops(op.G_IMPLICIT_DEF), on(uni(s1), wide), on(always, keep))
	t.add(ops(op.G_CONSTANT), on(uni(s1), wide, keep).then((*legalizer).widenConstant), on(always, keep))
	t.add(ops(op.G_FCONSTANT, op.G_FRAME_INDEX, op.G_GLOBAL_VALUE, op.G_BR, op.G_FENCE), on(always, keep))
	t.add(ops(op.G_PHI), on(uni(s1), keep).then((*legalizer).widenPhi), on(not(is(0, s1)), keep))
	t.add(ops(op.G_BRCOND), on(uni(s1), condition32, keep), on(div(s1), vcc, keep))
	t.add(ops(op.G_SELECT),
		on(uni(s16, b32, b64), sgpr, condition32, sgpr),
		on(div(s16, b32), vgpr, vcc, vgpr),
		on(div(b64), vgpr, vcc, vgpr).then((*legalizer).splitHalves))
}

func (t *tables) integers() {
	t.add(ops(op.G_ADD, op.G_SUB), append(either(s32, s64), on(uni(s16), wide), on(div(s16, v2s16), vgpr))...)
	t.add(ops(op.G_MUL), append(either(s32), on(uni(s16), wide), on(div(s16, v2s16), vgpr))...)
	t.add(ops(op.G_UMULH, op.G_SMULH),
		append([]rule{on(and(uni(s32), has(subtarget.ScalarMulHiInsts)), sgpr)}, vectorOnly(always)...)...)
	t.add(ops(op.G_SMIN, op.G_SMAX), append(either(s32), on(uni(s16), wide, signExtend), on(div(s16, v2s16), vgpr))...)
	t.add(ops(op.G_UMIN, op.G_UMAX), append(either(s32), on(uni(s16), wide, zeroExtend), on(div(s16, v2s16), vgpr))...)
	t.add(ops(op.G_ABS), on(uni(s16), wide, signExtend), on(uni(s32), sgpr))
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
	t.add(ops(op.G_ICMP),
		on(and(uni(s1), or(is(2, b32), and(is(2, b64), equality, has(subtarget.ScalarCompareEq64)))), wide, keep, sgpr),
		on(uni(s1), fromVCC, keep, vgpr),
		on(div(s1), vcc, keep, vgpr))
}

func (t *tables) conversions() {
	toSelect := on(and(div(s16, s32, s64), is(1, s1)), vgpr, vcc).then((*legalizer).selectMask)
	extend := func(booleans ...rule) []rule {
		return slices.Concat(booleans, []rule{
			toSelect,
			on(uni(s64), sgpr).then((*legalizer).extendTo64),
			on(div(s64), vgpr).then((*legalizer).extendTo64),
		}, anyWidth)
	}
	// A uniform boolean's G_TRUNC and G_ANYEXT cancel in the clean-up.
	t.add(ops(op.G_ANYEXT), extend(on(and(uniformAt(0), is(1, s1)), keep))...)
	t.add(ops(op.G_ZEXT, op.G_SEXT), extend(
		on(and(uni(s16), is(1, s1)), wide, condition32).then((*legalizer).selectMask),
		on(and(uni(s32, s64), is(1, s1)), sgpr, condition32).then((*legalizer).selectMask))...)
	t.add(ops(op.G_TRUNC), append([]rule{on(uni(s1), keep), on(div(s1), vcc, vgpr).then((*legalizer).lowBitToMask)},
		anyWidth...)...)
	t.add(ops(op.G_SEXT_INREG),
		on(uni(s32, s64), sgpr),
		on(div(s32), vgpr),
		on(div(s64), vgpr).then((*legalizer).splitSignExtension))
}

func (t *tables) floats() {
	scalar := on(and(uni(s32), is(1, s32), has(subtarget.SALUFloat)), sgpr)
	t.add(ops(op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FMA, op.G_FPTOUI, op.G_FPTOSI, op.G_UITOFP, op.G_SITOFP),
		append([]rule{scalar}, vectorOnly(is(0, s32, s64))...)...)
	t.add(ops(op.G_FNEG, op.G_FABS), either(s32)...)
	t.add(ops(op.G_FCMP), on(uni(s1), fromVCC, keep, vgpr), on(div(s1), vcc, keep, vgpr))
}

func (t *tables) memory() {
	scalarSpace := inSpace(addrspace.Global, addrspace.Constant, addrspace.Constant32)
	scalar := and(uniformAt(0), uniformAt(1), scalarSpace, unchanging)
	words, threeWords := and(scalar, aligned(4)), and(scalar, aligned(4), is(0, b96))
	subWords := and(scalar, subDword, has(subtarget.ScalarSubwordLoads))
	split := func(l *legalizer, mi *mir.Instr) { regbank.SplitLoad(l.b, mi, regbank.Of(l.f, mi.Reg(1))) }
	widen := func(l *legalizer, mi *mir.Instr) { regbank.WidenLoad(l.b, mi, 32) }
	// A global load can take its base from scalar registers.
	scalarBase := and(uniformAt(1), inSpace(addrspace.Global), is(0, b32))

	t.add(ops(op.G_LOAD),
		on(subWords, sgpr),
		on(and(threeWords, has(subtarget.ScalarDwordx3Loads)), sgpr),
		on(and(threeWords, aligned(16)), sgpr).then(widen),
		on(threeWords, sgpr).then(split),
		on(and(words, is(0, b32, b64, b128, b256, b512)), sgpr),
		on(and(uniformAt(0), scalarBase), readBack, sgpr),
		on(uni(b32, b64, b96, b128), readBack, vgpr),
		on(uni(b256, b512), readBack, vgpr).then(split),
		on(div(b32, b64, b96, b128), vgpr),
		on(div(b256, b512), vgpr).then(split))
	t.add(ops(op.G_ZEXTLOAD, op.G_SEXTLOAD), vectorOnly(is(0, s32))...)
	t.add(ops(op.G_STORE), on(is(0, b32, b64, b96, b128), vgpr))

	// The descriptor and the scalar offset have to be uniform already.
	described := and(uniformAt(1), uniformAt(4))
	t.add(ops(isa.G_AMDGPU_BUFFER_LOAD, isa.G_AMDGPU_BUFFER_LOAD_FORMAT, isa.G_AMDGPU_BUFFER_LOAD_UBYTE,
		isa.G_AMDGPU_BUFFER_LOAD_SBYTE, isa.G_AMDGPU_BUFFER_LOAD_USHORT, isa.G_AMDGPU_BUFFER_LOAD_SSHORT),
		on(and(described, uniformAt(0)), readBack, sgpr, vgpr, vgpr, sgpr),
		on(described, vgpr, sgpr, vgpr, vgpr, sgpr))
	t.add(ops(isa.G_AMDGPU_BUFFER_STORE, isa.G_AMDGPU_BUFFER_STORE_FORMAT, isa.G_AMDGPU_BUFFER_STORE_BYTE,
		isa.G_AMDGPU_BUFFER_STORE_SHORT), on(described, vgpr, sgpr, vgpr, vgpr, sgpr))
}

func (t *tables) calls() {
	t.intrinsics[intrinsic.SGetpc] = []rule{on(always, keep)}
	t.intrinsics[intrinsic.EndCf] = []rule{on(always, keep, sgpr)}
	t.intrinsics[intrinsic.IfBreak] = []rule{on(always, sgpr, keep, vcc, sgpr)}
	t.intrinsics[intrinsic.MbcntLo] = []rule{on(div(s32), vgpr)}
	t.intrinsics[intrinsic.MbcntHi] = t.intrinsics[intrinsic.MbcntLo]
	t.intrinsics[intrinsic.Readfirstlane] = []rule{on(uni(b32), sgpr, keep, vgpr)}
}
