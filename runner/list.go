package runner

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
)

// ListOptions are the settings of List.
type ListOptions struct {
	Options
	Suites   bool // their roots, features and substitutions
	Tests    bool // their names
	Features bool // those that REQUIRES, UNSUPPORTED and XFAIL mention
}

// List prints what it finds, as lit's --show-suites, --show-tests and --show-used-features do, and runs nothing.
func List(ctx context.Context, opts ListOptions) error {
	opts.Options = opts.withDefaults()
	s, err := opts.open(ctx, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	w := bufio.NewWriter(opts.Stdout)
	if opts.Suites {
		listSuites(w, s.selected)
	}
	if opts.Tests {
		fmt.Fprintln(w, "-- Available Tests --")
		for _, t := range s.selected {
			fmt.Fprintln(w, " ", t.Name)
		}
	}
	if opts.Features {
		var features []string
		for _, t := range s.selected {
			if p := s.Plan(t); p.Script != nil {
				for _, c := range p.Script.Conditions() {
					features = append(features, c.Features()...)
				}
			}
		}
		slices.Sort(features)
		fmt.Fprintln(w, strings.Join(slices.Compact(features), " "))
	}
	return w.Flush()
}

func listSuites(w io.Writer, tests []*engine.Test) {
	var firsts []*config.Config
	counts := map[*config.Suite]int{}
	for _, t := range tests {
		counts[t.Config.Suite]++
		if counts[t.Config.Suite] == 1 {
			firsts = append(firsts, t.Config)
		}
	}
	fmt.Fprintln(w, "-- Test Suites --")
	for _, c := range firsts {
		var substitutions []string
		for _, s := range c.Substitutions {
			substitutions = append(substitutions, s.Key+" => "+s.Value)
		}
		slices.Sort(substitutions)
		fmt.Fprintf(w, "  %s - %d tests\n    Source Root: %s\n    Exec Root  : %s\n", c.Suite.Name, counts[c.Suite],
			c.Suite.SourceRoot, c.Suite.ExecRoot)
		fmt.Fprintln(w, "    Available Features:", strings.Join(c.Features, " "))
		fmt.Fprintln(w, "    Available Substitutions:", strings.Join(substitutions, "\n"+strings.Repeat(" ", 29)))
	}
}
