package combine

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// An extraction looks through the instruction that made its vector.
func extractOfKnownVector(c *Combiner, mi *mir.Instr) bool {
	source := c.F.SourceDef(mi.Reg(1))
	switch {
	case source == nil:
		return false
	case source.Op == op.G_IMPLICIT_DEF || c.By(mi.Reg(2), op.G_IMPLICIT_DEF) != nil:
		return c.becomeUndef(mi)
	case source.Op == op.G_INSERT_VECTOR_ELT && source.Reg(3) == mi.Reg(2):
		return c.Forward(mi, source.Reg(2))
	}
	lanes := mi.Type(1).Lanes()
	lane := c.amount(mi.Reg(2), lanes)
	if lane < 0 {
		return false
	}
	switch source.Op {
	case op.G_INSERT_VECTOR_ELT:
		other := c.amount(source.Reg(3), lanes)
		return other >= 0 && other != lane && c.Become(mi, mi.Op, source.Reg(1), mi.Reg(2))
	case op.G_BUILD_VECTOR:
		return c.Become(mi, op.COPY, source.Reg(1+lane))
	case op.G_BUILD_VECTOR_TRUNC:
		return c.Become(mi, op.G_TRUNC, source.Reg(1+lane))
	case op.G_SHUFFLE_VECTOR:
		from, each := source.Operand(3).Mask()[lane], source.Type(1).Lanes()
		if from < 0 {
			return c.becomeUndef(mi)
		}
		return each > 1 && c.Allowed(mi.Op, mi.Type(0), source.Type(1), mi.Type(2)) &&
			c.Become(mi, mi.Op, source.Reg(1+from/each), c.Constant(mi.Type(2), int64(from%each)))
	}
	return false
}

// Inserting at an undefined index is undefined; inserting what is there, or an undefined value, changes nothing.
func needlessInsert(c *Combiner, mi *mir.Instr) bool {
	if c.By(mi.Reg(3), op.G_IMPLICIT_DEF) != nil {
		return c.becomeUndef(mi)
	}
	vector, index := c.terms(mi.Reg(2), op.G_EXTRACT_VECTOR_ELT)
	return (vector == mi.Reg(1) && index == mi.Reg(3) ||
		c.By(mi.Reg(2), op.G_IMPLICIT_DEF) != nil && c.wellDefined(mi.Reg(1), true, 0)) &&
		c.Forward(mi, mi.Reg(1))
}

// A chain of insertions at constant indices, from its last one, is a build vector.
func insertsToBuildVector(c *Combiner, mi *mir.Instr) bool {
	if use := c.F.OnlyUse(mi.Reg(0)); use != nil && use.Parent().Op == mi.Op {
		return false
	}
	lanes, base := make([]mir.Reg, mi.Type(0).Lanes()), mi
	for steps := 0; base != nil && base.Op == mi.Op; base = c.F.Def(base.Reg(1)) {
		lane := c.directAmount(base.Reg(3), len(lanes))
		steps++
		if lane < 0 || steps > c.F.NumRegs() {
			return false
		}
		lanes[lane] = pick(lanes[lane] == 0, base.Reg(2), lanes[lane])
	}
	if base == nil || base.Op != op.G_BUILD_VECTOR && base.Op != op.G_IMPLICIT_DEF && slices.Contains(lanes, 0) {
		return false
	}
	var undef mir.Reg
	for i := range lanes {
		switch {
		case lanes[i] != 0:
		case base.Op == op.G_BUILD_VECTOR:
			lanes[i] = base.Reg(1 + i)
		case undef == 0:
			undef = c.Undef(mi.Type(2))
			fallthrough
		default:
			lanes[i] = undef
		}
	}
	return c.Become(mi, op.G_BUILD_VECTOR, lanes...)
}

// A build vector whose every lane is extracted again, and that serves nothing else, goes away.
func extractAllLanes(c *Combiner, mi *mir.Instr) bool {
	for use := range c.F.Uses(mi.Reg(0)) {
		if user := use.Parent(); user.Op != op.G_EXTRACT_VECTOR_ELT || c.directAmount(user.Reg(2), mi.Len()-1) < 0 {
			return false
		}
	}
	users, seen := c.F.Users(mi.Reg(0)), make([]bool, mi.Len()-1)
	for _, user := range users {
		seen[c.directAmount(user.Reg(2), len(seen))] = true
	}
	if slices.Contains(seen, false) {
		return false
	}
	for _, user := range users {
		c.Rename(user.Reg(0), mi.Reg(1+c.directAmount(user.Reg(2), len(seen))))
		user.Erase()
	}
	return c.Done(mi)
}

// A concatenation of build vectors and undefined ones is one build vector.
func flattenConcat(c *Combiner, mi *mir.Instr) bool {
	t, defined := mi.Type(0), false
	for _, r := range inputs(mi) {
		if c.OnlyBy(r, op.G_BUILD_VECTOR, op.G_IMPLICIT_DEF) == nil {
			return false
		}
		defined = defined || !c.isUndef(r)
	}
	if !c.Allowed(op.G_BUILD_VECTOR, t, t.Elem()) {
		return false
	}
	if !defined {
		return c.becomeUndef(mi)
	}
	var lanes []mir.Reg
	var undef mir.Reg
	for _, r := range inputs(mi) {
		if piece := c.By(r, op.G_BUILD_VECTOR); piece != nil {
			lanes = append(lanes, inputs(piece)...)
			continue
		}
		if undef == 0 {
			undef = c.Undef(t.Elem())
		}
		lanes = append(lanes, slices.Repeat([]mir.Reg{undef}, mi.Type(1).Lanes())...)
	}
	return c.Become(mi, op.G_BUILD_VECTOR, lanes...)
}

// ShuffleToBuildVector picks the lanes of a shuffle one by one.
func ShuffleToBuildVector(c *Combiner, mi *mir.Instr) bool {
	elem, sources := mi.Type(0).Elem(), []mir.Reg{mi.Reg(1), mi.Reg(2)}
	if mi.Type(1).IsVector() {
		sources = append(c.Unmerge(elem, mi.Reg(1)), c.Unmerge(elem, mi.Reg(2))...)
	}
	var lanes []mir.Reg
	for _, from := range mi.Operand(3).Mask() {
		if from < 0 {
			lanes = append(lanes, c.Undef(elem))
		} else {
			lanes = append(lanes, sources[from])
		}
	}
	return c.Become(mi, pick(len(lanes) == 1, op.COPY, op.G_BUILD_VECTOR), lanes...)
}
