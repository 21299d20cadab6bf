// Package live works out where registers hold values that are still needed.
//
// Instructions are numbered once, and the interval of a virtual register is computed from its operands whenever it
// is asked for, so a pass that rewrites operands has nothing to update. Each lane of a register has a range
// of its own; a lane that nothing has written is not live, even where the whole register is read.
package live

import (
	"math/bits"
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
		if mid := (low + high) >> 1; r[mid].End > p {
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

// AnyAt reports whether any of some lanes is live at p.
func (iv Interval) AnyAt(p Point, lanes uint32) bool {
	for lanes &= 1<<len(iv) - 1; lanes != 0; lanes &= lanes - 1 {
		if _, ok := iv[bits.TrailingZeros32(lanes)].ValueAt(p); ok {
			return true
		}
	}
	return false
}

// MissingAt gives those of some lanes that are not live at p.
func (iv Interval) MissingAt(p Point, lanes uint32) (missing uint32) {
	for ; lanes != 0; lanes &= lanes - 1 {
		if lane := lanes & -lanes; !iv.AnyAt(p, lane) {
			missing |= lane
		}
	}
	return missing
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
	// mentions are those of the register in hand. They start out in fewMentions.
	mentions    []mention
	fewMentions [24]mention
	flow        laneFlow
	// Intervals are cut from these, to save an allocation each.
	spareRanges   []Range
	spareSegments []Segment
}

// spare is the most ranges or segments that are allocated ahead.
const spare = 512

// Number numbers the instructions in layout order.
func Number(f *mir.Function) *Index {
	x, bounds := &mir.Scratch[Index](f, 1)[0], mir.Scratch[Point](f, 2*f.BlockLimit())
	x.f, x.start, x.end = f, bounds[:f.BlockLimit()], bounds[f.BlockLimit():]
	x.mentions = x.fewMentions[:0]
	instrs := mir.Scratch[*mir.Instr](f, len(f.Blocks)+f.NumInstrs())[:0]
	for _, b := range f.Blocks {
		x.start[b.Number] = Point(len(instrs) * Step)
		instrs = append(instrs, nil)
		for mi := b.First(); mi != nil; mi = mi.Next() {
			mi.Position = int32(len(instrs))
			instrs = append(instrs, mi)
		}
		x.end[b.Number] = Point(len(instrs) * Step)
	}
	x.instrs = instrs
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
	if x.flow.blocks == nil {
		x.flow.prepare(x)
	}
	return x.f.Blocks[x.flow.blockAt[p/Step]]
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

// A mention is a read or a write of some lanes. Mentions sort in the order of the code, and an instruction's reads
// before its writes.
type mention uint64

const writes mention = 1 << 32

func mentionAt(p Point, lanes uint32) mention { return mention(p)<<33 | mention(lanes) }

func (m mention) at() Point     { return Point(m >> 33) }
func (m mention) lanes() uint32 { return uint32(m) }

// Of computes the interval of a virtual register. Its lanes may share a range.
func (x *Index) Of(r mir.Reg) Interval {
	n := NumLanes(x.f, r)
	if len(x.spareRanges) < n {
		x.spareRanges = mir.Scratch[Range](x.f, max(n, min(len(x.instrs), spare)))
	}
	iv := Interval(x.spareRanges[:n:n])
	x.spareRanges = x.spareRanges[n:]
	x.Update(r, iv, 1<<n-1)
	return iv
}

// Update computes some lanes of a register's interval anew.
func (x *Index) Update(r mir.Reg, iv Interval, lanes uint32) {
	lanes &= 1<<len(iv) - 1
	home := x.gather(r, len(iv), lanes)
	for lanes != 0 {
		// Lanes that are always named together have one range.
		lane, alike := lanes&-lanes, lanes
		for i := 0; alike != lane && i < len(x.mentions); i++ {
			if named := x.mentions[i].lanes(); named&lane != 0 {
				alike &= named
			} else {
				alike &^= named
			}
		}
		lanes &^= alike
		for segments := x.laneRange(lane, home); alike != 0; alike &= alike - 1 {
			iv[bits.TrailingZeros32(alike)] = segments
		}
	}
}

// gather lists the mentions of some of a register's n lanes. It gives their block, if they are all in one.
func (x *Index) gather(r mir.Reg, n int, wanted uint32) (home *mir.Block) {
	list, local := x.mentions[:0], true
	for o := range x.f.Mentions(r) {
		lanes, mi := Needed(x.f, o, n)&wanted, o.Parent()
		switch def, tied := o.TiedTo(); {
		case lanes == 0:
			continue
		case o.IsDef():
			if KeepsRest(x.f, o) {
				list = append(list, mentionAt(DefPoint(o), lanes))
			}
			list = append(list, mentionAt(DefPoint(o), lanes)|writes)
		case o.Is(mir.Undef):
			continue
		case tied:
			list = append(list, mentionAt(DefPoint(mi.Operand(def)), lanes))
		default:
			list = append(list, mentionAt(At(mi), lanes))
		}
		local = local && (home == nil || home == mi.Block())
		home = mi.Block()
	}
	if len(list) > 2 || len(list) == 2 && list[0] > list[1] {
		slices.Sort(list)
	}
	x.mentions = list
	if !local {
		return nil
	}
	return home
}

// extend appends the segments of the block that ends at end, whose mentions lead the list, and gives the rest of the
// list.
func extend(r Range, list []mention, end Point, lane uint32, open bool) (Range, []mention, bool) {
	for ; len(list) > 0 && list[0].at() < end; list = list[1:] {
		switch m := list[0]; {
		case m.lanes()&lane == 0:
		case m&writes != 0:
			r, open = append(r, Segment{m.at(), m.at() | 3, m.at()}), true
		case open:
			r[len(r)-1].End = m.at()
		}
	}
	return r, list, open
}

// room gives an empty range that can take n segments. keep claims what it has taken.
func (x *Index) room(n int) Range {
	if len(x.spareSegments) < n {
		x.spareSegments = mir.Scratch[Segment](x.f, min(len(x.instrs), spare)+n)
	}
	return x.spareSegments[:0]
}

func (x *Index) keep(r Range) Range {
	x.spareSegments = x.spareSegments[len(r):]
	return slices.Clip(r)
}

func (x *Index) laneRange(lane uint32, home *mir.Block) Range {
	list := x.mentions
	for len(list) > 0 && list[0].lanes()&lane == 0 {
		list = list[1:]
	}
	if len(list) == 0 {
		return nil
	}
	if home != nil && (list[0]&writes != 0 || len(home.Preds) == 0) {
		r, _, _ := extend(x.room(len(list)), list, x.Last(), lane, false)
		return x.keep(r)
	}
	blocks := x.flow.trace(x, list, lane)
	r := x.room(len(list) + len(blocks))
	for _, n := range blocks {
		b := &x.flow.blocks[n]
		open := b.in != notLive
		if open {
			r = append(r, Segment{b.start, b.start + 1, b.in})
		}
		r, list, open = extend(r, list, b.end, lane, open)
		if open && x.flow.leaves(b) {
			r[len(r)-1].End = b.end
		}
	}
	return x.keep(r)
}

// MarkUndef sets the undef flags of a register's operands: on a read of lanes that hold nothing, and on a write of
// a part that keeps nothing.
func (x *Index) MarkUndef(r mir.Reg, iv Interval) {
	for o := range x.f.Mentions(r) {
		lanes := Lanes(x.f, o.Sub, len(iv))
		if o.IsDef() {
			o.Flags &^= mir.Undef
			lanes = ^lanes
		}
		if (!o.IsDef() || o.Sub != 0) && !iv.AnyAt(Before(o.Parent()), lanes) {
			o.Flags |= mir.Undef
		}
	}
}
