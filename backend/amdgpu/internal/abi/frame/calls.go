package frame

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// NarrowClobbers is the pass reg-usage-propagation. A call of a function that is compiled already destroys only the
// registers which that writes. No call changes the exec mask, the mode, or what locates the stack.
func NarrowClobbers(f *fn.Func) {
	if !f.MayHaveAny(target.Call) {
		return
	}
	type kind struct {
		convention *target.RegMask
		clobbers   *live.Set
	}
	masks := map[kind]*target.RegMask{}
	for mi := range f.Instrs() {
		if mi.Op == op.COPY && mi.Reg(0).IsPhysical() {
			passDescriptor(f, mi)
		}
		if !mi.Is(target.Call) {
			continue
		}
		k := kind{convention: mi.RegMask(), clobbers: f.FI.Program.Clobbers[fn.Callee(mi)]}
		if masks[k] == nil {
			masks[k] = &target.RegMask{Name: k.convention.Name, Preserves: func(r mir.Reg) bool {
				return k.convention.Preserves(r) || k.clobbers != nil && !k.clobbers.Any(isa.Slots(r)) ||
					r != isa.M0 && (f.M.Reserved(r) || f.FI.Reserves(r))
			}}
		}
		for i := range mi.Len() {
			if o := mi.Operand(i); o.Kind == mir.KindRegMask {
				o.Set(mir.Preserved(masks[k]))
			}
		}
	}
}

// passDescriptor hands a callee the stack's descriptor straight from where it is kept, which is mostly its place.
func passDescriptor(f *fn.Func, move *mir.Instr) {
	source := f.DefBy(op.COPY, move.Reg(1))
	if source == nil || source.Reg(1) != f.FI.ScratchRSrc {
		return
	}
	move.Operand(1).SetReg(f.FI.ScratchRSrc)
	if move.Reg(0) == f.FI.ScratchRSrc {
		move.Erase()
	}
	if source.IsDead() {
		source.Erase()
	}
}

// RecordClobbers is the pass reg-usage-collector, which tells later callers what the function writes.
func RecordClobbers(f *fn.Func) {
	// The linker may pick another definition of a weak function.
	if f.FI.Entry || f.IR.Linkage != ir.External && !f.IR.IsLocal() {
		return
	}
	written := live.Written(f.Function)
	written.Add(isa.Slots(isa.SCC))
	if f.FI.Program.Clobbers == nil {
		f.FI.Program.Clobbers = map[*ir.Function]*live.Set{}
	}
	f.FI.Program.Clobbers[f.IR] = &written
}
