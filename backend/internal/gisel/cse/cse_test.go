package cse

import (
	"slices"
	"testing"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// shared is a machine with only the instructions that every target has.
type shared struct{ target.Machine }

func (shared) Desc(code op.Code) *target.Desc { return target.Shared(code) }

func TestVectorsOfAnyLengthAreReusedAfterEdits(t *testing.T) {
	for _, n := range []int{4, long, long + 1, 300} {
		f := &mir.Function{Target: shared{}}
		table := New(f, Full)
		b := &table.Builder
		b.Block, f.Observer = f.NewBlock(nil), table
		vector, lanes := mir.Vector(n, mir.S32), slices.Repeat([]mir.Reg{b.Undef(mir.S32)}, n)
		built := b.Merge(vector, lanes...)
		for _, i := range []int{0, n / 2, n - 1} {
			before := slices.Clone(lanes)
			lanes[i] = b.Constant(mir.S32, int64(i))
			f.Changing(f.Def(built))
			f.Def(built).Operand(1 + i).SetReg(lanes[i])
			f.Changed(f.Def(built))
			if b.Merge(vector, lanes...) != built {
				t.Errorf("%d lanes: the vector is not found after lane %d has changed", n, i)
			}
			if b.Merge(vector, before...) == built {
				t.Errorf("%d lanes: the vector is found by what lane %d was", n, i)
			}
		}
		if first := b.Unmerge(mir.S32, built); !slices.Equal(b.Unmerge(mir.S32, built), first) {
			t.Errorf("%d lanes: an unmerge is made twice", n)
		}
	}
}
