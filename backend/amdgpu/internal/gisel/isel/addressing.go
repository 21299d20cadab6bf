package isel

import (
	"math"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Each function here gives an addressing mode and its operands, folding what it can of the address.

// plusConstant writes a pointer as a base and a constant offset, which is zero if there is none.
func (s *selector) plusConstant(pointer mir.Reg) (mir.Reg, int64) {
	if add := s.f.SourceBy(op.G_PTR_ADD, pointer); add != nil {
		if offset, ok := s.f.ConstantOf(add.Reg(2)); ok {
			return add.Reg(1), offset
		}
	}
	return pointer, 0
}

// zeroExtended gives the 32-bit register that a 64-bit offset is the zero extension of, or NoReg.
func (s *selector) zeroExtended(offset mir.Reg) mir.Reg {
	if def := s.f.DefBy(op.G_ZEXT, offset); def != nil && def.Type(1) == s32 {
		return def.Reg(1)
	}
	if def := s.f.SourceBy(op.G_MERGE_VALUES, offset); def != nil && def.Len() == 3 {
		if high, ok := s.f.DirectConstant(def.Reg(2)); ok && high == 0 {
			return def.Reg(1)
		}
	}
	return 0
}

func isUint32(v int64) bool { return v >= 0 && v <= math.MaxUint32 }

func fitsSigned(v int64, bits int) bool { return v>>(bits-1) == 0 || v>>(bits-1) == -1 }

// frameOr is the stack object that r is the address of, or else r.
func (s *selector) frameOr(def *mir.Instr, r mir.Reg) mir.Operand {
	if def != nil && def.Op == op.G_FRAME_INDEX {
		return *def.Operand(1)
	}
	return use(r)
}

// addressing chooses the family of a vector memory instruction too; it is isa.Pseudo if none reaches the address space.
func (s *selector) addressing(mi *mir.Instr) (family isa.Encoding, mode isa.Addressing, fields []field) {
	pointer, space := mi.Reg(1), mi.Mem[0].AddrSpace
	switch {
	case space == addrspace.Private && (mi.Op == op.G_STORE || mi.Op.IsLoad()):
		if s.m.Has(subtarget.FlatScratchEnabled) {
			mode, fields = s.scratchAddress(pointer)
			return isa.Scratch, mode, fields
		}
		mode, fields = s.stackBufferAddress(pointer)
		return isa.MUBUF, mode, fields
	case space != addrspace.Flat && space != addrspace.Global && !addrspace.IsConstant(space):
		return isa.Pseudo, 0, nil
	case space != addrspace.Flat && s.m.Has(subtarget.FlatGlobalInsts):
		if s.prefersBuffers(mi) {
			if mode, fields = s.globalBufferAddress(pointer); fields != nil {
				return isa.MUBUF, mode, fields
			}
		}
		if fields = s.scalarBased(pointer); fields != nil {
			return isa.Global, isa.AtSAddr, fields
		}
		return isa.Global, isa.AtVAddr, s.flatAddress(pointer, isa.Global)
	case space != addrspace.Flat && !s.m.Has(subtarget.FlatForGlobal):
		if mode, fields = s.globalBufferAddress(pointer); fields != nil {
			return isa.MUBUF, mode, fields
		}
	}
	if !s.m.Has(subtarget.FlatAddressSpace) {
		return isa.Pseudo, 0, nil
	}
	return isa.Flat, isa.AtVAddr, s.flatAddress(pointer, isa.Flat)
}

func (s *selector) fitsFlat(offset int64, kind isa.Encoding) bool {
	switch {
	case !s.m.Has(subtarget.FlatInstOffsets), kind == isa.Flat && s.m.Has(subtarget.FlatSegmentOffsetBug):
		return false
	case offset >= 0:
	case kind == isa.Flat && s.m.Gen < subtarget.GFX12,
		kind == isa.Scratch && s.m.Has(subtarget.NegativeScratchOffsetBug),
		kind == isa.Scratch && offset%4 != 0 && s.m.Has(subtarget.NegativeUnalignedScratchOffsetBug):
		return false
	}
	return fitsSigned(offset, s.m.FlatOffsetBits())
}

// flatOffset splits off a constant that fits the instruction.
func (s *selector) flatOffset(pointer mir.Reg, kind isa.Encoding) (mir.Reg, int64) {
	base, offset := s.plusConstant(pointer)
	if offset == 0 || !s.fitsFlat(offset, kind) || kind == isa.Scratch && !s.scratchTermsValid(pointer, base) {
		return pointer, 0
	}
	// The base alone selects the aperture, so it must lie in the same object. llc 21 does not ask, and its MIR cannot
	// tell.
	if kind == isa.Flat && s.f.FromIR && !s.f.SourceBy(op.G_PTR_ADD, pointer).Has(mir.InBounds) {
		return pointer, 0
	}
	return base, offset
}

func (s *selector) flatAddress(pointer mir.Reg, kind isa.Encoding) []field {
	base, offset := s.flatOffset(pointer, kind)
	return []field{reg(isa.VAddr, base), imm(isa.Offset, offset)}
}

// scalarBased writes a global address as a scalar base and a 32-bit vector offset, or gives nil.
func (s *selector) scalarBased(pointer mir.Reg) []field {
	fields := func(base, vector mir.Reg, offset int64) []field {
		return []field{reg(isa.SAddr, base), reg(isa.VAddr, vector), imm(isa.Offset, offset)}
	}
	if base, large := s.plusConstant(pointer); !s.fitsFlat(large, isa.Global) && s.scalar(s.f.Source(base)) {
		if small := large % (1 << (s.m.FlatOffsetBits() - 1)); large > 0 && isUint32(large-small) {
			return fields(base, s.vectorConstant(large-small), small)
		}
		// Vector additions are cheaper if they can take the constant's halves without copies.
		literals := bitIf(!s.m.IsInline(int64(int32(large)), isa.I32), 1) + bitIf(!s.m.IsInline(large>>32, isa.I32), 1)
		if s.m.ConstantBusLimit(isa.V_ADD_U32_e64) > literals {
			return nil
		}
	}
	address, offset := s.flatOffset(pointer, isa.Global)
	address = s.f.Source(address)
	switch def := s.f.Def(address); {
	case def == nil, def.Op == op.G_IMPLICIT_DEF, def.Op == op.G_CONSTANT:
	case def.Op == op.G_PTR_ADD && s.scalar(s.f.Source(def.Reg(1))) && s.zeroExtended(def.Reg(2)) != 0:
		return fields(s.f.Source(def.Reg(1)), s.zeroExtended(def.Reg(2)), offset)
	case s.scalar(address):
		return fields(address, s.vectorConstant(0), offset)
	}
	return nil
}

// scratchTermsValid reports whether the hardware may add up a scratch address itself: before GFX12 it takes each
// register as unsigned.
func (s *selector) scratchTermsValid(sum mir.Reg, terms ...mir.Reg) bool {
	if s.f.SourceDef(sum).Has(mir.NoUnsignedWrap) || s.m.Has(subtarget.SignedScratchOffsets) {
		return true
	}
	// With a small negative offset, a negative base could not give a valid address.
	if _, offset := s.plusConstant(sum); offset < 0 && offset > -1<<30 {
		return true
	}
	for _, term := range terms {
		if !s.known.NonNegative(term) {
			return false
		}
	}
	return true
}

func (s *selector) scratchAddress(pointer mir.Reg) (isa.Addressing, []field) {
	if fields := s.scratchBoth(pointer); fields != nil {
		return isa.AtSVS, fields
	}
	address, offset := s.flatOffset(pointer, isa.Scratch)
	source := s.f.Source(address)
	base := s.frameOr(s.f.Def(source), source)
	add := s.f.DefBy(op.G_PTR_ADD, source)
	if add != nil && s.f.SourceBy(op.G_FRAME_INDEX, add.Reg(1)) != nil && s.scalar(s.f.Source(add.Reg(2))) {
		base = use(s.value(isa.S_ADD_I32, isa.SReg32, *s.f.SourceDef(add.Reg(1)).Operand(1),
			use(s.f.Source(add.Reg(2)))))
	}
	if base.IsReg() && !s.scalar(base.Reg()) {
		return isa.AtVAddr, []field{reg(isa.VAddr, address), imm(isa.Offset, offset)}
	}
	return isa.AtSAddr, []field{{isa.SAddr, base}, imm(isa.Offset, offset)}
}

// scratchBoth writes a scratch address as a scalar plus a vector register, or gives nil.
func (s *selector) scratchBoth(pointer mir.Reg) []field {
	address, offset := s.plusConstant(pointer)
	if !s.fitsFlat(offset, isa.Scratch) {
		address, offset = pointer, 0
	}
	add := s.f.SourceBy(op.G_PTR_ADD, address)
	if add == nil || !s.m.Has(subtarget.FlatScratchSVSMode) || !s.vector(add.Reg(2)) {
		return nil
	}
	base := s.frameOr(s.f.SourceDef(add.Reg(1)), add.Reg(1))
	if base.IsReg() && !s.scalar(base.Reg()) || !s.scratchTermsValid(pointer, add.Reg(1), add.Reg(2)) {
		return nil
	}
	// Some processors swizzle wrongly if the two low bits of the terms carry.
	low := func(r mir.Reg) int64 { return s.known.Bits(r).Max().Int64() & 3 }
	if s.m.Has(subtarget.FlatScratchSVSSwizzleBug) && low(add.Reg(2)) != 0 &&
		(offset&3 != 0 || low(add.Reg(1))+low(add.Reg(2)) > 3) {
		return nil
	}
	return []field{reg(isa.VAddr, add.Reg(2)), {isa.SAddr, base}, imm(isa.Offset, offset)}
}

func (s *selector) fitsBuffer(offset int64) bool {
	return offset >= 0 && offset <= s.m.MaxBufferOffset()
}

// stackBufferAddress reaches the stack through the scratch descriptor.
func (s *selector) stackBufferAddress(pointer mir.Reg) (isa.Addressing, []field) {
	descriptor := reg(isa.SRsrc, s.info.ScratchRSrc)
	base, offset := s.plusConstant(pointer)
	if wave := s.f.SourceBy(isa.G_AMDGPU_WAVE_ADDRESS, base); wave != nil && s.fitsBuffer(offset) {
		return isa.AtOffset, []field{descriptor, reg(isa.SOffset, wave.Reg(1)), imm(isa.Offset, offset)}
	}
	const null = -1
	if v, ok := s.f.DirectConstant(pointer); ok && s.fitsBuffer(v) {
		return isa.AtOffset, []field{descriptor, imm(isa.Offset, v)}
	} else if ok && v != null {
		return isa.AtOffEn, []field{
			descriptor, reg(isa.VAddr, s.vectorConstant(v&^s.m.MaxBufferOffset())),
			imm(isa.Offset, v&s.m.MaxBufferOffset()),
		}
	} else if ok {
		return isa.AtOffEn, []field{descriptor, reg(isa.VAddr, pointer), imm(isa.Offset, null)}
	}
	if offset == 0 || !s.fitsBuffer(offset) || s.m.Has(subtarget.PrivateRangeChecked) && !s.known.NonNegative(base) {
		base, offset = pointer, 0
	}
	return isa.AtOffEn, []field{descriptor, {isa.VAddr, s.frameOr(s.f.Def(base), base)}, imm(isa.Offset, offset)}
}

// globalBufferAddress reaches global memory through a descriptor made for the purpose, as old processors must.
func (s *selector) globalBufferAddress(pointer mir.Reg) (mode isa.Addressing, fields []field) {
	base, offset := s.plusConstant(pointer)
	if !isUint32(offset) {
		base, offset = pointer, 0
	}
	var vector mir.Reg
	if add := s.f.SourceBy(op.G_PTR_ADD, base); add == nil && s.vector(base) {
		base, vector = 0, base
	} else if add != nil {
		switch x, y := s.f.Source(add.Reg(1)), s.f.Source(add.Reg(2)); {
		case !s.vector(x):
			base, vector = x, y
		case !s.vector(y):
			base, vector = y, x
		default:
			base, vector = 0, base
		}
	}
	mode, records := isa.AtOffset, int64(math.MaxUint32)
	if vector != 0 {
		if !s.m.Has(subtarget.Addr64) {
			return 0, nil
		}
		mode = isa.AtAddr64
		records = 0
		fields = []field{reg(isa.VAddr, vector)}
	}
	fields = append(fields, reg(isa.SRsrc, s.descriptorAt(base, records)))
	if !s.fitsBuffer(offset) {
		return mode, append(fields, reg(isa.SOffset, s.scalarConstant(offset)))
	}
	return mode, append(fields, imm(isa.Offset, offset))
}

// descriptorAt builds a buffer descriptor for raw words; base may be NoReg for address zero.
func (s *selector) descriptorAt(base mir.Reg, records int64) mir.Reg {
	const rawWords, translated, uncached = 0xf000, 1 << 24, 2 << 27
	format := int64(rawWords)
	if s.m.Gen >= subtarget.GFX10 {
		format = 0x31016000 // floats, and no check of bounds but against the size; as observed with llc 21.1.8
	} else if s.m.OS == subtarget.HSA && s.m.Gen < subtarget.GFX9 {
		format |= translated | int64(bitIf(s.m.Gen == subtarget.GFX8, uncached))
	}
	upper := s.sequence(mir.InClass(isa.SReg64), 32, s.scalarConstant(records), s.scalarConstant(format))
	if base == 0 {
		base = s.value(isa.S_MOV_B64, isa.SReg64, mir.Imm(0))
	}
	return s.sequence(mir.InClass(isa.SGPR128), 64, base, upper)
}

// ldsAddress splits off an offset of less than limit units. GFX6 checks the base alone, so there it must not be
// negative.
func (s *selector) ldsAddress(pointer mir.Reg, unit, limit int) (mir.Reg, int64) {
	base, offset := s.plusConstant(pointer)
	if offset <= 0 || offset%int64(unit) != 0 || offset/int64(unit) >= int64(limit) ||
		!s.m.Has(subtarget.UsableDSOffset) && !s.m.Has(subtarget.UnsafeDSOffsetFolding) && !s.known.NonNegative(base) {
		return pointer, 0
	}
	return base, offset / int64(unit)
}

// scalarOffset encodes a byte offset for a scalar load's immediate.
func (s *selector) scalarOffset(bytes int64, buffer bool) (int64, bool) {
	switch {
	case s.m.Gen >= subtarget.GFX12:
		return bytes, fitsSigned(bytes, 24)
	case s.m.Gen >= subtarget.GFX9 && !buffer:
		return bytes, fitsSigned(bytes, 20)
	case s.m.Gen >= subtarget.GFX8:
		return bytes, bytes >= 0 && bytes < 1<<20
	}
	return bytes / 4, bytes >= 0 && bytes%4 == 0 && bytes/4 < 1<<8
}

// constantScalarOffset gives the mode for a constant offset that needs no register, if there is one.
func (s *selector) constantScalarOffset(bytes int64, buffer bool) (isa.Addressing, field, bool) {
	if encoded, ok := s.scalarOffset(bytes, buffer); ok && bytes >= 0 {
		return isa.AtImm, imm(isa.Offset, encoded), true
	}
	if s.m.Gen == subtarget.GFX7 && bytes%4 == 0 && isUint32(bytes/4) {
		return isa.AtLiteral, imm(isa.Offset, bytes/4), true
	}
	return 0, field{}, false
}

// scalarAddress gives no fields if the address has a divergent term.
func (s *selector) scalarAddress(pointer mir.Reg) (isa.Addressing, []field) {
	for add := s.f.DefBy(op.G_PTR_ADD, pointer); add != nil; add = s.f.DefBy(op.G_PTR_ADD, add.Reg(1)) {
		if !s.scalar(add.Reg(1)) || !s.scalar(add.Reg(2)) && s.f.DefBy(op.G_CONSTANT, add.Reg(2)) == nil {
			return 0, nil
		}
	}
	add, withRegister := s.f.DefBy(op.G_PTR_ADD, pointer), isa.AtSGPR
	if s.m.Gen >= subtarget.GFX9 {
		withRegister = isa.AtSGPRImm
	}
	if add == nil {
		return isa.AtImm, []field{reg(isa.SBase, pointer)}
	}
	base := reg(isa.SBase, add.Reg(1))
	bytes, constant := s.f.DirectConstant(add.Reg(2))
	if narrow := s.zeroExtended(add.Reg(2)); narrow != 0 {
		return withRegister, []field{base, reg(isa.SOffset, narrow)}
	}
	inner := s.f.DefBy(op.G_PTR_ADD, add.Reg(1))
	if inner != nil && constant && bytes != 0 && s.m.Gen >= subtarget.GFX9 {
		narrow := s.zeroExtended(inner.Reg(2))
		encoded, ok := s.scalarOffset(bytes, false)
		if ok && narrow != 0 && int64(s.known.Bits(narrow).One.Uint64())+bytes >= 0 {
			return withRegister, []field{
				reg(isa.SBase, inner.Reg(1)), reg(isa.SOffset, narrow), imm(isa.Offset, encoded),
			}
		}
	}
	if mode, offset, ok := s.constantScalarOffset(bytes, false); constant && ok {
		return mode, []field{base, offset}
	} else if constant && isUint32(bytes) {
		return withRegister, []field{base, reg(isa.SOffset, s.scalarConstant(bytes))}
	}
	return isa.AtImm, []field{reg(isa.SBase, pointer)}
}

// prefersBuffers reports whether -flat-for-global asks for a buffer instruction where there is a global one too.
func (s *selector) prefersBuffers(mi *mir.Instr) bool {
	return !s.m.Has(subtarget.FlatForGlobal) && s.m.Gen < subtarget.GFX12 && (mi.Op == op.G_STORE || mi.Op.IsLoad())
}
