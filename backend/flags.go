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

	"github.com/litrun/litrun/internal/llvmflag"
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

	runPasses                                      []string
	startBefore, startAfter, stopBefore, stopAfter string

	printBefore, printAfter dumps

	globalISel, verify, simplify bool
	trustIR                      bool
	abort                        abortMode
	remarks                      *regexp.Regexp
}

func (c *compilation) flags(args []string) *llvmflag.Set {
	s, fs := &c.settings, llvmflag.NewSet(args)
	s.abort = abortOnFailure
	c.Flags(fs)

	fs.StringVar(&s.output, "o", "", "output `file`; - is standard output")
	fs.StringVar(&s.language, "x", "", "input `language`, ir or mir; by default the file's suffix decides")
	fs.StringVar(&s.fileType, "filetype", "asm", "asm, or null for no output")

	fs.Func("run-pass", "run just these `passes` on MIR", func(v string) error {
		s.runPasses = append(s.runPasses, strings.Split(v, ",")...)
		return nil
	})
	fs.Func("passes", "as -run-pass, by the `names` of the new pass manager", func(v string) error {
		for name := range strings.SplitSeq(v, ",") {
			if strings.HasPrefix(name, "require<") {
				name = "none"
			}
			s.runPasses = append(s.runPasses, cmp.Or(newPassNames[name], name))
		}
		return nil
	})
	fs.StringVar(&s.startBefore, "start-before", "", "resume compiling MIR before a `pass`")
	fs.StringVar(&s.startAfter, "start-after", "", "resume compiling MIR after a `pass`")
	fs.StringVar(&s.stopBefore, "stop-before", "", "print MIR as it is before a `pass`")
	fs.StringVar(&s.stopAfter, "stop-after", "", "print MIR as it is after a `pass`")
	fs.BoolVar(&s.printBefore.all, "print-before-all", false, "print each function to standard error before each pass")
	fs.BoolVar(&s.printAfter.all, "print-after-all", false, "print each function to standard error after each pass")
	fs.Func("print-before", "likewise, before these `passes`", s.printBefore.add)
	fs.Func("print-after", "likewise, after these `passes`", s.printAfter.add)
	fs.BoolVar(&s.verify, "verify-machineinstrs", false, "verify each function after each pass")
	for _, name := range [...]string{"verify-each", "verify-coalescing", "verify-misched", "verify-regalloc"} {
		fs.BoolFunc(name, "as -verify-machineinstrs", func(v string) error {
			on, err := strconv.ParseBool(v)
			s.verify = s.verify || on
			return err
		})
	}
	fs.Bool("early-live-intervals", false, "accepted; liveness is computed where it is needed")
	fs.Bool("fast-isel", false, "accepted; -global-isel goes before it")
	fs.BoolVar(&s.trustIR, "disable-verify", false, "do not verify the IR")
	fs.BoolVar(&s.simplify, "simplify-mir", false, "leave defaults out of MIR")

	fs.BoolVar(&s.globalISel, "global-isel", false, "use GlobalISel, the only selector here; needed to compile IR")
	fs.IntVar((*int)(&s.abort), "global-isel-abort", int(s.abort),
		"on a function that cannot be compiled: 1 stop; 0 or 2 mark it failedISel")
	fs.Func("pass-remarks-missed", "explain the failures of the passes that match a `regex`",
		func(v string) (err error) {
			s.remarks, err = regexp.Compile(v)
			return err
		})
	fs.BoolVar(&c.Options.SkipLegalityCheck, "disable-gisel-legality-check", false,
		"accept illegal instructions after the legalizer")
	fs.BoolVar(&c.Options.InsertIsArtifact, "allow-ginsert-as-artifact", true,
		"let the artifact combiner take G_INSERT")
	fs.BoolVar(&c.Options.GreedyBanks, "regbankselect-greedy", false, "choose the cheapest register bank mapping")
	fs.BoolFunc("regbankselect-fast", "choose the default register bank mapping", func(string) error {
		c.Options.GreedyBanks = false
		return nil
	})
	return fs
}

// newPassNames are the passes that the new pass manager spells differently.
var newPassNames = map[string]string{
	"two-address-instruction": "twoaddressinstruction", "process-imp-defs": "processimpdefs",
	"prolog-epilog": "prologepilog", "post-ra-pseudos": "postrapseudos", "verify": verifierPass,
}

// dumps says around which passes each function is printed.
type dumps struct {
	all    bool
	passes []string
}

func (d *dumps) add(passes string) error {
	d.passes = append(d.passes, strings.Split(passes, ",")...)
	return nil
}

func (d *dumps) has(name string) bool { return d.all || slices.Contains(d.passes, name) }

func (d *dumps) wanted() bool { return d.all || len(d.passes) > 0 }

func (c *compilation) parseArgs(fs *llvmflag.Set) error {
	files, err := fs.Parse(func(name string) error {
		if llvmflag.IsHelp(name) {
			return flag.ErrHelp
		}
		return unsupported("the flag -%s", name)
	})
	switch {
	case err != nil:
		return err
	case len(files) > 1:
		return fmt.Errorf("too many input files: '%s' and '%s'", files[0], files[1])
	case c.Options.OptLevel < 0 || c.Options.OptLevel > 3:
		return errors.New("invalid optimization level")
	case len(files) == 1:
		c.input = files[0]
	}
	for _, name := range slices.Concat(c.printBefore.passes, c.printAfter.passes) {
		if _, err := findPass(c.Target.Passes(), name); err != nil {
			return err
		}
	}
	return c.settings.check()
}

func (s *settings) check() error {
	s.input = cmp.Or(s.input, "-")
	if s.language == "" && strings.HasSuffix(s.input, ".mir") {
		s.language = "mir"
	}
	switch {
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
