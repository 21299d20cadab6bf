package flow

// Dominators is a dominator tree.
type Dominators struct {
	// Parent is each block's immediate dominator; -1 for the entry and for unreachable blocks.
	Parent []int
	// Children are in reverse post-order.
	Children [][]int
	spans    spans
}

// Dominators computes the tree by the iteration of Cooper, Harvey and Kennedy.
func (g *Graph) Dominators() *Dominators {
	if g.dominators != nil {
		return g.dominators
	}
	n, order := len(g.Succs), g.Order()
	d := &Dominators{Parent: make([]int, n), Children: make([][]int, n)}
	rank := make([]int, n)
	for i := range d.Parent {
		d.Parent[i] = -1
	}
	for i, b := range order {
		rank[b] = i
	}
	for changed := true; changed; {
		changed = false
		for _, b := range order[1:] {
			parent := -1
			for _, p := range g.Preds[b] {
				if p != g.Entry && d.Parent[p] < 0 {
					continue
				}
				for parent >= 0 && parent != p {
					if rank[p] > rank[parent] {
						p = d.Parent[p]
					} else {
						parent = d.Parent[parent]
					}
				}
				parent = p
			}
			changed = changed || d.Parent[b] != parent
			d.Parent[b] = parent
		}
	}
	for _, b := range order[1:] {
		d.Children[d.Parent[b]] = append(d.Children[d.Parent[b]], b)
	}
	d.spans = spansOf(g.Entry, d.Children)
	g.dominators = d
	return d
}

// Reachable reports whether the entry leads to b.
func (d *Dominators) Reachable(b int) bool { return d.spans.reached(b) }

// Dominates reports whether every path to b passes a. That holds for b itself, and for an unreachable b.
func (d *Dominators) Dominates(a, b int) bool { return !d.Reachable(b) || d.spans.encloses(a, b) }

// Rank orders blocks so that each comes after those that dominate it.
func (d *Dominators) Rank(b int) int { return d.spans[b].enter }

// Common gives the nearest block that dominates both, or -1 if one is unreachable.
func (d *Dominators) Common(a, b int) int {
	for a >= 0 && !d.spans.encloses(a, b) {
		a = d.Parent[a]
	}
	return a
}
