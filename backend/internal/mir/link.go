package mir

import "unsafe"

// A link is a pointer whose type follows from the kind of its operand: that of a register leads to the next mention,
// that of a KindBlock to the block, and any other to a referent. Only this file converts one.
type link struct{ to unsafe.Pointer }

// referent is what an operand points at; its Kind tells the type.
type referent any

func toMention(o *Operand) link  { return link{unsafe.Pointer(o)} }
func toBlock(b *Block) link      { return link{unsafe.Pointer(b)} }
func toReferent(r referent) link { return link{unsafe.Pointer(&r)} }

// next gives the mention that follows a register operand in its list, or nil.
func (o *Operand) next() *Operand { return (*Operand)(o.link.to) }

// Block gives the block of a KindBlock.
func (o *Operand) Block() *Block {
	if o.Kind != KindBlock {
		panic("the operand is not a block")
	}
	return (*Block)(o.link.to)
}

// referent gives nil for an operand that has none.
func (o *Operand) referent() referent {
	if o.link.to == nil || o.Kind == KindReg || o.Kind == KindBlock {
		return nil
	}
	return *(*referent)(o.link.to)
}

// forgetMentions is for a copy of an operand, which is in no list.
func (o *Operand) forgetMentions() {
	if o.Kind == KindReg {
		o.prev, o.link = nil, link{}
	}
}
