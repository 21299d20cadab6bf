package sched

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A mention is an operand of a node, as far as it concerns one unit.
type mention struct {
	node *node
	reg  mir.Reg
	// lanes are those that no node in between writes.
	lanes uint32
	// next is the place of the following mention in its list, or zero.
	next int32
	mentionTraits
}

type mentionTraits struct {
	// marker says that the operand only keeps a wider register live, or is one of inline assembly. It has no latency.
	marker bool
	// dead marks a physical result that nothing reads, and early the first input of the matrix unit.
	dead, early bool
}

// A mentionList has the places of its first and its last mention.
type mentionList struct{ first, last int32 }

// A unit is a virtual register, or a lane of the physical ones. The graph is built from the bottom up, so these are the
// mentions that follow, the latest in the code first.
type unit struct {
	uses, defs mentionList
	// key is the unit's place in unitTable.index.
	key int32
	// lanes is how many a virtual register has.
	lanes int32
}

// unitTable finds the units of registers; it is reused from region to region.
type unitTable struct {
	// The first of units and of mentions is not used, so that zero stands for none.
	units    []unit
	mentions []mention
	// index has the place of a unit, for each physical lane and then for each virtual register.
	index    []int32
	inHalves bool
}

const firstVirtualKey = 2 * isa.NumSlots

func (t *unitTable) reset(f *mir.Function) {
	for i := 1; i < len(t.units); i++ {
		t.index[t.units[i].key] = 0
	}
	t.index = resize(t.index, firstVirtualKey+f.NumRegs())
	t.units, t.mentions = resize(t.units, 1), resize(t.mentions, 1)
	t.inHalves = f.Is(mir.HalvesApart)
}

// at gives the unit with a key, which is good until the next is asked for.
func (t *unitTable) at(key int) *unit {
	if t.index[key] == 0 {
		t.index[key] = int32(len(t.units))
		t.units = append(t.units, unit{key: int32(key)})
	}
	return &t.units[t.index[key]]
}

// add appends a new mention to a list.
func (t *unitTable) add(list *mentionList, n *node, reg mir.Reg, lanes uint32, traits mentionTraits) {
	t.mentions = append(t.mentions, mention{})
	i := len(t.mentions) - 1
	m := &t.mentions[i]
	m.node, m.reg = n, reg
	m.lanes, m.mentionTraits = lanes, traits
	t.attach(list, int32(i))
}

func (t *unitTable) attach(list *mentionList, i int32) {
	if list.first == 0 {
		list.first = i
	} else {
		t.mentions[list.last].next = i
	}
	list.last = i
}

// hide takes lanes from the mentions of a list, and drops those that have none left.
func (t *unitTable) hide(list *mentionList, lanes uint32) {
	i := list.first
	for list.first = 0; i != 0; {
		m := &t.mentions[i]
		next := m.next
		m.lanes, m.next = m.lanes&^lanes, 0
		if m.lanes != 0 {
			t.attach(list, i)
		}
		i = next
	}
}

// virtualUnit gives the unit of a virtual register, and the lanes that an operand names.
func (g *graph) virtualUnit(o *mir.Operand) (*unit, uint32) {
	u := g.units.at(firstVirtualKey + o.Reg().Index())
	if u.lanes == 0 {
		u.lanes = int32(live.NumLanes(g.Function, o.Reg()))
	}
	return u, live.Lanes(g.Function, o.Sub, int(u.lanes))
}

// physicalKeys gives the keys of a physical register's units; a constant has none.
func (g *graph) physicalKeys(r mir.Reg) (first, end int) {
	first, n := isa.Slots(r)
	switch {
	case !isa.IsVector(r) && g.M.Constant(r):
		return 0, 0
	case g.units.inHalves:
		first, n = 2*first+int(count(isa.IsHighHalf(r))), isa.Bits(r)/16
	}
	return first, first + n
}

// readBehind gives the exit the registers that are read behind a region.
func (g *graph) readBehind(r region) {
	if r.end != nil {
		for i := range r.end.Len() {
			if o := r.end.Operand(i); o.IsUse() {
				g.use(o, mentionTraits{})
			}
		}
		if r.end.Is(target.Barrier) {
			return
		}
	}
	for _, succ := range r.block.Succs {
		for _, in := range succ.LiveIns {
			o := mir.Use(in.Reg)
			g.use(&o, mentionTraits{})
		}
	}
}

// registers makes the edges from the source, n, that go through registers.
func (g *graph) registers(n *node) {
	writesVirtual := false
	for _, mi := range slices.Backward(n.instrs) {
		operands := mi.Operands()
		for i := range operands {
			if o := &operands[i]; o.IsDef() {
				g.def(mi, i)
				writesVirtual = writesVirtual || o.Reg().IsVirtual()
			}
		}
		for i := range operands {
			// No region writes exec, so reading it orders nothing.
			if o := &operands[i]; o.IsUse() && o.Reg() != isa.EXEC && (!o.Is(mir.Undef) || o.Reg().IsPhysical()) {
				g.use(o, mentionTraits{marker: isMarker(mi, i), early: i == 1 && n.passes > 0})
			}
		}
	}
	// What is read behind the region should be there when it ends.
	latency := n.latency
	if len(n.instrs) > 1 {
		latency = 4
	}
	isRead := func(e edge) bool { return e.kind <= physical }
	if latency > 1 && (writesVirtual || n.is(target.MayLoad)) && !slices.ContainsFunc(g.succs[g.firstEdge:], isRead) {
		g.precede(g.exit, artificial, latency-1, 0)
	}
}

func isMarker(mi *mir.Instr, i int) bool {
	return mi.Op == op.INLINEASM || mi.Operand(i).Is(mir.Implicit) && i >= mi.Desc.NumListed()
}

func (g *graph) use(o *mir.Operand, traits mentionTraits) {
	r := o.Reg()
	if r.IsVirtual() {
		u, lanes := g.virtualUnit(o)
		g.read(u, r, lanes, traits)
		return
	}
	for key, end := g.physicalKeys(r); key < end; key++ {
		g.read(g.units.at(key), r, 1, traits)
	}
}

func (g *graph) read(u *unit, r mir.Reg, lanes uint32, traits mentionTraits) {
	t := &g.units
	for i := u.defs.first; i != 0; i = t.mentions[i].next {
		if later := &t.mentions[i]; later.lanes&lanes != 0 {
			g.precede(later.node, reuse, 0, later.reg)
		}
	}
	t.add(&u.uses, g.source, r, lanes, traits)
}

func (g *graph) def(mi *mir.Instr, index int) {
	o := mi.Operand(index)
	if o.Reg().IsVirtual() {
		u, lanes := g.virtualUnit(o)
		g.write(u, mi, index, lanes)
		return
	}
	for key, end := g.physicalKeys(o.Reg()); key < end; key++ {
		g.write(g.units.at(key), mi, index, 1)
	}
}

func (g *graph) write(u *unit, mi *mir.Instr, index int, lanes uint32) {
	t, o := &g.units, mi.Operand(index)
	kind, dead := data, false
	if o.Reg().IsPhysical() {
		kind, dead = physical, o.Is(mir.Dead)
	}
	// Results that nothing reads may pass one another. Only the first of a list can be another.
	for i := u.defs.first; i != 0 && (!dead || !t.mentions[i].dead); i = t.mentions[i].next {
		if later := &t.mentions[i]; later.lanes&lanes != 0 {
			g.precede(later.node, reuse, 1, later.reg)
		}
	}
	for i := u.uses.first; i != 0; i = t.mentions[i].next {
		if use := &t.mentions[i]; use.lanes&lanes != 0 {
			g.precede(use.node, kind, g.latency(mi, index, use), use.reg)
		}
	}
	t.hide(&u.uses, lanes)
	if !dead && u.defs.first != 0 {
		t.hide(&u.defs, lanes)
	}
	t.add(&u.defs, g.source, o.Reg(), lanes, mentionTraits{dead: dead})
}

// latency is the time from an instruction of the source, whose operand index is a result, to a use of that.
func (g *graph) latency(mi *mir.Instr, index int, use *mention) int32 {
	// The matrix unit wants its first input sooner than others do.
	const headStart = 4
	def := g.source
	switch {
	case len(def.instrs) > 1:
		return int32(max(g.Latency(mi)-(len(def.instrs)-1-slices.Index(def.instrs, mi)), 0))
	case len(use.node.instrs) > 1:
		reader := slices.IndexFunc(use.node.instrs, func(other *mir.Instr) bool { return other.Reads(use.reg) })
		return int32(max(def.timing.Latency()-reader, 0))
	case use.reg.IsPhysical() && (use.marker || isMarker(mi, index)):
		return 0
	case g.inOrder || mi.Op == op.INLINEASM:
		return def.latency
	}
	return int32(def.timing.Result(mi, index)) + headStart*count(use.early)
}
