package repair

// This file lays a pattern against one line of output at the least cost. It is an edit distance in which only the
// words and signs of literal text can be changed: a regex or a variable has to match as it stands.
//
//	pattern   v_add_f32 [[SUM:v[0-9]+]], 1.0
//	line      v_plus_f32 v3, 1.0, v2
//	steps     v_add_f32 becomes v_plus_f32; all else stays

import (
	"math"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/checks/internal/regex"
)

// An item is a word, a sign or a blank of a pattern's literal text, or a part that is not literal.
type item struct {
	text   string // also the value of a variable
	offset int    // in the pattern, of a literal
	fixed  bool   // it is not literal
	regex  *regex.Expr
}

func (it item) isWord() bool { return !it.fixed && regex.IsWord(it.text[0]) }

// tokenLength returns the length of the word or sign that text begins with.
func tokenLength(text string) int {
	n := 1
	for regex.IsWord(text[0]) && n < len(text) && regex.IsWord(text[n]) {
		n++
	}
	return n
}

// A step says what an item stands against. For text that the pattern lacks, old is empty.
type step struct {
	item     int
	old, new string
}

// An alignment is a way to make a pattern match line[start:end].
type alignment struct {
	steps      []step
	start, end int
	cost       float64
}

// The costs. That of a replaced word rises by up to half with the share of its letters that differ.
const (
	costOfWord  = 1
	costOfToken = 1.5 // one that comes or goes
	costOfBlank = 0.1
	costOfKnown = 0.05
	// A word that the test has elsewhere was in the output before, and so is less likely to be a new name.
	costOfFamiliar = 0.3
)

type aligner struct {
	items    []item
	whole    bool // the pattern has to cover the line
	evidence *evidence
	matcher  regex.Matcher
}

// A cell is the cheapest way to have laid some items against the line up to some place.
type cell struct {
	cost      float64
	item, pos int // of the cell before
}

func (a *aligner) align(line string) (best alignment, ok bool) {
	cells := make([][]cell, len(a.items)+1)
	for i := range cells {
		cells[i] = slices.Repeat([]cell{{cost: math.Inf(1)}}, len(line)+1)
	}
	first, last := len(line)-len(strings.TrimLeft(line, " ")), len(strings.TrimRight(line, " "))
	for pos := range cells[0] {
		if !a.whole || pos <= first {
			cells[0][pos] = cell{item: -1}
		}
	}
	for i := range cells {
		for pos := range cells[i] {
			from := cells[i][pos].cost
			if math.IsInf(from, 1) {
				continue
			}
			a.moves(i, line, pos, func(item, end int, cost float64) {
				if from+cost < cells[item][end].cost {
					cells[item][end] = cell{cost: from + cost, item: i, pos: pos}
				}
			})
		}
	}
	best.cost = math.Inf(1)
	for end, c := range cells[len(a.items)] {
		if c.cost <= best.cost && (!a.whole || end >= last) {
			best.cost, best.end = c.cost, end
		}
	}
	if math.IsInf(best.cost, 1) {
		return best, false
	}
	i, pos := len(a.items), best.end
	for c := cells[i][pos]; c.item >= 0; c = cells[i][pos] {
		s := step{item: c.item, new: line[c.pos:pos]}
		switch {
		case c.item == i:
		case a.items[c.item].fixed:
			s.old = s.new
		default:
			s.old = a.items[c.item].text
		}
		best.steps = append(best.steps, s)
		i = c.item
		pos = c.pos
	}
	slices.Reverse(best.steps)
	best.start = pos
	return best, true
}

func withinWord(line string, pos int) bool {
	return pos > 0 && pos < len(line) && regex.IsWord(line[pos-1]) && regex.IsWord(line[pos])
}

func costOf(token string) float64 {
	if token == " " || token == "\t" {
		return costOfBlank
	}
	return costOfToken
}

// moves gives the ways to go on when items[:i] stand against line[:pos]. Nothing comes or goes at either end of the
// pattern: a check that has lost its end would accept more than it did.
func (a *aligner) moves(i int, line string, pos int, move func(item, end int, cost float64)) {
	isLiteral := func(i int) bool { return i >= 0 && i < len(a.items) && !a.items[i].fixed }
	inner := a.whole || i > 0 && i < len(a.items)
	if inner && pos < len(line) && !withinWord(line, pos) && (isLiteral(i-1) || isLiteral(i)) {
		n := tokenLength(line[pos:])
		move(i, pos+n, costOf(line[pos:pos+n]))
	}
	if i == len(a.items) {
		return
	}
	it := a.items[i]
	if it.regex != nil {
		for _, end := range a.matcher.Ends(it.regex, line, pos) {
			move(i+1, end, 0)
		}
		return
	}
	if strings.HasPrefix(line[pos:], it.text) {
		move(i+1, pos+len(it.text), 0)
	}
	if it.fixed {
		return
	}
	if inner && (a.whole || i+1 < len(a.items)) && !withinWord(line, pos) {
		move(i+1, pos, costOf(it.text))
	}
	if it.isWord() && pos < len(line) && regex.IsWord(line[pos]) {
		a.replacements(i, line, pos, move)
	}
}

// replacements gives the ways to put another word for items[i]. Beside a regex that may be any part of a word, and at
// an end of the pattern a part up to an underscore, as checks often leave out a mnemonic's suffix.
func (a *aligner) replacements(i int, line string, pos int, move func(item, end int, cost float64)) {
	old := a.items[i].text
	isFirst := i == 0
	isLast := i+1 == len(a.items)
	startsInside := withinWord(line, pos)
	mayStart := !startsInside || isFirst && line[pos-1] == '_' || !isFirst && a.items[i-1].fixed
	if !mayStart {
		return
	}
	// A name that is still on the line has not been replaced: something has come between it and the rest.
	stays := isFirst && checkline.Mentions(line[:pos], old) || isLast && checkline.Mentions(line[pos:], old)
	if stays && old[0] > '9' {
		return
	}
	for end := pos + 1; end <= pos+tokenLength(line[pos:]); end++ {
		word, endsInside := line[pos:end], withinWord(line, end)
		mayEnd := !endsInside || isLast && line[end] == '_' || !isLast && a.items[i+1].fixed
		switch {
		case !mayEnd:
		case (isFirst && startsInside || isLast && endsInside) && strings.Contains(old, word):
		default:
			move(i+1, end, a.evidence.costOfReplacing(old, word))
		}
	}
}

// distance returns how many bytes have to come, go or change to make b of a.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal = 1 + min(diagonal, row[j], row[j+1])
			}
			diagonal, row[j+1] = row[j+1], diagonal
		}
	}
	return row[len(b)]
}
