package engine

import (
	"slices"
	"time"

	"github.com/litrun/litrun/internal/filecheck"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A Code is a test's verdict, under lit's name for it.
type Code string

// The codes.
const (
	Excluded    Code = "EXCLUDED"
	Skipped     Code = "SKIPPED"
	Unsupported Code = "UNSUPPORTED"
	Pass        Code = "PASS"
	FlakyPass   Code = "FLAKYPASS"
	Updated     Code = "UPDATED" // it failed, and passes now that its checks are rewritten
	XFail       Code = "XFAIL"
	Unresolved  Code = "UNRESOLVED"
	Timeout     Code = "TIMEOUT"
	Fail        Code = "FAIL"
	XPass       Code = "XPASS"
)

// A Kind is a Code with the label that a summary gives it.
type Kind struct {
	Code  Code
	Label string
}

// Codes lists every Code, in the order of a summary.
var Codes = []Kind{
	{Excluded, "Excluded"}, {Skipped, "Skipped"}, {Unsupported, "Unsupported"},
	{Pass, "Passed"}, {FlakyPass, "Passed With Retry"}, {Updated, "Updated"}, {XFail, "Expectedly Failed"},
	{Unresolved, "Unresolved"}, {Timeout, "Timed Out"}, {Fail, "Failed"}, {XPass, "Unexpectedly Passed"},
}

// IsKnown reports whether c is among the Codes.
func (c Code) IsKnown() bool {
	return slices.ContainsFunc(Codes, func(k Kind) bool { return k.Code == c })
}

// IsFailure reports whether c fails the run.
func (c Code) IsFailure() bool { return c == Unresolved || c == Timeout || c == Fail || c == XPass }

// A Result is what came of a test.
type Result struct {
	Test        *Test
	Code        Code
	Reason      string // why the test did not run, or why Code is not what its commands gave
	ReasonLine  int    // the line of the test that Reason is about, or 0
	Attempts    []Attempt
	MaxAttempts int
	Notes       []string // shown whatever the code
	Cached      bool
	Fallback    bool // it did not pass on an embedded tool, and ran again

	Start   time.Time
	Elapsed time.Duration
	Worker  int
}

// An Attempt is one run of a test's commands.
type Attempt struct {
	Code    Code // before XFAIL is taken into account
	Status  int
	Lines   []LineRun
	Output  string // of bash or of the real lit, which do not run line by line
	Elapsed time.Duration
}

// A LineRun is what came of a RUN line.
type LineRun struct {
	Number  int
	Text    string
	Outcome shell.Outcome
	// Shared is how long the line took, if it was among more that could run at once than there were workers.
	Shared time.Duration

	// The rest is set only if the line failed.
	Mismatches []*filecheck.Failure // their CheckFile is a full path
	Hint       string
	Reproduce  string // a command for a POSIX shell
}

// Failed reports whether the line failed.
func (l *LineRun) Failed() bool { return l.Outcome.Status != 0 }
