package frame

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Where there are accumulators, a register of either vector file can wait in an unused one of the other, which is much
// quicker than the stack.

// Spares lists the registers of a vector file that no instruction names so far, and that the function may change.
func Spares(f *fn.Func, bank *target.Bank) []mir.Reg {
	if !f.M.Has(subtarget.MAIInsts) || f.IR.Attrs.Value("amdgpu-agpr-alloc") == "0" || !f.FI.Switches.SpillToSpares {
		return nil
	}
	used := f.NamedRegisters()
	addDestroyed(f, &used)
	return slices.DeleteFunc(slices.Clone(f.Order(f.M.ClassFor(bank, 32))), func(r mir.Reg) bool {
		return used.Any(isa.Slots(r)) || f.MustPreserve(r) || slices.Contains(f.FI.Lanes.Regs, r)
	})
}

// MoveAcross inserts a move to or from a spare register; a nil before means the end of the block.
func MoveAcross(f *fn.Func, b *mir.Block, before *mir.Instr, to, from mir.Operand) *mir.Instr {
	code := isa.V_ACCVGPR_READ_B32_e64
	if f.IsAGPR(to.Reg()) {
		code = isa.V_ACCVGPR_WRITE_B32_e64
	}
	mi := f.EmitAt(b, before, code, to, from)
	mi.Flags |= mir.FrameSetup
	return mi
}

// moveToSpares takes those of the registers to be saved that spares can hold off the list for the stack.
func (s *saves) moveToSpares(vectors []mir.Reg) (rest []mir.Reg) {
	if len(vectors) == 0 || s.Frame.HasCalls {
		return vectors
	}
	spares := map[bool][]mir.Reg{true: Spares(s.Func, isa.VGPRBank), false: Spares(s.Func, isa.AGPRBank)}
	for _, r := range vectors {
		free := spares[s.IsAGPR(r)]
		if len(free) == 0 {
			rest = append(rest, r)
			continue
		}
		s.spared = append(s.spared, saved{reg: r, copy: free[0]})
		spares[s.IsAGPR(r)] = free[1:]
	}
	return rest
}
