package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// waveCalls are the intrinsics that work on the lanes of a wave together, or between waves.
func (t *tables) waveCalls() {
	t.codeForCall(swapRows(isa.V_PERMLANE16_SWAP_B32_e32, isa.V_PERMLANE16_SWAP_B32_e64), in.Permlane16Swap)
	t.codeForCall(swapRows(isa.V_PERMLANE32_SWAP_B32_e32, isa.V_PERMLANE32_SWAP_B32_e64), in.Permlane32Swap)
	t.codeForCall((*selector).setInactive, in.SetInactive, in.SetInactiveChainArg)
	t.codeForCall(direct(of(isa.SI_INIT_EXEC), isa.Imm), in.InitExec)
	t.codeForCall(direct(of(isa.SI_INIT_EXEC_FROM_INPUT), isa.Src0, isa.Imm), in.InitExecFromInput)
	t.codeForCall(onMask(isa.S_INVERSE_BALLOT_U32, isa.S_INVERSE_BALLOT_U64), in.InverseBallot)
	t.codeForCall(onMask(isa.S_WQM_B32, isa.S_WQM_B64), in.WQMVote, in.SWQM)
	t.codeForCall(onMask(isa.S_QUADMASK_B32, isa.S_QUADMASK_B64), in.SQuadmask)
	t.codeForCall(countLanes(isa.DS_APPEND), in.DSAppend)
	t.codeForCall(countLanes(isa.DS_CONSUME), in.DSConsume)
	for id, code := range map[target.Intrinsic]op.Code{
		in.Permlane16: isa.V_PERMLANE16_B32_e64, in.Permlanex16: isa.V_PERMLANEX16_B32_e64,
		in.Permlane16Var: isa.V_PERMLANE16_VAR_B32_e64, in.Permlanex16Var: isa.V_PERMLANEX16_VAR_B32_e64,
	} {
		t.codeForCall(permuteRows(code), id)
	}
	for id, code := range map[target.Intrinsic]op.Code{
		in.DSGWSInit: isa.DS_GWS_INIT, in.DSGWSBarrier: isa.DS_GWS_BARRIER, in.DSGWSSemaBr: isa.DS_GWS_SEMA_BR,
		in.DSGWSSemaP: isa.DS_GWS_SEMA_P, in.DSGWSSemaV: isa.DS_GWS_SEMA_V,
		in.DSGWSSemaReleaseAll: isa.DS_GWS_SEMA_RELEASE_ALL,
	} {
		t.codeForCall(waveSync(code), id)
	}
	t.codeForCall((*selector).bufferToLDS,
		in.RawBufferLoadLDS, in.RawPtrBufferLoadLDS, in.StructBufferLoadLDS, in.StructPtrBufferLoadLDS)
	t.codeForCall((*selector).globalToLDS, in.GlobalLoadLDS, in.LoadToLDS)
	t.codeForCall((*selector).exitingWave, in.PopsExitingWaveID)
	t.codeForCall((*selector).initWholeWave, in.InitWholeWave)
}

// permuteRows selects a permutation whose last two arguments, fetch-inactive and bound-control, go in op_sel bits.
func permuteRows(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		n := mi.Len()
		s.replace(mi, code, noModifiers, nil, reg(isa.Old, mi.Reg(2)), reg(isa.Src0, mi.Reg(3)),
			reg(isa.Src1, mi.Reg(4)),
			field{isa.Src2, *mi.Operand(5)},
			imm(isa.Src0Mods, bitIf(mi.Imm(n-2) != 0, isa.ModOpSel0)),
			imm(isa.Src1Mods, bitIf(mi.Imm(n-1) != 0, isa.ModOpSel0)))
		return s.has(code)
	}
}

func swapRows(short, code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		operands := []mir.Operand{mir.Def(mi.Reg(0)), mir.Def(mi.Reg(1)), use(mi.Reg(3)), use(mi.Reg(4))}
		if mi.Imm(5) == 0 && mi.Imm(6) == 0 {
			s.fit(s.b.Instr(short, operands...))
		} else {
			s.fit(s.b.Instr(code, append(operands, mir.Imm(mi.Imm(5)&1), mir.Imm(mi.Imm(6)&1))...))
		}
		return s.has(code)
	}
}

// setInactive leaves the mask of the active lanes undefined until whole-wave mode is entered.
func (s *selector) setInactive(mi *mir.Instr) bool {
	active := s.b.Value(op.IMPLICIT_DEF, mir.InClass(s.m.WaveMaskClass()))
	s.replace(mi, isa.V_SET_INACTIVE_B32, noModifiers, mir.Uses(mi.Reg(2), mi.Reg(3)), reg(isa.Src2, active))
	return mi.Type(0).Bits() <= 32
}

// onMask selects a scalar instruction by the width of its source, which may be a lane mask.
func onMask(narrow, wide op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		source, code, bits := mi.Reg(2), narrow, mi.Type(2).Bits()
		if bits == 1 {
			bits = s.m.WaveSize()
		} else if mi.Type(0) == mir.S1 && bits > s.m.WaveSize() {
			s.settle(source)
			source, bits = s.part(isa.SReg32, source, isa.Sub0), s.m.WaveSize()
		}
		if bits == 64 {
			code = wide
		}
		s.replace(mi, code, 0, mir.Uses(source))
		return mi.Type(0) != mir.S1 || bits == s.m.WaveSize()
	}
}

// countLanes selects an instruction that adds the number of active lanes to a counter, or takes it off.
func countLanes(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		base, offset := s.ldsAddress(mi.Reg(2), 1, 1<<16)
		s.setM0(base)
		s.replace(mi, code, 0, nil, imm(isa.Offset, offset),
			imm(isa.GDS, bitIf(mi.Type(2).AddrSpace() == addrspace.Region, -1)))
		return true
	}
}

// waveSync selects a use of a global wave sync resource, whose number is the offset plus the high half of m0.
func waveSync(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		base, offset := regbank.BaseAndOffset(s.f, mi.Reg(mi.Len()-1))
		if read := s.f.Def(base); read != nil && read.Op == isa.V_READFIRSTLANE_B32 && s.f.HasOneUse(base) {
			if varying, constant := regbank.BaseAndOffset(s.f, read.Reg(1)); varying != 0 && s.vector(varying) {
				s.constrain(isa.VGPR32, varying)
				read.Operand(1).SetReg(varying)
				offset += constant
			}
		}
		if base == 0 {
			s.b.Value(isa.S_MOV_B32, mir.Into(isa.M0), mir.Imm(0))
		} else {
			s.setM0(s.value(isa.S_LSHL_B32, isa.SReg32, use(base), mir.Imm(16)))
		}
		sync := s.replace(mi, code, 0, nil, reg(isa.VData, mi.Reg(1)), imm(isa.Offset, offset&0xffff))
		resource := mir.MemOperand{Place: mir.Place{Area: mir.AreaCustom}, Flags: mir.MemStore, Type: s32, BaseAlign: 4}
		if code == isa.DS_GWS_BARRIER {
			resource.Flags = mir.MemLoad
		}
		sync.Mem = []*mir.MemOperand{&resource}
		return s.has(code)
	}
}

// toLDS emits a load of so many bytes a lane into the LDS, if the subtarget has one.
func (s *selector) toLDS(mi *mir.Instr, form isa.Form, space int, fields ...field) bool {
	bytes := int(mi.Imm(3))
	form.Operation, form.Data, form.Variant = isa.Load, loaded(bytes, false), isa.ToLDS
	if !s.m.Available(form.Opcode()) {
		return false
	}
	load := s.fit(s.build(form.Opcode(), target.NoReg, fields...))
	load.Mem = []*mir.MemOperand{
		{Place: mir.Place{AddrSpace: space}, Flags: mir.MemLoad, Type: mir.Scalar(8 * bytes), BaseAlign: 1},
		{Place: mir.Place{AddrSpace: addrspace.Local}, Flags: mir.MemStore, Type: s32, BaseAlign: 1},
	}
	return true
}

// bufferToLDS takes: descriptor, LDS address, size, the index if structured, the three offsets, and the policy.
func (s *selector) bufferToLDS(mi *mir.Instr) bool {
	const rawOperands = 8
	last := mi.Len() - 1
	s.setM0(mi.Reg(2))
	mode, address := s.bufferMode(mi.Reg(4), mi.Reg(last-3), mi.Len() > rawOperands)
	policy, swizzle := s.cachePolicy(mi.Imm(last))
	return s.toLDS(mi, isa.Form{Encoding: isa.MUBUF, Addressing: mode}, addrspace.Global,
		reg(isa.VAddr, address), reg(isa.SRsrc, mi.Reg(1)), reg(isa.SOffset, mi.Reg(last-2)),
		imm(isa.Offset, mi.Imm(last-1)), imm(isa.CPol, policy), imm(isa.Swizzle, swizzle))
}

// globalToLDS folds no constant into the offset, which applies to the LDS address too.
func (s *selector) globalToLDS(mi *mir.Instr) bool {
	s.setM0(mi.Reg(2))
	form := isa.Form{Encoding: isa.Global, Addressing: isa.AtSAddr}
	base := s.f.Source(mi.Reg(1))
	var vector mir.Reg
	switch add := s.f.SourceBy(op.G_PTR_ADD, base); {
	case s.scalar(base):
		vector = s.vectorConstant(0)
	case add != nil && s.scalar(s.f.Source(add.Reg(1))) && s.zeroExtended(add.Reg(2)) != 0:
		base, vector = s.f.Source(add.Reg(1)), s.zeroExtended(add.Reg(2))
	default:
		form.Addressing, vector = isa.AtVAddr, mi.Reg(1)
	}
	return mi.Type(1).Bits() == 64 && s.toLDS(mi, form, addrspace.Global,
		reg(isa.SAddr, base), reg(isa.VAddr, vector), imm(isa.Offset, mi.Imm(4)), imm(isa.CPol, mi.Imm(5)))
}

func (s *selector) exitingWave(mi *mir.Instr) bool {
	s.emit(isa.S_MOV_B32_sideeffects, mi.Reg(0), use(isa.PopsExitingWave))
	return s.m.Gen == subtarget.GFX9 || s.m.Gen == subtarget.GFX10
}

// cycleCounter reads the clock of the memory system where there is one, and otherwise the shader's own.
func (s *selector) cycleCounter(mi *mir.Instr) bool {
	const low, high, bits20, bits32 = 29, 30, 19 << 11, 31 << 11 // registers, and field widths less one
	read := func(register int) mir.Reg {
		return s.fit(s.build(isa.S_GETREG_B32, s.f.NewRegIn(isa.SReg32), imm(isa.Imm, register))).Reg(0)
	}
	switch {
	case s.m.Available(isa.S_MEMTIME):
		s.emit(isa.S_MEMTIME, mi.Reg(0))
		return true
	case s.m.Has(subtarget.ShaderCyclesHiLoRegisters):
		// If the high word changed meanwhile, the low one has just passed zero.
		before := read(high | bits32)
		count := read(low | bits32)
		after := read(high | bits32)
		s.b.Instr(isa.S_CMP_EQ_U32, use(before), use(after))
		s.sequence(result(mi), 32, s.value(isa.S_CSELECT_B32, isa.SReg32, use(count), mir.Imm(0)), after)
	case s.m.Has(subtarget.ShaderCyclesRegister):
		s.sequence(result(mi), 32, read(low|bits20), s.scalarConstant(0))
	default:
		return false
	}
	return s.constrain(isa.SReg64, mi.Reg(0))
}

// steadyCounter reads the clock whose rate is fixed.
func (s *selector) steadyCounter(mi *mir.Instr) bool {
	const getRealTime = 131
	code := s.first(isa.S_MEMREALTIME, isa.S_SENDMSG_RTN_B64)
	if code != op.Invalid {
		s.replace(mi, code, 0, nil, imm(isa.Imm, getRealTime))
	}
	return s.has(code)
}

func (s *selector) initWholeWave(mi *mir.Instr) bool {
	s.info.HasInitWholeWave = true
	s.replace(mi, isa.SI_INIT_WHOLE_WAVE, 0, nil)
	return true
}
