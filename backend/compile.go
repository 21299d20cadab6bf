package backend

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unsafe"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/verify"
	"github.com/litrun/litrun/backend/internal/load"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/pass"
)

// compilation is one run of the command.
type compilation struct {
	settings
	load.Loader
	ctx    context.Context
	stderr io.Writer
	// name is the input's name in messages.
	name   string
	status int
	// selects says that the passes reach instruction selection, where llc would try its other selector.
	selects  bool
	workshop *mir.Workshop
}

// workshops holds the memory of earlier compilations.
var workshops = sync.Pool{New: func() any { return new(mir.Workshop) }}

// maxInput bounds the memory for a module, which takes about ten times its text.
const maxInput = 64 << 20

func (c *compilation) compile(src []byte) ([]byte, error) {
	if len(src) > maxInput {
		return nil, unsupported("an input of more than %d MiB", maxInput>>20)
	}
	plan, err := c.plan()
	if err != nil {
		return nil, err
	}
	c.selects = slices.ContainsFunc(plan.passes, func(p pass.Pass) bool { return p.Sets&mir.Selected != 0 })
	read := c.IR
	if c.language == "mir" {
		read = c.MIR
	}
	// Nothing else holds the bytes, and most of a test is checks, which are not worth a copy.
	module, units, err := read(c.name, load.Text(unsafe.String(unsafe.SliceData(src), len(src))))
	if err != nil {
		return nil, err
	}
	defer module.Release()
	warnings, err := c.Select(module)
	for _, warning := range warnings {
		fmt.Fprintln(c.stderr, warning)
	}
	if err != nil {
		return nil, err
	}
	if err := c.verifyIR(module); err != nil {
		return nil, err
	}
	if c.language != "mir" {
		units = units[:0]
		for _, f := range c.Target.Arrange(module) {
			units = append(units, load.Unit{IR: f})
		}
	}
	var out pass.Assembly
	if !plan.assemble {
		out = mirtext.NewWriter(module, c.name, c.simplify)
	} else if out, err = c.Target.NewAssembly(module); err != nil {
		return nil, err
	}
	c.workshop = workshops.Get().(*mir.Workshop)
	defer workshops.Put(c.workshop)
	if err := c.functions(units, plan, out); err != nil {
		return nil, err
	}
	return out.Finish(), nil
}

func (c *compilation) verifyIR(module *ir.Module) error {
	if c.trustIR {
		return nil
	}
	problems := verify.Options{ImmediateArgs: c.Target.ImmediateArgs}.Module(module)
	for _, p := range problems {
		fmt.Fprintln(c.stderr, &ir.Error{File: c.name, Line: max(p.Line, 1), Column: 1, Message: p.Message})
	}
	if len(problems) > 0 {
		return fmt.Errorf("'%s': input module cannot be verified", c.name)
	}
	return nil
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
