package filecheck

import (
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/litrun/litrun/checks"
)

// A Command is a parsed FileCheck command line.
type Command struct {
	CheckFile  string
	InputFile  string // "-" for stdin
	Options    checks.Options
	AllowEmpty bool

	text        string // to print instead of running, for --help and the like
	diff        bool
	color       *bool
	verbose     bool
	veryVerbose bool
	dump        dumpMode
	filter      checks.Dump
	context     int // -1 if not given
}

// A dumpMode is a value of --dump-input. Of several, the highest counts.
type dumpMode int

const (
	dumpDefault dumpMode = iota
	dumpNever
	dumpFail
	dumpAlways
	dumpHelp
)

// Prefixes returns the check prefixes in force.
func (c *Command) Prefixes() []string {
	if len(c.Options.Prefixes) == 0 {
		return []string{"CHECK"}
	}
	return c.Options.Prefixes
}

// validate returns what is wrong with a command line that has parsed, or nothing.
func (c *Command) validate() string {
	if c.CheckFile == "" {
		return "<check-file> not specified"
	}
	var faults []string
	for _, def := range c.Options.Defines {
		switch strings.IndexByte(def, '=') {
		case -1:
			faults = append(faults, "Missing equal sign in command-line definition '-D"+def+"'")
		case 0:
			faults = append(faults, "Missing variable name in command-line definition '-D"+def+"'")
		}
	}
	return strings.Join(faults, "\n")
}

func (c *Command) reportOptions(color bool) checks.ReportOptions {
	const defaultContext = 5
	opts := checks.ReportOptions{Color: color, Dump: c.filter, DumpOnPass: c.dump == dumpAlways, DumpContext: c.context}
	switch {
	case c.dump == dumpNever:
		opts.Dump = checks.NoDump
	case c.filter != checks.NoDump:
	case c.dump == dumpAlways:
		opts.Dump = checks.DumpAll
	default:
		opts.Dump = checks.DumpErrors
	}
	if c.context < 0 {
		opts.DumpContext = defaultContext
	}
	if c.veryVerbose {
		opts.Verbose = 2
	} else if c.verbose {
		opts.Verbose = 1
	}
	return opts
}

func (c *Command) colors(env []string, stderr io.Writer) bool {
	if c.color != nil {
		return *c.color
	}
	f, ok := stderr.(*os.File)
	return ok && getenv(env, "NO_COLOR") == "" && getenv(env, "TERM") != "dumb" && term.IsTerminal(int(f.Fd()))
}

func getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if rest, ok := strings.CutPrefix(entry, name); ok && (rest == "" || rest[0] == '=') {
			return strings.TrimPrefix(rest, "=")
		}
	}
	return ""
}
