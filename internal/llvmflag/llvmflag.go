// Package llvmflag reads a command line as LLVM's tools do: one dash or two, the value joined by "=" or in the next
// word, and other words anywhere among the flags.
package llvmflag

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
)

// A word is an argument that begins with a dash.
type word struct {
	name, value string
	joined      bool
}

func split(arg string) (w word, isFlag bool) {
	if arg == "-" || !strings.HasPrefix(arg, "-") {
		return w, false
	}
	w.name, w.value, w.joined = strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	if len(w.name) == 2 && w.name[0] == 'O' {
		w = word{name: "O", value: w.name[1:], joined: true}
	}
	return w, true
}

// Values gives what args give to a flag that takes a value, in order.
func Values(args []string, name string) (values []string) {
	for i, arg := range args {
		w, isFlag := split(arg)
		if !isFlag || w.name != name {
			continue
		}
		if !w.joined && i+1 < len(args) {
			w.value = args[i+1]
		}
		values = append(values, w.value)
	}
	return values
}

// Last gives the value of a flag that counts, or "".
func Last(args []string, name string) string {
	values := Values(args, name)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// On reports whether args leave a boolean flag set.
func On(args []string, name string) (on bool) {
	for _, arg := range args {
		if w, isFlag := split(arg); isFlag && w.name == name {
			value, _ := strconv.ParseBool(w.value)
			on = value || !w.joined
		}
	}
	return on
}

// Parse sets the flags, and gives the other words. For a flag that is not declared it asks unknown, and goes on if that
// gives no error.
func (s *Set) Parse(unknown func(name string) error) (others []string, _ error) {
	args := s.args
	for i := 0; i < len(args); i++ {
		w, isFlag := split(args[i])
		if !isFlag {
			others = append(others, args[i])
			continue
		}
		f := s.declared.Lookup(w.name)
		switch {
		case f == nil:
			if err := unknown(w.name); err != nil {
				return nil, err
			}
			continue
		case w.joined:
		case isBool(f):
			w.value = "true"
		case i+1 == len(args):
			return nil, fmt.Errorf("the flag -%s needs a value", w.name)
		default:
			i++
			w.value = args[i]
		}
		if err := f.Value.Set(w.value); err != nil {
			return nil, fmt.Errorf("invalid value '%s' for the flag -%s: %w", w.value, w.name, err)
		}
	}
	return others, nil
}

func isBool(f *flag.Flag) bool {
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}

// DefaultOutput is the file that llc writes for an input when there is no -o; "-" stands for the standard streams.
func DefaultOutput(input string) string {
	if input == "-" {
		return input
	}
	return strings.TrimSuffix(strings.TrimSuffix(input, ".ll"), ".mir") + ".s"
}
