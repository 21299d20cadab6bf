package amdgpu

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/emulate"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/pass"
)

// Outcome is what executing a function before and after a compilation showed.
type Outcome string

// The outcomes.
const (
	// Agrees means that no input that was tried tells the two programs apart. It is a test, not a proof.
	Agrees Outcome = "agrees"
	// Differs means that there is a counterexample.
	Differs Outcome = "differs"
	// NotChecked means that one of the programs could not be executed, or that no input gave a defined result.
	NotChecked Outcome = "not checked"
)

// Verdict is the judgement of one function.
type Verdict struct {
	Function string
	Outcome  Outcome
	// Tried is the number of inputs on which the programs agree.
	Tried int
	// Inputs, Before and After describe the counterexample: its inputs, and the result of each program.
	Inputs, Before, After string
	// Reason is the instruction or construct that kept the function from being checked.
	Reason string
}

// Judge executes each function of input, which is LLVM IR or MIR, and its counterpart in output, the MIR or assembly
// that llc printed for args, on the same seeded inputs. It gives a verdict per function, in the input's order.
// An error means that the command or one of the texts cannot be read at all. It may run concurrently with itself.
func Judge(ctx context.Context, args []string, input, output []byte) ([]Verdict, error) {
	c := readCommand(args)
	before, err := c.read("input", input)
	if err != nil {
		return nil, err
	}
	after, listings := map[string]parsed{}, map[string]*emulate.Listing{}
	if isMIR(output) {
		functions, err := c.read("output", output)
		if err != nil {
			return nil, err
		}
		for _, f := range functions {
			after[f.ir.Name] = f
		}
	} else {
		listings = emulate.ReadAssembly(string(output))
	}
	verdicts := make([]Verdict, len(before))
	for i, f := range before {
		var found emulate.Finding
		stop := interp.Catch(func() {
			s := emulate.Subject{Assembly: listings[f.ir.Name]}
			if g, ok := after[f.ir.Name]; ok {
				s.After = c.prepare(g)
			} else if s.Assembly == nil {
				interp.Halt(interp.Unsupported, "the output lacks the function")
			}
			s.Before = c.prepare(f)
			found = emulate.Judge(ctx, s)
		})
		if stop != nil {
			found.Reason = stop.What
		}
		verdicts[i] = Verdict{f.ir.Name, Agrees, found.Tried, found.Inputs, found.Before, found.After, found.Reason}
		if found.Reason != "" {
			verdicts[i].Outcome = NotChecked
		} else if found.After != "" {
			verdicts[i].Outcome = Differs
		}
	}
	return verdicts, ctx.Err()
}

// command is what llc's arguments say about the meaning of a program. The compiler may be another than ours, so
// arguments that are not known here are passed over.
type command struct {
	target
	pass.Machine
	arch    string
	options mir.Options
	// attributes go on each function that lacks them.
	attributes ir.Attrs
}

func readCommand(args []string) *command {
	c, own := &command{}, flag.NewFlagSet("llc", flag.ContinueOnError)
	c.Flags(own)
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		on := !joined || value == "1" || value == "true"
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch {
		case !strings.HasPrefix(arg, "-"):
		case name == "mtriple":
			c.Triple = value
		case name == "march":
			c.arch = value
		case name == "mcpu":
			c.CPU = value
			c.attributes = c.attributes.With(ir.Attr{Name: "target-cpu", Value: value})
		case name == "mattr":
			c.Features = strings.Trim(c.Features+","+value, ",")
		case name == "fp-contract":
			c.options.FuseFP = value == "fast"
		case name == "denormal-fp-math" || name == "denormal-fp-math-f32":
			c.attributes = c.attributes.With(ir.Attr{Name: name, Value: value + "," + value})
		case name == "amdgpu-i1-in-sgpr":
			c.switches.I1InSGPR = on
		}
		for _, a := range mir.FPMathAttributes {
			if on && name == "enable-"+a.Name {
				c.options.FPMath |= a.Liberty
			}
		}
	}
	return c
}

// parsed is a function of a file; text is nil if the file is IR.
type parsed struct {
	ir   *ir.Function
	text *mirtext.Source
}

func isMIR(text []byte) bool {
	return bytes.HasPrefix(text, []byte("---")) || bytes.HasPrefix(text, []byte("name:")) ||
		bytes.Contains(text, []byte("\nname:")) || bytes.Contains(text, []byte("\n--- |"))
}

func (c *command) read(name string, text []byte) (functions []parsed, err error) {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	var module *ir.Module
	if isMIR(text) {
		file, err := mirtext.Read(name, string(text), c.DataLayout())
		if err != nil {
			return nil, err
		}
		module = file.Module
		for _, source := range file.Functions {
			functions = append(functions, parsed{source.IR, source})
		}
	} else {
		if module, err = (ir.Options{Layout: c.DataLayout()}).Parse(name, text); err != nil {
			return nil, err
		}
		for _, fn := range module.Functions {
			if !fn.IsDeclaration() && fn.Linkage != ir.AvailableExternally {
				functions = append(functions, parsed{ir: fn})
			}
		}
	}
	c.Triple = cmp.Or(c.Triple, module.Triple)
	if c.arch != "" {
		_, rest, _ := strings.Cut(c.Triple, "-")
		c.Triple = c.arch + "-" + rest
	}
	if _, err := c.Select(c.Machine); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return functions, nil
}

// prepare gives a function its machine and its body. It halts if that fails.
func (c *command) prepare(p parsed) *mir.Function {
	fn := p.ir
	for _, a := range c.attributes {
		if !fn.Attrs.Has(a.Name) {
			fn.Attrs = fn.Attrs.With(a)
		}
	}
	fn.Attrs = fn.Attrs.With(ir.Attr{
		Name: "target-features", Value: strings.Trim(fn.Attrs.Value("target-features")+","+c.Features, ","),
	})
	f := &mir.Function{Name: fn.Name, IR: fn, Module: fn.Module, Options: &c.options, FPMath: c.options.FPMath.For(fn)}
	f.FromIR = p.text == nil
	err := c.Prepare(f)
	if err == nil && p.text != nil {
		err = p.text.Parse(f)
	}
	switch {
	case err != nil:
		interp.Halt(interp.Unsupported, "%v", err)
	case p.text != nil && len(f.Blocks) == 0:
		interp.Halt(interp.Unsupported, "the function has no body")
	}
	return f
}
