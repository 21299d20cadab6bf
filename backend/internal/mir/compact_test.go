package mir

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The atlas of a long function grows stale with each edit, and the walks that use it must not mind.
func TestEditsOfALongFunction(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	f := &Function{Target: shared{}}
	// Each instruction has a number, and reads a register that follows from it.
	var regs []Reg
	for range 5000 {
		regs = append(regs, f.NewReg(S32))
	}
	want := map[*Block][]int64{}
	add := func(b *Block) {
		n := random.Int64N(1 << 40)
		At(b, nil).Instr(op.KILL, Imm(n), Use(regs[n%int64(len(regs))]), Label(b))
		want[b] = append(want[b], n)
	}
	for f.NumInstrs() < leastToChart+1000 {
		b := f.NewBlock(nil)
		for range random.IntN(8) {
			add(b)
		}
	}
	for range 4 {
		f.Compact()
		for b := range f.Growing() {
			if random.IntN(4) == 0 {
				add(f.NewBlock(b))
			} else if random.IntN(4) == 0 && b.First() != nil {
				b.First().Erase()
				want[b] = want[b][1:]
			}
		}
		f.RemoveBlock(f.Blocks[random.IntN(len(f.Blocks))])
		mentions := 0
		for r := range f.Regs() {
			for o := range f.Mentions(r) {
				if mi := o.Parent(); regs[mi.Imm(0)%int64(len(regs))] != r || mi.Operand(2).Block() != mi.Block() {
					t.Fatalf("%%%d has a mention that is not its own", r.Index())
				}
				mentions++
			}
		}
		if mentions != f.NumInstrs() || f.atlas.sites == nil {
			t.Fatalf("%d instructions have %d mentions, or there is no atlas", f.NumInstrs(), mentions)
		}
		for _, b := range slices.Backward(f.Blocks) {
			if !slices.EqualFunc(b.List(), want[b], func(mi *Instr, n int64) bool { return mi.Imm(0) == n }) {
				t.Fatalf("block %d has lost its instructions", b.Number)
			}
		}
	}
}

func TestCompactForgetsOpcodesThatAreGone(t *testing.T) {
	f := &Function{Target: shared{}}
	b, r := At(f.NewBlock(nil), nil), f.NewReg(S32)
	b.Instr(op.DBG_VALUE, Use(r))
	b.Instr(op.COPY, Def(r), Use(r)).Erase()
	f.Compact()
	if f.MayHave(op.COPY) || !f.MayHave(op.DBG_VALUE) || f.HasUses(r) {
		t.Error("the copy is remembered, or the debug instruction is not")
	}
}
