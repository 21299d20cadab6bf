package lint

import (
	"fmt"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/pattern"
)

// perlEscape returns the POSIX spelling of an escape of Perl's, outside and inside brackets.
func perlEscape(c byte) (outside, inside string) {
	switch c {
	case 'd':
		return "[0-9]", "0-9"
	case 'D':
		return "[^0-9]", ""
	case 'w':
		return "[[:alnum:]_]", "[:alnum:]_"
	case 'W':
		return "[^[:alnum:]_]", ""
	case 's':
		return "[[:space:]]", "[:space:]"
	case 'S':
		return "[^[:space:]]", ""
	case 'b':
		return "[[:<:]] or [[:>:]]", ""
	case 't':
		return "[[:blank:]]", "[:blank:]"
	case 'n':
		return "[[:space:]]", ""
	}
	return "", ""
}

// pattern looks inside a directive that a reader on the given line has parsed.
func (l *linter) pattern(d *directive.Directive, readerLine int) {
	report := func(offset int, a advice) {
		if d.Implicit > 0 {
			l.report(max(readerLine, 1), 0, "in --implicit-check-not: %s", a.message)
		} else {
			l.reportAt(d.Pos.Add(offset), a)
		}
	}
	if at := directive.NonBreakingSpace(d.Text); at >= 0 {
		report(at, advice{message: "this non-breaking space matches only itself; write a plain space"})
	}
	for i := range d.Parts {
		part := &d.Parts[i]
		if part.Regex == nil || part.Kind == pattern.Number {
			continue
		}
		if at, a := firstEscape(part.Regex.Source); a.message != "" {
			start := d.PartPos(part).Offset - d.Pos.Offset
			if part.Kind == pattern.Define {
				start += len(part.Text) + len(":")
			}
			report(start+at, a)
		}
	}
}

// firstEscape finds an escape in a regex that means a class in Perl and a letter here.
func firstEscape(re string) (offset int, a advice) {
	opened := -1 // where the members of the current bracket expression begin
	for i := 0; i < len(re); i++ {
		switch c := re[i]; {
		case opened < 0 && c == '[':
			opened = i + 1 + len(re[i+1:]) - len(strings.TrimPrefix(re[i+1:], "^"))
		case opened >= 0 && strings.HasPrefix(re[i:], "[:"):
			i += max(0, strings.Index(re[i:], ":]")+1)
		case opened >= 0 && c == ']' && i > opened:
			opened = -1
		case c == '\\' && i+1 < len(re):
			fix, inside := perlEscape(re[i+1])
			if opened >= 0 {
				fix = inside
			}
			if fix != "" {
				a.message = fmt.Sprintf(`%s is the letter %c in FileCheck's regexes; write %s`, re[i:i+2], re[i+1], fix)
				// The others may be a part of a path, or have more than one translation.
				if strings.IndexByte("dDwWsS", re[i+1]) >= 0 && (i == 0 || re[i-1] != '\\') {
					a.old, a.new = re[i:i+2], fix
				}
				return i, a
			}
			if opened < 0 {
				i++
			}
		}
	}
	return 0, advice{}
}
