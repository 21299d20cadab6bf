// Package divergence tells which values differ between lanes, and is the pass amdgpu-global-isel-divergence-lowering:
// it makes explicit what register banks cannot express, values that leave a loop and booleans that meet in a phi.
package divergence

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/uniformity"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Analyze finds the divergent registers of f.
func Analyze(f *mir.Function) *uniformity.Info { return analyze(f, uniformityOf) }

// AnalyzeForBanks is Analyze for when banks follow uniformity, and a divergent value that is missed loses its lanes.
// It also knows the target's own generic opcodes, and the results that the hardware gives only in one bank.
func AnalyzeForBanks(f *mir.Function) *uniformity.Info {
	return analyze(f, func(mi *mir.Instr) target.Flags {
		if stated := uniformityOf(mi); stated != 0 || !mi.Is(target.Generic) || mi.NumDefs() == 0 {
			return stated
		}
		// Of the generic instructions with a result, only the atomics write memory.
		atomic := mi.Op >= op.FirstTarget && mi.Is(target.MayStore) && len(mi.Mem) > 0 && mi.Mem[0].Is(mir.MemStore)
		if atomic || f.Target.IntrinsicDesc(mi.Intrinsic()).Flags&target.NeverUniform != 0 {
			return target.NeverUniform
		}
		if signature, ok := regbank.SignatureOf(mi.Op, mi.Intrinsic()); ok {
			return signature.Uniformity(mi)
		}
		return 0
	})
}

func analyze(f *mir.Function, of func(*mir.Instr) target.Flags) *uniformity.Info {
	return uniformity.Analyze(f, uniformity.Rules{
		Of:     of,
		Scalar: func(f *mir.Function, r mir.Reg) bool { return regbank.Of(f, r) == isa.SGPRBank },
	})
}

func uniformityOf(mi *mir.Instr) target.Flags {
	const stated = target.NeverUniform | target.AlwaysUniform
	f := mi.Func()
	switch {
	case mi.Is(stated):
		return mi.Desc.Flags & stated
	case mi.Op == op.COPY && mi.Reg(1).IsPhysical():
		// A lane mask arrives in scalar registers, yet each lane has a bit of its own.
		if isa.IsVector(mi.Reg(1)) || mi.Type(0) == mir.S1 && mi.Reg(1) != isa.SCC {
			return target.NeverUniform
		}
		return target.AlwaysUniform
	case mi.Op == op.COPY && f.DefBy(op.INLINEASM, mi.Reg(1)) != nil && regbank.Of(f, mi.Reg(1)) != isa.SGPRBank:
		return target.NeverUniform
	case mi.Op.IsIntrinsic():
		return f.Target.IntrinsicDesc(mi.Intrinsic()).Flags & stated
	case mi.Op == isa.SI_IF, mi.Op == isa.SI_ELSE, mi.Op == isa.SI_LOOP,
		mi.Op.IsAtomicRMW(), mi.Op == op.G_ATOMIC_CMPXCHG, mi.Op == op.G_ATOMIC_CMPXCHG_WITH_SUCCESS,
		mi.Op.IsLoad() && slices.ContainsFunc(mi.Mem, mayBePrivate):
		return target.NeverUniform
	case mi.Op == op.COPY, mi.Is(target.Generic):
		return 0
	}
	for i := range mi.Len() {
		if o := mi.Operand(i); o.IsUse() && !o.Is(mir.Undef) {
			if b := regbank.Of(f, o.Reg()); b != nil && b != isa.SGPRBank {
				return target.NeverUniform
			}
		}
	}
	return 0
}

// mayBePrivate reports whether one address may be different memory in each lane.
func mayBePrivate(m *mir.MemOperand) bool {
	return m.AddrSpace == addrspace.Private || m.AddrSpace == addrspace.Flat
}

// ControlMasks gives the s32 and s64 registers that hold the lane masks of divergent control flow. They are one value
// for the whole wave, even though they come from divergent conditions.
func ControlMasks(f *mir.Function) map[mir.Reg]bool {
	masks := map[mir.Reg]bool{}
	for mi := range f.Instrs() {
		switch {
		case mi.Op.IsIntrinsic() && mi.Intrinsic() == intrinsic.IfBreak:
			masks[mi.Reg(0)], masks[mi.Reg(3)] = true, true
		case mi.Op == isa.SI_IF, mi.Op == isa.SI_ELSE:
			masks[mi.Reg(0)] = true
		}
	}
	return masks
}
