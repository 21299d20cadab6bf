package backend

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
)

// abortMode is -global-isel-abort.
type abortMode int

const (
	abortNever abortMode = iota
	abortOnFailure
	abortWithWarning
)

// settings is the command line.
type settings struct {
	input, output, language, fileType string
	machine                           pass.Machine
	arch                              string
	options                           mir.Options
	// attributes go on each function that lacks them.
	attributes ir.Attrs

	runPasses                                      []string
	startBefore, startAfter, stopBefore, stopAfter string

	globalISel, verify, simplify, printAfterAll bool
	abort                                       abortMode
	remarks                                     *regexp.Regexp
}

func (c *compilation) flags() *flag.FlagSet {
	s, fs := &c.settings, flag.NewFlagSet("llc", flag.ContinueOnError)
	s.abort, s.options = abortOnFailure, mir.Options{OptLevel: 2, InsertIsArtifact: true}

	fs.StringVar(&s.output, "o", "", "output `file`; - is standard output")
	fs.StringVar(&s.language, "x", "", "input `language`, ir or mir; by default the file's suffix decides")
	fs.StringVar(&s.fileType, "filetype", "asm", "asm, or null for no output")
	fs.StringVar(&s.machine.Triple, "mtriple", "", "target `triple`")
	fs.StringVar(&s.arch, "march", "", "target `architecture`")
	fs.StringVar(&s.machine.CPU, "mcpu", "", "`processor`")
	fs.Func("mattr", "`features` to turn on (+a) or off (-b)", func(v string) error {
		s.machine.Features = strings.Trim(s.machine.Features+","+v, ",")
		return nil
	})
	fs.IntVar(&s.options.OptLevel, "O", s.options.OptLevel, "optimisation `level`, -O0 to -O3")

	fs.Func("run-pass", "run just these `passes` on MIR", func(v string) error {
		s.runPasses = append(s.runPasses, strings.Split(v, ",")...)
		return nil
	})
	fs.StringVar(&s.startBefore, "start-before", "", "resume compiling MIR before a `pass`")
	fs.StringVar(&s.startAfter, "start-after", "", "resume compiling MIR after a `pass`")
	fs.StringVar(&s.stopBefore, "stop-before", "", "print MIR as it is before a `pass`")
	fs.StringVar(&s.stopAfter, "stop-after", "", "print MIR as it is after a `pass`")
	fs.BoolVar(&s.printAfterAll, "print-after-all", false, "print each function to standard error after each pass")
	fs.BoolVar(&s.verify, "verify-machineinstrs", false, "verify each function after each pass")
	fs.BoolVar(&s.simplify, "simplify-mir", false, "leave defaults out of MIR")

	fs.BoolVar(&s.globalISel, "global-isel", false, "use GlobalISel, the only selector here; needed to compile IR")
	fs.IntVar((*int)(&s.abort), "global-isel-abort", int(s.abort),
		"on a function that cannot be compiled: 1 stop; 0 or 2 mark it failedISel")
	fs.Func("pass-remarks-missed", "explain the failures of the passes that match a `regex`",
		func(v string) (err error) {
			s.remarks, err = regexp.Compile(v)
			return err
		})
	fs.BoolVar(&s.options.SkipLegalityCheck, "disable-gisel-legality-check", false,
		"accept illegal instructions after the legalizer")
	fs.BoolVar(&s.options.InsertIsArtifact, "allow-ginsert-as-artifact", true,
		"let the artifact combiner take G_INSERT")
	fs.BoolVar(&s.options.GreedyBanks, "regbankselect-greedy", false, "choose the cheapest register bank mapping")
	fs.BoolFunc("regbankselect-fast", "choose the default register bank mapping", func(string) error {
		s.options.GreedyBanks = false
		return nil
	})
	s.floatFlags(fs)
	c.target.Flags(fs)
	return fs
}

func (s *settings) floatFlags(fs *flag.FlagSet) {
	fs.Func("fp-contract", "`fast`, on or off: whether to fuse without a contract flag", func(v string) error {
		s.options.FuseFP = v == "fast"
		return oneOf(v, "fast", "on", "off")
	})
	for _, a := range mir.FPMathAttributes {
		fs.BoolFunc("enable-"+a.Name, "as the function attribute", func(v string) error {
			on, err := strconv.ParseBool(v)
			s.options.FPMath &^= a.Liberty
			if on {
				s.options.FPMath |= a.Liberty
			}
			return err
		})
	}
	for _, name := range [...]string{"denormal-fp-math", "denormal-fp-math-f32"} {
		fs.Func(name, "`mode` for functions without the attribute", func(v string) error {
			s.attributes = s.attributes.With(ir.Attr{Name: name, Value: v + "," + v})
			return oneOf(v, "ieee", "preserve-sign", "positive-zero", "dynamic")
		})
	}
}

func oneOf(value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("expected one of %s", strings.Join(choices, ", "))
}

// parseArgs differs from FlagSet.Parse as llc does: the file may stand anywhere, and -O joins its value.
func (s *settings) parseArgs(fs *flag.FlagSet, args []string) error {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			if s.input != "" {
				return fmt.Errorf("too many input files: '%s' and '%s'", s.input, arg)
			}
			s.input = arg
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
		if len(name) == 2 && name[0] == 'O' {
			name, value, hasValue = "O", name[1:], true
		}
		f := fs.Lookup(name)
		if name == "help" || name == "h" {
			return flag.ErrHelp
		} else if f == nil {
			return unsupported("the flag -%s", name)
		}
		if b, ok := f.Value.(interface{ IsBoolFlag() bool }); !hasValue && ok && b.IsBoolFlag() {
			value = "true"
		} else if !hasValue {
			i++
			if i == len(args) {
				return fmt.Errorf("the flag -%s needs a value", name)
			}
			value = args[i]
		}
		if err := f.Value.Set(value); err != nil {
			return fmt.Errorf("invalid value '%s' for the flag -%s: %w", value, name, err)
		}
	}
	return s.check()
}

func (s *settings) check() error {
	s.input = cmp.Or(s.input, "-")
	if s.language == "" && strings.HasSuffix(s.input, ".mir") {
		s.language = "mir"
	}
	switch {
	case s.options.OptLevel < 0 || s.options.OptLevel > 3:
		return errors.New("invalid optimization level")
	case s.abort < abortNever || s.abort > abortWithWarning:
		return errors.New("-global-isel-abort takes 0, 1 or 2")
	case s.language != "" && s.language != "ir" && s.language != "mir":
		return errors.New("input language must be '', 'ir' or 'mir'")
	case s.fileType != "asm" && s.fileType != "null":
		return unsupported("-filetype=%s", s.fileType)
	case len(s.runPasses) > 0 && s.language != "mir":
		return errors.New("run-pass is for .mir file only")
	case len(s.runPasses) > 0 && s.startBefore+s.startAfter+s.stopBefore+s.stopAfter != "":
		return errors.New("run-pass cannot be used with the start and stop flags")
	}
	return nil
}
