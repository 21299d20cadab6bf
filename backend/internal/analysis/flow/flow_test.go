package flow

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func graphOf(n int, edges ...[2]int) *Graph {
	g := NewGraph(n, 0)
	for _, e := range edges {
		g.AddEdge(e[0], e[1])
	}
	return g
}

// reaches reports whether a path of at least one edge leads from one block to another without passing avoid.
func reaches(g *Graph, from, to, avoid int) bool {
	seen := map[int]bool{avoid: true}
	for todo := slices.Clone(g.Succs[from]); len(todo) > 0; todo = todo[1:] {
		if b := todo[0]; !seen[b] {
			seen[b], todo = true, append(todo, g.Succs[b]...)
		}
	}
	return seen[to] && to != avoid
}

func TestRandomGraphsAgreeWithTheDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		n := 2 + random.IntN(9)
		g := NewGraph(n, 0)
		for range random.IntN(2 * n) {
			g.AddEdge(random.IntN(n), 1+random.IntN(n-1))
		}
		dominators, cycles := g.Dominators(), g.Cycles()
		for b := 1; b < n; b++ {
			if !reaches(g, 0, b, -1) {
				continue
			}
			if !slices.Contains(dominators.Children[dominators.Parent[b]], b) {
				t.Fatalf("%v: %d is not among its parent's children", g.Succs, b)
			}
			for child := b; child != 0; child = dominators.Parent[child] {
				above := dominators.Parent[child]
				if dominators.Toward(above, b) != child || dominators.Toward(b, above) != -1 {
					t.Fatalf("%v: the way from %d down to %d starts with %d", g.Succs, above, b, child)
				}
			}
			for a := 1; a < n; a++ {
				if want := a == b || !reaches(g, 0, b, a); dominators.Dominates(a, b) != want {
					t.Fatalf("%v: %d dominates %d should be %v", g.Succs, a, b, want)
				}
			}
			if want := reaches(g, b, b, -1); (cycles.Of(b) != nil) != want {
				t.Fatalf("%v: %d in a cycle should be %v", g.Succs, b, want)
			}
		}
	}
}

func TestEffectsOfADivergentBranch(t *testing.T) {
	diamond := graphOf(5, [2]int{0, 1}, [2]int{0, 2}, [2]int{1, 3}, [2]int{2, 3}, [2]int{3, 4})
	// 1 heads a loop with a diamond 1-2-3-4, whose latch 4 leaves to 5.
	loop := graphOf(6, [2]int{0, 1}, [2]int{1, 2}, [2]int{1, 3}, [2]int{2, 4}, [2]int{3, 4}, [2]int{4, 1}, [2]int{4, 5})
	twoEntries := graphOf(4, [2]int{0, 1}, [2]int{0, 2}, [2]int{1, 2}, [2]int{2, 1}, [2]int{2, 3})
	for name, c := range map[string]struct {
		graph         *Graph
		branch        int
		joins         []int
		left, tangled int
	}{
		"only the first meeting is a join":  {diamond, 0, []int{3}, 0, 0},
		"lanes meet again within the loop":  {loop, 1, []int{4}, 0, 0},
		"lanes leave at different times":    {loop, 4, nil, 1, 0},
		"lanes enter a cycle at two places": {twoEntries, 0, []int{1, 2}, 0, 1},
	} {
		got := NewDivergence(c.graph.Cycles()).Of(c.branch)
		if !slices.Equal(got.Joins, c.joins) || len(got.Left) != c.left || len(got.Tangled) != c.tangled {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTheShortCutToAJoinChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		n := 3 + random.IntN(12)
		g := NewGraph(n, 0)
		for from := range n - 1 {
			for range 1 + random.IntN(2) {
				to := from + 1 + random.IntN(min(n-from-1, 1+random.IntN(n)))
				if random.IntN(10) == 0 {
					to = 1 + random.IntN(n-1)
				}
				g.AddEdge(from, to)
			}
		}
		hasty, thorough := NewDivergence(g.Cycles()), NewDivergence(g.Cycles())
		hasty.patience, thorough.patience = 0, math.MaxInt
		for _, b := range g.Order() {
			if got, want := hasty.Of(b), thorough.Of(b); !reflect.DeepEqual(got, want) {
				t.Fatalf("%v: the branch in %d has the effects %+v, want %+v", g.Succs, b, got, want)
			}
		}
	}
}
