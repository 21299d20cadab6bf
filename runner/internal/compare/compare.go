// Package compare tells what two compilers print differently for the same commands, function by function.
package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/llvmflag"
	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/linediff"
	"github.com/litrun/litrun/runner/internal/shell"
)

// An Outcome is how a function of the compiler under test stands to that of the other.
type Outcome string

// The outcomes.
const (
	Same    Outcome = "same"
	Differs Outcome = "differs"
	Refused Outcome = "refused" // the embedded backend does not support it
	Failed  Outcome = "failed"  // it is missing for any other reason
)

// A Function is one function under one command.
type Function struct {
	Test      string  `json:"test"`
	Line      int     `json:"line"`
	Name      string  `json:"function"`
	Pass      string  `json:"pass"`
	Subtarget string  `json:"subtarget"`
	Outcome   Outcome `json:"outcome"`
	// The counts are 0 unless both compilers print the function.
	Instructions int    `json:"instructions"`
	Against      int    `json:"instructions_against"`
	Reason       string `json:"reason,omitempty"`
	Diff         string `json:"diff,omitempty"`
	Command      string `json:"command"`
}

// Commands compares the functions that against has printed with those of the same commands among ours.
// It also counts the commands for which against has printed none.
func Commands(ours, against []*compiles.Command, diffs bool) (all []Function, skipped int) {
	ours = slices.Clone(ours)
	for _, theirs := range against {
		mine := &compiles.Command{
			Status:    shell.StatusRefused,
			Stderr:    "error: an earlier command of the line has failed",
			Reproduce: theirs.Reproduce,
		}
		i := slices.IndexFunc(ours, func(c *compiles.Command) bool {
			return c.Line == theirs.Line && slices.Equal(c.Args, theirs.Args)
		})
		if i >= 0 {
			mine = ours[i]
			ours = slices.Delete(ours, i, i+1)
		}
		functions := command(mine, theirs, diffs)
		all = append(all, functions...)
		if functions == nil {
			skipped++
		}
	}
	return all, skipped
}

func command(mine, theirs *compiles.Command, diffs bool) (all []Function) {
	printed := map[string]body{}
	for _, b := range bodies(mine.Output) {
		printed[b.name] = b
	}
	common := Function{
		Line:      theirs.Line,
		Pass:      passOf(theirs),
		Subtarget: cmp.Or(theirs.Last("mcpu"), "default"),
		Command:   mine.Reproduce,
	}
	for _, want := range bodies(theirs.Output) {
		f := common
		got, ok := printed[want.name]
		f.Name = want.name
		if ok {
			f.Instructions, f.Against = got.instructions, want.instructions
		}
		switch {
		case ok && slices.Equal(got.lines, want.lines):
			f.Outcome = Same
		case ok:
			f.Outcome = Differs
			if diffs {
				f.Diff = linediff.Unified("against", "under test", linediff.Hunks(want.lines, got.lines, 3))
			}
		case mine.Status == shell.StatusRefused:
			f.Outcome, f.Reason = Refused, mine.Complaint(f.Name)
		case mine.Status == 0:
			f.Outcome, f.Reason = Failed, "it is not in the output"
		default:
			f.Outcome, f.Reason = Failed, mine.Complaint(f.Name)
		}
		all = append(all, f)
	}
	return all
}

// passOf names the part of the pipeline that a command runs.
func passOf(c *compiles.Command) string {
	if passes := slices.Concat(llvmflag.Values(c.Args, "run-pass"), llvmflag.Values(c.Args, "passes")); passes != nil {
		return strings.Join(passes, ",")
	}
	name := "assembly"
	if stop := c.Last("stop-after"); stop != "" {
		name = "after " + stop
	} else if stop := c.Last("stop-before"); stop != "" {
		name = "before " + stop
	}
	if start := c.Last("start-before") + c.Last("start-after"); start != "" {
		return name + " from " + start
	}
	if !llvmflag.On(c.Args, "global-isel") {
		name += " (SelectionDAG)"
	}
	return name
}
