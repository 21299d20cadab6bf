package generate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
)

// A split is a new prefix for RUN lines that print the same.
type split struct {
	prefix  string
	sources []*source
}

// suggest returns new prefixes that end the conflicts.
func (u *updater) suggest() (splits []split) {
	for _, s := range u.sources {
		if !slices.ContainsFunc(u.conflicts, func(c conflict) bool { return c.source == s }) {
			continue
		}
		i := slices.IndexFunc(splits, func(sp split) bool {
			return slices.Equal(sp.sources[0].prefixes, s.prefixes) &&
				slices.EqualFunc(sp.sources[0].order, s.order, (*function).equal)
		})
		if i < 0 {
			i, splits = len(splits), append(splits, split{})
		}
		splits[i].sources = append(splits[i].sources, s)
	}
	for i := range splits {
		s := splits[i].sources[0]
		base := s.prefixes[len(s.prefixes)-1] + "-" + u.distinction(s)
		name := base
		for n := 2; u.taken(name) || slices.ContainsFunc(splits, func(sp split) bool {
			return sp.prefix == name
		}); n++ {
			name = base + "-" + strconv.Itoa(n)
		}
		splits[i].prefix = name
	}
	return splits
}

func (u *updater) taken(prefix string) bool {
	if own, _, _ := checkline.Split(prefix+":", nil); own != prefix { // it ends like a directive
		return true
	}
	return slices.ContainsFunc(u.all, func(l line) bool {
		return l.prefix == prefix || l.isRun() && checkline.Mentions(l.text, prefix)
	})
}

// distinction names what sets a RUN line apart from those that share its prefix.
func (u *updater) distinction(s *source) string {
	rivals := u.byPrefix[s.prefixes[len(s.prefixes)-1]]
	var own []string
	for _, arg := range s.Command {
		if strings.HasPrefix(arg, "-") && slices.ContainsFunc(rivals, func(r *source) bool {
			return !slices.Contains(r.Command, arg)
		}) {
			own = append(own, arg)
		}
	}
	if len(own) == 0 {
		return "BASE"
	}
	arg := own[max(0, slices.IndexFunc(own, func(arg string) bool { return strings.Contains(arg, "-mcpu=") }))]
	if _, value, _ := strings.Cut(arg, "="); len(value) > 2 {
		arg = strings.Replace(","+value, ",-", ",no-", 1)
	}
	words := strings.FieldsFunc(strings.ToUpper(arg), func(c rune) bool {
		return (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '_'
	})
	if len(words) == 0 {
		return "BASE"
	}
	return strings.Join(words[:min(len(words), 3)], "-")
}

func (u *updater) conflictError(splits []split) error {
	const most = 5
	var names, lines []string
	for _, c := range u.conflicts {
		name := checkline.Quote(c.function)
		if isGlobalGroup(c.function) {
			name = "the lines that begin with " + c.function[1:]
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, s := range u.sources {
		line := strconv.Itoa(s.Line)
		if !slices.Contains(lines, line) &&
			slices.ContainsFunc(u.conflicts, func(c conflict) bool { return c.source == s }) {
			lines = append(lines, line)
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	text := fmt.Sprintf("conflict: no prefix fits %s on RUN lines %s, as the lines that share one print "+
		"different things",
		strings.Join(names, ", "), strings.Join(lines, ", "))
	if splits != nil {
		text += "\nthese prefixes would work, and --split-prefixes applies them:"
	}
	for _, sp := range splits {
		for _, s := range sp.sources {
			text += fmt.Sprintf("\n  line %d: --check-prefixes=%s,%s", s.Line,
				strings.Join(s.Run.prefixes(), ","), sp.prefix)
		}
	}
	return errors.New(text)
}

// applySplits adds the new prefixes to the runs, and returns the old text with them on its RUN lines.
func (u *updater) applySplits(splits []split) (string, error) {
	lines := slices.Clone(u.all)
	for _, sp := range splits {
		for _, s := range sp.sources {
			alone := !slices.ContainsFunc(u.sources, func(t *source) bool { return t != s && t.Line == s.Line })
			if !alone || s.Line < 1 || s.EndLine > len(lines) ||
				!addPrefix(lines[s.Line-1:max(s.Line, s.EndLine)], s.Run, sp.prefix) {
				return "",
					fmt.Errorf("%w\nRUN line %d does not spell out one FileCheck and its prefixes; add %s by hand",
						u.conflictError(nil), s.Line, sp.prefix)
			}
			s.Options.Prefixes = append(slices.Clone(s.Run.prefixes()), sp.prefix)
		}
	}
	return u.join(lines), nil
}

// addPrefix edits the lines of one RUN directive, and reports whether it found where.
func addPrefix(lines []line, r *Run, prefix string) bool {
	find, replacement := regexp.MustCompile(`\bFileCheck\b`), "FileCheck --check-prefixes=CHECK,"+prefix
	if n := len(r.Options.Prefixes); n > 0 {
		find = regexp.MustCompile(`-check-prefix(?:es)?([= ] *(?:[\w-]+,)*` +
			regexp.QuoteMeta(r.Options.Prefixes[n-1]) + `)(\s|$)`)
		replacement = "-check-prefixes${1}," + prefix + "${2}"
	}
	var hits []*line
	for i := range lines {
		for range find.FindAllString(lines[i].text, -1) {
			hits = append(hits, &lines[i])
		}
	}
	if len(hits) == 1 {
		hits[0].text = find.ReplaceAllString(hits[0].text, replacement)
	}
	return len(hits) == 1
}

func (u *updater) splitNotes(splits []split) (notes []Note) {
	for _, sp := range splits {
		for _, s := range sp.sources {
			notes = append(notes, Note{s.Line, "adds the prefix " + sp.prefix})
		}
	}
	return notes
}
