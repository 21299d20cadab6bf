package linediff

import "github.com/sergi/go-diff/diffmatchpatch"

// The time for a shortest edit script grows with the square of its length, and a time limit would make a diff depend
// on the load. So lines that only one side has are set aside, as they cannot match, and the rest is cut into pieces
// that each take at most maxEdits. The script is a shortest one if a single piece will do.
const maxEdits = 256

// compare returns an edit script, with the deletions of each change before its insertions.
func compare(before, after []string) []Line {
	lines := make([]Line, 0, max(len(before), len(after)))
	i, j := 0, 0
	changeUpTo := func(oldEnd, newEnd int) {
		for ; i < oldEnd; i++ {
			lines = append(lines, Line{Mark: '-', Text: before[i]})
		}
		for ; j < newEnd; j++ {
			lines = append(lines, Line{Mark: '+', Text: after[j]})
		}
	}
	a, b := shared(before, after)
	match(a.codes, b.codes, func(x, y int) {
		changeUpTo(int(a.at[x]), int(b.at[y]))
		lines = append(lines, Line{Mark: ' ', Text: before[i]})
		i++
		j++
	})
	changeUpTo(len(before), len(after))
	return lines
}

// A side is those lines of a text that the other has too, as numbers, with their places.
type side struct{ codes, at []int32 }

func shared(before, after []string) (a, b side) {
	codes := make(map[string]int32, len(before))
	for i, line := range before {
		codes[line] = int32(i)
	}
	inBoth := make([]bool, len(before))
	for i, line := range after {
		if code, ok := codes[line]; ok {
			inBoth[code] = true
			b.codes, b.at = append(b.codes, code), append(b.at, int32(i))
		}
	}
	for i, line := range before {
		if code := codes[line]; inBoth[code] {
			a.codes, a.at = append(a.codes, code), append(a.at, int32(i))
		}
	}
	return a, b
}

// match calls pair for each two lines that are to stand as one, in order.
func match(a, b []int32, pair func(x, y int)) {
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0
	x, y := 0, 0
	for x < len(a) && y < len(b) {
		if a[x] == b[y] {
			pair(x, y)
			x++
			y++
			continue
		}
		n, m := reach(a[x:], b[y:])
		left, right := asText(a[x:x+n], b[y:y+m])
		for _, d := range dmp.DiffMainRunes(left, right, false) {
			for range d.Text {
				if d.Type == diffmatchpatch.DiffEqual {
					pair(x, y)
				}
				if d.Type != diffmatchpatch.DiffInsert {
					x++
				}
				if d.Type != diffmatchpatch.DiffDelete {
					y++
				}
			}
		}
	}
}

// maxPiece keeps the distinct lines of a piece fewer than Unicode's characters.
const maxPiece = 1 << 18

// reach returns the longest starts of a and b that differ by at most maxEdits, by Myers's greedy search.
func reach(a, b []int32) (n, m int) {
	a, b = a[:min(len(a), maxPiece)], b[:min(len(b), maxPiece)]
	const middle = maxEdits + 1
	var furthest [2*middle + 1]int // in a, on each diagonal
	for edits := 0; edits <= maxEdits && n+m < len(a)+len(b); edits++ {
		for k := -edits; k <= edits; k += 2 {
			x := furthest[middle+k+1]
			if k != -edits && (k == edits || furthest[middle+k-1] >= x) {
				x = furthest[middle+k-1] + 1
			}
			y := x - k
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x++
				y++
			}
			furthest[middle+k] = x
			if x <= len(a) && y <= len(b) && x+y > n+m {
				n, m = x, y
			}
		}
	}
	return n, m
}

// asText makes each distinct line one character, numbered from above the surrogates.
func asText(a, b []int32) (left, right []rune) {
	characters := map[int32]rune{}
	encode := func(codes []int32) []rune {
		text := make([]rune, len(codes))
		for i, code := range codes {
			if characters[code] == 0 {
				characters[code] = 0x10000 + rune(len(characters))
			}
			text[i] = characters[code]
		}
		return text
	}
	return encode(a), encode(b)
}
