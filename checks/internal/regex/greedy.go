package regex

import "strings"

// First returns the byte with which every match of e begins, if e starts with a literal.
func (e *Expr) First() (c byte, ok bool) {
	if len(e.items) == 0 || e.items[0].op != opLiteral {
		return 0, false
	}
	return e.items[0].text[0], true
}

// Greedy returns where e ends if it starts at pos and each of its runs takes all that it can. It returns -1 if that
// does not match, and for an expression that has other choices or can leave its line.
func (e *Expr) Greedy(text string, pos int) int {
	if e.newline {
		return -1
	}
	for i := range e.items {
		switch it := &e.items[i]; it.op {
		case opLiteral:
			if !strings.HasPrefix(text[pos:], it.text) {
				return -1
			}
			pos += len(it.text)
		case opRun:
			end := it.extent(text, pos)
			if end-pos < int(it.min) {
				return -1
			}
			pos = end
		case opLineEnd:
			if !AtLineEnd(text, pos) {
				return -1
			}
		default:
			return -1
		}
	}
	return pos
}

// AtLineEnd reports whether "$" matches at pos.
func AtLineEnd(text string, pos int) bool { return pos == len(text) || text[pos] == '\n' }
