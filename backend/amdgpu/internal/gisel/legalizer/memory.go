package legalizer

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// memoryRules covers loads, stores and atomics.
func (g gcn) memoryRules(code op.Code) rules {
	pointers := types(globalPtr, localPtr, regionPtr)
	if g.Has(subtarget.FlatAddressSpace) {
		pointers = append(pointers, flatPtr)
	}
	switch code {
	case op.G_LOAD, op.G_STORE:
		return g.accessRules(code == op.G_LOAD)
	case op.G_SEXTLOAD, op.G_ZEXTLOAD:
		return rules{}.LegalIf(g.isPlainAccess).CustomIf(readsOverADword, extendAfterLoad).
			CustomIf(is(1, constant32Ptr), g.load).ClampScalar(0, s32, s32).Lower()
	case op.G_MEMCPY, op.G_MEMCPY_INLINE, op.G_MEMMOVE, op.G_MEMSET, op.G_ATOMIC_CMPXCHG_WITH_SUCCESS:
		return rules{}.Lower()
	case op.G_ATOMIC_CMPXCHG:
		return rules{}.CustomIf(anyOf(types(s32, s64), types(globalPtr, flatPtr)), compareExchange).
			LegalIf(anyOf(types(s32, s64), types(localPtr, regionPtr)))
	case op.G_ATOMICRMW_XCHG, op.G_ATOMICRMW_ADD, op.G_ATOMICRMW_SUB, op.G_ATOMICRMW_AND, op.G_ATOMICRMW_OR,
		op.G_ATOMICRMW_XOR, op.G_ATOMICRMW_MAX, op.G_ATOMICRMW_MIN, op.G_ATOMICRMW_UMAX, op.G_ATOMICRMW_UMIN,
		op.G_ATOMICRMW_UINC_WRAP, op.G_ATOMICRMW_UDEC_WRAP:
		return rules{}.LegalIf(anyOf(types(s32, s64), pointers))
	case op.G_ATOMICRMW_FADD:
		return g.legalByFeature([]featured{
			{subtarget.LDSFAddF32, s32, types(localPtr, regionPtr)},
			{subtarget.LDSFAddF64, s64, types(localPtr, globalPtr, flatPtr)},
			{subtarget.AtomicDSPkAdd16Insts, v2s16, types(localPtr)},
			{subtarget.AtomicFaddRtnInsts, s32, types(globalPtr)},
			{subtarget.AtomicFaddNoRtnInsts, s32, types(globalPtr)},
			{subtarget.FlatAtomicFaddF32Inst, s32, types(flatPtr)},
			{subtarget.AtomicBufferGlobalPkAddF16NoRtnInsts, v2s16, types(globalPtr, fatBufferPtr)},
			{subtarget.AtomicBufferGlobalPkAddF16Insts, v2s16, types(globalPtr, fatBufferPtr)},
			{subtarget.AtomicGlobalPkAddBF16Inst, v2s16, types(globalPtr)},
			{subtarget.AtomicFlatPkAdd16Insts, v2s16, types(flatPtr)},
		})
	case op.G_ATOMICRMW_FMIN, op.G_ATOMICRMW_FMAX:
		return g.legalByFeature([]featured{
			{subtarget.Always, s32, types(localPtr)},
			{subtarget.Always, s64, types(localPtr)},
			{subtarget.AtomicFminFmaxGlobalF32, s32, types(globalPtr, fatBufferPtr)},
			{subtarget.AtomicFminFmaxGlobalF64, s64, types(globalPtr, fatBufferPtr)},
			{subtarget.AtomicFminFmaxFlatF32, s32, types(flatPtr)},
			{subtarget.AtomicFminFmaxFlatF64, s64, types(flatPtr)},
		})
	}
	return nil
}

// featured is an atomic operation on a type, through some pointers, that comes with a feature.
type featured struct {
	feature  subtarget.Feature
	value    mir.Type
	pointers []mir.Type
}

func (g gcn) legalByFeature(rows []featured) rules {
	rs := rules{}
	for _, row := range rows {
		rs = rs.ThenIf(g.Has(row.feature), rules{}.LegalIf(anyOf(types(row.value), row.pointers)))
	}
	return rs
}

func (g gcn) accessRules(loads bool) rules {
	vector := on(0, mir.Type.IsVector)
	extends := func(q *query) bool {
		return !q.Types[0].IsVector() && q.Types[0].Bits() > 32 && q.Mem.Type.Bits() < q.Types[0].Bits()
	}
	custom := pick(loads, g.load, store)
	return rules{}.LegalIf(g.isPlainAccess).CustomIf(on(0, isResource), custom).CustomIf(is(1, constant32Ptr), custom).
		If(g.needsBitcast, legalize.Bitcast, 0, from(0, asDwords)).
		ThenIf(loads, rules{}.CustomIf(func(q *query) bool {
			return !q.Mem.Atomic && g.widens(q.Mem, q.Types[1].AddrSpace())
		}, custom)).
		If(all(vector, g.needsSplit), fewer, 0, g.vectorPiece).If(g.needsSplit, narrow, 0, g.scalarPiece).
		MinScalar(0, s32).If(extends, narrow, 0, to(s32)).WidenToPow2(0, 0).
		If(on(0, isTinyVector), more, 0, from(0, padTo32Bits)).Lower()
}

// maxAccessBits is the widest access to an address space. Bank selection splits wide loads that are not uniform.
func (g gcn) maxAccessBits(space int, loads, atomic bool) int {
	switch space {
	case addrspace.Private:
		return pick(g.Has(subtarget.FlatScratchEnabled), 128, 32)
	case addrspace.Local:
		return pick(g.Has(subtarget.UseDS128), 128, 64)
	case addrspace.Global, addrspace.Constant, addrspace.Constant32, addrspace.BufferResource:
		return pick(loads, 512, 128)
	}
	// A flat address may point at the stack, which older processors reach a dword at a time.
	return pick(g.Gen >= subtarget.GFX9 || atomic, 128, 32)
}

func (g gcn) maxBitsFor(q *query) int {
	return g.maxAccessBits(q.Types[1].AddrSpace(), q.Op != op.G_STORE, q.Mem.Atomic)
}

func (g gcn) misaligned(bits, space, align int) (allowed, fast bool) {
	natural := legalize.CeilPow2((bits + 7) / 8)
	switch space {
	case addrspace.Local, addrspace.Region:
		return g.misalignedDS(bits, align, natural)
	case addrspace.Private, addrspace.Flat:
		allowed = align >= 4 || g.Has(subtarget.UnalignedScratchAccessEnabled)
		return allowed, align >= 4
	case addrspace.BufferFat, addrspace.BufferResource, addrspace.BufferStrided:
		allowed = bits >= 32 && align >= 4 && (align >= natural || g.Has(subtarget.RelaxedBufferOOBMode))
		return allowed, allowed
	}
	allowed = align >= 4 || g.Has(subtarget.UnalignedBufferAccessEnabled)
	return allowed, allowed
}

func (g gcn) misalignedDS(bits, align, natural int) (allowed, fast bool) {
	unaligned, required := g.Has(subtarget.UnalignedDSAccessEnabled), natural
	switch {
	case !unaligned && align < 4, g.Has(subtarget.LDSMisalignedBugActive) && bits > 32 && align < natural:
		return false, false
	case bits == 64 && (g.Has(subtarget.UsableDSOffset) || align >= 8), bits == 128 && g.Has(subtarget.UseDS128):
		required = natural / 2 // one instruction accesses two halves
	case bits == 96 && g.Has(subtarget.DS96And128):
	case bits > 32:
		return false, false
	}
	return unaligned || align >= required, align >= required || unaligned && bits > 32
}

// isPlainAccess reports whether one instruction does the access, on a type that selection knows.
func (g gcn) isPlainAccess(q *query) bool {
	t := q.Types[0]
	space := q.Types[1].AddrSpace()
	bits := q.Mem.Type.Bits()
	switch {
	case !g.isRegister(t) || isResource(t) || g.selectsOnlyAsDwords(t) || space == addrspace.Constant32:
		return false
	case bits != t.Bits() && (t.IsVector() || t.Bits() != 32), bits > g.maxBitsFor(q):
		return false
	case bits < 8 || !legalize.IsPow2(bits) && (bits != 96 || !g.Has(subtarget.Dwordx3LoadStores)):
		return false
	case q.Mem.AlignBits >= bits:
		return true
	case space == addrspace.Local && q.Mem.AlignBits >= 32 && slices.Contains(types(s64, v2s32), t):
		return true
	}
	allowed, _ := g.misaligned(bits, space, q.Mem.AlignBits/8)
	return allowed
}

func readsOverADword(q *query) bool { return q.Types[0].IsScalar() && q.Mem.Type.Bits() > 32 }

// extendAfterLoad takes apart an extending load that no instruction can do. llc 21 fails on it, and tests of
// the legalizer alone record that.
func extendAfterLoad(h *helper, mi *mir.Instr) result {
	if !h.F.FromIR {
		return failed
	}
	extension := pick(mi.Op == op.G_SEXTLOAD, op.G_SEXT, op.G_ZEXT)
	mi.SetOp(op.G_LOAD)
	return h.ConvertDst(mi, 0, extension, mir.Scalar(mi.Mem[0].Type.Bits()))
}

// selectsOnlyAsDwords reports whether an access of type t has to be one of a vector of s32.
func (g gcn) selectsOnlyAsDwords(t mir.Type) bool {
	return !g.newLegality && !isResource(t) &&
		(t.IsVector() && t.HasPointers() || t.Bits() > 64 && t.ElemBits() != 32 && t.ElemBits() != 64)
}

func (g gcn) bitcastsForMemory(t, stored mir.Type) bool {
	switch {
	case t.Bits() != stored.Bits():
		return t.IsVector() && t.Bits() <= 32
	case g.selectsOnlyAsDwords(t) && g.isRegister(t):
		return true
	}
	return t.IsVector() && (!stored.IsVector() || stored == t) && (t.Bits() <= 32 || g.fillsRegisters(t.Bits())) &&
		t.ElemBits() != 16 && t.ElemBits()%32 != 0
}

func (g gcn) needsBitcast(q *query) bool { return g.bitcastsForMemory(q.Types[0], q.Mem.Type) }

// widens reports whether a load of an odd size is aligned enough to read up to the next power of two.
func (g gcn) widens(mem legalize.Access, space int) bool {
	bits := mem.Type.Bits()
	if bits == 0 || legalize.IsPow2(bits) || bits == 96 && g.Has(subtarget.Dwordx3LoadStores) ||
		bits >= g.maxAccessBits(space, true, false) || mem.AlignBits < legalize.CeilPow2(bits) {
		return false
	}
	allowed, fast := g.misaligned(legalize.CeilPow2(bits), space, mem.AlignBits/8)
	return allowed && fast
}

func (g gcn) needsSplit(q *query) bool {
	bits := q.Mem.Type.Bits()
	dwords := (bits + 31) / 32
	return q.Types[0].IsVector() && q.Types[0].Bits() > bits || bits > g.maxBitsFor(q) ||
		!legalize.IsPow2(dwords) && (dwords != 3 || !g.Has(subtarget.Dwordx3LoadStores))
}

func (g gcn) scalarPiece(q *query) mir.Type {
	switch bits := q.Mem.Type.Bits(); {
	case q.Types[0].Bits() > bits:
		return mir.Scalar(bits)
	case bits > g.maxBitsFor(q):
		return mir.Scalar(g.maxBitsFor(q))
	}
	return mir.Scalar(q.Mem.AlignBits)
}

func (g gcn) vectorPiece(q *query) mir.Type {
	t := q.Types[0]
	bits := q.Mem.Type.Bits()
	most := g.maxBitsFor(q)
	switch n := bits / most; {
	case bits > most && most%t.ElemBits() == 0:
		return t.WithLanes(most / t.ElemBits())
	case bits > most && n > 1 && t.Lanes()%n == 0:
		return t.WithLanes(t.Lanes() / n)
	case bits <= most && t.Bits() <= bits && !legalize.IsPow2(t.Bits()):
		return t.WithLanes(max(legalize.FloorPow2(t.Bits())/t.ElemBits(), 1))
	}
	return t.Elem()
}

// load widens a 32-bit constant address, a resource result, or an access of odd size.
func (g gcn) load(h *helper, mi *mir.Instr) result {
	t, mem := mi.Type(0), mi.Mem[0]
	switch {
	case mi.Type(1) == constant32Ptr:
		h.ConvertSrc(mi, 1, op.G_ADDRSPACE_CAST, constantPtr)
		return edited
	case isResource(t):
		resourceFromDwords(h, mi, 0)
		return edited
	}
	bits := legalize.CeilPow2(mem.Type.Bits())
	if t.Bits() == bits {
		mi.Mem = []*mir.MemOperand{mem.Part(0, mir.Scalar(bits))}
		return edited
	}
	if t.Bits() > bits {
		return failed
	}
	wide := pick(t.IsVector(), t.WithLanes(legalize.CeilPow2(t.Lanes())), mir.Scalar(legalize.CeilPow2(t.Bits())))
	if wide == t { // it is the element that has an odd size
		return h.Lower(mi)
	}
	switch loaded := h.Load(op.G_LOAD, wide, mi.Reg(1), mem.Part(0, wide)); {
	case !t.IsVector():
		h.Op(op.G_TRUNC, out(mi), loaded)
	case g.isRegister(t):
		h.Extract(out(mi), loaded, 0)
	default:
		h.Shorten(out(mi), loaded)
	}
	return replaced
}

func store(h *helper, mi *mir.Instr) result {
	if !isResource(mi.Type(0)) {
		return failed
	}
	mi.Operand(0).SetReg(resourceToDwords(h, mi.Reg(0)))
	return edited
}

// resourceFromDwords makes result i of mi, a buffer resource or a vector of them, a vector of s32.
func resourceFromDwords(h *helper, mi *mir.Instr, i int) {
	t := mi.Type(i)
	dwords, old := h.Retarget(mi, i, asDwords(t))
	if t.IsVector() {
		h.Op(op.G_INTTOPTR, old, h.Op(op.G_BITCAST, t.WithElem(s128), dwords))
		return
	}
	pieces := make([]mir.Reg, 4)
	for lane := range pieces {
		pieces[lane] = h.Op(op.G_EXTRACT_VECTOR_ELT, s32, dwords, h.Constant(s32, int64(lane)))
	}
	h.Merge(old, pieces...)
}

// resourceToDwords gives a buffer resource, or a vector of them, as a vector of s32, and any other value as it is.
func resourceToDwords(h *helper, r mir.Reg) mir.Reg {
	switch t := h.F.Type(r); {
	case !isResource(t):
		return r
	case t.IsVector():
		return h.Op(op.G_BITCAST, asDwords(t), h.Op(op.G_PTRTOINT, t.WithElem(s128), r))
	}
	return h.Merge(v4s32, h.Unmerge(s32, r)...)
}

// compareExchange puts the new and the expected value in one vector, as flat and global instructions take them.
func compareExchange(h *helper, mi *mir.Instr) result {
	both := h.Merge(mir.Vector(2, mi.Type(0)), mi.Reg(3), mi.Reg(2))
	h.Instr(isa.G_AMDGPU_ATOMIC_CMPXCHG, mir.Def(mi.Reg(0)), mir.Use(mi.Reg(1)), mir.Use(both)).Mem = mi.Mem
	return replaced
}
