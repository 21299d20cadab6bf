// Package alloc takes a function out of SSA form and gives it physical registers.
package alloc

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/codegen/machineopt"
	"github.com/litrun/litrun/backend/internal/codegen/regalloc"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// PropagateUndef is the pass processimpdefs.
func PropagateUndef(f *fn.Func) { machineopt.PropagateUndef(f.Function) }

// RemoveUnreachable is the pass unreachable-mbb-elimination.
func RemoveUnreachable(f *fn.Func) { machineopt.RemoveUnreachable(f.Function) }

// RenameIndependent is the pass rename-independent-subregs.
func RenameIndependent(f *fn.Func) { regalloc.RenameIndependent(f.Function) }

// NarrowPartial is the pass rewrite-partial-reg-uses.
func NarrowPartial(f *fn.Func) { regalloc.NarrowPartial(f.Function) }

// EliminatePhis replaces phis with copies.
func EliminatePhis(f *fn.Func) {
	live.MarkDead(f.Function)
	if f.Options.OptLevel > 0 {
		regalloc.SplitPhiEdges(f.Function, f)
	}
	regalloc.EliminatePhis(f.Function, regalloc.PhiRules{
		IsProlog: f.IsBlockProlog, TerminatorCopy: f.M.LaneMask().MovTerm,
	})
}

// TwoAddress settles tied operands, turning an accumulating instruction into its free twin where that saves a copy.
func TwoAddress(f *fn.Func) { regalloc.TwoAddress(f.Function, f) }

// Coalesce removes copies.
func Coalesce(f *fn.Func) {
	regalloc.Coalesce(f.Function, f)
	if f.M.Has(subtarget.GFX940Insts) {
		preferVGPRs(f)
	}
}

// preferVGPRs takes the sums of sparse products out of the accumulators, where they fit and nothing else needs
// them there.
func preferVGPRs(f *fn.Func) {
	needsAccumulator := func(o *mir.Operand) bool {
		mi := o.Parent()
		info := f.I(mi)
		isPlainAccess := info.IsVMEM() && (info.Operation == isa.Load || info.Operation == isa.Store)
		return mi.Op != op.COPY && info.Operation != isa.SparseMFMA && !isPlainAccess
	}
	for mi := range f.Instrs() {
		if f.I(mi).Operation != isa.SparseMFMA {
			continue
		}
		words := 0
		for _, o := range mi.Desc.Operands[mi.NumDefs():] {
			if o.Class != nil {
				words += o.Class.Bits / 32
			}
		}
		if r := mi.Reg(0); r.IsVirtual() && f.IsAGPR(r) && words <= len(f.Order(isa.VGPR32)) &&
			!slices.ContainsFunc(slices.Collect(f.Mentions(r)), needsAccumulator) {
			f.SetClass(r, f.M.VGPRClass(f.Bits(r)))
		}
	}
}

// Allocate gives every virtual register a physical one.
func Allocate(f *fn.Func) {
	r := mir.Kept[registers](f.Function)
	*r = registers{Func: f, orders: r.orders[:0], withheld: slices.Clone(f.FI.WholeWaveRegs)}
	regalloc.Allocate(f.Function, r)
	f.ClearRegs()
	// What a vector instruction reads is bound by more than its class, so it is not renamed again.
	for mi := range f.Instrs() {
		if f.I(mi).Has(isa.VALU) {
			inputs := mi.Operands()[mi.NumDefs():]
			for i := range inputs {
				inputs[i].Flags &^= mir.Renamable
			}
		}
	}
}

// Runs gives the addresses of each image instruction, on the generations that have a shorter form for a tuple of them.
func (r *registers) Runs() (runs [][]mir.Operand) {
	isImage := func(_ op.Code, info *isa.Info) bool { return info.Encoding == isa.MIMG }
	if r.M.Gen >= subtarget.GFX12 || !r.MayHaveOne(isImage) {
		return nil
	}
	for mi := range r.Instrs() {
		if info := r.I(mi); info.Encoding == isa.MIMG && info.At(isa.SRsrc)-info.At(isa.VAddr) >= 2 {
			runs = append(runs, mi.Operands()[info.At(isa.VAddr):info.At(isa.SRsrc)])
		}
	}
	return runs
}
