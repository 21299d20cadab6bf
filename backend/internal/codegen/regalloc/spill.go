package regalloc

import (
	"cmp"
	"math"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A register without a place gets a slot for each of its lanes, and is cut into pieces: first one for each run of
// nearby instructions that name it, and if such a piece finds no place either, one for each instruction.
//
//	%a = ...                 %b = ...; save %b
//	call                     call
//	use %a           =>      %c = restore; use %c
//	use %a                   use %c
//
// A run ends where the active lanes change, so each lane saves what it wrote and restores what it reads. Nothing is
// ever put at the edge of a block. A register that only holds constants has no slots: its pieces compute them again.

// maxRunGap is the most instructions between two of one run.
const maxRunGap = 24

// home tells where the pieces of a spilled register get their lanes from: a slot, or an instruction to repeat.
type home struct {
	slots   []Slot
	remakes []*mir.Instr
}

type piece struct {
	*home
	// single marks one that serves one instruction, and cannot be cut further.
	single bool
}

type spiller struct {
	f *mir.Function
	t Target
	// pieces is by register, and ends behind the last that is one.
	pieces []piece
	// moves are the saves and restores.
	moves map[*mir.Instr]bool

	// These hold for one attempt. stretch numbers, by position, the stretches that no run leaves.
	stretch []int
	slots   map[*target.Bank]*shelf
}

// pieceOf gives one without a home for a register that is no piece.
func (s *spiller) pieceOf(r mir.Reg) piece {
	if r.Index() < len(s.pieces) {
		return s.pieces[r.Index()]
	}
	return piece{}
}

func (s *spiller) weigh(c *candidate, depths []int) float64 {
	if s.pieceOf(c.reg).single {
		return math.Inf(1)
	}
	var uses float64
	for o := range s.f.Mentions(c.reg) {
		uses += float64(frequency(depths[o.Parent().Block().Number]))
	}
	if def := s.f.Def(c.reg); def != nil && s.t.IsCheap(def) {
		uses /= 4
	}
	start, end := c.interval.Bounds()
	return uses / float64((end-start)/live.Step+maxRunGap)
}

// frequency guesses how often a block runs, from the number of loops around it.
func frequency(depth int) int { return 1 << min(3*depth, 24) }

func (s *spiller) spill(homeless []*candidate, x *live.Index) {
	if s.moves == nil {
		s.moves = map[*mir.Instr]bool{}
	}
	s.stretch, s.slots = make([]int, x.Last()/live.Step), map[*target.Bank]*shelf{}
	for p := 1; p < len(s.stretch); p++ {
		s.stretch[p] = s.stretch[p-1]
		if mi := x.Instr(live.Point(p-1) * live.Step); mi == nil || mi.Is(target.Call) || s.t.ChangesLanes(mi) {
			s.stretch[p]++
		}
	}
	for _, c := range homeless {
		s.cut(c)
	}
}

func (s *spiller) cut(c *candidate) {
	own := s.pieceOf(c.reg)
	again := own.home != nil
	if !again {
		own.home = s.newHome(c)
	}
	var instrs []*mir.Instr
	for o := range s.f.Mentions(c.reg) {
		instrs = append(instrs, o.Parent())
	}
	slices.SortFunc(instrs, func(a, b *mir.Instr) int { return cmp.Compare(a.Position, b.Position) })
	instrs = slices.DeleteFunc(slices.Compact(instrs), func(mi *mir.Instr) bool {
		needless := s.moves[mi] || mi.Op == op.IMPLICIT_DEF || slices.Contains(own.remakes, mi)
		if needless {
			mi.Erase()
		}
		return needless
	})
	for len(instrs) > 0 {
		n := 1
		for !again && n < len(instrs) && s.areNear(instrs[n-1], instrs[n]) {
			n++
		}
		s.serve(instrs[:n], c, piece{home: own.home, single: n == 1})
		instrs = instrs[n:]
	}
}

func (s *spiller) areNear(a, b *mir.Instr) bool {
	return s.stretch[a.Position] == s.stretch[b.Position] && b.Position-a.Position <= maxRunGap
}

func (s *spiller) newHome(c *candidate) *home {
	if remakes := s.remakes(c); remakes != nil {
		return &home{remakes: remakes}
	}
	h := &home{}
	for _, lane := range c.interval {
		h.slots = append(h.slots, s.slotFor(s.f.Class(c.reg).Bank, lane))
	}
	return h
}

// remakes gives the one cheap instruction that writes each lane, or nil if any lane has others.
func (s *spiller) remakes(c *candidate) []*mir.Instr {
	defs := make([]*mir.Instr, len(c.interval))
	for o := range s.f.Mentions(c.reg) {
		if !o.IsDef() {
			break
		}
		for lane := firstLane(s.f, o); lane < firstLane(s.f, o)+laneCount(s.f, o); lane++ {
			if defs[lane] != nil || !s.t.IsCheap(o.Parent()) {
				return nil
			}
			defs[lane] = o.Parent()
		}
	}
	return defs
}

// slotFor finds a slot of this attempt that is free during a range, or else makes one.
func (s *spiller) slotFor(bank *target.Bank, r live.Range) Slot {
	if s.slots[bank] == nil {
		s.slots[bank] = &shelf{}
	}
	return s.slots[bank].take(r, func() Slot { return s.t.NewSlot(bank) })
}

// serve gives a run a register of its own, loads the lanes that it reads, and stores those that it leaves changed.
func (s *spiller) serve(run []*mir.Instr, c *candidate, p piece) {
	fresh, n := s.f.NewRegIn(s.f.Class(c.reg)), len(c.interval)
	s.pieces = append(s.pieces, make([]piece, fresh.Index()+1-len(s.pieces))...)
	s.pieces[fresh.Index()] = p
	var present uint32
	writers := make([]*mir.Instr, n)
	for _, mi := range run {
		reads, writes := s.lanesOf(mi, c.reg, n)
		for lane := range n {
			if c.interval.AnyAt(live.Before(mi), reads&^present&(1<<lane)) {
				present |= s.restore(mi, fresh, lane, p.home)
			}
			if writes>>lane&1 != 0 {
				writers[lane] = mi
			}
		}
		present |= writes
		mi.ReplaceReg(c.reg, fresh)
	}
	needed := c.interval.LanesAt(live.At(run[len(run)-1]) + 1)
	for lane, mi := range slices.Backward(writers) {
		if mi != nil && needed>>lane&1 != 0 {
			s.moves[s.t.Save(mi, mir.UsePart(fresh, lanesAsPart(s.f, lane, 1, n)), p.slots[lane])] = true
		}
	}
}

// restore fills a lane before an instruction, and gives all the lanes that this fills.
func (s *spiller) restore(before *mir.Instr, r mir.Reg, lane int, from *home) uint32 {
	n := live.NumLanes(s.f, r)
	if from.remakes == nil {
		s.moves[s.t.Restore(before, defPart(r, lanesAsPart(s.f, lane, 1, n)), from.slots[lane])] = true
		return 1 << lane
	}
	if before.Is(target.Terminator) {
		before = before.Block().FirstTerminator()
	}
	again := s.f.Clone(from.remakes[lane])
	before.Block().Insert(again, before)
	again.Operand(0).SetReg(r)
	s.moves[again] = true
	return live.Lanes(s.f, again.Operand(0).Sub, n)
}

func (s *spiller) lanesOf(mi *mir.Instr, r mir.Reg, n int) (reads, writes uint32) {
	for i := range mi.Len() {
		switch o := mi.Operand(i); {
		case o.Reg() != r:
		case o.IsDef():
			writes |= live.Lanes(s.f, o.Sub, n)
			if live.KeepsRest(s.f, o) {
				reads |= live.Lanes(s.f, o.Sub, n)
			}
		case !o.Is(mir.Undef):
			reads |= live.Lanes(s.f, o.Sub, n)
		}
	}
	return reads, writes
}
