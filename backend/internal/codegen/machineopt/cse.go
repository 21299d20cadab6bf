package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type cse struct {
	bindings
	dominators *flow.Dominators
	// seen lists the instructions so far. newest gives the place of the last with a hash, and an instruction's Mark
	// that of the one before it, both plus one.
	seen   []*mir.Instr
	newest hashed.Table[struct{}, int32]
	// first has, for anticipate, the instruction that others with its hash are compared with.
	first hashed.Table[struct{}, *mir.Instr]
	// ahead counts, by number, the blocks that a block dominates directly and whose own are not all done, and one for
	// itself until it is done. At zero, its instructions can serve no other.
	ahead []int32
}

// EliminateCommon lets the readers of an instruction read an equal one that dominates it.
func EliminateCommon(f *mir.Function, rules Rules) {
	c := mir.Kept[cse](f)
	*c = cse{bindings: bindings{f: f, rules: rules}, seen: c.seen[:0], newest: c.newest, first: c.first}
	c.newest.Reset(f.NumInstrs() / 2)
	if len(f.Blocks) > 1 {
		graph, _ := f.Graph()
		c.dominators = graph.Dominators()
		c.anticipate()
	}
	order := f.ReversePostOrder()
	c.ahead = mir.Scratch[int32](f, f.BlockLimit())
	for i, b := range order {
		c.ahead[b.Number]++
		if i > 0 {
			c.ahead[c.dominators.Parent[b.Number]]++
		}
	}
	for _, b := range order {
		for mi := range b.Instrs() {
			if mi.Op != op.COPY && mi.Op != op.IMPLICIT_DEF && mi.NumDefs() > 0 && isMovable(mi, rules) {
				c.visit(mi)
			}
		}
		c.finish(b.Number)
	}
}

func (c *cse) finish(block int) {
	c.ahead[block]--
	if c.ahead[block] == 0 && block != c.f.Blocks[0].Number {
		c.finish(c.dominators.Parent[block])
	}
}

func isVirtualDef(o *mir.Operand) bool { return o.IsDef() && o.Reg().IsVirtual() }

func hash(mi *mir.Instr) hashed.Sum {
	h := hashed.Sum(0).Add(uint64(mi.Op))
	operands := mi.Operands()
	for i := range operands {
		if o := &operands[i]; !isVirtualDef(o) {
			h = h.Add(uint64(o.Reg()) ^ uint64(o.Imm())<<7 ^ uint64(o.Sub)<<32)
		}
	}
	return h
}

func computesSame(mi, other *mir.Instr) bool {
	same := other.Op == mi.Op && other.Len() == mi.Len()
	for i := 0; same && i < mi.Len(); i++ {
		same = isVirtualDef(mi.Operand(i)) && isVirtualDef(other.Operand(i)) || mi.Operand(i).Equal(other.Operand(i))
	}
	return same
}

// find looks for an equal instruction among those that start at link.
func (c *cse) find(mi *mir.Instr, link *int32) *mir.Instr {
	for *link != 0 {
		other := c.seen[*link-1]
		switch b := other.Block(); {
		case b != nil && c.ahead[b.Number] == 0:
			*link = other.Mark
		case computesSame(mi, other) && (b == mi.Block() || c.dominators.Dominates(b.Number, mi.Block().Number)):
			return other
		default:
			link = &other.Mark
		}
	}
	return nil
}

func (c *cse) visit(mi *mir.Instr) {
	newest := c.newest.At(hash(mi), struct{}{})
	other := c.find(mi, newest)
	if other == nil && c.bypassCopies(mi) {
		newest = c.newest.At(hash(mi), struct{}{})
		other = c.find(mi, newest)
	}
	if other == nil && mi.Is(target.Commutable) && c.rules.Commute(mi) {
		twins := c.newest.Get(hash(mi), struct{}{})
		if other = c.find(mi, &twins); other == nil {
			c.rules.Commute(mi)
		}
		newest = c.newest.At(hash(mi), struct{}{})
	}
	if other == nil || !c.mayReuse(other, mi) {
		c.seen, mi.Mark = append(c.seen, mi), *newest
		*newest = int32(len(c.seen))
		return
	}
	mi.Erase()
	other.Flags &= mi.Flags
	for i := range mi.Len() {
		if o := mi.Operand(i); o.IsDef() {
			other.Operand(i).Flags &^= mir.Dead &^ o.Flags
			if o.Reg().IsVirtual() {
				c.f.ReplaceReg(o.Reg(), other.Reg(i))
			}
		}
	}
}

func (c *cse) bypassCopies(mi *mir.Instr) (changed bool) {
	for i := mi.NumDefs(); i < mi.Len(); i++ {
		r := mi.Reg(i)
		def := c.f.DefBy(op.COPY, r)
		if def == nil || !def.Reg(1).IsVirtual() || def.Operand(1).Sub != 0 ||
			!c.f.Constrain(def.Reg(1), c.f.Class(r)) {
			continue
		}
		mi.Operand(i).SetReg(def.Reg(1))
		changed = true
		if !c.f.HasUses(r) {
			def.Erase()
		}
	}
	return changed
}

func (c *cse) mayReuse(other, mi *mir.Instr) bool {
	if mi.Is(target.Convergent) && other.Block() != mi.Block() ||
		c.isBound(mi) && !physicalsReach(other, mi) || c.losesLanes(mi, other.Block()) {
		return false
	}
	for i := range mi.NumDefs() {
		if r := mi.Reg(i); r.IsVirtual() && (!c.pays(other, mi, i) || !c.f.Constrain(other.Reg(i), c.f.Class(r))) {
			return false
		}
	}
	return true
}

// losesLanes reports whether mi gives a lane mask, and comes after a divergent loop around the block from. There, each
// round would clear the bits of the lanes that have left.
func (c *cse) losesLanes(mi *mir.Instr, from *mir.Block) bool {
	to := mi.Block()
	if from == to {
		return false
	}
	byLane, givesScalar := false, false
	for i := range mi.Len() {
		o := mi.Operand(i)
		byLane = byLane || o.IsUse() && c.rules.Ignorable(o)
		givesScalar = givesScalar || isVirtualDef(o) && !c.rules.HasLanes(o.Reg()) && !o.Is(mir.Dead)
	}
	if !byLane || !givesScalar {
		return false
	}
	graph, blocks := c.f.Graph()
	for loop := graph.Cycles().Of(from.Number); loop != nil && !loop.Contains(to.Number); loop = loop.Parent {
		for _, n := range loop.Blocks {
			leaves := slices.ContainsFunc(blocks[n].Succs, func(b *mir.Block) bool { return !loop.Contains(b.Number) })
			if leaves && !c.rules.CanSplitEdges(blocks[n]) {
				return true
			}
		}
	}
	return false
}

// physicalsReach reports whether no physical register of mi has changed in the few instructions since other.
func physicalsReach(other, mi *mir.Instr) bool {
	const lookAhead = 5
	for i := range mi.Len() {
		// Of two equal additions with carry, the second reads the carry that the first wrote.
		if o := mi.Operand(i); o.IsUse() && o.Reg().IsPhysical() && other.Writes(o.Reg()) {
			return false
		}
	}
	between := other.Next()
	for n := 0; between != mi; n++ {
		if between == nil || n == lookAhead {
			return false
		}
		for i := range mi.Len() {
			if r := mi.Reg(i); r.IsPhysical() && between.Writes(r) {
				return false
			}
		}
		between = between.Next()
	}
	return true
}

// pays reports whether reusing result i is worth the longer life of its register.
func (c *cse) pays(other, mi *mir.Instr, i int) bool {
	onlyCopied, sharesUsers := true, true
	for o := range c.f.Uses(mi.Reg(i)) {
		onlyCopied = onlyCopied && o.Parent().Op == op.COPY
		sharesUsers = sharesUsers && o.Parent().Reads(other.Reg(i))
	}
	hasInputs := slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool {
		return o.IsUse() && o.Reg().IsVirtual()
	})
	switch {
	case sharesUsers:
		return true
	case c.rules.IsCheap(mi) && other.Block() != mi.Block() && !slices.Contains(other.Block().Succs, mi.Block()),
		onlyCopied && !hasInputs:
		return false
	}
	feedsPhi := false
	for o := range c.f.Uses(other.Reg(i)) {
		feedsPhi = feedsPhi || o.Parent().Op == op.PHI
		if o.Parent().Block() == mi.Block() {
			return true
		}
	}
	return !feedsPhi
}
