// Package spelling finds the known word that a mistyped one was meant to be.
package spelling

// Nearest returns the first of the known words closest to word, or "" if none is within limit edits.
func Nearest(word string, known []string, limit int) string {
	best := ""
	for _, k := range known {
		if max(len(k)-len(word), len(word)-len(k)) > limit {
			continue
		}
		if d := Distance(word, k); d <= limit {
			best, limit = k, d-1
		}
	}
	return best
}

// Distance counts the bytes inserted, dropped or replaced, and the neighbours swapped, that turn a into b.
func Distance(a, b string) int {
	older := make([]int, len(b)+1)
	old := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
