package legalize

import (
	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Helper is a builder with the actions that all targets share.
type Helper struct {
	*mir.Builder
	Target *Target
	Known  *known.Analysis

	query Query // kept here because the rules take its address
}

// NewHelper lets another pass use the actions through its own builder.
func NewHelper(b *mir.Builder, t *Target) Helper {
	return Helper{Builder: b, Target: t, Known: known.New(b.F, t.Known)}
}

// Plain gives a helper at the same place that neither folds nor reuses, as llc's is for some expansions.
func (h *Helper) Plain() *Helper {
	return &Helper{Builder: mir.At(h.Block, h.Before), Target: h.Target, Known: h.Known}
}

func (h *Helper) decide(code op.Code, types ...mir.Type) Step {
	h.query = Query{Op: code}
	copy(h.query.Types[:], types)
	return h.Target.Decide(&h.query)
}

// IsLegal reports whether an opcode with the given types, and no memory operand, needs no change.
func (h *Helper) IsLegal(code op.Code, types ...mir.Type) bool {
	return h.decide(code, types...).Action == Legal
}

func (h *Helper) legalOrCustom(code op.Code, types ...mir.Type) bool {
	action := h.decide(code, types...).Action
	return action == Legal || action == Custom
}

func (h *Helper) unsupported(code op.Code, types ...mir.Type) bool {
	return h.decide(code, types...).Action == Unsupported
}

// Out is the first result of mi, as the place for the value that replaces it.
func Out(mi *mir.Instr) mir.Into { return mir.Into(mi.Reg(0)) }

// Int builds an integer of any width, or a vector that has it in each lane.
func (h *Helper) Int(dst mir.Dst, v apint.Int) mir.Reg { return h.Literal(dst, mir.IntOperand(v)) }

// OpImm builds an operation on x and a constant of x's type.
func (h *Helper) OpImm(code op.Code, dst mir.Dst, x mir.Reg, v int64) mir.Reg {
	return h.Op(code, dst, x, h.Constant(h.F.Type(x), v))
}

// Select builds a G_SELECT.
func (h *Helper) Select(dst mir.Dst, condition, x, y mir.Reg) mir.Reg {
	return h.Op(op.G_SELECT, dst, condition, x, y)
}

// Test compares two values, giving s1 or a vector of it.
func (h *Helper) Test(p mir.Predicate, x, y mir.Reg) mir.Reg {
	return h.Compare(p, h.F.Type(x).WithElem(mir.S1), x, y)
}

// Not flips every bit.
func (h *Helper) Not(dst mir.Dst, x mir.Reg) mir.Reg { return h.OpImm(op.G_XOR, dst, x, -1) }

// ZExtInReg keeps the lowest n bits of x, or of each lane.
func (h *Helper) ZExtInReg(dst mir.Dst, x mir.Reg, n int) mir.Reg {
	t := h.F.Type(x)
	return h.Op(op.G_AND, dst, x, h.Int(t, apint.Low(t.ElemBits(), n)))
}

// SExtInReg builds a G_SEXT_INREG.
func (h *Helper) SExtInReg(dst mir.Dst, x mir.Reg, n int) mir.Reg {
	return h.Value(op.G_SEXT_INREG, dst, mir.Use(x), mir.Imm(n))
}

// Extract builds a G_EXTRACT, or a cast if that would take all of src.
func (h *Helper) Extract(dst mir.Dst, src mir.Reg, offset int) mir.Reg {
	if h.F.DstInfo(dst).Type.Bits() == h.F.Type(src).Bits() {
		return h.Cast(dst, src)
	}
	return h.Emit(op.G_EXTRACT, []mir.Dst{dst}, []mir.Operand{mir.Use(src), mir.Imm(offset)}).Reg(0)
}

// Insert builds a G_INSERT, or a cast if that would replace all of whole.
func (h *Helper) Insert(dst mir.Dst, whole, part mir.Reg, offset int) mir.Reg {
	if h.F.Type(whole).Bits() == h.F.Type(part).Bits() {
		return h.Cast(dst, part)
	}
	return h.Value(op.G_INSERT, dst, mir.Use(whole), mir.Use(part), mir.Imm(offset))
}

// Fresh asks for a register of type t that no existing instruction can stand in for, except through a copy.
func (h *Helper) Fresh(t mir.Type) mir.Into { return mir.Into(h.F.NewReg(t)) }

// Offset adds a constant to a pointer, if it is not zero.
func (h *Helper) Offset(pointer mir.Reg, offset int) mir.Reg {
	if offset == 0 {
		return pointer
	}
	t := h.F.Type(pointer)
	return h.With(h.WithinObject(t)).
		Op(op.G_PTR_ADD, h.Fresh(t), pointer, h.Constant(mir.Scalar(t.Bits()), int64(offset)))
}

// AsScalar reinterprets a pointer or a vector as an integer. It gives zero for a pointer that has no such value.
func (h *Helper) AsScalar(r mir.Reg) mir.Reg {
	t := h.F.Type(r)
	switch {
	case t.IsScalar():
		return r
	case t.IsPointer() && h.nonIntegral(t):
		return 0
	case t.IsVector() && t.HasPointers():
		r = h.Op(op.G_PTRTOINT, t.WithElem(mir.Scalar(t.ElemBits())), r)
	}
	return h.Cast(mir.Scalar(t.Bits()), r)
}

func (h *Helper) nonIntegral(t mir.Type) bool {
	return t.HasPointers() && h.F.Module.Layout.NonIntegral(t.AddrSpace())
}

// ConvertSrc passes input i of mi through a conversion to type t.
func (h *Helper) ConvertSrc(mi *mir.Instr, i int, code op.Code, t mir.Type) {
	mi.Operand(i).SetReg(h.Op(code, t, mi.Reg(i)))
}

// Retarget gives result i of mi a new register of type t, and moves the builder on by one instruction, which is past
// mi if it stood before it. It returns the new register, and the old one for the caller to define.
func (h *Helper) Retarget(mi *mir.Instr, i int, t mir.Type) (fresh mir.Reg, old mir.Into) {
	fresh, old = h.F.NewReg(t), mir.Into(mi.Reg(i))
	mi.Operand(i).SetReg(fresh)
	// For a second result llc steps over the next instruction, even if that needs the result or ends the block.
	if next := h.Before; next == mi || next != nil && !next.Reads(mir.Reg(old)) && !next.Is(target.Terminator) {
		h.Before = next.Next()
	}
	return fresh, old
}

// ConvertDst makes result i of mi have type t, and converts it back.
func (h *Helper) ConvertDst(mi *mir.Instr, i int, code op.Code, t mir.Type) Result {
	fresh, old := h.Retarget(mi, i, t)
	h.Op(code, old, fresh)
	return Edited
}

// atEndOf places the builder before the terminators of a block.
func (h *Helper) atEndOf(b *mir.Block) { h.Block, h.Before = b, b.FirstTerminator() }

// behindPhis places the builder behind the phis of a block.
func (h *Helper) behindPhis(b *mir.Block) { h.Block, h.Before = b, b.FirstNonPhi() }

// convertPhi passes each input of a phi through in, within its block, and the result, now of type t, through out.
func (h *Helper) convertPhi(mi *mir.Instr, t mir.Type, in, out func(mir.Dst, mir.Reg) mir.Reg) Result {
	for i := 1; i < mi.Len(); i += 2 {
		h.atEndOf(mi.Operand(i + 1).Block())
		mi.Operand(i).SetReg(in(t, mi.Reg(i)))
	}
	fresh, old := h.Retarget(mi, 0, t)
	h.behindPhis(mi.Block())
	out(old, fresh)
	return Edited
}

// splitPhi replaces a phi by one for each of the pieces that split makes of its inputs, and gives their results.
func (h *Helper) splitPhi(mi *mir.Instr, split func(mir.Reg) []mir.Reg) []mir.Reg {
	var inputs [][]mir.Operand
	for i := 1; i < mi.Len(); i += 2 {
		h.atEndOf(mi.Operand(i + 1).Block())
		for j, piece := range split(mi.Reg(i)) {
			if j == len(inputs) {
				inputs = append(inputs, nil)
			}
			inputs[j] = append(inputs[j], mir.Use(piece), mir.Label(h.Block))
		}
	}
	h.SetBefore(mi)
	results := make([]mir.Reg, len(inputs))
	for j, operands := range inputs {
		results[j] = h.Value(op.G_PHI, h.F.Type(operands[0].Reg()), operands...)
	}
	h.behindPhis(mi.Block())
	return results
}
