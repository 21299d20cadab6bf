package generate

// This file finds the checks that an author has added to a generated test. Generators drop them with all the others,
// and restore.go puts them back beside the lines that they stood with. Where they are woven into a function's checks,
// no place would keep their meaning, so that function is frozen: its checks are only verified.

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
)

// isUsual reports whether any generator writes checks with a suffix.
func isUsual(suffix string) bool {
	return slices.Contains([]string{"", "-NEXT", "-EMPTY", "-LABEL", "-SAME"}, suffix)
}

func (l line) continues() bool {
	return l.suffix == "-NEXT" || l.suffix == "-EMPTY" || l.suffix == "-SAME"
}

// A blockState is what has been seen of a prefix since its last label.
type blockState struct {
	open     bool // no code has come since
	dense    bool // it has checks of consecutive lines
	authored bool // the last positive check is the author's, and so are those that continue it
	woven    bool // the author has a positive check among the generator's
}

// findAuthors marks the author's checks, and freezes the functions that need it.
func (u *updater) findAuthors() {
	u.frozen = map[string]bool{}
	if !u.generated {
		return
	}
	states := map[string]blockState{}
	dense, negated := map[string]bool{}, map[string]bool{} // by group
	for i := range u.lines {
		l := &u.lines[i]
		if u.isCode(*l) {
			for prefix, s := range states {
				states[prefix] = blockState{authored: s.authored}
			}
		}
		if !u.owns(*l) || l.disabled {
			continue
		}
		s := states[l.prefix]
		if l.suffix == "-LABEL" {
			s = blockState{open: true}
		}
		l.authored = u.isAuthored(i, s)
		if l.suffix != "-NOT" {
			s.authored = l.authored && isUsual(l.suffix)
		}
		switch {
		case l.authored && s.open:
			s.woven = s.woven || !isUsual(l.suffix) && l.suffix != "-NOT"
			negated[l.group] = negated[l.group] || !isUsual(l.suffix)
		case !l.authored && s.woven:
			u.frozen[l.group] = true
		case !l.authored && l.continues() && l.suffix != "-SAME":
			s.dense, dense[l.group] = true, true
		}
		states[l.prefix] = s
	}
	// A NOT in the gap between two checks would forbid nothing once every line is checked.
	for group, has := range negated {
		if has && !dense[group] && !u.options.sparse() && u.options.kind != mlirKind {
			u.frozen[group] = true
		}
	}
	if u.overrules {
		clear(u.frozen)
	}
}

// isAuthored reports whether the generator would not have written lines[i], a check of its prefixes.
func (u *updater) isAuthored(i int, s blockState) bool {
	l, k := u.lines[i], u.options.kind
	pattern := strings.TrimSpace(l.pattern)
	isIR := k == irKind || k == ccKind
	switch {
	case !isUsual(l.suffix):
		return true
	case k == mcKind: // only the line that names a diagnostic is generated, not those that show its place
		return l.continues() && i > 0 && (s.authored || strings.Contains(u.lines[i-1].pattern, "[[@LINE"))
	case !k.labelled:
		return false
	case l.continues():
		return s.authored
	case l.suffix == "-LABEL":
		return isIR && (!strings.Contains(pattern, "@") || strings.Contains(pattern, " = "))
	case isIR && u.isFenced(i):
		return !u.options.checksGlobal(pattern)
	case isIR:
		return !strings.HasPrefix(pattern, attributesCheck) && (!s.open || looksGlobal(pattern))
	case k == mlirKind:
		return !s.open && !strings.HasPrefix(pattern, aliasVariable)
	}
	return !s.open || s.dense && !u.options.fixedStack
}

// isFenced reports whether lines[i] is among checks that have a fence on either side.
func (u *updater) isFenced(i int) bool {
	fenceAt := func(step int) bool {
		j := i
		for j >= 0 && j < len(u.lines) && u.isCheck(u.lines[j]) && u.lines[j].suffix != "-LABEL" {
			j += step
		}
		return j >= 0 && j < len(u.lines) && u.lines[j].is(u.fence())
	}
	return u.lines[i].group == "" && fenceAt(-1) && fenceAt(1)
}

// looksGlobal reports whether a check of IR is for a line outside functions.
func looksGlobal(pattern string) bool {
	starts := func(word string) bool { return strings.HasPrefix(pattern, word) }
	return slices.ContainsFunc([]string{"@", "!", "$", "attributes ", "declare "}, starts) ||
		strings.Contains(pattern, "]] = !") || strings.Contains(pattern, "]] = distinct !")
}

func squeezed(pattern string) string { return strings.TrimSpace(checkline.Squeeze(pattern)) }

// subject returns the global that a check of IR is about, or "".
func subject(pattern string) string {
	name, _, defines := strings.Cut(squeezed(pattern), " = ")
	if !defines || !looksGlobal(squeezed(pattern)) {
		return ""
	}
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimSuffix(name, "]]")
}
