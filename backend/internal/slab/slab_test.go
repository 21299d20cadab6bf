package slab

import (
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
