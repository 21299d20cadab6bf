package merge

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// maxPairOffset is the greatest of the two offsets of a pair in the LDS.
const maxPairOffset = 255

// pairFor gives the LDS instruction that reaches two offsets, and those in its units. If they are too great, they count
// from a base, in bytes, which must be added to the address.
func pairFor(low, high *access) (code op.Code, offsets [2]int64, base int64) {
	size := int64(4 * low.width)
	if low.offset%size != 0 || high.offset%size != 0 {
		return op.Invalid, offsets, 0
	}
	modes := [...]struct {
		addressing isa.Addressing
		stride     int64
	}{
		{isa.AtPairStride64, 64 * size},
		{isa.AtPair, size},
	}
	for _, rebased := range [...]bool{false, true} {
		for _, mode := range modes {
			if rebased {
				base = roundest(high.offset-maxPairOffset*mode.stride, low.offset) | low.offset%mode.stride
			}
			first, second := low.offset-base, high.offset-base
			if first%mode.stride == 0 && second%mode.stride == 0 && second/mode.stride <= maxPairOffset {
				offsets = [2]int64{first / mode.stride, second / mode.stride}
				return low.kind.WithAddressing(mode.addressing), offsets, base
			}
		}
	}
	return op.Invalid, offsets, 0
}

// roundest gives the number from least to most with the most zeros at its end, which other pairs may share.
func roundest(least, most int64) int64 {
	for most > 0 && most&(most-1) >= least {
		most &= most - 1
	}
	return most
}

func addToAddress(f *fn.Func, mi *mir.Instr, bytes int64) {
	address, step, sum := f.Arg(mi, isa.VAddr), f.NewRegIn(isa.SGPRClass(32)), f.NewRegIn(isa.VGPR32)
	f.Emit(mi, isa.S_MOV_B32, mir.Def(step), mir.Imm(bytes))
	if f.M.Available(isa.V_ADD_U32_e64) {
		f.Emit(mi, isa.V_ADD_U32_e64, mir.Def(sum), mir.Use(step), fn.Source(address), mir.Imm(0))
	} else {
		carry := mir.Def(f.NewRegIn(f.M.BoolClass())).With(mir.Dead)
		f.Emit(mi, isa.V_ADD_CO_U32_e64, mir.Def(sum), carry, mir.Use(step), fn.Source(address), mir.Imm(0))
	}
	address.Set(mir.Use(sum))
}
