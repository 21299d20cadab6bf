package sched

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
	"github.com/litrun/litrun/backend/internal/slab"
)

// The register files whose use is counted.
const (
	scalars = iota
	vectors
	accumulators
	numFiles
)

// demand is a number of registers in each file.
type demand [numFiles]int

func fileOf(f *fn.Func, r mir.Reg) int {
	switch {
	case f.IsSGPR(r):
		return scalars
	case f.IsVGPR(r) || r.IsVirtual() && isa.HasVGPRs(f.Class(r)):
		return vectors
	}
	return accumulators
}

// tracked is a register that the region names.
type tracked struct {
	reg mir.Reg
	// width is in whole registers.
	file, width, lanes uint8
	// spreads says that the register has an interval.
	spreads bool
	liveOut uint32
	// below has the lanes that are live above what is placed at the bottom.
	below uint32
	// above says that the register is live below what is placed at the top, and readers counts those not placed there.
	above   bool
	readers int32
	// mentions heads the list of the effects on it, from the last.
	mentions *effect
}

// An effect is the lanes of one register that a node reads and writes.
type effect struct {
	*tracked
	reads, writes uint32
	node          *node
	next          *effect // on the same register
}

// growth is what placing a node at an end would add to the counts there. It is kept until a register of the node
// changes its state, since a ready node is weighed again for each that is placed.
type growth struct {
	by    [accumulators]int16
	known bool
}

// pressure counts the live registers at the inner edge of both zones. A tuple counts whole while any lane is live.
type pressure struct {
	// virtual runs parallel to the graph's units; an entry without mentions stands for no register.
	virtual  []tracked
	physical []*tracked
	// Pointers lead into effects, so it must not move.
	effects []effect
	spare   slab.Slab[tracked]
	current [2]demand
	// liveOut counts the lanes of all virtual registers at the end, whether or not the region names them.
	liveOut  demand
	inHalves bool
	// step is the most that one node names, and so can add.
	step demand
	// hasGrowths says that some node's growth has been measured.
	hasGrowths bool
}

// words counts the whole registers that a set of lanes touches.
func (p *pressure) words(lanes uint32) int {
	const lowHalves = 0x55555555
	if p.inHalves {
		lanes = (lanes | lanes>>1) & lowHalves
	}
	return bits.OnesCount32(lanes)
}

// start prepares for a region.
func (p *pressure) start(g *graph, l *lives, r region) {
	p.virtual, p.effects = resize(p.virtual, len(g.units.units)), resize(p.effects, len(g.units.mentions))[:0]
	clear(p.virtual)
	p.physical = p.physical[:0]
	p.spare.Reset()
	p.current, p.step = [2]demand{}, demand{}
	p.inHalves, p.hasGrowths = g.Is(mir.HalvesApart), false
	p.liveOut = l.liveOut[l.regionFrom(l.lastPoint(r))]
	for i, n := range g.nodes {
		g.LookAheadIn(g.instrs, i, 1)
		p.findEffects(n, &g.units, l, r)
	}
	for i := len(p.effects) - 1; i >= 0; i-- {
		e := &p.effects[i]
		e.below = e.below&^e.writes | e.reads
	}
	for i := range p.virtual {
		p.countAtEnds(&p.virtual[i])
	}
	for _, t := range p.physical {
		p.countAtEnds(t)
	}
}

func (p *pressure) effectsOf(n *node) []effect { return p.effects[n.firstEffect:n.endEffect] }

// countAtEnds takes a register whose lanes below are those at the top, and counts it at both ends.
func (p *pressure) countAtEnds(t *tracked) {
	t.above, t.below = t.below != 0, t.liveOut
	if t.above {
		p.current[top][t.file] += int(t.width)
	}
	if t.below != 0 {
		p.current[bottom][t.file] += int(t.width)
	}
}

func (p *pressure) findEffects(n *node, units *unitTable, l *lives, r region) {
	f, first := l.f.Function, len(p.effects)
	var named demand
	operands := n.first().Operands()
	for i := range operands {
		o := &operands[i]
		var t *tracked
		switch reg := o.Reg(); {
		case reg == target.NoReg || reg == isa.EXEC || reg == isa.Mode || o.Is(mir.Undef) && !o.IsDef():
			continue
		case reg.IsVirtual():
			t = &p.virtual[units.index[firstVirtualKey+reg.Index()]]
			if t.mentions == nil {
				t.trackVirtual(reg, l, r)
			}
		case o.Is(mir.Dead) || reg == isa.SCC || l.f.M.Reserved(reg):
			continue
		default:
			t = p.trackPhysical(reg, l, r)
		}
		e := t.mentions
		if e == nil || e.node != n {
			p.effects = p.effects[:len(p.effects)+1]
			e = &p.effects[len(p.effects)-1]
			e.tracked, e.node = t, n
			e.reads, e.writes = 0, 0
			e.next, t.mentions = t.mentions, e
			named[t.file] += int(t.width)
		}
		if o.IsDef() {
			e.writes |= live.Lanes(f, o.Sub, int(t.lanes))
			continue
		}
		// Only the lanes that hold something are read.
		lanes := live.Needed(f, o, int(t.lanes))
		if t.spreads && t.lanes > 1 {
			lanes &= l.interval(t.reg).LanesAt(live.Before(n.first()))
		}
		t.readers += count(e.reads == 0)
		e.reads |= lanes
	}
	n.firstEffect, n.endEffect = int32(first), int32(len(p.effects))
	p.step[scalars], p.step[vectors] = max(p.step[scalars], named[scalars]), max(p.step[vectors], named[vectors])
}

func (t *tracked) describe(f *fn.Func, reg mir.Reg, size int) {
	t.reg, t.file = reg, uint8(fileOf(f, reg))
	t.width, t.lanes = uint8((size+31)/32), uint8(live.LanesIn(f.Function, size))
}

func (t *tracked) trackVirtual(reg mir.Reg, l *lives, r region) {
	t.describe(l.f, reg, l.f.Class(reg).Bits)
	t.spreads = l.spreads(reg)
	if t.spreads {
		t.liveOut = l.interval(reg).LanesAt(l.lastPoint(r))
		t.below = t.liveOut
	}
}

func (p *pressure) trackPhysical(reg mir.Reg, l *lives, r region) *tracked {
	for _, t := range p.physical {
		if t.reg == reg {
			return t
		}
	}
	t := p.spare.New()
	t.describe(l.f, reg, isa.Bits(reg))
	p.physical = append(p.physical, t)
	if r.end != nil && r.end.Reads(reg) {
		t.liveOut = live.Lanes(l.f.Function, 0, int(t.lanes))
		t.below = t.liveOut
	}
	return t
}

// peak gives the most lanes of virtual registers that an order needs at once, where no result takes the place of an
// input.
func (p *pressure) peak(order []*node) demand {
	now, most := p.liveOut, p.liveOut
	for i := range p.virtual {
		p.virtual[i].below = p.virtual[i].liveOut
	}
	for _, n := range slices.Backward(order) {
		during := now
		for _, e := range p.effectsOf(n) {
			if e.reg.IsVirtual() {
				lanes := e.below&^e.writes | e.reads
				during[e.file] += p.words((e.writes | e.reads) &^ e.below)
				now[e.file] += p.words(lanes) - p.words(e.below)
				most[e.file] = max(most[e.file], during[e.file])
				e.below = lanes
			}
		}
	}
	return most
}

// liveAfter reports whether the register is live at the inner edge of a zone, before and after the node joins it.
func (e *effect) liveAfter(end int) (was, is bool) {
	if end == bottom {
		return e.below != 0, e.below&^e.writes|e.reads != 0
	}
	return e.above, (e.above || e.writes != 0) && (e.readers > count(e.reads != 0) || e.liveOut != 0)
}

func (p *pressure) measureGrowth(n *node, end int) {
	var by [numFiles]int16
	effects := p.effectsOf(n)
	for i := range effects {
		e := &effects[i]
		was, is := e.liveAfter(end)
		by[e.file] += int16(e.width) * int16(count(is)-count(was))
	}
	g := &n.growth[end]
	g.by[scalars], g.by[vectors] = by[scalars], by[vectors]
	g.known, p.hasGrowths = true, true
}

func (p *pressure) place(n *node, z *zone) {
	end := z.end
	effects := p.effectsOf(n)
	for i := range effects {
		e := &effects[i]
		was, is := e.liveAfter(end)
		p.current[end][e.file] += int(e.width) * int(count(is)-count(was))
		var changed bool
		if end == bottom {
			below := e.below&^e.writes | e.reads
			e.below, changed = below, below != e.below
		} else {
			e.above, e.readers = is, e.readers-count(e.reads != 0)
			changed = is != was || e.reads != 0 && e.readers <= 1
		}
		for other := e.mentions; p.hasGrowths && changed && other != nil; other = other.next {
			if g := &other.node.growth[end]; g.known {
				g.known = false
				z.shortlist.note(other.node)
			}
		}
	}
}
