// Package mirtext reads and writes MIR: YAML documents, one per function, after an optional module of LLVM IR.
package mirtext

import (
	"strings"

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

	file   string
	header node
	body   body
}

// body is the text of a function's blocks; line is that of its start.
type body struct {
	text string
	line int
	// comments lists the runs of lines that are nothing else. In a test they are most of the text.
	comments []commentRun
}

// A commentRun is some whole lines of a body, from the offset start up to end.
type commentRun struct{ start, end, lines int32 }

// document is the text between two markers; line is that of its start.
type document struct {
	text string
	line int
	// body is the block behind a line "body: |", which starts at bodyKey and ends at bodyEnd. That is zero if there is
	// none.
	body             body
	bodyKey, bodyEnd int
}

// Read cuts src into functions and parses its module with the given data layout. An error is an *ir.Error.
func Read(name, src string, layout *ir.Layout) (file *File, err error) {
	defer catch(&err)
	docs := documents(src)
	file = &File{Functions: make([]*Source, 0, len(docs))}
	moduleText, embedded := "", len(docs) > 0 && isBlockScalar(docs[0].text)
	if embedded {
		// Blank lines in front keep the line numbers of errors right.
		_, text, _ := strings.Cut(docs[0].text[strings.IndexByte(docs[0].text, '|'):], "\n")
		moduleText, docs = strings.Repeat("\n", docs[0].line)+withoutComments(text), docs[1:]
	}
	if file.Module, err = (ir.Options{Layout: layout}).ParseText(name, moduleText); err != nil {
		return nil, err
	}
	var headers headerReader
	sources, seen := make([]Source, len(docs)), map[*ir.Function]bool{}
	for i := range docs {
		s := &sources[i]
		s.file = name
		if !s.split(&docs[i], &headers) {
			continue
		}
		s.IR = file.Module.Function(s.Name)
		switch {
		case s.IR != nil && (!embedded || seen[s.IR]):
			s.failAt(&s.header, "redefinition of machine function '%s'", s.Name)
		case !embedded:
			s.IR = file.Module.DefineEmpty(s.Name)
		case s.IR == nil:
			s.failAt(&s.header, "function '%s' isn't defined in the provided LLVM IR", s.Name)
		default:
			seen[s.IR] = true
		}
		file.Functions = append(file.Functions, s)
	}
	return file, nil
}

// lineEnd gives the offset behind the line in which an offset lies.
func lineEnd(text string, offset int) int {
	if n := strings.IndexByte(text[offset:], '\n'); n >= 0 {
		return offset + n + 1
	}
	return len(text)
}

// documents cuts src at "---" and "..." lines, and drops what holds only comments.
func documents(src string) (docs []document) {
	var doc document
	var comments []commentRun
	start := -1 // of the document, once it has any content
	finish := func(end int) {
		if start >= 0 {
			doc.text = src[start:end]
			docs = append(docs, doc)
		}
		doc, start = document{}, -1
	}
	for offset, number := 0, 1; offset < len(src); number++ {
		end := lineEnd(src, offset)
		line := src[offset:end]
		if (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && (len(line) == 3 || line[3] <= ' ') {
			finish(offset)
			line = line[3:]
		}
		if start < 0 && !isBlankOrComment(line) {
			start, doc.line = end-len(line), number
		}
		if rest, ok := strings.CutPrefix(line, "body:"); ok && doc.bodyEnd == 0 && isBlockScalar(rest) {
			first := len(comments)
			var lines int
			doc.body.text, lines, comments = indented(src[end:], comments)
			doc.body.line, doc.body.comments = number+1, comments[first:]
			end, number = end+len(doc.body.text), number+lines
			doc.bodyKey, doc.bodyEnd = offset-start, end-start
		}
		offset = end
	}
	finish(len(src))
	return docs
}

// indented gives the lines at the start of text that belong to a block, and their number. It adds their comments to a
// list.
func indented(text string, comments []commentRun) (block string, lines int, _ []commentRun) {
	offset, inRun := 0, false
	for ; offset < len(text) && (text[offset] <= ' ' || text[offset] == '#'); lines++ {
		first := offset
		for first < len(text)-1 && text[first] == ' ' {
			first++
		}
		end := lineEnd(text, first)
		switch {
		case text[first] != ';' || text[end-1] != '\n':
			inRun = false
		case inRun:
			run := &comments[len(comments)-1]
			run.end = int32(end)
			run.lines++
		default:
			comments, inRun = append(comments, commentRun{start: int32(offset), end: int32(end), lines: 1}), true
		}
		offset = end
	}
	return text[:offset], lines, comments
}

// isBlankOrComment looks at the first line of a text.
func isBlankOrComment(text string) bool {
	for i := range len(text) {
		if c := text[i]; c != ' ' && c != '\t' && c != '\r' {
			return c == '#' || c == '\n'
		}
	}
	return true
}

func isBlockScalar(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, " \t"), "|") }

// withoutComments blanks the lines that start with "#", which YAML takes as comments behind a block.
func withoutComments(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for line := range strings.Lines(text) {
		if line[0] == '#' {
			line = "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

// split separates the body from the other fields, so that the YAML parser sees only those, and finds the name.
func (s *Source) split(doc *document, headers *headerReader) bool {
	header := doc.text
	if doc.bodyEnd != 0 {
		s.body, header = doc.body, doc.text[:doc.bodyKey]
		if after := doc.text[doc.bodyEnd:]; after != "" {
			header += strings.Repeat("\n", 1+strings.Count(s.body.text, "\n")) + after
		}
	}
	s.header = headers.read(s.file, header, doc.line)
	if s.header.Null {
		return false
	}
	s.eachField(&s.header, func(key, value *node) {
		switch key.Value {
		case "name":
			s.Name = value.Value
		case "body":
			s.body = body{text: value.Value, line: value.Line + 1}
		}
	})
	if s.Name == "" {
		s.failAt(&s.header, "missing required key 'name'")
	}
	return true
}
