package expand

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
)

// retryWaveSync repeats a global wave sync until it raises no memory violation, which older processors leave to the
// code.
func retryWaveSync(f *fn.Func, mi *mir.Instr) {
	const violation = 3 | 8<<6 // bit 8 of the register TRAPSTS
	loop := f.SplitBefore(mi)
	rest := f.NewBlock(loop)
	rest.TakeSuccs(loop)
	if mi.Next() != nil {
		rest.TakeTail(mi.Next())
	}
	loop.IR = nil
	loop.AddSucc(loop, mir.Unknown)
	loop.AddSucc(rest, mir.Unknown)
	loop.AddLiveIn(isa.M0)

	raised := f.NewRegIn(isa.SReg32XM0)
	f.Emit(mi, isa.S_SETREG_IMM32_B32, mir.Imm(0), mir.Imm(violation))
	f.EmitAt(loop, nil, isa.S_GETREG_B32, mir.Def(raised), mir.Imm(violation))
	f.EmitAt(loop, nil, isa.S_CMP_LG_U32, mir.Use(raised), mir.Imm(0))
	f.EmitAt(loop, nil, isa.S_CBRANCH_SCC1, mir.Label(loop))
}
