package mirtext

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/litrun/litrun/backend/internal/slab"
)

// A node is a value of YAML, in half the room that the library takes for one.
type node struct {
	Kind  yaml.Kind
	Null  bool
	Value string
	// Content has a list's items, or a mapping's keys and values in turn.
	Content      []node
	Line, Column int
}

// A headerReader reads the fields of functions.
type headerReader struct {
	nodes slab.Slab[node]
	// open holds the contents of the mappings that are being read.
	open []node
	// rest is the text that is left, and line the number of its first line.
	rest string
	line int
}

func (r *headerReader) read(file, text string, line int) node {
	r.rest, r.line, r.open = text, line, r.open[:0]
	if header, ok := r.plainMapping(0); ok && r.rest == "" {
		return header
	}
	return parseYAML(file, text, line)
}

// nextRow moves to the next line that is no comment, and gives its indentation; -1 at the end.
func (r *headerReader) nextRow() (indent int) {
	for ; r.rest != ""; r.line++ {
		if !isBlankOrComment(r.rest) {
			return len(r.rest) - len(strings.TrimLeft(r.rest, " "))
		}
		_, r.rest, _ = strings.Cut(r.rest, "\n")
	}
	return -1
}

// plainMapping reads "key: word" lines and blocks of them, which most headers are, without the cost of the YAML parser.
func (r *headerReader) plainMapping(indent int) (mapping node, ok bool) {
	const deepest = 32
	mapping = node{Kind: yaml.MappingNode, Line: r.line, Column: indent + 1}
	start := len(r.open)
	for r.nextRow() == indent {
		var row string
		row, r.rest, _ = strings.Cut(r.rest, "\n")
		name, padded, found := strings.Cut(row[indent:], ":")
		word := strings.TrimSpace(padded)
		if !found || !isWord(name) || word != "" && (padded[0] != ' ' || !isWord(word)) {
			return mapping, false
		}
		key := node{Kind: yaml.ScalarNode, Value: name, Line: r.line, Column: indent + 1}
		value := node{
			Kind: yaml.ScalarNode, Value: word, Null: word == "null" || word == "Null" || word == "NULL",
			Line: r.line, Column: indent + len(name) + 2 + strings.Index(padded, word),
		}
		r.line++
		if word == "" {
			inner := r.nextRow()
			if inner <= indent || inner > deepest {
				return mapping, false
			}
			if value, ok = r.plainMapping(inner); !ok {
				return mapping, false
			}
		}
		r.open = append(r.open, key, value)
	}
	mapping.Content, r.open = r.nodes.Clone(r.open[start:]), r.open[:start]
	return mapping, true
}

func isWord(s string) bool {
	for i := range len(s) {
		if !isNameByte[s[i]] {
			return false
		}
	}
	return s != ""
}

func parseYAML(file, text string, line int) node {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(strings.ToValidUTF8(text, "?")), &root); err != nil {
		message := strings.TrimPrefix(err.Error(), "yaml: ")
		if rest, ok := strings.CutPrefix(message, "line "); ok {
			var number string
			number, message, _ = strings.Cut(rest, ": ")
			n, _ := strconv.Atoi(number)
			line += n - 1
		}
		if strings.Contains(text, "\n\t") {
			message += " (YAML does not allow a tab for indentation)"
		}
		fail(file, line, 1, "%s", message)
	}
	if len(root.Content) == 0 {
		return node{Null: true}
	}
	return nodeOf(root.Content[0], line-1)
}

// nodeOf converts a value whose text stands behind some lines.
func nodeOf(n *yaml.Node, lines int) node {
	content := make([]node, len(n.Content))
	for i, child := range n.Content {
		content[i] = nodeOf(child, lines)
	}
	return node{
		Kind: n.Kind, Null: n.Tag == "!!null", Value: n.Value, Content: content, Line: n.Line + lines, Column: n.Column,
	}
}
