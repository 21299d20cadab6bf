package pattern

import (
	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/checks/internal/source"
)

// A Range is the bytes from Start up to End of the input.
type Range struct{ Start, End int }

// A Capture is the text that a part of a pattern has matched.
type Capture struct {
	Part *Part
	Range
	group int
}

// A Finder searches one input. It serves one goroutine.
type Finder struct {
	Vars Variables
	// Guess, if set, gives what to match in place of a substitution that has no value, or nil to use its value.
	// What a string variable then matches is among the captures.
	Guess func(*Pattern, *Part) *regex.Expr
	// Captures are those of the last match, from left to right.
	Captures []Capture

	exact, text string
	fold        bool
	*engine     // made when a pattern first needs it
}

type engine struct {
	blanks  *regex.Expr
	program regex.Program
	matcher regex.Matcher
}

// NewFinder returns a Finder for normalized input. With fold it is for patterns that were parsed to ignore case.
func NewFinder(input string, fold bool, vars Variables) *Finder {
	f := &Finder{Vars: vars.Clone(), exact: input, text: input, fold: fold}
	if fold {
		f.text = regex.Fold(input)
	}
	return f
}

// Find returns the first match of p within in. It changes no variable: Bind does.
func (f *Finder) Find(p *Pattern, in Range) (at Range, found bool, errs []*source.Error) {
	f.Captures = f.Captures[:0]
	if p.Anchor == Anywhere && len(p.Parts) == 1 && p.Parts[0].Kind == Literal {
		i := regex.Index(f.text[in.Start:in.End], f.folded(p.Parts[0].Text))
		return Range{in.Start + i, in.Start + i + len(p.Parts[0].Text)}, i >= 0, nil
	}
	if at, found = f.findDirectly(p, in); found {
		return at, true, nil
	}
	return f.findByProgram(p, in)
}

func (f *Finder) findByProgram(p *Pattern, in Range) (at Range, found bool, errs []*source.Error) {
	f.Captures = f.Captures[:0]
	if f.engine == nil {
		f.engine = new(engine)
	}
	if errs := f.compile(p); errs != nil || f.program.Empty() {
		// To FileCheck a pattern of empty variables alone is an invalid regex, which matches nothing.
		return at, false, errs
	}
	found, err := f.matcher.Find(&f.program, f.text[in.Start:in.End], f.exact[in.Start:in.End])
	if err != nil {
		return at, false, []*source.Error{p.Errorf("%v", err)}
	}
	if !found {
		return at, false, nil
	}
	for i := range f.Captures {
		f.Captures[i].Range = f.group(f.Captures[i].group, in.Start)
	}
	at = f.group(0, in.Start)
	if p.Anchor == EmptyLine {
		at.Start++
	}
	return at, true, nil
}

// Bind gives the variables that the last match defined their values.
func (f *Finder) Bind() {
	for _, c := range f.Captures {
		f.Vars.Set(c.Part, f.exact[c.Start:c.End])
	}
}

func (f *Finder) group(n, base int) Range {
	start, end := f.matcher.Group(n)
	return Range{base + start, base + end}
}

func (f *Finder) folded(s string) string {
	if f.fold {
		return regex.Fold(s)
	}
	return s
}

func (f *Finder) compile(p *Pattern) (errs []*source.Error) {
	prog := &f.program
	prog.Reset()
	switch p.Anchor {
	case EmptyLine:
		prog.Literal("\n")
	case FullLine, ExactLine:
		prog.LineStart()
	}
	f.allowBlanks(p)
	for i := range p.Parts {
		errs = append(errs, f.compilePart(p, &p.Parts[i])...)
	}
	f.allowBlanks(p)
	if p.Anchor != Anywhere {
		prog.LineEnd()
	}
	return errs
}

func (f *Finder) allowBlanks(p *Pattern) {
	if p.Anchor != FullLine {
		return
	}
	if f.blanks == nil {
		f.blanks, _ = regex.Parse(" *", false)
	}
	f.program.Expr(f.blanks)
}

func (f *Finder) compilePart(p *Pattern, part *Part) (errs []*source.Error) {
	prog := &f.program
	switch part.Kind {
	case Literal:
		prog.Literal(f.folded(part.Text))
		return nil
	case Backref:
		prog.Backref(f.groupOf(part.Text))
		return nil
	}
	re, captures := part.Regex, part.Defines() != ""
	var value string
	if part.Substitutes() {
		re = nil
		if f.Guess != nil {
			re = f.Guess(p, part)
		}
		if re == nil {
			value, errs = f.Vars.Value(p, part)
		} else if part.Kind == Use {
			captures = true
		}
	}
	group := 0
	if captures || part.grouped() {
		group = prog.Open()
	}
	prog.Literal(f.folded(value))
	if re != nil {
		prog.Expr(re)
	}
	if group > 0 {
		prog.Close(group)
	}
	if captures {
		f.Captures = append(f.Captures, Capture{Part: part, group: group})
	}
	return errs
}

// groupOf returns the group of the latest definition of a string variable in the pattern being compiled.
func (f *Finder) groupOf(name string) (group int) {
	for _, c := range f.Captures {
		if c.Part.Kind == Define && c.Part.Text == name {
			group = c.group
		}
	}
	return group
}
