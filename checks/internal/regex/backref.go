package regex

import "strings"

// A continuation is what remains to be matched after a branch, or after one round of a repetition.
type continuation struct {
	seq   []item
	next  *continuation
	loop  *item // if set, the repetition whose round has just ended
	count int
	began int
}

// backtrack matches seq and then k at pos in every way, greedy repetitions and earlier alternatives first.
// It reports whether the search is over.
func (m *Matcher) backtrack(seq []item, pos int, k *continuation) bool {
	if !m.enter(pos) {
		return true
	}
	defer func() { m.depth-- }()
	for i := range seq {
		it, rest := &seq[i], seq[i+1:]
		switch it.op {
		case opLiteral:
			if !strings.HasPrefix(m.text[pos:], it.text) {
				return false
			}
			pos += len(it.text)
		case opBackref:
			lo, hi := m.current[2*it.group], m.current[2*it.group+1]
			if hi < 0 || hi < lo {
				return false
			}
			m.spend((hi-lo)/64, pos)
			if !strings.HasPrefix(m.exact[pos:], m.exact[lo:hi]) {
				return false
			}
			pos += hi - lo
		case opOpen, opClose:
			bound := &m.current[2*it.group+int32(it.op-opOpen)]
			old := *bound
			*bound = pos
			over := m.backtrack(rest, pos, k)
			*bound = old
			return over
		case opRun:
			for end := it.extent(m.text, pos); end >= pos+int(it.min); end-- {
				if m.backtrack(rest, end, k) {
					return true
				}
			}
			return false
		case opAlt:
			after := &continuation{seq: rest, next: k}
			for _, branch := range it.sub.branches {
				if m.backtrack(branch, pos, after) {
					return true
				}
			}
			return false
		case opRepeat:
			return m.resume(&continuation{seq: rest, next: k, loop: it, began: -1}, pos)
		default:
			if !m.holds(it.op, pos) {
				return false
			}
		}
	}
	return m.resume(k, pos)
}

func (m *Matcher) resume(k *continuation, pos int) bool {
	if k == nil {
		return m.accept(pos)
	}
	if k.loop != nil {
		enough := k.count >= int(k.loop.min)
		if k.count != int(k.loop.max) && (pos != k.began || !enough) {
			again := *k
			again.count, again.began = k.count+1, pos
			if m.backtrack(k.loop.sub.branches[0], pos, &again) {
				return true
			}
		}
		if !enough {
			return false
		}
	}
	return m.backtrack(k.seq, pos, k.next)
}
