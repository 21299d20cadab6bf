package live

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
)

// What a block's entry holds, if not a value.
const (
	notLive Point = -1
	pending Point = -2
)

// laneFlow follows one lane of a register from block to block. It looks only at the blocks between the lane's writes
// and its reads, so that a short life costs little in a long function.
type laneFlow struct {
	// blocks are in layout order, and are known here by their place in it.
	blocks []flowBlock
	// blockAt has the block of each position, and listed those whose facts are in use.
	blockAt, listed []int32
}

type flowBlock struct {
	start, end   Point
	preds, succs []int32
	blockFacts
}

type blockFacts struct {
	// in is the value that the lane brings into the block, and lastDef the last that the block writes, or zero.
	in, lastDef Point
	// exposed says that a read comes before the block's writes, and needed that one can be reached from its start
	// without passing a write.
	listed, exposed, needed bool
}

func (l *laneFlow) prepare(x *Index) {
	f, edges := x.f, 0
	for _, b := range f.Blocks {
		edges += len(b.Preds) + len(b.Succs)
	}
	l.blocks = mir.Scratch[flowBlock](f, len(f.Blocks))
	l.blockAt, l.listed = mir.Scratch[int32](f, len(x.instrs)), mir.Scratch[int32](f, len(f.Blocks))[:0]
	for n, b := range f.Blocks {
		for i := x.Start(b) / Step; i < x.End(b)/Step; i++ {
			l.blockAt[i] = int32(n)
		}
	}
	room := mir.Scratch[int32](f, edges)
	places := func(blocks []*mir.Block) (list []int32) {
		list, room = room[:len(blocks)], room[len(blocks):]
		for i, b := range blocks {
			list[i] = l.blockAt[x.Start(b)/Step]
		}
		return list
	}
	for n, b := range f.Blocks {
		l.blocks[n] = flowBlock{start: x.Start(b), end: x.End(b), preds: places(b.Preds), succs: places(b.Succs)}
		l.blocks[n].in = notLive
	}
}

// of gives a block, and lists it.
func (l *laneFlow) of(n int32) *flowBlock {
	b := &l.blocks[n]
	if !b.listed {
		b.listed = true
		l.listed = append(l.listed, n)
	}
	return b
}

// trace fills the facts from the mentions, and gives the blocks that have any, in order.
func (l *laneFlow) trace(x *Index, mentions []mention, lane uint32) []int32 {
	if l.blocks == nil {
		l.prepare(x)
	}
	for _, n := range l.listed {
		l.blocks[n].blockFacts = blockFacts{in: notLive}
	}
	l.listed = l.listed[:0]
	for _, m := range mentions {
		if m.lanes()&lane == 0 {
			continue
		}
		if b := l.of(l.blockAt[m.at()/Step]); m&writes != 0 {
			b.lastDef = m.at()
		} else if b.lastDef == 0 {
			b.exposed = true
		}
	}
	mentioned := l.listed
	for _, n := range mentioned {
		if l.blocks[n].exposed {
			l.need(n)
		}
	}
	for _, n := range mentioned {
		if b := &l.blocks[n]; b.lastDef != 0 {
			l.reach(b)
		}
	}
	if len(l.listed) > len(mentioned) {
		l.sortListed()
	}
	l.settle()
	return l.listed
}

func (l *laneFlow) sortListed() {
	// Picking a long life's blocks out of all costs less than sorting them.
	if len(l.listed) < len(l.blocks)/16 {
		slices.Sort(l.listed)
		return
	}
	l.listed = l.listed[:0]
	for n := range l.blocks {
		if l.blocks[n].listed {
			l.listed = append(l.listed, int32(n))
		}
	}
}

func (l *laneFlow) need(n int32) {
	b := l.of(n)
	b.needed = true
	for _, pred := range b.preds {
		if p := &l.blocks[pred]; p.lastDef == 0 && !p.needed {
			l.need(pred)
		}
	}
}

// reach makes the lane live in the blocks behind b that need it.
func (l *laneFlow) reach(b *flowBlock) {
	for _, n := range b.succs {
		if succ := &l.blocks[n]; succ.needed && succ.in == notLive {
			succ.in = pending
			l.reach(succ)
		}
	}
}

// leaves reports whether the lane is live in a successor.
func (l *laneFlow) leaves(b *flowBlock) bool {
	for _, n := range b.succs {
		if l.blocks[n].in != notLive {
			return true
		}
	}
	return false
}

// settle finds the values. A block passes on the one value that reaches it. Where two do, or one and nothing, it has
// one of its own.
func (l *laneFlow) settle() {
	for changed := true; changed; {
		changed = false
		for _, n := range l.listed {
			b, value := &l.blocks[n], pending
			if b.in == notLive || b.in == b.start {
				continue
			}
			for _, pred := range b.preds {
				out := l.blocks[pred].lastDef
				if out == 0 {
					out = l.blocks[pred].in
				}
				if out >= 0 && value == pending {
					value = out
				} else if out == notLive || out >= 0 && out != value {
					value = b.start
				}
			}
			changed = changed || value != b.in
			b.in = value
		}
	}
}
