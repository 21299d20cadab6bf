package pattern

import (
	"strconv"
	"strings"
)

// AsRegex returns the pattern as FileCheck spells it for its fuzzy search: as it stands if it is plain text, and
// otherwise as one regex, without the values of variables.
func (p *Pattern) AsRegex() string {
	if p.Anchor == Anywhere && len(p.Parts) == 1 && p.Parts[0].Kind == Literal {
		return p.Text
	}
	var b strings.Builder
	for i := range p.Parts {
		p.Parts[i].writeRegex(&b)
	}
	switch p.Anchor {
	case EmptyLine:
		return "(\n$)"
	case FullLine:
		return "^ *" + b.String() + " *$"
	case ExactLine:
		return "^" + b.String() + "$"
	}
	return b.String()
}

func (p *Part) writeRegex(b *strings.Builder) {
	if p.grouped() {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	switch {
	case p.Kind == Literal:
		for i := range len(p.Text) {
			if strings.IndexByte(`()^$|*+?.[]\{}`, p.Text[i]) >= 0 {
				b.WriteByte('\\')
			}
			b.WriteByte(p.Text[i])
		}
	case p.Kind == Backref:
		b.WriteString(`\` + strconv.Itoa(int(p.group)))
	case p.Regex != nil && !p.Substitutes():
		b.WriteString(p.Regex.Source)
	}
}
