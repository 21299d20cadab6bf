package regex

import (
	"errors"
	"strconv"
	"strings"
)

// Limits on one expression. The first is POSIX's; the others keep hostile input from exhausting the stack or the clock.
const (
	MaxCount    = 255     // in {m,n}
	MaxNesting  = 200     // of parentheses
	MaxExpanded = 1 << 20 // atoms, once counted repetitions are written out
	MaxBackref  = 9       // the highest group that a back-reference can name
)

// Test suites match on these texts, so they are FileCheck's.
var (
	errCollate  = errors.New("invalid collating element")
	errClass    = errors.New("invalid character class")
	errEscape   = errors.New(`trailing backslash (\)`)
	errBackref  = errors.New("invalid backreference number")
	errBracket  = errors.New("brackets ([ ]) not balanced")
	errParen    = errors.New("parentheses not balanced")
	errBrace    = errors.New("braces not balanced")
	errCount    = errors.New("invalid repetition count(s)")
	errRange    = errors.New("invalid character range")
	errOperand  = errors.New("repetition-operator operand invalid")
	errEmpty    = errors.New("empty (sub)expression")
	errNesting  = errors.New("parentheses nested more than " + strconv.Itoa(MaxNesting) + " deep")
	errExpanded = errors.New("nested repetitions expand to more than " + strconv.Itoa(MaxExpanded) + " atoms")
)

// An Expr is a parsed expression. It is immutable.
type Expr struct {
	Source   string
	items    []item
	groups   int
	backrefs bool
	newline  bool // it can match a line feed
}

// Parse parses src. With fold, the result is for text that Fold has lowered.
func Parse(src string, fold bool) (*Expr, error) {
	p := parser{rest: src, fold: fold, expr: &Expr{Source: src}}
	items, err := p.alternatives(0)
	if err != nil {
		return nil, err
	}
	if expandedSize(items) > MaxExpanded {
		return nil, errExpanded
	}
	p.expr.items = items
	return p.expr, nil
}

type parser struct {
	rest   string
	fold   bool
	expr   *Expr
	closed [MaxBackref + 1]bool
}

func (p *parser) eat(s string) bool {
	rest, ok := strings.CutPrefix(p.rest, s)
	p.rest = rest
	return ok
}

func (p *parser) alternatives(depth int) ([]item, error) {
	if depth > MaxNesting {
		return nil, errNesting
	}
	var branches [][]item
	for {
		var seq []item
		for p.rest != "" && p.rest[0] != '|' && (depth == 0 || p.rest[0] != ')') {
			piece, err := p.piece(depth)
			if err != nil {
				return nil, err
			}
			seq = join(seq, piece)
		}
		if len(seq) == 0 {
			return nil, errEmpty
		}
		branches = append(branches, seq)
		if !p.eat("|") {
			break
		}
	}
	if len(branches) == 1 {
		return branches[0], nil
	}
	return []item{newComposite(opAlt, branches, 1, 1)}, nil
}

// join merges neighbouring literals, since longer ones make better search keys.
func join(seq, piece []item) []item {
	const longEnough = 256 // keeps the merging linear
	n := len(seq)
	if n > 0 && len(piece) == 1 && piece[0].op == opLiteral && seq[n-1].op == opLiteral &&
		len(seq[n-1].text) < longEnough {
		seq[n-1].text += piece[0].text
		return seq
	}
	return append(seq, piece...)
}

func (p *parser) atRepetition() bool {
	if p.rest == "" {
		return false
	}
	c := p.rest[0]
	return c == '*' || c == '+' || c == '?' || c == '{' && len(p.rest) > 1 && isDigit(p.rest[1])
}

// piece parses an atom and its repetition.
func (p *parser) piece(depth int) ([]item, error) {
	if p.atRepetition() {
		return nil, errOperand
	}
	caret := p.rest[0] == '^'
	atom, err := p.atom(depth)
	if err != nil || !p.atRepetition() {
		return atom, err
	}
	if caret {
		return nil, errOperand
	}
	lo, hi, err := p.repetition()
	switch {
	case err != nil:
		return nil, err
	case p.atRepetition():
		return nil, errOperand
	case hi == 0:
		return nil, nil
	case len(atom) == 1 && atom[0].op == opLiteral:
		set := new(byteSet)
		set[atom[0].text[0]] = true
		return []item{{op: opRun, set: set, min: lo, max: hi}}, nil
	case len(atom) == 1 && atom[0].op == opRun:
		return []item{{op: opRun, set: atom[0].set, min: lo, max: hi}}, nil
	}
	return []item{newComposite(opRepeat, [][]item{atom}, lo, hi)}, nil
}

func (p *parser) repetition() (lo, hi int16, err error) {
	switch {
	case p.eat("*"):
		return 0, unbounded, nil
	case p.eat("+"):
		return 1, unbounded, nil
	case p.eat("?"):
		return 0, 1, nil
	}
	p.eat("{")
	lo = p.count()
	hi = lo
	if p.eat(",") {
		hi = unbounded
		if p.rest != "" && isDigit(p.rest[0]) {
			hi = p.count()
		}
	}
	switch {
	case lo > MaxCount || hi > MaxCount || hi != unbounded && lo > hi:
		return 0, 0, errCount
	case p.eat("}"):
		return lo, hi, nil
	case strings.Contains(p.rest, "}"):
		return 0, 0, errCount
	}
	return 0, 0, errBrace
}

func (p *parser) count() (n int16) {
	for p.rest != "" && isDigit(p.rest[0]) && n <= MaxCount {
		n = n*10 + int16(p.rest[0]-'0')
		p.rest = p.rest[1:]
	}
	return n
}

func (p *parser) atom(depth int) ([]item, error) {
	c := p.rest[:1]
	p.rest = p.rest[1:]
	switch c {
	case "(":
		return p.group(depth)
	case ")":
		return nil, errParen
	case "^":
		return []item{{op: opLineStart}}, nil
	case "$":
		return []item{{op: opLineEnd}}, nil
	case ".":
		return []item{{op: opRun, set: anyButNewline, min: 1, max: 1}}, nil
	case "[":
		it, err := p.bracket()
		return []item{it}, err
	case `\`:
		return p.escape()
	}
	return p.literal(c), nil
}

func (p *parser) literal(c string) []item {
	p.expr.newline = p.expr.newline || c == "\n"
	if p.fold {
		c = Fold(c)
	}
	return []item{{op: opLiteral, text: c}}
}

func (p *parser) group(depth int) ([]item, error) {
	if p.rest == "" {
		return nil, errParen
	}
	p.expr.groups++
	n := int32(p.expr.groups)
	items := []item{{op: opOpen, group: n}}
	if p.rest[0] != ')' {
		body, err := p.alternatives(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, body...)
	}
	if !p.eat(")") {
		return nil, errParen
	}
	if n <= MaxBackref {
		p.closed[n] = true
	}
	return append(items, item{op: opClose, group: n}), nil
}

// escape parses what follows a backslash: \1 to \9, or any other byte standing for itself.
func (p *parser) escape() ([]item, error) {
	if p.rest == "" {
		return nil, errEscape
	}
	c := p.rest[:1]
	p.rest = p.rest[1:]
	if c < "1" || c > "9" {
		return p.literal(c), nil
	}
	n := c[0] - '0'
	if !p.closed[n] {
		return nil, errBackref
	}
	p.expr.backrefs = true
	return []item{{op: opBackref, group: int32(n)}}, nil
}

func expandedSize(items []item) int {
	size := 0
	for _, it := range items {
		one := 1
		if it.sub != nil {
			for _, branch := range it.sub.branches {
				one += expandedSize(branch)
			}
		}
		size = min(size+one*int(max(1, it.min, it.max)), MaxExpanded+1)
	}
	return size
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
