package llvmflag

import (
	"flag"
	"io"
	"slices"
)

// A Set declares flags for one command line. A tool has a hundred and a command names a few, so of the others it only
// sets the defaults. Its methods are those of [flag.FlagSet].
type Set struct {
	args, named []string
	// all is set if the command asks for help.
	all      bool
	declared flag.FlagSet
}

// NewSet prepares to read args.
func NewSet(args []string) *Set {
	s := &Set{args: args, named: make([]string, 0, len(args))}
	for _, arg := range args {
		if w, isFlag := split(arg); isFlag {
			s.named = append(s.named, w.name)
			s.all = s.all || IsHelp(w.name)
		}
	}
	return s
}

// IsHelp reports whether a flag asks for the list of all.
func IsHelp(name string) bool { return name == "help" || name == "h" }

// Wants reports whether declaring a flag does more than set its default.
func (s *Set) Wants(name string) bool { return s.all || slices.Contains(s.named, name) }

// PrintDefaults lists the flags, if the command asks for help.
func (s *Set) PrintDefaults(w io.Writer) {
	s.declared.SetOutput(w)
	s.declared.PrintDefaults()
}

// BoolVar declares a flag that is on or off.
func (s *Set) BoolVar(p *bool, name string, value bool, usage string) {
	*p = value
	if s.Wants(name) {
		s.declared.BoolVar(p, name, value, usage)
	}
}

// Bool declares such a flag without an effect.
func (s *Set) Bool(name string, value bool, usage string) {
	if s.Wants(name) {
		s.declared.Bool(name, value, usage)
	}
}

// IntVar declares a flag that takes a number.
func (s *Set) IntVar(p *int, name string, value int, usage string) {
	*p = value
	if s.Wants(name) {
		s.declared.IntVar(p, name, value, usage)
	}
}

// StringVar declares a flag that takes a text.
func (s *Set) StringVar(p *string, name, value, usage string) {
	*p = value
	if s.Wants(name) {
		s.declared.StringVar(p, name, value, usage)
	}
}

// Func declares a flag whose value goes to a function.
func (s *Set) Func(name, usage string, set func(string) error) {
	if s.Wants(name) {
		s.declared.Func(name, usage, set)
	}
}

// BoolFunc is Func for a flag that needs no value.
func (s *Set) BoolFunc(name, usage string, set func(string) error) {
	if s.Wants(name) {
		s.declared.BoolFunc(name, usage, set)
	}
}
