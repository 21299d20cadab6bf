package pattern

import (
	"strings"

	"github.com/litrun/litrun/checks/internal/regex"
)

// directReach bounds the text that a direct attempt reads, since the attempt may be in vain for every pattern.
const directReach = 2048

// findDirectly finds most matches without building a program. It tries only the first place where p can begin, and
// lets each regex take all that it can. If that reaches the end of the line, no match starts sooner or is longer, and
// of the equally long ones it is the one that the rules prefer. If it finds none, there may still be one.
func (f *Finder) findDirectly(p *Pattern, in Range) (at Range, found bool) {
	if p.Anchor != Anywhere || f.fold || f.Guess != nil || len(p.Parts) == 0 {
		return at, false
	}
	text := f.text[:min(in.End, in.Start+directReach)]
	first, ok := f.firstByte(&p.Parts[0])
	if !ok {
		return at, false
	}
	start := in.Start + strings.IndexByte(text[in.Start:], first)
	if start < in.Start {
		return at, false
	}
	pos, hasChoices := start, false
	for i := range p.Parts {
		part := &p.Parts[i]
		if literal, ok := f.fixedText(part); ok {
			if !strings.HasPrefix(text[pos:], literal) {
				return at, false
			}
			pos += len(literal)
			continue
		}
		if part.Regex == nil || part.Kind == Number {
			return at, false
		}
		end := part.Regex.Greedy(text, pos)
		if end < 0 {
			return at, false
		}
		if part.Kind == Define {
			f.Captures = append(f.Captures, Capture{Part: part, Range: Range{pos, end}})
		}
		pos, hasChoices = end, true
	}
	if pos == in.Start+directReach { // the line may go on
		return at, false
	}
	return Range{start, pos}, !hasChoices || regex.AtLineEnd(text, pos)
}

// fixedText returns the text of a literal, or the value of a string variable that has one.
func (f *Finder) fixedText(part *Part) (text string, ok bool) {
	if part.Kind == Use {
		text, ok = f.Vars.Strings[part.Text]
		return text, ok
	}
	return part.Text, part.Kind == Literal
}

func (f *Finder) firstByte(part *Part) (c byte, ok bool) {
	if part.Regex != nil {
		return part.Regex.First()
	}
	if text, ok := f.fixedText(part); ok && text != "" {
		return text[0], true
	}
	return 0, false
}
