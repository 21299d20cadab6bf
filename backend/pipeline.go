package backend

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/load"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/mir/verifier"
	"github.com/litrun/litrun/backend/internal/pass"
)

// read gives a job's function its machine and, if it comes from MIR, its body.
func (c *compilation) read(j *job, u load.Unit) {
	c.step(j, "mir-parser", func() error {
		if err := c.Fill(j.f, u); err != nil || j.f.FromIR {
			return err
		}
		return c.check(j, "in ", "the input")
	})
}

// offer runs a pass on a job, unless the job has ended or the pass is not for it.
func (c *compilation) offer(j *job, p *pass.Pass) {
	if j.err == nil && !j.f.Is(mir.FailedISel) && (p.When == nil || p.When(j.f)) {
		c.step(j, p.Name, func() error { return c.run(j, p) })
	}
}

func (c *compilation) print(j *job, p plan, out pass.Assembly) {
	c.step(j, "printer", func() error {
		if p.assemble && j.f.Is(mir.FailedISel) {
			return unsupported("falling back to SelectionDAG")
		}
		return out.Add(j.f)
	})
}

func (c *compilation) run(j *job, p *pass.Pass) error {
	f := j.f
	if p.Requires != nil {
		if err := c.complain(j, verifier.Each(f, p.Requires), "on entry to ", p.Name); err != nil {
			return err
		}
	}
	f.Context = c.ctx
	f.StopIfCancelled()
	if c.printBefore.has(p.Name) {
		c.dump(j, p, "Before")
	}
	if p.Report != nil {
		fmt.Fprint(j.messages, p.Report(f))
		return nil
	}
	if !p.Brief && f.IsScattered() {
		f.Compact()
	}
	p.Run(f)
	f.Props, f.Observer = f.Props&^p.Clears|p.Sets, nil
	if p.OnIR {
		f.IR.Renumber()
	}
	if c.printAfter.has(p.Name) {
		c.dump(j, p, "After")
	}
	if c.verify && !p.OnIR {
		return c.check(j, "after ", p.Name)
	}
	return nil
}

func (c *compilation) dump(j *job, p *pass.Pass, when string) {
	f := j.f
	if p.OnIR {
		fmt.Fprintf(j.messages, "*** IR Dump %s %s ***\n%s", when, p.Name, ir.NewPrinter(f.Module).Function(f.IR))
		return
	}
	fmt.Fprintf(j.messages, "# *** IR Dump %s %s ***:\n# Machine code for function %s:\n%s\n", when, p.Name, f.Name,
		mirtext.Body(f))
}

// step runs part of a function's compilation, and makes any way that it can end name the function and the pass.
func (c *compilation) step(j *job, name string, do func() error) {
	f := j.f
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case mir.Stopped:
			j.err = cause.Err
		case *mir.Unsupported:
			j.err = cause
		case *mir.Failure:
			j.err = cause
		default:
			// Status 3 keeps a crash of ours from passing under "not" or XFAIL.
			j.err = unsupported("internal error: %v%s", cause, panicSite())
		}
		if j.err == nil {
			return
		}
		var gap *mir.Unsupported
		var failure *mir.Failure
		if errors.As(j.err, &gap) {
			j.err = unsupported("@%s: %s (%s)", f.Name, describe(f, gap.What, gap.Instr), name)
		} else if errors.As(j.err, &failure) {
			j.err = c.giveUp(j, failure, name)
		}
	}()
	c.workshop.StartPass()
	j.err = do()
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
func (c *compilation) giveUp(j *job, failure *mir.Failure, name string) error {
	f := j.f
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
		fmt.Fprintln(j.messages, "remark: <unknown>:0:0:", message)
	}
	return nil
}

func (c *compilation) check(j *job, when, what string) error {
	f := j.f
	if f.Is(mir.FailedISel | mir.FailsVerification) {
		return nil
	}
	return c.complain(j, verifier.Verify(f, c.Target.Verify), when, what)
}

func (c *compilation) complain(j *job, problems []verifier.Problem, when, what string) error {
	f := j.f
	for _, p := range problems {
		fmt.Fprintf(j.messages, "\n*** Bad machine code: %s ***\n- function:    %s\n- basic block: %%bb.%d\n",
			p.Message, f.Name, p.Block.Number)
		if p.Instr != nil {
			fmt.Fprintf(j.messages, "- instruction: %s\n", mirtext.Instr(f, p.Instr))
		}
		if p.Instr != nil && p.Instr.Line != 0 {
			fmt.Fprintf(j.messages, "- at:          %s:%d\n", c.name, p.Instr.Line)
		}
		fmt.Fprintf(j.messages, "- found:       %s%s\n", when, what)
	}
	if len(problems) > 0 {
		return fatalError(fmt.Sprintf("Found %d machine code errors.", len(problems)))
	}
	return nil
}
