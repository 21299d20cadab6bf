package live

import (
	"cmp"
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
	facts  []blockFacts // by number
	listed []*mir.Block // those whose facts are in use
}

type blockFacts struct {
	// in is the value that the lane brings into the block, and lastDef the last that the block writes, or zero.
	in, lastDef Point
	// needed says that a read can be reached from the block's start without passing a write.
	listed, needed bool
}

// of gives the facts of a block, and lists it.
func (l *laneFlow) of(b *mir.Block) *blockFacts {
	facts := &l.facts[b.Number]
	if !facts.listed {
		facts.listed = true
		l.listed = append(l.listed, b)
	}
	return facts
}

// trace fills the facts from the mentions of x, and gives the blocks that have any, in layout order.
func (l *laneFlow) trace(x *Index, lane uint32) []*mir.Block {
	if l.facts == nil {
		l.facts = slices.Repeat([]blockFacts{{in: notLive}}, len(x.start))
	}
	for _, b := range l.listed {
		l.facts[b.Number] = blockFacts{in: notLive}
	}
	l.listed = l.listed[:0]
	var exposed []*mir.Block
	for _, m := range x.mentions {
		switch facts := l.of(m.block); {
		case m.lanes&lane == 0:
		case m.def:
			facts.lastDef = m.at
		case facts.lastDef == 0:
			exposed = append(exposed, m.block)
		}
	}
	for _, b := range exposed {
		l.need(b)
	}
	for _, b := range l.listed {
		if l.facts[b.Number].lastDef != 0 {
			l.reach(b)
		}
	}
	slices.SortFunc(l.listed, func(a, b *mir.Block) int { return cmp.Compare(x.Start(a), x.Start(b)) })
	l.settle(x)
	return l.listed
}

func (l *laneFlow) need(b *mir.Block) {
	facts := l.of(b)
	if facts.needed {
		return
	}
	facts.needed = true
	for _, pred := range b.Preds {
		if l.facts[pred.Number].lastDef == 0 {
			l.need(pred)
		}
	}
}

// reach makes the lane live in the blocks behind b that need it.
func (l *laneFlow) reach(b *mir.Block) {
	for _, succ := range b.Succs {
		if facts := &l.facts[succ.Number]; facts.needed && facts.in == notLive {
			facts.in = pending
			l.reach(succ)
		}
	}
}

// settle finds the values. A block passes on the one value that reaches it. Where two do, or one and nothing, it has
// one of its own.
func (l *laneFlow) settle(x *Index) {
	for changed := true; changed; {
		changed = false
		for _, b := range l.listed {
			old, value := l.facts[b.Number].in, pending
			if old == notLive || old == x.Start(b) {
				continue
			}
			for _, pred := range b.Preds {
				facts := &l.facts[pred.Number]
				if out := cmp.Or(facts.lastDef, facts.in); out >= 0 && value == pending {
					value = out
				} else if out == notLive || out >= 0 && out != value {
					value = x.Start(b)
				}
			}
			l.facts[b.Number].in = value
			changed = changed || value != old
		}
	}
}
