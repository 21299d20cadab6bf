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
	yamlMap  map[string]yamlValue
)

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
	keys := make([]string, 0, 24)
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	for i, key := range keys {
		if i > 0 {
			p.put(indent)
		}
		p.putAll(key, ":")
		if list, ok := m[key].(yamlList); ok && len(list) > 0 {
			p.put("\n")
		} else {
			p.put(strings.Repeat(" ", max(keyWidth-len(key), 1)))
		}
		m[key].write(p, deeper(indent))
	}
}
