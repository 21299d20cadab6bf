package explain

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/pattern"
)

// A gap spans at most this many checks and lines; a longer one is taken in pieces.
const (
	maxGapChecks = 300
	maxGapLines  = 2000
)

// nearby is how many lines past its neighbours a DAG's line is looked for.
const nearby = 20

// alike is the likeness from which a check and a line count as versions of each other.
const alike = 0.4

// speltAlike is the same for pairs of letters, which lines share more easily.
const speltAlike = 0.5

// The costs of an alignment. A stray line is cheap, and a check with no line dear, so that a check finds its line
// behind a few inserted ones, but prefers a near miss on the spot to an exact match far away.
const (
	insertCost = 1
	deleteCost = 10
	changeCost = 2 // and up to 4 more, the less alike the two are
)

// chainLength returns the number of leading steps that are tied to the line before them, up to a gap's worth.
func chainLength(steps []directive.Step) int {
	for i, s := range steps {
		_, dags, _ := match.SplitGroup(s.Before)
		if i == maxGapChecks || dags != nil ||
			s.Kind != directive.Next && s.Kind != directive.Empty && s.Kind != directive.Same {
			return i
		}
	}
	return len(steps)
}

// onLine looks for d on one line. A regex may run on past its end.
func (x *explainer) onLine(d *directive.Directive, line int) (pattern.Range, bool) {
	start, end := x.input.Bounds(line)
	if start > x.rest.End || start <= x.rest.Start || x.input.Text[start-1] != '\n' {
		return pattern.Range{}, false
	}
	if d.Kind == directive.Empty {
		x.Captures = nil
		return pattern.Range{Start: start, End: start}, start == min(end, x.rest.End)
	}
	return x.find(d, x.lineRange(line))
}

// adjacent explains a NEXT or an EMPTY, and if it fails the rest of the gap too. It returns the number of steps.
func (x *explainer) adjacent(steps []directive.Step, nots []*directive.Directive) int {
	d := steps[0].Directive
	line := x.input.Line(x.rest.Start) + 1
	reach := x.rest
	if _, end := x.input.Bounds(line + maxGapLines); end < reach.End {
		reach.End = end
	}
	at, found := x.find(d, reach)
	if found && match.OnRightLine(d.Kind, x.input.Text[x.rest.Start:at.Start]) {
		x.place(at, nots)
		return 1
	}
	early := found && at.Start < x.lineRange(line).Start
	if at, found := x.onLine(d, line); found && early {
		x.place(at, nots)
		x.expected(d, line, "also matches the rest of the line before, which FileCheck rejects")
		return 1
	}

	chain := slices.Clone(steps[:1+chainLength(steps[1:])])
	chain[0].Before = nots
	n, end, anchored := x.findAnchor(chain, line, min(x.lastLine(steps), line+maxGapLines))
	if !anchored {
		n, end = len(chain), max(line, 1+min(x.limit(steps[len(chain):], line+len(chain)-1), line+maxGapLines))
	}
	x.gap(chain[:n], line, end, anchored)
	return n
}

// findAnchor looks for the nearest place, from line to last, where two consecutive checks match two consecutive lines.
// It returns the number of steps up to and including the first of them, and the line after its line.
func (x *explainer) findAnchor(chain []directive.Step, line, last int) (n, end int, found bool) {
	// The anchor may use variables that the gap defines.
	var assumed []string
	defer func() {
		for _, name := range assumed {
			delete(x.lost, name)
		}
	}()
	assume := func(d *directive.Directive) {
		for i := range d.Parts {
			if p := &d.Parts[i]; p.Kind == pattern.Define && p.Regex != nil && x.lost[p.Text] == nil {
				x.lost[p.Text], assumed = p.Regex, append(assumed, p.Text)
			}
		}
	}
	best, edited := 2*maxGapLines, x.likeliest(chain[0].Directive, line, line, nil) > 0
	for i := 0; i+1 < len(chain) && i < best && !x.spent(); i++ {
		d, next := chain[i].Directive, chain[i+1].Directive
		assume(d)
		if d.Kind != directive.Next || next.Kind == directive.Same {
			continue
		}
		in := pattern.Range{Start: x.lineRange(line).Start, End: x.lineRange(min(last, line+best-1)).End}
		for in.Start < in.End {
			at, ok := x.find(d, in)
			if !ok {
				break
			}
			hit := x.input.Line(at.Start)
			distance := i + hit - line
			if edited { // a check and a line that are passed over together are one change
				distance = 2*max(i, hit-line) - min(i, hit-line)
			}
			if hit-line > i && distance >= best {
				break
			}
			if _, ok := x.onLine(next, hit+1); ok && hit >= line && distance < best {
				best = distance
				n = i + 1
				end = hit + 1
				found = true
			}
			in.Start = max(x.lineRange(hit+1).Start, at.Start+1)
		}
	}
	return n, end, found
}

// gap explains the steps of a gap by the lines from first up to end. If it is anchored, its last step matches its last
// line; otherwise the lines after the last step are not at fault.
func (x *explainer) gap(steps []directive.Step, first, end int, anchored bool) {
	var rows []*directive.Directive
	for _, s := range steps {
		if s.Kind != directive.Same {
			rows = append(rows, s.Directive)
		}
	}
	var partners []int
	if anchored {
		partners = append(x.pair(rows[:len(rows)-1], first, end-1, true), end-1)
	} else {
		partners = x.pair(rows, first, end, false)
	}
	line, partner := first, 0
	for _, s := range steps {
		if s.Kind != directive.Same {
			partner, partners = partners[0], partners[1:]
		}
		switch {
		case partner == 0:
			x.lose(s.Directive)
			x.expected(s.Directive, line, "")
			continue
		case s.Kind == directive.Same:
			x.same(s.Directive, s.Before)
			continue
		}
		for ; line < partner; line++ {
			x.actual(s.Directive, line, nil)
		}
		if at, found := x.onLine(s.Directive, line); found {
			x.place(at, s.Before)
		} else {
			x.changed(s.Directive, line, "")
			x.rest.Start = x.lineRange(line).End
		}
		line++
	}
}

// bags are a check or a line, as words and as letters.
type bags struct{ words, letters bag }

// pair returns for each check its line from first up to end, or 0, in the cheapest alignment.
// Unless closed, lines after the last check are free.
func (x *explainer) pair(checks []*directive.Directive, first, end int, closed bool) []int {
	lines := make([]bags, max(0, end-first))
	for j := range lines {
		text := x.input.LineText(first + j)
		lines[j] = bags{words: x.comparer.lineBag(text), letters: x.comparer.letterBag(text)}
	}
	// cost[i][j] is that of checks[i:] against lines[j:].
	cost, paired := make([][]float32, len(checks)+1), make([][]float32, len(checks))
	cost[len(checks)] = make([]float32, len(lines)+1)
	for j := 0; closed && j < len(lines); j++ {
		cost[len(checks)][j] = float32(insertCost * (len(lines) - j))
	}
	for i, d := range slices.Backward(checks) {
		cost[i], paired[i] = make([]float32, len(lines)+1), make([]float32, len(lines))
		cost[i][len(lines)] = cost[i+1][len(lines)] + deleteCost
		want := bags{words: x.comparer.checkBag(d), letters: x.comparer.letterBag(x.comparer.knownText(d))}
		for j := len(lines) - 1; j >= 0; j-- {
			paired[i][j] = cost[i+1][j+1] + x.pairCost(d, first+j, want, lines[j])
			cost[i][j] = min(paired[i][j], cost[i][j+1]+insertCost, cost[i+1][j]+deleteCost)
		}
	}
	partners := make([]int, len(checks))
	for i, j := 0, 0; i < len(checks) && j < len(lines); {
		switch cost[i][j] {
		case paired[i][j]:
			partners[i] = first + j
			i, j = i+1, j+1
		case cost[i+1][j] + deleteCost:
			i++
		default:
			j++
		}
	}
	return partners
}

func (x *explainer) pairCost(d *directive.Directive, line int, want, have bags) float32 {
	likeness, complete := want.words.likeness(have.words)
	if complete {
		// Variables that the gap itself defines have no values yet; then the literals must do.
		if _, found := x.onLine(d, line); found || x.undefined(d) != "" {
			return 1 - likeness
		}
	}
	if likeness >= alike {
		return changeCost + 4*(1-likeness)
	}
	text := x.input.LineText(line)
	if spelt, _ := want.letters.likeness(have.letters); spelt > speltAlike {
		return changeCost + 4
	}
	if isCode(d.Text) != isCode(text) {
		return deleteCost + insertCost + 1
	}
	return deleteCost - 0.5
}

// isCode tells instructions from the labels, directives, comments and metadata around them.
func isCode(text string) bool {
	text = strings.TrimLeft(text, " \t")
	return text != "" && strings.IndexByte(".;#/!}-", text[0]) < 0
}

// likeliest returns the line from first to last that is most like d and not taken, or 0 if none is alike.
// Lines are compared by their words and, if that finds none, by their letters.
func (x *explainer) likeliest(d *directive.Directive, first, last int, taken map[int]bool) (best int) {
	search := func(want bag, bagOf func(string) bag, bar float32) {
		for line, tried := first, 0; line <= last && tried < maxGapLines; line++ {
			if taken[line] {
				continue
			}
			tried++
			text := x.input.LineText(line)
			x.fruitless += 100 * min(len(text), maxCompared) // tokenising costs that much more than searching
			if likeness, _ := want.likeness(bagOf(text)); likeness > bar || best == 0 && likeness == bar {
				best, bar = line, likeness
			}
		}
	}
	search(x.comparer.checkBag(d), x.comparer.lineBag, alike)
	if best == 0 {
		search(x.comparer.letterBag(x.comparer.knownText(d)), x.comparer.letterBag, speltAlike)
	}
	return best
}
