package regalloc

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
	"github.com/litrun/litrun/backend/internal/slab"
)

// Costs is what coalescing asks of a target.
type Costs interface {
	// IsCheap reports whether an instruction without register inputs costs no more than a copy.
	IsCheap(*mir.Instr) bool
}

type coalescer struct {
	f        *mir.Function
	m        live.Machine
	x        *live.Index
	reserved live.Set
	costs    Costs
	// lives has the intervals that have been asked for, and places each register's place in it, plus one.
	lives  []life
	places []int32
	// local lists the copies that wait until all others at their depth have been tried, and failed those to try again.
	local, failed []*mir.Instr
	// repeats lists, once for each lane, the writes that the join in hand would make needless.
	repeats []*mir.Instr
	// whole says that its copy is of whole registers.
	whole bool
	// names gives, for some registers, the one that they stand in for until the pass ends; see joinPopular.
	names      map[mir.Reg]mir.Reg
	dominators *flow.Dominators
}

// life is an interval of which some lanes may be out of date.
type life struct {
	live.Interval
	stale uint32
	// cover is nil but for a web; see joinWeb.
	cover live.Range
}

// Coalesce gives the two sides of a copy one register wherever they never hold different values at once. Where they
// do, and the source comes from an instruction that is cheap, that instruction replaces the copy.
func Coalesce(f *mir.Function, costs Costs) {
	c := mir.Kept[coalescer](f)
	*c = coalescer{
		f: f, m: live.MachineOf(f), x: live.Number(f), costs: costs, reserved: live.Reserved(f),
		places: mir.Scratch[int32](f, f.NumRegs()),
		lives:  c.lives[:0], local: c.local[:0], failed: c.failed[:0], repeats: c.repeats,
	}
	forgetVacancies(f)
	// Copies in loops, and between blocks, have the first pick.
	blocks, depth := f.Blocks, loopDepths(f)
	if len(blocks) > 1 {
		blocks = slices.Clone(blocks)
		slices.SortStableFunc(blocks, func(a, b *mir.Block) int {
			return cmp.Or(depth[b.Number]-depth[a.Number], len(b.Preds)+len(b.Succs)-len(a.Preds)-len(a.Succs))
		})
	}
	room := mir.Scratch[*mir.Instr](f, f.NumInstrs())
	for i, b := range blocks {
		if i > 0 && depth[b.Number] < depth[blocks[i-1].Number] {
			c.tryLocal()
		}
		global := room[:0]
		for mi := range b.Instrs() {
			switch {
			case mi.Op != op.COPY:
			case mi.Reg(0).IsVirtual() && mi.Reg(1).IsVirtual() &&
				(len(blocks) == 1 || c.isLocal(mi.Reg(0)) || c.isLocal(mi.Reg(1))):
				c.local = append(c.local, mi)
			default:
				global = append(global, mi)
			}
		}
		c.try(global)
	}
	for c.tryLocal(); len(c.failed) > 0; {
		before := len(c.failed)
		c.local, c.failed = c.failed, c.local
		c.tryLocal()
		if len(c.failed) == before {
			break
		}
	}
	c.giveNames()
	c.dropUndefined()
}

func (c *coalescer) try(copies []*mir.Instr) {
	for _, mi := range copies {
		if !c.remove(mi) {
			c.failed = append(c.failed, mi)
		}
	}
}

func (c *coalescer) tryLocal() {
	c.try(c.local)
	c.local = c.local[:0]
}

// dropUndefined erases the undefined values that nothing reads any more, and marks the reads of what nothing writes.
func (c *coalescer) dropUndefined() {
	f := c.f
	if f.MayHave(op.IMPLICIT_DEF) {
		for mi := range f.Instrs() {
			if mi.Op == op.IMPLICIT_DEF && mi.Reg(0).IsVirtual() && c.interval(mi.Reg(0)).LanesAt(live.At(mi)+1) == 0 {
				c.erase(mi)
			}
		}
	}
	// A copy of nothing has gone too, and with it all that wrote its register.
	for r := range f.Regs() {
		if f.Def(r) == nil {
			for o := range f.Mentions(r) {
				o.Flags |= mir.Undef
			}
		}
	}
}

func loopDepths(f *mir.Function) []int {
	depths := mir.Scratch[int](f, f.BlockLimit())
	if len(f.Blocks) > 1 {
		graph, _ := f.Graph()
		cycles := graph.Cycles()
		for _, b := range f.Blocks {
			depths[b.Number] = cycles.Of(b.Number).Depth()
		}
	}
	return depths
}

// life gives that of a register. The address holds until the next call.
func (c *coalescer) life(r mir.Reg) *life {
	place := &c.places[r.Index()]
	if *place == 0 {
		c.lives = slab.Append(c.lives, life{Interval: c.x.Of(r)})
		*place = int32(len(c.lives))
	}
	return &c.lives[*place-1]
}

// interval gives that of a register. It holds until the next edit.
func (c *coalescer) interval(r mir.Reg) live.Interval {
	l := c.life(r)
	if l.stale != 0 {
		c.x.Update(r, l.Interval, l.stale)
		l.stale = 0
	}
	return l.Interval
}

func (c *coalescer) isLocal(r mir.Reg) bool {
	// Writes in two blocks settle it without working out the interval again.
	for o := range c.f.Mentions(r) {
		if !o.IsDef() {
			break
		}
		if o.Parent().Block() != c.f.Def(r).Block() {
			return false
		}
	}
	return c.x.IsLocal(c.interval(r))
}

// forget notes that the operands of a part of a register have changed.
func (c *coalescer) forget(r mir.Reg, sub target.SubReg) {
	if place := c.places[r.Index()]; place != 0 {
		c.lives[place-1].stale |= live.Lanes(c.f, sub, live.MaxLanes)
		c.lives[place-1].cover = nil
	}
}

func (c *coalescer) erase(mi *mir.Instr) {
	for i := range mi.Len() {
		if o := mi.Operand(i); o.Reg().IsVirtual() {
			c.forget(o.Reg(), o.Sub)
		}
	}
	mi.Erase()
}

// eraseIfDead removes the instructions that write r, once nothing reads what they write.
func (c *coalescer) eraseIfDead(r mir.Reg) {
	if !r.IsVirtual() {
		return
	}
	var dead []*mir.Instr
	iv := c.interval(r)
	for o := range c.f.Mentions(r) {
		mi := o.Parent()
		if o.IsDef() && !iv.AnyAt(live.At(mi)+1, live.Lanes(c.f, o.Sub, len(iv))) && mi.IsPure() &&
			mi.NumDefs() == 1 && !writesLivePhysical(mi) {
			dead = append(dead, mi)
		}
	}
	for _, mi := range dead {
		c.erase(mi)
	}
	for _, mi := range dead {
		for i := 1; i < mi.Len(); i++ {
			c.eraseIfDead(mi.Reg(i))
		}
	}
}

func writesLivePhysical(mi *mir.Instr) bool {
	for i := range mi.Len() {
		if o := mi.Operand(i); o.IsDef() && o.Reg().IsPhysical() && !o.Is(mir.Dead) {
			return true
		}
	}
	return false
}

// remove tries to get rid of a copy, and reports whether there is no point in trying again.
func (c *coalescer) remove(mi *mir.Instr) bool {
	if mi.Block() == nil {
		return true
	}
	dst, src := mi.Operand(0), mi.Operand(1)
	switch {
	case dst.Reg() == src.Reg():
		if dst.Sub == src.Sub && dst.Reg().IsVirtual() {
			c.erase(mi)
		}
		return true
	case changesWidth(c.f, mi):
		return true
	case src.Reg().IsPhysical():
		return !dst.Reg().IsVirtual() || c.joinReserved(mi) || !c.reserved.Touches(src.Reg())
	case dst.Reg().IsPhysical():
		return c.writeReserved(mi) || c.rematerialize(mi)
	case c.joinPopular(mi), c.joinWeb(mi):
		return true
	}
	if from := c.interval(src.Reg()); !from.AnyAt(live.Before(mi), live.Lanes(c.f, src.Sub, len(from))) {
		c.erase(mi)
		return true
	}
	outer, inner := dst.Reg(), src.Reg()
	offset := firstLane(c.f, dst) - firstLane(c.f, src)
	outerLanes, innerLanes := live.NumLanes(c.f, outer), live.NumLanes(c.f, inner)
	if offset < 0 || innerLanes > outerLanes {
		outer, inner, offset, outerLanes, innerLanes = inner, outer, -offset, innerLanes, outerLanes
	}
	straddles := innerLanes > 1 && offset*live.LaneBits(c.f)%32 != 0
	if offset < 0 || offset+innerLanes > outerLanes || straddles {
		return true
	}
	var class *target.RegClass
	if innerLanes < outerLanes {
		part := lanesAsPart(c.f, offset, innerLanes, outerLanes)
		class = c.m.MatchingSuperClass(c.f.Class(outer), c.f.Class(inner), part)
	} else {
		class = c.m.CommonSubclass(c.f.Class(outer), c.f.Class(inner))
	}
	if class == nil {
		return true
	}
	c.whole = c.isWholeCopy(mi)
	if !c.join(outer, inner, offset, class) {
		return c.rematerialize(mi)
	}
	return true
}

// lane is one lane of a register, or with a value, what it holds.
type lane struct {
	reg   mir.Reg
	index int
	value live.Point
}

func (c *coalescer) isWholeCopy(mi *mir.Instr) bool {
	return mi.Op == op.COPY && mi.Operand(0).Sub == 0 && mi.Operand(1).Sub == 0 && !changesWidth(c.f, mi)
}

// repeatsLane reports whether mi, which writes lane a, copies there what lane b holds. Like llc, it looks through other
// registers only if no parts are involved.
func (c *coalescer) repeatsLane(mi *mir.Instr, a, b lane) bool {
	if mi.Op != op.COPY || changesWidth(c.f, mi) {
		return false
	}
	if mi.Reg(1) == b.reg && a.index-firstLane(c.f, mi.Operand(0)) == b.index-firstLane(c.f, mi.Operand(1)) {
		return true
	}
	return c.whole && c.isWholeCopy(mi) && c.origin(a) == c.origin(b)
}

// origin follows a value back through copies of whole registers.
func (c *coalescer) origin(l lane) lane {
	for {
		mi := c.x.Instr(l.value)
		if mi == nil || !c.isWholeCopy(mi) || !mi.Reg(1).IsVirtual() {
			return l
		}
		from := lane{reg: mi.Reg(1), index: l.index}
		var ok bool
		if from.value, ok = c.interval(from.reg)[from.index].ValueAt(live.Before(mi)); !ok {
			return l
		}
		l = from
	}
}

// clobbers reports whether writing lane a destroys a value that lane b still needs. It lists the writes that only
// repeat what b holds.
func (c *coalescer) clobbers(a, b lane) bool {
	others := c.interval(b.reg)[b.index]
	for _, s := range c.interval(a.reg)[a.index] {
		mi := c.x.Instr(s.Start)
		var ok bool
		if b.value, ok = others.ValueAt(s.Start); mi == nil || !ok {
			continue
		}
		if other := c.x.Instr(b.value); other != nil && other.Op == op.IMPLICIT_DEF && other.Block() == mi.Block() {
			continue
		}
		a.value = s.Value
		if mi.Op != op.IMPLICIT_DEF && !c.repeatsLane(mi, a, b) {
			return true
		}
		c.repeats = append(c.repeats, mi)
	}
	return false
}

// join makes inner the lanes of outer from offset on.
func (c *coalescer) join(outer, inner mir.Reg, offset int, class *target.RegClass) bool {
	c.repeats = c.repeats[:0]
	n, total := live.NumLanes(c.f, inner), live.NumLanes(c.f, outer)
	for i := range n {
		a, b := lane{reg: outer, index: offset + i}, lane{reg: inner, index: i}
		if c.clobbers(a, b) || c.clobbers(b, a) {
			return false
		}
	}
	c.markUnread(outer)
	c.markUnread(inner)
	if n == total && len(c.interval(inner)[0]) > len(c.interval(outer)[0]) {
		c.f.SetHint(outer, c.f.Hint(inner))
	}
	c.merge(outer, inner, offset, class)
	return true
}

// merge rewrites the operands for a join, and erases the writes that are needless then.
func (c *coalescer) merge(outer, inner mir.Reg, offset int, class *target.RegClass) {
	total := live.NumLanes(c.f, outer)
	part := lanesAsPart(c.f, offset, live.NumLanes(c.f, inner), total)
	c.f.SetClass(outer, class)
	for o := range c.f.Mentions(inner) {
		if o.Sub == 0 {
			o.Sub = part
		} else {
			o.Sub = lanesAsPart(c.f, offset+firstLane(c.f, o), laneCount(c.f, o), total)
		}
		o.SetReg(outer)
	}
	c.forget(outer, part)
	var needless []*mir.Instr
	for o := range c.f.Mentions(outer) {
		if !o.IsDef() {
			break
		}
		mi, repeated := o.Parent(), 0
		for _, other := range c.repeats {
			if other == mi {
				repeated++
			}
		}
		if mi.Op == op.COPY && mi.Reg(1) == outer && mi.Operand(1).Sub == o.Sub ||
			repeated > 0 && (repeated == laneCount(c.f, o) || mi.Op == op.IMPLICIT_DEF) {
			needless = append(needless, mi)
		}
	}
	for _, mi := range needless {
		c.erase(mi)
	}
	for _, mi := range needless {
		if mi.Op == op.COPY && mi.Reg(1) != outer {
			c.eraseIfDead(mi.Reg(1))
		}
	}
}

// markUnread notes the lanes that r's readers find empty, so that they keep nothing alive once r shares a register.
func (c *coalescer) markUnread(r mir.Reg) {
	iv := c.interval(r)
	if len(iv) == 1 {
		return
	}
	for o := range c.f.Mentions(r) {
		if _, tied := o.TiedTo(); o.IsUse() && !tied && o.Parent().Op != op.COPY {
			o.SetUnread(iv.MissingAt(live.Before(o.Parent()), live.Lanes(c.f, o.Sub, len(iv))) >> firstLane(c.f, o))
		}
	}
}

// joinReserved lets the readers of a copy of a reserved register read that, if it does not change meanwhile.
func (c *coalescer) joinReserved(mi *mir.Instr) bool {
	r, phys := mi.Reg(0), mi.Reg(1)
	if !c.reserved.Touches(phys) || !c.f.HasOneDef(r) || mi.Operand(0).Sub != 0 || !c.m.InClass(c.f.Class(r), phys) {
		return false
	}
	for _, lane := range c.interval(r) {
		for _, s := range lane {
			for p := s.Start + live.Step; p < s.End; p += live.Step {
				other := c.x.Instr(p)
				if other != nil && other.Block() != nil && other.Writes(phys) && live.At(other) < s.End {
					return false
				}
			}
		}
	}
	c.erase(mi)
	for o := range c.f.Mentions(r) {
		o.SetReg(c.m.PartOf(phys, o.Sub))
		o.Sub = 0
	}
	return true
}

// writeReserved lets an instruction write the reserved register that its result is only copied to.
func (c *coalescer) writeReserved(mi *mir.Instr) bool {
	phys, r := mi.Reg(0), mi.Reg(1)
	def := c.f.DefOperand(r)
	if !c.reserved.Touches(phys) || !c.f.HasOneDef(r) || !c.f.HasOneUse(r) || def.Sub != 0 || mi.Operand(1).Sub != 0 ||
		def.Parent().Block() != mi.Block() || !def.Parent().Precedes(mi) || !c.m.InClass(c.f.Class(r), phys) {
		return false
	}
	for between := def.Parent().Next(); between != mi; between = between.Next() {
		if between.Reads(phys) || between.Writes(phys) {
			return false
		}
	}
	c.erase(mi)
	def.SetReg(phys)
	return true
}

func (c *coalescer) rematerialize(mi *mir.Instr) bool {
	dst, src := mi.Operand(0), mi.Operand(1)
	if c.f.HasOneDef(src.Reg()) && !c.costs.IsCheap(c.f.Def(src.Reg())) {
		return false
	}
	from := c.interval(src.Reg())
	value, ok := from[firstLane(c.f, src)].ValueAt(live.Before(mi))
	def := c.x.Instr(value)
	if !ok || def == nil || !c.costs.IsCheap(def) || def.Operand(0).Sub != src.Sub {
		return false
	}
	// The instruction must be all that the source holds, and all that the destination will.
	if from.LanesAt(live.Before(def)) != 0 ||
		from.LanesAt(live.Before(mi))&^live.Lanes(c.f, src.Sub, len(from)) != 0 && src.Sub != 0 {
		return false
	}
	class := def.Desc.Operands[0].Class
	switch {
	case dst.Reg().IsPhysical():
		if !c.m.InClass(c.m.SubRegClass(c.f.Class(src.Reg()), src.Sub), dst.Reg()) {
			return false
		}
	case dst.Sub != 0:
		if src.Sub != 0 || c.interval(dst.Reg()).LanesAt(live.Before(mi)) != 0 {
			return false
		}
	case class != nil && !c.f.Constrain(dst.Reg(), class):
		return false
	}
	clone := c.f.Clone(def)
	mi.Block().Insert(clone, mi)
	clone.Operand(0).Set(defPart(dst.Reg(), dst.Sub))
	c.x.Replace(mi, clone)
	clone.Vacated, mi.Vacated = mi.Vacated, -1 // the copy's place is not left empty
	c.erase(mi)
	c.eraseIfDead(src.Reg())
	return true
}
