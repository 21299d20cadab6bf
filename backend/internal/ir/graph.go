package ir

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
)

// Graph gives the control flow, with each block numbered by its place in Blocks.
func (f *Function) Graph() *flow.Graph {
	g, numbers := flow.NewGraph(len(f.Blocks), 0), f.BlockNumbers()
	for i, b := range f.Blocks {
		for _, to := range b.Succs() {
			g.AddEdge(i, numbers[to])
		}
	}
	return g
}

// BlockNumbers gives each block's place in Blocks.
func (f *Function) BlockNumbers() map[*Block]int {
	numbers := make(map[*Block]int, len(f.Blocks))
	for i, b := range f.Blocks {
		numbers[b] = i
	}
	return numbers
}

// Shape is a snapshot of a function's control flow, with its dominators and loops.
type Shape struct {
	*flow.Graph
	Dominators *flow.Dominators
	Cycles     *flow.Cycles
	Blocks     []*Block
	Numbers    map[*Block]int
}

// Shape analyses the control flow as it is now.
func (f *Function) Shape() *Shape {
	g := f.Graph()
	return &Shape{
		Graph:      g,
		Dominators: g.Dominators(),
		Cycles:     g.Cycles(),
		Blocks:     slices.Clone(f.Blocks),
		Numbers:    f.BlockNumbers(),
	}
}

// Dominates reports whether every path to b passes a.
func (s *Shape) Dominates(a, b *Block) bool {
	return s.Dominators.Dominates(s.Numbers[a], s.Numbers[b])
}

// Loop gives the innermost cycle around a block, or nil.
func (s *Shape) Loop(b *Block) *flow.Cycle { return s.Cycles.Of(s.Numbers[b]) }

// Loops lists the natural loops, outer ones first.
func (s *Shape) Loops() (loops []*flow.Cycle) {
	for _, n := range s.ReversePostOrder() {
		if c := s.Cycles.Of(n); c != nil && c.Header == n && !c.Irreducible {
			loops = append(loops, c)
		}
	}
	return loops
}

// Varies reports whether a value is computed inside a loop.
func (s *Shape) Varies(v Value, loop *flow.Cycle) bool {
	in, ok := v.(*Instr)
	return ok && loop.Contains(s.Numbers[in.Block])
}

// Preheader gives the block through which alone a loop is entered, and which leads nowhere else; or nil.
func (s *Shape) Preheader(loop *flow.Cycle) *Block {
	outside := slices.DeleteFunc(slices.Clone(s.Preds[loop.Header]), loop.Contains)
	if len(outside) != 1 || len(s.Succs[outside[0]]) != 1 {
		return nil
	}
	return s.Blocks[outside[0]]
}
