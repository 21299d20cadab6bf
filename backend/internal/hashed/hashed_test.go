package hashed

import (
	"math/rand/v2"
	"testing"
)

func TestTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table[int, int]
	for _, keys := range []int{3000, 5, 200} {
		table.Reset(0)
		want := map[int]int{}
		for range 4 * keys {
			key := random.IntN(keys)
			sum := Sum(0).Add(uint64(key / 3)) // so that some keys share one
			if got := table.Get(sum, key); got != want[key] {
				t.Fatalf("of %d keys, %d has %d, want %d", keys, key, got, want[key])
			}
			*table.At(sum, key) += key
			want[key] += key
		}
	}
}
