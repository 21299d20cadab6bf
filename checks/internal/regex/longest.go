package regex

import (
	"slices"
	"strings"
)

// Remembering positions costs more than it saves until a line has needed this many choices.
const choicesBeforeMemo = 64

// maxDepth bounds the choices that can be open at once, and with them the stack.
const maxDepth = 100_000

// A visit names 64 positions at one item.
type visit struct{ item, block int }

// longest matches the items from i on at pos in every way, and reports whether the search is over.
func (m *Matcher) longest(i, pos int) bool {
	items := m.prog.items
	for ; i < len(items); i++ {
		switch it := &items[i]; it.op {
		case opLiteral:
			if !strings.HasPrefix(m.text[pos:], it.text) {
				return false
			}
			pos += len(it.text)
		case opOpen:
			m.current[2*it.group] = pos
		case opClose:
			m.current[2*it.group+1] = pos
		case opRun:
			near, far, whole := m.untriedEnds(i, pos)
			if near > far {
				return false
			}
			if near < far {
				next := m.literalAfter(i)
				if next == "" || it.set[next[0]] {
					return !m.revisit(i, pos) && m.chooseInRun(i, near, far, next)
				}
				// The literal cannot begin inside the run.
				if !whole {
					return false
				}
			}
			pos = far
		case opAlt, opRepeat:
			return !m.revisit(i, pos) && m.chooseEnd(i, pos)
		default:
			if !m.holds(it.op, pos) {
				return false
			}
		}
	}
	return m.accept(pos)
}

// untriedEnds returns the ends of run i from pos, less those that an earlier start in the same stretch of text has
// covered. whole is set if far is as far as the run goes.
func (m *Matcher) untriedEnds(i, pos int) (near, far int, whole bool) {
	it, done := &m.prog.items[i], &m.runs[i]
	near = pos + int(it.min)
	if it.max != unbounded {
		return near, it.extent(m.text, pos), true
	}
	if done.lo <= pos && pos <= done.hi {
		return 1, 0, false
	}
	stop := len(m.text)
	if pos < done.lo {
		stop = done.lo
	}
	far = it.extent(m.text[:stop], pos)
	if far != done.lo {
		*done = span{pos, far}
		return near, far, true
	}
	far = min(done.hi, done.lo+int(it.min)-1)
	done.lo = pos
	return near, far, far == done.hi
}

func (m *Matcher) literalAfter(i int) string {
	for j := i + 1; j < len(m.prog.items); j++ {
		if it := &m.prog.items[j]; it.op != opOpen && it.op != opClose {
			return it.text
		}
	}
	return ""
}

// revisit marks item i as tried at pos, and reports whether it already was.
func (m *Matcher) revisit(i, pos int) bool {
	m.choices++
	if m.choices < choicesBeforeMemo {
		return false
	}
	if m.tried == nil {
		m.tried = map[visit]uint64{}
	}
	key, bit := visit{i, pos / 64}, uint64(1)<<(pos%64)
	seen := m.tried[key]
	m.tried[key] = seen | bit
	return seen&bit != 0
}

// chooseInRun goes on from each end of run i at which the literal next, if any, can begin.
func (m *Matcher) chooseInRun(i, near, far int, next string) bool {
	for end := far; end >= near; end-- {
		if next != "" {
			j := strings.LastIndexByte(m.text[near:min(end+1, len(m.text))], next[0])
			if j < 0 {
				return false
			}
			end = near + j
		}
		if m.descend(i+1, end) {
			return true
		}
	}
	return false
}

func (m *Matcher) chooseEnd(i, pos int) bool {
	it := &m.prog.items[i]
	ends := m.ends(it, []int{pos})
	for _, end := range slices.Backward(ends) {
		if it.max == unbounded {
			m.revisit(i, end) // starting there would only reach these ends again
		}
		if m.descend(i+1, end) {
			return true
		}
	}
	return m.exhausted()
}

func (m *Matcher) descend(i, pos int) bool {
	if !m.enter(pos) {
		return true
	}
	over := m.longest(i, pos)
	m.depth--
	return over
}

// enter accounts for a choice at pos. If it returns true the caller must decrease m.depth afterwards.
func (m *Matcher) enter(pos int) bool {
	m.spend(1, pos)
	if m.depth >= maxDepth {
		m.work = int(^uint(0) >> 2)
	}
	if m.exhausted() {
		return false
	}
	m.depth++
	return true
}

func (m *Matcher) spend(steps, pos int) {
	if !m.exhausted() {
		m.limit = max(m.limit, baseWork+workPerByte*pos)
		m.work += steps
	}
}
