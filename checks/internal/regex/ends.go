package regex

import (
	"slices"
	"strings"
)

// Ends returns, in order, every position at which a match of e that begins at start can end.
// It returns none if e has a back-reference.
func (m *Matcher) Ends(e *Expr, text string, start int) []int {
	if e.backrefs {
		return nil
	}
	m.text = text
	m.work = 0
	m.limit = baseWork
	return m.sequenceEnds(e.items, []int{start})
}

// sequenceEnds maps sorted starts to the sorted ends that seq reaches from any of them.
func (m *Matcher) sequenceEnds(seq []item, starts []int) []int {
	for i := 0; i < len(seq) && len(starts) > 0; i++ {
		starts = m.ends(&seq[i], starts)
	}
	return starts
}

func (m *Matcher) ends(it *item, starts []int) (ends []int) {
	m.spend(len(starts), starts[len(starts)-1])
	if m.exhausted() {
		return nil
	}
	switch it.op {
	case opOpen, opClose:
		return starts
	case opRun:
		return m.runEnds(it, starts)
	case opRepeat:
		return m.repeatEnds(it, starts)
	case opAlt:
		for _, branch := range it.sub.branches {
			ends = append(ends, m.sequenceEnds(branch, starts)...)
		}
		slices.Sort(ends)
		return slices.Compact(ends)
	}
	for _, pos := range starts {
		if strings.HasPrefix(m.text[pos:], it.text) && m.holds(it.op, pos) {
			ends = append(ends, pos+len(it.text))
		}
	}
	return ends
}

func (m *Matcher) runEnds(it *item, starts []int) (ends []int) {
	far, next := -1, 0
	for _, pos := range starts {
		if pos > far || it.max != unbounded {
			far = it.extent(m.text, pos)
		}
		for end := max(next, pos+int(it.min)); end <= far; end++ {
			ends = append(ends, end)
			next = end + 1
		}
	}
	m.spend(len(ends), far)
	return ends
}

func (m *Matcher) repeatEnds(it *item, starts []int) []int {
	body := it.sub.branches[0]
	for range it.min {
		starts = m.sequenceEnds(body, starts)
	}
	if len(starts) == 0 {
		return nil
	}
	base := starts[0]
	var seen []bool
	var ends []int
	for count := int(it.min); len(starts) > 0; count++ {
		known := len(ends)
		for _, pos := range starts {
			if grow := pos - base + 1 - len(seen); grow > 0 {
				seen = append(seen, make([]bool, grow)...)
			}
			if !seen[pos-base] {
				seen[pos-base] = true
				ends = append(ends, pos)
			}
		}
		if count == int(it.max) {
			break
		}
		starts = m.sequenceEnds(body, ends[known:len(ends):len(ends)])
	}
	slices.Sort(ends)
	return ends
}
