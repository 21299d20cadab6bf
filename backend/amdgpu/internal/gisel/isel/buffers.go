package isel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// bufferTransfers gives the forms of the generic loads and stores. Without data, a form moves the whole value.
var bufferTransfers = map[op.Code]isa.Form{
	isa.G_AMDGPU_BUFFER_LOAD:        {Operation: isa.Load},
	isa.G_AMDGPU_BUFFER_LOAD_UBYTE:  {Operation: isa.Load, Data: isa.Unsigned(8)},
	isa.G_AMDGPU_BUFFER_LOAD_SBYTE:  {Operation: isa.Load, Data: isa.Signed(8)},
	isa.G_AMDGPU_BUFFER_LOAD_USHORT: {Operation: isa.Load, Data: isa.Unsigned(16)},
	isa.G_AMDGPU_BUFFER_LOAD_SSHORT: {Operation: isa.Load, Data: isa.Signed(16)},
	isa.G_AMDGPU_BUFFER_LOAD_FORMAT: {Operation: isa.LoadFormat, Data: isa.Raw(32)},

	isa.G_AMDGPU_BUFFER_LOAD_TFE:        {Operation: isa.Load, Variant: isa.WithStatus},
	isa.G_AMDGPU_BUFFER_LOAD_UBYTE_TFE:  {Operation: isa.Load, Data: isa.Unsigned(8), Variant: isa.WithStatus},
	isa.G_AMDGPU_BUFFER_LOAD_SBYTE_TFE:  {Operation: isa.Load, Data: isa.Signed(8), Variant: isa.WithStatus},
	isa.G_AMDGPU_BUFFER_LOAD_USHORT_TFE: {Operation: isa.Load, Data: isa.Unsigned(16), Variant: isa.WithStatus},
	isa.G_AMDGPU_BUFFER_LOAD_SSHORT_TFE: {Operation: isa.Load, Data: isa.Signed(16), Variant: isa.WithStatus},
	isa.G_AMDGPU_BUFFER_LOAD_FORMAT_TFE: {Operation: isa.LoadFormat, Data: isa.Raw(32), Variant: isa.WithStatus},

	isa.G_AMDGPU_BUFFER_LOAD_FORMAT_D16:  {Operation: isa.LoadFormat, Data: isa.Raw(16)},
	isa.G_AMDGPU_BUFFER_STORE:            {Operation: isa.Store},
	isa.G_AMDGPU_BUFFER_STORE_BYTE:       {Operation: isa.Store, Data: isa.Raw(8)},
	isa.G_AMDGPU_BUFFER_STORE_SHORT:      {Operation: isa.Store, Data: isa.Raw(16)},
	isa.G_AMDGPU_BUFFER_STORE_FORMAT:     {Operation: isa.StoreFormat, Data: isa.Raw(32)},
	isa.G_AMDGPU_BUFFER_STORE_FORMAT_D16: {Operation: isa.StoreFormat, Data: isa.Raw(16)},

	isa.G_AMDGPU_TBUFFER_LOAD_FORMAT:      {Encoding: isa.MTBUF, Operation: isa.LoadFormat, Data: isa.Raw(32)},
	isa.G_AMDGPU_TBUFFER_LOAD_FORMAT_D16:  {Encoding: isa.MTBUF, Operation: isa.LoadFormat, Data: isa.Raw(16)},
	isa.G_AMDGPU_TBUFFER_STORE_FORMAT:     {Encoding: isa.MTBUF, Operation: isa.StoreFormat, Data: isa.Raw(32)},
	isa.G_AMDGPU_TBUFFER_STORE_FORMAT_D16: {Encoding: isa.MTBUF, Operation: isa.StoreFormat, Data: isa.Raw(16)},
}

var bufferAtomics = map[op.Code]atomic{
	isa.G_AMDGPU_BUFFER_ATOMIC_SWAP:         {isa.AtomicSwap, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_CMPSWAP:      {isa.AtomicCmpSwap, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_ADD:          {isa.AtomicAdd, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_SUB:          {isa.AtomicSub, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_AND:          {isa.AtomicAnd, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_OR:           {isa.AtomicOr, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_XOR:          {isa.AtomicXor, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_INC:          {isa.AtomicInc, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_DEC:          {isa.AtomicDec, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_COND_SUB_U32: {isa.AtomicCondSub, isa.Untyped},
	isa.G_AMDGPU_BUFFER_ATOMIC_FADD:         {isa.AtomicAdd, isa.FloatingPoint},
	isa.G_AMDGPU_BUFFER_ATOMIC_SMIN:         {isa.AtomicMin, isa.SignedInt},
	isa.G_AMDGPU_BUFFER_ATOMIC_SMAX:         {isa.AtomicMax, isa.SignedInt},
	isa.G_AMDGPU_BUFFER_ATOMIC_UMIN:         {isa.AtomicMin, isa.UnsignedInt},
	isa.G_AMDGPU_BUFFER_ATOMIC_UMAX:         {isa.AtomicMax, isa.UnsignedInt},
	isa.G_AMDGPU_BUFFER_ATOMIC_FMIN:         {isa.AtomicMin, isa.FloatingPoint},
	isa.G_AMDGPU_BUFFER_ATOMIC_FMAX:         {isa.AtomicMax, isa.FloatingPoint},
}

// scalarBufferLoads gives the data of the loads that extend a narrow value.
var scalarBufferLoads = map[op.Code]isa.Data{
	isa.G_AMDGPU_S_BUFFER_LOAD:        {},
	isa.G_AMDGPU_S_BUFFER_LOAD_UBYTE:  isa.Unsigned(8),
	isa.G_AMDGPU_S_BUFFER_LOAD_SBYTE:  isa.Signed(8),
	isa.G_AMDGPU_S_BUFFER_LOAD_USHORT: isa.Unsigned(16),
	isa.G_AMDGPU_S_BUFFER_LOAD_SSHORT: isa.Signed(16),
}

func (t *tables) buffers() {
	t.code((*selector).buffer, slices.Collect(maps.Keys(bufferTransfers))...)
	t.code((*selector).buffer, slices.Collect(maps.Keys(bufferAtomics))...)
	t.code((*selector).scalarBufferLoad, slices.Collect(maps.Keys(scalarBufferLoads))...)
	t.code((*selector).image, isa.G_AMDGPU_INTRIN_IMAGE_LOAD, isa.G_AMDGPU_INTRIN_IMAGE_LOAD_D16,
		isa.G_AMDGPU_INTRIN_IMAGE_LOAD_NORET, isa.G_AMDGPU_INTRIN_IMAGE_STORE, isa.G_AMDGPU_INTRIN_IMAGE_STORE_D16)
}

// cachePolicy keeps the bits of an intrinsic's policy operand that the instruction has.
func (s *selector) cachePolicy(aux int64) (policy int64, swizzle int64) {
	if s.m.Gen >= subtarget.GFX12 {
		return aux & (isa.CPolHintMask | isa.CPolScope), aux >> 6 & 1
	}
	return aux & (isa.CPolGLC | isa.CPolSLC | isa.CPolDLC | isa.CPolSCC), aux >> 3 & 1
}

// bufferForm gives the form of a buffer access, but for its addressing mode, if the subtarget has one for its type.
func (s *selector) bufferForm(mi *mir.Instr) (isa.Form, bool) {
	t := mi.Type(0)
	if operation, ok := bufferAtomics[mi.Op]; ok {
		form := operation.on(t)
		form.Encoding = isa.MUBUF
		if s.f.HasUses(mi.Reg(0)) {
			form.Variant = isa.Returning
		}
		return form, !form.Data.IsFloat() || s.needs(s.m.HasFloatAtomic(form, false))
	}
	form := bufferTransfers[mi.Op]
	form.Encoding = cmp.Or(form.Encoding, isa.MUBUF)
	dwords := (t.Bits() + 31) / 32
	if form.Varies(isa.WithStatus) {
		dwords--
	}
	switch {
	case form.Operation == isa.Load || form.Operation == isa.Store:
		form.Data = cmp.Or(form.Data, isa.Raw(32*dwords))
	case form.Data.Bits == 32:
		form.Count = dwords
	case s.m.Has(subtarget.UnpackedD16VMEM):
		form.Count = dwords
		form.Variant |= isa.Unpacked
	default:
		form.Count = min(mi.Mem[0].Type.Bits()/16, 4)
	}
	if form.Operation == isa.Store || form.Operation == isa.StoreFormat {
		form.Variant |= isa.ExactLanes
	}
	return form, dwords <= 4 && (!t.HasPointers() || hasInstructions(t))
}

// buffer selects an instruction whose operands are: data, descriptor, index, vector offset, scalar offset, immediate
// offset, the format if it is typed, the cache policy, and whether the index counts.
func (s *selector) buffer(mi *mir.Instr) bool {
	form, ok := s.bufferForm(mi)
	if !ok {
		return false
	}
	last := mi.Len() - 1
	at := last - 6 // the descriptor
	if form.Encoding == isa.MTBUF {
		at--
	}
	policy, swizzle := s.cachePolicy(mi.Imm(last - 1))
	scalarOffset := mi.Reg(at + 3)
	if s.m.Gen >= subtarget.GFX12 {
		form.Variant |= isa.VBuffer
		if s.isConstant(scalarOffset, 0) {
			scalarOffset = isa.Null
		}
	}
	var address mir.Reg
	form.Addressing, address = s.bufferMode(mi.Reg(at+1), mi.Reg(at+2), mi.Imm(last) != 0)
	var dst mir.Reg
	var fields []field
	switch {
	case mi.Op == isa.G_AMDGPU_BUFFER_ATOMIC_CMPSWAP:
		s.settle(mi.Reg(1), mi.Reg(2))
		bits := mi.Type(0).Bits()
		fields = []field{reg(isa.VData, s.sequence(mir.InClass(s.m.VGPRClass(2*bits)), bits, mi.Reg(1), mi.Reg(2)))}
	case mi.Is(target.MayStore):
		fields = []field{reg(isa.VData, mi.Reg(at-1))}
	default:
		dst = mi.Reg(0)
	}
	if form.Varies(isa.Returning) {
		dst = mi.Reg(0)
		policy |= isa.CPolGLC
	}
	s.emitAccess(mi, opcodeOf(mi, form), dst, append(fields, reg(isa.VAddr, address), reg(isa.SRsrc, mi.Reg(at)),
		reg(isa.SOffset, scalarOffset), imm(isa.Offset, mi.Imm(at+4)), imm(isa.Format, mi.Imm(at+5)),
		imm(isa.CPol, policy), imm(isa.Swizzle, swizzle)))
	return true
}

func (s *selector) bufferMode(index, offset mir.Reg, indexed bool) (isa.Addressing, mir.Reg) {
	switch noOffset := s.isConstant(offset, 0); {
	case noOffset && indexed:
		return isa.AtIdxEn, index
	case noOffset:
		return isa.AtOffset, 0
	case !indexed:
		return isa.AtOffEn, offset
	}
	s.settle(index, offset)
	return isa.AtBothEn, s.sequence(mir.InClass(s.m.VGPRClass(64)), 32, index, offset)
}

func (s *selector) scalarBufferLoad(mi *mir.Instr) bool {
	form := isa.Form{Encoding: isa.SMEM, Operation: isa.Load, Variant: isa.ThroughDescriptor}
	form.Data = cmp.Or(scalarBufferLoads[mi.Op], loaded(mi.Type(0).Bytes(), false))
	if form.WithAddressing(isa.AtImm) == op.Invalid || !s.scalar(mi.Reg(0)) {
		return false
	}
	mode, fields := isa.AtSGPR, []field{reg(isa.SOffset, mi.Reg(2))}
	if s.m.Gen >= subtarget.GFX9 {
		mode = isa.AtSGPRImm
		base, bytes := regbank.BaseAndOffset(s.f, mi.Reg(2))
		add := s.f.SourceBy(op.G_ADD, mi.Reg(2))
		if encoded, ok := s.scalarOffset(bytes, true); ok && bytes >= 0 && add != nil && add.Has(mir.NoUnsignedWrap) {
			fields = []field{reg(isa.SOffset, base), imm(isa.Offset, encoded)}
		}
	}
	if bytes, ok := s.f.DirectConstant(mi.Reg(2)); ok {
		if constantMode, offset, ok := s.constantScalarOffset(int64(uint32(bytes)), true); ok {
			mode, fields = constantMode, []field{offset}
		}
	}
	form.Addressing = mode
	if len(mi.Mem) == 1 {
		s.guardReplay(&form, mi.Mem[0])
	}
	policy, _ := s.cachePolicy(mi.Imm(3))
	s.emitAccess(mi, opcodeOf(mi, form), mi.Reg(0),
		append(fields, reg(isa.SBase, mi.Reg(1)), imm(isa.CPol, policy)))
	return true
}
