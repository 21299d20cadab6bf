package checks

import (
	"context"
	"fmt"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/generate"
)

// A Run is one FileCheck command that reads the test being updated, and what it was given.
type Run struct {
	Line, EndLine int      // of its RUN directive in the test
	Command       []string // the program that printed Output, and its arguments; they name the target
	Options       Options
	Output        string
	Diagnostics   bool // Output includes standard error; if it holds no function, the run is handwritten
	Handwritten   bool // its prefixes are left as they are
}

// UpdateOptions are the settings of Update.
type UpdateOptions struct {
	// Args are options of LLVM's update scripts, such as "--function=f". The test's own UTC_ARGS override them.
	Args []string
	// SplitPrefixes ends a conflict by adding prefixes to RUN lines.
	SplitPrefixes bool
	// OmitUnused leaves the prefixes of runs that allow unused ones out of the list of unused prefixes.
	OmitUnused bool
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
}

// A Change counts what is different under one prefix.
type Change struct {
	Prefix       string
	Functions    int // whose checks have changed, come or gone
	Instructions int // checked now, less those checked before
}

// Generated reports whether s has the NOTE line of a test whose checks are generated.
func (s *Source) Generated() bool { return generate.Generated(s.src.Text) }

// Update returns s with its checks generated anew from runs, as LLVM's scripts write them for MIR, assembly and
// LLVM IR, and line by line for other output. The NOTE line chooses among those, or else the output does.
// It is an error if a run would be left without checks for a function, or would not pass on the new text.
func (s *Source) Update(ctx context.Context, runs []Run, opts UpdateOptions) (*Update, error) {
	converted := make([]generate.Run, len(runs))
	for i, r := range runs {
		converted[i] = generate.Run{
			Line: r.Line, EndLine: r.EndLine, Command: r.Command, Options: directive.Options(r.Options),
			Output: r.Output, Diagnostics: r.Diagnostics, Handwritten: r.Handwritten,
		}
	}
	result, err := generate.Update(s.src.Name, s.src.Text, converted, generate.Request(opts))
	if err != nil {
		return nil, err
	}
	updated := NewSource(s.src.Name, result.Text)
	for _, r := range result.Runs {
		if err := updated.verify(ctx, Options(r.Options), r.Output); err != nil {
			return nil, fmt.Errorf("RUN line %d would fail on the new checks: %w", r.Line, err)
		}
	}
	u := &Update{Text: result.Text, Handwritten: result.Converted, Literal: result.OnlyLiteral, Kept: result.Kept}
	for _, n := range result.Notes {
		u.Notes = append(u.Notes, Finding{Line: n.Line, Column: 1, Message: n.Text})
	}
	for _, c := range result.Changes {
		u.Changes = append(u.Changes, Change(c))
	}
	return u, nil
}

func (s *Source) verify(ctx context.Context, opts Options, output string) error {
	file, err := s.Parse(opts)
	if err != nil {
		return err
	}
	result, err := file.Match(ctx, "output", output)
	if err != nil || result.OK() {
		return err
	}
	fault := &result.faults[0]
	return fmt.Errorf("the output does not satisfy \"%s: %s\"", fault.Name(), fault.Text)
}
