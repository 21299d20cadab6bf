package expand

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/execmask"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Pseudos expands copies and the other pseudo instructions that wait for physical registers.
func Pseudos(f *fn.Func) {
	masks := f.M.LaneMask()
	for mi := range f.Instrs() {
		switch info := f.I(mi); {
		case mi.Op == op.COPY:
			if !mi.Operand(1).Is(mir.Undef) && mi.Reg(0) != mi.Reg(1) {
				copyRegister(f, mi, mi.Reg(0), mi.Reg(1))
				passOnDefs(mi)
			} else {
				f.Emit(mi, op.IMPLICIT_DEF, *mi.Operand(0))
			}
		case mi.Is(target.Terminator) && execmask.PlainForm(mi.Op) != mi.Op:
			mi.SetOp(execmask.PlainForm(mi.Op))
			continue
		case info.Has(isa.True16):
			narrowHalves(f, mi)
			continue
		case mi.Op == isa.ENTER_STRICT_WWM:
			f.Emit(mi, masks.OrSaveExec, *mi.Operand(0), mir.Imm(-1))
		case mi.Op == isa.ENTER_STRICT_WQM:
			f.Emit(mi, masks.Mov, *mi.Operand(0), mir.Use(masks.Exec))
			f.Emit(mi, masks.WQM, mir.Def(masks.Exec), mir.Use(masks.Exec))
		case mi.Op == isa.EXIT_STRICT_WWM || mi.Op == isa.EXIT_STRICT_WQM:
			f.Emit(mi, masks.Mov, *mi.Operand(0), *mi.Operand(1))
		case mi.Op == isa.V_SET_INACTIVE_B32:
			o := mi.Operands()
			f.Emit(mi, isa.V_CNDMASK_B32_e64, o[0], o[3], o[4], o[1], o[2], o[5])
		case mi.Op == isa.SI_RETURN:
			ret := f.Emit(mi, isa.S_SETPC_B64_return, mir.Use(isa.SGPR(30, 2)).With(mir.Undef))
			ret.Add(mi.Operands()...)
		case mi.Op == isa.V_MOV_B64_PSEUDO || mi.Op == isa.S_MOV_B64_IMM_PSEUDO:
			move64(f, mi)
		case mi.Op == isa.V_MOV_B64_DPP_PSEUDO:
			for half := range 2 {
				part := func(i int) mir.Reg { return isa.Dword(mi.Reg(i), half) }
				f.Emit(mi, isa.V_MOV_B32_dpp, mir.Def(part(0)), mir.Use(part(1)).With(mi.Operand(1).Flags),
					mir.Use(part(2)),
					*mi.Operand(3), *mi.Operand(4), *mi.Operand(5), *mi.Operand(6))
			}
		case mi.Op == isa.SI_PC_ADD_REL_OFFSET:
			symbolAddress(f, mi)
		case mi.Op == isa.S_GETPC_B64_pseudo:
			programCounter(f, mi, mi.Reg(0))
		case info.Operation == isa.IndexedRead || info.Operation == isa.IndexedWrite:
			indirect(f, mi)
		case info.Operation == isa.GlobalWaveSync: // the wait must follow at once
			f.EmitAt(mi.Block(), mi.Next(), isa.S_WAITCNT, mir.Imm(0)).Flags |= mir.Bundled
			continue
		default:
			continue
		}
		mi.Erase()
	}
}

// passOnDefs gives the last move of an expanded copy what else the copy defines.
func passOnDefs(from *mir.Instr) {
	for _, o := range from.Operands()[2:] {
		if o.IsDef() && from.Prev() != nil {
			from.Prev().Add(mir.Def(o.Reg()).With(mir.Implicit))
		}
	}
}

// programCounter inserts the instructions that read the address of what follows the first of them.
func programCounter(f *fn.Func, before *mir.Instr, r mir.Reg) {
	f.Emit(before, isa.S_GETPC_B64, mir.Def(r))
	if high := isa.Dword(r, 1); f.M.Has(subtarget.GetPCZeroExtension) {
		f.Emit(before, isa.S_SEXT_I32_I16, mir.Def(high), mir.Use(high))
	}
}

// symbolAddress adds a symbol's distance to the program counter. The printer adds that between the parts.
func symbolAddress(f *fn.Func, mi *mir.Instr) {
	programCounter(f, mi, mi.Reg(0))
	if mi.Prev().Op == isa.S_SEXT_I32_I16 {
		mi.Prev().Flags |= mir.Bundled
	}
	for half, code := range [...]op.Code{isa.S_ADD_U32, isa.S_ADDC_U32} {
		r := isa.Dword(mi.Reg(0), half)
		f.Emit(mi, code, mir.Def(r), mir.Use(r), *mi.Operand(1 + half)).Flags |= mir.Bundled
	}
}

func pick(first bool, a, b op.Code) op.Code {
	if first {
		return a
	}
	return b
}

// indirect reads or writes the element of a tuple that an index picks.
func indirect(f *fn.Func, mi *mir.Instr) {
	const modeSrc0, modeDst = 1, 8
	info, tuple := f.I(mi), mi.Reg(1)
	element := mir.Use(isa.Part(tuple, isa.NumberedSubReg(f.ImmArg(mi, isa.Imm)))).With(mir.Undef)
	whole := mir.Use(tuple).With(mir.Implicit | mi.Operand(1).Flags&mir.Undef)
	if !info.Varies(isa.ByIndexMode) {
		code := pick(f.IsSGPR(tuple), pick(info.Data.Bits == 64, isa.S_MOVRELD_B64, isa.S_MOVRELD_B32),
			isa.V_MOVRELD_B32_e32)
		write := f.Emit(mi, code, element, *mi.Operand(2)).Add(mir.Def(tuple).With(mir.Implicit), whole)
		write.Tie(write.Len()-2, write.Len()-1)

		return
	}
	reads := info.Operation == isa.IndexedRead
	on := f.Emit(mi, isa.S_SET_GPR_IDX_ON, *f.Arg(mi, isa.Src1), mir.Imm(modeSrc0))
	on.Operand(4).Flags |= mir.Undef
	if reads {
		f.Emit(mi, isa.V_MOV_B32_indirect_read, *mi.Operand(0), element).Add(whole)
	} else {
		on.Operand(0).Set(*f.Arg(mi, isa.Src2))
		on.Operand(1).SetImm(modeDst)
		f.Emit(mi, isa.V_MOV_B32_indirect_write, element, *mi.Operand(2)).Add(mir.Def(tuple).With(mir.Implicit), whole)
	}
	mi.Prev().Flags |= mir.Bundled
	f.Emit(mi, isa.S_SET_GPR_IDX_OFF).Flags |= mir.Bundled
}
