// Package byuniformity chooses register banks by uniformity, in two passes. amdgpu-regbankselect puts each uniform
// value in a scalar register and each divergent one in a vector register or a lane mask, whether or not an instruction
// exists for that. amdgpu-regbanklegalize then rewrites each instruction, by a table, into ones that do exist.
package byuniformity

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/divergence"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Assign is the pass amdgpu-regbankselect.
func Assign(f *fn.Func) {
	info, masks := divergence.AnalyzeForBanks(f.Function), divergence.ControlMasks(f.Function)
	home := func(r mir.Reg) mir.RegInfo {
		def, t := f.DefBy(op.COPY, r), f.Type(r)
		leavesLoop := def != nil && def.IsPinnedCopy() && isa.Overlap(def.Reg(2), isa.EXEC)
		if !leavesLoop && (!info.Divergent(r) || masks[r]) {
			return regbank.SGPR(t)
		}
		return perLane(t)
	}
	for _, b := range f.Blocks {
		for mi := b.First(); mi != nil; mi = mi.Next() {
			if mi.Op != op.COPY && !mi.Is(target.Generic) {
				continue
			}
			for i := range mi.Len() {
				o := mi.Operand(i)
				switch r := o.Reg(); {
				case !r.IsVirtual():
				case f.Class(r) == nil && o.IsDef():
					f.SetRegInfo(r, home(r))
				case f.Class(r) == nil, mi.Op == op.COPY:
				case o.IsDef():
					defineBanked(o, home(r))
				case f.Def(r) != nil && !f.Def(r).Is(target.Generic):
					useBanked(o, home(r))
				}
			}
		}
	}
}

// defineBanked gives a generic result that has a class a register with a bank, which its generic users read too.
// A copy feeds the selected instructions that need the class.
func defineBanked(def *mir.Operand, home mir.RegInfo) {
	f, classed := def.Parent().Func(), def.Reg()
	banked := f.NewRegWith(home)
	def.SetReg(banked)
	mir.AfterDef(f, banked).Copy(mir.Into(classed), banked)
	for use := range f.Uses(classed) {
		if use.Parent().Is(target.Generic) {
			use.SetReg(banked)
		}
	}
}

// useBanked copies the result of a selected instruction to a register with a bank, for a generic user.
func useBanked(use *mir.Operand, home mir.RegInfo) {
	b := mir.Before(use.Parent())
	if use.Parent().Op.IsPhi() {
		b = mir.AfterDef(b.F, use.Reg())
	}
	use.SetReg(b.Copy(home, use.Reg()))
}
