package fn

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// KnownBitsRules tells what is known about the results of AMDGPU's own generic instructions and intrinsics.
type KnownBitsRules struct{}

// NewKnownBits starts an analysis of an AMDGPU function.
func NewKnownBits(f *mir.Function) *known.Analysis { return known.New(f, KnownBitsRules{}) }

// KnownBits implements known.Target.
func (KnownBitsRules) KnownBits(mi *mir.Instr, width int, input func(mir.Reg) known.Bits) known.Bits {
	f := mi.Func()
	st := InfoOf(f).Subtarget
	atMost := func(n int) known.Bits { return known.Below(width, bits.Len(uint(n))) }
	switch mi.Op {
	case op.G_FRAME_INDEX:
		k := atMost(st.MaxWaveScratchBytes() / st.WaveSize())
		k.Zero = k.Zero.Or(apint.New(width, int64(max(f.Frame.Object(int(mi.Imm(1))).Align, 1)-1)))
		return k
	case isa.G_AMDGPU_BUFFER_LOAD_UBYTE:
		return known.Below(width, 8)
	case isa.G_AMDGPU_BUFFER_LOAD_USHORT:
		return known.Below(width, 16)
	case isa.G_AMDGPU_SMED3, isa.G_AMDGPU_UMED3:
		return input(mi.Reg(3)).Common(input(mi.Reg(2))).Common(input(mi.Reg(1)))
	}
	switch id := mi.Intrinsic(); id {
	case intrinsic.WorkitemIDX, intrinsic.WorkitemIDY, intrinsic.WorkitemIDZ:
		return atMost(MaxWorkItemID(f, int(id-intrinsic.WorkitemIDX)))
	case intrinsic.MbcntLo:
		return atMost(st.WaveSize() - 1).Add(input(mi.Reg(3)))
	case intrinsic.MbcntHi:
		return atMost(31).Add(input(mi.Reg(3)))
	case intrinsic.Groupstaticsize:
		return atMost(st.LDSBytes())
	}
	return known.Unknown(width)
}

// SignBits implements known.Target.
func (KnownBitsRules) SignBits(mi *mir.Instr, input func(mir.Reg) int) int {
	switch mi.Op {
	case isa.G_AMDGPU_BUFFER_LOAD_SBYTE:
		return 25
	case isa.G_AMDGPU_BUFFER_LOAD_SSHORT:
		return 17
	case isa.G_AMDGPU_BUFFER_LOAD_UBYTE:
		return 24
	case isa.G_AMDGPU_BUFFER_LOAD_USHORT:
		return 16
	case isa.G_AMDGPU_SMED3, isa.G_AMDGPU_UMED3:
		return min(input(mi.Reg(1)), input(mi.Reg(2)), input(mi.Reg(3)))
	}
	return 1
}
