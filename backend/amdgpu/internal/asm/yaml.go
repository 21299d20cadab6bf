package asm

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The metadata is YAML, and tests match on how llc lays that out and quotes it, which no library does alike.

// yamlValue is a scalar, a list or a mapping.
type yamlValue interface {
	// write continues a line that ends in a key or a dash; indent is for further lines.
	write(p *printer, indent string)
}

type (
	// yamlWord is written as it is.
	yamlWord string
	yamlList []yamlValue
	// yamlMap is written in the order of its keys.
	yamlMap []yamlField
)

type yamlField struct {
	key   string
	value yamlValue
}

func (m *yamlMap) set(key string, value yamlValue) {
	if i := slices.IndexFunc(*m, func(f yamlField) bool { return f.key == key }); i >= 0 {
		(*m)[i].value = value
	} else {
		*m = append(*m, yamlField{key, value})
	}
}

func yamlNumber[T int | int64](n T) yamlWord { return yamlWord(itoa(n)) }

var (
	yamlReserved = []string{"null", "Null", "NULL", "true", "True", "TRUE", "false", "False", "FALSE"}
	yamlBooleans = []string{"y", "yes", "n", "no", "on", "off", "true", "false"}
)

// isPlainYAML reports whether a text needs no quotes for its characters.
func isPlainYAML(text string) bool {
	const word = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_^."
	return text != "" && strings.Contains(word, text[:1]) && strings.Trim(text, word+",\t -") == "" &&
		strings.TrimRight(text, "\t ") == text
}

// yamlString quotes a text if need be, and tags one that would pass for another type.
func yamlString(text string) yamlWord {
	_, err := strconv.ParseFloat(text, 64)
	isNumber, word := err == nil, text
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return r != '\t' && (r < ' ' || r > '~') }):
		word = strconv.Quote(text)
	case isNumber && !unicode.IsLetter(rune(text[0])), slices.Contains(yamlReserved, text), !isPlainYAML(text):
		word = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	if isNumber || slices.Contains(yamlBooleans, strings.ToLower(text)) {
		word = "!str " + word
	}
	return yamlWord(word)
}

// deeper indents by one more level.
func deeper(indent string) string { return strings.Repeat(" ", len(indent)+2) }

func (w yamlWord) write(p *printer, _ string) { p.putAll(string(w), "\n") }

func (l yamlList) write(p *printer, indent string) {
	if len(l) == 0 {
		p.put("[]\n")
	}
	for _, item := range l {
		p.putAll(indent, "- ")
		item.write(p, deeper(indent))
	}
}

func (m yamlMap) write(p *printer, indent string) {
	const keyWidth = 16
	slices.SortFunc(m, func(a, b yamlField) int { return strings.Compare(a.key, b.key) })
	for i, f := range m {
		if i > 0 {
			p.put(indent)
		}
		p.putAll(f.key, ":")
		if list, ok := f.value.(yamlList); ok && len(list) > 0 {
			p.put("\n")
		} else {
			p.put(strings.Repeat(" ", max(keyWidth-len(f.key), 1)))
		}
		f.value.write(p, deeper(indent))
	}
}
