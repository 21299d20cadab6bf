package mir

import (
	"iter"
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Block is a basic block.
type Block struct {
	// Number is unique in the function and below Function.BlockLimit. It need not follow the layout.
	Number int
	// With that, these fill the one cache line that most walks over the blocks need.
	first, last *Instr
	fn          *Function
	// site is the block's place in the function's atlas, or zero.
	site int32
	// Vacated is Instr.Vacated for the end of the block.
	Vacated int32
	// Succs and Preds are read freely; change them with the methods in cfg.go.
	Succs, Preds []*Block

	LiveIns []LiveIn
	// IR is the block that this one came from, or nil.
	IR *ir.Block
	// Attributes are the rare marks in a block's header, as MIR spells them, such as "align 16".
	Attributes []string
	// Align is the alignment in bytes that the printer gives the block's code; zero for none.
	Align int

	probs     []Probability
	lastPlace int
}

// LiveIn is a physical register that holds a value on entry to a block. Lanes is zero if all of it does.
type LiveIn struct {
	Reg   Reg
	Lanes uint64
}

// Func gives the function that holds b.
func (b *Block) Func() *Function { return b.fn }

// First gives the first instruction, or nil.
func (b *Block) First() *Instr {
	if b.site != b.fn.atlas.entered {
		b.lookAhead()
	}
	return b.first
}

// Last gives the last instruction, or nil.
func (b *Block) Last() *Instr {
	if b.site != b.fn.atlas.entered {
		b.lookAhead()
	}
	return b.last
}

// Instrs visits the instructions in order. The body may erase the current one; what it inserts right behind is skipped.
func (b *Block) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for mi := b.First(); mi != nil; {
			next := mi.next
			if !yield(mi) {
				return
			}
			mi = next
		}
	}
}

// Backward visits the instructions from the last. The body may erase the current one.
func (b *Block) Backward() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for mi := b.Last(); mi != nil; {
			prev := mi.prev
			if !yield(mi) {
				return
			}
			mi = prev
		}
	}
}

// FirstNonPhi gives the first instruction behind the phis, or nil for the end.
func (b *Block) FirstNonPhi() *Instr {
	mi := b.First()
	for mi != nil && (mi.Op.IsPhi() || mi.Op == op.EH_LABEL) {
		mi = mi.next
	}
	return mi
}

// FirstTerminator gives the first of the terminators that end the block, or nil for the end.
func (b *Block) FirstTerminator() *Instr {
	var first *Instr
	for mi := b.Last(); mi != nil && (mi.Is(target.Terminator) || mi.Op.IsDebug()); mi = mi.prev {
		if mi.Is(target.Terminator) {
			first = mi
		}
	}
	return first
}

// AddLiveIn records that all of r is live on entry, unless that is known.
func (b *Block) AddLiveIn(r Reg) {
	if !b.IsLiveIn(r) {
		b.LiveIns = append(b.LiveIns, LiveIn{Reg: r})
	}
}

// IsLiveIn reports whether exactly r is listed as live on entry.
func (b *Block) IsLiveIn(r Reg) bool {
	return slices.ContainsFunc(b.LiveIns, func(in LiveIn) bool { return in.Reg == r })
}

// Insert puts mi, which is in no block, before the instruction before; nil means the end.
func (b *Block) Insert(mi, before *Instr) {
	b.attach(mi, before)
	b.fn.census.instrs++
	if b.site != 0 {
		b.fn.atlas.sites[b.site].added.add(mi)
	}
	for i := range mi.ops {
		b.fn.link(&mi.ops[i])
	}
	if b.fn.Observer != nil {
		b.fn.Observer.Created(mi)
	}
}

// Erase takes mi out of its block. Its operands stay readable, and it may be inserted again.
func (mi *Instr) Erase() {
	f := mi.block.fn
	if f.Observer != nil {
		f.Observer.Erasing(mi)
	}
	for i := range mi.ops {
		f.unlink(&mi.ops[i])
	}
	f.census.instrs--
	mi.detach()
}

// MoveTo moves mi before the instruction before in b; nil means the end. Observers are not told.
func (mi *Instr) MoveTo(b *Block, before *Instr) {
	if mi != before {
		mi.detach()
		b.attach(mi, before)
	}
}

func (b *Block) attach(mi, before *Instr) {
	b.fn.attached++
	after := b.last
	if before != nil {
		after, before.prev = before.prev, mi
	} else {
		b.last = mi
	}
	if after != nil {
		after.next = mi
	} else {
		b.first = mi
	}
	mi.block = b
	mi.prev = after
	mi.next = before
	mi.number()
}

func (mi *Instr) detach() {
	if mi.prev != nil {
		mi.prev.next = mi.next
	} else {
		mi.block.first = mi.next
	}
	if mi.next != nil {
		mi.next.prev = mi.prev
		mi.next.Vacated += mi.Vacated + 1
	} else {
		mi.block.last = mi.prev
		mi.block.Vacated += mi.Vacated + 1
	}
	mi.Vacated = 0
	mi.block = nil
	mi.prev = nil
	mi.next = nil
}

// number gives mi an order between its neighbours'. Where there is no room it spreads out the shortest following run
// of n instructions that spans more than n² numbers, which costs amortised logarithmic time (Dietz and Sleator).
func (mi *Instr) number() {
	const spacing = 1 << 32
	var base uint64
	if mi.prev != nil {
		base = mi.prev.order
	}
	n, end := uint64(2), mi.next
	for end != nil && end.order-base < n*n {
		n, end = n+1, end.next
	}
	step := uint64(spacing)
	if end != nil {
		step = (end.order - base) / n
	}
	for ; mi != end; mi = mi.next {
		base += step
		mi.order = base
	}
}
