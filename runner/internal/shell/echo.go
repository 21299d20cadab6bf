package shell

import (
	"context"
	"strconv"
	"strings"

	"github.com/litrun/litrun/internal/plainfile"
)

// Under lit a lone echo is built in, and one in a pipeline is the system's. They read options and escapes differently.

func echoBuiltin(_ context.Context, _ *State, call *Call) (int, *Error) {
	return echo(call, func(arg string) bool { return arg == "-n" || arg == "-e" }, unescapePython)
}

func echoProgram(_ context.Context, _ *State, call *Call) (int, *Error) {
	return echo(call, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "neE") == ""
	}, unescapeGNU)
}

// An unescaper decodes the escape that s, the text after a backslash, starts with. A negative n ends all output.
type unescaper func(s string) (text string, n int)

func echo(call *Call, isOption func(string) bool, unescape unescaper) (int, *Error) {
	args := call.Args
	ending := "\n"
	escapes := false
	for ; len(args) > 0 && isOption(args[0]); args = args[1:] {
		for _, letter := range args[0][1:] {
			if letter == 'n' {
				ending = ""
			} else {
				escapes = letter == 'e'
			}
		}
	}
	rest, done := strings.Join(args, " "), ""
	for escapes {
		before, after, _ := strings.Cut(rest, `\`)
		if after == "" {
			break
		}
		text, n := unescape(after)
		done += before + text
		if n < 0 {
			rest, ending = "", ""
			break
		}
		rest = after[n:]
	}
	if err := plainfile.Give(call.Stdout, []byte(done+rest+ending)); err != nil {
		return complain(call, "echo", err)
	}
	return 0, nil
}

func unescapeLetter(s string) (string, int) {
	if i := strings.IndexByte(`\abfnrtv`, s[0]); i >= 0 {
		return "\\\a\b\f\n\r\t\v"[i : i+1], 1
	}
	return `\`, 0
}

// leadingNumber reads up to limit digits of the base, and says how many there were.
func leadingNumber(s string, base, limit int) (value uint64, n int) {
	for n = min(limit, len(s)); n > 0; n-- {
		if value, err := strconv.ParseUint(s[:n], base, 32); err == nil {
			return value, n
		}
	}
	return 0, 0
}

func unescapePython(s string) (string, int) {
	if s[0] == '"' || s[0] == '\'' {
		return s[:1], 1
	}
	if value, n := leadingNumber(s, 8, 3); n > 0 {
		return string(rune(value)), n
	}
	if i := strings.IndexByte("xuU", s[0]); i >= 0 {
		if value, n := leadingNumber(s[1:], 16, 2<<i); n == 2<<i {
			return string(rune(value)), n + 1
		}
	}
	return unescapeLetter(s)
}

func unescapeGNU(s string) (string, int) {
	skip := 0
	base := 8
	limit := 3
	switch s[0] {
	case 'c':
		return "", -1
	case 'e':
		return "\x1b", 1
	case 'x':
		skip = 1
		base = 16
		limit = 2
	case '0':
		skip = 1
	}
	if value, n := leadingNumber(s[skip:], base, limit); n > 0 || s[0] == '0' {
		return string([]byte{byte(value)}), skip + n
	}
	return unescapeLetter(s)
}
