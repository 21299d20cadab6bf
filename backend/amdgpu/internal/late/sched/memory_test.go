package sched

import (
	"math/rand/v2"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

const pointers = `
define void @f(ptr addrspace(1) noalias %a, ptr addrspace(1) noalias %b,
               ptr addrspace(1) %p, ptr addrspace(1) %q, i64 %i) {
  %a0 = getelementptr i32, ptr addrspace(1) %a, i64 0
  %b0 = getelementptr i32, ptr addrspace(1) %b, i64 0
  %a3 = getelementptr i32, ptr addrspace(1) %a, i64 3
  %p0 = getelementptr i32, ptr addrspace(1) %p, i64 0
  %bi = getelementptr i32, ptr addrspace(1) %b, i64 %i
  %q0 = getelementptr i32, ptr addrspace(1) %q, i64 0
  ret void
}
`

// A plan says through which of the pointers an access goes, and to which word.
type plan struct {
	pointer, word int
	loads         bool
}

// graphOf gives the graph of n loads and stores that share no result.
func graphOf(t *testing.T, random *rand.Rand, n int, planOf func(i int) plan) *graph {
	t.Helper()
	module, err := ir.Parse("test.ll", []byte(pointers))
	if err != nil {
		t.Fatal(err)
	}
	st, err := subtarget.New("amdgcn", "gfx900", "")
	if err != nil {
		t.Fatal(err)
	}
	source := module.Function("f")
	info := fn.NewInfo(source, st, &fn.Switches{UseLatencies: true})
	f := fn.Of(&mir.Function{IR: source, Module: module, Target: isa.For(st), Info: info})
	block := f.NewBlock(nil)
	for i := range n {
		p := planOf(i)
		which, offset := p.pointer, int64(4*p.word)
		m := &mir.MemOperand{Place: mir.Place{Value: source.Blocks[0].Instrs[which], Offset: offset}, Type: mir.S32}
		address := mir.Use(isa.VGPR(2*which, 2))
		if random.IntN(2) == 0 {
			address = mir.Use(f.NewRegIn(f.M.VGPRClass(64)))
		}
		code, first, second := isa.GLOBAL_STORE_DWORD, address, mir.Use(isa.VGPR(20, 1))
		if p.loads {
			code, first, second = isa.GLOBAL_LOAD_DWORD, mir.Def(f.NewRegIn(isa.VGPR32)), address
		}
		mi := f.EmitAt(block, nil, code, first, second, mir.Imm(offset), mir.Imm(0))
		mi.Mem = []*mir.MemOperand{m}
		// A merged access has a second operand, and of a reload nothing is known.
		switch other := *m; random.IntN(40) {
		case 0, 1, 2:
			other.Offset += 8
			mi.Mem = append(mi.Mem, &other)
		case 3:
			other.Value = source.Blocks[0].Instrs[random.IntN(which+1)]
			mi.Mem = append(mi.Mem, &other)
		case 4:
			if p.loads {
				m.Value = nil
			}
		}
	}
	g := newGraph(f)
	g.build(g.findRegions()[0], true)
	return g
}

func TestTheOrderOfMemoryIsThatOfAllConflicts(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 2))
		g := graphOf(t, random, 150, func(int) plan {
			return plan{random.IntN(1 + int(seed%6)), random.IntN(4 << (seed / 6 * 2)), random.IntN(2) == 0}
		})
		g.measure()
		for _, a := range g.nodes {
			for _, e := range a.succs {
				if e.to != g.exit && !g.MayAlias(a.first(), e.to.first()) {
					t.Fatalf("seed %d: an edge from %d to %d, which do not conflict", seed, a.number, e.to.number)
				}
			}
			for _, b := range g.nodes[a.number+1:] {
				latency := count(a.is(target.MayStore) && b.is(target.MayLoad))
				isOrdered := g.closed(a).has(a, b) && a.distance[top]+latency <= b.distance[top]
				if !isOrdered && g.MayAlias(a.first(), b.first()) {
					t.Fatalf("seed %d: %d does not wait for %d", seed, b.number, a.number)
				}
			}
		}
	}
}

func TestAccessesThatAllConflictHaveFewEdges(t *testing.T) {
	const n = 1000
	g := graphOf(t, rand.New(rand.NewPCG(1, 3)), n, func(i int) plan { return plan{loads: i%3 == 0} })
	if len(g.succs) > 3*n {
		t.Errorf("%d edges between %d accesses", len(g.succs), n)
	}
}

// Each load may meet each store, and the stores do not meet one another.
func TestALongRegionHasEdgesInProportion(t *testing.T) {
	const n, p, q = 6000, 3, 5
	g := graphOf(t, rand.New(rand.NewPCG(1, 4)), n, func(i int) plan {
		if i < n/2 {
			return plan{pointer: p, word: 4 * i, loads: true}
		}
		return plan{pointer: q, word: 4 * i}
	})
	if len(g.succs) > 64*n {
		t.Errorf("%d edges between %d accesses", len(g.succs), n)
	}
}
