// Package checks is FileCheck as a library. It parses check files, matches them against text with the verdicts of
// FileCheck 22, explains mismatches, finds checks that check nothing, and writes checks from a compiler's output.
// It takes text and returns values; it opens no file and runs no program.
package checks

import (
	"context"
	"io"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/source"
)

// Options are the flags of FileCheck that bear on a verdict. The zero value is its default.
type Options struct {
	Prefixes            []string // default CHECK
	CommentPrefixes     []string // default COM and RUN
	ImplicitNot         []string // patterns that may not occur between any two matches
	Defines             []string // NAME=text or #NAME=expression, as after -D
	AllowUnusedPrefixes bool
	AllowDAGOverlap     bool
	EnableVarScope      bool // forget variables at each label, but for those whose names begin with $
	IgnoreCase          bool
	MatchFullLines      bool
	StrictWhitespace    bool
}

// A Source is the text of a check file. Parsing it again with other prefixes reuses much of the work.
// It is safe for concurrent use.
type Source struct{ src directive.Source }

// NewSource returns the check file with the given text. Messages call it name.
func NewSource(name, text string) *Source {
	return &Source{directive.Source{Name: name, Text: text}}
}

// Parse reads the directives that opts select. An error is a *SyntaxError.
func (s *Source) Parse(opts Options) (*File, error) {
	file, errs := s.src.Parse(directive.Options(opts))
	if errs != nil {
		return nil, &SyntaxError{errs, file.Warnings}
	}
	return &File{s.src.Name, file}, nil
}

// A SyntaxError is a fault in a check file or in Options.
type SyntaxError struct{ errs, warnings []*source.Error }

// Error returns a line of the form "file:line:col: error: text" for each fault.
func (e *SyntaxError) Error() string {
	lines := make([]string, len(e.errs))
	for i, err := range e.errs {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

// Report prints the faults with their lines, and returns the status with which FileCheck exits on them.
func (e *SyntaxError) Report(w io.Writer, color bool) (status int) {
	p := source.Printer{W: w, Color: color}
	for _, err := range e.errs {
		err.Print(p)
	}
	printWarnings(p, e.warnings)
	if e.errs[0].Text == pattern.UnbalancedBracket {
		return 1
	}
	return 2
}

func printWarnings(p source.Printer, warnings []*source.Error) {
	for _, w := range warnings {
		w.Print(p)
	}
}

// A File is a parsed check file. It is immutable, and can match many inputs at once.
type File struct {
	name string
	file *directive.File
}

// Match matches input, which messages call name. The only error is that of ctx.
func (f *File) Match(ctx context.Context, name, input string) (*Result, error) {
	r := &Result{file: f, input: &source.Buffer{Name: name, Text: source.Normalize(input, f.file.StrictWhitespace)}}
	var err error
	if r.ok, r.faults, err = match.Run(ctx, f.file, r.input.Text, 0); err != nil {
		return nil, err
	}
	return r, nil
}

// A Result is the verdict on one input. Nothing that explains it is computed until it is asked for.
type Result struct {
	file   *File
	input  *source.Buffer
	ok     bool
	faults []match.Event
}

// OK reports whether the input satisfies the checks.
func (r *Result) OK() bool { return r.ok }
