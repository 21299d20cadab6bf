package regex

import "strings"

type byteSet [256]bool

var anyButNewline = func() *byteSet {
	var s byteSet
	s.addRange(0, 255)
	s['\n'] = false
	return &s
}()

func (s *byteSet) addRange(lo, hi int) {
	for c := lo; c <= hi; c++ {
		s[byte(c)] = true
	}
}

func (s *byteSet) addSet(t *byteSet) {
	for c, in := range t {
		s[c] = s[c] || in
	}
}

// classRanges gives the members of a named class as pairs of bounds.
func classRanges(name string) string {
	switch name {
	case "alnum":
		return "09AZaz"
	case "alpha":
		return "AZaz"
	case "blank":
		return "  \t\t"
	case "cntrl":
		return "\x01\x1f\x7f\x7f"
	case "digit":
		return "09"
	case "graph":
		return "!~"
	case "lower":
		return "az"
	case "print":
		return " ~"
	case "punct":
		return "!/:@[`{~"
	case "space":
		return "\t\r  "
	case "upper":
		return "AZ"
	case "xdigit":
		return "09AFaf"
	}
	return ""
}

// collatingNames lists POSIX's names for the ASCII characters other than letters, in order; a slash joins synonyms.
const collatingNames = `NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab
FF/form-feed CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4/FS IS3/GS IS2/RS IS1/US space
exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe left-parenthesis
right-parenthesis asterisk plus-sign comma hyphen/hyphen-minus period/full-stop slash/solidus zero one two three four
five six seven eight nine colon semicolon less-than-sign equals-sign greater-than-sign question-mark commercial-at
left-square-bracket backslash/reverse-solidus right-square-bracket circumflex/circumflex-accent underscore/low-line
grave-accent left-brace/left-curly-bracket vertical-line right-brace/right-curly-bracket tilde DEL`

func collatingElement(name string) (byte, error) {
	c := byte(0)
	for synonyms := range strings.FieldsSeq(collatingNames) {
		if c == 'A' || c == 'a' {
			c += 26
		}
		for s := range strings.SplitSeq(synonyms, "/") {
			if s == name {
				return c, nil
			}
		}
		c++
	}
	if len(name) != 1 {
		return 0, errCollate
	}
	return name[0], nil
}

// bracket parses what follows a "[". A backslash is an ordinary member.
func (p *parser) bracket() (item, error) {
	switch {
	case p.eat("[:<:]]"):
		return item{op: opWordStart}, nil
	case p.eat("[:>:]]"):
		return item{op: opWordEnd}, nil
	}
	set := new(byteSet)
	negated := p.eat("^")
	if p.eat("]") {
		set[']'] = true
	} else if p.eat("-") {
		set['-'] = true
	}
	for p.rest != "" && p.rest[0] != ']' && !strings.HasPrefix(p.rest, "-]") {
		if err := p.term(set); err != nil {
			return item{}, err
		}
	}
	if p.eat("-") {
		set['-'] = true
	}
	if !p.eat("]") {
		return item{}, errBracket
	}
	if p.fold {
		for c := 'a'; c <= 'z'; c++ {
			set[c] = set[c] || set[c-'a'+'A']
		}
	}
	if negated {
		for c := range set {
			set[c] = !set[c] && c != '\n'
		}
	}
	p.expr.newline = p.expr.newline || set['\n']
	return item{op: opRun, set: set, min: 1, max: 1}, nil
}

func (p *parser) term(set *byteSet) error {
	switch {
	case p.rest[0] == '-':
		return errRange
	case p.eat("[:"):
		return p.class(set)
	case p.eat("[="):
		if p.rest != "" && (p.rest[0] == '-' || p.rest[0] == ']') {
			return errCollate
		}
		c, err := p.element("=]")
		set[c] = true
		return err
	}
	lo, err := p.symbol()
	hi := lo
	if err == nil && len(p.rest) > 1 && p.rest[1] != ']' && p.eat("-") {
		hi, err = p.symbol()
	}
	if err != nil {
		return err
	}
	// FileCheck orders bytes as signed.
	if int8(lo) > int8(hi) {
		return errRange
	}
	set.addRange(int(int8(lo)), int(int8(hi)))
	return nil
}

func (p *parser) class(set *byteSet) error {
	if p.rest == "" {
		return errBracket
	}
	n := 0
	for n < len(p.rest) && 'a' <= p.rest[n]|0x20 && p.rest[n]|0x20 <= 'z' {
		n++
	}
	ranges := classRanges(p.rest[:n])
	p.rest = p.rest[n:]
	switch {
	case ranges != "" && p.rest == "":
		return errBracket
	case ranges == "" || !p.eat(":]"):
		return errClass
	}
	for i := 0; i < len(ranges); i += 2 {
		set.addRange(int(ranges[i]), int(ranges[i+1]))
	}
	return nil
}

func (p *parser) symbol() (byte, error) {
	if p.eat("[.") {
		return p.element(".]")
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c, nil
}

func (p *parser) element(closer string) (byte, error) {
	name, rest, ok := strings.Cut(p.rest, closer)
	if !ok {
		return 0, errBracket
	}
	p.rest = rest
	return collatingElement(name)
}
