package generate

import (
	"strconv"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
)

// attributesCheck begins the one check of a function that stands before its label.
const attributesCheck = "Function Attrs:"

// groupOf returns the group of a function's checks.
func groupOf(name string) string { return checkline.Quote(name) }

// lineGroup returns the group of the checks that follow a line of the old text, where each line has its own.
func lineGroup(l line) string { return "line " + strconv.Itoa(l.number) }

// labelGroup returns the group that a label begins, in the layout of any generator.
func labelGroup(pattern string) string {
	name := strings.NewReplacer("{{[^@]+}}", "", quotedName, "", "{{$}}", "").Replace(strings.TrimSpace(pattern))
	if _, symbol, found := strings.Cut(" "+name, " @"); found {
		name = symbol
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "name: "), "-- Begin function ")
	if quoted, ok := strings.CutPrefix(name, `"`); ok {
		name, _, _ = strings.Cut(quoted, `"`)
		return name
	}
	name, _, _ = strings.Cut(name, "(")
	return strings.Trim(name, " :'")
}

// assignGroups tells each line which label it stands under. The checks of globals stand under none.
func (u *updater) assignGroups(lines []line) {
	group := ""
	for i := range lines {
		l := &lines[i]
		switch {
		case u.options.kind == mcKind && u.isCode(*l):
			group = lineGroup(*l)
		case !u.options.kind.labelled:
		case l.is(u.fence()):
			group = ""
		case l.suffix == "-LABEL" && u.isCheck(*l):
			group = labelGroup(l.pattern)
			if i > 0 && strings.Contains(lines[i-1].pattern, attributesCheck) {
				lines[i-1].group = group
			}
		}
		l.group = group
	}
}

func (u *updater) indexGroups() {
	u.groups = map[string][]*line{}
	for i := range u.lines {
		if l := &u.lines[i]; u.isCheck(*l) {
			u.groups[l.group] = append(u.groups[l.group], l)
		}
	}
}

// oldChecks returns the checks that a function had under a prefix, after its label.
func (u *updater) oldChecks(prefix, name string) (checks []line) {
	for _, l := range u.groups[groupOf(name)] {
		if l.prefix == prefix && l.suffix != "-LABEL" && !strings.Contains(l.pattern, attributesCheck) {
			checks = append(checks, *l)
		}
	}
	return checks
}
