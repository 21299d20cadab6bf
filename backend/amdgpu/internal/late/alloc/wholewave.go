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
	type life struct{ start, end live.Point }
	var places []mir.Reg
	held := map[mir.Reg][]life{}
	index, free := live.Number(f.Function), frame.LaneCandidates(f, f.NamedRegisters())
	for _, r := range regs {
		iv, order := index.Of(r), f.Order(f.Class(r))
		lives := make([]life, len(iv))
		for word := range iv {
			lives[word].start, lives[word].end = iv[word : word+1].Bounds()
		}
		at := slices.IndexFunc(order, func(candidate mir.Reg) bool {
			for word, own := range lives {
				overlaps := func(other life) bool { return other.start < own.end && own.start < other.end }
				r := isa.Dword(candidate, word)
				if !slices.Contains(free, r) || slices.ContainsFunc(held[r], overlaps) {
					return false
				}
			}
			return true
		})
		if at < 0 {
			mir.Refusef("more whole-wave values than there are registers")
		}
		places = append(places, order[at])
		for word, own := range lives {
			held[isa.Dword(order[at], word)] = append(held[isa.Dword(order[at], word)], own)
		}
	}
	for i, place := range places {
		for _, o := range slices.Collect(f.Mentions(regs[i])) {
			part := place
			if o.Sub != 0 {
				part = isa.Part(place, o.Sub)
			}
			if o.IsDef() {
				o.Flags &^= mir.Undef
			}
			o.Sub = 0
			o.SetReg(part)
		}
		for word := range isa.Bits(place) / 32 {
			if r := isa.Dword(place, word); !slices.Contains(f.FI.WholeWaveRegs, r) {
				f.FI.WholeWaveRegs = append(f.FI.WholeWaveRegs, r)
			}
		}
	}
}

// writtenStrictly lists the virtual VGPRs that are written in a strict mode.
func writtenStrictly(f *fn.Func) (regs []mir.Reg) {
	if !f.MayHave(isa.ENTER_STRICT_WWM, isa.ENTER_STRICT_WQM) {
		return nil
	}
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
