package explain

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/checks/internal/source"
)

// maxCompared is the most bytes of a line, and maxCells the most pairs of a token and a byte, that are compared.
const (
	maxCompared = 4096
	maxCells    = 4 << 20
)

// A comparer compares one check with one line.
type comparer struct {
	vars    pattern.Variables
	lost    map[string]*regex.Expr
	fold    bool
	seed    maphash.Seed
	matcher regex.Matcher
}

// An element is a token of a check's known text, or a hole for a part whose text is not known.
type element struct {
	text string // of a hole, the part as the check file spells it
	hole *pattern.Part
	re   *regex.Expr
}

// tokenEnd returns the end of the word, or else of the character, at pos.
func tokenEnd(s string, pos int) int {
	end := pos + 1
	for end < len(s) && (regex.IsWord(s[pos]) && regex.IsWord(s[end]) || s[end]&0xc0 == 0x80) {
		end++
	}
	return end
}

func (c *comparer) elements(d *directive.Directive) (list []element) {
	known := ""
	flush := func() {
		for pos := 0; pos < len(known); pos = tokenEnd(known, pos) {
			list = append(list, element{text: known[pos:tokenEnd(known, pos)]})
		}
		known = ""
	}
	for i := range d.Parts {
		part := &d.Parts[i]
		if text, ok := c.value(d, part); ok {
			text, _ = source.Clip(text, 0, maxCompared)
			known += text
			continue
		}
		flush()
		e := element{hole: part, re: part.Regex, text: "[[" + part.Text + "]]"}
		switch part.Kind {
		case pattern.Regex:
			e.text = "{{" + part.Text + "}}"
		case pattern.Number:
			e.text = "[[#" + part.Text + "]]"
		case pattern.Use:
			e.re = c.lost[part.Text]
		case pattern.Backref:
			e.re = d.Parts[slices.IndexFunc(d.Parts, func(p pattern.Part) bool {
				return p.Defines() == part.Text
			})].Regex
		}
		list = append(list, e)
	}
	flush()
	return list
}

func (c *comparer) value(d *directive.Directive, part *pattern.Part) (string, bool) {
	if !part.Substitutes() || c.lost[part.Text] != nil {
		return part.Text, part.Kind == pattern.Literal
	}
	text, errs := c.vars.Value(&d.Pattern, part)
	return text, errs == nil
}

// spell returns the pattern of d with the values of its variables.
func (c *comparer) spell(d *directive.Directive) string {
	var b strings.Builder
	for _, e := range c.elements(d) {
		b.WriteString(e.text)
	}
	return b.String()
}

func (c *comparer) folded(s string) string {
	if c.fold {
		return regex.Fold(s)
	}
	return s
}

// A bag is the tokens of a text, without blanks or order.
type bag struct {
	tokens []uint64 // sorted; a hash, with the length in the low byte
	weight int
}

func (c *comparer) add(b *bag, token string) {
	if c.seed == (maphash.Seed{}) {
		c.seed = maphash.MakeSeed()
	}
	if token != " " && token != "\t" {
		weight := min(len(token), 255)
		b.tokens = append(b.tokens, maphash.String(c.seed, c.folded(token))<<8|uint64(weight))
		b.weight += weight
	}
}

func (c *comparer) lineBag(line string) (b bag) {
	line = line[:min(len(line), maxCompared)]
	for line != "" {
		end := tokenEnd(line, 0)
		c.add(&b, line[:end])
		line = line[end:]
	}
	slices.Sort(b.tokens)
	return b
}

func (c *comparer) checkBag(d *directive.Directive) (b bag) {
	list := c.elements(d)
	for i, e := range list {
		// A short word before a hole, like the v of v[[N]], is the beginning of a token.
		if e.hole == nil && (len(e.text) > 1 || !regex.IsWord(e.text[0]) || i+1 == len(list) || list[i+1].hole == nil) {
			c.add(&b, e.text)
		}
	}
	slices.Sort(b.tokens)
	return b
}

// letterBag returns the pairs of neighbouring letters in the words of a text. It finds words that are alike, where a
// bag of tokens finds only those that are equal.
func (c *comparer) letterBag(text string) (b bag) {
	text = c.folded(text[:min(len(text), maxShown)])
	for i := 1; i < len(text); i++ {
		if regex.IsWord(text[i-1]) && regex.IsWord(text[i]) {
			b.tokens = append(b.tokens, uint64(text[i-1])<<16|uint64(text[i])<<8|1)
		}
	}
	slices.Sort(b.tokens)
	b.weight = len(b.tokens)
	return b
}

// knownText returns the pattern of d without its holes.
func (c *comparer) knownText(d *directive.Directive) string {
	var b strings.Builder
	for _, e := range c.elements(d) {
		if e.hole != nil {
			e.text = " "
		}
		b.WriteString(e.text)
	}
	return b.String()
}

// likeness rates from 0 to 1 how much of a check a line has, and to a lesser degree how little else.
// It also reports whether the line is worth an exact match.
func (b bag) likeness(line bag) (likeness float32, promising bool) {
	if b.weight == 0 || line.weight == 0 {
		return 0, b.weight == 0
	}
	common := 0
	for i, j := 0, 0; i < len(b.tokens) && j < len(line.tokens); {
		switch x, y := b.tokens[i], line.tokens[j]; {
		case x == y:
			common += int(x & 0xff)
			i, j = i+1, j+1
		case x < y:
			i++
		default:
			j++
		}
	}
	return 0.75*float32(common)/float32(b.weight) + 0.25*float32(common)/float32(line.weight), common == b.weight
}

// align returns the range of line that each element takes, or a Start of -1, so that as much known text as possible is
// placed. It returns nil if the two are too long.
func (c *comparer) align(list []element, line string) []pattern.Range {
	width := len(line) + 1
	if len(list)*width > maxCells {
		return nil
	}
	line = c.folded(line)
	// score[i*width+p] is the best for list[i:] from p; next is where element i then ends, or one of these.
	const dropElement, dropToken = -1, -2
	score, next := make([]int32, (len(list)+1)*width), make([]int32, len(list)*width)
	for i := len(list) - 1; i >= 0; i-- {
		row, below := score[i*width:], score[(i+1)*width:]
		for p := len(line); p >= 0; p-- {
			best, move := below[p], int32(dropElement)
			// Skipping between two placed elements costs a little, which keeps them together.
			if p < len(line) {
				if s := row[tokenEnd(line, p)] - int32(min(i, 1)); s > best {
					best, move = s, dropToken
				}
			}
			gain, ends := c.ends(list, i, line, p)
			for _, end := range ends {
				if s := below[end] + gain; s >= best {
					best, move = s, int32(end)
				}
			}
			row[p], next[i*width+p] = best, move
		}
	}
	placed := make([]pattern.Range, len(list))
	for i, p := 0, 0; i < len(list); {
		switch move := int(next[i*width+p]); move {
		case dropToken:
			p = tokenEnd(line, p)
		case dropElement:
			placed[i].Start = -1
			i++
		default:
			placed[i] = pattern.Range{Start: p, End: move}
			i, p = i+1, move
		}
	}
	return placed
}

// ends returns where element i can end if it begins at p, and what placing it is worth.
func (c *comparer) ends(list []element, i int, line string, p int) (gain int32, ends []int) {
	e := list[i]
	if e.hole != nil {
		if e.re == nil {
			return 0, nil
		}
		return 6, c.matcher.Ends(e.re, line, p)
	}
	end := p + len(e.text)
	if end > len(line) || line[p:end] != c.folded(e.text) {
		return 0, nil
	}
	splitsWord := end < len(line) && regex.IsWord(line[end-1]) && regex.IsWord(line[end])
	if splitsWord && (i+1 == len(list) || list[i+1].hole == nil) {
		return 0, nil
	}
	if e.text == " " {
		return 2, []int{end}
	}
	return int32(4 + 4*len(e.text)), []int{end}
}

// compare returns the text of d, and what differs on each side. The holes stay holes: which part of a line that does
// not match they stand for is a guess. The variables that d defines get that guess, for the checks that follow.
func (c *comparer) compare(d *directive.Directive,
	line string) (want string, wantChanged, lineChanged []pattern.Range) {
	list := c.elements(d)
	placed := c.align(list, line)
	if placed == nil {
		return c.spell(d), nil, nil
	}
	// A hole that has taken the value of another variable has likely taken its place.
	var used []string
	for i := range d.Parts {
		if text, known := c.value(d, &d.Parts[i]); known && d.Parts[i].Substitutes() {
			used = append(used, text)
		}
	}
	var b strings.Builder
	// A pattern may match the middle of a line, so text at the edges differs only if the pattern has some there too.
	pos, strict := 0, d.Anchor != pattern.Anywhere
	for i, e := range list {
		at := placed[i]
		if at.Start < 0 {
			wantChanged = addSpan(wantChanged, b.Len(), b.Len()+len(e.text))
			b.WriteString(e.text)
			strict = true
			continue
		}
		if strict {
			lineChanged = addSpan(lineChanged, pos, at.Start)
		}
		pos, strict = at.End, true
		b.WriteString(e.text)
		if e.hole == nil || slices.Contains(used, line[at.Start:at.End]) {
			continue
		}
		if e.hole.Defines() != "" || e.hole.Kind == pattern.Use {
			c.vars.Set(e.hole, line[at.Start:at.End])
			delete(c.lost, e.hole.Text)
			delete(c.lost, e.hole.Defines())
		}
	}
	if d.Anchor != pattern.Anywhere || len(list) > 0 && placed[len(list)-1].Start < 0 {
		lineChanged = addSpan(lineChanged, pos, len(line))
	}
	return b.String(), wantChanged, lineChanged
}

func addSpan(spans []pattern.Range, start, end int) []pattern.Range {
	switch n := len(spans); {
	case start == end:
	case n > 0 && spans[n-1].End == start:
		spans[n-1].End = end
	default:
		spans = append(spans, pattern.Range{Start: start, End: end})
	}
	return spans
}
