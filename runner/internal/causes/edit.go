package causes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// An edit is one difference between a check and the output, in words that other tests can share.
type edit struct {
	kind    Kind
	key     string // edits with the same key have the same cause
	summary string
	general string   // the summary of a cause whose edits are worded differently
	family  string   // the summary of a wider cause; see Grouper
	context []string // phrases that say where, most telling first

	spelling bool // the instruction is the same, and has other flags, types or syntax
	follows  bool // it goes with the edit that names its cause, and is no example of it

	instructions int
	old, new     *line // either may be nil
}

// maxRun is the most tokens that a summary spells out.
const maxRun = 8

// A renaming is a name that stands where the check has another.
type renaming struct {
	from, to token
	defines  bool // it is the first name on its line
}

// A comparison is what differs between two versions of a line.
type comparison struct {
	old, new *line
	edits    []edit
	renamed  []renaming
}

// compare takes the differences of two lines apart, so that two changes to one line stay two.
func compare(old, new *line) comparison {
	c := comparison{old: old, new: new}
	if old.opcodeText() != new.opcodeText() && old.opcode >= 0 && new.opcode >= 0 && !sameOperandShapes(old, new) {
		// Other operands come with the other instruction.
		c.replace(old.tokens[old.opcode:old.opcode+1], new.tokens[new.opcode:new.opcode+1])
		return c
	}
	if name := new.intrinsic(); name != "" && old.intrinsic() == name && old.arguments() != new.arguments() {
		family, _, _ := strings.Cut(strings.TrimPrefix(name, "@llvm."), ".")
		general := "calls of " + quote("@llvm."+family+".*") + " have other arguments"
		summary := "calls of " + quote(name) + " have other arguments"
		c.edits = []edit{
			{kind: Edited, key: general, general: general, summary: summary, spelling: true, old: old, new: new},
		}
		return c
	}
	i, j := 0, 0
	fromI, fromJ := 0, 0 // the tokens before these are accounted for
	for _, d := range diffShapes(old.tokens, new.tokens) {
		n := len([]rune(d.Text))
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			i += n
		case diffmatchpatch.DiffInsert:
			j += n
		default:
			for range n {
				// A run that opens a bracket goes on to where that closes.
				if openBrackets(old.tokens[fromI:i]) <= 0 && openBrackets(new.tokens[fromJ:j]) <= 0 {
					c.run(old.tokens[fromI:i], new.tokens[fromJ:j])
					c.sameShape(i, j)
					fromI, fromJ = i+1, j+1
				}
				i, j = i+1, j+1
			}
		}
	}
	c.run(old.tokens[fromI:], new.tokens[fromJ:])
	return c
}

func openBrackets(tokens []token) (n int) {
	for _, t := range tokens {
		switch t.text {
		case "(", "[", "<", "{":
			n++
		case ")", "]", ">", "}":
			n--
		}
	}
	return n
}

func diffShapes(old, new []token) []diffmatchpatch.Diff {
	var shapes []string
	encode := func(tokens []token) []rune {
		runes := make([]rune, len(tokens))
		for i, t := range tokens {
			shape := t.shape()
			index := slices.Index(shapes, shape)
			if index < 0 {
				index, shapes = len(shapes), append(shapes, shape)
			}
			runes[i] = rune(index + 1)
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // a cause must not depend on the load
	return differ.DiffMainRunes(encode(old), encode(new), false)
}

// sameOperandShapes reports whether two lines look alike after their opcodes.
func sameOperandShapes(a, b *line) bool {
	return slices.EqualFunc(a.tokens[a.opcode+1:], b.tokens[b.opcode+1:], func(x, y token) bool {
		return x.class == y.class || x.class == hole
	})
}

// marked reports whether the diff has compared the two lines, and so knows which tokens a hole or an edge excuses.
func (c *comparison) marked() bool {
	return c.old.partner == c.new && (c.old.row.Changed != nil || c.new.row.Changed != nil)
}

func (c *comparison) add(e edit) {
	e.kind = Edited
	e.old = c.old
	e.new = c.new
	if c.old.title() == c.new.title() && !strings.Contains(e.summary, c.new.title()) {
		e.context = []string{"in " + c.new.title()}
	}
	c.edits = append(c.edits, e)
}

// sameShape accounts for two tokens that differ at most in a name or a number.
func (c *comparison) sameShape(i, j int) {
	from, to := c.old.tokens[i], c.new.tokens[j]
	// The marks are needed where a regex takes many tokens, or the check ends within one.
	loose := len(c.old.tokens) != len(c.new.tokens) || i+1 == len(c.old.tokens) && strings.HasPrefix(to.text, from.text)
	switch {
	case from.text == to.text || from.class == hole || loose && c.marked() && !from.changed && !to.changed:
	case from.isName():
		defines := !slices.ContainsFunc(c.new.tokens[:j], token.isName)
		c.renamed = append(c.renamed, renaming{from: from, to: to, defines: defines})
	default:
		c.renumber(from.text, to.text, c.new.keywordBefore(j))
	}
}

// keywordBefore returns the word that says what the number at i is, as in offset:16 or s_nop 0; or "".
func (s statement) keywordBefore(i int) string {
	before := i - 1
	if before > 0 && strings.Contains("(:=", s.tokens[before].text) {
		before--
	}
	if before < 0 || s.tokens[before].class != word {
		return ""
	}
	text := s.tokens[before].text
	isType := before != s.opcode && isDigit(text[len(text)-1]) && len(text) <= len("i128")
	if isType || before == s.opcode && i+1 < len(s.tokens) {
		return ""
	}
	return text
}

func (c *comparison) renumber(from, to, keyword string) {
	if keyword == "" {
		summary := fmt.Sprintf("%s became %s", quote(from), quote(to))
		c.add(edit{key: summary, summary: summary, family: "numbers changed in " + c.new.title()})
		return
	}
	general := "the number after " + quote(keyword) + " changed"
	c.add(edit{key: general, general: general, summary: fmt.Sprintf("%s went from %s to %s", quote(keyword), from, to)})
}

// run accounts for tokens of the check that stand where the output has others.
func (c *comparison) run(old, new []token) {
	excused := func(t token) bool { return t.class == hole && !t.changed || c.marked() && !t.changed }
	switch {
	case len(old) == 0 && len(new) > 0 && (new[0].text == ";" || new[0].text == "#") && !c.marked():
		return // a comment, which checks leave out
	case hasBrackets(old, new):
	case len(old) == len(new):
		for len(old) > 0 && excused(old[0]) && (!c.marked() || excused(new[0])) {
			old, new = old[1:], new[1:]
		}
		for n := len(old) - 1; n >= 0 && excused(old[n]) && (!c.marked() || excused(new[n])); n-- {
			old, new = old[:n], new[:n]
		}
	default:
		old = slices.DeleteFunc(slices.Clone(old), excused)
		new = slices.DeleteFunc(slices.Clone(new), excused)
	}
	if len(old)+len(new) > 0 {
		c.replace(withoutCommas(rotated(old)), withoutCommas(rotated(new)))
	}
}

// hasBrackets reports whether a run is a whole bracketed phrase that has come, gone or taken the place of another.
func hasBrackets(old, new []token) bool {
	opens := func(t token) bool { return t.changed && strings.Contains("([<{", t.text) }
	return slices.ContainsFunc(old, opens) || slices.ContainsFunc(new, opens)
}

// rotated puts the words of an operand back together, where the diff has cut "a x, a" from "a x, a y" as "x, a".
func rotated(tokens []token) []token {
	if n := len(tokens); n > 2 && tokens[n-2].text == "," && tokens[n-1].class == word && tokens[0].text != "," {
		return slices.Concat(tokens[n-1:], tokens[:n-1])
	}
	return tokens
}

func withoutCommas(tokens []token) []token {
	for len(tokens) > 1 && tokens[0].text == "," {
		tokens = tokens[1:]
	}
	for len(tokens) > 1 && tokens[len(tokens)-1].text == "," {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}

func (c *comparison) replace(old, new []token) {
	e := edit{key: describe(sortedShapes(old), sortedShapes(new)), summary: describe(spell(old), spell(new))}
	hasWord := slices.ContainsFunc(slices.Concat(old, new), func(t token) bool { return t.class == word })
	e.spelling = hasWord && c.old.title() == c.new.title()
	vague := max(len(old), len(new)) > maxRun
	switch {
	case len(new) == 1 && len(old) > 1 && slices.ContainsFunc(old, func(t token) bool { return t.text == new[0].text }):
		// <4 x s16> to s16 and <2 x s32> to s32 are one edit.
		e.general = describe(strings.Replace(spell(old), new[0].shape(), "T", 1), "T")
		e.key = e.general
	case len(old) != 1 || len(new) != 1:
	case old[0].class == word && new[0].class == word:
		from, to := differingParts(old[0].text, new[0].text)
		vague = e.spelling && strings.Trim(from+to, "0123456789") == ""
		e.key, e.general = describe(from, to), describe(from, to)+" within names"
	default:
		e.summary = old[0].noun() + " became " + new[0].noun()
	}
	if vague {
		reshaped := "the operands of " + c.new.title() + " changed"
		e = edit{key: reshaped, summary: reshaped}
	}
	c.add(e)
}

func describe(old, new string) string {
	switch {
	case old == "":
		return quote(new) + " added"
	case new == "":
		return quote(old) + " dropped"
	}
	return quote(old) + " became " + quote(new)
}

// sortedShapes names a run whatever end of a repeated phrase the diff has taken: "a, b" and "b a" are alike.
func sortedShapes(tokens []token) string {
	var shapes []string
	for _, t := range tokens {
		if t.class != sign {
			shapes = append(shapes, t.shape())
		}
	}
	if shapes == nil {
		return spell(tokens)
	}
	slices.Sort(shapes)
	return strings.Join(shapes, " ")
}

// differingParts drops the parts with which both words begin or end: v_add_u32 and v_sub_u32 give add and sub.
func differingParts(old, new string) (string, string) {
	isJoint := func(c rune) bool { return c == '_' || c == '.' }
	a, b := strings.FieldsFunc(old, isJoint), strings.FieldsFunc(new, isJoint)
	if slices.Equal(a, b) {
		return old, new
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return strings.Join(a, "_"), strings.Join(b, "_")
}
