package mir

import (
	"slices"
	"testing"
)

func TestGrowingKeepsTheLayout(t *testing.T) {
	f := &Function{Target: shared{}}
	old := []*Block{f.NewBlock(nil), f.NewBlock(nil), f.NewBlock(nil), f.NewBlock(nil)}
	var want []*Block
	for b := range f.Growing() {
		if next := b.LayoutNext(); next != old[b.Number+1] {
			t.Errorf("the wrong block follows number %d", b.Number)
		}
		want = append(want, b, f.NewBlock(b))
		if b == old[1] {
			break
		}
	}
	if !slices.Equal(f.Blocks, append(want, old[2:]...)) {
		t.Error("the layout is not that of the old blocks with the new ones behind them")
	}
}

func TestTheGraphFollowsEachChangeOfAnEdge(t *testing.T) {
	f := &Function{Target: shared{}}
	entry, a, b := f.NewBlock(nil), f.NewBlock(nil), f.NewBlock(nil)
	for i, change := range []func(){
		func() { entry.AddSucc(a, Certain) },
		func() { entry.ReplaceSucc(a, b) },
		func() { a.TakePreds(b) },
		func() { entry.RemoveSucc(a) },
	} {
		f.Graph()
		change()
		g, blocks := f.Graph()
		if !slices.EqualFunc(g.Succs[0], entry.Succs, func(n int, to *Block) bool { return blocks[n] == to }) {
			t.Errorf("change %d was missed", i)
		}
	}
}

func TestMayLoop(t *testing.T) {
	f := &Function{Target: shared{}}
	entry, then, join := f.NewBlock(nil), f.NewBlock(nil), f.NewBlock(nil)
	entry.AddSucc(then, Unknown)
	entry.AddSucc(join, Unknown)
	then.AddSucc(join, Certain)
	if f.MayLoop() {
		t.Error("a skipped block is taken for a loop")
	}
	for _, to := range f.Blocks {
		join.AddSucc(to, Certain)
		if !f.MayLoop() {
			t.Errorf("the loop back to block %d is missed", to.Number)
		}
		join.RemoveSucc(to)
	}
}
