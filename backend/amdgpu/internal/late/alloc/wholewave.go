package alloc

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/abi/frame"
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
)

// AllocateWholeWave is the pass si-pre-allocate-wwm-regs. Strict code writes lanes that are switched off, in which any
// other register may hold something; so what it writes gets registers that nothing else in the function has.
func AllocateWholeWave(f *fn.Func) {
	regs := writtenStrictly(f)
	if regs == nil {
		return
	}
	type holder struct {
		reg        mir.Reg
		start, end live.Point
	}
	var holders []holder
	index, free := live.Number(f.Function), frame.LaneCandidates(f, f.NamedRegisters())
	for _, r := range regs {
		start, end := index.Of(r).Bounds()
		order := f.Order(f.Class(r))
		at := slices.IndexFunc(order, func(candidate mir.Reg) bool {
			for i := range isa.Bits(candidate) / 32 {
				if !slices.Contains(free, isa.Dword(candidate, i)) {
					return false
				}
			}
			return !slices.ContainsFunc(holders, func(h holder) bool {
				return isa.Overlap(h.reg, candidate) && h.start < end && start < h.end
			})
		})
		if at < 0 {
			mir.Refusef("more whole-wave values than there are registers")
		}
		holders = append(holders, holder{order[at], start, end})
	}
	for i, h := range holders {
		for _, o := range slices.Collect(f.Mentions(regs[i])) {
			part := h.reg
			if o.Sub != 0 {
				part = isa.Part(h.reg, o.Sub)
			}
			if o.IsDef() {
				o.Flags &^= mir.Undef
			}
			o.Sub = 0
			o.SetReg(part)
		}
		for word := range isa.Bits(h.reg) / 32 {
			if r := isa.Dword(h.reg, word); !slices.Contains(f.FI.WholeWaveRegs, r) {
				f.FI.WholeWaveRegs = append(f.FI.WholeWaveRegs, r)
			}
		}
	}
}

// writtenStrictly lists the virtual VGPRs that are written in a strict mode.
func writtenStrictly(f *fn.Func) (regs []mir.Reg) {
	inside := false
	for mi := range f.Instrs() {
		switch mi.Op {
		case isa.ENTER_STRICT_WWM, isa.ENTER_STRICT_WQM:
			inside = true
		case isa.EXIT_STRICT_WWM, isa.EXIT_STRICT_WQM:
			inside = false
		}
		for i := 0; inside && i < mi.NumDefs(); i++ {
			if r := mi.Reg(i); r.IsVirtual() && f.IsVGPR(r) && !slices.Contains(regs, r) {
				regs = append(regs, r)
			}
		}
	}
	return regs
}
