package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A memory instruction is found by its form. The operation and the data follow from the generic instruction, and the
// encoding and the addressing mode from the address space and the address.

// An atomic is an operation, and how it takes its data.
type atomic struct {
	operation isa.Operation
	kind      isa.Kind
}

var atomics = map[op.Code]atomic{
	op.G_ATOMICRMW_XCHG:         {isa.AtomicSwap, isa.Untyped},
	op.G_ATOMICRMW_ADD:          {isa.AtomicAdd, isa.Untyped},
	op.G_ATOMICRMW_SUB:          {isa.AtomicSub, isa.Untyped},
	op.G_ATOMICRMW_AND:          {isa.AtomicAnd, isa.Untyped},
	op.G_ATOMICRMW_OR:           {isa.AtomicOr, isa.Untyped},
	op.G_ATOMICRMW_XOR:          {isa.AtomicXor, isa.Untyped},
	op.G_ATOMICRMW_MIN:          {isa.AtomicMin, isa.SignedInt},
	op.G_ATOMICRMW_MAX:          {isa.AtomicMax, isa.SignedInt},
	op.G_ATOMICRMW_UMIN:         {isa.AtomicMin, isa.UnsignedInt},
	op.G_ATOMICRMW_UMAX:         {isa.AtomicMax, isa.UnsignedInt},
	op.G_ATOMICRMW_UINC_WRAP:    {isa.AtomicInc, isa.Untyped},
	op.G_ATOMICRMW_UDEC_WRAP:    {isa.AtomicDec, isa.Untyped},
	op.G_ATOMICRMW_FADD:         {isa.AtomicAdd, isa.FloatingPoint},
	op.G_ATOMICRMW_FMIN:         {isa.AtomicMin, isa.FloatingPoint},
	op.G_ATOMICRMW_FMAX:         {isa.AtomicMax, isa.FloatingPoint},
	op.G_ATOMIC_CMPXCHG:         {isa.AtomicCmpSwap, isa.Untyped},
	isa.G_AMDGPU_ATOMIC_CMPXCHG: {isa.AtomicCmpSwap, isa.Untyped},
}

// on gives the form of the atomic for values of a type.
func (a atomic) on(t mir.Type) isa.Form {
	data := isa.Data{Kind: a.kind, Bits: uint16(t.Bits())}
	if t.IsVector() && data == isa.Float(32) {
		data.Kind = isa.PackedHalves
	}
	return isa.Form{Operation: a.operation, Data: data}
}

func (t *tables) memory() {
	t.code((*selector).scalarLoad, op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD)
	t.code((*selector).access, op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD, op.G_STORE)
	for code := range atomics {
		t.code((*selector).access, code)
	}
	t.code(func(s *selector, mi *mir.Instr) bool { become(mi, isa.ATOMIC_FENCE); return true }, op.G_FENCE)
}

// hasInstructions reports whether memory instructions exist for values of the type.
func hasInstructions(t mir.Type) bool {
	switch {
	case t.IsVector():
		return !t.HasPointers() &&
			(t.ElemBits() == 16 && t.Lanes()&(t.Lanes()-1) == 0 || t.ElemBits() == 32 || t.ElemBits() == 64)
	case t.IsPointer():
		return t.AddrSpace() <= addrspace.Constant32
	}
	return t == s16 || t == s32 || t == s64
}

// loaded gives the data of a load of so many bytes; one narrower than a register is extended.
func loaded(bytes int, signed bool) isa.Data {
	switch {
	case bytes >= 4:
		return isa.Raw(8 * bytes)
	case signed:
		return isa.Signed(8 * bytes)
	}
	return isa.Unsigned(8 * bytes)
}

// transfer gives the form of a load or a store, if one instruction can move its value.
func transfer(mi *mir.Instr) (isa.Form, bool) {
	t, bytes := mi.Type(0), mi.Mem[0].Type.Bytes()
	resizable := bytes <= 2 && t.IsScalar() && t.Bits() <= 32
	if bytes != t.Bytes() && !resizable || bytes > 16 || bytes == 3 {
		return isa.Form{}, false
	}
	if mi.Op == op.G_STORE {
		return isa.Form{Operation: isa.Store, Data: isa.Raw(8 * bytes)}, true
	}
	return isa.Form{Operation: isa.Load, Data: loaded(bytes, mi.Op == op.G_SEXTLOAD)}, true
}

func isLDS(space int) bool { return space == addrspace.Local || space == addrspace.Region }

// access selects a load, store or atomic that goes through the vector memory unit or the LDS.
func (s *selector) access(mi *mir.Instr) bool {
	if isLDS(mi.Type(1).AddrSpace()) && s.m.Has(subtarget.LDSRequiresM0Init) {
		s.b.Value(isa.S_MOV_B32, mir.Into(isa.M0), mir.Imm(-1))
	}
	t := mi.Type(0)
	if len(mi.Mem) != 1 || !hasInstructions(t) || mi.Op != op.G_STORE && !s.vector(mi.Reg(0)) {
		return false
	}
	local := isLDS(mi.Mem[0].AddrSpace)
	var form isa.Form
	var ok bool
	if operation, isAtomic := atomics[mi.Op]; isAtomic {
		if t.HasPointers() {
			mir.Refuse(mi)
		}
		form = operation.on(t)
		// Outside the LDS, the legalizer packs the two values of a compare-and-swap into one operand.
		ok = form.Operation != isa.AtomicCmpSwap || local == (mi.Op == op.G_ATOMIC_CMPXCHG)
		if s.f.HasUses(mi.Reg(0)) || local && form.Operation == isa.AtomicSwap {
			form.Variant = isa.Returning
		}
	} else {
		form, ok = transfer(mi)
		// llc leaves the others to SelectionDAG, and its tests of this pass record that.
		ok = ok && (t.IsScalar() || !mi.Mem[0].IsAtomic() || s.f.FromIR)
		if t == s16 && s.m.RealTrue16() {
			form.Variant = isa.InHalves
		} else if whole, high := s.storedHighHalf(mi); high {
			form.Variant = isa.HighHalf
			mi.Operand(0).SetReg(whole)
		}

	}
	if local {
		return ok && s.accessLDS(mi, form)
	}
	return ok && s.accessVector(mi, form)
}

// storedHighHalf gives the register from whose upper half a narrow store can take its value.
func (s *selector) storedHighHalf(mi *mir.Instr) (mir.Reg, bool) {
	if mi.Op != op.G_STORE || mi.Mem[0].Type.Bytes() > 2 || mi.Mem[0].IsAtomic() || s.m.Gen < subtarget.GFX9 {
		return 0, false
	}
	shift := s.f.DefBy(op.G_LSHR, mi.Reg(0))
	if shift == nil || shift.Type(0) != s32 || !s.isConstant(shift.Reg(2), 16) {
		return 0, false
	}
	return shift.Reg(1), true
}

// data gives the operand for the value that mi stores or combines, and its result if the form has one.
func data(mi *mir.Instr, form isa.Form) (dst mir.Reg, fields []field) {
	switch {
	case form.Operation == isa.Store:
		return 0, []field{reg(isa.VData, mi.Reg(0))}
	case form.Operation == isa.Load:
		return mi.Reg(0), nil
	case form.Varies(isa.Returning):
		dst = mi.Reg(0)
	}
	return dst, []field{reg(isa.VData, mi.Reg(mi.Len()-1))}
}

func (s *selector) accessVector(mi *mir.Instr, form isa.Form) bool {
	if form.Data.IsFloat() && !s.m.HasFloatAtomic(form, mi.Mem[0].AddrSpace == addrspace.Flat) {
		return false
	}
	var address []field
	form.Encoding, form.Addressing, address = s.addressing(mi)
	if form.Encoding == isa.Pseudo {
		return false
	}
	if form.Encoding == isa.MUBUF && form.Varies(isa.InHalves) {
		return s.halfThroughBuffer(mi, form, address)
	}
	dst, fields := data(mi, form)
	if form.Varies(isa.Returning) {
		fields = append(fields, imm(isa.CPol, isa.CPolGLC))
	}
	code := opcodeOf(mi, form)
	if form.Encoding != isa.MUBUF && !s.m.Available(code) {
		return false
	}
	s.emitAccess(mi, code, dst, append(fields, address...))
	return true
}

// halfThroughBuffer moves 16 bits by way of a whole register, as no buffer instruction takes half of one.
func (s *selector) halfThroughBuffer(mi *mir.Instr, form isa.Form, address []field) bool {
	form.Variant = 0
	whole := s.f.NewRegIn(isa.VGPR32)
	s.settle(mi.Reg(0))
	if form.Operation == isa.Store {
		s.sequence(mir.Into(whole), 16, mi.Reg(0), s.b.Value(op.IMPLICIT_DEF, mir.InClass(s.f.Class(mi.Reg(0)))))
		s.emitAccess(mi, opcodeOf(mi, form), 0, append(address, reg(isa.VData, whole)))
	} else {
		s.emitAccess(mi, opcodeOf(mi, form), whole, address)
		s.b.Value(op.COPY, result(mi), mir.UsePart(whole, isa.Lo16))
	}
	return true
}

// emitAccess emits a memory instruction. A buffer's compare-and-swap returns in the low half of its tied data.
func (s *selector) emitAccess(mi *mir.Instr, code op.Code, dst mir.Reg, fields []field) {
	if dst == 0 || s.m.Desc(code).Operands[0].Class.Bits <= max(s.f.Bits(dst), 32) {
		s.fit(inherit(s.build(code, dst, fields...), mi))
		return
	}
	both := s.fit(inherit(s.build(code, s.f.NewRegIn(s.m.VGPRClass(2*s.f.Bits(dst))), fields...), mi))
	low := mir.UsePart(both.Reg(0), isa.Sub(0, s.f.Bits(dst)/32))
	if s.m.Info(code).Image != nil {
		low.Flags = mir.Kill
	}
	s.b.Value(op.COPY, mir.Into(dst), low)
	s.settle(dst)
}

func (s *selector) accessLDS(mi *mir.Instr, form isa.Form) bool {
	const maxOffset, maxPairOffset = 1<<16 - 1, 254
	form.Encoding = isa.DS
	m := mi.Mem[0]
	region, bytes := m.AddrSpace == addrspace.Region, m.Type.Bytes()
	dst, fields := data(mi, form)
	base, offset := s.ldsAddress(mi.Reg(1), 1, maxOffset+1)
	switch {
	case form.Operation == isa.AtomicCmpSwap && s.m.Gen >= subtarget.GFX11:
		form.Operation = isa.AtomicCmpStore
		fields = []field{reg(isa.VData, mi.Reg(3)), reg(isa.Data1, mi.Reg(2))}
	case form.Operation == isa.AtomicCmpSwap:
		fields = []field{reg(isa.VData, mi.Reg(2)), reg(isa.Data1, mi.Reg(3))}
	case form.Operation.IsAtomic():
	case region, bytes > 4 && m.IsAtomic() && bytes != 8:
		return false
	case s.isWholeInLDS(m):
	case bytes == 12 || s.m.Gen == subtarget.GFX6:
		return false
	default:
		half := bytes / 2
		form.Addressing, form.Data = isa.AtPair, isa.Raw(8*half)
		base, offset = s.ldsAddress(mi.Reg(1), half, maxPairOffset+1)
		fields = []field{imm(isa.Offset1, offset+1)}
		if mi.Op == op.G_STORE {
			fields = append(fields, s.storedHalves(mi.Reg(0), half/4)...)
		}
	}
	code := form.WithVariant(isa.Unlimited)
	if limited := form.Opcode(); limited != op.Invalid && (region || !s.m.Available(code)) {
		code = limited
	}
	if code == op.Invalid {
		mir.Refuse(mi)
	}
	if !s.m.Available(code) {
		return false
	}
	s.emitAccess(mi, code, dst,
		append(fields, reg(isa.VAddr, base), imm(isa.Offset, offset), imm(isa.GDS, bitIf(region, 1))))
	return true
}

// isWholeInLDS reports whether an access is best done in one piece, and not as a pair of halves.
func (s *selector) isWholeInLDS(m *mir.MemOperand) bool {
	bytes := m.Type.Bytes()
	return bytes <= 4 || m.IsAtomic() || m.Align() >= bytes ||
		s.m.Has(subtarget.UnalignedAccessMode) && (bytes == 12 || m.Align() < 4)
}

// storedHalves gives the two data operands of a paired store, of so many registers each.
func (s *selector) storedHalves(value mir.Reg, dwords int) []field {
	s.settle(value)
	class := s.m.VGPRClass(32 * dwords)
	high := s.part(class, value, isa.Sub(dwords, dwords))
	low := s.part(class, value, isa.Sub(0, dwords))
	return []field{reg(isa.Data1, high), reg(isa.VData, low)}
}

// guardReplay keeps the result of a scalar load clear of its address, where a misaligned wide one may be replayed.
func (s *selector) guardReplay(form *isa.Form, m *mir.MemOperand) {
	bytes := m.Type.Bytes()
	if bytes > 4 && m.Align() < bytes && s.m.Has(subtarget.XnackEnabled) && form.Addressing != isa.AtLiteral {
		form.Variant |= isa.Replayable
	}
}

func (s *selector) scalarLoad(mi *mir.Instr) bool {
	m := mi.Mem[0]
	if !s.scalar(mi.Reg(0)) || mi.Type(1).Bits() != 64 || !hasInstructions(mi.Type(0)) || !regbank.UniformAddress(m) {
		return false
	}
	form := isa.Form{Encoding: isa.SMEM, Operation: isa.Load, Data: loaded(m.Type.Bytes(), mi.Op == op.G_SEXTLOAD)}
	if !s.m.Available(form.WithAddressing(isa.AtImm)) {
		return false
	}
	var address []field
	form.Addressing, address = s.scalarAddress(mi.Reg(1))
	if address == nil {
		return false
	}
	s.guardReplay(&form, m)
	s.emitAccess(mi, opcodeOf(mi, form), mi.Reg(0), address)
	return true
}
