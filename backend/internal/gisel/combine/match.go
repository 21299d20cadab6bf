package combine

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

var out = legalize.Out

func pick[T any](condition bool, a, b T) T { return legalize.Pick(condition, a, b) }

// By gives the instruction that defines r if it has one of the opcodes, or else nil.
func (c *Combiner) By(r mir.Reg, codes ...op.Code) *mir.Instr {
	if def := c.F.Def(r); def != nil && slices.Contains(codes, def.Op) {
		return def
	}
	return nil
}

// OnlyBy is By for a register that has one use.
func (c *Combiner) OnlyBy(r mir.Reg, codes ...op.Code) *mir.Instr {
	if def := c.By(r, codes...); def != nil && c.F.HasOneUse(r) {
		return def
	}
	return nil
}

// Under gives the first input of the instruction that defines r, if it has the opcode; otherwise zero.
func (c *Combiner) Under(r mir.Reg, code op.Code) mir.Reg {
	if def := c.F.DefBy(code, r); def != nil {
		return def.Reg(1)
	}
	return 0
}

// EitherOrder lists the inputs of a commutative instruction both ways round.
func EitherOrder(mi *mir.Instr) [2][2]mir.Reg {
	return [2][2]mir.Reg{{mi.Reg(1), mi.Reg(2)}, {mi.Reg(2), mi.Reg(1)}}
}

func inputs(mi *mir.Instr) []mir.Reg { return mi.Regs(mi.NumDefs(), mi.Len()) }

// Direct gives the value of r if a G_CONSTANT defines it.
func (c *Combiner) Direct(r mir.Reg) (apint.Int, bool) {
	if def := c.F.DefBy(op.G_CONSTANT, r); def != nil {
		return mir.IntOf(def.Operand(1)), true
	}
	return apint.Int{}, false
}

// Scalar gives the value of r if it is a constant, perhaps copied or resized.
func (c *Combiner) Scalar(r mir.Reg) (apint.Int, bool) { return c.F.IntThrough(r, 0) }

// lanes gives the values of a constant scalar or of a vector built from such; otherwise nil.
func (c *Combiner) lanes(r mir.Reg) []apint.Int {
	if !c.F.Type(r).IsVector() {
		if v, ok := c.Scalar(r); ok {
			return []apint.Int{v}
		}
		return nil
	}
	def := c.By(c.F.Source(r), op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC)
	if def == nil {
		return nil
	}
	var values []apint.Int
	for i := 1; i < def.Len(); i++ {
		v, ok := c.Scalar(def.Reg(i))
		if !ok {
			return nil
		}
		values = append(values, v.ZExt(def.Type(0).ElemBits()))
	}
	return values
}

// Uniform gives the value of a constant scalar, or of a vector that has it in every lane.
func (c *Combiner) Uniform(r mir.Reg) (apint.Int, bool) {
	if !c.F.Type(r).IsVector() {
		return c.Scalar(r)
	}
	values := c.lanes(r)
	if values == nil || slices.ContainsFunc(values, func(v apint.Int) bool { return !v.Eq(values[0]) }) {
		return apint.Int{}, false
	}
	return values[0], true
}

func (c *Combiner) isConstant(r mir.Reg) bool {
	_, ok := c.Uniform(r)
	return ok
}

// equals reports whether r is the constant n, in every lane.
func (c *Combiner) equals(r mir.Reg, n int64) bool {
	v, ok := c.Uniform(r)
	return ok && v.SignBits() > v.Bits()-64 && v.Int64() == n
}

// amount gives a uniform constant that is below the limit, as a shift's is; otherwise -1.
func (c *Combiner) amount(r mir.Reg, limit int) int {
	if v, ok := c.Uniform(r); ok && v.Limited(limit) < limit {
		return v.Limited(limit)
	}
	return -1
}

// UniformFloat gives the G_FCONSTANT that r, or each of its defined lanes, is a copy of; otherwise nil.
func (c *Combiner) UniformFloat(r mir.Reg) (found *mir.Instr) {
	def := c.F.SourceDef(r)
	switch {
	case def == nil || def.Op == op.G_FCONSTANT:
		return def
	case def.Op != op.G_BUILD_VECTOR && def.Op != op.G_BUILD_VECTOR_TRUNC && def.Op != op.G_CONCAT_VECTORS:
		return nil
	}
	for i := 1; i < def.Len(); i++ {
		if c.isUndef(def.Reg(i)) {
			continue
		}
		lane := c.UniformFloat(cmp.Or(c.Under(def.Reg(i), op.G_ANYEXT), def.Reg(i)))
		if lane == nil || found != nil && !found.Operand(1).Equal(lane.Operand(1)) {
			return nil
		}
		found = pick(found == nil, lane, found)
	}
	return found
}

// IsFloat reports whether def is a G_FCONSTANT of exactly v, sign included.
func IsFloat(def *mir.Instr, v float64) bool {
	return def != nil && def.Op == op.G_FCONSTANT && uint64(def.Imm(1)) == def.Operand(1).Format().Encode(v)
}

func (c *Combiner) isUndef(r mir.Reg) bool { return c.F.SourceBy(op.G_IMPLICIT_DEF, r) != nil }

// sameValue reports whether two registers are one value, or come from equal instructions that must agree.
func (c *Combiner) sameValue(x, y mir.Reg) bool {
	x, y = c.F.Source(x), c.F.Source(y)
	a, b := c.F.Def(x), c.F.Def(y)
	if a == nil || b == nil || a == b {
		return a != nil && x == y
	}
	if a.Op != b.Op || a.Len() != b.Len() || c.F.Type(x) != c.F.Type(y) || a.Is(target.SideEffects|target.MayStore) ||
		a.Is(target.MayLoad) && (!isInvariant(a) || !isInvariant(b) || a.Mem[0].Type.Bits() != b.Mem[0].Type.Bits()) {
		return false
	}
	for i := a.NumDefs(); i < a.Len(); i++ {
		if !a.Operand(i).Equal(b.Operand(i)) || a.Reg(i).IsPhysical() {
			return false
		}
	}
	return c.F.ResultIndex(x) == c.F.ResultIndex(y)
}

func isInvariant(load *mir.Instr) bool {
	return len(load.Mem) == 1 && load.Mem[0].IsUnordered() && load.Mem[0].Is(mir.MemInvariant) &&
		load.Mem[0].Is(mir.MemDereferenceable)
}

// Allowed reports whether a rule may make such an instruction: it is legal, or the legalizer is still to come.
func (c *Combiner) Allowed(code op.Code, types ...mir.Type) bool {
	return c.BeforeLegalizer || c.IsLegal(code, types...)
}

func (c *Combiner) constantAllowed(t mir.Type) bool {
	return c.Allowed(op.G_CONSTANT, t.Elem()) && (!t.IsVector() || c.Allowed(op.G_BUILD_VECTOR, t, t.Elem()))
}

// Done erases mi, whose results other instructions now define, and reports that a rule fired.
func (c *Combiner) Done(mi *mir.Instr) bool {
	mi.Erase()
	return true
}

// Become replaces mi by one instruction on registers.
func (c *Combiner) Become(mi *mir.Instr, code op.Code, srcs ...mir.Reg) bool {
	c.Op(code, out(mi), srcs...)
	return c.Done(mi)
}

// BecomeFlagged is Become with the flags of mi.
func (c *Combiner) BecomeFlagged(mi *mir.Instr, code op.Code, srcs ...mir.Reg) bool {
	c.With(mi.Flags).Op(code, out(mi), srcs...)
	return c.Done(mi)
}

func (c *Combiner) becomeInt(mi *mir.Instr, v int64) bool {
	c.Constant(out(mi), v)
	return c.Done(mi)
}

func (c *Combiner) becomeValue(mi *mir.Instr, v apint.Int) bool {
	c.Int(out(mi), v)
	return c.Done(mi)
}

func (c *Combiner) becomeUndef(mi *mir.Instr) bool { return c.Become(mi, op.G_IMPLICIT_DEF) }

// Rename makes the readers of old read with, through a copy if their classes or banks clash.
func (c *Combiner) Rename(old, with mir.Reg) {
	if c.F.ConstrainLike(with, old) {
		c.F.ReplaceUses(old, with)
	} else {
		c.Copy(mir.Into(old), with)
	}
}

// Forward replaces the result of mi by another register, if that is not zero and can stand for it.
func (c *Combiner) Forward(mi *mir.Instr, with mir.Reg) bool {
	if !c.F.CanReplace(mi.Reg(0), with) || with == mi.Reg(0) {
		return false
	}
	c.Rename(mi.Reg(0), with)
	return c.Done(mi)
}

// Edit changes mi in place: its opcode, and its inputs from the first on. A zero register leaves that input alone.
func (c *Combiner) Edit(mi *mir.Instr, code op.Code, srcs ...mir.Reg) bool {
	c.F.Changing(mi)
	mi.SetOp(code)
	for i, r := range srcs {
		if r != 0 {
			mi.Operand(mi.NumDefs() + i).SetReg(r)
		}
	}
	c.F.Changed(mi)
	return true
}
