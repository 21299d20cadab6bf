package verifier

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func (v *verifier) types(mi *mir.Instr) string {
	if mi.Op == op.COPY {
		return v.copyTypes(mi)
	}
	if !mi.Is(target.Generic) {
		return ""
	}
	var seen [4]mir.Type
	for i := range min(mi.NumExplicit(), len(mi.Desc.Operands)) {
		want := &mi.Desc.Operands[i]
		if !want.Typed {
			continue
		}
		first := &seen[min(int(want.TypeIndex), len(seen)-1)]
		switch t := mi.Type(i); {
		case t == 0 && !mi.Op.IsGeneric():
		case mi.Reg(i).IsPhysical():
			return "Generic instruction cannot have physical register"
		case t == 0:
			return "Generic instruction is missing a virtual register type"
		case *first == 0:
			*first = t
		case *first != t && mi.Op != op.G_UNMERGE_VALUES && mi.Op.IsGeneric():
			return "Type mismatch in generic instruction"
		}
	}
	if mi.Op < op.FirstTarget {
		for _, r := range typeRules[mi.Op] {
			if !r.holds(mi) {
				return mi.Desc.Name + " " + r.demand
			}
		}
	}
	return ""
}

func (v *verifier) copyTypes(mi *mir.Instr) string {
	if !mi.Operand(1).IsReg() {
		return "COPY needs a register to copy"
	}
	to, from := mi.Type(0), mi.Type(1)
	if to != 0 && from != 0 && to != from {
		return "Copy Instruction is illegal with mismatching types"
	}
	toBits, fromBits := v.f.Bits(mi.Reg(0)), v.f.Bits(mi.Reg(1))
	// A boolean is copied to and from a lane mask, and a 16-bit value to and from a whole register.
	fits := toBits == fromBits || min(toBits, fromBits) <= 1 ||
		min(toBits, fromBits) == 16 && max(toBits, fromBits) == 32
	if to|from != 0 && !fits && mi.Operand(0).Sub|mi.Operand(1).Sub == 0 {
		return "Copy Instruction is illegal with mismatching sizes"
	}
	return ""
}

// rule is something that must hold of a generic instruction; demand finishes a sentence that starts with its name.
type rule struct {
	demand string
	holds  func(*mir.Instr) bool
}

// types is a rule about the types of the first two operands.
func types(demand string, holds func(dst, src mir.Type) bool) rule {
	return rule{demand, func(mi *mir.Instr) bool { return holds(mi.Type(0), mi.Type(1)) }}
}

func kind(i int, want mir.Kind, demand string) rule {
	return rule{demand, func(mi *mir.Instr) bool { return mi.Operand(i).Kind == want }}
}

// alike reports whether the operands from index from up to index to, in steps, have one type.
func alike(mi *mir.Instr, from, to, step int) bool {
	for i := from; i < to; i += step {
		if mi.Type(i) != mi.Type(from) {
			return false
		}
	}
	return true
}

var (
	sameLanes  = types("must keep the number of elements", func(d, s mir.Type) bool { return d.Lanes() == s.Lanes() })
	noPointers = types("cannot operate on pointers", func(d, s mir.Type) bool {
		return !d.HasPointers() && !s.HasPointers()
	})
	isPointer = types("must give a pointer", func(d, _ mir.Type) bool { return d.IsPointer() })
	widens    = []rule{sameLanes, noPointers, types("must widen", func(d, s mir.Type) bool {
		return d.Bits() > s.Bits()
	})}
	narrows = []rule{sameLanes, noPointers, types("must narrow", func(d, s mir.Type) bool {
		return d.Bits() < s.Bits()
	})}

	equalPieces = rule{"needs sources of one type", func(mi *mir.Instr) bool {
		return alike(mi, 1, mi.NumExplicit(), 1)
	}}
	piecesFill = rule{"needs sources that add up to its result", func(mi *mir.Instr) bool {
		return mi.Type(0).Bits() == mi.Type(1).Bits()*(mi.NumExplicit()-1)
	}}
	piecePerLane = rule{"needs a source for each element", func(mi *mir.Instr) bool {
		return mi.Type(0).IsVector() && mi.Type(0).Lanes() == mi.NumExplicit()-1
	}}

	compares = []rule{kind(1, mir.KindPredicate, "needs a predicate"),
		{"must keep the number of elements", func(mi *mir.Instr) bool {
			return mi.Type(0).Lanes() == mi.Type(2).Lanes()
		}}}
	shifts = []rule{{"needs an amount that is a vector if its value is", func(mi *mir.Instr) bool {
		return mi.Type(1).IsVector() == mi.Type(2).IsVector()
	}}}
	inRegister = []rule{kind(2, mir.KindImm, "needs an immediate"),
		{"needs a width within its source", func(mi *mir.Instr) bool {
			return mi.Imm(2) > 0 && mi.Imm(2) < int64(mi.Type(1).ElemBits())
		}}}
	calls = []rule{{"needs an intrinsic ID as its first source", func(mi *mir.Instr) bool {
		return mi.Intrinsic() != 0
	}}}
)

var typeRules = [op.FirstTarget][]rule{
	op.G_ANYEXT: widens, op.G_SEXT: widens, op.G_ZEXT: widens, op.G_FPEXT: widens,
	op.G_TRUNC: narrows, op.G_FPTRUNC: narrows,
	op.G_ICMP: compares, op.G_FCMP: compares,
	op.G_SHL: shifts, op.G_LSHR: shifts, op.G_ASHR: shifts, op.G_ROTL: shifts, op.G_ROTR: shifts,
	op.G_SEXT_INREG: inRegister, op.G_ASSERT_SEXT: inRegister, op.G_ASSERT_ZEXT: inRegister,
	op.G_INTRINSIC: calls, op.G_INTRINSIC_W_SIDE_EFFECTS: calls,
	op.G_INTRINSIC_CONVERGENT: calls, op.G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS: calls,

	op.G_BR:           {kind(0, mir.KindBlock, "needs a block")},
	op.G_GLOBAL_VALUE: {kind(1, mir.KindGlobal, "needs a global"), isPointer},
	op.G_FRAME_INDEX:  {kind(1, mir.KindFrameIndex, "needs a stack object"), isPointer},
	op.G_BRCOND:       {kind(1, mir.KindBlock, "needs a block")},
	op.G_CONSTANT: {kind(1, mir.KindInt, "needs an integer with a width"),
		{"needs a constant of its result's size", func(mi *mir.Instr) bool {
			return !mi.Type(0).IsVector() && mi.Operand(1).IntBits() == mi.Type(0).Bits()
		}}},
	op.G_FCONSTANT: {kind(1, mir.KindFloat, "needs a floating-point number"),
		{"needs a constant of its result's size", func(mi *mir.Instr) bool {
			return !mi.Type(0).IsVector() && mi.Operand(1).Format().Bits() == mi.Type(0).Bits()
		}}},
	op.G_PHI: {{"needs inputs of its result's type", func(mi *mir.Instr) bool {
		return mi.Len() == 1 || mi.Type(0) == mi.Type(1) && alike(mi, 1, mi.Len(), 2)
	}}},
	op.G_SELECT: {types("needs a scalar condition or one for each element", func(d, c mir.Type) bool {
		return !c.IsVector() || c.Lanes() == d.Lanes()
	})},

	op.G_BITCAST: {
		types("cannot convert between pointers and other types", func(d, s mir.Type) bool {
			return d.IsPointer() == s.IsPointer()
		}),
		types("must keep the size and change the type", func(d, s mir.Type) bool {
			return d.Bits() == s.Bits() && d != s
		}),
	},
	op.G_INTTOPTR: {sameLanes, types("must turn an integer into a pointer", func(d, s mir.Type) bool {
		return d.HasPointers() && !s.HasPointers()
	})},
	op.G_PTRTOINT: {sameLanes, types("must turn a pointer into an integer", func(d, s mir.Type) bool {
		return s.HasPointers() && !d.HasPointers()
	})},
	op.G_ADDRSPACE_CAST: {sameLanes, types("must convert between different address spaces", func(d, s mir.Type) bool {
		return d.HasPointers() && s.HasPointers() && d.AddrSpace() != s.AddrSpace()
	})},
	op.G_PTR_ADD: {{"needs a pointer and an integer offset", func(mi *mir.Instr) bool {
		return mi.Type(1).HasPointers() && !mi.Type(2).HasPointers()
	}}},

	op.G_MERGE_VALUES: {equalPieces, piecesFill, types("cannot operate on vectors", func(d, s mir.Type) bool {
		return !d.IsVector() && !s.IsVector()
	})},
	op.G_BUILD_VECTOR: {equalPieces, piecePerLane,
		types("needs sources of its element type", func(d, s mir.Type) bool { return d.Elem() == s })},
	op.G_BUILD_VECTOR_TRUNC: {equalPieces, types("needs scalars wider than its elements", func(d, s mir.Type) bool {
		return d.IsVector() && !s.IsVector() && d.ElemBits() < s.Bits()
	})},
	op.G_CONCAT_VECTORS: {equalPieces, piecesFill, types("needs vectors", func(d, s mir.Type) bool {
		return d.IsVector() && s.IsVector()
	})},
	op.G_UNMERGE_VALUES: {{"needs results of one type that add up to its source", func(mi *mir.Instr) bool {
		n := mi.NumDefs()
		return n < mi.Len() && alike(mi, 0, n, 1) && mi.Type(0).Bits()*n == mi.Type(n).Bits()
	}}},
	op.G_EXTRACT: {kind(2, mir.KindImm, "needs a constant offset"),
		{"must read a proper part of its source", func(mi *mir.Instr) bool {
			part, whole := int64(mi.Type(0).Bits()), int64(mi.Type(1).Bits())
			return part < whole && mi.Imm(2) >= 0 && mi.Imm(2) <= whole-part
		}}},
	op.G_INSERT: {kind(3, mir.KindImm, "needs a constant offset"),
		{"must write a proper part of its result", func(mi *mir.Instr) bool {
			part, whole := int64(mi.Type(2).Bits()), int64(mi.Type(0).Bits())
			return part < whole && mi.Imm(3) >= 0 && mi.Imm(3) <= whole-part
		}}},

	op.G_EXTRACT_VECTOR_ELT: {types("must take a scalar from a vector", func(d, s mir.Type) bool {
		return !d.IsVector() && s.IsVector()
	})},
	op.G_INSERT_VECTOR_ELT: {{"must put a scalar into a vector", func(mi *mir.Instr) bool {
		return mi.Type(0).IsVector() && !mi.Type(2).IsVector()
	}}},
	op.G_SHUFFLE_VECTOR: {kind(3, mir.KindShuffleMask, "needs a mask"),
		{"needs a lane of its sources for each element", func(mi *mir.Instr) bool {
			mask := mi.Operand(3).Mask()
			return mi.Type(0).Elem() == mi.Type(1).Elem() && len(mask) == mi.Type(0).Lanes() &&
				slices.Max(mask) < 2*mi.Type(1).Lanes()
		}}},
}
