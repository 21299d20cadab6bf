package isel

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// sharedCalls are the intrinsics on memory and counters that have no generic instruction, and the messages.
func (t *tables) sharedCalls() {
	t.codeForCall(atomicCall(atomic{isa.AtomicCondSub, isa.Untyped}), in.AtomicCondSubU32)
	t.codeForCall(atomicCall(atomic{isa.AtomicOrderedAdd, isa.Untyped}), in.GlobalAtomicOrderedAddB64)
	t.codeForCall(atomicCall(atomic{isa.AtomicMin, isa.FloatingPoint}), in.FlatAtomicFminNum, in.GlobalAtomicFminNum)
	t.codeForCall(atomicCall(atomic{isa.AtomicMax, isa.FloatingPoint}), in.FlatAtomicFmaxNum, in.GlobalAtomicFmaxNum)
	t.codeForCall(loadTransposed(64), in.GlobalLoadTrB64)
	t.codeForCall(loadTransposed(128), in.GlobalLoadTrB128)
	t.codeForCall(readTransposed(isa.DS_READ_B64_TR_B4), in.DSReadTr4B64)
	t.codeForCall(readTransposed(isa.DS_READ_B96_TR_B6), in.DSReadTr6B96)
	t.codeForCall(readTransposed(isa.DS_READ_B64_TR_B8), in.DSReadTr8B64)
	t.codeForCall(readTransposed(isa.DS_READ_B64_TR_B16), in.DSReadTr16B64)
	t.codeForCall(permuteLanes(isa.DS_BPERMUTE_FI_B32), in.DSBpermuteFiB32)
	t.codeForCall((*selector).orderedCount, in.DSOrderedAdd, in.DSOrderedSwap)
	t.codeForCall(streamOut(isa.DS_ADD_GS_REG_RTN), in.DSAddGsRegRtn)
	t.codeForCall(streamOut(isa.DS_SUB_GS_REG_RTN), in.DSSubGsRegRtn)
	t.codeForCall((*selector).askMessage, in.SSendmsgRtn)
	t.codeForCall((*selector).awaitExport, in.SWaitEventExportReady)
	t.codeForCall((*selector).exportRow, in.ExpRow)
	t.codeForCall(rayStack(isa.DS_BVH_STACK_RTN_B32), in.DSBVHStackRtn, in.DSBVHStackPush4Pop1Rtn)
	t.codeForCall(rayStack(isa.DS_BVH_STACK_PUSH8_POP1_RTN_B32), in.DSBVHStackPush8Pop1Rtn)
	t.codeForCall(rayStack(isa.DS_BVH_STACK_PUSH8_POP2_RTN_B64), in.DSBVHStackPush8Pop2Rtn)
}

// asAccess gives an intrinsic the operands of a generic access, and a memory operand that only loads if it does.
func asAccess(mi *mir.Instr, stores bool) {
	mi.RemoveOperand(1)
	if !stores {
		access := *mi.Mem[0]
		access.Flags = mir.MemLoad
		mi.Mem = []*mir.MemOperand{&access}
	}
}

func atomicCall(operation atomic) rule {
	return func(s *selector, mi *mir.Instr) bool {
		asAccess(mi, true)
		form := operation.on(mi.Type(0))
		mustReturn := operation.operation == isa.AtomicOrderedAdd ||
			operation.operation == isa.AtomicCondSub && !s.m.Has(subtarget.AtomicCsubNoRtnInsts)
		if mustReturn || s.f.HasUses(mi.Reg(0)) {
			form.Variant = isa.Returning
		}
		if isLDS(mi.Mem[0].AddrSpace) {
			return s.m.Gen >= subtarget.GFX12 && s.accessLDS(mi, form)
		}
		return s.m.Gen >= subtarget.GFX12 && s.accessVector(mi, form)
	}
}

// loadTransposed selects a load of a matrix that fills so many bits in each of 32 lanes.
func loadTransposed(bits int) rule {
	return func(s *selector, mi *mir.Instr) bool {
		asAccess(mi, false)
		form := isa.Form{Operation: isa.Load, Data: isa.Raw(bits), Variant: isa.Transposed}
		if s.m.WaveSize() == 64 {
			form.Data, form.Variant = isa.Raw(bits/2), isa.Transposed|isa.ForWave64
		}
		return mi.Type(0).Bits() == int(form.Data.Bits) && s.accessVector(mi, form)
	}
}

func readTransposed(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		asAccess(mi, false)
		base, offset := s.ldsAddress(mi.Reg(1), 1, 1<<16)
		s.replace(mi, code, 0, nil, reg(isa.VAddr, base), imm(isa.Offset, offset))
		return s.has(code)
	}
}

// orderedCount packs its arguments, and the stage of the shader, into the two bytes of the offset.
func (s *selector) orderedCount(mi *mir.Instr) bool {
	const release, done, stageShift, swap, countShift = 1 << 8, 1 << 9, 10, 1 << 12, 14
	index, count := mi.Imm(7)&0x3f, mi.Imm(7)>>24
	offset := int(index<<2) | bitIf(mi.Imm(8) != 0, release) | bitIf(mi.Imm(9) != 0, done) |
		bitIf(mi.Intrinsic() == in.DSOrderedSwap, swap)
	valid := mi.Imm(7) == index
	if s.m.Gen >= subtarget.GFX10 {
		valid = mi.Imm(7) == index|count<<24 && count >= 1 && count <= 4
		offset |= int(count-1) << countShift
	}
	switch stage := s.f.IR.CallConv; {
	case stage == ir.CallAMDGPUHS || stage == ir.CallAMDGPULS || stage == ir.CallAMDGPUES:
		valid = false
	case s.m.Gen < subtarget.GFX11:
		offset |= map[ir.CallConv]int{ir.CallAMDGPUPS: 1, ir.CallAMDGPUVS: 2, ir.CallAMDGPUGS: 3}[stage] << stageShift
	}
	s.setM0(mi.Reg(2))
	s.replace(mi, isa.DS_ORDERED_COUNT, 0, nil, reg(isa.VAddr, mi.Reg(3)), imm(isa.Offset, offset))
	return valid && (mi.Imm(9) == 0 || mi.Imm(8) != 0) && s.has(isa.DS_ORDERED_COUNT)
}

// streamOut selects a change to a geometry shader's counter, which always gives 64 bits.
func streamOut(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		mi.Mem = []*mir.MemOperand{{
			Place: mir.Place{AddrSpace: addrspace.Region}, Flags: mir.MemLoad | mir.MemStore, Type: s32, BaseAlign: 1,
		}}
		s.emitAccess(mi, code, mi.Reg(0), []field{reg(isa.VData, mi.Reg(2)), imm(isa.Offset, mi.Imm(3))})
		return s.has(code)
	}
}

// intersectRay selects the instruction whose number the legalizer has left as the first input.
func (s *selector) intersectRay(mi *mir.Instr) bool {
	if !s.f.FromIR {
		mir.Refuse(mi) // the number would be llc's
	}
	at := mi.NumDefs()
	operands := slices.Delete(slices.Clone(mi.Operands()), at, at+1)
	s.fit(inherit(s.b.Instr(op.Code(mi.Imm(at)), operands...), mi))
	return true
}

// rayStack selects a step of a traversal, which pushes nodes on a stack in the LDS, pops one, and moves its pointer.
func rayStack(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		step := s.fit(s.b.Instr(code, slices.Delete(slices.Clone(mi.Operands()), 2, 3)...))
		step.Mem = []*mir.MemOperand{{
			Place: mir.Place{Area: mir.AreaCustom}, Flags: mir.MemLoad | mir.MemStore, Type: s32, BaseAlign: 4,
		}}
		return s.has(code)
	}
}

func (s *selector) askMessage(mi *mir.Instr) bool {
	if mi.Type(0) == s64 {
		return direct(of(isa.S_SENDMSG_RTN_B64), isa.Imm)(s, mi)
	}
	return direct(of(isa.S_SENDMSG_RTN_B32), isa.Imm)(s, mi)
}

// awaitExport sets the bit that asks GFX12 to wait. GFX11 ignores it, and waits unless bit 0 is set.
func (s *selector) awaitExport(*mir.Instr) bool {
	const exportReady = 2
	s.b.Instr(isa.S_WAIT_EVENT, mir.Imm(exportReady))
	return s.has(isa.S_WAIT_EVENT)
}

func (s *selector) exportRow(mi *mir.Instr) bool {
	code := isa.EXP_ROW
	if mi.Imm(7) != 0 {
		code = isa.EXP_ROW_DONE
	}
	s.setM0(mi.Reg(8))
	s.replace(mi, code, 0, mir.Uses(mi.Regs(3, 6)...), reg(isa.Src3, mi.Reg(6)),
		imm(isa.Target, mi.Imm(1)), imm(isa.ExpEnable, mi.Imm(2)))
	return s.has(code)
}
