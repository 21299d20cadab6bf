package ir

import "fmt"

// A few bytes of text can stand for a vast constant. Beside spareElements, each byte may stand for a few.
const (
	spareElements   = 1 << 21
	elementsPerByte = 4
)

// pastLimit abandons the parse of something that may be valid, but is more than this package takes.
func (p *parser) pastLimit(pos int, format string, args ...any) {
	err := p.errorAt(pos, fmt.Sprintf(format, args...))
	err.Limit = true
	panic(err)
}

// countElements charges for a constant of type t.
func (p *parser) countElements(t *Type) {
	if !t.IsVector() {
		return
	}
	p.elements += t.Len
	if limit := spareElements + elementsPerByte*len(p.src); p.elements > limit {
		p.pastLimit(p.tok.pos, "more than %d elements in constant vectors", limit)
	}
}
