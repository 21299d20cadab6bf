package prepare

import (
	"cmp"
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
)

// Vectorize is the pass load-store-vectorizer.
func Vectorize(f *fn.Func) { iropt.Vectorize(f.IR, effectsOf(f), vectorCosts{f.M}) }

// vectorCosts are llc 21.1.8's limits, as observed.
type vectorCosts struct{ *isa.Machine }

const (
	scalarLoadBits = 512
	vectorBits     = 128
)

func (c vectorCosts) MaxBits(space int) int {
	switch {
	case space == addrspace.Private && c.Has(subtarget.FlatScratchEnabled),
		c.Has(subtarget.MaxPrivateElementSize16) && space == addrspace.Private:
		return vectorBits
	case space == addrspace.Private && c.Has(subtarget.MaxPrivateElementSize8):
		return 64
	case space == addrspace.Private:
		return 32
	case space == addrspace.Global || addrspace.IsConstant(space):
		return scalarLoadBits
	}
	return vectorBits
}

func (c vectorCosts) Serves(w iropt.Wide) bool {
	if w.Bits > vectorBits && (!w.IsLoad || w.ElementBits < 32) {
		return false
	}
	if w.AddrSpace == addrspace.Private && w.Align < 4 && !c.Has(subtarget.UnalignedScratchAccessEnabled) {
		return false
	}
	whole, exists := c.speed(w.AddrSpace, w.Bits, w.Align)
	single, _ := c.speed(w.AddrSpace, w.ElementBits, w.Align)
	return 8*w.Align%w.Bits == 0 || exists && whole >= single
}

// speed ranks an access that may lack its natural alignment among those to its address space.
func (c vectorCosts) speed(space, bits, align int) (rank int, exists bool) {
	switch {
	case space == addrspace.Local || space == addrspace.Region:
		return c.localSpeed(bits, align)
	case space != addrspace.Private && space != addrspace.Flat:
		return bits, align >= 4 || c.Has(subtarget.UnalignedBufferAccessEnabled)
	case align >= 4:
		return 1, true
	}
	return 0, c.Has(subtarget.UnalignedScratchAccessEnabled)
}

// localAlignments gives the alignment at which a wide access to local memory is one instruction, or a pair in one.
var localAlignments = map[int]int{64: 4, 96: 16, 128: 8}

func (c vectorCosts) localSpeed(width, align int) (rank int, exists bool) {
	anyAlign, natural := c.Has(subtarget.UnalignedDSAccessEnabled), 1<<bits.Len(uint(width/8-1))
	needed := cmp.Or(localAlignments[width], natural)
	switch wide := width > 32; {
	case !anyAlign && align < 4, wide && localAlignments[width] == 0,
		wide && align < natural && c.Has(subtarget.LDSMisalignedBugActive),
		width == 64 && align < natural && !c.Has(subtarget.UsableDSOffset),
		width > 64 && !c.Has(subtarget.DS96And128), width == 128 && !c.Has(subtarget.UseDS128):
		return 0, false
	case align >= needed:
		return width, true
	case wide && anyAlign && align < 4:
		return 32, true
	case wide && anyAlign:
		return 1, true
	}
	return 0, anyAlign
}
