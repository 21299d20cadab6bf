package execmask

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

var plainForms = map[op.Code]op.Code{
	isa.S_MOV_B32_term: isa.S_MOV_B32, isa.S_MOV_B64_term: isa.S_MOV_B64,
	isa.S_AND_B32_term: isa.S_AND_B32, isa.S_AND_B64_term: isa.S_AND_B64,
	isa.S_OR_B32_term: isa.S_OR_B32, isa.S_OR_B64_term: isa.S_OR_B64,
	isa.S_XOR_B32_term: isa.S_XOR_B32, isa.S_XOR_B64_term: isa.S_XOR_B64,
	isa.S_ANDN2_B32_term: isa.S_ANDN2_B32, isa.S_ANDN2_B64_term: isa.S_ANDN2_B64,
	isa.S_AND_SAVEEXEC_B32_term: isa.S_AND_SAVEEXEC_B32, isa.S_AND_SAVEEXEC_B64_term: isa.S_AND_SAVEEXEC_B64,
}

// PlainForm gives the instruction that a terminator stands for, where it only marks a change of the exec mask.
func PlainForm(terminator op.Code) op.Code { return cmp.Or(plainForms[terminator], terminator) }

// Optimize, once registers are allocated, joins saving the exec mask and changing it into one instruction.
func Optimize(f *fn.Func) {
	ops := f.M.LaneMask()
	for mi := range f.Instrs() {
		if !mi.Is(target.Terminator) {
			continue
		}
		plain, ok := plainForms[mi.Op]
		if !ok {
			continue
		}
		mi.SetOp(plain)
		prev := mi.Prev()
		switch {
		case plain == ops.Mov && mi.Reg(0) == mi.Reg(1):
			mi.Erase()
		case mi.Reg(0) != ops.Exec || prev == nil:
		case plain == ops.Mov:
			joinSave(f, ops, mi)
		case plain == ops.Xor && prev.Op == ops.OrSaveExec && mi.Reg(1) == ops.Exec && mi.Reg(2) == prev.Reg(0):
			prev.SetOp(ops.AndN2SaveExec)
			mi.Erase()
		}
	}
}

func joinSave(f *fn.Func, ops *isa.LaneMaskOps, set *mir.Instr) {
	taken, and := set.Reg(1), set.Prev()
	var xor *mir.Instr
	if and.Op == ops.Xor && and.Reg(1) == taken && and.Prev() != nil {
		xor, and = and, and.Prev()
	}
	if xor == nil && and.Op == ops.And && and.Reg(0) == taken && and.Reg(1) == ops.Exec && !fn.LiveAfter(set, taken) {
		and.Operand(0).Set(mir.Def(ops.Exec))
		set.Erase()
		return
	}
	if and.Op != ops.And || and.Reg(0) != taken || fn.LiveAfter(set, taken) && (xor == nil || xor.Reg(0) != taken) {
		return
	}
	saved, save := and.Reg(1), and.Prev()
	for save != nil && !save.Reads(saved) && !save.Writes(saved) && !save.Writes(isa.EXEC) {
		save = save.Prev()
	}
	if save == nil || save.Op != ops.Mov || save.Reg(0) != saved || save.Reg(1) != ops.Exec ||
		saved == taken && xor != nil {
		return
	}
	joined := f.Replace(and, ops.AndSaveExec, mir.Def(saved), *and.Operand(2))
	if xor != nil {
		xor.Operand(1).Set(mir.Use(ops.Exec))
	}
	save.Erase()
	set.Erase()
	if f.M.Has(subtarget.GFX103Insts) {
		compareToExec(f, ops, joined)
	}
}

// compareToExec lets the comparison whose result only narrows the exec mask write that itself.
func compareToExec(f *fn.Func, ops *isa.LaneMaskOps, narrow *mir.Instr) {
	saved, mask := narrow.Reg(0), narrow.Reg(1)
	compare := narrow.Prev()
	for compare != nil && !compare.Writes(mask) && !compare.Reads(mask) && !compare.Writes(isa.EXEC) {
		compare = compare.Prev()
	}
	if compare == nil || !f.I(compare).Has(isa.Compare) || f.I(compare).Encoding != isa.VOP3 ||
		compare.Reg(0) != mask ||
		compare.Reads(saved) || saved != mask && fn.LiveAfter(narrow, mask) || fn.LiveAfter(narrow, isa.SCC) {
		return
	}
	for between := compare.Next(); between != narrow; between = between.Next() {
		if slices.ContainsFunc(compare.Operands(), func(o mir.Operand) bool {
			return o.IsUse() && between.Writes(o.Reg())
		}) {
			return
		}
	}
	if code := f.I(compare).WithVariant(isa.OnlyExec); code != op.Invalid {
		next := f.Replace(narrow, ops.Mov, mir.Def(saved), mir.Use(ops.Exec)).Next()
		compare.MoveTo(compare.Block(), next)
		f.Convert(compare, code)
	}
}

// OptimizeEarly is the pass si-optimize-exec-masking-pre-ra.
func OptimizeEarly(f *fn.Func) {
	for _, b := range f.Blocks {
		if end := b.Last(); len(f.Blocks) > 1 && end != nil && end.Op == isa.S_ENDPGM && end.Len() == 1 {
			trimEnd(f, b, end.Prev())
		} else {
			readExecDirectly(f, b)
		}
	}
}

// readExecDirectly removes the last copy of the exec mask in a block, if its one reader can read the mask itself.
func readExecDirectly(f *fn.Func, b *mir.Block) {
	const window = 10
	ops, save := f.M.LaneMask(), b.Last()
	saves := func(mi *mir.Instr) bool { return mi.Op == op.COPY && mi.Reg(1) == ops.Exec }
	for n := 1; save != nil && n < window && !saves(save); n++ {
		save = save.Prev()
	}
	if save == nil || !saves(save) || !save.Reg(0).IsVirtual() || !f.HasOneUse(save.Reg(0)) {
		return
	}
	saved, exec := save.Reg(0), mir.Use(ops.Exec)
	use := f.OnlyUse(saved)
	reader := use.Parent()
	if use.Is(mir.Implicit) || use.Sub != 0 || f.ExecMayChange(save, reader) || !f.IsLegal(reader, use.Index(), &exec) {
		return
	}
	// The reader may write the copy too, if it is a kill that then switches all lanes off.
	for o := range f.Mentions(saved) {
		if o.Parent() != save && o.Parent() != reader {
			return
		}
	}
	save.Erase()
	f.ReplaceReg(saved, ops.Exec)
}

// trimEnd deletes the arithmetic, and the restoring of lanes, that only the end of the program follows.
func trimEnd(f *fn.Func, b *mir.Block, from *mir.Instr) {
	for mi := from; mi != nil; mi = from {
		from = mi.Prev()
		if mi.Op == isa.S_BRANCH {
			continue
		}
		if !mi.IsPure() && mi.Op != f.M.LaneMask().MovTerm || mi.Is(target.MayLoad) || !f.I(mi).Has(isa.SALU|isa.VALU) {
			return
		}
		mi.Erase()
	}
	for _, pred := range b.Preds {
		if len(pred.Succs) == 1 {
			trimEnd(f, pred, pred.Last())
		}
	}
}
