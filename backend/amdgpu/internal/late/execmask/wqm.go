package execmask

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// WholeQuads runs the instructions whose results feed derivatives with the helper lanes of each quad switched on, and
// those with visible effects without. It handles a function of one block.
func WholeQuads(f *fn.Func) {
	ops, b := f.M.LaneMask(), f.Blocks[0]
	var queries []*mir.Instr
	needed := false
	for mi := range f.Instrs() {
		switch mi.Op {
		case isa.SI_INIT_EXEC:
			if mi.Block() != b {
				mir.Refuse(mi)
			}
			f.Emit(b.First(), ops.Mov, mir.Def(ops.Exec), *mi.Operand(0))
			mi.Erase()
		case isa.SI_PS_LIVE, isa.SI_LIVE_MASK:
			queries = append(queries, mi)
		case isa.STRICT_WWM, isa.STRICT_WQM, isa.V_SET_INACTIVE_B32:
			mir.Refuse(mi)
		}
		needed = needed || mi.Op == isa.WQM || takesDerivatives(f, mi)
	}
	if needed && len(f.Blocks) > 1 {
		mir.Refusef("whole-quad mode in a function with branches")
	}
	if needed || queries != nil {
		exact, start := f.NewRegIn(f.M.BoolClass()), b.First()
		if start.Writes(isa.EXEC) {
			start = start.Next()
		}
		f.Emit(start, op.COPY, mir.Def(exact), mir.Use(ops.Exec))
		if needed {
			switchModes(f, ops, start, exact)
		}
		for _, mi := range queries {
			f.Replace(mi, op.COPY, *mi.Operand(0), mir.Use(exact))
		}
	}
	for mi := range f.Instrs() {
		if mi.Op == isa.WQM || mi.Op == isa.SOFT_WQM {
			f.Replace(mi, op.COPY, *mi.Operand(0), *mi.Operand(1))
		}
	}
}

func takesDerivatives(f *fn.Func, mi *mir.Instr) bool {
	return f.I(mi).Has(isa.NeedsWQM) && f.IR.CallConv == ir.CallAMDGPUPS
}

// quadInstructions finds those that must run in whole quads.
func quadInstructions(f *fn.Func) map[*mir.Instr]bool {
	marked, wanted := map[*mir.Instr]bool{}, map[mir.Reg]uint32{}
	for mi := range f.Blocks[0].Backward() {
		private := f.I(mi).Encoding == isa.Scratch || f.I(mi).Encoding == isa.MUBUF && !f.I(mi).Has(isa.Exact)
		feeds := mi.Op == isa.WQM || mi.Op == isa.SOFT_WQM || len(marked) > 0 && private && mi.Is(target.MayStore)
		for i := range mi.Len() {
			if o := mi.Operand(i); o.IsDef() && wanted[o.Reg()]&live.Lanes(o.Sub, 32) != 0 {
				feeds, wanted[o.Reg()] = true, wanted[o.Reg()]&^live.Lanes(o.Sub, 32)
			}
		}
		marked[mi] = feeds
		if !feeds {
			delete(marked, mi)
		}
		for i := 0; (feeds || takesDerivatives(f, mi)) && i < mi.Len(); i++ {
			if o := mi.Operand(i); o.IsUse() && !o.Is(mir.Undef) && !isa.Overlap(o.Reg(), isa.EXEC) {
				wanted[o.Reg()] |= live.Lanes(o.Sub, 32)
			}
		}
	}
	return marked
}

func switchModes(f *fn.Func, ops *isa.LaneMaskOps, start *mir.Instr, exact mir.Reg) {
	marked, inQuads := quadInstructions(f), false
	free := start // the earliest place since the last instruction that cared about the mode
	for mi := start; mi != nil; mi = mi.Next() {
		info := f.I(mi)
		visible := info.Has(isa.Exact) || mi.Is(target.Terminator) ||
			mi.Is(target.MayStore) && (info.Encoding == isa.Flat || info.Encoding == isa.Global)
		scalar := info.Has(isa.SALU) || info.Encoding == isa.SMEM || mi.Op == op.COPY && f.IsSGPR(mi.Reg(0))
		if !visible && (!marked[mi] || scalar && !mi.Reads(isa.EXEC)) {
			continue
		}
		if visible == inQuads {
			// Both switches write scc. Quads are entered late and left early.
			var places []*mir.Instr
			for at := free; at != mi.Next(); at = at.Next() {
				if !fn.LiveAfter(at.Prev(), isa.SCC) {
					places = append(places, at)
				}
			}
			switch exec := mir.Use(ops.Exec); {
			case places == nil:
				mir.Refuse(mi)
			case visible:
				f.Emit(places[0], ops.And, mir.Def(ops.Exec), exec, mir.Use(exact))
			default:
				f.Emit(places[len(places)-1], ops.WQM, mir.Def(ops.Exec), exec)
			}
			inQuads = !visible
		}
		free = mi.Next()
	}
}
