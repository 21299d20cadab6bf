package dump

import (
	"strings"

	"github.com/litrun/litrun/checks/internal/match"
)

// A guess lies within the first guessWindow bytes searched, and costs less than guessLimit: 100 for each edit and 1 for
// each line passed.
const (
	guessWindow = 4096
	guessLimit  = 5000
)

// guess returns the offset of the text most like the pattern that event i missed, or -1.
func (r *Report) guess(i int) int {
	e := &r.Events[i]
	if e.Outcome != match.Missing {
		return -1
	}
	at, ok := r.guesses[i]
	if !ok {
		// Where the search began is no news.
		if at = nearest(e.AsRegex(), r.Input.Text[e.Range.Start:e.Range.End]); at > 0 {
			at += e.Range.Start
		} else {
			at = -1
		}
		if r.guesses == nil {
			r.guesses = map[int]int{}
		}
		r.guesses[i] = at
	}
	return at
}

func nearest(want, text string) int {
	if len(want) > guessWindow {
		return -1
	}
	ruler := newRuler(want)
	best := -1
	bestCost := guessLimit
	lines := 0
	for i := range min(len(text), guessWindow) {
		switch text[i] {
		case ' ', '\t':
			continue
		case '\n':
			lines++
		}
		candidate, _, _ := strings.Cut(text[i:min(i+len(want), len(text))], "\n")
		if 100*(len(want)-len(candidate))+lines >= bestCost {
			continue
		}
		if cost := 100*ruler.distance(candidate) + lines; cost < bestCost {
			best, bestCost = i, cost
		}
	}
	return best
}

// A ruler measures edit distances to one string, 64 cells at a time (Myers' bit-vector algorithm).
type ruler struct {
	length int
	blocks []rulerBlock
}

type rulerBlock struct {
	equal    [256]uint64
	up, down uint64 // the rows at which the current column rises or falls
}

func newRuler(s string) *ruler {
	r := &ruler{len(s), make([]rulerBlock, (len(s)+63)/64)}
	for i := range len(s) {
		r.blocks[i/64].equal[s[i]] |= 1 << (i % 64)
	}
	return r
}

func (r *ruler) distance(s string) int {
	for i := range r.blocks {
		r.blocks[i].up, r.blocks[i].down = ^uint64(0), 0
	}
	distance := r.length
	for j := range len(s) {
		rise, fall := uint64(1), uint64(0) // along the row above the block
		for i := range r.blocks {
			b := &r.blocks[i]
			equal := b.equal[s[j]]
			vertical := equal | b.down
			equal |= fall
			horizontal := ((equal & b.up) + b.up) ^ b.up | equal
			rises, falls := b.down|^(horizontal|b.up), b.up&horizontal
			last := min(63, r.length-1-64*i)
			nextRise, nextFall := rises>>last&1, falls>>last&1
			rises, falls = rises<<1|rise, falls<<1|fall
			b.up, b.down = falls|^(vertical|rises), rises&vertical
			rise, fall = nextRise, nextFall
		}
		distance += int(rise) - int(fall)
	}
	return distance
}
