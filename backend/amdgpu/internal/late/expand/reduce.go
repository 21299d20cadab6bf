package expand

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"math"
)

// reduction tells how the values of a wave's lanes make one.
type reduction struct {
	step     op.Code
	identity int64
	// counts marks one whose result for equal values depends on how many lanes are on.
	counts bool
}

var reductions = map[op.Code]reduction{
	isa.WAVE_REDUCE_ADD_PSEUDO_I32:  {step: isa.S_ADD_I32, counts: true},
	isa.WAVE_REDUCE_SUB_PSEUDO_I32:  {step: isa.S_SUB_I32, counts: true},
	isa.WAVE_REDUCE_XOR_PSEUDO_B32:  {step: isa.S_XOR_B32, counts: true},
	isa.WAVE_REDUCE_MIN_PSEUDO_I32:  {step: isa.S_MIN_I32, identity: math.MaxInt32},
	isa.WAVE_REDUCE_MAX_PSEUDO_I32:  {step: isa.S_MAX_I32, identity: math.MinInt32},
	isa.WAVE_REDUCE_UMIN_PSEUDO_U32: {step: isa.S_MIN_U32, identity: -1},
	isa.WAVE_REDUCE_UMAX_PSEUDO_U32: {step: isa.S_MAX_U32},
	isa.WAVE_REDUCE_AND_PSEUDO_B32:  {step: isa.S_AND_B32, identity: -1},
	isa.WAVE_REDUCE_OR_PSEUDO_B32:   {step: isa.S_OR_B32},
}

// bitOps are the instructions that go through the bits of a lane mask.
type bitOps struct{ count, first, clear, test op.Code }

var bitOpsByWave = map[int]bitOps{
	32: {count: isa.S_BCNT1_I32_B32, first: isa.S_FF1_I32_B32, clear: isa.S_BITSET0_B32, test: isa.S_CMP_LG_U32},
	64: {count: isa.S_BCNT1_I32_B64, first: isa.S_FF1_I32_B64, clear: isa.S_BITSET0_B64, test: isa.S_CMP_LG_U64},
}

func expandReductions(f *fn.Func) {
	const first, last = isa.WAVE_REDUCE_ADD_PSEUDO_I32, isa.WAVE_REDUCE_XOR_PSEUDO_B32
	found := false
	for code := first; code <= last; code++ {
		found = found || f.MayHave(code)
	}
	if !found {
		return
	}
	for _, mi := range f.List() {
		if mi.Op < first || mi.Op > last {
			continue
		}
		if f.IsVGPR(mi.Reg(1)) {
			reduceLanes(f, mi, reductions[mi.Op])
		} else {
			reduceUniform(f, mi, reductions[mi.Op])
		}
		mi.Erase()
	}
}

func reduceUniform(f *fn.Func, mi *mir.Instr, r reduction) {
	b := mir.Before(mi)
	word := mir.InClass(f.Class(mi.Reg(0)))
	v := fn.Source(mi.Operand(1))
	if !r.counts {
		b.Value(isa.S_MOV_B32, mir.Into(mi.Reg(0)), v)
		return
	}
	lanes := b.Op(f.M.LaneMask().Mov, mir.InClass(f.M.WaveMaskClass()), f.M.Exec())
	count := b.Op(bitOpsByWave[f.M.WaveSize()].count, word, lanes)
	switch r.step {
	case isa.S_XOR_B32:
		count = b.Value(isa.S_AND_B32, word, mir.Use(count), mir.Imm(1))
	case isa.S_SUB_I32:
		v = mir.Use(b.Value(isa.S_MUL_I32, word, mir.Imm(-1), v))
	}
	b.Value(isa.S_MUL_I32, mir.Into(mi.Reg(0)), v, mir.Use(count))
}

// reduceLanes builds a loop that takes the active lanes one at a time.
func reduceLanes(f *fn.Func, mi *mir.Instr, r reduction) {
	entry, bits := mi.Block(), bitOpsByWave[f.M.WaveSize()]
	loop := f.NewBlock(entry)
	rest := f.NewBlock(loop)
	rest.TakeSuccs(entry)
	rest.TakeTail(mi.Next())
	entry.AddSucc(loop, mir.Unknown)
	loop.AddSucc(loop, mir.Unknown)
	loop.AddSucc(rest, mir.Unknown)
	f.Props &^= mir.NoPhis

	word, mask := mir.InClass(f.Class(mi.Reg(0))), mir.InClass(f.M.WaveMaskClass())
	b := mir.Before(mi)
	all, start := b.Op(f.M.LaneMask().Mov, mask, f.M.Exec()), b.Value(isa.S_MOV_B32, word, mir.Imm(r.identity))
	b.Instr(isa.S_BRANCH, mir.Label(loop))

	b = mir.At(loop, nil)
	left := f.NewRegWith(mask)
	sum := b.Value(op.PHI, word, mir.Use(start), mir.Label(entry), mir.Use(mi.Reg(0)), mir.Label(loop))
	waiting := b.Value(op.PHI, mask, mir.Use(all), mir.Label(entry), mir.Use(left), mir.Label(loop))
	lane := b.Op(bits.first, mir.InClass(isa.SReg32XM0), waiting)
	value := b.Op(isa.V_READLANE_B32, mir.InClass(isa.SReg32XM0), mi.Reg(1), lane)
	b.Op(bits.clear, mir.Into(left), lane, waiting)
	b.Op(r.step, mir.Into(mi.Reg(0)), sum, value)
	b.Instr(bits.test, mir.Use(left), mir.Imm(0))
	b.Instr(isa.S_CBRANCH_SCC1, mir.Label(loop))
}
