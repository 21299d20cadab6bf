package source

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestNormalize(t *testing.T) {
	blanks, random := regexp.MustCompile(`[ \t]+`), rand.New(rand.NewPCG(1, 1))
	for trial := range 5000 {
		text := make([]byte, random.IntN(40))
		if trial%50 == 0 {
			text = make([]byte, 2*chunkSize-8+random.IntN(16))
		}
		alphabet := "aaa!\x00\xa0\n\t" + "                "[:random.IntN(17)]
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		if got, want := Normalize(string(text), false), blanks.ReplaceAllString(string(text), " "); got != want {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
}
