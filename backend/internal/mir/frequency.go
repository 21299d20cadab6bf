package mir

import "slices"

// Frequencies estimates, by block number, how often each block runs in one call.
func (f *Function) Frequencies() []float64 {
	const mostRounds = 4096
	graph, blocks := f.Graph()
	cycles, order := graph.Cycles(), graph.Order()
	rank, rounds, runs := make([]int, len(blocks)), make([]float64, len(blocks)), make([]float64, len(blocks))
	for i, n := range order {
		rank[n], rounds[n] = i, 1
	}
	// spread lets one entry flow through blocks, and gives the share that comes back to the first.
	spread := func(part []int) (back float64) {
		for _, n := range part {
			runs[n] = 0
		}
		runs[part[0]] = 1
		for _, n := range part {
			runs[n] *= rounds[n]
			for i, succ := range blocks[n].Succs {
				switch share := runs[n] * blocks[n].SuccProb(i).Share(); {
				case succ.Number == part[0]:
					back += share
				case rank[succ.Number] > rank[n]:
					runs[succ.Number] += share
				}
			}
		}
		return back
	}
	for _, n := range slices.Backward(order) {
		if loop := cycles.Of(n); loop != nil && loop.Header == n {
			body := slices.SortedFunc(slices.Values(loop.Blocks), func(a, b int) int { return rank[a] - rank[b] })
			rounds[n] = 1 / max(1-spread(body), 1.0/mostRounds)
		}
	}
	spread(order)
	return runs
}

// Share gives a known probability as a number from zero to one.
func (p Probability) Share() float64 { return float64(p) / float64(Certain) }
