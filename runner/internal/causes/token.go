package causes

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks"
)

// A class is the part that a token plays. The rules know no target: they go by how assembly, MIR and IR look.
type class uint8

const (
	word     class = iota // an opcode, a keyword, a type or a symbol
	sign                  // punctuation
	number                // 16, 0x3e8, -1.0
	register              // v0, s[4:5], $vgpr0_vgpr1
	value                 // a name that the compiler makes up: %5, !3, .LBB0_2
	hole                  // the part of a check that a variable or a regex stands for
)

type token struct {
	text    string
	class   class
	spaced  bool // a blank stands before it
	changed bool // the diff marks it
}

func (t token) isName() bool { return t.class >= register }

// shape is what is left of a token once names and numbers are abstracted. A register keeps its file.
func (t token) shape() string {
	switch t.class {
	case number:
		return "N"
	case register:
		return t.text[:strings.IndexAny(t.text, "[0123456789")] + "N"
	case value, hole:
		return "%x"
	}
	return t.text
}

// noun is what a summary calls a token.
func (t token) noun() string {
	switch t.class {
	case number:
		return "a number"
	case register:
		return "a register " + quote(t.shape())
	case value, hole:
		return "a value"
	}
	return quote(t.text)
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool   { return isUpper(c) || 'a' <= c && c <= 'z' }
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '.' || c >= 0x80 }

// holeLength returns the length of the [[variable]] or {{regex}} with which text begins, or 0.
func holeLength(text string) int {
	end := -1
	switch {
	case strings.HasPrefix(text, "{{"):
		end = strings.Index(text, "}}")
	case strings.HasPrefix(text, "[[") && !strings.HasPrefix(text, "[[["):
		end = strings.Index(text, "]]")
	}
	if end < 0 {
		return 0
	}
	return end + len("]]")
}

// tokenLength returns the length of the token with which text begins, and whether it holds a hole.
func tokenLength(text string, isCheck bool) (n int, hasHole bool) {
	if len(text) > 1 && (strings.IndexByte("%$!@#", text[0]) >= 0 || text[0] == '-' && isDigit(text[1])) {
		n = 1
	}
	for n < len(text) {
		if length := holeLength(text[n:]); isCheck && length > 0 {
			if isAnchor(text[n : n+length]) {
				break
			}
			n, hasHole = n+length, true
			continue
		}
		joins := text[n] == '-' && n > 0 && isLetter(text[n-1]) && n+1 < len(text) && isLetter(text[n+1])
		if !isWordByte(text[n]) && !joins {
			break
		}
		n++
	}
	// A range of registers, such as s[4:5], is one name.
	if end := strings.IndexByte(text[n:], ']'); n > 0 && n <= len("ttmp") && end > 0 && text[n] == '[' {
		if inside := text[n+1 : n+end]; strings.Contains(inside, ":") && strings.Trim(inside, "0123456789:") == "" {
			n += end + 1
		}
	}
	return max(n, 1), hasHole
}

// isAnchor reports whether a hole matches nothing but blanks or the edge of a line.
func isAnchor(hole string) bool { return strings.Trim(hole, "{}^$ *+") == "" }

// classify names the class of a token. Only in assembly is s32 a register and not a type.
func classify(text string, assembly bool) class {
	stem := strings.TrimRight(text, "0123456789")
	numbered := stem != text
	switch digits := strings.TrimLeft(text, "-#$"); {
	case digits != "" && isDigit(digits[0]):
		return number
	case len(text) == 1 && !isWordByte(text[0]):
		return sign
	case text[0] == '%' && !strings.HasPrefix(text, "%subreg."):
		return value
	case numbered && (stem == "!" || stem == "bb." || strings.HasPrefix(stem, ".L") || strings.HasPrefix(stem, "BB")):
		return value
	case strings.HasSuffix(text, "]"), numbered && text[0] == '$':
		return register
	case assembly && numbered && len(stem) <= len("ttmp") && stem != "i" && isLowerCase(stem):
		return register
	}
	// A register with a part of it named: v0.l, v1.4s.
	if whole, _, ok := strings.Cut(text, "."); ok && assembly && whole != "" && classify(whole, true) == register {
		return register
	}
	return word
}

func isLowerCase(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < 'a' || c > 'z' })
}

func tokenize(row checks.DiffLine) []token {
	text := row.Text
	assembly := !strings.ContainsAny(strings.ReplaceAll(text, "$}}", ""), "%$") && !strings.Contains(text, " = ") &&
		!strings.Contains(text, "]](")
	tokens := make([]token, 0, len(text)/3+1)
	spaced := false
	for pos := 0; pos < len(text); {
		if text[pos] == ' ' || text[pos] == '\t' {
			pos, spaced = pos+1, true
			continue
		}
		if n := holeLength(text[pos:]); n > 0 && row.Kind == checks.Expected && isAnchor(text[pos:pos+n]) {
			pos += n
			continue
		}
		n, hasHole := tokenLength(text[pos:], row.Kind == checks.Expected)
		t := token{text: text[pos : pos+n], class: hole, spaced: spaced}
		if hasHole && len(tokens) == 0 && isLetter(t.text[0]) && !strings.Contains(t.text, "[[") {
			t.class = word // an opcode with a regex in it
		} else if !hasHole {
			t.class = classify(t.text, assembly && len(tokens) > 0)
		}
		t.changed = slices.ContainsFunc(row.Changed, func(s checks.Span) bool { return s.Start < pos+n && pos < s.End })
		tokens = append(tokens, t)
		pos, spaced = pos+n, false
	}
	return tokens
}

// A statement is a line, taken apart.
type statement struct {
	tokens []token
	opcode int // its index among the tokens, or -1
}

func parse(row checks.DiffLine) statement {
	s := statement{tokens: tokenize(row)}
	start := 0
	if i := slices.IndexFunc(s.tokens, func(t token) bool { return t.text == "=" && t.spaced }); i > 0 {
		isList := i+1 < len(s.tokens) && s.tokens[i+1].text == "{" // attributes #0 = { ... }
		if !isList && slices.ContainsFunc(s.tokens[:i], token.isName) || s.tokens[0].text[0] == '$' {
			start = i + 1
		}
	}
	s.opcode = opcodeIndex(s.tokens, start)
	return s
}

// opcodeIndex finds the first word from start on, past the flags that stand before an opcode of MIR or a call of IR.
func opcodeIndex(tokens []token, start int) int {
	first := slices.IndexFunc(tokens[start:], func(t token) bool { return t.class == word })
	if first < 0 {
		return -1
	}
	first += start
	for i := first; i < len(tokens) && tokens[i].class == word; i++ {
		text := tokens[i].text
		if text == "call" || isUpper(text[0]) && strings.ToUpper(text[:min(len(text), 3)]) == text[:min(len(text), 3)] {
			return i
		}
		if strings.Contains(text, "_") {
			break
		}
	}
	return first
}

// isLabel reports whether the line begins a block.
func (s statement) isLabel() bool {
	if len(s.tokens) > 1 && s.tokens[1].text == ":" && (len(s.tokens) == 2 || s.tokens[2].text == ";") {
		return true
	}
	i := slices.IndexFunc(s.tokens, func(t token) bool { return t.text != ";" && t.text != "#" })
	if i < 0 || !s.tokens[i].isName() || slices.ContainsFunc(s.tokens, func(t token) bool {
		return t.text == "=" && t.spaced
	}) {
		return false
	}
	return slices.ContainsFunc(s.tokens[i:], func(t token) bool { return t.text == ":" })
}

// isInstruction tells code from labels, comments, directives and keys.
func (s statement) isInstruction() bool {
	if s.opcode < 0 || s.isLabel() || s.tokens[0].class == sign || s.tokens[0].text[0] == '!' ||
		!isLetter(s.tokens[s.opcode].text[0]) {
		return false
	}
	if slices.Contains([]string{"attributes", "declare", "define"}, s.tokens[0].text) {
		return false
	}
	return s.opcode+1 == len(s.tokens) || s.tokens[s.opcode+1].text != ":"
}

// title is what a summary calls the line.
func (s statement) title() string {
	switch {
	case len(s.tokens) == 0:
		return "a blank line"
	case s.isLabel():
		return "a label"
	case s.opcode < 0:
		return quote(spell(s.tokens))
	case s.tokens[0].class == sign:
		return quote(spell(s.tokens[:s.opcode+1]))
	}
	// Calls of different intrinsics have as little in common as different instructions.
	return quote(strings.TrimSpace(s.tokens[s.opcode].text + " " + s.intrinsic()))
}

// intrinsic returns the name of the one that the line calls or declares, or "".
func (s statement) intrinsic() string {
	i := slices.IndexFunc(s.tokens, func(t token) bool { return strings.HasPrefix(t.text, "@llvm.") })
	if i <= s.opcode {
		return ""
	}
	return withoutOverloads(s.tokens[i].text)
}

// arguments counts the commas within the line's outermost parentheses.
func (s statement) arguments() (n int) {
	depth := 0
	for i, t := range s.tokens {
		depth += openBrackets(s.tokens[i : i+1])
		if t.text == "," && depth == 1 {
			n++
		}
	}
	return n
}

// withoutOverloads drops the types that end the name of an intrinsic.
func withoutOverloads(name string) string {
	for {
		dot := strings.LastIndexByte(name, '.')
		if dot <= len("@llvm") || !isDigit(name[len(name)-1]) {
			return name
		}
		name = name[:dot]
	}
}

// result returns the name that the line defines, taken to be its first; or "".
func (s statement) result() string {
	if i := slices.IndexFunc(s.tokens, token.isName); i >= 0 {
		return s.tokens[i].text
	}
	return ""
}

func (s statement) mentions(name string) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.text == name })
}

// spell joins tokens as the line has them, but abstracted.
func spell(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if t.spaced && i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(t.shape())
	}
	return b.String()
}

// quote sets off a piece of a test's text in a summary, and keeps it short.
func quote(text string) string { return "`" + clip(text, 60) + "`" }

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
