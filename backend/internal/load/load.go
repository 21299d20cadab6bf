// Package load reads what an llc command compiles: the flags that bear on a program's meaning, and the program. The
// compiler and the judge both start here, so that they cannot disagree about either.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/bitcode"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/pass"
	"github.com/litrun/litrun/internal/llvmflag"
	"github.com/litrun/litrun/internal/textfile"
)

// Loader reads modules for a target.
type Loader struct {
	Target  pass.Target
	Options mir.Options

	machine pass.Machine
	arch    string
	// attributes go on each function that lacks them.
	attributes ir.Attrs
}

// Flags adds the flags that choose the machine and its arithmetic, and the target's own.
func (l *Loader) Flags(fs *llvmflag.Set) {
	fs.StringVar(&l.machine.Triple, "mtriple", "", "target `triple`")
	fs.StringVar(&l.arch, "march", "", "target `architecture`")
	fs.StringVar(&l.machine.CPU, "mcpu", "", "`processor`")
	fs.Func("mattr", "`features` to turn on (+a) or off (-b)", func(v string) error {
		l.machine.Features = strings.Trim(l.machine.Features+","+v, ",")
		return nil
	})
	fs.IntVar(&l.Options.OptLevel, "O", 2, "optimisation `level`, -O0 to -O3")
	fs.Func("fp-contract", "`fast`, on or off: whether to fuse without a contract flag", func(v string) error {
		l.Options.FuseFP = v == "fast"
		return oneOf(v, "fast", "on", "off")
	})
	for _, a := range mir.FPMathAttributes {
		if !fs.Wants("enable-" + a.Name) {
			continue
		}
		fs.BoolFunc("enable-"+a.Name, "as the function attribute", func(v string) error {
			on, err := strconv.ParseBool(v)
			l.Options.FPMath &^= a.Liberty
			if on {
				l.Options.FPMath |= a.Liberty
			}
			return err
		})
	}
	for _, name := range [...]string{"denormal-fp-math", "denormal-fp-math-f32"} {
		fs.Func(name, "`mode` for functions without the attribute", func(v string) error {
			l.attributes = l.attributes.With(ir.Attr{Name: name, Value: v + "," + v})
			return oneOf(v, "ieee", "preserve-sign", "positive-zero", "dynamic")
		})
	}
	l.Target.Flags(fs)
}

func oneOf(value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("expected one of %s", strings.Join(choices, ", "))
}

// Unit is a function with a body; Text is nil if it comes from IR.
type Unit struct {
	IR   *ir.Function
	Text *mirtext.Source
}

// Text gives the contents of a file with plain line ends. Bitcode stays as it is.
func Text(data string) string {
	if bitcode.Is(data) {
		return data
	}
	text := textfile.Decode(data)
	if !strings.Contains(text, "\r") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// IR reads a module of LLVM IR from what Text gave.
func (l *Loader) IR(name, text string) (*ir.Module, []Unit, error) {
	if bitcode.Is(text) {
		var err error
		text, err = bitcode.Text(text)
		if gap, ok := errors.AsType[bitcode.Unsupported](err); ok {
			return nil, nil, &mir.Unsupported{What: string(gap)}
		} else if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	module, err := ir.Options{Layout: l.Target.DataLayout()}.ParseText(name, text)
	if err != nil {
		return nil, nil, err
	}
	units := make([]Unit, 0, len(module.Functions))
	for _, fn := range module.Functions {
		if !fn.IsDeclaration() && fn.Linkage != ir.AvailableExternally {
			units = append(units, Unit{IR: fn})
		}
	}
	return module, units, nil
}

// MIR reads a file of MIR from what Text gave.
func (l *Loader) MIR(name, text string) (*ir.Module, []Unit, error) {
	file, err := mirtext.Read(name, text, l.Target.DataLayout())
	if err != nil {
		return nil, nil, err
	}
	units := make([]Unit, 0, len(file.Functions))
	for _, source := range file.Functions {
		units = append(units, Unit{source.IR, source})
	}
	return file.Module, units, nil
}

// Select settles the triple, and hands the command line's choices to the functions that make none.
func (l *Loader) Select(module *ir.Module) (warnings []string, err error) {
	module.Triple = cmp.Or(l.machine.Triple, module.Triple)
	l.machine.Triple = module.Triple
	if l.arch != "" {
		_, rest, _ := strings.Cut(module.Triple, "-")
		l.machine.Triple = l.arch + "-" + rest
	}
	if l.machine.CPU != "" {
		l.attributes = l.attributes.With(ir.Attr{Name: "target-cpu", Value: l.machine.CPU})
	}
	// Neighbours mostly have the same attributes.
	var stated, completed ir.Attrs
	for i, fn := range module.Functions {
		if i == 0 || !fn.Attrs.Shares(stated) {
			stated, completed = fn.Attrs, l.complete(fn.Attrs)
		}
		fn.Attrs = completed
	}
	return l.Target.Select(l.machine)
}

func (l *Loader) complete(attrs ir.Attrs) ir.Attrs {
	for _, a := range l.attributes {
		if !attrs.Has(a.Name) {
			attrs = attrs.With(a)
		}
	}
	if l.machine.Features != "" {
		features := strings.TrimPrefix(attrs.Value("target-features")+","+l.machine.Features, ",")
		attrs = attrs.With(ir.Attr{Name: "target-features", Value: features})
	}
	return slices.Clip(attrs)
}

// Function gives the machine function of a unit, as yet without a body.
func (l *Loader) Function(u Unit) *mir.Function {
	return &mir.Function{
		Name: u.IR.Name, IR: u.IR, Module: u.IR.Module, FromIR: u.Text == nil,
		Options: &l.Options, FPMath: l.Options.FPMath.For(u.IR),
		Alignment: 1, Props: mir.IsSSA | mir.TracksRegLiveness,
		Frame: mir.Frame{FrameFacts: mir.FrameFacts{MaxAlignment: 1, MaxCallFrameSize: mir.UnknownCallFrameSize}},
	}
}

// Fill gives the function of a unit its machine and, if it comes from MIR, its body.
func (l *Loader) Fill(f *mir.Function, u Unit) error {
	if err := l.Target.Prepare(f); err != nil || u.Text == nil {
		return err
	}
	return u.Text.Parse(f)
}
