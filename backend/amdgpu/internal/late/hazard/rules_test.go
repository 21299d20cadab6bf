package hazard

import (
	"math"
	"math/bits"
	"testing"
)

func TestAConcernHasABitForEachRule(t *testing.T) {
	all := concern{gaps: math.MaxUint64, flaws: math.MaxUint32}
	if n := len(gaps) + len(matrixGaps); n > bits.OnesCount64(all.gaps) {
		t.Errorf("%d gaps are too many", n)
	}
	if len(flaws) > bits.OnesCount32(all.flaws) {
		t.Errorf("%d flaws are too many", len(flaws))
	}
}
