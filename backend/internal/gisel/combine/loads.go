package combine

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// maxLoadDistance is how many instructions a load may move past.
const maxLoadDistance = 20

func (c *Combiner) loadAllowed(code op.Code, t, pointer mir.Type, mem *mir.MemOperand) bool {
	q := legalize.Query{Op: code, Types: [3]mir.Type{t, pointer}}
	q.Mem = legalize.Access{Type: mem.Type, AlignBits: 8 * mem.Align(), Atomic: mem.IsAtomic()}
	return c.BeforeLegalizer || c.Legality.Decide(&q).Action == legalize.Legal
}

func (c *Combiner) loadIsFast(mem *mir.MemOperand) bool {
	allowed, fast := c.Legality.Misaligned(mem.Type.Bits(), mem.AddrSpace, mem.Align())
	return mem.Align() >= mem.Type.Bytes() || allowed && fast
}

func isPlain(mem *mir.MemOperand) bool { return !mem.IsAtomic() && !mem.Is(mir.MemVolatile) }

// reaches reports whether a load may move down to a later instruction of its block.
func reaches(load, later *mir.Instr) bool {
	for range maxLoadDistance + 1 {
		if load == later {
			return true
		}
		if load == nil || load.Is(target.MayStore|target.Call|target.SideEffects) {
			return false
		}
		load = load.Next()
	}
	return false
}

func loadFor(extension op.Code) op.Code {
	return pick(extension == op.G_ANYEXT, op.G_LOAD, pick(extension == op.G_SEXT, op.G_SEXTLOAD, op.G_ZEXTLOAD))
}

// betterExtension prefers defined bits, then at one width a sign, then the wider type.
func betterExtension(candidate, best *mir.Instr) bool {
	switch {
	case (candidate.Op == op.G_ANYEXT) != (best.Op == op.G_ANYEXT):
		return best.Op == op.G_ANYEXT
	case candidate.Type(0) == best.Type(0):
		return candidate.Op == op.G_SEXT && best.Op == op.G_ZEXT
	}
	return candidate.Type(0).Bits() > best.Type(0).Bits()
}

// A load takes over the best extension of its result; the other readers get a truncation.
func extendingLoad(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	if !t.IsScalar() || t.Bits() < 8 || !legalize.IsPow2(t.Bits()) || len(mi.Mem) == 0 || mi.Mem[0].IsAtomic() {
		return false
	}
	var best *mir.Instr
	for use := range c.F.Uses(mi.Reg(0)) {
		ext := use.Parent()
		if slices.Contains(extensions, ext.Op) && (mi.Op == op.G_LOAD || mi.Op == loadFor(ext.Op)) &&
			c.loadAllowed(loadFor(ext.Op), ext.Type(0), mi.Type(1), mi.Mem[0]) &&
			(best == nil || betterExtension(ext, best)) {
			best = ext
		}
	}
	if best == nil {
		return false
	}
	wide := best.Reg(0)
	wideType := best.Type(0)
	truncated := map[*mir.Block]mir.Reg{}
	c.F.Changing(mi)
	mi.SetOp(loadFor(best.Op))
	for _, use := range slices.Collect(c.F.Uses(mi.Reg(0))) {
		user, with := use.Parent(), wide
		switch alike := user.Op == best.Op || user.Op == op.G_ANYEXT; {
		case alike && user.Type(0) == wideType:
			if user != best {
				c.Rename(user.Reg(0), wide)
			}
			user.Erase()
			continue
		case !alike || user.Type(0).Bits() < wideType.Bits():
			block := user.Block()
			if user.Op.IsPhi() {
				block = user.Operand(use.Index() + 1).Block()
			}
			if truncated[block] == 0 {
				c.Block, c.Before = block, pick(block == mi.Block(), mi.Next(), block.FirstNonPhi())
				truncated[block] = c.Op(op.G_TRUNC, c.Fresh(t), wide)
			}
			with = truncated[block]
		}
		c.F.Changing(user)
		use.SetReg(with)
		c.F.Changed(user)
	}
	mi.Operand(0).SetReg(wide)
	c.F.Changed(mi)
	return true
}

// narrowLoad replaces mi, which keeps the low bits of a load, by an extending load of just those.
func (c *Combiner) narrowLoad(mi, load *mir.Instr, code op.Code, bits int) bool {
	mem := load.Mem[0]
	if bits < 8 || !legalize.IsPow2(bits) || bits >= mi.Type(0).Bits() || !isPlain(mem) && mem.Type.Bits() != bits {
		return false
	}
	if mem = legalize.Retyped(mem, mir.Scalar(bits)); !c.loadAllowed(code, mi.Type(0), load.Type(1), mem) {
		return false
	}
	c.SetBefore(load)
	c.Load(code, out(mi), load.Reg(1), mem)
	load.Erase()
	return c.Done(mi)
}

func maskedLoad(c *Combiner, mi *mir.Instr) bool {
	load := c.OnlyBy(mi.Reg(1), op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD)
	if load == nil {
		return false
	}
	mask, ok := c.Scalar(mi.Reg(2))
	return ok && mask.IsMask() && mask.Len() <= load.Mem[0].Type.Bits() &&
		c.narrowLoad(mi, load, op.G_ZEXTLOAD, mask.Len())
}

func signExtendedLoad(c *Combiner, mi *mir.Instr) bool {
	load := c.OnlyBy(mi.Reg(1), op.G_LOAD)
	return load != nil && mi.Type(0).IsScalar() &&
		c.narrowLoad(mi, load, op.G_SEXTLOAD, min(int(mi.Imm(2)), load.Mem[0].Type.Bits()))
}

// A vector that is loaded for one lane's sake is loaded as that lane.
func loadOneLane(c *Combiner, mi *mir.Instr) bool {
	load, t := c.OnlyBy(mi.Reg(1), op.G_LOAD), mi.Type(0)
	if load == nil || !isPlain(load.Mem[0]) || load.Mem[0].Type.Bits() != mi.Type(1).Bits() || t.Bits()%8 != 0 ||
		!reaches(load, mi) {
		return false
	}
	mem := &mir.MemOperand{
		Place: mir.Place{AddrSpace: load.Mem[0].AddrSpace}, Flags: mir.MemLoad, Type: t,
		BaseAlign: mir.CommonAlign(load.Mem[0].Align(), int64(t.Bytes())),
	}
	if !c.loadAllowed(op.G_LOAD, t, load.Type(1), mem) || !c.loadIsFast(mem) {
		return false
	}
	c.Load(op.G_LOAD, out(mi), c.LaneAddress(load.Reg(1), mi.Type(1), mi.Reg(2)), mem)
	load.Erase()
	return c.Done(mi)
}

// Neighbouring byte loads that are shifted into place and joined by ors are one wide load.
func joinLoads(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	if !t.IsScalar() || t.Bits() < 16 || t.Bits()%8 != 0 {
		return false
	}
	var leaves []mir.Reg
	for pending := []*mir.Instr{mi}; len(pending) > 0 && len(leaves) <= t.Bytes(); {
		or := pop(&pending)
		for i := 1; i <= 2; i++ {
			if !c.F.HasOneUse(or.Reg(i)) {
				return false
			}
			if inner := c.By(or.Reg(i), op.G_OR); inner != nil {
				pending = append(pending, inner)
			} else {
				leaves = append(leaves, or.Reg(i))
			}
		}
	}
	if len(leaves)%2 != 0 || len(leaves) != t.Bytes() {
		return false
	}
	loads := c.bytesOfLoad(leaves)
	if loads == nil {
		return false
	}
	byPlace := func(a, b *mir.Instr) int { return pick(a.Precedes(b), -1, 1) }
	first := slices.MinFunc(loads, byPlace)
	last := slices.MaxFunc(loads, byPlace)
	mem := legalize.Retyped(loads[0].Mem[0], t)
	if !reaches(first, last) || !c.loadAllowed(op.G_LOAD, t, first.Type(1), mem) || !c.loadIsFast(mem) {
		return false
	}
	c.SetBefore(last)
	c.Load(op.G_LOAD, out(mi), loads[0].Reg(1), mem)
	return c.Done(mi)
}

// bytesOfLoad gives the loads behind the leaves, lowest first, if they are the consecutive bytes at one address.
func (c *Combiner) bytesOfLoad(leaves []mir.Reg) []*mir.Instr {
	const bits = 8
	loads := make([]*mir.Instr, len(leaves))
	var base mir.Reg
	var block *mir.Block
	for _, r := range leaves {
		shift := 0
		if x, n := c.terms(r, op.G_SHL); x != 0 {
			r, shift = x, c.directAmount(n, bits*len(leaves))
		}
		load := c.By(r, op.G_ZEXTLOAD)
		if load == nil || shift < 0 || shift%bits != 0 || loads[shift/bits] != nil || !isPlain(load.Mem[0]) ||
			load.Mem[0].Type.Bits() != bits {
			return nil
		}
		address, offset := load.Reg(1), int64(0)
		if p, k := c.terms(address, op.G_PTR_ADD); c.By(k, op.G_CONSTANT) != nil {
			address, offset = p, c.F.Def(k).Imm(1)
		}
		if offset != int64(shift/8) || base != 0 && (base != address || block != load.Block()) {
			return nil
		}
		base = address
		block = load.Block()
		loads[shift/bits] = load
	}
	return loads
}
