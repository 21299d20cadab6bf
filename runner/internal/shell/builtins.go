package shell

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

type builtinFunc func(context.Context, *State, *Call) (int, *Error)

type builtin struct {
	run      builtinFunc
	internal bool // lit runs it without a process, so env and not --crash cannot wrap it
}

var builtins = map[string]builtin{
	":":      {func(context.Context, *State, *Call) (int, *Error) { return 0, nil }, true},
	"@echo":  {echoBuiltin, true},
	"cat":    {cat, false},
	"cd":     {setter("cd", 1, (*State).cd), true},
	"diff":   {diff, false},
	"echo":   {echoBuiltin, true},
	"env":    {printEnv, false},
	"export": {setter("export", 1, (*State).export), true},
	"mkdir":  {mkdir, true},
	"popd":   {setter("popd", 0, (*State).popd), true},
	"pushd":  {setter("pushd", 1, (*State).pushd), true},
	"rm":     {rm, true},
	"ulimit": {setter("ulimit", 2, (*State).ulimit), true},
	"umask":  {setter("umask", 1, (*State).umask), true},
}

// ChangesState reports whether the named builtin affects the commands after it.
func ChangesState(name string) bool {
	return slices.Contains([]string{"cd", "export", "popd", "pushd", "ulimit", "umask"}, name)
}

// setter makes a builtin of a method that changes the shell and takes a fixed number of arguments.
func setter(name string, count int, set func(*State, []string) error) builtinFunc {
	return func(_ context.Context, s *State, call *Call) (int, *Error) {
		if len(call.Args) != count {
			return 0, errorf(Rejected, "'%s' takes %s", name,
				[...]string{"no arguments", "one argument", "two arguments"}[count])
		}
		if err := set(s, call.Args); err != nil {
			return 0, errorf(Rejected, "%s: %v", name, err)
		}
		return 0, nil
	}
}

// cd always succeeds, as in lit; if there is no such folder, the next program fails to start.
func (s *State) cd(args []string) error {
	s.Dir, s.moved = resolve(s.Dir, args[0]), true
	return nil
}

func (s *State) pushd(args []string) error {
	s.dirStack = append(s.dirStack, s.Dir)
	return s.cd(args)
}

func (s *State) popd([]string) error {
	n := len(s.dirStack)
	if n == 0 {
		return fmt.Errorf("no pushd came before it")
	}
	s.Dir, s.dirStack = s.dirStack[n-1], s.dirStack[:n-1]
	return nil
}

func (s *State) export(args []string) error {
	s.Env, _ = applyEnv(s.Env, args)
	return nil
}

func (s *State) umask(args []string) error {
	mask, err := strconv.ParseUint(args[0], 8, 12)
	if err != nil {
		return fmt.Errorf("%q is not an octal mask", args[0])
	}
	return s.limit(fmt.Sprintf("umask %o", mask))
}

func (s *State) ulimit(args []string) error {
	flag, value := args[0], args[1]
	if !slices.Contains([]string{"-v", "-n", "-s", "-f"}, flag) {
		return fmt.Errorf("%s is not one of -v, -n, -s and -f", flag)
	}
	if value != "unlimited" {
		n, err := strconv.ParseUint(value, 10, 63)
		if err != nil {
			return fmt.Errorf("%q is not a number", value)
		}
		if flag == "-f" { // lit counts bytes, and sh blocks
			value = strconv.FormatUint((n+511)/512, 10)
		}
	}
	return s.limit("ulimit -S " + flag + " " + value)
}

func (s *State) limit(command string) error {
	if runtime.GOOS == "windows" {
		return fmt.Errorf("not supported on Windows")
	}
	s.limits = append(s.limits, command)
	return nil
}

func printEnv(_ context.Context, _ *State, call *Call) (int, *Error) {
	for _, entry := range slices.Sorted(slices.Values(call.Env)) {
		fmt.Fprintln(call.Stdout, entry)
	}
	return 0, nil
}

// options splits args into options and operands, in any order. In short, a letter before ':' takes a value.
func options(args []string, short string, long ...string) (set map[string]string, operands []string, err error) {
	set = map[string]string{}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return set, append(operands, args[i+1:]...), nil
		case slices.Contains(long, arg):
			set[arg] = ""
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		default:
			for letters := arg[1:]; letters != ""; {
				letter := letters[:1]
				letters = letters[1:]
				if letter == ":" || !strings.Contains(short, letter) {
					return nil, nil, fmt.Errorf("the builtin has no option %s", arg)
				}
				set["-"+letter] = ""
				if strings.Contains(short, letter+":") {
					if letters == "" {
						i++
						if i == len(args) {
							return nil, nil, fmt.Errorf("-%s needs a value", letter)
						}
						letters = args[i]
					}
					set["-"+letter], letters = letters, ""
				}
			}
		}
	}
	return set, operands, nil
}

func hasAny(set map[string]string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, ok := set[name]; return ok })
}

// complain prints a builtin's error and returns the status for it.
func complain(call *Call, name string, err error) (int, *Error) {
	call.host.Failed(err)
	fmt.Fprintf(call.Stderr, "%s: %v\n", name, err)
	return 1, nil
}
