package ir

import "github.com/litrun/litrun/backend/internal/analysis/flow"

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
