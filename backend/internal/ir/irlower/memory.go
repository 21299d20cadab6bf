package irlower

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// unknownChunk is the bytes that one round of a loop moves if the length is not known. The loops, and the names of
// their blocks, which the assembly shows, are those observed with llc 21.1.8.
const unknownChunk = 16

// Memory is what MemoryLoops needs to know of a target.
type Memory struct {
	// MostInline is the greatest constant length that is left to later passes.
	MostInline int
	// Always reports whether a call must be expanded whatever its length.
	Always func(*ir.Instr) bool
	// Unroll is how many times as much a round moves if the length is known.
	Unroll int
	// Overlap reports whether two address spaces may share a byte.
	Overlap func(a, b int) bool
}

// block is a call of memcpy, memmove or memset.
type block struct {
	*ir.Instr
	length ir.Value
	// bytes is the length if that is known, and otherwise negative.
	bytes int64
	// chunk is the bytes that one round moves if the length is known.
	chunk int64
	// scope, if set, tells later passes that the source and the destination are apart.
	scope *ir.MDNode
}

// MemoryLoops expands each memcpy, memmove and memset whose length is large or unknown.
func MemoryLoops(f *ir.Function, target Memory) {
	for _, in := range f.Select(ir.Calls, func(in *ir.Instr) bool {
		return in.IntrinsicIs("memcpy") || in.IntrinsicIs("memmove") || in.IntrinsicIs("memset")
	}) {
		m := block{Instr: in, length: in.Args[2], bytes: -1, chunk: unknownChunk * int64(max(target.Unroll, 1))}
		if known, _ := m.length.(*ir.Const); known != nil && known.Kind == ir.ConstInt {
			inline := in.IntrinsicIs("memcpy.inline") || in.IntrinsicIs("memset.inline")
			if (inline || known.Bits <= uint64(target.MostInline)) && !target.Always(in) {
				continue
			}
			m.bytes = known.Int64()
		}
		if m.length.Type().Bits < 32 {
			m.length, m.bytes = ir.Before(in).Resize(ir.OpZExt, ir.I32, m.length), -1
		}
		moves := in.IntrinsicIs("memmove")
		if moves && !target.Overlap(in.Args[0].Type().AddrSpace, in.Args[1].Type().AddrSpace) {
			moves, m.scope = false, newScope()
		}
		switch {
		case in.IntrinsicIs("memset"):
			m.set()
		case moves && m.bytes >= 0:
			m.moveKnown()
		case moves:
			m.moveUnknown()
		case m.bytes >= 0:
			m.copyKnown()
		default:
			m.copyUnknown()
		}
		in.Remove()
	}
}

// newScope gives a list of one alias scope, in a domain of its own.
func newScope() *ir.MDNode {
	domain, scope := &ir.MDNode{ID: -1, Distinct: true}, &ir.MDNode{ID: -1, Distinct: true}
	domain.Ops = []ir.Metadata{ir.MDString("MemCopyDomain")}
	scope.Ops = []ir.Metadata{ir.MDString("MemCopyAliasScope"), domain}
	return &ir.MDNode{ID: -1, Ops: []ir.Metadata{scope}}
}

// split ends the call's block before it, and gives that block and a new one with the call.
func (m block) split(name string) (head, done *ir.Block) {
	head = m.Block
	return head, head.Func.SplitBefore(m.Instr, name)
}

func (m block) constant(v int64) ir.Value { return m.Block.Func.Module.Int(m.length.Type(), v) }

// address gives a place in the destination, 0, or the source, 1, at an offset that is a multiple of unit.
func (m block) address(b *ir.Builder, which int, offset ir.Value, unit int64) (pointer ir.Value, align int) {
	pointer, align = m.Args[which], max(int(m.ArgAttrs(which).Int("align")), 1)
	if unit != 0 {
		align = int(min(int64(align), unit&-unit))
	}
	// An index is signed, and a length is not.
	if index := b.IndexType(pointer.Type()); m.bytes < 0 && offset.Type().Bits < index.Bits {
		offset = b.Resize(ir.OpZExt, index, offset)
	}
	return b.With(ir.InBounds|ir.NUSW).Offset(pointer, offset), align
}

func (m block) accessing(b *ir.Builder) *ir.Builder {
	if m.Args[3] == b.Bool(true) {
		return b.With(ir.Volatile)
	}
	return b
}

// transfer copies some bytes at an offset that is a multiple of unit.
func (m block) transfer(b *ir.Builder, bytes int64, offset ir.Value, unit int64) {
	t := b.IntType(8 * int(min(bytes, 8)))
	if bytes > 8 {
		t = b.VectorType(int(bytes/4), ir.I32)
	}
	from, align := m.address(b, 1, offset, unit)
	load := m.accessing(b).Load(t, from, align)
	to, align := m.address(b, 0, offset, unit)
	store := m.accessing(b).Store(load, to, align)
	if m.scope != nil {
		load.Metadata = ir.Attachments{{Kind: "alias.scope", Node: m.scope}}
		store.Metadata = ir.Attachments{{Kind: "noalias", Node: m.scope}}
	}
}

// A span is a loop of one block, whose counter goes from start to end in steps.
type span struct {
	start, end ir.Value
	step       int64
	// from is the block that enters the loop, and exit the one that follows it.
	from, exit *ir.Block
}

// below fills a block with a loop that goes on while its counter is below the end.
func (s span) below(loop *ir.Block, body func(b *ir.Builder, counter ir.Value)) {
	b, counter := ir.AtEnd(loop), loop.NewPhi(s.end.Type())
	body(b, counter)
	next := b.BinaryInt(ir.OpAdd, counter, s.step)
	counter.AddIncoming(s.start, s.from)
	counter.AddIncoming(next, loop)
	b.Branch(b.Compare(ir.ICmpULT, next, s.end), loop, s.exit)
}

// until fills a block with a loop that copies upwards or downwards until its counter is the end.
func (m block) until(loop *ir.Block, s span) {
	b, counter := ir.AtEnd(loop), loop.NewPhi(s.end.Type())
	var next ir.Value
	if s.step < 0 {
		next = b.BinaryInt(ir.OpSub, counter, -s.step)
		m.transfer(b, -s.step, next, -s.step)
	} else {
		m.transfer(b, s.step, counter, s.step)
		next = b.BinaryInt(ir.OpAdd, counter, s.step)
	}
	counter.AddIncoming(next, loop)
	counter.AddIncoming(s.start, s.from)
	b.Branch(b.Compare(ir.ICmpEQ, next, s.end), s.exit, loop)
}

func (m block) set() {
	head, done := m.split("split")
	loop, b := head.Func.NewBlock("loadstoreloop", done), ir.AtEnd(head)
	if m.bytes > 0 {
		b.Branch(b.Bool(false), done, loop)
	} else {
		b.Branch(b.Compare(ir.ICmpEQ, m.constant(0), m.length), done, loop)
	}
	all := span{start: m.constant(0), end: m.length, step: 1, from: head, exit: done}
	all.below(loop, func(b *ir.Builder, offset ir.Value) {
		to, align := m.address(b, 0, offset, 1)
		m.accessing(b).Store(m.Args[1], to, align)
	})
}

// whole is the part of a known length that whole chunks cover.
func (m block) whole() int64 { return m.bytes - m.bytes%m.chunk }

// rest copies what is left behind the whole chunks of a known length, in the widest pieces.
func (m block) rest(b *ir.Builder, backward bool) {
	type piece struct{ offset, bytes int64 }
	var pieces []piece
	for offset, bytes := m.whole(), int64(16); offset < m.bytes; offset += bytes {
		for bytes > m.bytes-offset {
			bytes /= 2
		}
		pieces = append(pieces, piece{offset, bytes})
	}
	if backward {
		slices.Reverse(pieces)
	}
	for _, p := range pieces {
		m.transfer(b, p.bytes, m.constant(p.offset), p.offset)
	}
}

func (m block) copyKnown() {
	if m.bytes >= m.chunk {
		head, done := m.split("memcpy-split")
		loop := head.Func.NewBlock("load-store-loop", done)
		ir.AtEnd(head).Branch(nil, loop)
		chunks := span{
			start: m.constant(0), end: m.constant(m.whole()), step: m.chunk, from: head, exit: done,
		}
		chunks.below(loop, func(b *ir.Builder, offset ir.Value) { m.transfer(b, m.chunk, offset, m.chunk) })
	}
	m.rest(ir.Before(m.Instr), false)
}

// parts divides an unknown length into that of the whole chunks and the rest.
func (m block) parts(b *ir.Builder) (whole, rest ir.Value) {
	rest = b.BinaryInt(ir.OpAnd, m.length, unknownChunk-1)
	return b.Binary(ir.OpSub, m.length, rest), rest
}

func (m block) copyUnknown() {
	head, done := m.split("post-loop-memcpy-expansion")
	f, b, zero := head.Func, ir.AtEnd(head), m.constant(0)
	chunks, bytes := f.NewBlock("loop-memcpy-expansion", done), f.NewBlock("loop-memcpy-residual", done)
	middle := f.NewBlock("loop-memcpy-residual-header", nil)
	whole, rest := m.parts(b)
	b.Branch(b.Compare(ir.ICmpNE, whole, zero), chunks, middle)
	span{start: zero, end: whole, step: unknownChunk, from: head, exit: middle}.below(chunks,
		func(b *ir.Builder, offset ir.Value) { m.transfer(b, unknownChunk, offset, unknownChunk) })
	b = ir.AtEnd(middle)
	b.Branch(b.Compare(ir.ICmpNE, rest, zero), bytes, done)
	span{start: zero, end: rest, step: 1, from: middle, exit: done}.below(bytes,
		func(b *ir.Builder, offset ir.Value) { m.transfer(b, 1, b.Binary(ir.OpAdd, whole, offset), 1) })
}

// sourceIsLower compares the two pointers; as generic ones, if they are of different address spaces.
func (m block) sourceIsLower(b *ir.Builder) ir.Value {
	to, from := m.Args[0], m.Args[1]
	if to.Type() != from.Type() {
		generic := b.PointerType(0)
		to, from = b.Cast(ir.OpAddrSpaceCast, generic, to), b.Cast(ir.OpAddrSpaceCast, generic, from)
	}
	return b.Compare(ir.ICmpULT, from, to)
}

func (m block) moveKnown() {
	head, done := m.split("memmove_done")
	f, whole := head.Func, m.whole()
	// Each way is up to two blocks: the loop and the rest, in the order in which it takes them.
	optional := func(needed bool, name string) *ir.Block {
		if !needed {
			return nil
		}
		return f.NewBlock(name, done)
	}
	restName := "memmove_fwd_residual"
	if whole == 0 {
		restName = ""
	}
	downRest, downLoop := optional(whole < m.bytes, "memmove_bwd_residual"), optional(whole > 0, "memmove_bwd_loop")
	upLoop, upRest := optional(whole > 0, "memmove_fwd_loop"), optional(whole < m.bytes, restName)
	b := ir.AtEnd(head)
	b.Branch(m.sourceIsLower(b), cmp.Or(downRest, downLoop), cmp.Or(upLoop, upRest))
	if whole < m.bytes {
		m.rest(ir.AtEnd(downRest), true)
		ir.AtEnd(downRest).Branch(nil, cmp.Or(downLoop, done))
		m.rest(ir.AtEnd(upRest), false)
		ir.AtEnd(upRest).Branch(nil, done)
	}
	if whole > 0 {
		zero, end := m.constant(0), m.constant(whole)
		m.until(downLoop, span{start: end, end: zero, step: -m.chunk, from: cmp.Or(downRest, head), exit: done})
		m.until(upLoop, span{start: zero, end: end, step: m.chunk, from: head, exit: cmp.Or(upRest, done)})
	}
}

func (m block) moveUnknown() {
	head, done := m.split("memmove_done")
	newBlock := func(name string) *ir.Block { return head.Func.NewBlock("memmove_"+name, done) }
	down, downBytes := newBlock("copy_backwards"), newBlock("bwd_residual_loop")
	downMiddle, downChunks := newBlock("bwd_middle"), newBlock("bwd_main_loop")
	up, upChunks := newBlock("copy_forward"), newBlock("fwd_main_loop")
	upMiddle, upBytes := newBlock("fwd_middle"), newBlock("fwd_residual_loop")

	b, zero := ir.AtEnd(head), m.constant(0)
	whole, rest := m.parts(b)
	noBytes, noChunks := b.Compare(ir.ICmpEQ, rest, zero), b.Compare(ir.ICmpEQ, whole, zero)
	b.Branch(m.sourceIsLower(b), down, up)
	unless := func(skip ir.Value, loop *ir.Block, s span) {
		ir.AtEnd(s.from).Branch(skip, s.exit, loop)
		m.until(loop, s)
	}
	unless(noBytes, downBytes, span{start: m.length, end: whole, step: -1, from: down, exit: downMiddle})
	unless(noChunks, downChunks, span{start: whole, end: zero, step: -unknownChunk, from: downMiddle, exit: done})
	unless(noChunks, upChunks, span{start: zero, end: whole, step: unknownChunk, from: up, exit: upMiddle})
	unless(noBytes, upBytes, span{start: whole, end: m.length, step: 1, from: upMiddle, exit: done})
}
