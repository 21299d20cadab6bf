package linediff

import (
	"fmt"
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

func TestLongTextsKeepMostOfWhatTheyShare(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var before, after []string
	edits := 0
	for range 30_000 {
		line := fmt.Sprint(random.IntN(500))
		before = append(before, line)
		if random.IntN(10) == 0 {
			line = fmt.Sprint(random.IntN(500))
			edits += 2
		}
		after = append(after, line)
	}
	sides := map[byte][]string{}
	for _, line := range compare(before, after) {
		if line.Mark != '+' {
			sides['-'] = append(sides['-'], line.Text)
		}
		if line.Mark != '-' {
			sides['+'] = append(sides['+'], line.Text)
		}
		if line.Mark != ' ' {
			edits--
		}
	}
	if !slices.Equal(sides['-'], before) || !slices.Equal(sides['+'], after) || edits < -100 {
		t.Errorf("the script is wrong, or has %d edits too many", -edits)
	}
}
