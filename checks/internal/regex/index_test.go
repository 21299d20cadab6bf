package regex

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) string {
		text := make([]byte, random.IntN(n))
		for i := range text {
			text[i] = "aaaaabbc"[random.IntN(8)]
		}
		return string(text)
	}
	for range 20_000 {
		text, key := draw(20)+strings.Repeat(" ", random.IntN(2*worthKeeping))+draw(60), draw(7)
		if got, want := Index(text, key), strings.Index(text, key); got != want {
			t.Fatalf("%q in %q: got %d, want %d", key, text, got, want)
		}
	}
}
