package generate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/pattern"
	buffers "github.com/litrun/litrun/checks/internal/source"
)

// An authorError says that the output is against a check that the author has added to a generated test.
type authorError struct{ text string }

func (e *authorError) Error() string {
	return e.text + "; change that check, or let --force overrule it"
}

// verify gives an error unless every run passes on the new text, and none has come to accept what was forbidden.
func (u *updater) verify(ctx context.Context, text string) error {
	src := &directive.Source{Name: u.name, Text: text}
	for i := range u.runs {
		r := &u.runs[i]
		file, errs := src.Parse(r.Options)
		if errs != nil {
			return fmt.Errorf("RUN line %d would fail on the new checks: %w", r.Line, errs[0])
		}
		nots := negatives(file)
		trace := 0
		if nots != nil && (u.generated || u.dropped == nil) {
			trace = 1
		}
		input := buffers.Normalize(r.Output, file.StrictWhitespace)
		ok, events, err := match.Run(ctx, file, input, trace)
		if err != nil {
			return err
		}
		if !ok {
			return u.failure(r, events[slices.IndexFunc(events, func(e match.Event) bool { return e.Fault() })])
		}
		if err := u.checkForbidden(ctx, r, file, input, events, nots); err != nil && !u.overrules {
			return err
		} else if err != nil {
			u.notes = append(u.notes, Note{Line: r.Line, Text: "overruled: " + err.text})
		}
	}
	return nil
}

func (u *updater) failure(r *Run, fault match.Event) error {
	text := fmt.Sprintf("RUN line %d would fail on the new checks: the output does not satisfy %s",
		r.Line, u.spell(fault.Directive))
	if fault.Line == 0 || !u.generated {
		return errors.New(text)
	}
	// An author's check may also be what makes the next one fail.
	blamed := slices.ContainsFunc(u.groups[u.out[fault.Line-1].group], func(l *line) bool { return l.authored })
	if blamed && !u.overrules {
		return &authorError{text}
	}
	return errors.New(text)
}

// spell names a directive of the new text for a message.
func (u *updater) spell(d *directive.Directive) string {
	if d.Implicit > 0 {
		return "--implicit-check-not=" + d.Text
	}
	text := `"` + d.Name() + ": " + d.Text + `"`
	if d.Line > 0 && u.out[d.Line-1].number > 0 {
		text += fmt.Sprint(" on line ", u.out[d.Line-1].number)
	}
	return text
}

func negatives(file *directive.File) (nots []*directive.Directive) {
	for _, step := range file.Steps {
		for _, d := range step.Before {
			if d.Kind == directive.Not && (d.Implicit == 0 || !slices.Contains(nots, d)) {
				nots = append(nots, d)
			}
		}
	}
	return nots
}

// checkForbidden looks for new checks that cover what a NOT forbids, and so hide it from that NOT. An explicit one
// counts in its own group. A new check may cover such text in place of an old one that did.
func (u *updater) checkForbidden(
	ctx context.Context, r *Run, file *directive.File, input string, events []match.Event, nots []*directive.Directive,
) *authorError {
	type place struct {
		group string
		not   *directive.Directive
	}
	m := match.New(ctx, file, input)
	changes, covered := map[string]*groupChange{}, map[place]int{}
	for _, e := range events {
		for _, c := range e.Captures {
			m.Vars.Set(c.Part, input[c.Start:c.End])
		}
		l := u.out[e.Line-1]
		// The diagnostic of a new instruction is what its test is there to record.
		if l.number != 0 || u.options.kind == mcKind && u.groups[l.group] == nil &&
			strings.Contains(l.pattern, "[[@LINE") {
			continue
		}
		if changes[l.group] == nil {
			changes[l.group] = u.changeIn(r, l.group)
		}
		change := changes[l.group]
		change.had[squeezed(l.pattern)]--
		if change.had[squeezed(l.pattern)] >= 0 {
			continue
		}
		for _, not := range nots {
			if not.Implicit == 0 && u.out[not.Line-1].group != l.group {
				continue
			}
			if _, found, _ := m.Find(&not.Pattern, e.Range); !found {
				continue
			}
			at := place{group: l.group, not: not}
			covered[at]++
			if covered[at] > change.goneMatching(not, file, m.Vars) {
				return &authorError{fmt.Sprintf("RUN line %d now prints %q, which %s forbids",
					r.Line, input[e.Range.Start:e.Range.End], u.spell(not))}
			}
		}
	}
	return nil
}

// A groupChange compares the positive checks that a run has in a group before and after.
type groupChange struct {
	had  map[string]int // how often each pattern was there
	gone []string
}

func (u *updater) changeIn(r *Run, group string) *groupChange {
	counts := func(l line) bool {
		return l.group == group && l.suffix != "-NOT" && slices.Contains(r.prefixes(), l.prefix)
	}
	has := map[string]int{}
	for _, l := range u.out {
		if counts(l) {
			has[squeezed(l.pattern)]++
		}
	}
	c := &groupChange{had: map[string]int{}}
	for _, l := range u.groups[group] {
		if counts(*l) {
			text := squeezed(l.pattern)
			c.had[text]++
			if c.had[text] > has[text] {
				c.gone = append(c.gone, text)
			}
		}
	}
	return c
}

// goneMatching counts the checks that are gone, and whose text a NOT matches.
func (c *groupChange) goneMatching(not *directive.Directive, file *directive.File, vars pattern.Variables) (n int) {
	for _, text := range c.gone {
		_, found, _ := pattern.NewFinder(text, file.IgnoreCase, vars).Find(&not.Pattern, pattern.Range{End: len(text)})
		if found {
			n++
		}
	}
	return n
}
