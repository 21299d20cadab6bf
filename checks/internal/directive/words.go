package directive

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/regex"
)

// A word is a whole run of the bytes that prefixes are made of.
type word struct {
	start int
	head  uint64 // the first bytes from there on
}

// headOf returns the first eight bytes of s, the first as the lowest. Those that s lacks are 0.
func headOf(s string) uint64 {
	if len(s) >= 8 {
		return binary.LittleEndian.Uint64([]byte(s[:8]))
	}
	var padded [8]byte
	copy(padded[:], s)
	return binary.LittleEndian.Uint64(padded[:])
}

// notableWords returns, in order, the words of text that are a directive, or a fault or a warning, if they begin with a
// prefix. A test has many RUN lines, each with a few prefixes, and none of them has to search the text again.
func notableWords(text string) []word {
	words := make([]word, 0, strings.Count(text, ":"))
	// add takes the word that reaches up to pos, if there is one.
	add := func(pos int) {
		start := pos
		for start > 0 && IsPrefixByte(text[start-1]) {
			start--
		}
		if start < pos {
			words = append(words, word{start, headOf(text[start:])})
		}
	}
	for pos := after(text, 0, ':'); pos > 0; pos = after(text, pos, ':') {
		end := pos - 1
		if end > 0 && text[end-1] == 0xa0 { // a non-breaking space, as Latin-1 or UTF-8 has it
			end = len(strings.TrimSuffix(text[:end-1], "\xc2"))
		}
		add(end)
	}
	beforeColons := len(words)
	for pos := after(text, 0, '{'); pos > 0; pos = after(text, pos, '{') {
		if pos < len(text) && (text[pos] == 'L' || text[pos] <= ' ') { // {LITERAL}
			add(pos - 1)
		}
	}
	for pos := 0; ; { // a bad count is a fault even without a colon
		i := regex.Index(text[pos:], "COUNT-")
		if i < 0 {
			break
		}
		pos += i + wordLength(text[pos+i:])
		add(pos)
	}
	if len(words) > beforeColons {
		slices.SortFunc(words, func(a, b word) int { return a.start - b.start })
	}
	return words
}

// after returns the offset after the first c from pos on, or 0.
func after(text string, pos int, c byte) int {
	if i := strings.IndexByte(text[pos:], c); i >= 0 {
		return pos + i + 1
	}
	return 0
}

func wordLength(s string) (n int) {
	for n < len(s) && IsPrefixByte(s[n]) {
		n++
	}
	return n
}

// A prefix is one that a command line names.
type prefix struct {
	text       string
	comment    bool
	used       bool   // a directive has it
	head, mask uint64 // its first bytes, and which of a word's to compare with them
}

func newPrefix(text string, comment bool) prefix {
	return prefix{text: text, comment: comment, head: headOf(text), mask: 1<<(8*min(len(text), 8)) - 1}
}

// A mention is a notable word that begins with a prefix.
type mention struct {
	start  int
	prefix int // the index of the longest
}

// mentions returns those of the prefixes, which are sorted from long to short.
func mentions(found []mention, text string, words []word, prefixes []prefix) []mention {
	var initials [256]bool
	for _, p := range prefixes {
		initials[p.text[0]] = true
	}
	var missed uint64 // the head of the last word that had no prefix
	for _, w := range words {
		if !initials[byte(w.head)] || w.head == missed {
			continue
		}
		missed = w.head
		for i := range prefixes {
			p := &prefixes[i]
			if w.head&p.mask != p.head {
				continue
			}
			missed = 0
			if len(p.text) <= 8 || strings.HasPrefix(text[w.start:], p.text) {
				found = append(found, mention{w.start, i})
				break
			}
		}
	}
	return found
}
