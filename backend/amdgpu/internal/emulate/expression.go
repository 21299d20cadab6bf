package emulate

import (
	"slices"
	"strings"
)

// expression evaluates the assembler's integer expressions. The printer puts mixed operators in parentheses, so they
// are taken from left to right.
type expression struct {
	module  *Module
	address func(symbol string) (uint64, bool)
	text    string
	// steps bounds the work on symbols that are set in terms of each other.
	steps  *int
	failed bool
}

// evaluate gives the value of text. Symbols that are not set get their values from address, which may be nil.
func (m *Module) evaluate(text string, address func(string) (uint64, bool)) (int64, bool) {
	e := expression{module: m, address: address, steps: new(int)}
	return e.whole(text)
}

func (e expression) whole(text string) (int64, bool) {
	e.text = text
	v := e.sum()
	return v, !e.failed && strings.TrimSpace(e.text) == ""
}

func (e *expression) take(token string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(e.text), token)
	if ok {
		e.text = rest
	}
	return ok
}

func (e *expression) sum() int64 {
	v := e.term()
	for !e.failed {
		switch {
		case e.take("+"):
			v += e.term()
		case e.take("-"):
			v -= e.term()
		case e.take("*"):
			v *= e.term()
		case e.take("&"):
			v &= e.term()
		case e.take("|"):
			v |= e.term()
		case e.take(">>"):
			v >>= uint64(e.term())
		case e.take("<<"):
			v <<= uint64(e.term())
		case e.take("/"):
			v /= max(e.term(), 1)
		case e.take(">"):
			v = -int64(bit(v > e.term()))
		default:
			return v
		}
	}
	return v
}

func (e *expression) term() int64 {
	const maxSteps = 10_000
	*e.steps++
	switch {
	case *e.steps > maxSteps:
		e.failed = true
		return 0
	case e.take("-"):
		return -e.term()
	case e.take("~"):
		return ^e.term()
	case e.take("("):
		v := e.sum()
		e.failed = e.failed || !e.take(")")
		return v
	}
	e.text = strings.TrimSpace(e.text)
	end := strings.IndexAny(e.text+" ", " +-*&|<>/(),")
	word := e.text[:end]
	e.text = e.text[end:]
	if v, ok := parseInt(word); ok {
		return v
	}
	if e.take("(") {
		return e.call(word)
	}
	var v int64
	var ok bool
	if text, isSet := e.module.values[symbolName(word)]; isSet {
		v, ok = e.whole(text)
	} else if e.address != nil {
		var at uint64
		at, ok = e.address(word)
		v = int64(at)
	}
	e.failed = e.failed || !ok
	return v
}

// call evaluates one of the functions that descriptors use.
func (e *expression) call(name string) int64 {
	args := []int64{e.sum()}
	for !e.failed && e.take(",") {
		args = append(args, e.sum())
	}
	e.failed = e.failed || !e.take(")")
	last := args[len(args)-1]
	switch name {
	case "max", "or":
		return slices.Max(args)
	case "alignto":
		return (args[0] + last - 1) / max(last, 1) * last
	case "totalnumvgprs":
		// An upper bound, as the accumulators have a file of their own on some processors.
		if args[0] == 0 {
			return last
		}
		return (last+3)&^3 + args[0]
	}
	e.failed = true
	return 0
}
