// Package spelling finds the word that a user meant.
package spelling

import "github.com/sergi/go-diff/diffmatchpatch"

// Nearest returns the first of the candidates that takes the fewest edits to reach from word, and their number.
func Nearest(word string, candidates []string) (nearest string, edits int) {
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0
	for i, candidate := range candidates {
		if n := dmp.DiffLevenshtein(dmp.DiffMain(word, candidate, false)); i == 0 || n < edits {
			nearest, edits = candidate, n
		}
	}
	return nearest, edits
}
