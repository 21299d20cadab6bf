package isel

import (
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A memory instruction's name is a family, an operation and an addressing mode, such as GLOBAL_ LOAD_DWORD _SADDR.
// The operation follows from the generic instruction, and the other two from the address space and the address.

// atomicNames gives each atomic's operation in the flat and buffer families, and in the LDS one, less the width.
var atomicNames = map[op.Code]struct{ vector, lds string }{
	op.G_ATOMICRMW_XCHG: {"SWAP", "WRXCHG_B"}, op.G_ATOMICRMW_ADD: {"ADD", "ADD_U"},
	op.G_ATOMICRMW_SUB: {"SUB", "SUB_U"},
	op.G_ATOMICRMW_AND: {"AND", "AND_B"}, op.G_ATOMICRMW_OR: {"OR", "OR_B"}, op.G_ATOMICRMW_XOR: {"XOR", "XOR_B"},
	op.G_ATOMICRMW_MIN: {"SMIN", "MIN_I"}, op.G_ATOMICRMW_MAX: {"SMAX", "MAX_I"},
	op.G_ATOMICRMW_UMIN: {"UMIN", "MIN_U"}, op.G_ATOMICRMW_UMAX: {"UMAX", "MAX_U"},
	op.G_ATOMICRMW_UINC_WRAP: {"INC", "INC_U"}, op.G_ATOMICRMW_UDEC_WRAP: {"DEC", "DEC_U"},
	op.G_ATOMICRMW_FADD: {"FADD", "ADD_F"}, op.G_ATOMICRMW_FMIN: {"FMIN", "MIN_F"},
	op.G_ATOMICRMW_FMAX: {"FMAX", "MAX_F"},
	op.G_ATOMIC_CMPXCHG: {"", "CMPST_B"}, isa.G_AMDGPU_ATOMIC_CMPXCHG: {"CMPSWAP", ""},
}

func (t *tables) memory() {
	t.code((*selector).scalarLoad, op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD)
	t.code((*selector).access, op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD, op.G_STORE)
	for code := range atomicNames {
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

// transfer names what a load or store moves: in the flat and buffer families, and in the LDS one.
func transfer(mi *mir.Instr) (vector, lds string) {
	bytes, signed := mi.Mem[0].Type.Bytes(), mi.Op == op.G_SEXTLOAD
	if bytes != mi.Type(0).Bytes() && (bytes > 2 || !mi.Type(0).IsScalar() || mi.Type(0).Bits() > 32) || bytes > 16 ||
		bytes == 3 {
		return "", ""
	}
	width := strconv.Itoa(8 * bytes)
	vector = [...]string{1: "BYTE", 2: "SHORT", 4: "DWORD", 8: "DWORDX2", 12: "DWORDX3", 16: "DWORDX4"}[bytes]
	switch {
	case mi.Op == op.G_STORE:
		return "STORE_" + vector, "WRITE_B" + width
	case bytes >= 4:
		return "LOAD_" + vector, "READ_B" + width
	case signed:
		return "LOAD_S" + vector, "READ_I" + width
	}
	return "LOAD_U" + vector, "READ_U" + width
}

// atomicName completes an atomic operation for a type, or gives "" if the subtarget lacks it in the family.
func (s *selector) atomicName(operation string, t mir.Type, flat, returns bool) string {
	if operation == "" || operation[0] != 'F' {
		return "ATOMIC_" + operation + map[int]string{32: "", 64: "_X2"}[t.Bits()]
	}
	var name string
	var needs [2]subtarget.Feature // for global memory and buffers, and for flat addresses
	switch add := operation == "FADD"; {
	case add && t == s32 && returns:
		name, needs = "ADD_F32", [...]subtarget.Feature{subtarget.AtomicFaddRtnInsts, subtarget.FlatAtomicFaddF32Inst}
	case add && t == s32:
		name, needs = "ADD_F32", [...]subtarget.Feature{subtarget.AtomicFaddNoRtnInsts, subtarget.FlatAtomicFaddF32Inst}
	case add && t == s64:
		name, needs = "ADD_F64",
			[...]subtarget.Feature{subtarget.FlatBufferGlobalFaddF64Inst, subtarget.FlatBufferGlobalFaddF64Inst}
	case add && !returns && s.m.Has(subtarget.AtomicBufferGlobalPkAddF16NoRtnInsts):
		name, needs = "PK_ADD_F16", [...]subtarget.Feature{subtarget.Always, subtarget.AtomicFlatPkAdd16Insts}
	case add:
		name, needs = "PK_ADD_F16",
			[...]subtarget.Feature{subtarget.AtomicBufferGlobalPkAddF16Insts, subtarget.AtomicFlatPkAdd16Insts}
	case t == s32:
		name, needs = operation,
			[...]subtarget.Feature{subtarget.AtomicFminFmaxGlobalF32, subtarget.AtomicFminFmaxFlatF32}
	default:
		name, needs = operation[1:]+"_F64",
			[...]subtarget.Feature{subtarget.AtomicFminFmaxGlobalF64, subtarget.AtomicFminFmaxFlatF64}
	}
	if !s.m.Has(needs[bitIf(flat, 1)]) {
		return ""
	}
	return "ATOMIC_" + name
}

func isLDS(space int) bool { return space == addrspace.Local || space == addrspace.Region }

// access selects a load, store or atomic that goes through the vector memory unit or the LDS.
func (s *selector) access(mi *mir.Instr) bool {
	t, space := mi.Type(0), mi.Mem[0].AddrSpace
	if isLDS(mi.Type(1).AddrSpace()) && s.m.Has(subtarget.LDSRequiresM0Init) {
		s.b.Value(isa.S_MOV_B32, mir.Into(isa.M0), mir.Imm(-1))
	}
	names, atomic := atomicNames[mi.Op]
	if len(mi.Mem) != 1 || !hasInstructions(t) || mi.Op != op.G_STORE && !s.vector(mi.Reg(0)) ||
		mi.Mem[0].IsAtomic() && !atomic && !t.IsScalar() {
		return false
	}
	if atomic && t.HasPointers() {
		mir.Refuse(mi)
	} else if !atomic {
		names.vector, names.lds = transfer(mi)
	}
	if isLDS(space) {
		return names.lds != "" && s.accessLDS(mi, names.lds, atomic)
	}
	returns := atomic && s.f.HasUses(mi.Reg(0))
	if atomic && names.vector != "" {
		names.vector = s.atomicName(names.vector, t, space == addrspace.Flat, returns)
	}
	return names.vector != "" && s.accessVector(mi, names.vector, returns)
}

// data gives the operands for the values that mi stores or combines, and its result if that is used.
func (s *selector) data(mi *mir.Instr) (dst mir.Reg, fields []field) {
	switch {
	case mi.Op == op.G_STORE:
		return 0, []field{reg(isa.VData, mi.Reg(0))}
	case mi.Op.IsLoad():
		return mi.Reg(0), nil
	case s.f.HasUses(mi.Reg(0)):
		dst = mi.Reg(0)
	}
	return dst, []field{reg(isa.VData, mi.Reg(mi.Len()-1))}
}

// halfSuffix picks the true16 form of a load or store of a 16-bit value.
func (s *selector) halfSuffix(mi *mir.Instr) string {
	if mi.Type(0) == s16 && s.m.RealTrue16() {
		return "_t16"
	}
	return ""
}

func (s *selector) accessVector(mi *mir.Instr, operation string, returns bool) bool {
	family, mode, address := s.addressing(mi)
	if family == "" {
		return false
	}
	half := s.halfSuffix(mi)
	if half != "" && family != "BUFFER_" && mi.Op.IsLoad() {
		operation = strings.Replace(operation, "USHORT", "SHORT", 1) + "_D16"
	}
	dst, fields := s.data(mi)
	if returns {
		dst = mi.Reg(0)
		mode = mode + "_RTN"
		fields = append(fields, imm(isa.CPol, isa.CPolGLC))
	}
	code := named(family + operation + mode + half)
	if family != "BUFFER_" && !s.m.Available(code) {
		return false
	}
	s.emitAccess(mi, code, dst, append(fields, address...))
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

func (s *selector) accessLDS(mi *mir.Instr, operation string, atomic bool) bool {
	m, region := mi.Mem[0], mi.Mem[0].AddrSpace == addrspace.Region
	dst, fields := s.data(mi)
	bytes, unaligned := m.Type.Bytes(), s.m.Has(subtarget.UnalignedAccessMode)
	base, offset := s.ldsAddress(mi.Reg(1), 1, 1<<16)
	switch {
	case atomic:
		if operation = s.ldsAtomic(mi, operation, &dst, &fields); operation == "" {
			return false
		}
	case region, bytes > 4 && m.IsAtomic() && bytes != 8:
		return false
	case bytes <= 4, m.IsAtomic(), m.Align() >= bytes, unaligned && (bytes == 12 || m.Align() < 4):
	case bytes == 12 || s.m.Gen == subtarget.GFX6:
		return false
	default:
		// Two halves, whose offsets count in halves.
		half := bytes / 2
		operation = strings.Replace(operation, "_B"+strconv.Itoa(8*bytes), "2_B"+strconv.Itoa(8*half), 1)
		base, offset = s.ldsAddress(mi.Reg(1), half, 255)
		fields = []field{imm(isa.Offset1, offset+1)}
		if mi.Op == op.G_STORE {
			s.settle(mi.Reg(0))
			high := s.part(s.m.VGPRClass(8*half), mi.Reg(0), isa.Sub(half/4, half/4))
			fields = append(fields, reg(isa.Data1, high),
				reg(isa.VData, s.part(s.m.VGPRClass(8*half), mi.Reg(0), isa.Sub(0, half/4))))
		}
	}
	code := named("DS_" + operation + s.halfSuffix(mi))
	if plain := isa.Lookup("DS_" + operation + "_gfx9"); s.m.Available(plain) && !region && s.halfSuffix(mi) == "" {
		code = plain
	}
	if !s.m.Available(code) {
		return false
	}
	s.emitAccess(mi, code, dst,
		append(fields, reg(isa.VAddr, base), imm(isa.Offset, offset), imm(isa.GDS, bitIf(region, 1))))
	return true
}

func (s *selector) ldsAtomic(mi *mir.Instr, operation string, dst *mir.Reg, fields *[]field) string {
	name, kind, _ := strings.Cut(operation, "_")
	kind += strconv.Itoa(mi.Type(0).Bits())
	switch {
	case mi.Type(0).IsVector():
		name, kind = "PK_"+name, "F16"
	case mi.Op == op.G_ATOMICRMW_XCHG:
		*dst = mi.Reg(0)
	case mi.Op == op.G_ATOMIC_CMPXCHG && s.m.Gen >= subtarget.GFX11:
		name, *fields = "CMPSTORE", []field{reg(isa.VData, mi.Reg(3)), reg(isa.Data1, mi.Reg(2))}
	case mi.Op == op.G_ATOMIC_CMPXCHG:
		*fields = []field{reg(isa.VData, mi.Reg(2)), reg(isa.Data1, mi.Reg(3))}
	}
	if *dst != 0 {
		name += "_RTN"
	}
	return name + "_" + kind
}

// scalarWidth names what a scalar load moves, or gives "".
func scalarWidth(bytes int, signed bool) string {
	if signed {
		return map[int]string{1: "I8", 2: "I16"}[bytes]
	}
	return map[int]string{
		1: "U8", 2: "U16", 4: "DWORD", 8: "DWORDX2", 12: "DWORDX3", 16: "DWORDX4", 32: "DWORDX8", 64: "DWORDX16",
	}[bytes]
}

// replaySuffix picks the form whose result stays clear of its address, where a misaligned wide load may be replayed.
func (s *selector) replaySuffix(m *mir.MemOperand) string {
	if bytes := m.Type.Bytes(); bytes > 4 && m.Align() < bytes && s.m.Has(subtarget.XnackEnabled) {
		return "_ec"
	}
	return ""
}

func (s *selector) scalarLoad(mi *mir.Instr) bool {
	m, t := mi.Mem[0], mi.Type(0)
	width := scalarWidth(m.Type.Bytes(), mi.Op == op.G_SEXTLOAD)
	if !s.scalar(mi.Reg(0)) || mi.Type(1).Bits() != 64 || width == "" || !hasInstructions(t) ||
		!regbank.UniformAddress(m) ||
		!s.m.Available(named("S_LOAD_"+width+"_IMM")) {
		return false
	}
	mode, address := s.scalarAddress(mi.Reg(1))
	if mode == "" {
		return false
	}
	if mode != "_IMM_ci" {
		mode += s.replaySuffix(m)
	}
	s.emitAccess(mi, named("S_LOAD_"+width+mode), mi.Reg(0), address)
	return true
}
