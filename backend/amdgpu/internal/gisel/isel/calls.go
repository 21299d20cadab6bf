package isel

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The intrinsics that take more than a row.

func (s *selector) divideScale(mi *mir.Instr) bool {
	code := map[mir.Type]op.Code{s32: isa.V_DIV_SCALE_F32_e64, s64: isa.V_DIV_SCALE_F64_e64}[mi.Type(0)]
	if code == op.Invalid {
		return false
	}
	numerator, denominator := use(mi.Reg(3)), use(mi.Reg(4))
	scaled := [...]mir.Operand{denominator, numerator}[bitIf(mi.Imm(5) != 0, 1)]
	s.replace(mi, code, noModifiers, []mir.Operand{scaled, denominator, numerator}, reg(isa.SDst, mi.Reg(1))).Flags = 0
	return true
}

func (s *selector) divideFinish(m *match, code op.Code) {
	flag := isa.VCC
	if s.m.WaveSize() == 32 {
		flag = isa.VCCLo
	}
	s.b.Copy(mir.Into(flag), m.reg(3))
	s.replace(m.root, code, 0, m.slots[:3])
}

// mixedSignDot selects a dot product in which an immediate before each factor says whether it is signed.
func mixedSignDot(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		sign := func(i int) int { return isa.ModOpSel1 | bitIf(mi.Imm(i) != 0, isa.ModNeg) }
		s.fit(s.build(code, mi.Reg(0), imm(isa.Src0Mods, sign(2)), reg(isa.Src0, mi.Reg(3)), imm(isa.Src1Mods, sign(4)),
			reg(isa.Src1, mi.Reg(5)), imm(isa.Src2Mods, isa.ModOpSel1), reg(isa.Src2, mi.Reg(6)),
			imm(isa.Clamp, mi.Imm(7))))
		return s.has(code)
	}
}

// signedDot selects a dot product of signed factors, where only the instruction for any signs exists.
func signedDot(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		const signed = isa.ModOpSel1 | isa.ModNeg
		s.fit(s.build(code, mi.Reg(0), imm(isa.Src0Mods, signed), reg(isa.Src0, mi.Reg(2)), imm(isa.Src1Mods, signed),
			reg(isa.Src1, mi.Reg(3)), imm(isa.Src2Mods, isa.ModOpSel1), reg(isa.Src2, mi.Reg(4)),
			imm(isa.Clamp, mi.Imm(5))))
		return s.has(code)
	}
}

// writeLane has two scalar sources; where the constant bus carries one, the other must be a constant or be in m0.
func (s *selector) writeLane(mi *mir.Instr) bool {
	value, lane := use(mi.Reg(2)), use(mi.Reg(3))
	if s.m.ConstantBusLimit(isa.V_WRITELANE_B32) == 1 {
		if n, ok := s.f.ConstantOf(lane.Reg()); ok {
			lane = mir.Imm(n & int64(s.m.WaveSize()-1))
		} else if v, ok := s.f.ConstantOf(value.Reg()); ok && s.m.IsInline(v, isa.I32) {
			value = mir.Imm(v)
		} else {
			s.constrain(isa.SReg32XM0, lane.Reg())
			s.b.Copy(mir.Into(isa.M0), lane.Reg())
			lane = use(isa.M0)
		}
	}
	s.replace(mi, isa.V_WRITELANE_B32, 0, []mir.Operand{value, lane}, reg(isa.Old, mi.Reg(4)))
	return true
}

func permuteLanes(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		s.replace(mi, code, 0, nil, reg(isa.VAddr, mi.Reg(2)), reg(isa.VData, mi.Reg(3)))
		return s.has(code)
	}
}

// moveAcrossLanes selects mov.dpp, and update.dpp, which also names what lanes without a source keep.
func (s *selector) moveAcrossLanes(mi *mir.Instr) bool {
	code, n := isa.V_MOV_B32_dpp, mi.Len()
	if mi.Type(0).Bits() == 64 {
		code = isa.V_MOV_B64_DPP_PSEUDO
	}
	s.replace(mi, code, noModifiers, []mir.Operand{use(mi.Reg(n - 5))}, reg(isa.Old, mi.Reg(2)),
		imm(isa.DPPCtrl, mi.Imm(n-4)),
		imm(isa.RowMask, mi.Imm(n-3)), imm(isa.BankMask, mi.Imm(n-2)), imm(isa.BoundCtrl, mi.Imm(n-1)))
	return s.m.Has(subtarget.DPP)
}

func (s *selector) moveAmongEight(mi *mir.Instr) bool {
	const activeLanesOnly = 233
	code := s.first(isa.V_MOV_B32_dpp8_gfx10, isa.V_MOV_B32_dpp8_gfx11, isa.V_MOV_B32_dpp8_gfx12)
	if code != op.Invalid {
		s.replace(mi, code, noModifiers, mir.Uses(mi.Reg(2)), reg(isa.Old, mi.Reg(2)), imm(isa.DPP8, mi.Imm(3)),
			imm(isa.FetchInactive, activeLanesOnly))
	}
	return s.has(code)
}

// modeCopy selects a copy that marks its source as computed in whole quads or in the whole wave.
func modeCopy(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		c := s.classOf(mi.Reg(0))
		if mi.Type(0) == mir.S1 || c != s.classOf(mi.Reg(2)) {
			return false
		}
		s.b.Instr(code, mir.Def(mi.Reg(0)), use(mi.Reg(2))).Operand(0).Flags &^= mir.EarlyClobber
		return s.constrain(c, mi.Reg(0), mi.Reg(2))
	}
}

// controlFlow selects an intrinsic whose operands are all lane masks.
func controlFlow(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		mi.RemoveOperand(mi.NumDefs())
		for _, r := range mi.Regs(0, mi.Len()) {
			if s.f.Class(r) == nil {
				s.f.SetClass(r, s.m.WaveMaskClass())
			}
		}
		mi.Flags = 0
		become(mi, code)
		return true
	}
}

func (s *selector) export(mi *mir.Instr) bool {
	n, compressed := mi.Len(), mi.Intrinsic() == intrinsic.ExpCompr
	values := mi.Regs(3, n-2)
	if compressed {
		if !s.m.Has(subtarget.CompressedExport) {
			s.f.Diagnose(fn.NotOnSubtarget)
		}
		values = append(values, 0, 0)
		values[3] = s.b.Value(op.IMPLICIT_DEF, mir.InClass(isa.VGPR32))
		values[2] = s.b.Value(op.IMPLICIT_DEF, mir.InClass(isa.VGPR32))
	}
	s.replace(mi, [...]op.Code{isa.EXP, isa.EXP_DONE}[bitIf(mi.Imm(n-2) != 0, 1)], 0, mir.Uses(values[:3]...),
		reg(isa.Src3, values[3]),
		imm(isa.Target, mi.Imm(1)), imm(isa.ExpEnable, mi.Imm(2)), imm(isa.ExpVM, mi.Imm(n-1)),
		imm(isa.ExpCompr, bitIf(compressed, 1)))
	return true
}

func (s *selector) setRegister(mi *mir.Instr) bool {
	s.replace(mi, isa.S_SETREG_B32, 0, mir.Uses(mi.Reg(2)), imm(isa.Imm, int64(int16(mi.Imm(1)))))
	mi.Prev().DefOf(isa.Mode).Flags &^= mir.Dead
	return true
}

// loneBarrier selects any part of a barrier in a work-group of one wave, which needs no instruction.
func (s *selector) loneBarrier(mi *mir.Instr) bool {
	if fn.MaxWorkGroupSize(s.f) > s.m.WaveSize() || s.f.Options.OptLevel == 0 {
		s.misfits++
		return false
	}
	if mi.Intrinsic() != intrinsic.SBarrierSignal {
		s.b.Instr(isa.WAVE_BARRIER)
	}
	return true
}

// barrier takes two instructions on processors that signal and wait apart.
func (s *selector) barrier(mi *mir.Instr) bool {
	const workGroup = -1
	switch {
	case s.m.Has(subtarget.SplitBarriers):
		s.b.Instr(isa.S_BARRIER_SIGNAL_IMM, mir.Imm(workGroup))
		s.b.Instr(isa.S_BARRIER_WAIT, mir.Imm(workGroup))
	default:
		inherit(s.b.Instr(isa.S_BARRIER), mi)
	}
	return true
}

func (s *selector) move(dst mir.Reg, value mir.Operand) bool {
	s.emit([...]op.Code{isa.S_MOV_B32, isa.V_MOV_B32_e32}[bitIf(s.vector(dst), 1)], dst, value)
	return true
}

// symbol is the low half of the address of a symbol that the loader defines.
func symbol(v ir.Value, names []string) mir.Operand {
	return mir.Global(v, 0, uint8(slices.Index(names, "amdgpu-abs32-lo")))
}

func (s *selector) groupStaticSize(mi *mir.Instr) bool {
	if s.m.OS == subtarget.HSA || s.m.OS == subtarget.PAL {
		return s.move(mi.Reg(0), mir.Imm(s.info.LDSSize))
	}
	module := s.f.Module
	return s.move(mi.Reg(0),
		symbol(module.Declare("llvm.amdgcn.groupstaticsize", module.FuncType(ir.I32, nil, false)),
			s.m.Names().OperandFlags))
}

func (s *selector) relocatedConstant(mi *mir.Instr) bool {
	module, name := s.f.Module, string(mi.Operand(2).Metadata().Ops[0].(ir.MDString))
	if module.Lookup(name) == nil {
		module.AddGlobal(&ir.Global{
			Symbol: ir.Symbol{Name: name, Ty: module.PointerType(module.Layout.GlobalAddrSpace)}, ValueType: ir.I32,
		})
	}
	return s.move(mi.Reg(0), symbol(module.Lookup(name), s.m.Names().OperandFlags))
}

// returnAddress is known only for the function's own frame, and only if something called it.
func (s *selector) returnAddress(mi *mir.Instr) bool {
	if !s.constrain(isa.SReg64, mi.Reg(0)) {
		return false
	}
	if mi.Imm(2) != 0 || s.info.Entry {
		s.b.Value(isa.S_MOV_B64, result(mi), mir.Imm(0))
		return true
	}
	s.f.Frame.ReturnAddressTaken = true
	link, entry := isa.SGPR(30, 2), s.f.Blocks[0]
	saved := s.f.LiveInCopy(link)
	if saved == 0 {
		saved = s.f.NewRegIn(isa.SReg64)
		s.f.LiveIns = append(s.f.LiveIns, mir.Argument{Phys: link, Virtual: saved})
	}
	if s.f.Def(saved) == nil {
		mir.At(entry, entry.First()).Copy(mir.Into(saved), link)
		entry.AddLiveIn(link)
	}
	s.b.Copy(result(mi), saved)
	return true
}

const noExportWait = 7

// interpolate selects an interpolation from registers, which can negate its sources and need not wait for exports.
func interpolate(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		s.replace(mi, code, anyType|noAbs, mir.Uses(mi.Regs(2, 5)...), imm(isa.WaitExp, noExportWait))
		return s.has(code)
	}
}

// subtractClamped is an atomic that has no generic instruction, and that before GFX12 always returns.
func (s *selector) subtractClamped(mi *mir.Instr) bool {
	mi.RemoveOperand(1)
	form := isa.Form{Operation: isa.AtomicClampSub, Data: isa.Raw(32)}
	if s.f.HasUses(mi.Reg(0)) || !s.m.Has(subtarget.AtomicCsubNoRtnInsts) {
		form.Variant = isa.Returning
	}
	return s.m.Has(subtarget.AtomicCSub) && s.accessVector(mi, form)
}

// readFirstLane takes its source from a vector register. In MIR that is read, a constant is moved as llc moves it: by
// a copy from that register, which is wrong, but which its tests record.
func (s *selector) readFirstLane(mi *mir.Instr) bool {
	code := isa.V_READFIRSTLANE_B32
	switch {
	case s.f.FromIR:
	case s.scalar(mi.Reg(2)):
		return false
	case s.f.DefBy(op.G_CONSTANT, mi.Reg(2)) != nil:
		code = isa.S_MOV_B32
	}
	s.replace(mi, code, 0, mir.Uses(mi.Reg(2)))
	return true
}
