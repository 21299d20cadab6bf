// Package pattern parses and matches the text after a directive's colon: literals, {{regexes}} and [[variables]].
package pattern

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/numeric"
	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/checks/internal/source"
)

// A PartKind tells the pieces of a pattern apart.
type PartKind uint8

// The kinds of Part.
const (
	Literal PartKind = iota
	Regex            // {{re}}
	Define           // [[NAME:re]]
	Use              // [[NAME]]
	Backref          // [[NAME]], where this pattern has defined NAME
	Number           // [[#...]] or [[@LINE]]
)

// A Part is a piece of a pattern.
type Part struct {
	Text   string         // the literal, the variable's name, or the inside of a numeric block
	Regex  *regex.Expr    // what a Regex, a Define or a Number may match; nil for an empty Define
	Block  *numeric.Block // of a Number
	offset int32          // of Text, from the start of the pattern
	group  int16          // that the part opens or, for a Backref, names; capped just above regex.MaxBackref
	Kind   PartKind
}

// Defines returns the name of the variable that p defines, if any.
func (p *Part) Defines() string {
	switch p.Kind {
	case Define:
		return p.Text
	case Number:
		return p.Block.Defines
	}
	return ""
}

// Substitutes reports whether p stands for a value that is known before the search.
func (p *Part) Substitutes() bool { return p.Kind == Use || p.Kind == Number && p.Block.HasExpr() }

// An Anchor says how much of a line a pattern must cover.
type Anchor uint8

// The anchors.
const (
	Anywhere  Anchor = iota
	FullLine         // all but blanks at either end
	ExactLine        // all of it
	EmptyLine        // the pattern has no parts, and matches an empty line after a line feed
)

// A Pattern is immutable.
type Pattern struct {
	source.Cursor
	Parts  []Part
	Anchor Anchor
}

// PartPos returns where the Text of one of p's parts stands.
func (p *Pattern) PartPos(part *Part) source.Pos { return p.Pos.Add(int(part.offset)) }

// A Parser parses the patterns of one check file, in order. Reset its Scope to read the file again.
type Parser struct {
	Fold  bool // ignore case
	Scope numeric.Scope

	regexes map[string]*regex.Expr
	known   map[string][]Part // by the text of a pattern: generated checks repeat a few, and they share their parts
	slab    []Part            // parts are cut from it, to spare the allocator
	slabs   int               // made so far
	pattern *Pattern
	line    int
	groups  int
}

// Fixed returns a pattern that matches the text of c as it stands.
func Fixed(c source.Cursor) Pattern {
	return Pattern{Cursor: c, Parts: []Part{{Text: c.Text}}}
}

// Parse fills in the parts of pat, which stands on a line of the check file, or on line 0 if it is implicit.
func (p *Parser) Parse(pat *Pattern, line int) *source.Error {
	if cap(p.slab) < min(1<<p.slabs, 16) {
		p.slab = make([]Part, 0, 2<<p.slabs)
		p.slabs = min(p.slabs+1, 8)
	}
	if !pat.At("[[") && !pat.At("{{") && literalLength(pat.Text) == len(pat.Text) {
		pat.Parts, p.slab = append(p.slab, Part{Text: pat.Text})[:1:1], p.slab[1:1]
		return nil
	}
	if parts, ok := p.known[pat.Text]; ok && p.redeclare(parts) {
		pat.Parts = parts
		return nil
	}
	p.pattern = pat
	p.line = line
	p.groups = 0
	pat.Parts = p.slab
	var err *source.Error
	for c := pat.Cursor; c.Text != "" && err == nil; {
		switch {
		case c.At("{{"):
			err = p.regexBlock(&c)
		case c.At("[[") && !c.At("[[["):
			err = p.variableBlock(&c)
		default:
			p.add(c.Skip(literalLength(c.Text)), Part{})
		}
	}
	p.slab = pat.Parts[len(pat.Parts):]
	pat.Parts = slices.Clip(pat.Parts)
	if err == nil {
		p.remember(pat)
	}
	return err
}

// remember leaves out a pattern with a numeric block, whose meaning depends on the lines before it.
func (p *Parser) remember(pat *Pattern) {
	if slices.ContainsFunc(pat.Parts, func(part Part) bool { return part.Kind == Number }) {
		return
	}
	if p.known == nil {
		p.known = map[string][]Part{}
	}
	p.known[pat.Text] = pat.Parts
}

// redeclare declares the variables of a known pattern, and reports whether that is allowed here too.
func (p *Parser) redeclare(parts []Part) bool {
	for i := range parts {
		if parts[i].Kind == Define && p.Scope.DeclareString(source.Cursor{Text: parts[i].Text}) != nil {
			return false
		}
	}
	return true
}

// literalLength returns where the first "[[" or "{{" after the first byte begins, or len(s).
func literalLength(s string) int {
	for i := 2; i < len(s); i += 2 { // a pair has a byte at an even offset
		switch c := s[i]; {
		case c|0x20 != '{':
		case s[i-1] == c:
			return i - 1
		case i+1 < len(s) && s[i+1] == c:
			return i
		}
	}
	return len(s)
}

func (p *Parser) add(text source.Cursor, part Part) {
	part.Text, part.offset = text.Text, int32(text.Pos.Offset-p.pattern.Pos.Offset)
	p.pattern.Parts = append(p.pattern.Parts, part)
}

func (p *Parser) compile(c source.Cursor) (*regex.Expr, *source.Error) {
	re, ok := p.regexes[c.Text]
	if !ok {
		var err error
		if re, err = regex.Parse(c.Text, p.Fold); err != nil {
			return nil, c.Errorf("invalid regex: %v", err)
		}
		if p.regexes == nil {
			p.regexes = map[string]*regex.Expr{}
		}
		p.regexes[c.Text] = re
	}
	return re, nil
}

// grouped reports whether p is a group of its pattern's regex, and so counts in the numbers of back-references.
func (p *Part) grouped() bool { return p.Defines() != "" || p.Kind == Regex && p.group > 0 }

func (p *Parser) regexBlock(c *source.Cursor) *source.Error {
	end := strings.Index(c.Text, "}}")
	if end < 0 {
		return c.Errorf("found start of regex string with no end '}}'")
	}
	part := Part{Kind: Regex}
	if strings.IndexByte(c.Text, '|') >= 0 { // anywhere in the rest of the pattern, as FileCheck has it
		part.group = p.nextGroup()
	}
	c.Skip(2)
	text := c.Skip(end - 2)
	c.Skip(2)
	var err *source.Error
	if part.Regex, err = p.compile(text); err != nil {
		return err
	}
	p.groups += part.Regex.Groups()
	p.add(text, part)
	return nil
}

func (p *Parser) nextGroup() int16 {
	p.groups++
	return int16(min(p.groups, regex.MaxBackref+1))
}

// UnbalancedBracket is the text of the one fault in a check file for which FileCheck exits with 1 rather than 2.
const UnbalancedBracket = `missing closing "]" for regex variable`

// inside consumes a [[...]] block and returns what it holds. Brackets nest, and a backslash hides the next byte.
func inside(c *source.Cursor) (source.Cursor, *source.Error) {
	depth := 0
	for i := 2; i < len(c.Text); i++ {
		switch c.Text[i] {
		case '\\':
			i++
		case '[':
			depth++
		case ']':
			depth--
			if depth >= 0 {
				continue
			}
			if !strings.HasPrefix(c.Text[i:], "]]") {
				return *c, source.Errorf(c.Pos.Add(i), "%s", UnbalancedBracket)
			}
			c.Skip(2)
			body := c.Skip(i - 2)
			c.Skip(2)
			return body, nil
		}
	}
	return *c, c.Errorf("Invalid substitution block, no ]] found")
}

func (p *Parser) variableBlock(c *source.Cursor) *source.Error {
	body, err := inside(c)
	if err != nil {
		return err
	}
	if body.Eat("#") {
		return p.number(body, false)
	}
	whole := body
	name, err := body.Variable()
	if err == nil && !name.At("@") {
		if body.Text == "" {
			return p.use(name)
		}
		if body.Eat(":") {
			return p.define(name, body)
		}
	}
	head, _, defines := strings.Cut(whole.Text, ":")
	switch blank := strings.IndexAny(head, " \t"); {
	case blank >= 0:
		return source.Errorf(whole.Pos.Add(blank), "unexpected whitespace")
	case err != nil:
		return err.WithGap()
	case defines:
		return name.Errorf("invalid name in string variable definition")
	case name.At("@"):
		return p.number(whole, true)
	}
	return name.Errorf("invalid name in string variable use")
}

func (p *Parser) define(name, text source.Cursor) *source.Error {
	err := p.Scope.DeclareString(name)
	if err != nil {
		return err
	}
	part := Part{Kind: Define, group: p.nextGroup()}
	if text.Text != "" {
		if part.Regex, err = p.compile(text); err != nil {
			return err
		}
		p.groups += part.Regex.Groups()
	}
	p.add(name, part)
	return nil
}

func (p *Parser) use(name source.Cursor) *source.Error {
	part := Part{Kind: Use}
	for i := len(p.pattern.Parts) - 1; i >= 0 && p.groups > 0; i-- {
		if def := &p.pattern.Parts[i]; def.Kind == Define && def.Text == name.Text {
			if def.group > regex.MaxBackref {
				return name.Errorf("Can't back-reference more than %d variables", regex.MaxBackref)
			}
			part = Part{Kind: Backref, group: def.group}
			break
		}
	}
	p.add(name, part)
	return nil
}

func (p *Parser) number(text source.Cursor, legacy bool) *source.Error {
	block, err := p.Scope.Parse(text, p.line, legacy)
	if err != nil {
		return err.WithGap()
	}
	if block.Defines != "" {
		p.groups++
	}
	re, err := p.compile(source.Cursor{Pos: text.Pos, Text: block.Format.Regex()})
	if !block.HasExpr() {
		if err != nil {
			return err
		}
		p.groups += re.Groups()
	}
	p.add(text, Part{Kind: Number, Block: block, Regex: re})
	return nil
}
