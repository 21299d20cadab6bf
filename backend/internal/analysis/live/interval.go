// Package live works out where registers hold values that are still needed.
//
// Instructions are numbered once, and the interval of a virtual register is computed from its operands whenever it
// is asked for, so a pass that rewrites operands has nothing to update. Each lane of a register has a range
// of its own; a lane that nothing has written is not live, even where the whole register is read.
package live

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
)

// Point is a place in the code. An instruction has four: before it, where early clobbers are written, where inputs
// are read and results written, and where unused results die. The start of a block counts as an instruction.
type Point int32

// Step is the distance between two instructions.
const Step = 4

// Segment is a stretch, without its end, over which a lane keeps one value.
type Segment struct {
	Start, End Point
	// Value is where the value is written, or the start of the block in which several meet.
	Value Point
}

// Range is a list of segments in order.
type Range []Segment

// Find gives the first segment that ends behind p.
func (r Range) Find(p Point) int {
	low, high := 0, len(r)
	for low < high {
		if mid := (low + high) / 2; r[mid].End > p {
			high = mid
		} else {
			low = mid + 1
		}
	}
	return low
}

// ValueAt gives the value that is live at p.
func (r Range) ValueAt(p Point) (Point, bool) {
	if i := r.Find(p); i < len(r) && r[i].Start <= p {
		return r[i].Value, true
	}
	return 0, false
}

// Interval has a range for each lane of a virtual register.
type Interval []Range

// LanesAt gives the lanes that are live at p.
func (iv Interval) LanesAt(p Point) (lanes uint32) {
	for i, r := range iv {
		if _, ok := r.ValueAt(p); ok {
			lanes |= 1 << i
		}
	}
	return lanes
}

// Bounds gives the first and the last point of the interval; both are zero if it is empty.
func (iv Interval) Bounds() (start, end Point) {
	for _, r := range iv {
		if len(r) > 0 {
			if end == 0 || r[0].Start < start {
				start = r[0].Start
			}
			end = max(end, r[len(r)-1].End)
		}
	}
	return start, end
}

// Index numbers a function's instructions, in their Position. One that replaces another takes over its Position.
type Index struct {
	f          *mir.Function
	start, end []Point
	instrs     []*mir.Instr
	mentions   []mention
	flow       laneFlow
	// Intervals are cut from these, to save an allocation each.
	spareRanges   []Range
	spareSegments []Segment
}

// spare is the most ranges or segments that are allocated ahead.
const spare = 512

// Number numbers the instructions in layout order.
func Number(f *mir.Function) *Index {
	n := len(f.Blocks)
	for range f.Instrs() {
		n++
	}
	bounds := mir.Scratch[Point](f, 2*f.BlockLimit())
	x := &Index{f: f, start: bounds[:f.BlockLimit()], end: bounds[f.BlockLimit():]}
	x.instrs, x.mentions = mir.Scratch[*mir.Instr](f, n)[:0], mir.Scratch[mention](f, 16)
	for _, b := range f.Blocks {
		x.start[b.Number] = Point(len(x.instrs) * Step)
		x.instrs = append(x.instrs, nil)
		for mi := range b.Instrs() {
			mi.Position = int32(len(x.instrs))
			x.instrs = append(x.instrs, mi)
		}
		x.end[b.Number] = Point(len(x.instrs) * Step)
	}
	return x
}

// Replace gives an instruction the number of another.
func (x *Index) Replace(old, with *mir.Instr) {
	with.Position, x.instrs[old.Position] = old.Position, with
}

// Instr gives the instruction at a point, or nil at the start of a block.
func (x *Index) Instr(p Point) *mir.Instr { return x.instrs[p/Step] }

// Start is the first point of a block.
func (x *Index) Start(b *mir.Block) Point { return x.start[b.Number] }

// BlockStartingAt is the inverse of Start.
func (x *Index) BlockStartingAt(p Point) *mir.Block {
	i, _ := slices.BinarySearchFunc(x.f.Blocks, p, func(b *mir.Block, p Point) int { return int(x.Start(b) - p) })
	return x.f.Blocks[i]
}

// End is the point behind a block.
func (x *Index) End(b *mir.Block) Point { return x.end[b.Number] }

// Last is the point behind the function.
func (x *Index) Last() Point { return Point(len(x.instrs) * Step) }

// IsLocal reports whether an interval lies within one block.
func (x *Index) IsLocal(iv Interval) bool {
	start, end := iv.Bounds()
	return end != 0 && x.Instr(start) != nil && x.Instr(start).Block() != nil && end < x.End(x.Instr(start).Block())
}

// At is where an instruction reads and writes.
func At(mi *mir.Instr) Point { return Point(mi.Position)*Step + 2 }

// Before is where the inputs of an instruction are still live, and none of its results yet.
func Before(mi *mir.Instr) Point { return Point(mi.Position) * Step }

// DefPoint is where a result is written.
func DefPoint(o *mir.Operand) Point {
	if o.Is(mir.EarlyClobber) {
		return At(o.Parent()) - 1
	}
	return At(o.Parent())
}

type mention struct {
	at    Point
	def   bool
	lanes uint32
	block *mir.Block
}

// sortMentions puts mentions in the order of the code, and an instruction's reads before its writes.
func sortMentions(list []mention) {
	key := func(m *mention) Point {
		if m.def {
			return 2*m.at + 1
		}
		return 2 * m.at
	}
	// Most lists are too short to pay for the library's calls.
	const short = 12
	if len(list) > short {
		slices.SortFunc(list, func(a, b mention) int { return int(key(&a) - key(&b)) })
		return
	}
	for i := range list {
		for j := i; j > 0 && key(&list[j]) < key(&list[j-1]); j-- {
			list[j], list[j-1] = list[j-1], list[j]
		}
	}
}

// Of computes the interval of a virtual register.
func (x *Index) Of(r mir.Reg) Interval {
	n := NumLanes(x.f, r)
	list := x.mentions[:0]
	whole := true
	local := true
	for o := range x.f.Mentions(r) {
		m := mention{At(o.Parent()), o.IsDef(), Needed(x.f, o, n), o.Parent().Block()}
		if m.def {
			m.at = DefPoint(o)
			if KeepsRest(x.f, o) {
				list = append(list, mention{at: m.at, lanes: m.lanes, block: m.block})
			}
		} else if o.Is(mir.Undef) {
			continue
		} else if def, tied := o.TiedTo(); tied {
			m.at = DefPoint(o.Parent().Operand(def))
		}
		list, whole = append(list, m), whole && o.Sub == 0 && o.Unread == 0
		local = local && m.block == list[0].block
	}
	sortMentions(list)
	x.mentions = list
	if len(x.spareRanges) < n {
		x.spareRanges = mir.Scratch[Range](x.f, max(n, min(len(x.instrs), spare)))
	}
	iv := Interval(x.spareRanges[:n:n])
	x.spareRanges = x.spareRanges[n:]
	for lane := range iv {
		if whole && lane > 0 {
			iv[lane] = iv[0]
		} else {
			iv[lane] = x.laneRange(1<<lane, local)
		}
	}
	return iv
}

// extend appends the segments of one block, whose mentions lead the list, and gives the rest of the list.
func extend(r Range, list []mention, b *mir.Block, lane uint32, open bool) (Range, []mention, bool) {
	for ; len(list) > 0 && list[0].block == b; list = list[1:] {
		switch m := &list[0]; {
		case m.lanes&lane == 0:
		case m.def:
			r, open = append(r, Segment{m.at, m.at | 3, m.at}), true
		case open:
			r[len(r)-1].End = m.at
		}
	}
	return r, list, open
}

func (x *Index) laneRange(lane uint32, local bool) (r Range) {
	list := x.mentions
	first := slices.IndexFunc(list, func(m mention) bool { return m.lanes&lane != 0 })
	if first < 0 {
		return nil
	}
	if local && (list[first].def || len(list[0].block.Preds) == 0) {
		if len(x.spareSegments) < len(list) {
			x.spareSegments = mir.Scratch[Segment](x.f, min(len(x.instrs), spare)+len(list))
		}
		r, _, _ = extend(x.spareSegments[:0], list[first:], list[0].block, lane, false)
		x.spareSegments = x.spareSegments[len(r):]
		return r
	}
	blocks := x.flow.trace(x, lane)
	in := func(b *mir.Block) Point { return x.flow.facts[b.Number].in }
	for _, b := range blocks {
		open := in(b) != notLive
		if open {
			r = append(r, Segment{x.Start(b), x.Start(b) + 1, in(b)})
		}
		r, list, open = extend(r, list, b, lane, open)
		if open && slices.ContainsFunc(b.Succs, func(s *mir.Block) bool { return in(s) != notLive }) {
			r[len(r)-1].End = x.End(b)
		}
	}
	return r
}

// MarkUndef sets the undef flags of a register's operands: on a read of lanes that hold nothing, and on a write of
// a part that keeps nothing.
func (x *Index) MarkUndef(r mir.Reg, iv Interval) {
	for o := range x.f.Mentions(r) {
		lanes, before := Lanes(x.f, o.Sub, len(iv)), iv.LanesAt(Before(o.Parent()))
		if o.IsDef() {
			o.Flags &^= mir.Undef
		}
		if o.IsDef() && o.Sub != 0 && before&^lanes == 0 || !o.IsDef() && before&lanes == 0 {
			o.Flags |= mir.Undef
		}
	}
}
