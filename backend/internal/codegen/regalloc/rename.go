package regalloc

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// RenameIndependent gives each group of values that no operand connects to the rest of its register a register of its
// own.
func RenameIndependent(f *mir.Function) {
	x := live.Number(f)
	for i := range f.NumRegs() {
		if r := target.Virtual(i); f.Def(r) != nil && (!f.HasOneDef(r) || f.DefOperand(r).Sub != 0) {
			for _, part := range split(f, x, r) {
				x.MarkUndef(part, x.Of(part))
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
	for _, b := range f.Blocks[1:] {
		for lane := range iv {
			for _, pred := range b.Preds {
				if member := join(-1, lane, x.Start(b)); member >= 0 {
					join(member, lane, x.End(pred)-1)
				}
			}
		}
	}
	operands := slices.Collect(f.Mentions(r))
	members := make([]int, len(operands))
	for i, o := range operands {
		members[i] = -1
		_, tied := o.TiedTo()
		for lane := firstLane(o); lane < firstLane(o)+laneCount(f, o); lane++ {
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
			used |= live.Lanes(o.Sub, 0)
		}
		if used == 0 {
			continue
		}
		total, end := live.NumLanes(f, r), bits.Len32(used)
	search:
		for n := end - bits.TrailingZeros32(used); n < total; n++ {
			for first := bits.TrailingZeros32(used); first >= 0 && first+n >= end; first-- {
				if class := narrowClass(f, m, r, first, n); class != nil {
					narrow := f.NewRegIn(class)
					for o := range f.Mentions(r) {
						if o.Sub = sub32(firstLane(o)-first, laneCount(f, o), n); o.Sub == 0 && o.IsDef() {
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
	class := m.SubRegClass(old, target.SubRegAt(0, 32*n))
	if class == nil || !class.Allocatable {
		return nil
	}
	for o := range f.Mentions(r) {
		want, have := m.SubRegClass(old, o.Sub), m.SubRegClass(class, sub32(firstLane(o)-first, laneCount(f, o), n))
		if have == nil || m.CommonSubclass(want, have) != have {
			return nil
		}
	}
	return class
}
