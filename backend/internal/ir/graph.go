package ir

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
)

// Graph gives the control flow, with each block numbered by its place in Blocks. It is shared: do not change it.
func (f *Function) Graph() *flow.Graph { return f.outline().Graph }

// Outline is a snapshot of a function's control flow.
type Outline struct {
	*flow.Graph
	Blocks  []*Block
	numbers Table[int32]
}

// Number gives a block's place in Blocks; zero for one that is newer.
func (o *Outline) Number(b *Block) int { return int(o.numbers.get(b.entry.number)) }

// Outline gives the control flow as it is now. It is shared for as long as that stays: do not change it.
func (f *Function) Outline() *Outline { return &f.outline().Outline }

// Shape is an outline with its dominators and loops.
type Shape struct {
	Outline
	Dominators *flow.Dominators
	Cycles     *flow.Cycles
}

// Shape analyses the control flow as it is now. It is shared for as long as that stays: do not change it.
func (f *Function) Shape() *Shape {
	s := f.outline()
	s.Dominators, s.Cycles = s.Graph.Dominators(), s.Graph.Cycles()
	return s
}

// outline gives a Shape that may lack its dominators and cycles.
func (f *Function) outline() *Shape {
	if f.shape != nil && f.shape.describes(f) {
		return f.shape
	}
	s := &Shape{Outline: Outline{
		Graph:   flow.NewGraph(len(f.Blocks), 0),
		Blocks:  slices.Clone(f.Blocks),
		numbers: *NewTable[int32](f),
	}}
	for i, b := range f.Blocks {
		s.numbers.Set(b, int32(i))
	}
	for i, b := range f.Blocks {
		f.LookAhead(i)
		for _, to := range b.Succs() {
			s.AddEdge(i, s.Number(to))
		}
	}
	f.shape = s
	return s
}

func (s *Shape) describes(f *Function) bool {
	if !slices.Equal(s.Blocks, f.Blocks) {
		return false
	}
	for i, b := range f.Blocks {
		f.LookAhead(i)
		if !slices.EqualFunc(s.Succs[i], b.Succs(), func(n int, to *Block) bool { return s.Blocks[n] == to }) {
			return false
		}
	}
	return true
}

// Dominates reports whether every path to b passes a.
func (s *Shape) Dominates(a, b *Block) bool {
	return a == b || s.Dominators.Dominates(s.Number(a), s.Number(b))
}

// Loop gives the innermost cycle around a block, or nil.
func (s *Shape) Loop(b *Block) *flow.Cycle { return s.Cycles.Of(s.Number(b)) }

// Loops lists the natural loops, outer ones first.
func (s *Shape) Loops() (loops []*flow.Cycle) {
	for _, n := range s.Order() {
		if c := s.Cycles.Of(n); c != nil && c.Header == n && !c.Irreducible {
			loops = append(loops, c)
		}
	}
	return loops
}

// Varies reports whether a value is computed inside a loop.
func (s *Shape) Varies(v Value, loop *flow.Cycle) bool {
	in, ok := v.(*Instr)
	return ok && loop.Contains(s.Number(in.Block))
}

// Preheader gives the block through which alone a loop is entered, and which leads nowhere else; or nil.
func (s *Shape) Preheader(loop *flow.Cycle) *Block {
	outside := slices.DeleteFunc(append(make([]int, 0, 4), s.Preds[loop.Header]...), loop.Contains)
	if len(outside) != 1 || len(s.Succs[outside[0]]) != 1 {
		return nil
	}
	return s.Blocks[outside[0]]
}
