package irnames

import (
	"slices"
	"strconv"
	"strings"
)

// Globals keeps the variables of numbered globals, such as !7, from one function to the next.
type Globals interface {
	// Variable returns the variable for id, which is called fresh if it has none yet, and whether to define it here.
	Variable(id, fresh string) (name string, define bool)
}

// A Namer writes the patterns of one function.
type Namer struct {
	Globals Globals
	Labels  bool     // blocks get variables too
	Prefix  string   // for the variable of a value whose name is like that of an unnamed one, as %tmp1 is
	Old     []string // the patterns that the body had, whose names are kept where they fit
}

// A variable stands for a local of the function, or for several whose names it cannot tell apart, one after another.
type variable struct {
	natural string // as the IR suggests
	name    string
	last    int // the line of its last mention
}

// A local is a value or label.
type local struct {
	*variable
	first    mention
	from, to int  // the lines of its first and last mention
	mixed    bool // it is mentioned in several forms, so its variable holds the bare name
	defined  bool
}

func (l *local) spell(m mention) string {
	body := l.name
	switch {
	case l.defined:
	case l.mixed:
		body += ":.*"
	default:
		body += ":" + m.before + ".*" + m.after
	}
	l.defined = true
	if l.mixed {
		return m.before + "[[" + body + "]]" + m.after
	}
	return "[[" + body + "]]"
}

func (m mention) globalName() string {
	if m.stem == namedStem {
		return strings.ToUpper(nameBytes.Replace(m.id[1:]))
	}
	return m.stem + m.id[1:]
}

func (n *Namer) spellGlobal(m mention) string {
	sign, value := m.id[:1], "[0-9]+"
	switch {
	case sign == "!":
		sign, value = "", "!"+value
	case m.stem == namedStem:
		value = namedPattern
	}
	name, define := n.Globals.Variable(m.id, m.globalName())
	if define {
		name += ":" + value
	}
	return sign + "[[" + name + "]]"
}

// Global returns the pattern for a line outside any function.
func (n *Namer) Global(text string) string {
	return substitute(text, mentions(text, globalsOnly), n.spellGlobal)
}

// Function returns the patterns for lines, of which the first is the signature.
func (n *Namer) Function(lines []string) []string {
	s := withValues
	if n.Labels {
		s = withLabels
	}
	found := make([][]mention, len(lines))
	// A variable says less than a name, so it does not come in the place of one.
	namesCallees := slices.ContainsFunc(n.Old, func(old string) bool {
		return strings.Count(old, "]] @") > strings.Count(old, "]] @[[")
	})
	names := naming{taken: map[string]bool{}}
	for i, text := range lines {
		found[i] = mentions(text, s)
		if !namesCallees {
			found[i] = withCallees(text, found[i])
		}
		for _, m := range found[i] {
			if m.isGlobal() {
				names.taken[m.globalName()] = true
			}
		}
	}
	locals, variables := n.collect(found)

	// Arguments keep the names that the test gives them.
	for _, m := range found[0] {
		if l := locals[m.id]; !m.isGlobal() && l.name == "" && !names.taken[l.natural] {
			names.give(l.variable, l.natural)
		}
	}
	if len(n.Old) > 0 {
		names.keepOld(oldLines(n.Old), newLines(lines[1:], found[1:], locals))
	}
	names.giveRest(variables)

	patterns := make([]string, len(lines))
	for i, text := range lines {
		patterns[i] = substitute(text, found[i], func(m mention) string {
			if m.isGlobal() {
				return n.spellGlobal(m)
			}
			return locals[m.id].spell(m)
		})
	}
	return patterns
}

// collect returns the locals by their ids, and their variables in the order of their first mentions.
func (n *Namer) collect(found [][]mention) (map[string]*local, []*variable) {
	locals := map[string]*local{}
	var order []*local
	for i := range found {
		for _, m := range found[i] {
			if m.isGlobal() {
				continue
			}
			l := locals[m.id]
			if l == nil {
				l = &local{first: m, from: i}
				locals[m.id], order = l, append(order, l)
			}
			l.to, l.mixed = i, l.mixed || l.first.before != m.before
		}
	}
	var variables []*variable
	latest := map[string]*variable{}
	for _, l := range order {
		natural := n.naturalName(l.first)
		if l.variable = latest[natural]; l.variable == nil || l.last >= l.from {
			l.variable = &variable{natural: natural}
			latest[natural], variables = l.variable, append(variables, l.variable)
		}
		l.last = l.to
	}
	return locals, variables
}

const digits = "0123456789"

var nameBytes = strings.NewReplacer(".", "_", "-", "_", "$", "_")

func (n *Namer) naturalName(m mention) string {
	unnamed := "TMP"
	if m.before != "%" {
		unnamed = "BB"
	}
	name := strings.ToUpper(nameBytes.Replace(m.id))
	switch stem := strings.TrimRight(name, digits); {
	case stem == "":
		return unnamed + name
	case stem == unnamed && stem != name:
		return strings.ToUpper(n.Prefix) + name
	case name[0] <= '9':
		return "_" + name
	}
	return name
}

// A naming gives each variable a name of its own.
type naming struct{ taken map[string]bool }

func (n naming) give(v *variable, name string) { v.name, n.taken[name] = name, true }

// giveRest names the variables that have no name yet: naturally where that is free, and else by the next number.
func (n naming) giveRest(variables []*variable) {
	for _, v := range variables {
		if v.name == "" && !n.taken[v.natural] {
			n.give(v, v.natural)
		}
	}
	next := map[string]int{}
	for _, v := range variables {
		stem := strings.TrimRight(v.natural, digits)
		for v.name == "" {
			next[stem]++
			if name := stem + strconv.Itoa(next[stem]); !n.taken[name] {
				n.give(v, name)
			}
		}
	}
}
