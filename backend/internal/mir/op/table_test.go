package op

import (
	"math/rand/v2"
	"testing"
)

func TestTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table[int]
	want := map[Code]int{}
	for range 5000 {
		code := Code(random.IntN(3 * int(FirstTarget)))
		value, listed := want[code]
		if got, ok := table.Get(code); got != value || ok != listed {
			t.Fatalf("opcode %d has %d, %v; want %d, %v", code, got, ok, value, listed)
		}
		if random.IntN(2) == 0 {
			*table.At(code)++
			want[code]++
		}
	}
}
