package regalloc

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// RenameIndependent gives each group of values that no operand connects to the rest of its register a register of its
// own.
func RenameIndependent(f *mir.Function) {
	divided := undefineByLane(f)
	x := live.Number(f)
	var late []mir.Reg // those that become undefined behind all others
	for i := range f.NumRegs() {
		r := target.Virtual(i)
		if f.Def(r) == nil || f.HasOneDef(r) && f.DefOperand(r).Sub == 0 {
			continue
		}
		parts := split(f, x, r)
		for n, part := range parts {
			if divided[r] {
				undefineAtOnce(f, part, n > 0 || len(parts) == 1)
			}
			x.MarkUndef(part, x.Of(part))
			if divided[r] && n > 0 {
				late = append(late, part)
			}
		}
	}
	for _, r := range late {
		for _, o := range slices.Collect(f.Mentions(r)) {
			if mi := o.Parent(); mi.Op == op.IMPLICIT_DEF && endsRound(mi) {
				mi.MoveTo(mi.Block(), mi.Block().FirstTerminator())
			}
		}
	}
}

func split(f *mir.Function, x *live.Index, r mir.Reg) []mir.Reg {
	iv := x.Of(r)
	// A set is named by its lowest member; a member is a segment.
	base := make([]int, len(iv)+1)
	for i := range iv {
		base[i+1] = base[i] + len(iv[i])
	}
	parent := make([]int, base[len(iv)])
	for i := range parent {
		parent[i] = i
	}
	find := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	// join adds the segment of a lane at p, if there is one, to the set of member, or starts a set if that is negative.
	join := func(member, lane int, p live.Point) int {
		i := iv[lane].Find(p)
		if i == len(iv[lane]) || iv[lane][i].Start > p {
			return member
		}
		i = find(base[lane] + i)
		if member < 0 {
			return i
		}
		member = find(member)
		parent[max(i, member)] = min(i, member)
		return min(i, member)
	}
	for lane, segments := range iv {
		for _, s := range segments {
			if s.Start == 0 || x.Instr(s.Start) != nil {
				continue
			}
			for _, pred := range x.BlockStartingAt(s.Start).Preds {
				join(join(-1, lane, s.Start), lane, x.End(pred)-1)
			}
		}
	}
	operands := slices.Collect(f.Mentions(r))
	members := make([]int, len(operands))
	for i, o := range operands {
		members[i] = -1
		_, tied := o.TiedTo()
		for lane := firstLane(f, o); lane < firstLane(f, o)+laneCount(f, o); lane++ {
			if o.IsDef() || tied {
				members[i] = join(members[i], lane, live.At(o.Parent()))
			}
			if !o.IsDef() {
				members[i] = join(members[i], lane, live.Before(o.Parent()))
			}
		}
	}
	parts, regs := []mir.Reg{r}, map[int]mir.Reg{0: r}
	for i := range parent {
		if i > 0 && find(i) == i {
			regs[i] = f.NewRegIn(f.Class(r))
			parts = append(parts, regs[i])
		}
	}
	for i, o := range operands {
		if members[i] >= 0 {
			o.SetReg(regs[find(members[i])])
		}
	}
	return parts
}

// undefineByLane keeps it from connecting the lanes of a register that they have no value for a loop's next round.
// It gives the registers for which it has.
func undefineByLane(f *mir.Function) map[mir.Reg]bool {
	divided := map[mir.Reg]bool{}
	for _, b := range f.Blocks {
		end := b.FirstTerminator()
		if end == nil || len(b.Succs) < 2 {
			continue
		}
		for mi := end.Prev(); mi != nil && mi.Op == op.IMPLICIT_DEF; mi = mi.Prev() {
			r := mi.Reg(0)
			if !r.IsVirtual() || mi.Operand(0).Sub != 0 || f.HasOneDef(r) || live.NumLanes(f, r) == 1 {
				continue
			}
			n := live.NumLanes(f, r)
			for lane := n - 1; lane > 0; lane-- {
				mir.At(b, mi.Next()).Instr(op.IMPLICIT_DEF, defPart(r, lanesAsPart(f, lane, 1, n)))
			}
			mi.Operand(0).Sub, divided[r] = lanesAsPart(f, 0, 1, n), true
		}
	}
	return divided
}

// undefineAtOnce joins the instructions of undefineByLane again. If whole, the result names all lanes and not just the
// register's own: llc's does, and so keeps the full width of a waterfall loop's descriptor.
func undefineAtOnce(f *mir.Function, r mir.Reg, whole bool) {
	var undefs []*mir.Operand
	var named, undefined uint32
	for o := range f.Mentions(r) {
		lanes, mi := live.Lanes(f, o.Sub, live.NumLanes(f, r)), o.Parent()
		named |= lanes
		if mi.Op == op.IMPLICIT_DEF && endsRound(mi) && (undefs == nil || undefs[0].Parent().Block() == mi.Block()) {
			undefs, undefined = append(undefs, o), undefined|lanes
		}
	}
	if undefs == nil || undefined != named {
		return
	}
	slices.SortFunc(undefs, func(a, b *mir.Operand) int { return firstLane(f, a) - firstLane(f, b) })
	first := undefs[0].Parent()
	for _, o := range undefs[1:] {
		o.Parent().Erase()
		if !whole {
			first.Add(defPart(r, o.Sub).With(mir.Implicit))
		}
	}
	if whole {
		first.Operand(0).Set(mir.Def(r))
	}
}

// endsRound reports whether only undefined values follow mi in a block that may branch back.
func endsRound(mi *mir.Instr) bool {
	b := mi.Block()
	for mi != nil && mi.Op == op.IMPLICIT_DEF {
		mi = mi.Next()
	}
	return mi == b.FirstTerminator() && len(b.Succs) > 1
}

// NarrowPartial replaces each register of which only parts are named with the narrowest that holds those parts.
func NarrowPartial(f *mir.Function) {
	m := live.MachineOf(f)
	for i := range f.NumRegs() {
		r := target.Virtual(i)
		var used uint32
		for o := range f.Mentions(r) {
			if o.Sub == 0 {
				used = 0
				break
			}
			used |= live.Lanes(f, o.Sub, 0)
		}
		// llc keeps a register that must lie at an even place if what is left would have no such need.
		if used == 0 || f.Class(r).Even && bits.OnesCount32(used) == 1 {
			continue
		}
		total, end := live.NumLanes(f, r), bits.Len32(used)
	search:
		for n := end - bits.TrailingZeros32(used); n < total; n++ {
			for first := bits.TrailingZeros32(used); first >= 0 && first+n >= end; first-- {
				if class := narrowClass(f, m, r, first, n); class != nil {
					narrow := f.NewRegIn(class)
					for o := range f.Mentions(r) {
						if o.Sub = lanesAsPart(f, firstLane(f, o)-first, laneCount(f, o), n); o.Sub == 0 && o.IsDef() {
							o.Flags &^= mir.Undef
						}
						o.SetReg(narrow)
					}
					break search
				}
			}
		}
	}
}

// narrowClass gives a class of n lanes that serves the operands of r once they are moved down by first, or nil.
func narrowClass(f *mir.Function, m live.Machine, r mir.Reg, first, n int) *target.RegClass {
	old := f.Class(r)
	class := m.SubRegClass(old, target.SubRegAt(0, live.LaneBits(f)*n))
	if class == nil || !class.Allocatable || first*live.LaneBits(f)%32 != 0 && n > 1 {
		return nil
	}
	for o := range f.Mentions(r) {
		want := m.SubRegClass(old, o.Sub)
		have := m.SubRegClass(class, lanesAsPart(f, firstLane(f, o)-first, laneCount(f, o), n))
		if have == nil || m.CommonSubclass(want, have) != have {
			return nil
		}
	}
	return class
}
