package regex

import "strings"

// Index is strings.Index for a compiler's output, in which some bytes of a key are far rarer than its first. After
// each false hit it looks for another of them, so the rare ones carry it most of the way.
func Index(text, key string) int {
	last := len(text) - len(key)
	pivot := 0
	for start, misses := 0, 0; start <= last; start, misses = start+1, misses+1 {
		if key == "" || misses > 8+start/64 { // none is rare
			return indexFrom(text, key, start)
		}
		i := strings.IndexByte(text[start+pivot:last+pivot+1], key[pivot])
		if i < 0 {
			break
		}
		start += i
		if text[start:start+len(key)] == key {
			return start
		}
		if i < worthKeeping {
			if pivot == 0 {
				pivot = len(key)
			}
			pivot--
		}
	}
	return -1
}

// worthKeeping is the distance between hits from which a byte counts as rare.
const worthKeeping = 256

func indexFrom(text, key string, start int) int {
	if i := strings.Index(text[start:], key); i >= 0 {
		return start + i
	}
	return -1
}
