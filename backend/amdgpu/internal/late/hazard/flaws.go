package hazard

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A flaw is a hazard that time does not cure.
type flaw struct {
	source source
	on     processors
	// concerns looks at the opcode alone, and strikes at the rest.
	concerns, strikes test
	cure              func(*resolver, instr)
}

// The operands of s_waitcnt_depctr that wait for one thing. Each clears one field.
const (
	waitNothing       = 0xffff
	waitVectorResults = 0x0fff
	waitVALUSGPRs     = 0xf1ff
	waitVectorSources = 0xffe3
	waitVALUVCC       = 0xfffd
	waitSALUWrites    = 0xfffe
)

func waitsFor(i instr, what int64) bool {
	return i.Op == isa.S_WAITCNT_DEPCTR && i.Imm(0)&^what&waitNothing == 0
}

func insert(code op.Code, operands ...mir.Operand) func(*resolver, instr) {
	return func(_ *resolver, mi instr) { mi.f.InsertBefore(mi.Instr, code, operands...) }
}

func waitFor(what int64) func(*resolver, instr) { return insert(isa.S_WAITCNT_DEPCTR, mir.Imm(what)) }

func gfx11Wave64(m *isa.Machine) bool { return m.Gen == subtarget.GFX11 && m.WaveSize() == 64 }

// flaws are cured in this order.
var flaws = []flaw{
	{observed, having(subtarget.VMEMToScalarWriteHazard), hasScalarResult, overwritesVectorAddress,
		waitFor(waitVectorSources)},
	{observed, having(subtarget.VcmpxPermlaneHazard), isPermute, permutesAfterCompare, moveSourceToItself},
	{observed, having(subtarget.SMEMToVectorWriteHazard), isVALU, overwritesScalarAddress,
		insert(isa.S_MOV_B32, mir.Def(isa.Null), mir.Imm(0))},
	{observed, having(subtarget.VcmpxExecWARHazard), isVALU, overwritesExec, waitFor(waitSALUWrites)},
	{observed, having(subtarget.LDSBranchVMEMWARHazard), hasOneMemory, changesMemoryAcrossBranch,
		insert(isa.S_WAITCNT_VSCNT, mir.Use(isa.Null).With(mir.Undef), mir.Imm(0))},
	{observed, having(subtarget.LDSDirect), isDirectLoad, anything, waitForVectorUsers},
	{observed, having(subtarget.LDSDirect), isDirectLoad, overwritesMemoryOperand, waitForMemoryUsers},
	{observed, gfx11Wave64, isVALU, forwardsAcrossExecChange, waitFor(waitVectorResults)},
	{observed, having(subtarget.VALUTransUseHazard), isVALU, readsTransEarly, waitFor(waitVectorResults)},
	{observed, generations(subtarget.GFX11, subtarget.GFX12), isWMMA, chainsMatrices, insert(isa.V_NOP_e32)},
	{observed, onlyGFX90A, is(isa.V_LSHLREV_B64_e64, isa.V_LSHRREV_B64_e64, isa.V_ASHRREV_I64_e64),
		shiftsByLastRegister, borrowLowerRegister},
	{observed, gfx11Wave64, isSALU, overwritesLaneMask, waitBehind},
	{observed, having(subtarget.RequiredExportPriority), anything, concernsExportPriority, keepExportPriority},
}

func hasScalarResult(i instr) bool { return (isSALU(i) || isSMEM(i)) && i.info.Defs > 0 }

// hasOneMemory reports whether an access is known to go to LDS, or known not to.
func hasOneMemory(i instr) bool { return isMemory(i) && i.info.Encoding != isa.Flat }

func drainsCounters(i instr) bool { return i.Op == isa.S_WAITCNT && i.Imm(0) == 0 }

// overwritesVectorAddress is a scalar write of a register that a vector memory instruction has not read yet.
func overwritesVectorAddress(mi instr) bool {
	type scalarWrite mir.Reg
	for i := range mi.NumDefs() {
		r := mi.Reg(i)
		if followsOnce(mi, scalarWrite(r),
			func(other instr) bool { return isMemory(other) && other.Reads(r) },
			func(other instr) bool {
				return isVALU(other) || drainsCounters(other) || waitsFor(other, waitVectorSources)
			}) {
			return true
		}
	}
	return false
}

// permutesAfterCompare is a lane permutation that is the next vector instruction after a v_cmpx.
func permutesAfterCompare(mi instr) bool {
	return follows(mi, isCompareToExec, func(other instr) bool { return isVALU(other) && other.Op != isa.V_NOP_e32 })
}

func moveSourceToItself(_ *resolver, mi instr) {
	r := mi.argReg(isa.Src0)
	to, from := mir.Def(r), mir.Use(r).With(mir.Kill)
	if mi.arg(isa.Src0).Is(mir.Undef) {
		to, from = to.With(mir.Dead), mir.Use(r).With(mir.Undef)
	}
	mi.f.InsertBefore(mi.Instr, isa.V_MOV_B32_e32, to, from)
}

// scalarResult gives the first scalar register that a vector instruction writes, or NoReg.
func scalarResult(mi instr) mir.Reg {
	for i := range mi.Len() {
		if o := mi.Operand(i); isVALU(mi) && o.IsDef() && mi.f.IsSGPR(o.Reg()) {
			return o.Reg()
		}
	}
	return target.NoReg
}

// overwritesScalarAddress is a vector instruction's write of a register that a scalar load has not read yet.
func overwritesScalarAddress(mi instr) bool {
	type vectorWrite mir.Reg
	r := scalarResult(mi)
	return r != target.NoReg && followsOnce(mi, vectorWrite(r),
		func(other instr) bool { return isSMEM(other) && other.Reads(r) },
		func(other instr) bool {
			switch other.Op {
			case isa.S_WAITCNT:
				return other.f.M.DecodeWait(other.Imm(0))[2] == 0
			case isa.S_WAITCNT_LGKMCNT:
				return other.Reg(0) == isa.Null && other.Imm(1) == 0
			}
			return isSALU(other) && other.info.Encoding != isa.SOPP && !isCounterWait(other) && !other.Is(target.Meta)
		})
}

// overwritesExec is a vector instruction's write of the exec mask, which another unit has not read yet.
func overwritesExec(mi instr) bool {
	return mi.Writes(isa.EXEC) && follows(mi,
		func(other instr) bool { return !isVALU(other) && other.Reads(isa.EXEC) },
		func(other instr) bool {
			return scalarResult(other) != target.NoReg && !isLaneRead(other) || waitsFor(other, waitSALUWrites)
		})
}

// changesMemoryAcrossBranch is an access to LDS behind one to vector memory, or the reverse, with a branch between.
func changesMemoryAcrossBranch(mi instr) bool {
	isLocal := func(i instr) bool { return i.info.Encoding == isa.DS }
	drains := func(i instr) bool { return i.Op == isa.S_WAITCNT_VSCNT && i.Reg(0) == isa.Null && i.Imm(1) == 0 }
	type path struct{ toLocal, branches bool }
	return searchOnce(mi, path{toLocal: isLocal(mi)}, func(p path, other instr) (path, step) {
		switch {
		case hasOneMemory(other) && p.branches && isLocal(other) != p.toLocal:
			return p, found
		case hasOneMemory(other) || drains(other):
			return p, ended
		}
		p.branches = p.branches || other.Is(target.Branch)
		return p, goOn
	})
}

func isDirectLoad(i instr) bool { return i.info.Encoding == isa.LDSDIR }

// waitForVectorUsers tells a direct load from LDS how many vector instructions may still run when it writes its
// result. Transcendental ones finish out of order, so behind one of those none may.
func waitForVectorUsers(_ *resolver, mi instr) {
	const noWait = 15
	count, outOfOrder := noWait, false
	search(mi, 0, func(since int, other instr) (int, step) {
		if isVALU(other) {
			outOfOrder = outOfOrder || isTrans(other)
			if other.touches(mi.Reg(0)) {
				count = min(count, since)
				return since, ended
			}
			since++
		}
		if since >= noWait || isMemoryOrExport(other) {
			return since, ended
		}
		return since, goOn
	})
	if outOfOrder {
		count = 0
	}
	mi.arg(isa.WaitVDst).SetImm(int64(count))
}

// overwritesMemoryOperand is a direct load from LDS into a register that a memory instruction has not read yet.
func overwritesMemoryOperand(mi instr) bool {
	return follows(mi,
		func(other instr) bool { return isMemory(other) && other.touches(mi.Reg(0)) },
		func(other instr) bool {
			return isVALU(other) || other.info.Encoding == isa.Export || drainsCounters(other) ||
				waitsFor(other, waitVectorSources) ||
				other.info.HasOperand(isa.WaitVSrc) && other.imm(isa.WaitVSrc) == 0
		})
}

func waitForMemoryUsers(r *resolver, mi instr) {
	if wait := mi.arg(isa.WaitVSrc); wait != nil {
		wait.SetImm(0)
	} else {
		waitFor(waitVectorSources)(r, mi)
	}
}

// awaitsVectorResults reports whether all vector instructions before i have finished when it starts.
func awaitsVectorResults(i instr) bool { return isMemoryOrExport(i) || waitsFor(i, waitVectorResults) }

// vectorSources has the distinct VGPRs that a vector instruction reads, and NoReg behind them.
type vectorSources [5]mir.Reg

func vectorSourcesOf(mi instr) (regs vectorSources, n int) {
	for i := range mi.Len() {
		if u := (use{mi, mi.Operand(i)}); vgprInput(u) && !slices.Contains(regs[:n], u.reg()) {
			regs[n] = u.reg()
			n++
		}
	}
	return regs, n
}

// forwardsAcrossExecChange is an instruction that takes two results from the forwarding paths, one from before and one
// from after a change of the exec mask:
//
//	v_mov v0; (a vector instructions) s_mov exec; (b) v_mov v1; (c) v_add v2, v0, v1
//
// It strikes if a + b is at most 2, and c at most 4.
func forwardsAcrossExecChange(mi instr) bool {
	const maxBetween, maxSince, unseen = 2, 4, -1
	sources, n := vectorSourcesOf(mi)
	type state struct {
		sources vectorSources
		// Places count the vector instructions from mi back.
		place, lastWrite int
		written          uint8 // a bit for each source
		execChanged      bool
	}
	start := state{sources: sources, lastWrite: unseen}
	return n > 1 && searchBlocksOnce(mi, start, func(s state, other instr) (state, step) {
		if awaitsVectorResults(other) || s.lastWrite == unseen && s.place > maxSince ||
			s.lastWrite != unseen && s.place-s.lastWrite-1 > maxBetween &&
				(s.execChanged || s.place > maxSince+maxBetween+2) {
			return s, ended
		}
		if isSALU(other) && s.lastWrite != unseen && other.Writes(isa.EXEC) {
			s.execChanged = true
		}
		if !isVALU(other) {
			return s, goOn
		}
		for i, r := range sources[:n] {
			if s.written>>i&1 != 0 || !other.Writes(r) {
				continue
			}
			if s.execChanged {
				return s, found
			}
			s.written |= 1 << i
			if s.lastWrite == unseen {
				s.lastWrite = s.place
			}
		}
		s.place++
		return s, goOn
	})
}

// readsTransEarly is a read of a transcendental result before five vector instructions, or two transcendental ones,
// have passed.
func readsTransEarly(mi instr) bool {
	const maxVector, maxTrans = 5, 1
	type passed struct {
		sources       vectorSources
		vector, trans int16
	}
	sources, n := vectorSourcesOf(mi)
	return n > 0 && searchBlocksOnce(mi, passed{sources: sources}, func(p passed, other instr) (passed, step) {
		switch {
		case p.vector > maxVector || p.trans > maxTrans || awaitsVectorResults(other):
			return p, ended
		case isTrans(other) && slices.ContainsFunc(sources[:n], other.Writes):
			return p, found
		case isTrans(other):
			p.trans++
		}
		if isVALU(other) && !fn.IsSecondHalf(other.Instr) {
			p.vector++
		}
		return p, goOn
	})
}

func isWMMA(i instr) bool { return i.info.Operation == isa.WMMA || i.info.Operation == isa.SparseWMMA }

// chainsMatrices is a WMMA whose factor or index is the result of the vector instruction before, another WMMA.
func chainsMatrices(mi instr) bool {
	return follows(mi, func(other instr) bool {
		return isWMMA(other) && (other.Writes(mi.argReg(isa.Src0)) || other.Writes(mi.argReg(isa.Src1)) ||
			mi.info.Operation == isa.SparseWMMA && other.Writes(mi.argReg(isa.Src2)))
	}, isVALU)
}

// shiftsByLastRegister is a 64-bit shift whose amount is in the last register of the wave's allocation.
func shiftsByLastRegister(mi instr) bool {
	const granule = 8
	amount := mi.argReg(isa.Src0)
	if !mi.f.IsVGPR(amount) {
		return false
	}
	_, number := isa.Locate(amount)
	if number%granule != granule-1 {
		return false
	}
	named := mi.f.NamedRegisters()
	return number == isa.NumVGPRs-1 || !named.Any(isa.Slots(isa.VGPR(number+1, 1)))
}

// borrowLowerRegister swaps the amount into a register that the shift leaves alone, and back. If the amount is half of
// the shift's input or result, the whole pair moves.
func borrowLowerRegister(r *resolver, mi instr) {
	amount, input := mi.arg(isa.Src0), mi.arg(isa.Src1)
	_, last := isa.Locate(amount.Reg())
	inInput, inResult := isa.Overlap(input.Reg(), amount.Reg()), mi.Writes(amount.Reg())
	n := 1
	if inInput || inResult {
		n = 2
	}
	first := 0
	for mi.touches(isa.VGPR(first, n)) {
		first += n
	}
	mi.f.InsertBefore(mi.Instr, isa.S_WAITCNT, mir.Imm(0)) // a load may be on its way to the borrowed register
	for i := range n {
		own, borrowed := isa.VGPR(last-n+1+i, 1), isa.VGPR(first+i, 1)
		r.resolve(mi.at(mi.f.InsertBefore(mi.Instr, isa.V_SWAP_B32, mir.Def(borrowed), mir.Def(own),
			mir.Use(own).With(mir.Undef), mir.Use(borrowed).With(mir.Undef))))
	}
	for i := range n {
		own, borrowed := isa.VGPR(last-i, 1), isa.VGPR(first+n-1-i, 1)
		mi.f.InsertAfter(mi.Instr, isa.V_SWAP_B32, mir.Def(own), mir.Def(borrowed), mir.Use(borrowed), mir.Use(own))
	}
	amount.Set(mir.Use(isa.VGPR(first+n-1, 1)).With(mir.Undef))
	if inResult {
		mi.Operand(0).Set(mir.Def(isa.VGPR(first, n)))
	}
	if inInput {
		input.Set(mir.Use(isa.VGPR(first, n)).With(mir.Undef))
	}
}

// laneMaskInput gives the register from which a vector instruction takes a carry or a condition, or NoReg.
func laneMaskInput(i instr) mir.Reg {
	switch {
	case !isVALU(i):
	case slices.Contains(i.info.ImplicitUses, isa.VCC):
		return isa.VCC
	case i.info.HasOperand(isa.Src2) && i.info.Operands[i.info.At(isa.Src2)].Physical != nil:
		return i.argReg(isa.Src2)
	}
	return target.NoReg
}

// overwritesLaneMask is a scalar write of a lane mask whose second half a vector instruction has not read yet. A later
// vector instruction with any scalar input has waited for that.
func overwritesLaneMask(mi instr) bool {
	r := mi.argReg(isa.SDst)
	if r == target.NoReg || r == isa.M0 || isa.Overlap(r, isa.EXEC) {
		return false
	}
	type maskWrite mir.Reg
	takesMask := func(other instr) bool { return isa.Overlap(laneMaskInput(other), r) }
	return followsOnce(mi, maskWrite(r), takesMask, func(other instr) bool {
		for i := range other.Len() {
			o := other.Operand(i)
			scalar := o.IsUse() && other.f.IsSGPR(o.Reg()) && !isa.Overlap(o.Reg(), isa.EXEC) &&
				(!o.Is(mir.Implicit) || isa.Overlap(o.Reg(), isa.VCC))
			if isVALU(other) && (scalar || other.f.IsLiteral(other.info, i, o)) {
				return true
			}
		}
		return waitsFor(other, waitSALUWrites)
	})
}

func waitBehind(_ *resolver, mi instr) {
	lengthenAddressBundle(mi.f.InsertAfter(mi.Instr, isa.S_WAITCNT_DEPCTR, mir.Imm(waitSALUWrites)))
}

// lengthenAddressBundle accounts for a wait in a BUNDLE that adds a symbol's distance to the program counter.
func lengthenAddressBundle(wait *mir.Instr) {
	const waitBytes = 4
	start := wait
	for start.Has(mir.Bundled) && start.Op != isa.S_GETPC_B64 {
		start = start.Prev()
	}
	for mi := wait.Next(); start.Op == isa.S_GETPC_B64 && mi != nil && mi.Has(mir.Bundled); mi = mi.Next() {
		for i := range mi.Len() {
			if o := mi.Operand(i); o.Kind == mir.KindGlobal {
				o.SetImm(o.Imm() + waitBytes)
			}
		}
	}
}

// On gfx1150 a wave must run above the lowest priority, and drop to it for a moment after each run of exports.
const lowPriority, normalPriority, highestPriority = 0, 2, 3

func isExport(mi *mir.Instr) bool { return mi != nil && fn.Of(mi.Func()).I(mi).Encoding == isa.Export }

func concernsExportPriority(mi instr) bool {
	cc := mi.f.IR.CallConv
	if cc == ir.CallAMDGPUCS || fn.IsChain(cc) || fn.IsKernel(cc) {
		return false
	}
	// A callee may export.
	ends := mi.Op == isa.S_ENDPGM || mi.Op == isa.SI_RETURN_TO_EPILOG
	return isExport(mi.Instr) || mi.Op == isa.S_SETPRIO || ends && mi.f.Frame.HasCalls
}

func keepExportPriority(_ *resolver, mi instr) {
	f, next := mi.f, mi.Next()
	if mi.Op == isa.S_SETPRIO {
		if own := mi.Imm(0); own < normalPriority && (own != lowPriority || !isExport(mi.Prev())) {
			mi.Operand(0).SetImm(min(own+normalPriority, highestPriority))
		}
		return
	}
	entry := f.Blocks[0]
	first := entry.First()
	raised := first != nil && first.Op == isa.S_SETPRIO && first.Imm(0) >= normalPriority
	if !raised && (f.IR.CallConv != ir.CallAMDGPUGfx || !isExport(mi.Instr)) {
		f.EmitAt(entry, first, isa.S_SETPRIO, mir.Imm(normalPriority))
	}
	if !isExport(mi.Instr) || isExport(next) || next != nil && next.Op == isa.S_SETPRIO && next.Imm(0) == lowPriority {
		return
	}
	goesOn := next == nil || next.Op != isa.S_ENDPGM
	last := f.InsertAfter(mi.Instr, isa.S_SETPRIO, mir.Imm(lowPriority))
	if goesOn {
		last = f.InsertAfter(last, isa.S_WAITCNT_EXPCNT, mir.Use(isa.Null), mir.Imm(0))
	}
	for range 2 {
		last = f.InsertAfter(last, isa.S_NOP, mir.Imm(0))
	}
	if goesOn {
		f.InsertAfter(last, isa.S_SETPRIO, mir.Imm(normalPriority))
	}
}
