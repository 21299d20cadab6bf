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
	s := mir.Kept[splitter](f)
	s.f, s.x = f, nil
	var late []mir.Reg // those that become undefined behind all others
	for r := range f.Regs() {
		if f.Def(r) == nil || f.HasOneDef(r) && f.DefOperand(r).Sub == 0 {
			continue
		}
		parts := s.split(r)
		if len(parts) == 1 && !divided[r] {
			s.x.MarkUndef(r, s.iv)
			continue
		}
		for n, part := range parts {
			if divided[r] {
				undefineAtOnce(f, part, n > 0 || len(parts) == 1)
			}
			s.x.MarkUndef(part, s.x.Of(part))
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

// A splitter sorts the segments of a register into sets. A member is a segment's number, and a set is named by its
// lowest member.
type splitter struct {
	f  *mir.Function
	x  *live.Index
	iv live.Interval
	// base has the number of each lane's first segment, and parent a lower member of each one's set, or itself.
	base   [live.MaxLanes + 1]int
	parent []int
	sets   int
	// members has, for each operand, a member of its set or -1.
	members []int
	parts   []mir.Reg
}

func (s *splitter) find(i int) int {
	for ; s.parent[i] != i; i = s.parent[i] {
		s.parent[i] = s.parent[s.parent[i]]
	}
	return i
}

// join adds the segment of a lane at p, if there is one, to the set of member, or starts a set if that is negative.
func (s *splitter) join(member, lane int, p live.Point) int {
	i := s.iv[lane].Find(p)
	if i == len(s.iv[lane]) || s.iv[lane][i].Start > p {
		return member
	}
	i = s.find(s.base[lane] + i)
	if member < 0 {
		return i
	}
	if member = s.find(member); member != i {
		s.parent[max(i, member)] = min(i, member)
		s.sets--
	}
	return min(i, member)
}

// split gives r, and a new register for each further set. The list holds until the next call.
func (s *splitter) split(r mir.Reg) []mir.Reg {
	f := s.f
	if s.x == nil {
		s.x = live.Number(f)
	}
	s.iv, s.parent, s.parts = s.x.Of(r), s.parent[:0], append(s.parts[:0], r)
	for lane, segments := range s.iv {
		s.base[lane] = len(s.parent)
		for range segments {
			s.parent = append(s.parent, len(s.parent))
		}
	}
	s.sets = len(s.parent)
	s.joinAcrossEdges()
	s.joinByOperands(r)
	if s.sets <= 1 {
		return s.parts
	}
	regs := mir.Scratch[mir.Reg](f, len(s.parent))
	regs[0] = r
	for i := 1; i < len(regs); i++ {
		if s.find(i) == i {
			regs[i] = f.NewRegIn(f.Class(r))
			s.parts = append(s.parts, regs[i])
		}
	}
	members := s.members
	for o := range f.Mentions(r) {
		if members[0] >= 0 {
			o.SetReg(regs[s.find(members[0])])
		}
		members = members[1:]
	}
	return s.parts
}

func (s *splitter) joinAcrossEdges() {
	for lane, segments := range s.iv {
		for i, segment := range segments {
			if segment.Start == 0 || s.x.Instr(segment.Start) != nil {
				continue
			}
			for _, pred := range s.x.BlockStartingAt(segment.Start).Preds {
				s.join(s.base[lane]+i, lane, s.x.End(pred)-1)
			}
		}
	}
}

// joinByOperands stops once all is one set.
func (s *splitter) joinByOperands(r mir.Reg) {
	s.members = s.members[:0]
	for o := range s.f.Mentions(r) {
		if s.sets <= 1 {
			return
		}
		_, tied := o.TiedTo()
		member, first := -1, firstLane(s.f, o)
		for lane, end := first, first+laneCount(s.f, o); lane < end; lane++ {
			if o.IsDef() || tied {
				member = s.join(member, lane, live.At(o.Parent()))
			}
			if !o.IsDef() {
				member = s.join(member, lane, live.Before(o.Parent()))
			}
		}
		s.members = append(s.members, member)
	}
}

// undefineByLane keeps it from connecting the lanes of a register that they have no value for a loop's next round.
// It gives the registers for which it has.
func undefineByLane(f *mir.Function) (divided map[mir.Reg]bool) {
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
			if divided == nil {
				divided = map[mir.Reg]bool{}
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
	for r := range f.Regs() {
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
