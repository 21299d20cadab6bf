package hazard

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A gap is a number of wait states that must lie between two instructions. Only the nearest first one counts.
type gap struct {
	source source
	on     processors
	// second looks at the opcode alone. If more matters, when does.
	second, when test
	// through picks the operands of the second instruction that the hazard goes through, if it is a matter of those.
	through func(use) bool
	first   func(first instr, u use) bool
	// rare, if set, holds for the opcode of every first instruction. A function without one is spared the search.
	rare test
	// states is the gap, or if statesAfter is set, its greatest value.
	states      int
	statesAfter func(first instr, u use) int
}

// A use is the second instruction of a hazard, with one of its operands if the rule picks any.
type use struct {
	instr
	operand *mir.Operand
}

func (u use) reg() mir.Reg { return u.operand.Reg() }

func (u use) hasRole(role target.Role) bool { return u.operand == u.arg(role) }

func explicitInput(u use) bool { return u.operand.IsUse() && !u.operand.Is(mir.Implicit) }
func vectorInput(u use) bool   { return explicitInput(u) && isa.IsVector(u.reg()) }
func vgprInput(u use) bool     { return explicitInput(u) && u.f.IsVGPR(u.reg()) }
func scalarInput(u use) bool   { return u.operand.IsUse() && !isa.IsVector(u.reg()) }
func vectorResult(u use) bool  { return u.operand.IsDef() && isa.IsVector(u.reg()) }
func anyVector(u use) bool     { return isa.IsVector(u.reg()) }

func inRole(role target.Role) func(use) bool { return func(u use) bool { return u.hasRole(role) } }

func reading(r mir.Reg) test { return func(i instr) bool { return i.Reads(r) } }

// writtenBy is a first instruction that writes the operand.
func writtenBy(kind test) func(instr, use) bool {
	return func(first instr, u use) bool { return kind(first) && first.Writes(u.reg()) }
}

// writing is a first instruction that writes a given register.
func writing(kind test, r mir.Reg) func(instr, use) bool {
	return func(first instr, _ use) bool { return kind(first) && first.Writes(r) }
}

var (
	gfx6    = generations(subtarget.GFX6, subtarget.GFX6)
	gfx6to9 = generations(subtarget.GFX6, subtarget.GFX9)
	gfx7to9 = generations(subtarget.GFX7, subtarget.GFX9)
	gfx8to9 = generations(subtarget.GFX8, subtarget.GFX9)
	gfx9    = generations(subtarget.GFX9, subtarget.GFX9)
	gfx942  = having(subtarget.GFX940Insts)
	gfx950  = having(subtarget.GFX950Insts)

	isLaneAccess = is(isa.V_READLANE_B32, isa.V_WRITELANE_B32)
	isLaneRead   = is(isa.V_READLANE_B32, isa.V_READFIRSTLANE_B32)
)

var gaps = []gap{
	// Scalar registers that the vector unit writes.
	{source: observed, on: gfx6, second: isSMEM, through: scalarInput, first: writtenBy(isVALU), states: 4},
	{source: observed, on: gfx6, second: isScalarBufferLoad, through: scalarInput, first: writtenBy(isSALU), states: 4},
	{source: mi200Waits, on: gfx8to9, second: isVMEM, through: scalarInput, first: writtenBy(isVALU), states: 5},
	{
		source: mi200Waits, on: gfx6to9, second: isLaneAccess, through: inRole(isa.Src1),
		first: writtenBy(isVALU), states: 4,
	},
	{source: mi200Waits, on: gfx6to9, second: is(isa.V_DIV_FMAS_F32_e64, isa.V_DIV_FMAS_F64_e64),
		first: writing(isVALU, isa.VCC), states: 4},

	// DPP takes neither values nor the exec mask from the forwarding paths.
	{source: mi200Waits, on: gfx6to9, second: isDPP, through: vgprInput, first: writtenBy(anything), states: 2},
	{source: mi200Waits, on: gfx6to9, second: isDPP, first: writing(isVALU, isa.EXEC), states: 5},

	// Hardware registers.
	{source: mi200Waits, on: gfx6to9, second: is(isa.S_GETREG_B32), first: setsSameRegister, states: 2},
	{source: observed, on: gfx6to9, second: isSetRegister, first: setsSameRegister, states: 1},
	{source: mi200Waits, on: gfx8to9, second: isSetRegister, first: setsSameRegister, states: 2},
	{source: mi200Waits, on: gfx8to9, second: is(isa.S_RFE_B64), first: setsTrapStatus, states: 1},

	// Instructions that read m0 early.
	{source: mi200Waits, on: gfx8to9, second: sendsWithM0, first: writing(isSALU, isa.M0), states: 1},
	{source: mi200Waits, on: gfx8to9, second: mayUseGDS, when: usesGDS, first: writing(isSALU, isa.M0), states: 1},
	{source: mi200Waits, on: gfx9, second: addressesWithM0, first: writing(isSALU, isa.M0), states: 1},
	{
		source: mi200Waits, on: gfx9, second: either(isVALU, isAssembly), when: reading(isa.LDSDirect),
		first: writing(isSALU, isa.M0), states: 1,
	},

	// A store of more than 64 bits reads its data late.
	{
		source: mi200Waits, on: gfx7to9, second: either(isVALU, isAssembly), through: namedVectorResult,
		first: storesLate, states: 1,
	},
	{
		source: mi300Waits, on: gfx942, second: either(isVALU, isAssembly), through: namedVectorResult,
		first: storesLate, states: 2,
	},

	// Results that gfx942 does not forward to the next instruction.
	{source: mi300Waits, on: gfx942, second: func(i instr) bool { return isVALU(i) && !isTrans(i) },
		through: explicitInput, first: writtenBy(isTrans), states: 1},
	{source: mi300Waits, on: gfx942, second: either(isVALU, isAssembly),
		through: anyVector, first: writtenBy(either(writesPart, isAssembly)), states: 1},
	{source: observed, on: gfx942, second: either(isVALU, isAssembly), through: constantInput,
		first: writtenBy(isAssembly), states: 1},
	{source: mi300Waits, on: gfx942, second: isVALU, through: constantInput, first: writtenBy(isVALU), states: 2},
	{source: mi300Waits, on: gfx942, second: isVALU, when: reading(isa.VCC),
		first: writing(isVALU, isa.VCC), states: 2},
	{
		source: mi300Waits, on: gfx942, second: isLaneRead, through: inRole(isa.Src0),
		first: writtenBy(isVALU), states: 1,
	},
	{
		source: mi300Waits, on: gfx942, second: either(isLaneRead, isLaneAccess),
		first: writing(isVALU, isa.EXEC), states: 4,
	},
	{source: observed, on: gfx950, second: isPermute, through: vgprInput, first: writtenBy(isVALU), states: 2},
	{source: observed, on: gfx950, second: isPermute, first: writing(isCompareToExec, isa.EXEC), states: 4},

	// GFX10.
	{
		source: observed, on: having(subtarget.NSAToVMEMBug), second: isBuffer, when: hasOddOffset,
		first: isLongImage, states: 1,
	},
	{source: observed, on: generations(subtarget.GFX10, subtarget.GFX10), second: is(isa.S_DENORM_MODE),
		first:  func(first instr, _ use) bool { return isFloatAtomic(first) || isVALU(first) || isCounterWait(first) },
		states: 3, statesAfter: func(first instr, _ use) int {
			if isFloatAtomic(first) {
				return 3
			}
			return 0
		}},
}

func isScalarBufferLoad(i instr) bool { return i.info.Varies(isa.ThroughDescriptor) }
func isSetRegister(i instr) bool      { return i.info.Operation == isa.SetRegister }
func isFloatAtomic(i instr) bool {
	return isVMEM(i) && i.info.Operation.IsAtomic() && i.info.Data.IsFloat()
}

func isCounterWait(i instr) bool {
	return i.info.Operation == isa.Wait || i.Op == isa.S_WAITCNT || i.Op == isa.S_WAIT_IDLE
}

func constantInput(u use) bool { return explicitInput(u) && u.f.IsSGPR(u.reg()) }

func hardwareRegister(i instr) int { return isa.DecodeHardwareField(i.imm(isa.Imm)).Register }

func setsSameRegister(first instr, u use) bool {
	return isSetRegister(first) && hardwareRegister(first) == hardwareRegister(u.instr)
}

func setsTrapStatus(first instr, _ use) bool {
	return isSetRegister(first) && hardwareRegister(first) == isa.HardwareTrapStatus
}

func sendsWithM0(i instr) bool {
	return i.info.Operation == isa.SendMessage || i.Op == isa.S_TTRACEDATA || i.f.AlwaysUsesGDS(i.Instr)
}

func mayUseGDS(i instr) bool { return i.info.HasOperand(isa.GDS) }
func usesGDS(i instr) bool   { return i.f.UsesGDS(i.Instr) }

func addressesWithM0(i instr) bool {
	return i.info.Encoding == isa.VINTRP && !i.info.HasOperand(isa.High) ||
		i.info.Operation == isa.MoveRelative && isSALU(i) || i.info.Varies(isa.ToLDS)
}

func namedVectorResult(u use) bool { return vectorResult(u) && !u.operand.Is(mir.Implicit) }

// storesLate reports whether first is a wide store of the operand. One with its offset in a register has time enough.
func storesLate(first instr, u use) bool {
	data := first.argReg(isa.VData)
	return isVMEM(first) && first.info.Encoding != isa.MIMG && isa.Bits(data) > 64 && isa.Overlap(data, u.reg()) &&
		first.argReg(isa.SOffset) == target.NoReg
}

// writesPart reports whether an instruction shifts its result into a part of a register.
func writesPart(i instr) bool {
	switch {
	case !isVALU(i):
		return false
	case i.info.Encoding == isa.SDWA:
		return i.info.HasOperand(isa.DstSel) && i.imm(isa.DstSel) != isa.SelDword
	case i.info.Data == isa.Float(4) && i.Operand(0).Is(mir.EarlyClobber): // rounded stochastically, into any byte
		return true
	case i.info.Data.IsFloat() && i.info.Data.Bits <= 8 && i.imm(isa.Src2Mods)&isa.ModOpSel0 != 0:
		return true
	}
	return i.info.HasOperand(isa.OpSel) && i.imm(isa.Src0Mods)&isa.ModDstOpSel != 0
}

func isBuffer(i instr) bool { return i.info.Encoding == isa.MUBUF || i.info.Encoding == isa.MTBUF }

func hasOddOffset(i instr) bool {
	const misreadBits = 6
	return i.imm(isa.Offset)&misreadBits != 0
}

func isLongImage(first instr, _ use) bool {
	return first.info.Encoding == isa.MIMG && first.f.Size(first.Instr) >= 16
}
