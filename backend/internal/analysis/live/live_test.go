package live

import (
	"math/rand/v2"
	"testing"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// shared is a machine with only the instructions that every target has.
type shared struct{ target.Machine }

func (shared) Desc(code op.Code) *target.Desc { return target.Shared(code) }

// reaches reports whether a path from mi on comes to a read of a lane before a write; or if it goes back, to a write.
// A nil mi is the edge of b.
func reaches(b *mir.Block, mi *mir.Instr, back bool, lane uint32, seen map[*mir.Block]bool) bool {
	step, others, enter := (*mir.Instr).Next, b.Succs, (*mir.Block).First
	if back {
		step, others, enter = (*mir.Instr).Prev, b.Preds, (*mir.Block).Last
	}
	for ; mi != nil; mi = step(mi) {
		if o := mi.Operand(0); Lanes(b.Func(), o.Sub, 4)&lane != 0 && (o.IsDef() || !back) {
			return o.IsDef() == back
		}
	}
	for _, other := range others {
		if !seen[other] {
			seen[other] = true
			if reaches(other, enter(other), back, lane, seen) {
				return true
			}
		}
	}
	return false
}

func TestALaneIsLiveBetweenAWriteAndARead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 500 {
		f := &mir.Function{Target: shared{}}
		r := f.NewRegIn(&target.RegClass{Bits: 128})
		for range 1 + random.IntN(5) {
			b := f.NewBlock(nil)
			for range random.IntN(4) {
				first := random.IntN(4)
				o := mir.UsePart(r, target.SubRegAt(32*first, 32+32*random.IntN(4-first)))
				mir.At(b, nil).Instr(op.KILL, o.With(mir.Define*mir.RegFlags(random.IntN(2))))
			}
		}
		for range random.IntN(2 * len(f.Blocks)) {
			f.Blocks[random.IntN(len(f.Blocks))].AddSucc(f.Blocks[random.IntN(len(f.Blocks))], mir.Unknown)
		}
		x := Number(f)
		iv := x.Of(r)
		if mi := f.Blocks[0].First(); mi != nil && round%2 == 0 {
			mi.Erase()
			x.Update(r, iv, Lanes(f, mi.Operand(0).Sub, 4))
		}
		for mi := range f.Instrs() {
			for lane := uint32(1); lane < 16; lane <<= 1 {
				want := reaches(mi.Block(), mi.Prev(), true, lane, map[*mir.Block]bool{}) &&
					reaches(mi.Block(), mi, false, lane, map[*mir.Block]bool{})
				if iv.AnyAt(Before(mi), lane) != want || (iv.MissingAt(Before(mi), 15)&lane == 0) != want {
					t.Fatalf("round %d: lane %#b before %d should be live: %v", round, lane, mi.Position, want)
				}
			}
		}
	}
}

func TestCursorAgreesWithSteppingBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	f := &mir.Function{Target: shared{}}
	b, next := f.NewBlock(nil), f.NewBlock(nil)
	b.AddSucc(next, mir.Certain)
	next.AddLiveIn(target.AtSlot(62, 4))
	some := func() mir.Reg { return target.AtSlot(60+random.IntN(8), 1+random.IntN(2)) }
	for range 200 {
		mir.At(b, nil).Instr(op.COPY, mir.Def(some()), mir.Use(some()))
	}
	var cursor Cursor
	want := Out(b)
	for mi := range b.Backward() {
		if random.IntN(4) == 0 && *cursor.Behind(mi) != want {
			t.Fatalf("the cursor has %v, want %v", *cursor.Behind(mi), want)
		}
		if random.IntN(4) == 0 {
			mi.Erase()
		} else {
			want.StepBack(mi)
		}
	}
}
