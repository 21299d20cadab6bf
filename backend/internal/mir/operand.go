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
	// Operands are most of a function's memory, and their size decides how long one can be before it outgrows the
	// processor's caches. So what only a register has shares its room with what only the other kinds have.
	//
	//	        a register              the other kinds
	//	reg     the register            the width of a KindInt or the format of a KindFloat; see also targetFlagsShift
	//	number  see tiedMask            Imm
	//	link    the next mention        the referent
	reg    Reg
	number int64
	link   link
	prev   *Operand
	parent *Instr
}

const (
	// tiedMask covers, in the number of a register, its partner's index plus one. From unreadShift on is Unread.
	tiedMask, unreadShift = 1<<32 - 1, 32
	// From targetFlagsShift on, the reg of any other kind has its TargetFlags.
	targetFlagsShift = 24
)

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
	return Operand{Kind: KindImm, number: int64(v)}
}

// Commented gives an immediate that prints with a comment, as the flags of inline assembly do.
func (o Operand) Commented(comment string) Operand { o.link = toReferent(comment); return o }

// Comment gives the comment of an immediate, or "".
func (o *Operand) Comment() string { comment, _ := o.referent().(string); return comment }

// Int is v, sign-extended or truncated to the width.
func Int(bits int, v int64) Operand {
	if bits < 64 {
		v = v << (64 - bits) >> (64 - bits)
	}
	return Operand{Kind: KindInt, reg: Reg(bits), number: v}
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
		o.link = toReferent(v)
	}
	return o
}

// Float is a floating-point constant, given by its bits.
func Float(format FloatFormat, bits uint64) Operand {
	return Operand{Kind: KindFloat, reg: Reg(format), number: int64(bits)}
}

// Label refers to a block.
func Label(b *Block) Operand { return Operand{Kind: KindBlock, link: toBlock(b)} }

// FrameIndex refers to an object of the function's Frame.
func FrameIndex(index int) Operand { return Operand{Kind: KindFrameIndex, number: int64(index)} }

// JumpTable refers to one of the function's JumpTables.
func JumpTable(index int) Operand { return Operand{Kind: KindJumpTable, number: int64(index)} }

// Global is the address of a variable or function, plus an offset.
func Global(g ir.Value, offset int64, targetFlags uint8) Operand {
	return Operand{Kind: KindGlobal, link: toReferent(g), number: offset, reg: Reg(targetFlags) << targetFlagsShift}
}

// Symbol is an external symbol, or the text of inline assembly.
func Symbol(name string) Operand { return Operand{Kind: KindSymbol, link: toReferent(name)} }

// AddressOf is the address of a block of the IR.
func AddressOf(b BlockAddress) Operand { return Operand{Kind: KindBlockAddress, link: toReferent(b)} }

// Preserved lists the registers that a call leaves alone.
func Preserved(mask *target.RegMask) Operand {
	return Operand{Kind: KindRegMask, link: toReferent(mask)}
}

// Meta refers to metadata of the IR.
func Meta(node *ir.MDNode) Operand { return Operand{Kind: KindMetadata, link: toReferent(node)} }

// Intrinsic names the function that a G_INTRINSIC calls.
func Intrinsic(id target.Intrinsic) Operand { return Operand{Kind: KindIntrinsic, number: int64(id)} }

// Pred is the condition of a compare.
func Pred(p Predicate) Operand { return Operand{Kind: KindPredicate, number: int64(p)} }

// ShuffleMask lists the source lane of each result lane; -1 is undefined.
func ShuffleMask(lanes []int) Operand { return Operand{Kind: KindShuffleMask, link: toReferent(lanes)} }

// SubRegIndex names a part of a register.
func SubRegIndex(sub target.SubReg) Operand { return Operand{Kind: KindSubReg, number: int64(sub)} }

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

// Imm is the number of an operand: an immediate, an integer sign-extended (its low 64 bits if it is wider), the bits of
// a float, an index, or a symbol's offset. That of a register is zero.
func (o *Operand) Imm() int64 {
	if o.Kind == KindReg {
		return 0
	}
	return o.number
}

// SetImm changes the number of an operand that is no register.
func (o *Operand) SetImm(v int64) {
	if o.Kind == KindReg {
		panic("a register has no number")
	}
	o.number = v
}

// TargetFlags index target.Names.OperandFlags. A register has none.
func (o *Operand) TargetFlags() uint8 {
	if o.Kind == KindReg {
		return 0
	}
	return uint8(o.reg >> targetFlagsShift)
}

// SetTargetFlags changes those of an operand that is no register.
func (o *Operand) SetTargetFlags(flags uint8) {
	if o.Kind == KindReg {
		panic("a register has no target flags")
	}
	o.reg = o.reg&(1<<targetFlagsShift-1) | Reg(flags)<<targetFlagsShift
}

// Unread has a bit for each 32 bits of an input register, counted from its own first, whose contents do not matter.
func (o *Operand) Unread() uint32 { return uint32(o.marks() >> unreadShift) }

// SetUnread changes Unread.
func (o *Operand) SetUnread(lanes uint32) {
	if o.Kind == KindReg {
		o.number = o.number&tiedMask | int64(lanes)<<unreadShift
	}
}

// marks gives the number of a register, and zero for any other kind.
func (o *Operand) marks() int64 {
	if o.Kind != KindReg {
		return 0
	}
	return o.number
}

// tied gives the partner's index plus one, or zero.
func (o *Operand) tied() int { return int(o.marks() & tiedMask) }

func (o *Operand) setTied(partner int) {
	if o.Kind == KindReg {
		o.number = o.number&^tiedMask | int64(partner)
	}
}

// IntBits is the width of a KindInt.
func (o *Operand) IntBits() int { return int(o.reg & (1<<targetFlagsShift - 1)) }

// FitsInt64 reports whether Imm is the whole value of a KindInt.
func (o *Operand) FitsInt64() bool { return o.referent() == nil }

// Big gives the signed value of a KindInt. The caller must not change it.
func (o *Operand) Big() *big.Int {
	if v, ok := o.referent().(*big.Int); ok {
		return v
	}
	return big.NewInt(o.number)
}

// Unsigned gives the low 64 bits of a KindInt, zero-extended from its width.
func (o *Operand) Unsigned() uint64 {
	if bits := o.IntBits(); bits < 64 {
		return uint64(o.number) & (1<<bits - 1)
	}
	return uint64(o.number)
}

// Format is the format of a KindFloat.
func (o *Operand) Format() FloatFormat { return FloatFormat(o.reg) }

// Global gives the variable or function of a KindGlobal.
func (o *Operand) Global() ir.Value { return o.referent().(ir.Value) }

// Symbol gives the name of a KindSymbol.
func (o *Operand) Symbol() string { return o.referent().(string) }

// BlockAddress gives the block of a KindBlockAddress.
func (o *Operand) BlockAddress() BlockAddress { return o.referent().(BlockAddress) }

// RegMask gives the mask of a KindRegMask.
func (o *Operand) RegMask() *target.RegMask { return o.referent().(*target.RegMask) }

// Metadata gives the node of a KindMetadata.
func (o *Operand) Metadata() *ir.MDNode { return o.referent().(*ir.MDNode) }

// Mask gives the lanes of a KindShuffleMask.
func (o *Operand) Mask() []int { return o.referent().([]int) }

// Predicate gives the condition of a KindPredicate.
func (o *Operand) Predicate() Predicate { return Predicate(o.number) }

// SubRegIndex gives the part that a KindSubReg names.
func (o *Operand) SubRegIndex() target.SubReg { return target.SubReg(o.number) }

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
func (o *Operand) TiedTo() (int, bool) { return o.tied() - 1, o.tied() != 0 }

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
	if !to.IsReg() && o.tied() != 0 {
		o.parent.Untie(o.Index())
	}
	to.parent = o.parent
	to.setTied(o.tied())
	to.forgetMentions()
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
	if o.Kind != p.Kind || o.reg != p.reg || o.Imm() != p.Imm() || o.Sub != p.Sub {
		return false
	}
	switch o.Kind {
	case KindReg:
		return o.IsDef() == p.IsDef()
	case KindInt:
		return o.referent() == nil && p.referent() == nil || o.Big().Cmp(p.Big()) == 0
	case KindBlock:
		return o.link == p.link
	case KindShuffleMask:
		return slices.Equal(o.Mask(), p.Mask())
	}
	return o.referent() == p.referent()
}
