// Package expand replaces pseudo instructions with real ones, after selection and again after allocation.
package expand

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/abi/frame"
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Finalize refuses what the later passes cannot do, and expands the pseudo instructions that hide nothing from them.
func Finalize(f *fn.Func) {
	if f.HasDynamicVGPRs() && f.FI.Entry && (f.Frame.HasCalls || len(f.Frame.Objects) > 0) {
		mir.Refusef("a stack in an entry point with dynamic-vgpr")
	}
	if f.Frame.HasTailCall {
		orderStackArguments(f)
	}
	refuseAttributes(f)
	frame.ReserveRegisters(f)
	expandReductions(f)
	if f.M.RealTrue16() {
		prepareHalves(f)
	}
	list := f.List()
	for i, mi := range list {
		f.LookAheadIn(list, i, 1)
		info := f.I(mi)
		if mi.Is(target.Generic) || !f.M.Available(mi.Op) || lacksEncoding(f, info) {
			mir.Refuse(mi)
		}
		settle(f, mi)
		if reportsFaults(f, mi) {
			clearResult(f, mi)
		}
		if old := info.At(isa.Old); info.Data == isa.Float(4) && old >= 0 && !info.Operands[old].Tied {
			mi.Tie(0, old) // llc 21.1.8 does not, and so loses the bytes that a conversion keeps
		}
		if info.Image != nil {
			alignAlone(f, mi, isa.VAddr)
		} else if info.Operation == isa.GlobalWaveSync {
			alignAlone(f, mi, isa.VData)
			if !f.M.Has(subtarget.GWSAutoReplay) {
				retryWaveSync(f, mi)
			}

		}
		switch mi.Op {
		case isa.S_ADD_U64_PSEUDO, isa.S_SUB_U64_PSEUDO, isa.V_ADD_U64_PSEUDO, isa.V_SUB_U64_PSEUDO:
			wideSum(f, mi)
		case isa.SI_KILL_I1_PSEUDO:
			mi.SetOp(isa.SI_KILL_I1_TERMINATOR)
			if mi.Next() != nil {
				f.SplitBefore(mi.Next())
			}
		case isa.ADJCALLSTACKUP, isa.ADJCALLSTACKDOWN:
			mi.Add(mir.Def(f.FI.StackPointer).With(mir.Implicit), mir.Use(f.FI.StackPointer).With(mir.Implicit))
		case isa.GET_GROUPSTATICSIZE:
			f.Replace(mi, isa.S_MOV_B32, *mi.Operand(0), mir.Imm(f.FI.LDSSize))
		case isa.SI_INIT_M0:
			f.Replace(mi, op.COPY, mir.Def(isa.M0), *mi.Operand(0))
		case isa.S_INVERSE_BALLOT_U32, isa.S_INVERSE_BALLOT_U64:
			if mi.Operand(1).IsReg() {
				mi.SetOp(op.COPY)
			}
		case isa.S_MOVRELS_B64:
			countDwords(f, mi)
		case isa.S_SETREG_B32:
			setMode(f, mi)
		case op.LIFETIME_START, op.LIFETIME_END:
			mi.Erase()
		default:
			if mi.Op.IsDebug() {
				mi.Erase()
			} else if info.Operation == isa.IndexedWrite && info.Data.Bits == 64 {
				countDwords(f, mi)
			}
		}
	}
	live.MarkDead(f.Function)
}

// countDwords doubles the index of a 64-bit element. Selection, like llc's, leaves the element's number in m0, but
// the hardware adds m0 to the number of a 32-bit register.
func countDwords(f *fn.Func, mi *mir.Instr) {
	set := mi.Prev()
	for set != nil && !set.Writes(isa.M0) {
		set = set.Prev()
	}
	if set == nil || set.Op != op.COPY {
		mir.Refuse(mi)
	}
	doubled := f.NewRegIn(isa.SGPRClass(32))
	f.Emit(mi, isa.S_MUL_I32, mir.Def(doubled), mir.UsePart(set.Reg(1), set.Operand(1).Sub), mir.Imm(2))
	f.Emit(mi, op.COPY, mir.Def(isa.M0), mir.Use(doubled))
	set.Erase()
}

func reportsFaults(f *fn.Func, mi *mir.Instr) bool {
	info := f.I(mi)
	return info.Varies(isa.WithStatus) || info.HasOperand(isa.TFE) && f.ImmArg(mi, isa.TFE) != 0 ||
		info.HasOperand(isa.LWE) && f.ImmArg(mi, isa.LWE) != 0
}

// settle replaces placeholder registers, and aligns tuples if the subtarget needs that.
func settle(f *fn.Func, mi *mir.Instr) {
	operands := mi.Operands()
	for i := range operands {
		r := operands[i].Reg()
		if r == isa.FPReg {
			mir.Refusef("the frame pointer in an entry point")
		}
		if r == isa.PrivateRsrcReg || r == isa.SPReg {
			nameStackRegister(f, &operands[i])
		}
		if !r.IsVirtual() {
			continue
		}
		switch class := f.Class(r); {
		case class == nil || class.Bits < 32 && (class != isa.VGPR16 || !f.Is(mir.HalvesApart)):
			mir.Refuse(mi)
		case class.Bank == isa.VGPRBank && f.M.Has(subtarget.AlignedVGPRs):
			f.Constrain(r, f.M.VGPRClass(class.Bits))
		}
	}
}

// lacksEncoding reports whether an instruction that selection offers, as llc's does, is not in the hardware.
func lacksEncoding(f *fn.Func, info *isa.Info) bool {
	constant := info.Operation == isa.Cmp && (info.Condition == isa.Never || info.Condition == isa.Always)
	return constant && f.M.Gen >= subtarget.GFX12 || info.Encoding == isa.VINTRP && f.M.Has(subtarget.GFX90AInsts)
}

// NameStackRegisters ends the selection of a function from IR, which knows by then what it needs of the stack.
func NameStackRegisters(f *fn.Func) {
	if !f.FromIR || !f.Frame.HasCalls {
		return
	}
	frame.ReserveRegisters(f)
	for mi := range f.Instrs() {
		for i := range mi.Len() {
			nameStackRegister(f, mi.Operand(i))
		}
	}
}

func nameStackRegister(f *fn.Func, o *mir.Operand) {
	switch o.Reg() {
	case isa.PrivateRsrcReg:
		o.SetReg(f.FI.ScratchRSrc)
	case isa.SPReg:
		o.SetReg(f.FI.StackPointer)
	}
}
