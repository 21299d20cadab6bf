package fn

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A speed is a column of latencies.
type speed uint8

const (
	quarterRate speed = iota
	halfRate
	fullRate
	gfx10Rate
	gfx11Rate
	numSpeeds
)

// latencies gives the cycles of each kind of work: before GFX10 by the rate of doubles, then for GFX10, and from GFX11.
var latencies = [...][numSpeeds]int16{
	isa.CostSALU:          {1, 1, 1, 2, 2},
	isa.CostScalarFloat:   {1, 1, 1, 4, 4},
	isa.CostBranch:        {8, 8, 8, 32, 32},
	isa.CostBarrier:       {500, 500, 500, 2000, 2000},
	isa.CostVALU:          {1, 1, 1, 5, 5},
	isa.CostVALU64:        {2, 2, 1, 6, 6},
	isa.CostConvert:       {4, 4, 4, 5, 5},
	isa.CostTrans:         {4, 4, 4, 10, 10},
	isa.CostScalarTrans:   {4, 4, 4, 7, 7},
	isa.CostQuarter:       {4, 4, 4, 8, 8},
	isa.CostIntMul:        {4, 4, 1, 8, 8},
	isa.CostSlowFMA:       {16, 1, 1, 5, 5},
	isa.CostDouble:        {16, 4, 1, 22, 38},
	isa.CostDoubleAdd:     {8, 2, 1, 22, 38},
	isa.CostDoubleConvert: {4, 4, 1, 22, 38},
	isa.CostDoubleTrans:   {16, 4, 4, 24, 40},
	isa.CostLDS:           {5, 5, 5, 20, 20},
	isa.CostSMEM:          {5, 5, 5, 20, 20},
	isa.CostVMEM:          {80, 80, 80, 320, 320},
	isa.CostExport:        {4, 4, 4, 16, 16},
}

// HasPipelineModel reports whether the processor has latencies of its own. The generic ones are scheduled as if each
// instruction waited for the one before it.
func (f *Func) HasPipelineModel() bool { return f.M.CPU != "generic" && f.M.CPU != "generic-hsa" }

// work gives what an instruction does for its first result and, if it takes two issue slots, for its second.
func (f *Func) work(mi *mir.Instr, info *isa.Info) (first, second isa.Cost) {
	switch {
	case mi.Op == op.COPY && f.IsSGPR(mi.Reg(0)):
		return isa.CostSALU, isa.CostNone
	case mi.Op == op.COPY && f.isWide(mi.Operand(0)):
		return isa.CostVALU64, isa.CostNone
	case mi.Op == op.COPY:
		return isa.CostVALU, isa.CostNone
	case mi.Op == isa.S_MOV_B64_IMM_PSEUDO:
		return isa.CostSALU, isa.CostVALU64
	case mi.Is(target.Meta):
		return isa.CostNone, isa.CostNone
	case info.Has(isa.VALU) && info.HasOperand(isa.VDst) &&
		(info.HasOperand(isa.SDst) || len(info.ImplicitDefs) > 0 && info.Encoding != isa.Pseudo):
		return info.Cost, isa.CostSALU
	}
	return info.Cost, isa.CostNone
}

// isWide reports whether an operand names more than eight registers.
func (f *Func) isWide(o *mir.Operand) bool {
	const eight = 256
	switch r := o.Reg(); {
	case o.Sub != 0:
		return o.Sub.Bits() > eight
	case r.IsVirtual():
		return f.Class(r).Bits > eight
	default:
		return isa.Bits(r) > eight
	}
}

func (f *Func) speed() speed {
	switch m := f.M; {
	case m.Gen >= subtarget.GFX11:
		return gfx11Rate
	case m.Gen == subtarget.GFX10:
		return gfx10Rate
	case m.Has(subtarget.FullRate64Ops):
		return fullRate
	case m.Has(subtarget.HalfRate64Ops) && m.Gen < subtarget.GFX8:
		return halfRate
	}
	return quarterRate
}

// Timing is how long an instruction takes.
type Timing struct {
	// Slots counts its issue slots, and Passes is its MatrixPasses.
	Slots, Passes int16
	// first and second are the cycles until the results of the two slots are there.
	first, second int16
}

// TimingOf gives the timing of an instruction.
func (f *Func) TimingOf(mi *mir.Instr) Timing {
	info, speed := f.I(mi), f.speed()
	first, second := f.work(mi, info)
	t := Timing{first: latencies[first][speed], second: latencies[second][speed]}
	if first != isa.CostNone {
		t.Slots++
	}
	if second != isa.CostNone {
		t.Slots++
	}
	if info.Matrix != nil {
		t.Passes = int16(f.MatrixPasses(mi))
	}
	return t
}

// Latency is the number of cycles until all results are there.
func (t Timing) Latency() int {
	if t.Passes > 0 {
		return int(t.Passes)
	}
	return int(max(t.first, t.second))
}

// Result is Latency for the result that is operand i of the instruction.
func (t Timing) Result(mi *mir.Instr, i int) int {
	earlier := 0
	for j := range i {
		if mi.Operand(j).IsDef() {
			earlier++
		}
	}
	switch {
	case t.Passes > 0:
		return int(t.Passes)
	case earlier == 0:
		return int(t.first)
	case earlier == 1 && t.second > 0:
		return int(t.second)
	case mi.Op < op.FirstTarget:
		return 0
	case mi.Is(target.MayLoad):
		return 4
	}
	return 1
}

// Latency is the number of cycles until all results of an instruction are there.
func (f *Func) Latency(mi *mir.Instr) int { return f.TimingOf(mi).Latency() }

// IsTrans reports whether an instruction runs on the unit for transcendental functions.
func (f *Func) IsTrans(mi *mir.Instr) bool {
	cost := f.I(mi).Cost
	return cost == isa.CostTrans || cost == isa.CostDoubleTrans || cost == isa.CostScalarTrans
}

// WaitStates is the number of issue cycles that an instruction takes.
func WaitStates(mi *mir.Instr) int {
	switch {
	case mi.Op == isa.S_NOP:
		return int(mi.Imm(0)) + 1
	case mi.Is(target.Meta) || IsSecondHalf(mi) || mi.Op == op.INLINEASM || mi.Op == op.BUNDLE:
		return 0
	}
	return 1
}

// Issued gives mi and, if it is the first half of a dual issue, the second.
func Issued(mi *mir.Instr) []*mir.Instr {
	// This is short enough to be inlined, so the list is not allocated.
	return []*mir.Instr{mi, mi.Next()}[:halves(mi)]
}

func halves(mi *mir.Instr) int {
	if next := mi.Next(); next != nil && IsSecondHalf(next) {
		return 2
	}
	return 1
}

// IsSecondHalf reports whether mi issues together with the instruction before it. Such a pair is a bundle of two
// vector instructions without a BUNDLE.
func IsSecondHalf(mi *mir.Instr) bool {
	return mi.Flags&mir.Bundled != 0 && followsFirstHalf(mi)
}

func followsFirstHalf(mi *mir.Instr) bool {
	first := mi.Prev()
	return first.Op != op.BUNDLE && !first.Has(mir.Bundled) && Of(mi.Func()).I(first).Has(isa.VALU)
}

// MatrixPasses is the number of passes that an MFMA takes through its unit, and zero for any other instruction.
func (f *Func) MatrixPasses(mi *mir.Instr) int {
	const lastEightBitFormat = 1
	info := f.I(mi)
	if info.Operation != isa.MFMA && info.Operation != isa.SparseMFMA {
		return 0
	}
	shape := info.Matrix
	passes := shape.M / 2
	switch {
	case shape.Sum.Bits == 64 && shape.M == 4:
		return 4
	case shape.Sum.Bits == 64 && f.M.Has(subtarget.GFX950Insts):
		return 16
	case shape.Mixed && min(f.ImmArg(mi, isa.CBSZ), f.ImmArg(mi, isa.BLGP)) <= lastEightBitFormat:
	case f.M.Has(subtarget.GFX940Insts) && info.Blocks() == 1 && (shape.Factor.Bits < 32 || shape.Reduced):
		return passes / 2
	}
	return passes
}

// InsertBefore is Emit for the passes that see bundles: the new instruction joins that of mi, but does not part the
// halves of a dual issue.
func (f *Func) InsertBefore(mi *mir.Instr, code op.Code, operands ...mir.Operand) *mir.Instr {
	if IsSecondHalf(mi) {
		mi = mi.Prev()
	}
	fresh := f.Emit(mi, code, operands...)
	fresh.Flags |= mi.Flags & mir.Bundled
	return fresh
}

// InsertAfter is InsertBefore for the place behind mi.
func (f *Func) InsertAfter(mi *mir.Instr, code op.Code, operands ...mir.Operand) *mir.Instr {
	issued := Issued(mi)
	if next := issued[len(issued)-1].Next(); next != nil {
		return f.InsertBefore(next, code, operands...)
	}
	return f.EmitAt(mi.Block(), nil, code, operands...)
}
