// Package verify has a judge execute each function of a compile command, as it was before and as it is after.
package verify

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/litrun/litrun/internal/listing"
	"github.com/litrun/litrun/runner/internal/compiles"
)

// The outcomes of a Verdict.
const (
	Agrees     = "agrees"
	Differs    = "differs"
	NotChecked = "not checked"
)

// A Verdict is runner.Verdict, which documents the fields.
type Verdict struct {
	Function string `json:"function"`
	Outcome  string `json:"outcome"`
	Tried    int    `json:"tried,omitempty"`
	Inputs   string `json:"inputs,omitempty"`
	Before   string `json:"before,omitempty"`
	After    string `json:"after,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// A Judge is runner.Judge.
type Judge func(ctx context.Context, args []string, input, output []byte) ([]Verdict, error)

// A Function is the verdict on one function under one command.
type Function struct {
	Test string `json:"test"`
	Line int    `json:"line"`
	Verdict
	Command string `json:"command"`
	// Hangs says that the command was ended for taking too long.
	Hangs bool `json:"-"`
}

// Describe gives the verdict with its evidence; a counterexample takes several lines.
func (f Function) Describe() string {
	switch {
	case f.Hangs:
		return fmt.Sprintf("@%s is not checked: %s\n  command: %s", f.Function, f.Reason, f.Command)
	case f.Outcome == Agrees:
		return fmt.Sprintf("@%s agrees on %d inputs", f.Function, f.Tried)
	case f.Outcome == NotChecked:
		return fmt.Sprintf("@%s is not checked: %s", f.Function, f.Reason)
	}
	text := "@" + f.Function + " differs"
	for _, part := range [...][2]string{
		{"inputs:", f.Inputs}, {"before:", f.Before}, {"after:", f.After}, {"command:", f.Command},
	} {
		text += fmt.Sprintf("\n  %-8s %s", part[0],
			strings.ReplaceAll(strings.TrimSpace(part[1]), "\n", "\n           "))
	}
	return text
}

// Counts counts functions, once for each command.
type Counts struct {
	Agrees     int `json:"agrees"`
	Differs    int `json:"differs"`
	NotChecked int `json:"not_checked"`
}

// Add counts an outcome.
func (c *Counts) Add(outcome string) {
	switch outcome {
	case Agrees:
		c.Agrees++
	case Differs:
		c.Differs++
	default:
		c.NotChecked++
	}
}

// Merge adds other to c.
func (c *Counts) Merge(other Counts) {
	*c = Counts{c.Agrees + other.Agrees, c.Differs + other.Differs, c.NotChecked + other.NotChecked}
}

func (c Counts) String() string {
	return fmt.Sprintf("%d agree, %d differ, %d not checked", c.Agrees, c.Differs, c.NotChecked)
}

// Commands judges the functions of each command, which has limit for it unless that is 0.
func (j Judge) Commands(ctx context.Context, commands []*compiles.Command, limit time.Duration) (all []Function) {
	for _, c := range commands {
		ctx, cancel := compiles.Within(ctx, limit)
		for _, v := range j.command(ctx, c) {
			all = append(all, Function{Line: c.Line, Verdict: v, Command: c.Reproduce, Hangs: c.Stopped != nil})
		}
		cancel()
	}
	return all
}

// command leaves no function uncounted, whatever has gone wrong with the compiler or the judge.
func (j Judge) command(ctx context.Context, c *compiles.Command) []Verdict {
	verdicts, err := j.call(ctx, c)
	if err != nil {
		verdicts = nil
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		for _, name := range functionNames(c.Input) {
			verdicts = append(verdicts, Verdict{Function: name, Outcome: NotChecked, Reason: err.Error()})
		}
	}
	for i, v := range verdicts {
		if c.Status != 0 && v.Outcome == NotChecked &&
			(c.Output == "" || strings.Contains(c.Stderr, "@"+v.Function+":")) {
			verdicts[i].Reason = c.Complaint(v.Function)
		}
	}
	return verdicts
}

func (j Judge) call(ctx context.Context, c *compiles.Command) (_ []Verdict, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("internal error: %v", v)
		}
	}()
	return j(ctx, c.Args, []byte(c.Input), []byte(c.Output))
}

var definition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^define [^@]*@("[^"]*"|[^(]*)|^name:(.*)`)
})

// functionNames finds the functions of an input that the judge could not read; there is always at least one.
func functionNames(input string) (names []string) {
	for _, m := range definition().FindAllStringSubmatch(input, -1) {
		names = append(names, listing.MIRName(m[1]+m[2]))
	}
	if names == nil {
		return []string{"?"}
	}
	return names
}
