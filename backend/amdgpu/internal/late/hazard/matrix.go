package hazard

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// An MFMA works for several passes, reads its addend late and writes its result later still, and nothing waits for it.
// The manuals know three kinds: XDL on small elements, SGEMM on floats and DGEMM on doubles.

func isMFMA(i instr) bool  { return i.info.Operation == isa.MFMA || i.info.Operation == isa.SparseMFMA }
func isDGEMM(i instr) bool { return isMFMA(i) && i.info.Matrix.Sum.Bits == 64 }

// isXDL holds for SGEMMs too before gfx942, which gave those a path of their own.
func isXDL(i instr) bool {
	return isMFMA(i) && !isDGEMM(i) && (!gfx942(i.f.M) || i.info.Matrix.Factor.Bits < 32 || i.info.Matrix.Reduced)
}

func isDot(i instr) bool       { return i.info.Has(isa.Dot) }
func isPlainVALU(i instr) bool { return isVALU(i) && !isMFMA(i) }

func passes(i instr) int { return i.f.MatrixPasses(i.Instr) }

func gfx908(m *isa.Machine) bool     { return m.Has(subtarget.MAIInsts) && !m.Has(subtarget.GFX90AInsts) }
func onlyGFX90A(m *isa.Machine) bool { return m.Has(subtarget.GFX90AInsts) && !gfx942(m) }

var (
	fromGFX90A = having(subtarget.GFX90AInsts)

	isAccumulatorRead  = is(isa.V_ACCVGPR_READ_B32_e64)
	isAccumulatorWrite = is(isa.V_ACCVGPR_WRITE_B32_e64)
	feedsAccumulators  = either(isMFMA, isAccumulatorWrite)
	usesVectors        = either(isPlainVALU, isMemoryOrExport)
)

// passesPlus is a gap that grows with the passes of the first instruction.
func passesPlus(more int) func(instr, use) int {
	return func(first instr, _ use) int { return passes(first) + more }
}

// filledByWrite heeds only the register that a write fills, not the rest of a tuple that it names implicitly.
func filledByWrite(first instr, u use) bool {
	return isAccumulatorWrite(first) && isa.Overlap(first.Reg(0), u.reg())
}

func accumulatorInput(u use) bool { return explicitInput(u) && u.f.IsAGPR(u.reg()) }
func addendInput(u use) bool      { return u.hasRole(isa.Src2) }
func factorInput(u use) bool      { return explicitInput(u) && !addendInput(u) }

// writesOtherTuple is an MFMA whose result overlaps the operand, and is not just that.
func writesOtherTuple(first instr, u use) bool {
	return isMFMA(first) && first.Reg(0) != u.reg() && isa.Overlap(first.Reg(0), u.reg())
}

// addsOperand is an MFMA that reads the operand as its addend, which all but DGEMMs and gfx942's SGEMMs do late.
func addsOperand(first instr, u use) bool {
	return isXDL(first) && isa.Overlap(first.argReg(isa.Src2), u.reg())
}

var matrixGaps = []gap{
	// gfx908, whose sums are in accumulator registers only.
	{
		source: observed, on: gfx908, second: feedsAccumulators, first: writing(either(isVALU, isAssembly), isa.EXEC),
		states: 4,
	},
	{source: observed, on: gfx908, second: feedsAccumulators, through: vgprInput,
		first: writtenBy(either(isVALU, isAssembly)), states: 2},
	{source: observed, on: gfx908, second: isMFMA, through: addendInput, first: writesOtherTuple, states: 2},
	{source: observed, on: gfx908, second: isMFMA, through: factorInput, first: writesOtherTuple, states: 4},
	{source: observed, on: gfx908, second: isAccumulatorRead, through: accumulatorInput, first: writesOtherTuple,
		states: 18, statesAfter: passesPlus(2)},
	{source: observed, on: gfx908, second: isAccumulatorWrite, through: vectorResult, first: writesOtherTuple,
		states: 15, statesAfter: passesPlus(-1)},
	{source: observed, on: gfx908, second: isAccumulatorWrite, through: vectorResult, first: addsOperand,
		states: 13, statesAfter: passesPlus(-3)},
	{
		source: observed, on: gfx908, second: isMFMA, through: addendInput,
		first: filledByWrite, states: 1,
	},
	{source: observed, on: gfx908, second: either(isMFMA, isAccumulatorRead), through: factorInput,
		first: filledByWrite, states: 3},
	{source: observed, on: gfx908, second: isAccumulatorWrite, through: vectorResult,
		first: filledByWrite, states: 3},
	{
		source: observed, on: gfx908, second: isMemory, through: vgprInput,
		first: writtenBy(isAccumulatorRead), states: 2,
	},
	{source: observed, on: gfx908, second: isMemory, through: vgprInput,
		first: behindWriter(either(isAccumulatorRead, isAccumulatorWrite)), states: 1},

	// From gfx90a: what an MFMA waits for.
	{source: observed, on: fromGFX90A, second: isMFMA, first: writing(isPlainVALU, isa.EXEC), states: 4},
	{source: mi300Matrix, on: fromGFX90A, second: isMFMA, through: explicitInput,
		first: writtenBy(func(i instr) bool { return isPlainVALU(i) && !isDot(i) }), states: 2},
	{source: mi300Matrix, on: fromGFX90A, second: isMFMA, through: addendInput, first: writtenBy(isMFMA),
		states: 18, statesAfter: untilAddable},
	{source: mi300Matrix, on: fromGFX90A, second: isMFMA, through: factorInput, first: writtenBy(isMFMA),
		states: 20, statesAfter: untilReadable},

	// What waits for an MFMA, or for a dot product.
	{source: mi300Matrix, on: fromGFX90A, second: usesVectors, through: vectorInput, first: writtenBy(isMFMA),
		rare: isMFMA, states: 20, statesAfter: untilReadable},
	{source: mi300Matrix, on: fromGFX90A, second: usesVectors, through: vectorResult, first: writtenBy(isMFMA),
		rare: isMFMA, states: 20, statesAfter: untilWritten},
	{source: observed, on: fromGFX90A, second: usesVectors, through: vectorResult, first: addsOperand,
		rare: isMFMA, states: 15, statesAfter: passesPlus(-1)},
	{source: mi300Matrix, on: fromGFX90A, second: usesVectors, through: anyVector, first: writtenBy(isDot),
		rare: isDot, states: 3, statesAfter: afterDot},
	{source: observed, on: fromGFX90A, second: isDoubleFMA,
		first: func(first instr, _ use) bool { return isDGEMM(first) }, states: 2},
	// A DGEMM between a result and a memory instruction hides the one from the other.
	{source: observed, on: onlyGFX90A, second: isMemory, through: vectorInput, first: behindWriter(isDGEMM), states: 1},

	// Not a hazard: -amdgpu-mfma-padding-ratio leaves the unit to other waves.
	{source: observed, on: having(subtarget.MAIInsts), second: isMFMA, when: wantsPadding,
		first: func(first instr, _ use) bool { return isMFMA(first) }, states: 16,
		statesAfter: func(first instr, u use) int { return passes(first) * u.f.FI.Switches.MFMAPadding / 100 }},
}

func wantsPadding(i instr) bool {
	return i.f.FI.Switches.MFMAPadding > 0 && i.f.FI.Occupancy > 1
}

func isDoubleFMA(i instr) bool { return i.Op == isa.V_FMA_F64_e64 || i.info.Root == isa.V_FMAC_F64_e64 }

// behindWriter is a first instruction that directly follows a vector instruction which writes the operand.
func behindWriter(kind test) func(instr, use) bool {
	return func(first instr, u use) bool {
		return kind(first) && follows(first,
			func(writer instr) bool {
				return isVALU(writer) && !writer.info.Has(isa.Matrix) && writer.Writes(u.reg())
			},
			func(other instr) bool { return fn.WaitStates(other.Instr) > 0 })
	}
}

// afterDot is nothing where the same dot product goes on accumulating.
func afterDot(first instr, u use) int {
	if first.Op == u.Op && (u.operand.IsDef() || addendInput(u)) {
		return 0
	}
	return 3
}

// slowerOnGFX950 is the one more wait state that gfx950's XDLs take, but for the shortest.
func slowerOnGFX950(first instr) int {
	if gfx950(first.f.M) && passes(first) != 2 {
		return 1
	}
	return 0
}

// untilWritten is the gap until an MFMA has written its result.
func untilWritten(first instr, _ use) int {
	switch {
	case isDGEMM(first) && passes(first) == 4:
		return 6
	case isDGEMM(first):
		return 11
	case isXDL(first):
		return passes(first) + 3 + slowerOnGFX950(first)
	}
	return passes(first) + 2
}

func untilReadable(first instr, u use) int {
	switch {
	case isDGEMM(first) && isMemoryOrExport(u.instr) && passes(first) == 4:
		return 9
	case isDGEMM(first) && isMemoryOrExport(u.instr):
		return 18
	case isDGEMM(first) && passes(first) == 16:
		return 19
	}
	return untilWritten(first, u)
}

// untilAddable is the gap until the next MFMA can take a result as its addend, which has a forwarding path.
func untilAddable(first instr, u use) int {
	n, modern := passes(first), gfx942(u.f.M)
	if first.Reg(0) == u.reg() {
		switch {
		case isDGEMM(first) && isDGEMM(u.instr) && n == 4 && passes(u.instr) == 4:
			return 4
		case modern && n == 2:
			return 2
		}
		return 0
	}
	switch {
	case !isXDL(first) && isXDL(u.instr):
		return 0
	case isDGEMM(first) && n == 4:
		return 4
	case isDGEMM(first):
		return n + 1
	case !modern && isDGEMM(u.instr):
		return n + 1
	case !modern || !isXDL(first):
		return n
	case isXDL(u.instr) && gfx950(u.f.M):
		return n + 2
	}
	return n + 1 + slowerOnGFX950(first)
}
