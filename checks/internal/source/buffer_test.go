package source

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestNormalize(t *testing.T) {
	blanks, random := regexp.MustCompile(`[ \t]+`), rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text := make([]byte, random.IntN(40))
		for i := range text {
			text[i] = "aaa!\xa0\n  \t"[random.IntN(9)]
		}
		if got, want := Normalize(string(text), false), blanks.ReplaceAllString(string(text), " "); got != want {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
}
