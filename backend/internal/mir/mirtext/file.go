// Package mirtext reads and writes MIR: YAML documents, one per function, after an optional module of LLVM IR.
package mirtext

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/litrun/litrun/backend/internal/ir"
)

// File is a MIR file that has been cut into documents. Functions are parsed one by one; see Source.Parse.
type File struct {
	Module    *ir.Module
	Functions []*Source
}

// Source is the text of one function.
type Source struct {
	Name string
	// IR is the function of that name in the module; a file without a module gets an empty one made for it.
	IR *ir.Function
	// AnyRelease has Parse pass over the keys that it does not know, which another release of llc may print.
	AnyRelease bool

	file     string
	header   *yaml.Node
	body     string
	bodyLine int
}

// document is the text between two markers; line is that of its start.
type document struct {
	text string
	line int
}

// Read cuts src into functions and parses its module with the given data layout. An error is an *ir.Error.
func Read(name, src string, layout *ir.Layout) (file *File, err error) {
	defer catch(&err)
	file = &File{}
	docs := documents(src)
	moduleText, embedded := "", len(docs) > 0 && isBlockScalar(docs[0].text)
	if embedded {
		// Blank lines in front keep the line numbers of errors right.
		_, text, _ := strings.Cut(docs[0].text[strings.IndexByte(docs[0].text, '|'):], "\n")
		moduleText, docs = strings.Repeat("\n", docs[0].line)+withoutComments(text), docs[1:]
	}
	if file.Module, err = (ir.Options{Layout: layout}).ParseText(name, moduleText); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, doc := range docs {
		s := &Source{file: name}
		if !s.split(doc) {
			continue
		}
		if seen[s.Name] {
			s.failAt(s.header, "redefinition of machine function '%s'", s.Name)
		}
		seen[s.Name] = true
		s.IR = file.Module.Function(s.Name)
		if !embedded {
			s.IR = emptyFunction(file.Module, s.Name)
		} else if s.IR == nil {
			s.failAt(s.header, "function '%s' isn't defined in the provided LLVM IR", s.Name)
		}
		file.Functions = append(file.Functions, s)
	}
	return file, nil
}

func emptyFunction(m *ir.Module, name string) *ir.Function {
	fn := m.Declare(name, m.FuncType(ir.Void, nil, false))
	entry := &ir.Block{Local: ir.Local{Name: "entry"}, Func: fn}
	entry.Insert(0, &ir.Instr{Op: ir.OpUnreachable, Ty: ir.Void})
	fn.Blocks = []*ir.Block{entry}
	fn.Renumber()
	return fn
}

// documents cuts src at "---" and "..." lines, and drops what holds only comments.
func documents(src string) []document {
	var docs []document
	start := 0
	startLine := 1
	content := false
	offset := 0
	number := 0
	for line := range strings.Lines(src) {
		number++
		rest := line
		if (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && (len(line) == 3 || line[3] <= ' ') {
			if content {
				docs = append(docs, document{src[start:offset], startLine})
			}
			start = offset + 3
			startLine = number
			content = false
			rest = line[3:]
		}
		offset += len(line)
		if !content {
			if content = !isBlankOrComment(rest); !content {
				start, startLine = offset, number+1
			}
		}
	}
	if content {
		docs = append(docs, document{src[start:], startLine})
	}
	return docs
}

func isBlankOrComment(line string) bool {
	line = strings.TrimLeft(line, " \t\r\n")
	return line == "" || line[0] == '#'
}

func isBlockScalar(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, " \t"), "|") }

// withoutComments blanks the lines that start with "#", which YAML takes as comments behind a block.
func withoutComments(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line[0] == '#' {
			line = "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

// split separates the body from the other fields, so that the YAML parser sees only those, and finds the name.
func (s *Source) split(doc document) bool {
	header := doc.text
	offset := 0
	number := doc.line
	for line := range strings.Lines(doc.text) {
		if rest, ok := strings.CutPrefix(line, "body:"); ok && isBlockScalar(rest) {
			s.body, s.bodyLine = indented(doc.text[offset+len(line):]), number+1
			header = doc.text[:offset]
			if after := doc.text[offset+len(line)+len(s.body):]; after != "" {
				header += strings.Repeat("\n", 1+strings.Count(s.body, "\n")) + after
			}
			break
		}
		offset, number = offset+len(line), number+1
	}
	if s.header = flatMapping(header, doc.line); s.header == nil {
		s.header = s.parseYAML(header, doc.line)
	}
	if s.header.Tag == "!!null" {
		return false
	}
	s.eachField(s.header, func(key, value *yaml.Node) {
		switch key.Value {
		case "name":
			s.Name = value.Value
		case "body":
			s.body, s.bodyLine = value.Value, value.Line+1
		}
	})
	if s.Name == "" {
		s.failAt(s.header, "missing required key 'name'")
	}
	return true
}

// indented gives the lines at the start of text that belong to a block.
func indented(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		if line[0] > ' ' && line[0] != '#' {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// flatMapping reads a header of plain "key: word" lines, which most are, without the cost of the YAML parser.
func flatMapping(text string, line int) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode, Line: line, Column: 1}
	for row := range strings.Lines(text) {
		line++
		if isBlankOrComment(row) {
			continue
		}
		key, value, ok := strings.Cut(row, ": ")
		if value = strings.TrimSpace(value); !ok || !isWord(key) || !isWord(value) {
			return nil
		}
		pair := &[2]yaml.Node{
			{Kind: yaml.ScalarNode, Value: key, Line: line - 1, Column: 1},
			{Kind: yaml.ScalarNode, Value: value, Line: line - 1, Column: len(key) + 3},
		}
		mapping.Content = append(mapping.Content, &pair[0], &pair[1])
	}
	return mapping
}

func isWord(s string) bool {
	for i := range len(s) {
		if !isNameByte[s[i]] {
			return false
		}
	}
	return s != ""
}

func (s *Source) parseYAML(text string, line int) *yaml.Node {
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
		fail(s.file, line, 1, "%s", message)
	}
	if len(root.Content) == 0 {
		return &yaml.Node{Tag: "!!null"}
	}
	shiftLines(root.Content[0], line-1)
	return root.Content[0]
}

func shiftLines(n *yaml.Node, by int) {
	n.Line += by
	for _, child := range n.Content {
		shiftLines(child, by)
	}
}
