package numeric

import (
	"math/big"
	"strings"

	"github.com/litrun/litrun/checks/internal/source"
)

// MaxOperands bounds one expression, and with it the depth of recursion.
const MaxOperands = 10_000

// A Block is the inside of [[#%fmt,NAME:expr]]; each of the three parts is optional.
type Block struct {
	Format  Format
	Defines string // the variable's name, or empty
	expr    *node
	pos     source.Pos
}

// HasExpr reports whether the block stands for one value, rather than for any number.
func (b *Block) HasExpr() bool { return b.expr != nil }

// Scope is what a check file has declared so far. The zero value is empty.
type Scope struct {
	numeric map[string]declaration
	strings map[string]bool
	recent  []string // string variables that are not yet in the map, which only a numeric definition needs
}

// Reset empties s and keeps its memory.
func (s *Scope) Reset() { *s = Scope{recent: s.recent[:0]} }

type declaration struct {
	format Format
	line   int // of the first definition; 0 if there is none in the file
}

// DeclareString records a string variable, which may not share its name with a numeric one.
func (s *Scope) DeclareString(name source.Cursor) *source.Error {
	if _, taken := s.numeric[name.Text]; taken {
		return name.Errorf("numeric variable with name '%s' already exists", name.Text)
	}
	s.recent = append(s.recent, name.Text)
	return nil
}

func (s *Scope) isString(name string) bool {
	if s.strings == nil {
		s.strings = map[string]bool{}
	}
	for _, declared := range s.recent {
		s.strings[declared] = true
	}
	s.recent = s.recent[:0]
	return s.strings[name]
}

// declare returns the first declaration of a numeric variable, which is d if there is none yet.
func (s *Scope) declare(name string, d declaration) declaration {
	if first, ok := s.numeric[name]; ok {
		return first
	}
	if s.numeric == nil {
		s.numeric = map[string]declaration{}
	}
	s.numeric[name] = d
	return d
}

type parser struct {
	source.Cursor
	scope    *Scope
	line     int
	legacy   bool
	operands int
}

// Parse parses a block on a line of the check file (0 outside it), and declares the variable that it defines.
// A legacy block is [[@LINE]], [[@LINE+n]] or [[@LINE-n]].
func (s *Scope) Parse(c source.Cursor, line int, legacy bool) (*Block, *source.Error) {
	b := &Block{pos: c.Pos}
	var err *source.Error
	if i := strings.IndexAny(c.Text, ",("); i >= 0 && c.Text[i] == ',' {
		if b.Format, err = parseFormat(c.Skip(i)); err != nil {
			return nil, err
		}
		c.Skip(1)
	}
	var name source.Cursor
	colon := strings.IndexByte(c.Text, ':')
	if colon >= 0 {
		name = c.Skip(colon)
		c.Skip(1)
	}
	p := parser{Cursor: c, scope: s, line: line, legacy: legacy}
	if b.expr, err = p.whole(); err != nil {
		return nil, err
	}
	if b.Format.verb == 0 {
		var implied Format
		if b.expr != nil {
			if implied, err = b.expr.impliedFormat(); err != nil {
				return nil, err
			}
		}
		b.Format.verb = 'u'
		if implied.verb != 0 {
			b.Format = implied
		}
	}
	if colon >= 0 {
		b.Defines, err = s.define(name, declaration{b.Format, line})
	}
	return b, err
}

func (s *Scope) define(c source.Cursor, d declaration) (string, *source.Error) {
	c.SkipBlanks()
	name, err := c.Variable()
	if err != nil {
		return "", err
	}
	c.SkipBlanks()
	switch {
	case name.At("@"):
		err = name.Errorf("definition of pseudo numeric variable unsupported")
	case s.isString(name.Text):
		err = name.Errorf("string variable with name '%s' already exists", name.Text)
	case c.Text != "":
		err = c.Errorf("unexpected characters after numeric variable name")
	case s.declare(name.Text, d).format != d.format:
		err = c.Errorf("format different from previous variable definition")
	}
	return name.Text, err
}

// whole parses the optional constraint and expression.
func (p *parser) whole() (*node, *source.Error) {
	p.SkipBlanks()
	constrained := p.Eat("==")
	p.TrimBlanks()
	if p.Text == "" {
		if constrained {
			return nil, p.Errorf("empty numeric expression should not have a constraint")
		}
		return nil, nil
	}
	if p.legacy {
		return p.lineOffset()
	}
	expected := "matching constraint or operand"
	if constrained {
		expected = "operand"
	}
	return p.sum(expected, "")
}

func (p *parser) lineOffset() (*node, *source.Error) {
	start := p.Cursor
	name, err := p.Variable()
	if err != nil {
		return nil, err
	}
	p.SkipBlanks()
	if p.At("(") {
		return nil, name.Errorf("unexpected function call")
	}
	n, err := p.use(name)
	if err != nil || p.Text == "" {
		return n, err
	}
	if n, err = p.binary(start, n); err == nil && p.Text != "" {
		err = p.Errorf("unexpected characters at end of expression '%s'", p.Text)
	}
	return n, err
}

// sum parses operands joined by + and -, up to the end or one of the closers.
func (p *parser) sum(expected, closers string) (*node, *source.Error) {
	start := p.Cursor
	n, err := p.operand(expected)
	for err == nil {
		p.SkipBlanks()
		if p.Text == "" || strings.Contains(closers, p.Text[:1]) {
			break
		}
		n, err = p.binary(start, n)
	}
	return n, err
}

func (p *parser) binary(start source.Cursor, left *node) (*node, *source.Error) {
	operator := p.Skip(1)
	apply := function(operator.Text)
	if apply == nil {
		return nil, operator.Errorf("unsupported operation '%s'", operator.Text)
	}
	p.SkipBlanks()
	if p.Text == "" {
		return nil, p.Errorf("missing operand in expression")
	}
	right, err := p.operand("operand")
	return &node{text: p.since(start), apply: apply, left: left, right: right}, err
}

func (p *parser) since(start source.Cursor) source.Cursor {
	return start.Skip(p.Pos.Offset - start.Pos.Offset)
}

func (p *parser) operand(expected string) (*node, *source.Error) {
	p.operands++
	if p.operands > MaxOperands {
		return nil, p.Errorf("expression has more than %d operands", MaxOperands)
	}
	if p.At("(") {
		return p.nested()
	}
	if !p.legacy {
		if name, err := p.Variable(); err == nil {
			if strings.HasPrefix(strings.TrimLeft(p.Text, " \t"), "(") {
				return p.call(name)
			}
			return p.use(name)
		}
	}
	start := p.Cursor
	negative := p.Eat("-")
	base, set := 10, digits
	switch {
	case p.legacy:
	case p.Eat("0x") || p.Eat("0X"):
		base, set = 16, digits+"abcdefABCDEF"
	case p.Eat("0b") || p.Eat("0B"):
		base, set = 2, digits[:2]
	case p.Eat("0o") || len(p.Text) > 1 && strings.Contains(digits, p.Text[1:2]) && p.Eat("0"):
		base, set = 8, digits[:8]
	}
	number := p.SkipAny(set).Text
	if number == "" && (base == 10 || p.Text == "") { // elsewhere a bare 0x is zero
		return nil, start.Errorf("invalid %s format", expected)
	}
	v, _ := new(big.Int).SetString("0"+number, base)
	if negative {
		v.Neg(v)
	}
	return &node{text: p.since(start), literal: v}, nil
}

func (p *parser) nested() (*node, *source.Error) {
	if p.legacy {
		return nil, p.Errorf("parenthesized expression not permitted here")
	}
	p.Skip(1)
	p.SkipBlanks()
	if p.Text == "" {
		return nil, p.Errorf("missing operand in expression")
	}
	n, err := p.sum("operand", ")")
	if err == nil && !p.Eat(")") {
		err = p.Errorf("missing ')' at end of nested expression")
	}
	return n, err
}

func (p *parser) call(name source.Cursor) (*node, *source.Error) {
	apply := function(name.Text)
	if apply == nil {
		return nil, name.Errorf("call to undefined function '%s'", name.Text)
	}
	p.SkipBlanks()
	p.Skip(1)
	var args []*node
	for p.SkipBlanks(); p.Text != "" && !p.At(")"); {
		if p.At(",") {
			return nil, p.Errorf("missing argument")
		}
		arg, err := p.sum("operand", ",)")
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
		if !p.Eat(",") {
			break
		}
		p.SkipBlanks()
		if p.At(")") {
			return nil, p.Errorf("missing argument")
		}
	}
	if !p.Eat(")") {
		return nil, p.Errorf("missing ')' at end of call expression")
	}
	if len(args) != 2 {
		return nil, name.Errorf("function '%s' takes 2 arguments but %d given", name.Text, len(args))
	}
	return &node{text: name, apply: apply, left: args[0], right: args[1]}, nil
}

func (p *parser) use(name source.Cursor) (*node, *source.Error) {
	n := &node{text: name, format: unsigned}
	switch {
	case name.Text == "@LINE":
		if p.line > 0 {
			n.literal = big.NewInt(int64(p.line))
		}
		return n, nil
	case name.At("@"):
		return nil, name.Errorf("invalid pseudo numeric variable '%s'", name.Text)
	}
	d := p.scope.declare(name.Text, declaration{format: unsigned})
	if d.line > 0 && d.line == p.line {
		return nil, name.Errorf("numeric variable '%s' defined earlier in the same CHECK directive", name.Text)
	}
	n.format = d.format
	return n, nil
}
