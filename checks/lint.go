package checks

import (
	"slices"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/lint"
)

// A Finding is a remark on a place in a check file.
type Finding struct {
	Line, Column int // from 1; the column counts bytes
	Message      string
	// Old, if it is not empty, stands at this place and is certain to be meant as New.
	Old, New string
}

// Readers says how a check file is used.
type Readers struct {
	Commands []Reader
	// Unknown is set if other commands may read it too. No prefix is then reported as unused.
	Unknown bool
}

// A Reader is a FileCheck command that reads a check file.
type Reader struct {
	Line    int // of its RUN directive in the file, or 0
	Options Options
	Negated bool // it is meant to fail, so its checks may be malformed on purpose
	// Subtarget names the configuration that it runs in, if the test has several. Each is to check more than labels.
	Subtarget string
}

// Lint returns, in order, the places where s checks less than it seems to: misspelled directives, prefixes that
// nothing reads, and patterns that do not mean what they say. Each message has the likely fix.
func (s *Source) Lint(readers Readers) (findings []Finding) {
	commands := make([]lint.Reader, len(readers.Commands))
	for i, r := range readers.Commands {
		commands[i] = lint.Reader{
			Line: r.Line, Options: directive.Options(r.Options), Negated: r.Negated, Subtarget: r.Subtarget,
		}
	}
	for _, f := range lint.Lint(&s.src, commands, readers.Unknown) {
		findings = append(findings, Finding(f))
	}
	return findings
}

// Has reports whether s has a directive, sound or not, with any of the prefixes.
func (s *Source) Has(prefixes ...string) bool {
	file, errs := s.src.Parse(directive.Options{
		Prefixes: slices.Compact(slices.Sorted(slices.Values(prefixes))), AllowUnusedPrefixes: true,
	})
	return errs == nil && len(file.Steps) > 0 || errs != nil && errs[0].Pos.Buf != nil
}
