package mir

import (
	"math/big"
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Reg is a physical or a virtual register.
type Reg = target.Reg

// Kind tells what an operand is.
type Kind uint8

// The kinds of operand. Each has a constructor of its own.
const (
	KindReg Kind = iota + 1
	KindImm
	// KindInt is an integer with a width, as in G_CONSTANT.
	KindInt
	KindFloat
	KindBlock
	KindFrameIndex
	KindJumpTable
	KindGlobal
	KindSymbol
	KindBlockAddress
	KindRegMask
	KindMetadata
	KindIntrinsic
	KindPredicate
	KindShuffleMask
	// KindSubReg is an immediate that names a part of a register, as in REG_SEQUENCE.
	KindSubReg
)

// RegFlags say how an instruction touches a register.
type RegFlags uint8

// The flags of a register operand.
const (
	Define RegFlags = 1 << iota
	Implicit
	Dead
	Kill
	Undef
	EarlyClobber
	Renamable
	Internal
)

// Operand is one operand of an instruction. A register operand inside a function is linked to the other mentions of
// its register, so change it through its methods and never by assignment. Passing a copy to Instr.Add is fine.
type Operand struct {
	Kind  Kind
	Flags RegFlags
	// Sub is the part of the register that is meant.
	Sub target.SubReg
	// reg doubles as the width of a KindInt and the format of a KindFloat.
	reg Reg
	// Imm is the number of an operand: an immediate, an integer sign-extended (its low 64 bits if it is wider), the
	// bits of a float, an index, or a symbol's offset.
	Imm int64
	// TargetFlags index target.Names.OperandFlags.
	TargetFlags uint8
	tied        uint8 // the partner's index plus one
	// Unread has a bit for each 32 bits of an input, counted from its own first, whose contents do not matter.
	Unread     uint32
	ref        referent
	parent     *Instr
	prev, next *Operand
}

// referent is what an operand points at; its Kind tells the type.
type referent any

// BlockAddress names a block of the IR whose address is taken.
type BlockAddress struct {
	Function *ir.Function
	Block    *ir.Block
}

// Use reads r.
func Use(r Reg) Operand { return Operand{Kind: KindReg, reg: r} }

// Def writes r.
func Def(r Reg) Operand { return Operand{Kind: KindReg, reg: r, Flags: Define} }

// UsePart reads part sub of r.
func UsePart(r Reg, sub target.SubReg) Operand { return Operand{Kind: KindReg, reg: r, Sub: sub} }

// With gives a register operand with more flags.
func (o Operand) With(flags RegFlags) Operand { o.Flags |= flags; return o }

// Imm is an immediate.
func Imm[T ~int | ~int64 | ~int32 | ~uint64 | ~uint32](v T) Operand {
	return Operand{Kind: KindImm, Imm: int64(v)}
}

// Commented gives an immediate that prints with a comment, as the flags of inline assembly do.
func (o Operand) Commented(comment string) Operand { o.ref = comment; return o }

// Comment gives the comment of an immediate, or "".
func (o *Operand) Comment() string { comment, _ := o.ref.(string); return comment }

// Int is v, sign-extended or truncated to the width.
func Int(bits int, v int64) Operand {
	if bits < 64 {
		v = v << (64 - bits) >> (64 - bits)
	}
	return Operand{Kind: KindInt, reg: Reg(bits), Imm: v}
}

// BigInt is v, truncated to the width.
func BigInt(bits int, v *big.Int) Operand {
	if v.IsInt64() {
		return Int(bits, v.Int64())
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	v = new(big.Int).Mod(v, modulus)
	low := int64(new(big.Int).And(v, new(big.Int).SetUint64(1<<64-1)).Uint64())
	if v.Bit(bits-1) == 1 {
		v.Sub(v, modulus)
	}
	o := Int(bits, low)
	if !v.IsInt64() {
		o.ref = v
	}
	return o
}

// Float is a floating-point constant, given by its bits.
func Float(format FloatFormat, bits uint64) Operand {
	return Operand{Kind: KindFloat, reg: Reg(format), Imm: int64(bits)}
}

// Label refers to a block.
func Label(b *Block) Operand { return Operand{Kind: KindBlock, ref: b} }

// FrameIndex refers to an object of the function's Frame.
func FrameIndex(index int) Operand { return Operand{Kind: KindFrameIndex, Imm: int64(index)} }

// Global is the address of a variable or function, plus an offset.
func Global(g ir.Value, offset int64, targetFlags uint8) Operand {
	return Operand{Kind: KindGlobal, ref: g, Imm: offset, TargetFlags: targetFlags}
}

// Symbol is an external symbol, or the text of inline assembly.
func Symbol(name string) Operand { return Operand{Kind: KindSymbol, ref: name} }

// AddressOf is the address of a block of the IR.
func AddressOf(b BlockAddress) Operand { return Operand{Kind: KindBlockAddress, ref: b} }

// Preserved lists the registers that a call leaves alone.
func Preserved(mask *target.RegMask) Operand { return Operand{Kind: KindRegMask, ref: mask} }

// Meta refers to metadata of the IR.
func Meta(node *ir.MDNode) Operand { return Operand{Kind: KindMetadata, ref: node} }

// Intrinsic names the function that a G_INTRINSIC calls.
func Intrinsic(id target.Intrinsic) Operand { return Operand{Kind: KindIntrinsic, Imm: int64(id)} }

// Pred is the condition of a compare.
func Pred(p Predicate) Operand { return Operand{Kind: KindPredicate, Imm: int64(p)} }

// ShuffleMask lists the source lane of each result lane; -1 is undefined.
func ShuffleMask(lanes []int) Operand { return Operand{Kind: KindShuffleMask, ref: lanes} }

// SubRegIndex names a part of a register.
func SubRegIndex(sub target.SubReg) Operand { return Operand{Kind: KindSubReg, Imm: int64(sub)} }

// IsReg reports whether o is a register.
func (o *Operand) IsReg() bool { return o.Kind == KindReg }

// IsImm reports whether o is a plain immediate.
func (o *Operand) IsImm() bool { return o.Kind == KindImm }

// IsDef reports whether o writes a register.
func (o *Operand) IsDef() bool { return o.Flags&Define != 0 }

// IsUse reports whether o is a register that is not written.
func (o *Operand) IsUse() bool { return o.Kind == KindReg && o.Flags&Define == 0 }

// Is reports whether o has any of the flags.
func (o *Operand) Is(flags RegFlags) bool { return o.Flags&flags != 0 }

// Reg gives the register, or NoReg for any other kind of operand.
func (o *Operand) Reg() Reg {
	if o.Kind != KindReg {
		return target.NoReg
	}
	return o.reg
}

// IntBits is the width of a KindInt.
func (o *Operand) IntBits() int { return int(o.reg) }

// FitsInt64 reports whether Imm is the whole value of a KindInt.
func (o *Operand) FitsInt64() bool { return o.ref == nil }

// Big gives the signed value of a KindInt. The caller must not change it.
func (o *Operand) Big() *big.Int {
	if v, ok := o.ref.(*big.Int); ok {
		return v
	}
	return big.NewInt(o.Imm)
}

// Unsigned gives the low 64 bits of a KindInt, zero-extended from its width.
func (o *Operand) Unsigned() uint64 {
	if bits := o.IntBits(); bits < 64 {
		return uint64(o.Imm) & (1<<bits - 1)
	}
	return uint64(o.Imm)
}

// Format is the format of a KindFloat.
func (o *Operand) Format() FloatFormat { return FloatFormat(o.reg) }

// Block gives the block of a KindBlock.
func (o *Operand) Block() *Block { return o.ref.(*Block) }

// Global gives the variable or function of a KindGlobal.
func (o *Operand) Global() ir.Value { return o.ref.(ir.Value) }

// Symbol gives the name of a KindSymbol.
func (o *Operand) Symbol() string { return o.ref.(string) }

// BlockAddress gives the block of a KindBlockAddress.
func (o *Operand) BlockAddress() BlockAddress { return o.ref.(BlockAddress) }

// RegMask gives the mask of a KindRegMask.
func (o *Operand) RegMask() *target.RegMask { return o.ref.(*target.RegMask) }

// Metadata gives the node of a KindMetadata.
func (o *Operand) Metadata() *ir.MDNode { return o.ref.(*ir.MDNode) }

// Mask gives the lanes of a KindShuffleMask.
func (o *Operand) Mask() []int { return o.ref.([]int) }

// Predicate gives the condition of a KindPredicate.
func (o *Operand) Predicate() Predicate { return Predicate(o.Imm) }

// SubRegIndex gives the part that a KindSubReg names.
func (o *Operand) SubRegIndex() target.SubReg { return target.SubReg(o.Imm) }

// Parent gives the instruction that holds o.
func (o *Operand) Parent() *Instr { return o.parent }

// Index gives the position of o in its instruction.
func (o *Operand) Index() int {
	for i := range o.parent.ops {
		if &o.parent.ops[i] == o {
			return i
		}
	}
	panic("operand is a copy, not part of its instruction")
}

// TiedTo gives the index of the operand that must have the same register, if there is one.
func (o *Operand) TiedTo() (int, bool) { return int(o.tied) - 1, o.tied != 0 }

// SetReg changes the register and keeps the flags.
func (o *Operand) SetReg(r Reg) {
	if o.reg == r {
		return
	}
	f := o.function()
	f.unlink(o)
	o.reg = r
	f.link(o)
}

// Set replaces the operand in place. A tie survives if the new operand is a register.
func (o *Operand) Set(to Operand) {
	f := o.function()
	f.unlink(o)
	if !to.IsReg() && o.tied != 0 {
		o.parent.Untie(o.Index())
	}
	to.parent = o.parent
	to.tied = o.tied
	to.prev = nil
	to.next = nil
	*o = to
	f.link(o)
}

func (o *Operand) function() *Function {
	if o.parent == nil || o.parent.block == nil {
		return nil
	}
	return o.parent.block.fn
}

// Equal reports whether two operands mean the same, whatever their liveness flags.
func (o *Operand) Equal(p *Operand) bool {
	if o.Kind != p.Kind || o.reg != p.reg || o.Imm != p.Imm || o.Sub != p.Sub || o.TargetFlags != p.TargetFlags {
		return false
	}
	switch o.Kind {
	case KindReg:
		return o.IsDef() == p.IsDef()
	case KindInt:
		return o.ref == nil && p.ref == nil || o.Big().Cmp(p.Big()) == 0
	case KindShuffleMask:
		return slices.Equal(o.Mask(), p.Mask())
	}
	return o.ref == p.ref
}
