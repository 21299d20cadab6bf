package linediff

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestHunksTurnOldIntoNew(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (lines []string) {
		for range random.IntN(30) {
			lines = append(lines, string(rune('a'+random.IntN(4))))
		}
		return lines
	}
	for range 2000 {
		before, after := text(), text()
		var patched []string
		done := 0
		for _, h := range Hunks(before, after, random.IntN(4)) {
			if patched = append(patched, before[done:h.Old]...); len(patched) != h.New {
				t.Fatalf("%v to %v: a hunk starts at %d, not %d", before, after, h.New, len(patched))
			}
			for _, line := range h.Lines {
				if line.Mark != '-' {
					patched = append(patched, line.Text)
				}
			}
			done = h.Old + h.count('-')
		}
		if patched = append(patched, before[done:]...); !slices.Equal(patched, after) {
			t.Fatalf("%v to %v: got %v", before, after, patched)
		}
	}
}
