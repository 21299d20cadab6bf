package legalizer

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The codes that the HSA trap handler knows.
const trapCode, debugTrapCode = 2, 3

func (g gcn) hasTrapHandler() bool { return g.OS == subtarget.HSA && g.Has(subtarget.TrapHandler) }

func (g gcn) trap(h *helper, mi *mir.Instr) result {
	switch {
	case !g.hasTrapHandler():
		if len(mi.Block().Succs) == 0 && mi.Next() == nil {
			h.Instr(isa.S_ENDPGM, mir.Imm(0))
		} else {
			branchAside(mi).Instr(isa.S_ENDPGM, mir.Imm(0))
		}
	case !g.Has(subtarget.GetDoorbellID): // the handler needs the queue
		queue, arrives := h.F.NewReg(constantPtr), isa.SGPR(0, 2)
		if fn.CodeObjectVersion(h.F) >= 5 {
			queue = g.loadConstant(h, s64, fn.KernargSegmentPtr, fn.ImplicitArgOffset(h.F)+implicitQueuePtr)
		} else if !fn.ReadInput(h.Builder, queue, fn.QueuePtr) {
			queue = 0
		}
		if queue == 0 {
			return failed
		}
		h.Copy(mir.Into(arrives), queue)
		h.Instr(isa.S_TRAP, mir.Imm(trapCode), mir.Use(arrives).With(mir.Implicit))
	case g.Has(subtarget.PrivEnabledTrap2NopBug):
		simulateTrap(h, mi)
	default:
		h.Instr(isa.S_TRAP, mir.Imm(trapCode))
	}
	return replaced
}

func appendBlock(f *mir.Function) *mir.Block { return f.NewBlock(f.Blocks[len(f.Blocks)-1]) }

// branchAside ends the block at mi with a branch, taken if any lane is active, to a new block; it gives a builder
// there.
func branchAside(mi *mir.Instr) *mir.Builder {
	f, block := mi.Func(), mi.Block()
	if next := mi.Next(); next != nil {
		rest := f.NewBlock(block)
		rest.IR = block.IR
		rest.TakeTail(next)
		rest.TakeSuccs(block)
		block.AddSucc(rest, mir.Unknown)
	}
	aside := appendBlock(f)
	mir.Before(mi).Instr(isa.S_CBRANCH_EXECNZ, mir.Label(aside))
	block.AddSucc(aside, mir.Unknown)
	return mir.At(aside, nil)
}

// simulateTrap does the handler's work where S_TRAP may do nothing: it rings the queue's doorbell and halts for good.
func simulateTrap(h *helper, mi *mir.Instr) {
	const getDoorbell, interrupt, doorbellMask, abortWave, halt = 128, 1, 0x3ff, 0x400, 5
	b := mir.At(mi.Block(), nil)
	if len(mi.Block().Succs) > 0 || mi.Next() != nil {
		b = branchAside(mi)
	}
	dword := mir.InClass(isa.SReg32)
	savedM0 := isa.TTMP(2, 1)
	halted := appendBlock(h.F)
	b.Instr(isa.S_TRAP, mir.Imm(trapCode))
	doorbell := b.Value(isa.S_SENDMSG_RTN_B32, dword, mir.Imm(getDoorbell))
	b.Op(isa.S_MOV_B32, mir.Into(savedM0), isa.M0)
	doorbell = b.Value(isa.S_AND_B32, dword, mir.Use(doorbell), mir.Imm(doorbellMask))
	b.Op(isa.S_MOV_B32, mir.Into(isa.M0), b.Value(isa.S_OR_B32, dword, mir.Use(doorbell), mir.Imm(abortWave)))
	b.Instr(isa.S_SENDMSG, mir.Imm(interrupt))
	b.Op(isa.S_MOV_B32, mir.Into(isa.M0), savedM0)
	for _, b := range []*mir.Builder{b, mir.At(halted, nil)} {
		if b.Block == halted {
			b.Instr(isa.S_SETHALT, mir.Imm(halt))
		}
		b.Instr(isa.S_BRANCH, mir.Label(halted))
		b.Block.AddSucc(halted, mir.Unknown)
	}
}

// debugTrap does nothing without a handler.
func (g gcn) debugTrap(h *helper, _ *mir.Instr) result {
	if g.hasTrapHandler() {
		h.Instr(isa.S_TRAP, mir.Imm(debugTrapCode))
	}
	return replaced
}

// floatEnvironment reads or writes the mode register and the exception bits, as the halves of one value.
func floatEnvironment(h *helper, mi *mir.Instr) result {
	fields := [...]mir.Operand{hardwareField(modeRegister, 0, 23), hardwareField(trapStatusRegister, 0, 5)}
	if mi.Op == op.G_GET_FPENV {
		read := func(i int) mir.Reg { return h.Call(intrinsic.SGetreg, []mir.Dst{s32}, fields[i]).Reg(0) }
		h.Merge(out(mi), read(0), read(1))
		return replaced
	}
	for i, half := range h.Unmerge(s32, mi.Reg(0)) {
		h.Call(intrinsic.SSetreg, nil, fields[i], mir.Use(half))
	}
	return replaced
}
