package abi

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

const lastUse = regbank.NoClobber << isa.MemLastUse

func (l *lowering) MemFlags(access *ir.Instr, pointer ir.Value) (flags mir.MemFlags) {
	if access.Metadata.Get("amdgpu.noclobber") != nil {
		flags |= regbank.NoClobber
	}
	if access.Metadata.Get("amdgpu.last.use") != nil {
		flags |= lastUse
	}
	reads := access.Op == ir.OpLoad || access.Op == ir.OpCall
	if reads && l.f.Options.OptLevel > 0 && l.isConstantMemory(pointer) {
		flags |= mir.MemInvariant
	}
	return flags
}

func (l *lowering) isConstantMemory(pointer ir.Value) bool {
	switch object := ir.Underlying(pointer).(type) {
	case *ir.Global:
		if object.Constant {
			return true
		}
	case *ir.Instr:
		if object.Op == ir.OpSelect && l.isConstantObject(object.Args[1]) && l.isConstantObject(object.Args[2]) {
			return true
		}
	case *ir.Param:
		if fn.IsKernel(l.f.IR.CallConv) && object.Attrs.Has("noalias") && object.Attrs.Has("readonly") {
			return true
		}
	}
	return addrspace.IsConstant(pointer.Type().AddrSpace) ||
		addrspace.IsConstant(ir.Underlying(pointer).Type().AddrSpace)
}

func (l *lowering) isConstantObject(pointer ir.Value) bool {
	object, ok := ir.Underlying(pointer).(*ir.Global)
	return ok && object.Constant
}

func (l *lowering) IntrinsicMemory(call *ir.Instr, id target.Intrinsic) *mir.MemOperand {
	desc := intrinsic.Desc(id)
	image := intrinsic.ImageOf(id)
	args := call.CallArgs()
	reads, writes := desc.Flags&target.MayLoad != 0, desc.Flags&target.MayStore != 0
	switch id {
	case intrinsic.RawAtomicBufferLoad, intrinsic.RawPtrAtomicBufferLoad, intrinsic.StructAtomicBufferLoad,
		intrinsic.StructPtrAtomicBufferLoad:
		writes = false // their effects only keep them in place
	}
	switch {
	case !reads && !writes:
		return nil
	case image == nil && intrinsic.BufferOf(id) == nil:
		return l.pointerAtomic(call)
	case image == nil && intrinsic.BufferOf(id).Operation == intrinsic.BufferFAdd && call.Ty.Scalar() == ir.BFloat:
		// Its low-level type would pass for halves.
		mir.Refusef("a buffer atomic that adds bfloat")
	}
	m := &mir.MemOperand{
		Place: mir.Place{AddrSpace: addrspace.BufferResource}, Flags: mir.MemDereferenceable, BaseAlign: 1,
	}
	for _, arg := range args {
		if t := arg.Type(); t.IsPointer() && t.AddrSpace == addrspace.BufferResource {
			m.Value = arg
		}
	}
	const volatileBit = 1 << 31
	if policy, ok := args[len(args)-1].(*ir.Const); ok && policy.Bits&volatileBit != 0 || reads && writes {
		m.Flags |= mir.MemVolatile
	}
	if call.Metadata.Get("invariant.load") != nil {
		m.Flags |= mir.MemInvariant
	}
	if call.Metadata.Get("amdgpu.last.use") != nil {
		m.Flags |= lastUse
	}
	if call.Metadata.Get("nontemporal") != nil {
		m.Flags |= mir.MemNonTemporal
	}
	data := call.Ty
	if reads {
		m.Flags |= mir.MemLoad
	}
	if writes {
		m.Flags, data = m.Flags|mir.MemStore, args[0].Type()
	}
	if data.IsAggregate() {
		data = data.ElemAt(0) // the other is the status word
	}
	if image != nil && !image.Atomic && !image.Gather4 && data.IsVector() {
		lanes := min(max(bits.OnesCount64(args[image.DMask].(*ir.Const).Bits), 1), data.Len)
		data = l.f.Module.VectorType(lanes, data.Elem)
	}
	m.Type = asIntegers(translate.TypeOf(l.f.Module.Layout, data))
	if image != nil {
		m.BaseAlign = l.f.Module.Layout.Align(data)
	}
	return m
}

// pointerAtomic describes an intrinsic that reads and writes its result's type at its first argument, or gives nil.
func (l *lowering) pointerAtomic(call *ir.Instr) *mir.MemOperand {
	if len(call.CallArgs()) == 0 || !call.Args[0].Type().IsPointer() || call.Ty == ir.Void || call.Ty.IsAggregate() {
		return nil
	}
	m := translate.Describe(call, call.Args[0], l.f.Module.Layout.Align(call.Ty))
	m.Flags, m.Type = mir.MemLoad|mir.MemStore|mir.MemVolatile, translate.TypeOf(l.f.Module.Layout, call.Ty)
	return m
}
