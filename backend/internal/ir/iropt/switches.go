package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/ir"
)

// run is a range of case values with one target.
type run struct {
	low, high apint.Int
	to        *ir.Block
}

// search builds the compares for one switch.
type search struct {
	f         *ir.Function
	value     ir.Value
	otherwise *ir.Block
	// inputs holds what each phi took from the switch, and blocks the new ones.
	inputs map[*ir.Instr]ir.Value
	blocks []*ir.Block
	// complete says that only the cases' values occur.
	complete bool
}

// LowerSwitches turns each switch into a binary search.
func LowerSwitches(f *ir.Function) {
	old := f.Blocks
	if !slices.ContainsFunc(old, func(b *ir.Block) bool { return b.Terminator().Op == ir.OpSwitch }) {
		return
	}
	var layout []*ir.Block
	for _, b := range old {
		layout = append(layout, b)
		if b.Terminator().Op == ir.OpSwitch {
			layout = append(layout, lowerSwitch(b.Terminator())...)
		}
	}
	f.Blocks = layout
	RemoveUnreachable(f)
}

// lowerSwitch gives the blocks that are to follow that of the switch.
func lowerSwitch(in *ir.Instr) []*ir.Block {
	origin := in.Block
	s := &search{f: origin.Func, value: in.Args[0], otherwise: in.Blocks[0], inputs: map[*ir.Instr]ir.Value{}}
	for _, to := range in.Blocks {
		for _, phi := range to.Phis() {
			if s.inputs[phi] == nil {
				s.inputs[phi] = phi.Incoming(origin)
				phi.RemoveIncoming(origin)
			}
		}
	}
	runs, root := runsOf(in), s.otherwise
	if len(runs) > 0 {
		low, high := rangeOf(s.value)
		first, last := runs[0].low, runs[len(runs)-1].high
		s.complete = s.otherwise.Instrs[len(s.otherwise.Phis())].Op == ir.OpUnreachable
		if s.complete || first.SLess(low) {
			low = first
		}
		if s.complete || high.SLess(last) {
			high = last
		}
		root = s.among(runs, low, high)
	}
	origin.Instrs = origin.Instrs[:len(origin.Instrs)-1]
	s.branch(origin, nil, root)
	slices.Reverse(s.blocks)
	return s.blocks
}

func runsOf(in *ir.Instr) (runs []run) {
	var cases []run
	for i := 1; i < len(in.Args); i++ {
		if key := in.Args[i].(*ir.Const).Int(); in.Blocks[i] != in.Blocks[0] {
			cases = append(cases, run{low: key, high: key, to: in.Blocks[i]})
		}
	}
	slices.SortFunc(cases, func(a, b run) int { return a.low.SignedBig().Cmp(b.low.SignedBig()) })
	for _, c := range cases {
		if n := len(runs) - 1; n >= 0 && runs[n].to == c.to && runs[n].high.Plus(1).Eq(c.low) {
			runs[n].high = c.high
		} else {
			runs = append(runs, c)
		}
	}
	return runs
}

// rangeOf gives the least and the greatest signed value that v can have.
func rangeOf(v ir.Value) (low, high apint.Int) {
	width := v.Type().Bits
	if n := UnsignedBits(v); n < width {
		return apint.New(width, 0), apint.Low(width, n)
	}
	high = apint.Low(width, SignedBits(v)-1)
	return high.Not(), high
}

// among gives the block that finds the target for a value that is known to lie between low and high.
func (s *search) among(runs []run, low, high apint.Int) *ir.Block {
	if len(runs) == 1 {
		return s.leaf(runs[0], low, high)
	}
	half := len(runs) / 2
	pivot := runs[half].low
	below := pivot.Plus(-1)
	if s.complete {
		below = runs[half-1].high
	}
	left, right := s.among(runs[:half], low, below), s.among(runs[half:], pivot, high)
	b := s.newBlock("NodeBlock")
	s.branch(b.Block, b.Compare(ir.ICmpSLT, s.value, s.constant(pivot)), left, right)
	return b.Block
}

func (s *search) leaf(r run, low, high apint.Int) *ir.Block {
	if r.low.Eq(low) && r.high.Eq(high) {
		return r.to
	}
	b := s.newBlock("LeafBlock")
	var inside ir.Value
	switch {
	case r.low.Eq(r.high):
		inside = b.Compare(ir.ICmpEQ, s.value, s.constant(r.low))
	case r.low.Eq(low):
		inside = b.Compare(ir.ICmpSLE, s.value, s.constant(r.high))
	case r.high.Eq(high):
		inside = b.Compare(ir.ICmpSGE, s.value, s.constant(r.low))
	case r.low.IsZero():
		inside = b.Compare(ir.ICmpULE, s.value, s.constant(r.high))
	default:
		inside = b.Compare(ir.ICmpULE, b.Binary(ir.OpAdd, s.value, s.constant(r.low.Neg())),
			s.constant(r.high.Sub(r.low)))
	}
	s.branch(b.Block, inside, r.to, s.otherwise)
	return b.Block
}

func (s *search) constant(k apint.Int) ir.Value { return s.f.Module.FromInt(s.value.Type(), k) }

func (s *search) newBlock(name string) *ir.Builder {
	s.blocks = append(s.blocks, s.f.NewBlock(name, nil))
	return ir.AtEnd(s.blocks[len(s.blocks)-1])
}

func (s *search) branch(from *ir.Block, condition ir.Value, to ...*ir.Block) {
	ir.AtEnd(from).Branch(condition, to...)
	for _, b := range to {
		for _, phi := range b.Phis() {
			phi.AddIncoming(s.inputs[phi], from)
		}
	}
}
