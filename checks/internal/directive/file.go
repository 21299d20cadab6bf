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
	readings map[dialect]*reading
}

// A dialect is the options that change what a pattern means.
type dialect struct{ strict, fullLines, fold bool }

type reading struct {
	buf    *source.Buffer
	parsed []*Directive // by line
}

func (s *Source) reading(o *Options) *reading {
	d := dialect{o.StrictWhitespace, o.MatchFullLines, o.IgnoreCase}
	if s.readings[d] == nil {
		if s.readings == nil {
			s.readings = map[dialect]*reading{}
		}
		buf := &source.Buffer{Name: s.Name, Text: source.Normalize(s.Text, d.strict)}
		s.readings[d] = &reading{buf, make([]*Directive, strings.Count(buf.Text, "\n")+2)}
	}
	return s.readings[d]
}

// Validate checks the prefixes of o.
func (o Options) Validate() *source.Error {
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
		f.Prefixes = []string{"CHECK"}
	}
	if o.CommentPrefixes == nil {
		f.CommentPrefixes = []string{"COM", "RUN"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := parser{File: f, reading: s.reading(&o), patterns: pattern.Parser{Fold: o.IgnoreCase}, line: 1}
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
	patterns      pattern.Parser
	line, counted int // the line of the offset counted
	slab          []Directive
}

func (p *parser) parse(mayBeEmpty bool) *source.Error {
	implicit := p.implicitNots()
	unused := slices.Clone(p.Prefixes)
	slices.Sort(unused)
	pending := implicit
	s := newScanner(p.buf, p.Prefixes, p.CommentPrefixes)
	s.skipped = p.warnIfHidden
	for {
		h, at, text, err := s.next()
		if err != nil {
			return err
		}
		if at.Buf == nil {
			break
		}
		if h.Kind == comment {
			continue
		}
		if i := slices.Index(unused, h.Prefix); i >= 0 {
			unused = slices.Delete(unused, i, i+1)
		}
		d, err := p.directive(h, at, text)
		switch {
		case err != nil:
			return err
		case d.Kind == Not || d.Kind == Dag:
			pending = append(pending, d)
		default:
			p.Steps = append(p.Steps, Step{d, pending})
			pending = implicit
		}
	}
	if !mayBeEmpty && len(unused) > 0 && (!p.AllowUnusedPrefixes || len(unused) == len(p.Prefixes)) {
		noun := "prefix"
		if len(unused) > 1 {
			noun = "prefixes"
		}
		return &source.Error{Text: "no check strings found with " + noun + " '" + strings.Join(unused, ":', '") + ":'"}
	}
	if len(pending) > 0 {
		end := &Directive{Header: Header{Prefix: p.Prefixes[0], Count: 1, Kind: EOF}, Line: p.lineOf(s.Pos)}
		end.Pos = s.Pos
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

func (p *parser) directive(h Header, at source.Pos, text source.Cursor) (*Directive, *source.Error) {
	if !p.StrictWhitespace || !p.MatchFullLines {
		text.SkipBlanks()
	}
	line := p.lineOf(at)
	d := p.parsed[line]
	if d == nil || d.Pos != text.Pos || d.Header != h || !p.patterns.Redeclare(&d.Pattern) {
		if len(p.slab) == 0 {
			p.slab = make([]Directive, min(256, len(p.parsed)))
		}
		d, p.slab = &p.slab[0], p.slab[1:]
		d.Header = h
		d.Cursor = text
		d.Line = line
		if err := p.pattern(d); err != nil {
			return nil, err
		}
		p.parsed[line] = d
	}
	switch d.Kind {
	case Label:
		if slices.ContainsFunc(d.Parts, func(part pattern.Part) bool {
			return part.Kind == pattern.Define || part.Substitutes()
		}) {
			return nil, source.Errorf(at, "found '%s-LABEL:' with variable definition or use", d.Prefix)
		}
	case Next, Same, Empty:
		if len(p.Steps) == 0 {
			return nil, source.Errorf(at, "found '%s-%s' without previous '%[1]s: line", d.Prefix, Suffixes[d.Kind])
		}
	}
	return d, nil
}

func (p *parser) pattern(d *Directive) *source.Error {
	if !p.StrictWhitespace || !p.MatchFullLines {
		d.Text = strings.TrimRight(d.Text, " \t")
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

// warnIfHidden warns of a directive that is none only because a non-breaking space precedes its colon.
func (p *parser) warnIfHidden(prefix source.Cursor) {
	c := source.Cursor{Pos: prefix.Pos, Text: p.buf.Text[prefix.Pos.Offset:]}
	for c.Text != "" && IsPrefixByte(c.Text[0]) {
		c.Skip(1)
	}
	if c.At("\u00a0:") || c.At("\xa0:") {
		p.Warnings = append(p.Warnings,
			&source.Error{Pos: c.Pos, Text: "a non-breaking space before the colon hides this directive", Mild: true})
	}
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
