package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/observe"
	"github.com/litrun/litrun/runner/internal/script"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A Plan is a test that has been read. Making one writes and runs nothing.
type Plan struct {
	Test   *Test
	Source []byte
	Script *script.Script // nil if the file or its directives cannot be read, or only lit can run it
	Lines  []Line         // also for a test that is unsupported

	Err         error  // why the test cannot run; a *script.Error says where
	Unsupported string // why the test is not to run here; it counts before Err
	XFail       bool

	Dir      string // where the commands start
	TempBase string // %t is this with ".tmp"
	Bash     bool
	slot     int  // which of the places for %t it has; 0 unless other runs have those before it
	fresh    bool // Source has just been read, to run it

	// Observe, if set, gives the trace for the commands. It gets the plan as it runs, perhaps with another %t.
	Observe func(*Plan) *observe.Trace
}

// A Line is a RUN line, expanded and parsed.
type Line struct {
	script.Command
	List shell.List // nil if the line is blank, or is for bash and the internal shell cannot parse it
}

// Plan reads t.
func (e *Engine) Plan(t *Test) *Plan {
	if t.Config.Format != "" {
		return &Plan{Test: t}
	}
	src, err := plainfile.Read(t.File())
	p := e.PlanSource(t, src)
	if err != nil {
		p.Script, p.Err = nil, err
	}
	return p
}

// PlanSource is Plan for a test whose text is src.
func (e *Engine) PlanSource(t *Test, src []byte) *Plan { return e.planInSlot(t, src, 0) }

// UsesBash reports whether the RUN lines of c's tests are meant for bash.
func (e *Engine) UsesBash(c *config.Config) bool {
	return e.opts.Shell == "bash" || e.opts.Shell == "" && c.Bash
}

func (e *Engine) planInSlot(t *Test, src []byte, slot int) *Plan {
	c := t.Config
	p := &Plan{Test: t, Source: src, Bash: e.UsesBash(c), slot: slot}
	p.place()
	if c.Unsupported {
		p.Unsupported = "Test is unsupported"
	}
	if p.Script, p.Err = script.Parse(src); p.Err != nil {
		p.Script = nil
		return p
	}
	if !p.Script.HasRun() && len(c.Preamble) == 0 {
		p.Err = &script.Error{Message: "Test has no 'RUN:' line"}
		return p
	}
	p.Err = errors.Join(e.applyConditions(p), p.expand())
	return p
}

func (e *Engine) applyConditions(p *Plan) (err error) {
	t, features := p.Test, p.Test.Features()
	having := func(want bool, conditions []script.Condition, features []string) (texts []string) {
		for _, c := range conditions {
			holds, fault := c.Holds(features)
			err = errors.Join(err, fault)
			if fault == nil && holds == want {
				texts = append(texts, c.Text)
			}
		}
		return texts
	}
	named := func(list []string) bool {
		return slices.Contains(list, t.Name) || slices.Contains(list, t.Path) || slices.Contains(list, t.Key())
	}
	always := slices.ContainsFunc(p.Script.XFail, func(c script.Condition) bool { return c.Text == "*" })
	p.XFail = (always || having(true, p.Script.XFail, features) != nil || named(e.opts.XFail)) &&
		!named(e.opts.XFailNot)

	if p.Unsupported != "" {
		return err
	}
	if missing := having(false, p.Script.Requires, features); missing != nil {
		p.Unsupported = "Test requires the following unavailable features: " + strings.Join(missing, ", ")
	} else if present := having(true, p.Script.Unsupported, features); present != nil {
		p.Unsupported = "Test does not support the following features and/or targets: " + strings.Join(present, ", ")
	} else if limits := t.Config.LimitToFeatures; len(limits) > 0 {
		others := slices.DeleteFunc(slices.Clone(features), func(f string) bool { return slices.Contains(limits, f) })
		if having(false, p.Script.Requires, others) == nil {
			p.Unsupported = "Test does not require any of the features specified in limit_to_features: " +
				strings.Join(limits, ", ")
		}
	}
	return err
}

func (p *Plan) expand() error {
	t, c := p.Test, p.Test.Config
	context := script.Context{
		Preamble: c.Preamble, Substitutions: c.Substitutions, Features: t.Features(), RecursionLimit: c.RecursionLimit,
		Source: t.File(), TempBase: p.TempBase, ForwardSlashes: p.Bash,
	}
	if t.Subtarget != nil {
		context.Substitutions = slices.Concat(c.Substitutions, t.Subtarget.Substitutions())
	}
	if !c.Suite.Lit {
		context.SuiteRoot = c.Suite.SourceRoot
	}
	commands, err := p.Script.Expand(context)
	p.Lines = make([]Line, len(commands))
	for i, command := range commands {
		list, parseErr := shell.Parse(command.Text)
		p.Lines[i] = Line{command, list}
		switch {
		case err != nil:
		case parseErr != nil && !p.Bash:
			err = &script.Error{Line: command.Line, Message: "shell parser error: " + parseErr.Error()}
		case len(c.Subtargets) == 0 && !c.Suite.Lit && strings.Contains(command.Text, config.SubtargetKey):
			err = &script.Error{
				Line: command.Line, Message: config.SubtargetKey + " needs a [[subtarget]] in config.toml",
			}
		}
	}
	return err
}

// Premises spells out all that the plans of c's tests and their choice of tools depend on, but for a test's name and
// text and the links that its lines follow. It returns nil if that cannot be done exactly.
func (e *Engine) Premises(c *config.Config) []byte {
	settings := *c
	settings.Env = slices.DeleteFunc(slices.Clone(c.Env), e.Overrides)
	text, err := json.Marshal(struct {
		Config   config.Config
		Options  Options
		Embedded []string
	}{settings, e.opts, slices.Sorted(maps.Keys(e.opts.Embedded))})
	if err != nil || bytes.Contains(text, []byte(`\ufffd`)) { // that stands for any byte that is not UTF-8
		return nil
	}
	return text
}

// UsesTemp reports whether any line mentions %t or one of its relatives.
func (p *Plan) UsesTemp() bool {
	return slices.ContainsFunc(p.Lines, func(l Line) bool { return l.UsesTemp })
}

// Program returns the name of the tool that c runs, past any env and not, and its arguments. Where a lit
// configuration has put a tool's full path, the name is the bare one.
func (p *Plan) Program(c shell.Command) (name string, args []string) {
	args = c.Args()[c.ProgramIndex():]
	if len(args) == 0 {
		return "", nil
	}
	return toolName(p.Test.Config, args[0]), args[1:]
}
