package mir

import (
	"math"
	"math/big"
	"reflect"
	"slices"
	"testing"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func TestAnOperandStaysSmall(t *testing.T) {
	if size := reflect.TypeFor[Operand]().Size(); size > 40 {
		t.Errorf("an operand takes %d bytes", size)
	}
}

// The kinds share their fields, so each must survive being stored, moved and put in another's place.
func TestOperandsKeepTheirMeaning(t *testing.T) {
	f := &Function{Target: shared{}}
	block, r, global := f.NewBlock(nil), f.NewReg(S32), &ir.Global{}
	flagged := Int(MaxScalarBits, -3)
	flagged.SetTargetFlags(math.MaxUint8)
	all := func() []Operand {
		return []Operand{
			Use(r), Imm(int64(math.MinInt64)), Int(32, 1), Int(64, 1), flagged, Float(Double, 1), Float(Half, 1),
			BigInt(128, new(big.Int).Lsh(big.NewInt(1), 100)), Int(128, 0), Label(block), Symbol("a"), Symbol("b"),
			Global(global, 4, 0), Global(global, 4, 1), ShuffleMask([]int{1}), Imm(0), Imm(0).Commented("c"),
		}
	}
	mi := At(block, nil).Instr(op.KILL, all()...)
	mi.InsertOperand(0, Def(r))
	mi.RemoveOperand(0)
	for i := range mi.Len() {
		kept := *mi.Operand(i)
		for _, other := range all() {
			mi.Operand(i).Set(other)
			mi.Operand(i).Set(kept)
		}
	}
	f.Compact()
	mi = block.First()
	for i := range mi.Len() {
		for j, want := range all() {
			if got := mi.Operand(i).Equal(&want); got != (i == j) {
				t.Errorf("operands %d and %d: Equal is %v", i, j, got)
			}
		}
	}
	if o := mi.Operand(4); o.IntBits() != MaxScalarBits || o.TargetFlags() != math.MaxUint8 || o.Imm() != -3 {
		t.Errorf("an integer of %d bits with the flags %d is %d", o.IntBits(), o.TargetFlags(), o.Imm())
	}
	if got := slices.Collect(f.Mentions(r)); len(got) != 1 || got[0] != mi.Operand(0) {
		t.Errorf("the register has %d mentions", len(got))
	}
}

func TestTheMarksOfARegisterAreNoNumber(t *testing.T) {
	const last = 300
	f := &Function{Target: shared{}}
	r := f.NewReg(S32)
	mi := At(f.NewBlock(nil), nil).Instr(op.KILL, Def(r), Imm(-1))
	for mi.Len() <= last {
		mi.Add(Use(r))
	}
	use, plain := mi.Operand(last), Use(r)
	mi.Tie(0, last)
	use.SetUnread(math.MaxUint32)
	if partner, _ := mi.Operand(0).TiedTo(); partner != last {
		t.Errorf("the result is tied to %d", partner)
	}
	if _, tied := use.TiedTo(); !tied || use.Unread() != math.MaxUint32 || use.Imm() != 0 || !use.Equal(&plain) {
		t.Errorf("the input is %+v", use)
	}
	if _, tied := mi.Operand(1).TiedTo(); tied || mi.Operand(1).Unread() != 0 {
		t.Error("the bits of an immediate were read as marks")
	}
}
