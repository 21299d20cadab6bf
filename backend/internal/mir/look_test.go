package mir

import (
	"testing"

	"github.com/litrun/litrun/backend/internal/mir/op"
)

func TestFeedersAreTheDefinitionsAndTheirSources(t *testing.T) {
	f := &Function{Target: shared{}}
	b := At(f.NewBlock(nil), nil)
	negated := b.Op(op.G_FNEG, S32, b.Undef(S32))
	sum := b.Op(op.G_FADD, S32, b.Copy(S32, b.Copy(S32, negated)), b.FConstant(S32, 1))
	if got, want := f.Def(sum).Feeders(), op.SieveOf(op.COPY, op.G_FNEG, op.G_FCONSTANT); got != want {
		t.Errorf("the feeders are %x, want %x", got, want)
	}
}

func TestResultIndexInAnyOrderOfRegisters(t *testing.T) {
	f := &Function{Target: shared{}}
	b := At(f.NewBlock(nil), nil)
	r := [...]Reg{f.NewReg(S8), f.NewReg(S8), f.NewReg(S8), f.NewReg(S8)}
	results := []Reg{r[1], r[2], r[0], r[3]}
	b.UnmergeInto(results, b.Undef(S32))
	for want, result := range results {
		if got := f.ResultIndex(result); got != want {
			t.Errorf("result %d is taken for %d", want, got)
		}
	}
}
