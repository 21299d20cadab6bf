package backend

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/load"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/mir/verifier"
	"github.com/litrun/litrun/backend/internal/pass"
)

// plan is what happens to each function.
type plan struct {
	passes []pass.Pass
	// assemble is false if the result is printed as MIR.
	assemble bool
}

// verifierPass is the name under which -run-pass asks for just the verifier.
const verifierPass = "machineverifier"

// idlePasses may be asked for, and change nothing. Analyses are computed by the passes that need them.
var idlePasses = []string{"none", verifierPass, "liveintervals", "livevars", "slotindexes"}

func (c *compilation) plan() (plan, error) {
	all := c.Target.Passes()
	if len(c.runPasses) > 0 {
		var p plan
		for _, name := range c.runPasses {
			c.verify = c.verify || name == verifierPass
			if slices.Contains(idlePasses, name) {
				continue
			}
			i, err := findPass(all, name)
			if err != nil {
				return p, err
			}
			chosen := all[i]
			chosen.When = nil
			p.passes = append(p.passes, chosen)
		}
		return p, nil
	}
	from, err1 := boundary(all, c.startBefore, c.startAfter, 0)
	to, err2 := boundary(all, c.stopBefore, c.stopAfter, len(all))
	onIR := from < len(all) && all[from].OnIR
	switch err := cmp.Or(err1, err2); {
	case err != nil:
		return plan{}, err
	case from > to:
		return plan{}, errors.New("cannot stop compilation before it starts")
	case from == 0 && c.language == "mir":
		return plan{}, unsupported("MIR input without -run-pass, -start-before or -start-after")
	case c.language != "mir" && !onIR && (from == 0 || !all[from-1].OnIR):
		return plan{}, errors.New("starting behind translation is for .mir files only")
	case c.language != "mir" && !c.globalISel:
		return plan{}, unsupported("SelectionDAG; pass -global-isel")
	}
	return plan{all[from:to], c.stopBefore+c.stopAfter == ""}, nil
}

// boundary gives the place in the pipeline that a pair of start or stop flags names.
func boundary(all []pass.Pass, before, after string, otherwise int) (int, error) {
	switch {
	case before != "":
		return findPass(all, before)
	case after != "":
		i, err := findPass(all, after)
		return i + 1, err
	}
	return otherwise, nil
}

// findPass finds "name", or "name,N" for its later rows, counted from zero.
func findPass(all []pass.Pass, spec string) (int, error) {
	name, count, _ := strings.Cut(spec, ",")
	skip, _ := strconv.Atoi(count)
	for i := range all {
		if all[i].Name == name || slices.Contains(all[i].Includes, name) {
			skip--
			if skip < 0 {
				return i, nil
			}
		}
	}
	return 0, unsupported("the pass %s", spec)
}

// function takes one function from its source to the output.
func (c *compilation) function(u load.Unit, p plan, out pass.Assembly) error {
	f := c.Function(u)
	if c.previous != nil {
		f.Succeed(c.previous)
	}
	c.previous = f
	err := c.step(f, "mir-parser", func() error {
		if err := c.Fill(f, u); err != nil || f.FromIR {
			return err
		}
		return c.check(f, "in ", "the input")
	})
	for i := 0; err == nil && i < len(p.passes) && !f.Is(mir.FailedISel); i++ {
		if next := &p.passes[i]; next.When == nil || next.When(f) {
			err = c.step(f, next.Name, func() error { return c.run(f, next) })
		}
	}
	if err != nil {
		return err
	}
	return c.step(f, "printer", func() error {
		if p.assemble && f.Is(mir.FailedISel) {
			return unsupported("falling back to SelectionDAG")
		}
		return out.Add(f)
	})
}

func (c *compilation) run(f *mir.Function, p *pass.Pass) error {
	if p.Requires != nil {
		if err := c.complain(f, verifier.Each(f, p.Requires), "on entry to ", p.Name); err != nil {
			return err
		}
	}
	f.Context = c.ctx
	f.StopIfCancelled()
	if c.printBefore.has(p.Name) {
		c.dump(f, p, "Before")
	}
	if p.Report != nil {
		fmt.Fprint(c.stderr, p.Report(f))
		return nil
	}
	p.Run(f)
	f.Props, f.Observer = f.Props&^p.Clears|p.Sets, nil
	if p.OnIR {
		f.IR.Renumber()
	}
	if c.printAfter.has(p.Name) {
		c.dump(f, p, "After")
	}
	if c.verify && !p.OnIR {
		return c.check(f, "after ", p.Name)
	}
	return nil
}

func (c *compilation) dump(f *mir.Function, p *pass.Pass, when string) {
	if p.OnIR {
		fmt.Fprintf(c.stderr, "*** IR Dump %s %s ***\n%s", when, p.Name, ir.NewPrinter(f.Module).Function(f.IR))
		return
	}
	fmt.Fprintf(c.stderr, "# *** IR Dump %s %s ***:\n# Machine code for function %s:\n%s\n", when, p.Name, f.Name,
		mirtext.Body(f))
}

// step runs part of a function's compilation, and makes any way that it can end name the function and the pass.
func (c *compilation) step(f *mir.Function, name string, do func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case mir.Stopped:
			err = cause.Err
		case *mir.Unsupported:
			err = cause
		case *mir.Failure:
			err = cause
		default:
			// Status 3 keeps a crash of ours from passing under "not" or XFAIL.
			err = unsupported("internal error: %v%s", cause, panicSite())
		}
		if err == nil {
			return
		}
		var gap *mir.Unsupported
		var failure *mir.Failure
		if errors.As(err, &gap) {
			err = unsupported("@%s: %s (%s)", f.Name, describe(f, gap.What, gap.Instr), name)
		} else if errors.As(err, &failure) {
			err = c.giveUp(f, failure, name)
		}
	}()
	return do()
}

// panicSite names the function of ours that panicked; it must be called while the panic unwinds.
func panicSite() string {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.Contains(frame.Function, "/mir.") {
			return fmt.Sprintf(" at %s:%d", path.Base(frame.File), frame.Line)
		}
	}
	return ""
}

func describe(f *mir.Function, what string, mi *mir.Instr) string {
	parts := []string{what, ""}
	if mi != nil {
		parts[1] = mirtext.Instr(f, mi)
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}

// giveUp handles a function that llc cannot compile either.
func (c *compilation) giveUp(f *mir.Function, failure *mir.Failure, name string) error {
	message := describe(f, failure.Message, failure.Instr) + " (in function: " + f.Name + ")"
	if c.language != "mir" && !failure.Certain && !c.Target.Lacks(failure.Instr) {
		// llc has passes over the IR that we lack, so there is no telling whether it would fail too.
		return unsupported("@%s: %s (%s)", f.Name, describe(f, "", failure.Instr), name)
	}
	if c.abort == abortOnFailure {
		return fatalError(message)
	}
	if c.language != "mir" && c.selects {
		return unsupported("@%s: falling back to SelectionDAG (%s)", f.Name, name)
	}
	f.Props, f.Observer = f.Props|mir.FailedISel, nil
	if c.remarks != nil && c.remarks.MatchString(failure.Remark) {
		fmt.Fprintln(c.stderr, "remark: <unknown>:0:0:", message)
	}
	return nil
}

func (c *compilation) check(f *mir.Function, when, what string) error {
	if f.Is(mir.FailedISel | mir.FailsVerification) {
		return nil
	}
	return c.complain(f, verifier.Verify(f, c.Target.Verify), when, what)
}

func (c *compilation) complain(f *mir.Function, problems []verifier.Problem, when, what string) error {
	for _, p := range problems {
		fmt.Fprintf(c.stderr, "\n*** Bad machine code: %s ***\n- function:    %s\n- basic block: %%bb.%d\n", p.Message,
			f.Name, p.Block.Number)
		if p.Instr != nil {
			fmt.Fprintf(c.stderr, "- instruction: %s\n", mirtext.Instr(f, p.Instr))
		}
		if p.Instr != nil && p.Instr.Line != 0 {
			fmt.Fprintf(c.stderr, "- at:          %s:%d\n", c.name, p.Instr.Line)
		}
		fmt.Fprintf(c.stderr, "- found:       %s%s\n", when, what)
	}
	if len(problems) > 0 {
		return fatalError(fmt.Sprintf("Found %d machine code errors.", len(problems)))
	}
	return nil
}
