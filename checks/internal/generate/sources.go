package generate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A source is a RUN line whose checks are generated.
type source struct {
	*Run
	prefixes  []string // those that no handwritten RUN line uses
	order     []*function
	functions map[string]*function
}

// collect sorts the runs into generated and handwritten ones.
func (u *updater) collect(ctx context.Context, gen generator) error {
	u.byPrefix, u.used = map[string][]*source{}, map[string]bool{}
	handwritten, byHand := map[string]bool{}, u.runsCheckedByHand()
	for i := range u.runs {
		s := &source{Run: &u.runs[i], functions: map[string]*function{}}
		// A test has one generator. The checks of a RUN line that would need another are only verified.
		if !s.Handwritten && !byHand[s.Run] && u.options.kind.suits(s.Run) {
			var err error
			if s.order, err = gen.functions(ctx, s.Run); err != nil {
				return fmt.Errorf("RUN line %d: %w", s.Line, err)
			}
			if len(s.order) == 0 && u.mustPrint(s.Run) {
				return fmt.Errorf("RUN line %d: there is no %s in its output", s.Line, u.options.kind.piece)
			}
		}
		for _, f := range slices.Backward(s.order) {
			s.functions[f.name] = f
		}
		if len(s.order) > 0 {
			u.sources = append(u.sources, s)
			continue
		}
		for _, prefix := range s.Run.prefixes() {
			handwritten[prefix] = true
		}
	}
	for _, s := range u.sources {
		for _, prefix := range s.Run.prefixes() {
			if !handwritten[prefix] {
				s.prefixes = append(s.prefixes, prefix)
				u.byPrefix[prefix] = append(u.byPrefix[prefix], s)
			}
		}
	}
	u.sources = slices.DeleteFunc(u.sources, func(s *source) bool { return s.prefixes == nil })
	switch {
	case len(u.sources) > 0:
		return nil
	case u.generated:
		return fmt.Errorf("no RUN line suits %s, which the NOTE line names", u.options.kind.script)
	}
	return errors.New(
		"no RUN line has checks that can be generated: those that use `not` or check diagnostics are handwritten")
}

// mustPrint reports whether something has gone wrong if a run prints nothing to check.
func (u *updater) mustPrint(r *Run) bool {
	k := u.options.kind
	return !r.Diagnostics && (k == plainKind || k.tool != "" && isTool(r.Command, k.tool) ||
		u.options.tool != "" && isTool(r.Command, u.options.tool))
}

// runsCheckedByHand returns the runs that have checks, but no block in the generator's layout, while others do.
// LLVM's scripts pass over RUN lines that they cannot parse, and their authors then write the checks.
func (u *updater) runsCheckedByHand() map[*Run]bool {
	if !u.generated || !u.options.kind.labelled {
		return nil
	}
	checked := map[string]bool{}
	labelled := map[string]bool{}
	laidOut := map[string]bool{}
	anyLayout := !u.options.kind.listsUnused || u.options.sparse()
	for _, l := range u.lines {
		suffix, pattern := l.suffix, l.pattern
		checked[l.prefix] = true
		labelled[l.prefix] = labelled[l.prefix] || suffix == "-LABEL"
		if labelled[l.prefix] && (anyLayout || strings.HasPrefix(pattern, "  ")) {
			laidOut[l.prefix] = true
		}
	}
	byHand, others := map[*Run]bool{}, false
	for i := range u.runs {
		r := &u.runs[i]
		generated := slices.ContainsFunc(r.prefixes(), func(p string) bool { return laidOut[p] })
		byHand[r] = !generated && slices.ContainsFunc(r.prefixes(), func(p string) bool { return checked[p] })
		others = others || generated
	}
	if !others {
		return nil
	}
	return byHand
}

// owns reports whether l is a check of a generated prefix.
func (u *updater) owns(l line) bool { return u.byPrefix[l.prefix] != nil }

func (u *updater) hasChecks(lines []line) bool { return slices.ContainsFunc(lines, u.owns) }

// prefixesInOrder returns the generated prefixes as the RUN lines first name them.
func (u *updater) prefixesInOrder() (all []string) {
	for _, s := range u.sources {
		for _, prefix := range s.prefixes {
			if !slices.Contains(all, prefix) {
				all = append(all, prefix)
			}
		}
	}
	return all
}
