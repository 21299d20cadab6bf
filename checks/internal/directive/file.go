package directive

import (
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/source"
	"github.com/litrun/litrun/internal/textfile"
)

// Options is checks.Options, which documents the fields.
type Options struct {
	Prefixes            []string
	CommentPrefixes     []string
	ImplicitNot         []string
	Defines             []string
	AllowUnusedPrefixes bool
	AllowDAGOverlap     bool
	EnableVarScope      bool
	IgnoreCase          bool
	MatchFullLines      bool
	StrictWhitespace    bool
}

// A Directive is one check.
type Directive struct {
	Header
	pattern.Pattern
	Line     int // 0 for an implicit NOT
	Implicit int // for an implicit NOT, its number from 1
}

// Name returns the directive as messages spell it.
func (d *Directive) Name() string {
	name := d.Prefix
	switch {
	case d.Kind == EOF:
		return "implicit EOF"
	case d.Count > 1:
		name += "-COUNT"
	case d.Kind != Plain:
		name += "-" + Suffixes[d.Kind]
	}
	if d.Literal {
		name += "{LITERAL}"
	}
	return name
}

// A Step is a directive that moves through the input in order, with the NOTs and DAGs that stand before it.
type Step struct {
	*Directive
	Before []*Directive
}

// A File is a check file, as one command line reads it. It is immutable.
type File struct {
	Options
	Steps    []Step
	Defined  pattern.Variables
	Warnings []*source.Error // faults that do not stop the match
}

// A Source is the text of a check file. It keeps what its readers have in common, and is safe for concurrent use.
type Source struct {
	Name, Text string

	mu       sync.Mutex
	readings []*reading
}

// A dialect is the options that change what a pattern means.
type dialect struct{ strict, fullLines, fold bool }

// A reading is what the readers of one dialect share.
type reading struct {
	dialect
	buf      source.Buffer
	words    []word
	patterns pattern.Parser
	mentions []mention // kept for its memory
}

func (s *Source) reading(o *Options) *reading {
	d := dialect{o.StrictWhitespace, o.MatchFullLines, o.IgnoreCase}
	for _, r := range s.readings {
		if r.dialect == d {
			r.patterns.Scope.Reset()
			return r
		}
	}
	text := source.Normalize(s.Text, d.strict)
	r := &reading{
		dialect:  d,
		buf:      source.Buffer{Name: s.Name, Text: text},
		words:    notableWords(text),
		patterns: pattern.Parser{Fold: d.fold},
	}
	r.mentions = make([]mention, 0, len(r.words))
	s.readings = append(s.readings, r)
	return r
}

// Validate checks the prefixes of o.
func (o Options) Validate() *source.Error {
	if o.Prefixes == nil && o.CommentPrefixes == nil {
		return nil
	}
	seen := map[string]bool{}
	if o.Prefixes == nil {
		seen["CHECK"] = true
	}
	if o.CommentPrefixes == nil {
		seen["COM"], seen["RUN"] = true, true
	}
	for i, p := range slices.Concat(o.Prefixes, o.CommentPrefixes) {
		kind := "check"
		if i >= len(o.Prefixes) {
			kind = "comment"
		}
		var fault string
		switch {
		case p == "":
			fault = "not be the empty string"
		case slices.ContainsFunc([]byte(p), func(c byte) bool { return !IsPrefixByte(c) }):
			fault = "start with a letter and contain only alphanumeric characters, hyphens, and underscores: '" + p +
				"'"
		case seen[p]:
			fault = "be unique among check and comment prefixes: '" + p + "'"
		default:
			seen[p] = true
			continue
		}
		return &source.Error{Text: "supplied " + kind + " prefix must " + fault}
	}
	return nil
}

var defaultPrefixes, defaultComments = []string{"CHECK"}, []string{"COM", "RUN"}

// Parse reads the directives that o selects. On an error the File holds only its warnings.
func (s *Source) Parse(o Options) (*File, []*source.Error) {
	if len(o.Prefixes) == 0 {
		o.Prefixes = nil
	}
	if len(o.CommentPrefixes) == 0 {
		o.CommentPrefixes = nil
	}
	f := &File{Options: o}
	if err := o.Validate(); err != nil {
		return f, []*source.Error{err}
	}
	if textfile.IsUTF16(s.Text) {
		return f, []*source.Error{{Text: "check file '" + s.Name + "' is UTF-16; save it as UTF-8"}}
	}
	if o.Prefixes == nil {
		f.Prefixes = defaultPrefixes
	}
	if o.CommentPrefixes == nil {
		f.CommentPrefixes = defaultComments
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := parser{File: f, reading: s.reading(&o), line: 1}
	var errs []*source.Error
	if f.Defined, errs = p.patterns.Define(o.Defines); errs != nil {
		return f, errs
	}
	// With only implicit checks and the default prefix, the file need not hold any.
	if err := p.parse(o.Prefixes == nil && len(o.ImplicitNot) > 0); err != nil {
		return f, []*source.Error{err}
	}
	return f, nil
}

type parser struct {
	*File
	*reading
	line, counted int // the line of the offset counted
}

func (p *parser) parse(mayBeEmpty bool) *source.Error {
	implicit := p.implicitNots()
	pending := implicit
	prefixes := sortedPrefixes(p.Prefixes, p.CommentPrefixes)
	p.mentions = mentions(p.mentions[:0], p.buf.Text, p.words, prefixes)
	s := scanner{
		Cursor:   source.Cursor{Pos: source.Pos{Buf: &p.buf}, Text: p.buf.Text},
		prefixes: prefixes,
		ahead:    p.mentions,
	}
	defer func() { p.Warnings = append(p.Warnings, s.warnings...) }()
	most := 0
	for _, m := range p.mentions {
		if !prefixes[m.prefix].comment {
			most++
		}
	}
	directives := make([]Directive, most)
	p.Steps = make([]Step, 0, most)
	for i := range directives {
		d := &directives[i]
		at, err := s.next(d)
		if err != nil {
			return err
		}
		if at.Buf == nil {
			break
		}
		switch err := p.directive(d, at); {
		case err != nil:
			return err
		case d.Kind == Not || d.Kind == Dag:
			pending = append(pending, d)
		default:
			p.Steps = append(p.Steps, Step{d, pending})
			pending = implicit
		}
	}
	unused := s.unused()
	if !mayBeEmpty && len(unused) > 0 && (!p.AllowUnusedPrefixes || len(unused) == len(p.Prefixes)) {
		noun := "prefix"
		if len(unused) > 1 {
			noun = "prefixes"
		}
		return &source.Error{Text: "no check strings found with " + noun + " '" + strings.Join(unused, ":', '") + ":'"}
	}
	if len(pending) > 0 {
		end := &Directive{Header: Header{Prefix: p.Prefixes[0], Count: 1, Kind: EOF}}
		end.Pos = s.end()
		end.Line = p.lineOf(end.Pos)
		p.Steps = append(p.Steps, Step{end, pending})
	}
	return nil
}

func (p *parser) lineOf(pos source.Pos) int {
	p.line += strings.Count(p.buf.Text[p.counted:pos.Offset], "\n")
	p.counted = pos.Offset
	return p.line
}

// implicitNots parses the patterns of --implicit-check-not. FileCheck reports a bad one and goes on with as much of it
// as it has read, so suites that pass with one must pass here.
func (p *parser) implicitNots() []*Directive {
	const lead = "-implicit-check-not='"
	var nots []*Directive
	for i, text := range p.ImplicitNot {
		d := &Directive{Header: Header{Prefix: "IMPLICIT-CHECK", Count: 1, Kind: Not}, Implicit: i + 1}
		buf := &source.Buffer{Name: "command line", Text: lead + text + "'"}
		d.Cursor = source.Cursor{Pos: source.Pos{Buf: buf, Offset: len(lead)}, Text: text}
		if err := p.pattern(d); err != nil {
			p.Warnings = append(p.Warnings, err)
		}
		if len(d.Parts) > 0 {
			nots = append(nots, d)
		}
	}
	return slices.Clip(nots)
}

// directive completes one that the scanner has found at a place.
func (p *parser) directive(d *Directive, at source.Pos) *source.Error {
	if !p.StrictWhitespace || !p.MatchFullLines {
		d.SkipBlanks()
	}
	d.Line = p.lineOf(at)
	if err := p.pattern(d); err != nil {
		return err
	}
	switch d.Kind {
	case Label:
		if slices.ContainsFunc(d.Parts, func(part pattern.Part) bool {
			return part.Kind == pattern.Define || part.Substitutes()
		}) {
			return source.Errorf(at, "found '%s-LABEL:' with variable definition or use", d.Prefix)
		}
	case Next, Same, Empty:
		if len(p.Steps) == 0 {
			return source.Errorf(at, "found '%s-%s' without previous '%[1]s: line", d.Prefix, Suffixes[d.Kind])
		}
	}
	return nil
}

func (p *parser) pattern(d *Directive) *source.Error {
	if !p.StrictWhitespace || !p.MatchFullLines {
		d.TrimTrailingBlanks()
	}
	switch {
	case d.Kind == Empty && d.Text != "":
		return d.Errorf("found non-empty check string for empty check with prefix '%s:'", d.Prefix)
	case d.Kind == Empty:
		d.Anchor = pattern.EmptyLine
		return nil
	case d.Text == "":
		return d.Errorf("found empty check string with prefix '%s:'", d.Prefix)
	case d.Literal:
		d.Pattern = pattern.Fixed(d.Cursor)
		return nil
	case p.MatchFullLines && d.Kind != Not:
		d.Anchor = pattern.FullLine
		if p.StrictWhitespace {
			d.Anchor = pattern.ExactLine
		}
	}
	return p.patterns.Parse(&d.Pattern, d.Line)
}

// NonBreakingSpace returns the offset of the first non-breaking space in text, as UTF-8 or Latin-1 has it, or -1.
func NonBreakingSpace(text string) int {
	for i, r := range text {
		if r == '\u00a0' || text[i] == 0xa0 {
			return i
		}
	}
	return -1
}
