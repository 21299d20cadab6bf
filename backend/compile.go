package backend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/pass"
)

// compilation is one run of the command.
type compilation struct {
	settings
	ctx    context.Context
	target pass.Target
	stderr io.Writer
	// name is the input's name in messages.
	name   string
	status int
}

// unit is a function to compile; text is nil if it comes from IR.
type unit struct {
	ir   *ir.Function
	text *mirtext.Source
}

func (c *compilation) compile(src []byte) ([]byte, error) {
	plan, err := c.plan()
	if err != nil {
		return nil, err
	}
	module, units, err := c.read(src)
	if err != nil {
		return nil, err
	}
	if err := c.selectMachine(module); err != nil {
		return nil, err
	}
	var out pass.Assembly = &mirOutput{name: c.name, writer: mirtext.NewWriter(module, c.simplify)}
	if plan.assemble {
		if out, err = c.target.NewAssembly(module); err != nil {
			return nil, err
		}
	}
	for _, u := range units {
		f := &mir.Function{Name: u.ir.Name, IR: u.ir, Module: module, FromIR: u.text == nil, Options: &c.options}
		err := c.function(f, u.text, plan, out)
		if gap := (*mir.Unsupported)(nil); errors.As(err, &gap) {
			c.report(err)
		} else if err != nil {
			return nil, err
		}
	}
	return out.Finish(), nil
}

func (c *compilation) read(src []byte) (*ir.Module, []unit, error) {
	if isUTF16(src) {
		return nil, nil, fmt.Errorf("%s:1:1: the file is in UTF-16; save it as UTF-8", c.name)
	}
	if bytes.HasPrefix(src, []byte("BC\xc0\xde")) {
		return nil, nil, unsupported("bitcode input")
	}
	if src = bytes.TrimPrefix(src, []byte("\ufeff")); bytes.IndexByte(src, '\r') >= 0 {
		src = bytes.ReplaceAll(bytes.ReplaceAll(src, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	var units []unit
	if c.language == "mir" {
		file, err := mirtext.Read(c.name, string(src), c.target.DataLayout())
		if err != nil {
			return nil, nil, err
		}
		for _, text := range file.Functions {
			units = append(units, unit{text.IR, text})
		}
		return file.Module, units, nil
	}
	module, err := ir.Options{Layout: c.target.DataLayout()}.Parse(c.name, src)
	if err != nil {
		return nil, nil, err
	}
	for _, fn := range module.Functions {
		if !fn.IsDeclaration() && fn.Linkage != ir.AvailableExternally {
			units = append(units, unit{ir: fn})
		}
	}
	return module, units, nil
}

// isUTF16 looks for a byte-order mark, or for the zero bytes beside the first two letters.
func isUTF16(src []byte) bool {
	return bytes.HasPrefix(src, []byte("\xff\xfe")) || bytes.HasPrefix(src, []byte("\xfe\xff")) ||
		len(src) >= 4 && (src[0] == 0 && src[2] == 0) != (src[1] == 0 && src[3] == 0)
}

// nameHiddenCause adds to an error what cannot be seen on its line.
func nameHiddenCause(err error, src []byte) error {
	if at, ok := errors.AsType[*ir.Error](err); ok {
		lines := bytes.Split(src, []byte("\n"))
		if at.Line >= 1 && at.Line <= len(lines) && bytes.ContainsRune(lines[at.Line-1], '\u00a0') {
			return fmt.Errorf("%w (the line has a non-breaking space)", err)
		}
	}
	return err
}

// selectMachine settles the triple, and hands the command line's choices to the functions that make none.
func (c *compilation) selectMachine(module *ir.Module) error {
	module.Triple = cmp.Or(c.machine.Triple, module.Triple)
	c.machine.Triple = module.Triple
	if c.arch != "" {
		_, rest, _ := strings.Cut(module.Triple, "-")
		c.machine.Triple = c.arch + "-" + rest
	}
	warnings, err := c.target.Select(c.machine)
	for _, warning := range warnings {
		fmt.Fprintln(c.stderr, warning)
	}
	if c.machine.CPU != "" {
		c.attributes = c.attributes.With(ir.Attr{Name: "target-cpu", Value: c.machine.CPU})
	}
	for _, fn := range module.Functions {
		for _, a := range c.attributes {
			if !fn.Attrs.Has(a.Name) {
				fn.Attrs = fn.Attrs.With(a)
			}
		}
		if c.machine.Features != "" {
			features := strings.TrimPrefix(fn.Attrs.Value("target-features")+","+c.machine.Features, ",")
			fn.Attrs = fn.Attrs.With(ir.Attr{Name: "target-features", Value: features})
		}
	}
	return err
}

// mirOutput collects functions as MIR. The module is printed last, as passes may change it, and put first.
type mirOutput struct {
	name   string
	writer *mirtext.Writer
	// Each function is printed into scratch and kept at its exact size: one growing buffer would be copied many times.
	scratch   []byte
	functions [][]byte
}

func (o *mirOutput) Add(f *mir.Function) error {
	o.scratch = o.writer.AppendFunction(o.scratch[:0], f)
	o.functions = append(o.functions, bytes.Clone(o.scratch))
	return nil
}

func (o *mirOutput) Finish() []byte {
	return bytes.Join(slices.Insert(o.functions, 0, o.writer.AppendModule(o.scratch[:0], o.name)), nil)
}
