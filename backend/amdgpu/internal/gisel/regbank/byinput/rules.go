package byinput

import (
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// tables hold the opcodes that take more than a regbank.Signature.
type tables struct {
	opcodes op.Table[rule]
}

var allRules = sync.OnceValue(func() *tables {
	t := &tables{}
	t.values()
	t.integers()
	t.memory()
	return t
})

// ruleFor gives the rule of an instruction.
func (s *selector) ruleFor(mi *mir.Instr) (rule, bool) {
	if r, ok := s.rules.opcodes.Get(mi.Op); ok {
		return r, true
	}
	id, r := mi.Intrinsic(), rule{choose: described}
	signature, ok := regbank.SignatureOf(mi.Op, id)
	s.signature = signature
	if id == intrinsic.Sbfe || id == intrinsic.Ubfe {
		r.rewrite = (*selector).Bitfield
	}
	return r, ok
}

// Knows reports whether the pass has a rule for an opcode, or for an intrinsic.
func Knows(code op.Code, id target.Intrinsic) bool {
	_, listed := allRules().opcodes.Get(code)
	_, signed := regbank.SignatureOf(code, id)
	return listed || signed
}

func (t *tables) add(choose chooser, then func(*selector, *mir.Instr), codes ...op.Code) {
	for _, code := range codes {
		*t.opcodes.At(code) = rule{choose: choose, rewrite: then}
	}
}

// orElse gives the greedy mode more mappings for opcodes that have their rule.
func (t *tables) orElse(others func(*selector, *mir.Instr) []mapping, codes ...op.Code) {
	for _, code := range codes {
		t.opcodes.At(code).others = others
	}
}

func (t *tables) values() {
	t.add(copied, nil, op.COPY, op.G_FREEZE)
	t.add(sequence, nil, op.REG_SEQUENCE)
	t.add(phi, (*selector).booleanPhi, op.G_PHI, op.PHI)
	t.add(likeSource, nil, op.G_ASSERT_SEXT, op.G_ASSERT_ZEXT, op.G_ASSERT_ALIGN, op.G_CONSTANT_FOLD_BARRIER,
		op.G_BITCAST, op.G_INTTOPTR, op.G_PTRTOINT, op.G_FABS, op.G_FNEG, op.G_TRUNC)
	t.add(fixed(inSGPR), (*selector).booleanConstant, op.G_CONSTANT, op.G_IMPLICIT_DEF)
	t.add(fixed(inSGPR), nil, op.G_FCONSTANT, op.G_GLOBAL_VALUE, op.G_FRAME_INDEX, op.G_BLOCK_ADDR)
	t.orElse(func(s *selector, mi *mir.Instr) []mapping { return []mapping{all(s.letter(mi.Reg(0), 's'))} },
		op.G_CONSTANT, op.G_FCONSTANT, op.G_IMPLICIT_DEF, op.G_GLOBAL_VALUE, op.G_FRAME_INDEX)
	t.add(fixed(inSGPR, asItIs), (*selector).StackAllocation, op.G_DYN_STACKALLOC)
	t.add(union, nil, op.G_MERGE_VALUES, op.G_CONCAT_VECTORS, op.G_UNMERGE_VALUES, op.G_INSERT, op.G_BUILD_VECTOR,
		op.G_BUILD_VECTOR_TRUNC)
	t.add(likeSource, nil, op.G_EXTRACT)
	t.add(extend, (*selector).extension, op.G_SEXT, op.G_ZEXT, op.G_ANYEXT)
	t.add(extend, (*selector).signExtension, op.G_SEXT_INREG)
	t.add(selection, (*selector).selection, op.G_SELECT)
	t.add(branch, (*selector).condition, op.G_BRCOND)
	t.add(extractElement, (*selector).ExtractElement, op.G_EXTRACT_VECTOR_ELT)
	t.add(insertElement, (*selector).insertElement, op.G_INSERT_VECTOR_ELT)
	t.add(fixed(inSGPR, asItIs), (*selector).Call, isa.G_SI_CALL)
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
	t.add(either, (*selector).MultiplyLowHalves, isa.G_AMDGPU_S_MUL_U64_U32, isa.G_AMDGPU_S_MUL_I64_I32)
	t.add(multiplyAdd, (*selector).MultiplyAdd, isa.G_AMDGPU_MAD_U64_U32, isa.G_AMDGPU_MAD_I64_I32)
	t.add(either, nil, op.G_PTR_ADD, op.G_PTRMASK, op.G_SHUFFLE_VECTOR)
	t.add(either, (*selector).carries, op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_USUBE, op.G_SADDE, op.G_SSUBE)
	t.add(compare, (*selector).carries, op.G_ICMP, op.G_FCMP)
	t.add(either, (*selector).Bitfield, op.G_SBFX, op.G_UBFX)
	t.add(likeSource, (*selector).WideBits, op.G_BITREVERSE, op.G_CTPOP, op.G_CTLZ_ZERO_UNDEF, op.G_CTTZ_ZERO_UNDEF,
		isa.G_AMDGPU_FFBH_U32, isa.G_AMDGPU_FFBL_B32)
}

func (t *tables) memory() {
	t.add(load, (*selector).load, op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD)
	t.add(addressed, nil, op.G_STORE, op.G_ATOMIC_CMPXCHG, isa.G_AMDGPU_ATOMIC_CMPXCHG)
	for code := op.G_ATOMICRMW_XCHG; code.IsAtomicRMW(); code++ {
		t.add(addressed, nil, code)
	}
	t.add(fixed(asItIs), (*selector).Prefetch, op.G_PREFETCH)

	t.add(scalarBufferLoad, (*selector).ScalarBufferLoad, isa.G_AMDGPU_S_BUFFER_LOAD, isa.G_AMDGPU_S_BUFFER_LOAD_UBYTE,
		isa.G_AMDGPU_S_BUFFER_LOAD_SBYTE, isa.G_AMDGPU_S_BUFFER_LOAD_USHORT, isa.G_AMDGPU_S_BUFFER_LOAD_SSHORT)
}
