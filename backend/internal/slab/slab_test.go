package slab

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestValuesAreZeroAndApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s Slab[int]
		for _, sizes := range rapid.SliceOf(rapid.SliceOf(rapid.IntRange(0, 2*largestChunk))).Draw(t, "rounds") {
			var taken [][]int
			for i, n := range sizes {
				values := s.Take(n)
				if cap(values) != n || !slices.Equal(values, make([]int, n)) {
					t.Fatalf("Take(%d) gave capacity %d and %v", n, cap(values), values)
				}
				copy(values, slices.Repeat([]int{i + 1}, n))
				taken = append(taken, values)
			}
			for i, values := range taken {
				if !slices.Equal(values, slices.Repeat([]int{i + 1}, sizes[i])) {
					t.Fatalf("values %d were overwritten", i)
				}
			}
			s.Reset()
		}
	})
}

func TestValuesStayZeroAndApartWhileChunksChangeHands(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var s Slab[int]
	var lists [][]int
	take := func(n int) []int {
		list := s.Take(n)
		if slices.ContainsFunc(list, func(v int) bool { return v != 0 }) {
			t.Fatalf("got used values: %v", list)
		}
		return list
	}
	for step := 1; step < 3000; step++ {
		switch random.IntN(100) {
		case 0:
			s.Reset()
			lists = nil
		case 1, 2, 3:
			old := s
			s = old.Split()
			lists = lists[len(lists)/2:]
			for i, list := range lists {
				lists[i] = take(len(list))
				copy(lists[i], list)
			}
			s.Absorb(old)
		default:
			list := take(1 + random.IntN(1500))
			list[0], list[len(list)-1] = step, step
			lists = append(lists, list)
		}
		for i, list := range lists {
			if list[0] != list[len(list)-1] || i > 0 && list[0] <= lists[i-1][0] {
				t.Fatalf("step %d: a value was overwritten", step)
			}
		}
	}
}

func TestAListDoubles(t *testing.T) {
	const n = 1 << 18
	var list []int
	allocated := 0
	for i := range n {
		had := cap(list)
		list = Append(list, i)
		if cap(list) != had {
			allocated += cap(list)
		}
	}
	if !slices.IsSorted(list) || len(list) != n || allocated > 2*cap(list)+64 {
		t.Errorf("%d values took room for %d in all", len(list), allocated)
	}
}
