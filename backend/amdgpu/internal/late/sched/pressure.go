package sched

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// The register files whose use is counted.
const (
	scalars = iota
	vectors
	accumulators
	noFile
)

// demand is a number of registers in each file.
type demand [noFile]int

func fileOf(f *fn.Func, r mir.Reg) int {
	switch {
	case f.IsSGPR(r):
		return scalars
	case isa.HasVGPRs(f.ClassOf(r)):
		return vectors
	}
	return accumulators
}

// lives answers where virtual registers are live. Scheduling changes nothing about that at the ends of a region.
type lives struct {
	*live.Index
	f         *mir.Function
	intervals []live.Interval
	// ends lists the last points of the regions, in order, and liveOut the lanes that are live at each.
	ends    []live.Point
	liveOut []demand
}

func newLives(f *fn.Func, all []region) *lives {
	l := &lives{Index: live.Number(f.Function), intervals: mir.Scratch[live.Interval](f.Function, f.NumRegs())}
	l.f = f.Function
	for _, r := range all {
		l.ends = append(l.ends, l.lastPoint(r))
	}
	slices.Sort(l.ends)
	l.liveOut = make([]demand, len(all)+1)
	for i := range l.intervals {
		r := target.Virtual(i)
		if f.Def(r) == nil {
			continue
		}
		l.intervals[i] = l.Of(r)
		file := fileOf(f, r)
		for lane := 0; lane < len(l.intervals[i]); lane += live.LanesIn(f.Function, 32) {
			for _, s := range l.intervals[i][lane] {
				l.liveOut[l.regionFrom(s.Start)][file]++
				l.liveOut[l.regionFrom(s.End)][file]--
			}
		}
	}
	for i := range all {
		for file, n := range l.liveOut[i] {
			l.liveOut[i+1][file] += n
		}
	}
	return l
}

func (l *lives) lastPoint(r region) live.Point {
	if r.end != nil {
		return live.Before(r.end)
	}
	return l.End(r.block) - 1
}

// needed gives the lanes that an input reads and that hold something.
func (l *lives) needed(o *mir.Operand, n int) uint32 {
	lanes := live.Needed(l.f, o, n)
	if o.Reg().IsVirtual() && n > 1 {
		lanes &= l.intervals[o.Reg().Index()].LanesAt(live.Before(o.Parent()))
	}
	return lanes
}

// regionFrom gives the place in ends of the first region that does not end before p.
func (l *lives) regionFrom(p live.Point) int {
	i, _ := slices.BinarySearch(l.ends, p)
	return i
}

// tracked is a register that the region names.
type tracked struct {
	reg mir.Reg
	// width is in whole registers.
	file, width, lanes int
	liveOut            uint32
	// below has the lanes that are live above what is placed at the bottom.
	below uint32
	// above says that the register is live below what is placed at the top, and readers counts those not placed there.
	above   bool
	readers int
	// mentions heads the list of the effects on it.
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
	by    [noFile]int16
	known bool
}

// pressure counts the live registers at the inner edge of both zones. A tuple counts whole while any lane is live.
type pressure struct {
	regs []tracked
	// index gives, for each virtual register, one more than its place in regs.
	index   []int32
	current [2]demand
	// liveOut counts the lanes of all virtual registers at the end, whether or not the region names them.
	liveOut  demand
	inHalves bool
	// step is the most that one node names, and so can add.
	step demand
}

// words counts the whole registers that a set of lanes touches.
func (p *pressure) words(lanes uint32) int {
	const lowHalves = 0x55555555
	if p.inHalves {
		lanes = (lanes | lanes>>1) & lowHalves
	}
	return bits.OnesCount32(lanes)
}

// start prepares for a region, and gives the peak of its present order.
func (p *pressure) start(g *graph, l *lives, r region) demand {
	end := l.lastPoint(r)
	operands := 0
	for _, mi := range g.instrs {
		operands += mi.Len()
	}
	for i := range p.regs {
		if r := p.regs[i].reg; r.IsVirtual() {
			p.index[r.Index()] = 0
		}
	}
	p.index = append(p.index, make([]int32, max(g.NumRegs()-len(p.index), 0))...)
	// Effects point into regs, so it must not move.
	*p = pressure{regs: slices.Grow(p.regs[:0], operands), index: p.index}
	p.inHalves = l.f.Is(mir.HalvesApart)
	p.liveOut = l.liveOut[l.regionFrom(end)]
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
				size := g.ClassOf(reg).Bits
				t.file, t.width, t.lanes = fileOf(g.Func, reg), (size+31)/32, live.LanesIn(l.f, size)
				if reg.IsVirtual() {
					t.liveOut = l.intervals[reg.Index()].LanesAt(end)
				} else if r.end != nil && r.end.Reads(reg) {
					t.liveOut = live.Lanes(l.f, 0, t.lanes)
				}
			}
			at := slices.IndexFunc(n.effects, func(e effect) bool { return e.tracked == t })
			if at < 0 {
				at, n.effects = len(n.effects), append(n.effects, effect{tracked: t})
			}
			if e := &n.effects[at]; o.IsDef() {
				e.writes |= live.Lanes(l.f, o.Sub, t.lanes)
			} else {
				t.readers += count(e.reads == 0)
				e.reads |= l.needed(o, t.lanes)
			}
		}
	}
	for _, n := range g.nodes {
		var named demand
		for i := range n.effects {
			e := &n.effects[i]
			e.node, e.next, e.mentions = n, e.mentions, e
			named[e.file] += e.width
			p.step[e.file] = max(p.step[e.file], named[e.file])
		}
	}
	before := p.peak(g.nodes)
	for i := range p.regs {
		t := &p.regs[i]
		t.above = t.below != 0
		p.current[top][t.file] += t.width * count(t.above)
		p.current[bottom][t.file] += t.width * count(t.liveOut != 0)
		t.below = t.liveOut
	}
	return before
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

// peak gives the most lanes of virtual registers that an order needs at once, where no result takes the place of an
// input. It leaves in below those that are live at the top.
func (p *pressure) peak(order []*node) demand {
	now, most := p.liveOut, p.liveOut
	for i := range p.regs {
		p.regs[i].below = p.regs[i].liveOut
	}
	for _, n := range slices.Backward(order) {
		during := now
		for _, e := range n.effects {
			lanes := e.below&^e.writes | e.reads
			if e.reg.IsVirtual() {
				during[e.file] += p.words((e.writes | e.reads) &^ e.below)
				now[e.file] += p.words(lanes) - p.words(e.below)
			}
			e.below = lanes
		}
		for file := range most {
			most[file] = max(most[file], during[file])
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

// after gives the count of a file at an end once n is placed there.
func (p *pressure) after(n *node, end, file int) int {
	if !n.growth[end].known {
		n.measureGrowth(end)
	}
	return p.current[end][file] + int(n.growth[end].by[file])
}

func (n *node) measureGrowth(end int) {
	g := growth{known: true}
	for i := range n.effects {
		e := &n.effects[i]
		was, is := e.liveAfter(end)
		g.by[e.file] += int16(e.width * (count(is) - count(was)))
	}
	n.growth[end] = g
}

func (p *pressure) place(n *node, end int) {
	for file := range noFile {
		p.current[end][file] = p.after(n, end, file)
	}
	for i := range n.effects {
		e := &n.effects[i]
		below, above := e.below, e.above
		if end == bottom {
			e.below = e.below&^e.writes | e.reads
		} else {
			_, e.above = e.liveAfter(top)
			e.readers -= count(e.reads != 0)
		}
		if e.below != below || e.above != above || end == top && e.reads != 0 && e.readers <= 1 {
			for other := e.mentions; other != nil; other = other.next {
				other.node.growth[end].known = false
			}
		}
	}
}
