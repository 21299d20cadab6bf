package checks

import (
	"context"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/generate"
	"github.com/litrun/litrun/checks/internal/repair"
)

// A Run is one FileCheck command that reads the test being updated, and what it was given.
type Run struct {
	Line, EndLine int      // of its RUN directive in the test
	Command       []string // the program that printed Output, and its arguments; they name the target
	Options       Options
	Output        string
	Diagnostics   bool // Output includes standard error; if it holds no function, the run is handwritten
	Handwritten   bool // its prefixes are left as they are

	// Reader is the command that reads the test, with its arguments, if that is clang or llvm-mc. Their outputs do not
	// say which line of the test each part is for, so Update may call Reread to run it with other arguments.
	// An exit status is no error.
	Reader []string
	Reread func(ctx context.Context, args []string, stdin string) (stdout, stderr string, err error)
}

// UpdateOptions are the settings of Update.
type UpdateOptions struct {
	// Args are options of LLVM's update scripts, such as "--function=f". The test's own UTC_ARGS override them.
	Args []string
	// SplitPrefixes ends a conflict by adding prefixes to RUN lines.
	SplitPrefixes bool
	// OmitUnused leaves the prefixes of runs that allow unused ones out of the list of unused prefixes.
	OmitUnused bool
	// Force replaces the checks that an author has added to a generated test, if the output is against any of them.
	Force bool
	// KeepGaps lets a generated test be updated in spite of a conflict, if no run loses a check by it.
	KeepGaps bool
}

// An Update is a test with new checks.
type Update struct {
	Text string
	// Handwritten is set if the test was not generated, and has lost checks. Notes lists them.
	Handwritten bool
	// Literal is set if the checks are plain text before and after, so that no pattern or constraint is lost.
	Literal bool
	Notes   []Finding // on lines of the old text
	Changes []Change
	Kept    []string // the functions whose checks are as they were
	Gaps    error    // with KeepGaps, names the functions for which some run still has no checks
}

// A Change counts what is different under one prefix.
type Change struct {
	Prefix       string
	Functions    int // whose checks have changed, come or gone
	Instructions int // checked now, less those checked before
}

// Generated reports whether s has the NOTE line of a test whose checks are generated.
func (s *Source) Generated() bool { return generate.Generated(s.src.Text) }

// Update returns s with its checks generated anew from runs, as LLVM's script for their tool writes them, and line by
// line for other output. The NOTE line chooses the generator, or else the output does. Checks that an author has added
// to a generated test are kept. It is an error if a run would be left without checks for a function, would not pass on
// the new text, or would come to accept what a NOT forbids.
func (s *Source) Update(ctx context.Context, runs []Run, opts UpdateOptions) (*Update, error) {
	converted := make([]generate.Run, len(runs))
	for i, r := range runs {
		converted[i] = generate.Run{
			Line: r.Line, EndLine: r.EndLine, Command: r.Command, Options: directive.Options(r.Options),
			Output: r.Output, Diagnostics: r.Diagnostics, Handwritten: r.Handwritten, Reader: r.Reader,
			Reread: r.Reread,
		}
	}
	result, err := generate.Update(ctx, s.src.Name, s.src.Text, converted, generate.Request(opts))
	if err != nil {
		return nil, err
	}
	u := &Update{
		Text: result.Text, Handwritten: result.Converted, Literal: result.OnlyLiteral, Kept: result.Kept,
		Gaps: result.Gaps,
	}
	for _, n := range result.Notes {
		u.Notes = append(u.Notes, Finding{Line: n.Line, Column: 1, Message: n.Text})
	}
	for _, c := range result.Changes {
		u.Changes = append(u.Changes, Change(c))
	}
	return u, nil
}

// Repair returns s with the literal words of its failing checks changed, so that all runs pass. Every line keeps its
// place, prefix, regexes and variables. It is an error, with the reason, unless each failing check is positive, is
// plainly meant for one line of the output, and is shared with no run that passes. Only Text and Notes are set.
func (s *Source) Repair(ctx context.Context, runs []Run) (*Update, error) {
	converted := make([]repair.Run, len(runs))
	for i, r := range runs {
		converted[i] = repair.Run{Line: r.Line, Options: directive.Options(r.Options), Output: r.Output}
	}
	text, notes, err := repair.Repair(ctx, s.src.Name, s.src.Text, converted)
	if err != nil {
		return nil, err
	}
	u := &Update{Text: text}
	for _, n := range notes {
		u.Notes = append(u.Notes, Finding{Line: n.Line, Column: 1, Message: n.Text})
	}
	return u, nil
}
