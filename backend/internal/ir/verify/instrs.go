package verify

import (
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
)

const wraps = ir.NUW | ir.NSW

var flagsOf = [...]ir.Flags{
	ir.OpAdd: wraps, ir.OpSub: wraps, ir.OpMul: wraps, ir.OpShl: wraps, ir.OpTrunc: wraps,
	ir.OpUDiv: ir.Exact, ir.OpSDiv: ir.Exact, ir.OpLShr: ir.Exact, ir.OpAShr: ir.Exact,
	ir.OpOr: ir.Disjoint, ir.OpZExt: ir.NNeg, ir.OpUIToFP: ir.NNeg, ir.OpICmp: ir.SameSign,

	ir.OpFAdd: ir.FastMath, ir.OpFSub: ir.FastMath, ir.OpFMul: ir.FastMath, ir.OpFDiv: ir.FastMath,
	ir.OpFRem: ir.FastMath, ir.OpFNeg: ir.FastMath, ir.OpFCmp: ir.FastMath, ir.OpFPTrunc: ir.FastMath,
	ir.OpFPExt: ir.FastMath, ir.OpSelect: ir.FastMath, ir.OpPhi: ir.FastMath,

	ir.OpCall:          ir.FastMath | ir.Tail | ir.MustTail | ir.NoTail,
	ir.OpGetElementPtr: ir.InBounds | ir.NUSW | ir.NUW,
	ir.OpAlloca:        ir.InAlloca,
	ir.OpLoad:          ir.Volatile, ir.OpStore: ir.Volatile, ir.OpAtomicRMW: ir.Volatile,
	ir.OpCmpXchg: ir.Volatile | ir.WeakExchange,
}

// instruction checks one by itself. rest is what follows it in its block.
func (v *verifier) instruction(in *ir.Instr, rest []*ir.Instr) {
	switch {
	case in.Flags == 0:
	case int(in.Op) >= len(flagsOf) || !flagsOf[in.Op].Has(in.Flags):
		v.failf("expected type: %s has a flag that it cannot take", in.Op)
	case in.Flags&ir.FastMath != 0 && in.Op != ir.OpFCmp && !hasFloats(in.Ty):
		v.failf("fast-math-flags specified for %s without floating-point scalar or vector return type", in.Op)
	}
	switch in.Op {
	case ir.OpSwitch:
		cases := make(map[ir.Value]bool, len(in.Args))
		for _, value := range in.Args[1:] {
			v.require(!cases[value], "duplicate case value in switch")
			cases[value] = true
		}
	case ir.OpAlloca:
		const private = 5
		v.require(isSized(in.Elem), "Cannot allocate unsized type")
		v.require(in.Ty.AddrSpace == private || !strings.HasPrefix(v.module.Triple, "amdgcn"),
			"alloca on amdgpu must be in addrspace(5)")
	case ir.OpGetElementPtr:
		v.elementPointer(in)
	case ir.OpLoad:
		v.require(isSized(in.Ty), "load operand must be a pointer to a first class type")
		v.require(in.Ordering != ir.Release && in.Ordering != ir.AcqRel, "atomic load cannot use Release ordering")
		v.atomicAccess(in, in.Ty)
	case ir.OpStore:
		v.require(isSized(in.Args[0].Type()), "storing unsized types is not allowed")
		v.require(in.Ordering != ir.Acquire && in.Ordering != ir.AcqRel, "atomic store cannot use Acquire ordering")
		v.atomicAccess(in, in.Args[0].Type())
	case ir.OpFence:
		if in.Ordering <= ir.Monotonic {
			v.failf("fence cannot be %s", in.Ordering)
		}
	case ir.OpCmpXchg:
		failure := in.FailureOrdering
		v.require(in.Ordering > ir.Unordered, "invalid cmpxchg success ordering")
		v.require(failure > ir.Unordered && failure != ir.Release && failure != ir.AcqRel,
			"invalid cmpxchg failure ordering")
		if t := in.Args[1].Type(); v.require(!t.IsVector(), "cmpxchg operand must have integer or pointer type") {
			v.atomicAccess(in, t)
		}
	case ir.OpAtomicRMW:
		v.readModifyWrite(in)
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		v.call(in, rest)
	}
	for _, attached := range in.Metadata {
		v.attachment(in, attached)
	}
}

func (v *verifier) elementPointer(in *ir.Instr) {
	v.require(len(in.Args) == 1 || isSized(in.Elem), "base element of getelementptr must be sized")
	t := in.Elem
	for _, index := range in.Args[min(2, len(in.Args)):] {
		v.require(t.Kind != ir.StructKind || index.Type().Scalar() == ir.I32, "invalid getelementptr indices")
		t = v.module.IndexedType(t, index)
	}
}

func (v *verifier) atomicAccess(in *ir.Instr, t *ir.Type) {
	if in.Ordering == ir.NotAtomic {
		return
	}
	if !t.IsInt() && !t.IsPointer() && !t.IsFloat() {
		v.failf("atomic %s operand must have integer, pointer, or floating point type!", in.Op)
	} else if bits := v.module.Layout.Bits(t); v.require(bits >= 8, "atomic memory access' size must be byte-sized") {
		v.require(isPowerOfTwo(uint64(bits)), "atomic memory access' operand must have a power-of-two size")
	}
}

func (v *verifier) readModifyWrite(in *ir.Instr) {
	v.require(in.Ordering != ir.Unordered, "atomicrmw cannot be unordered")
	t := in.Ty
	fits, wanted := t.IsInt(), "an integer"
	switch {
	case in.RMW == ir.RMWXchg:
		fits, wanted = t.IsInt() || t.IsFloat() || t.IsPointer(), "an integer, floating point, or pointer type"
	case in.RMW >= ir.RMWFAdd && in.RMW <= ir.RMWFMinimum:
		fits, wanted = t.Scalar().IsFloat(), "a floating point type"
	}
	if !fits {
		v.failf("atomicrmw %s operand must be %s", in.RMW, wanted)
		return
	}
	bits := v.module.Layout.Bits(t)
	v.require(bits >= 8 && isPowerOfTwo(uint64(bits)), "atomicrmw operand must be power-of-two byte-sized integer")
}
