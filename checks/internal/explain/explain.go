// Package explain turns a failed match into a diff of the checks against the input.
//
// It replays the match, but where a check fails it blames something and goes on. A failed CHECK-NEXT begins a gap that
// ends where checks and lines agree again (realign.go); within the gap, checks are paired with the lines most like
// them, and a pair is compared token by token (compare.go). A variable whose definition failed takes its value from
// that comparison, or else from its next use, so that one fault does not become many:
//
//	CHECK-NEXT: [[A:%[0-9]+]] = load p     %1 = load q       - [[A]] = load p
//	CHECK-NEXT: ret [[A]]                  nop               + %1 = load q
//	                                       ret %1            + nop
package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/checks/internal/source"
)

// maxFruitless bounds the bytes that failed searches may cover in all, so that a diff never costs much more than a
// pass.
const maxFruitless = 1 << 30

type explainer struct {
	*match.Matcher
	file      *directive.File
	input     *source.Buffer
	lost      map[string]*regex.Expr // variables whose definitions failed, and what they may hold
	faults    []fault
	label     string
	rest      pattern.Range // of the current block
	fruitless int
	comparer  comparer
}

// Diff explains a failed match of normalized input. first is the match's first fault.
func Diff(ctx context.Context, file *directive.File, input *source.Buffer, first *match.Event) []Hunk {
	x := &explainer{Matcher: match.New(ctx, file, input.Text), file: file, input: input, lost: map[string]*regex.Expr{}}
	x.comparer = comparer{vars: x.Vars, lost: x.lost, fold: file.IgnoreCase}
	x.Guess = x.guess
	x.blocks()
	if len(x.faults) == 0 {
		x.expected(first.Directive, input.Line(first.Range.Start), "")
	}
	return x.hunks()
}

func (x *explainer) guess(_ *pattern.Pattern, part *pattern.Part) *regex.Expr {
	if part.Kind == pattern.Use {
		return x.lost[part.Text]
	}
	if len(x.lost) > 0 {
		if _, errs := part.Block.Eval(x.Vars.Numbers); errs != nil {
			return part.Regex
		}
	}
	return nil
}

func (x *explainer) spent() bool { return x.fruitless > maxFruitless || x.Cancelled() }

func (x *explainer) find(d *directive.Directive, in pattern.Range) (pattern.Range, bool) {
	if d.Kind == directive.EOF {
		x.Captures = nil
		return pattern.Range{Start: in.End, End: in.End}, true
	}
	at, found, _ := x.Find(&d.Pattern, in)
	if !found {
		x.fruitless += in.End - in.Start
	}
	return at, found
}

func (x *explainer) bind() {
	x.Bind()
	for _, c := range x.Captures {
		delete(x.lost, c.Part.Defines())
		delete(x.lost, c.Part.Text)
	}
}

// lose marks the variables that d defines as unknown.
func (x *explainer) lose(d *directive.Directive) {
	for i := range d.Parts {
		if part := &d.Parts[i]; part.Defines() != "" && part.Regex != nil {
			x.lost[part.Defines()] = part.Regex
			delete(x.Vars.Numbers, part.Defines())
		}
	}
}

func isLabel(s directive.Step) bool { return s.Kind == directive.Label }

// blocks explains each run of steps that ends with a label that is there.
func (x *explainer) blocks() {
	steps, from := x.file.Steps, 0
	for len(steps) > 0 && !x.spent() {
		n, end := x.blockEnd(steps, from)
		x.rest = pattern.Range{Start: from, End: end}
		if x.file.EnableVarScope && from > 0 {
			x.Vars.ClearLocal()
		}
		for block := steps[:n]; len(block) > 0 && !x.spent(); {
			block = block[x.advance(block):]
		}
		steps, from = steps[n:], end
		x.label = x.functionAt(end)
	}
	if n := len(x.faults); n > 0 && x.fruitless > maxFruitless {
		x.faults[n-1].Note = "too many mismatches in a large input; the checks after this one were not tried"
	}
}

// blockEnd returns the number of steps up to the next label that is there, and where its match ends.
func (x *explainer) blockEnd(steps []directive.Step, from int) (n, end int) {
	rest := pattern.Range{Start: from, End: len(x.input.Text)}
	for i, s := range steps {
		if !isLabel(s) || x.spent() {
			continue
		}
		at, found := x.find(s.Directive, rest)
		next := slices.IndexFunc(steps[i+1:], isLabel)
		if found && (next < 0 || !x.overshoots(at, steps[i+1+next].Directive, rest)) {
			return i + 1, at.End
		}
	}
	return len(steps), rest.End
}

// overshoots reports whether a match is an accident: the next check is not after it, but is before it or on its line.
func (x *explainer) overshoots(at pattern.Range, next *directive.Directive, in pattern.Range) bool {
	if _, found := x.find(next, pattern.Range{Start: at.End, End: in.End}); found {
		return false
	}
	_, end := x.input.Bounds(x.input.Line(at.End))
	_, found := x.find(next, pattern.Range{Start: in.Start, End: min(end, in.End)})
	return found
}

// advance explains the first step, or several, and returns how many.
func (x *explainer) advance(steps []directive.Step) int {
	s := steps[0]
	nots := x.groups(s.Before)
	switch s.Kind {
	case directive.Next, directive.Empty:
		return x.adjacent(steps, nots)
	case directive.Same:
		x.same(s.Directive, nots)
		return 1
	}
	at, found := x.find(s.Directive, x.rest)
	captures := slices.Clone(x.Captures)
	if found && len(steps) > 1 && (isLabel(s) || floats(steps[1])) {
		if isLabel(s) { // only the last of a block is there
			return x.missingLabel(steps)
		}
		found = len(captures) > 0 || !x.overshoots(at, steps[1].Directive, x.rest)
	}
	if !found && isLabel(s) {
		return x.missingLabel(steps)
	}
	if !found {
		return x.missing(steps)
	}
	x.Captures = captures
	x.place(at, nots)
	x.repeat(s.Directive)
	return 1
}

// floats reports whether a step may match anywhere after the one before.
func floats(s directive.Step) bool { return s.Kind == directive.Plain }

// place accepts the match just found.
func (x *explainer) place(at pattern.Range, nots []*directive.Directive) {
	x.bind()
	x.forbid(nots, pattern.Range{Start: x.rest.Start, End: max(at.Start, x.rest.Start)})
	x.rest.Start = at.End
}

func (x *explainer) repeat(d *directive.Directive) {
	for n := 1; n < int(d.Count) && !x.spent(); n++ {
		at, found := x.find(d, x.rest)
		if !found {
			x.expected(d, x.lineAfter(), fmt.Sprintf("found %d of %d", n, d.Count))
		}
		if !found || at.End == x.rest.Start {
			return
		}
		x.place(at, nil)
	}
}

// lineAfter returns the line after that of the last match, or the first if there has been none.
func (x *explainer) lineAfter() int {
	if x.rest.Start == 0 {
		return 1
	}
	return x.input.Line(x.rest.Start) + 1
}

// lineRange returns the part of a line that lies in the rest of the block.
func (x *explainer) lineRange(line int) pattern.Range {
	start, end := x.input.Bounds(max(line, 1))
	end = max(min(end, x.rest.End), x.rest.Start)
	return pattern.Range{Start: min(max(start, x.rest.Start), end), End: end}
}

// lastLine returns the last line of the block that checks can claim. A label's line is the label's.
func (x *explainer) lastLine(steps []directive.Step) int {
	if len(steps) > 0 && isLabel(steps[len(steps)-1]) && x.rest.End < len(x.input.Text) {
		return x.input.Line(x.rest.End) - 1
	}
	return x.input.Line(max(x.rest.End-1, 0))
}

// limit returns the last line that the checks before steps can claim.
// A check that floats may match one of their lines by accident, so it is first looked for after the line enough.
func (x *explainer) limit(steps []directive.Step, enough int) int {
	for len(steps) > 0 && floats(steps[0]) && steps[0].Text == "{{.*}}" { // it matches anywhere
		steps = steps[1:]
	}
	if len(steps) > 0 && floats(steps[0]) {
		later := pattern.Range{Start: x.lineRange(enough + 1).Start, End: x.rest.End}
		if at, found := x.find(steps[0].Directive, later); found {
			return x.input.Line(at.Start) - 1
		}
	}
	if len(steps) > 0 && steps[0].Kind != directive.EOF {
		if at, found := x.find(steps[0].Directive, x.rest); found && (floats(steps[0]) || isLabel(steps[0])) {
			return x.input.Line(at.Start) - 1
		}
	}
	return x.lastLine(steps)
}

// groups explains the DAGs of a step and the NOTs before them, and returns the NOTs that remain.
func (x *explainer) groups(list []*directive.Directive) []*directive.Directive {
	for {
		nots, dags, rest := match.SplitGroup(list)
		if dags == nil {
			return nots
		}
		x.group(nots, dags)
		list = rest
	}
}

func (x *explainer) group(nots, dags []*directive.Directive) {
	var group match.Group
	var failed []*directive.Directive
	for _, d := range dags {
		if x.spent() {
			return
		}
		if x.Place(d, x.rest, &group) {
			x.bind()
			continue
		}
		x.fruitless += x.rest.End - x.rest.Start
		x.lose(d)
		failed = append(failed, d)
	}
	taken := map[int]bool{}
	for _, r := range group {
		taken[x.input.Line(r.Start)] = true
	}
	after := x.lineAfter()
	if len(group) > 0 {
		after = x.input.Line(group.Span().End) + 1
	}
	for _, d := range failed {
		if line := x.likeliest(d, x.lineAfter(), min(x.lastLine(nil), after+len(failed)+nearby), taken); line > 0 {
			taken[line] = true
			x.changed(d, line, "in any order")
		} else {
			x.expected(d, after, "in any order")
		}
	}
	if len(group) > 0 {
		x.forbid(nots, pattern.Range{Start: x.rest.Start, End: group.Span().Start})
		x.rest.Start = group.Span().End
	}
}

// forbid blames the lines within in that a NOT matches.
func (x *explainer) forbid(nots []*directive.Directive, in pattern.Range) {
	const maxHits = 20
	for _, d := range nots {
		if x.usesLost(d) {
			continue
		}
		for rest, hits := in, 0; rest.Start <= rest.End && hits < maxHits; hits++ {
			at, found, errs := x.Find(&d.Pattern, rest)
			if errs != nil {
				x.expected(d, x.input.Line(rest.Start), "")
			}
			if !found {
				break
			}
			x.forbidden(d, at)
			_, end := x.input.Bounds(x.input.Line(at.Start))
			rest.Start = end + 1
		}
	}
}

func (x *explainer) usesLost(d *directive.Directive) bool {
	return slices.ContainsFunc(d.Parts, func(p pattern.Part) bool { return p.Substitutes() && x.guess(nil, &p) != nil })
}

func (x *explainer) same(d *directive.Directive, nots []*directive.Directive) {
	at, found := x.find(d, x.rest)
	if found && match.OnRightLine(directive.Same, x.input.Text[x.rest.Start:at.Start]) {
		x.place(at, nots)
		return
	}
	x.changed(d, x.input.Line(x.rest.Start), "on the same line")
}

// missing explains a check that is nowhere in the rest of the block.
func (x *explainer) missing(steps []directive.Step) int {
	d := steps[0].Directive
	x.lose(d)
	chain := chainLength(steps[1:])
	last := x.limit(steps[1+chain:], x.lineAfter()+chain)
	line := 0
	if chain > 0 && steps[1].Kind == directive.Next {
		if at, found := x.find(steps[1].Directive, x.rest); found && x.input.Line(at.Start) > x.lineAfter() {
			last = x.input.Line(at.Start) - 1
			line = last
		}
	}
	if line == 0 {
		line = x.likeliest(d, x.lineAfter(), last, nil)
	}
	if line > 0 {
		x.changed(d, line, "")
		x.rest.Start = x.lineRange(line).End
	} else {
		x.expected(d, x.lineAfter(), "")
	}
	return 1
}

// missingLabel explains a label that is not there. If its checks find nothing either, the function is gone, and they
// are not listed one by one.
func (x *explainer) missingLabel(steps []directive.Step) int {
	n := 1
	for n < len(steps) && !isLabel(steps[n]) && steps[n].Kind != directive.EOF {
		n++
	}
	x.label = functionName(x.comparer.spell(steps[0].Directive))
	mark, rest := len(x.faults), x.rest
	x.missing(steps)
	for i := 1; i < n && !x.spent() && len(x.faults)-mark <= n/2+2; {
		i += x.advance(steps[i:])
	}
	if len(x.faults)-mark > n/2+2 {
		x.faults, x.rest = x.faults[:mark], rest
		x.expected(steps[0].Directive, x.lineAfter(),
			fmt.Sprintf("not found, so the %d checks under it were not tried", n-1))
	}
	return n
}
