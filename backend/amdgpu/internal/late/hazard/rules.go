package hazard

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Gaps applies the rules of a subtarget. It is kept from function to function.
type Gaps struct {
	f       *fn.Func
	machine *isa.Machine
	gaps    []*gap
	flaws   []*flaw
	// reach is the greatest number of wait states that any gap asks for.
	reach int
	// rare has a bit for each gap whose first instruction is rare, and idle for those that the function has none of.
	rare, idle uint64
	// concerns remembers some opcodes, each in the place that its lowest bits give.
	concerns [256]concern
	// issued is what the scheduler has placed, with nil for a cycle without an instruction.
	issued []*mir.Instr
}

// A concern has a bit for each rule that may apply to an opcode.
type concern struct {
	gaps  uint64
	flaws uint32
	code  op.Code
	// starts has the gaps whose rare first instruction it can be.
	starts uint64
}

// clauseReach is how far back a run of loads is followed.
const clauseReach = 5

// GapsFor picks the rules of a function's subtarget.
func GapsFor(f *fn.Func) *Gaps {
	g := mir.Kept[Gaps](f.Function)
	if g.machine != f.M {
		g.pick(f.M)
	}
	g.f, g.idle = f, g.rare
	if g.rare != 0 {
		for mi := range f.Instrs() {
			g.idle &^= g.concernOf(instr{mi, f.I(mi), f}).starts
		}
	}
	return g
}

func (g *Gaps) pick(m *isa.Machine) {
	*g = Gaps{machine: m, gaps: g.gaps[:0], flaws: g.flaws[:0], reach: clauseReach, issued: g.issued}
	for _, table := range [...][]gap{gaps, matrixGaps} {
		for i := range table {
			if rule := &table[i]; rule.on(m) {
				if rule.rare != nil {
					g.rare |= 1 << len(g.gaps)
				}
				g.gaps = append(g.gaps, rule)
				g.reach = max(g.reach, rule.states)
			}
		}
	}
	for i := range flaws {
		if flaws[i].on(m) {
			g.flaws = append(g.flaws, &flaws[i])
		}
	}
}

func (g *Gaps) concernOf(mi instr) *concern {
	c := &g.concerns[uint8(mi.Op)]
	if c.code != mi.Op {
		*c = g.findConcern(mi)
	}
	return c
}

func (g *Gaps) findConcern(mi instr) concern {
	c := concern{code: mi.Op}
	for i, rule := range g.gaps {
		if rule.second(mi) {
			c.gaps |= 1 << i
		}
		if rule.rare != nil && rule.rare(mi) {
			c.starts |= 1 << i
		}
	}
	for i, rule := range g.flaws {
		if rule.concerns(mi) {
			c.flaws |= 1 << i
		}
	}
	return c
}

// most gives the greatest of what measure says of each of some gaps that applies to mi, and each operand that it picks.
func (g *Gaps) most(mi instr, some uint64, measure func(*gap, use) int) (states int) {
	for some &^= g.idle; some != 0; some &= some - 1 {
		switch rule := g.gaps[bits.TrailingZeros64(some)]; {
		case rule.when != nil && !rule.when(mi):
		case rule.through == nil:
			states = max(states, measure(rule, use{instr: mi}))
		default:
			for i := range mi.Len() {
				if u := (use{mi, mi.Operand(i)}); u.reg() != target.NoReg && rule.through(u) {
					states = max(states, measure(rule, u))
				}
			}
		}
	}
	return states
}

func (rule *gap) after(first instr, u use) int {
	if rule.statesAfter != nil {
		return rule.statesAfter(first, u)
	}
	return rule.states
}

// Restart forgets what has been issued.
func (g *Gaps) Restart() { g.issued = g.issued[:0] }

// Issue records instructions, one for each cycle.
func (g *Gaps) Issue(instrs []*mir.Instr) { g.issued = append(g.issued, instrs...) }

// Idle records cycles without an instruction.
func (g *Gaps) Idle(cycles int) {
	if cycles >= g.reach {
		g.Restart()
		return
	}
	for range cycles {
		g.issued = append(g.issued, nil)
	}
}

// Needed gives the wait states that an instruction still needs behind what has been issued.
func (g *Gaps) Needed(next *mir.Instr) int {
	if len(g.issued) == 0 {
		return 0
	}
	mi := instr{next, g.f.I(next), g.f}
	states := g.most(mi, g.concernOf(mi).gaps, func(rule *gap, u use) int {
		for distance := range min(len(g.issued), rule.states) {
			if first := g.issued[len(g.issued)-1-distance]; first != nil && rule.first(mi.at(first), u) {
				return rule.after(mi.at(first), u) - distance
			}
		}
		return 0
	})
	if states == 0 && mayBeReplayed(mi) && breaksClause(mi, g.issued) {
		return 1
	}
	return states
}

// neededOnAnyPath is Needed for some gaps, and every way in which control can reach mi.
func (g *Gaps) neededOnAnyPath(mi instr, some uint64) int {
	states := g.most(mi, some, func(rule *gap, u use) (states int) {
		search(mi, 0, func(distance int, first instr) (int, step) {
			if rule.first(first, u) {
				states = max(states, rule.after(first, u)-distance)
				return 0, ended
			}
			distance += fn.WaitStates(first.Instr)
			if distance >= rule.states {
				return 0, ended
			}
			return distance, goOn
		})
		return states
	})
	if states == 0 && mayBeReplayed(mi) && breaksClause(mi, g.justBefore(mi.Instr)) {
		return 1
	}
	return states
}

// justBefore lists the last instructions that precede mi in the layout.
func (g *Gaps) justBefore(mi *mir.Instr) []*mir.Instr {
	g.Restart()
	for b, prev := mi.Block(), mi.Prev(); len(g.issued) < clauseReach; {
		if prev != nil {
			if fn.WaitStates(prev) > 0 {
				g.issued = append(g.issued, prev)
			}
			prev = prev.Prev()
		} else if b = b.LayoutPrev(); b != nil {
			prev = b.Last()
		} else {
			break
		}
	}
	slices.Reverse(g.issued)
	return g.issued
}

func mayBeReplayed(mi instr) bool {
	return mi.f.M.Has(subtarget.XnackEnabled) && (isSMEM(mi) || isVMEM(mi) && mi.f.M.Gen < subtarget.GFX10)
}

// breaksClause reports whether mi cannot join the loads just before it. They may be replayed together after a page
// fault, so none may overwrite what another reads. The source is llc 21.1.8.
func breaksClause(mi instr, issued []*mir.Instr) bool {
	clause, loads := append(make([]*mir.Instr, 0, clauseReach+1), mi.Instr), false
	for _, other := range slices.Backward(issued[max(len(issued)-clauseReach, 0):]) {
		if other == nil || mi.f.I(other).ReplayUnit() != mi.info.ReplayUnit() {
			break
		}
		clause = append(clause, other)
		loads = loads || other.NumDefs() > 0
	}
	return loads && (mi.Is(target.MayStore) || slices.ContainsFunc(clause, func(writer *mir.Instr) bool {
		return slices.ContainsFunc(clause, func(reader *mir.Instr) bool { return readsResult(reader, writer) })
	}))
}

func readsResult(reader, writer *mir.Instr) bool {
	for i := range writer.NumDefs() {
		if reader.Reads(writer.Reg(i)) {
			return true
		}
	}
	return false
}
