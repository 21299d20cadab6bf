package mir

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// shared is a machine with only the instructions that every target has.
type shared struct{ target.Machine }

func (shared) Desc(code op.Code) *target.Desc { return target.Shared(code) }

func TestCensusFollowsEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	f := &Function{Target: shared{}}
	block := f.NewBlock(nil)
	for range 300 {
		f.NewReg(S32)
	}
	for range 500 {
		some := target.Virtual(random.IntN(f.NumRegs()))
		switch list := block.List(); {
		case len(list) == 0 || random.IntN(3) == 0:
			At(block, nil).Instr(op.KILL, Use(some))
		case random.IntN(3) == 0:
			list[random.IntN(len(list))].Erase()
		default:
			list[random.IntN(len(list))].Operand(0).SetReg(some)
		}
		var want []Reg
		for mi := range f.Instrs() {
			want = append(want, mi.Reg(0))
		}
		if f.NumInstrs() != len(want) {
			t.Fatalf("counted %d of %d instructions", f.NumInstrs(), len(want))
		}
		slices.Sort(want)
		if got := slices.Collect(f.Regs()); !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("the named registers are %v, want %v", got, want)
		}
	}
	if f.MayHave(op.COPY, op.G_STORE) || f.MayHaveAny(target.MayStore) || !f.MayHave(op.COPY, op.KILL) {
		t.Error("the opcodes are not those that were made")
	}
	block.First().SetOp(op.G_STORE)
	if !f.MayHave(op.G_STORE) || !f.MayHaveAny(target.MayStore) {
		t.Error("a changed opcode was missed")
	}
}

func TestRandomEditsKeepUsesAndOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	f := &Function{Target: shared{}}
	block, regs := f.NewBlock(nil), []Reg{f.NewReg(S32), f.NewReg(S32), f.NewReg(S32)}
	some := func() Operand { return Use(regs[random.IntN(len(regs))]) }
	last := At(block, nil).Instr(op.KILL, some())
	for n := range 3000 {
		if n%70 == 0 {
			at := slices.Index(slices.Collect(f.Instrs()), last)
			f.Compact()
			last = slices.Collect(f.Instrs())[at]
		}
		// Staying near one place uses up the gaps between the order numbers.
		switch mi := last; random.IntN(8) {
		case 0, 1:
			last = Before(mi).Instr(op.KILL, some(), some())
		case 2:
			last = After(mi).Instr(op.KILL, some())
			mi.Erase()
		case 3:
			mi.InsertOperand(random.IntN(mi.Len()+1), some())
		case 4:
			mi.Add(some()).RemoveOperand(random.IntN(mi.Len()))
		case 5:
			mi.SwapOperands(0, random.IntN(mi.Len()))
		case 6:
			mi.Refill(op.KILL, some(), some(), some())
		default:
			mi.Operand(0).SetReg(regs[random.IntN(len(regs))])
		}
	}
	want := map[*Operand]bool{}
	for mi := range f.Instrs() {
		if next := mi.Next(); next != nil && (!mi.Precedes(next) || next.Precedes(mi)) {
			t.Fatal("the order numbers do not follow the list")
		}
		for i := range mi.Len() {
			want[mi.Operand(i)] = true
		}
	}
	for _, r := range regs {
		for o := range f.Uses(r) {
			if !want[o] || o.Reg() != r {
				t.Fatalf("a stale use of %%%d", r.Index())
			}
			delete(want, o)
		}
	}
	if len(want) > 0 {
		t.Fatalf("%d operands are in no use list", len(want))
	}
}

func TestLayoutFollowsNewAndRemovedBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	f := &Function{Target: shared{}}
	f.NewBlock(nil)
	for range 2000 {
		at := random.IntN(len(f.Blocks))
		before := f.Blocks[at]
		b := f.NewBlock(before)
		if f.Blocks[at+1] != b || before.LayoutNext() != b || b.LayoutPrev() != before {
			t.Fatalf("block %d does not stand behind block %d", b.Number, before.Number)
		}
		if random.IntN(2) == 0 {
			f.RemoveBlock(f.Blocks[random.IntN(len(f.Blocks))])
		}
	}
}

func TestConstantsAreFoundThroughCasts(t *testing.T) {
	f := &Function{Target: shared{}}
	b := At(f.NewBlock(nil), nil)
	narrow := b.Op(op.G_TRUNC, S8, b.Constant(S32, 0x1f0))
	for code, want := range map[op.Code]int64{op.G_ZEXT: 0xf0, op.G_SEXT: -16} {
		if got, ok := f.ConstantOf(b.Copy(S64, b.Op(code, S64, narrow))); !ok || got != want {
			t.Errorf("%s: got %d, want %d", target.Shared(code).Name, got, want)
		}
	}
	if _, ok := f.ConstantOf(b.Op(op.G_ANYEXT, S64, narrow)); ok {
		t.Error("the high bits of an any-extension are unknown")
	}
	wide := BigInt(96, new(big.Int).Lsh(big.NewInt(1), 95))
	if wide.FitsInt64() || wide.Big().Sign() >= 0 {
		t.Errorf("the top bit is the sign, got %v", wide.Big())
	}
}

func TestPredicates(t *testing.T) {
	for _, c := range [][3]Predicate{
		{IntEQ, IntNE, IntEQ}, {IntUGT, IntULE, IntULT}, {IntSLE, IntSGT, IntSGE}, {FloatOLT, FloatUGE, FloatOGT},
		{FloatUNO, FloatORD, FloatUNO},
	} {
		if got := []Predicate{c[0], c[0].Inverse(), c[0].Swapped()}; !slices.Equal(got, c[:]) {
			t.Errorf("itself, inverse and swapped: got %v, want %v", got, c)
		}
	}
}

// A panic costs one function. A stack overflow cannot be caught, and would end the whole run.
func TestCompareWithAFloatPredicatePanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	FloatUGE.Holds(apint.New(32, 1), apint.New(32, 2))
}
