package generate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
)

// A filter selects lines of output.
type filter struct {
	flag string
	re   *regexp.Regexp
}

func (o *options) addFilter(name, value string) error {
	re, err := regexp.Compile(value)
	same := func(f filter) bool { return f.flag == name && f.re.String() == value }
	if err == nil && !slices.ContainsFunc(o.filters, same) {
		o.filters = append(slices.Clip(o.filters), filter{flag: name, re: re})
	}
	return err
}

// sparse reports whether the filters leave gaps between lines, so that NEXT cannot be used.
func (o *options) sparse() bool {
	return slices.ContainsFunc(o.filters, func(f filter) bool { return f.flag != "--filter-out-after" })
}

// filter returns the lines that pass. The first --filter or --filter-out that matches a line decides.
func (o *options) filter(lines []string) (kept []string) {
	if o.filters == nil {
		return lines
	}
	byDefault := !slices.ContainsFunc(o.filters, func(f filter) bool { return f.flag == "--filter" })
	for _, text := range lines {
		keep := byDefault
		decided := false
		last := false
		for _, f := range o.filters {
			switch {
			case !f.re.MatchString(text):
			case f.flag == "--filter-out-after":
				last = true
			case !decided:
				keep, decided = f.flag == "--filter", true
			}
		}
		if keep && (strings.TrimSpace(text) != "" || !o.sparse()) {
			kept = append(kept, text)
		}
		if last {
			break
		}
	}
	return kept
}

// replaceValues puts each regex of --replace-value-regex in the place of what it matches. Its groups are replaced by
// their text, which so is still checked.
func (o *options) replaceValues(text string) string {
	for _, re := range o.replacements {
		for _, at := range slices.Backward(re.FindAllStringSubmatchIndex(checkline.Hidden(text), -1)) {
			found := text[at[0]:at[1]]
			if found == "" || checkline.Hidden(found) != found {
				continue
			}
			var groups []string
			for i := 2; i < len(at); i += 2 {
				groups = append(groups, text[max(at[i], 0):max(at[i+1], 0)])
			}
			text = text[:at[0]] + checkline.Regex(fillGroups(re.String(), groups)) + text[at[1]:]
		}
	}
	return text
}

func fillGroups(re string, groups []string) string {
	var b strings.Builder
	for _, group := range groups {
		before, rest, _ := strings.Cut(re, "(")
		_, re, _ = strings.Cut(rest, ")")
		b.WriteString(before + regexp.QuoteMeta(group))
	}
	return b.String() + re
}
