package sched

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
)

// The register files whose use is counted.
const (
	scalars = iota
	vectors
	noFile
)

// lives answers where virtual registers are live. Scheduling changes nothing about that at the ends of a region.
type lives struct {
	*live.Index
	intervals []live.Interval
}

func newLives(f *fn.Func) *lives {
	return &lives{live.Number(f.Function), make([]live.Interval, f.NumRegs())}
}

func (l *lives) lanesAt(r mir.Reg, p live.Point) uint32 {
	if l.intervals[r.Index()] == nil {
		l.intervals[r.Index()] = l.Of(r)
	}
	return l.intervals[r.Index()].LanesAt(p)
}

// tracked is a register that the region names.
type tracked struct {
	reg         mir.Reg
	file, width int
	liveOut     uint32
	// below has the lanes that are live above what is placed at the bottom.
	below uint32
	// above says that the register is live below what is placed at the top, and readers counts those not placed there.
	above   bool
	readers int
}

// An effect is the lanes of one register that a node reads and writes.
type effect struct {
	*tracked
	reads, writes uint32
}

// pressure counts the live registers at the inner edge of both zones. A tuple counts whole while any lane is live.
type pressure struct {
	regs []tracked
	// index gives, for each virtual register, one more than its place in regs.
	index   []int32
	current [2][noFile]int
}

func (p *pressure) start(g *graph, l *lives, r region) {
	end := l.End(r.block) - 1
	if r.end != nil {
		end = live.Before(r.end)
	}
	operands := 0
	for _, mi := range g.instrs {
		operands += mi.Len()
	}
	// Effects point into regs, so it must not move.
	*p = pressure{regs: slices.Grow(p.regs[:0], operands), index: append(p.index[:0], make([]int32, g.NumRegs())...)}
	for _, n := range g.nodes {
		mi := n.first()
		for i := range mi.Len() {
			o := mi.Operand(i)
			reg := o.Reg()
			if !o.IsReg() || o.IsUse() && o.Is(mir.Undef) ||
				reg.IsPhysical() && (g.M.Reserved(reg) || reg == isa.SCC || o.Is(mir.Dead)) {
				continue
			}
			t, known := p.find(reg)
			if !known {
				t.file, t.width = count(!g.IsSGPR(reg)), g.ClassOf(reg).Bits/32
				if reg.IsVirtual() {
					t.liveOut = l.lanesAt(reg, end)
				} else if r.end != nil && r.end.Reads(reg) {
					t.liveOut = live.Lanes(0, t.width)
				}
			}
			at := slices.IndexFunc(n.effects, func(e effect) bool { return e.tracked == t })
			if at < 0 {
				at, n.effects = len(n.effects), append(n.effects, effect{tracked: t})
			}
			if e := &n.effects[at]; o.IsDef() {
				e.writes |= live.Lanes(o.Sub, t.width)
			} else {
				t.readers += count(e.reads == 0)
				e.reads |= live.Lanes(o.Sub, t.width)
			}
		}
	}
	p.peak(g.nodes)
	for i := range p.regs {
		t := &p.regs[i]
		t.above = t.below != 0
		p.current[top][t.file] += t.width * count(t.above)
		p.current[bottom][t.file] += t.width * count(t.liveOut != 0)
		t.below = t.liveOut
	}
}

func (p *pressure) find(r mir.Reg) (t *tracked, known bool) {
	at := len(p.regs)
	if r.IsVirtual() {
		if p.index[r.Index()] == 0 {
			p.index[r.Index()] = int32(at + 1)
		}
		at = int(p.index[r.Index()] - 1)
	} else if i := slices.IndexFunc(p.regs, func(t tracked) bool { return t.reg == r }); i >= 0 {
		at = i
	}
	if known = at < len(p.regs); !known {
		p.regs = append(p.regs, tracked{reg: r})
	}
	return &p.regs[at], known
}

// peak gives the most lanes that are live at once in an order, and leaves in below those that are live at its top.
func (p *pressure) peak(order []*node) (most [noFile]int) {
	var now [noFile]int
	for i := range p.regs {
		t := &p.regs[i]
		t.below = t.liveOut
		now[t.file] += bits.OnesCount32(t.below)
	}
	for _, n := range slices.Backward(order) {
		written := now
		for _, e := range n.effects {
			written[e.file] += bits.OnesCount32(e.writes &^ e.below)
			lanes := e.below&^e.writes | e.reads
			now[e.file] += bits.OnesCount32(lanes) - bits.OnesCount32(e.below)
			e.below = lanes
		}
		for file := range most {
			most[file] = max(most[file], now[file], written[file])
		}
	}
	return most
}

func (e *effect) liveAfter(end int) (was, is bool) {
	if end == bottom {
		return e.below != 0, e.below&^e.writes|e.reads != 0
	}
	return e.above, (e.above || e.writes != 0) && (e.readers > count(e.reads != 0) || e.liveOut != 0)
}

// after gives the counts at an end once n is placed there.
func (p *pressure) after(n *node, end int) [noFile]int {
	counts := p.current[end]
	for i := range n.effects {
		e := &n.effects[i]
		was, is := e.liveAfter(end)
		counts[e.file] += e.width * (count(is) - count(was))
	}
	return counts
}

func (p *pressure) place(n *node, end int) {
	p.current[end] = p.after(n, end)
	for _, e := range n.effects {
		if end == bottom {
			e.below = e.below&^e.writes | e.reads
		} else {
			_, e.above = e.liveAfter(top)
			e.readers -= count(e.reads != 0)
		}
	}
}
