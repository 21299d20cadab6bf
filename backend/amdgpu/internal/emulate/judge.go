package emulate

import (
	"context"
	"fmt"
	"strings"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

const (
	// stepLimit bounds a run of the program before the compilation. The one after gets expansion times as many steps
	// as that took, and as many again as stepLimit.
	stepLimit, expansion = 5000, 500
	// A function gets further rounds, up to maxRounds, while it has few inputs with defined results or is cheap to run.
	maxRounds, wantedInputs, cheapSteps = 2 * interp.Rounds, 16, 600
	// maxDrawnShown bounds the memory contents that a counterexample lists.
	maxDrawnShown = 8
)

// Finding is the judgement of a function: a counterexample, a reason why there is none, or agreement.
type Finding struct {
	// Tried counts the inputs on which the programs agree.
	Tried                 int
	Inputs, Before, After string
	Reason                string
}

// input is a value that was drawn for a round.
type input struct {
	name   string
	t      interp.Type
	values *interp.Reg
}

// trial is two programs that are ready to be compared.
type trial struct {
	*launch
	before, after *machine
	// draw chooses the inputs of a round and hands them to both machines.
	draw func(*interp.Inputs) []input
	// The programs run on their machines' waves, and record their results.
	runBefore, runAfter func(limit int)
}

// Subject is a function before and after a compilation.
type Subject struct {
	// Before has blocks if the input is MIR; otherwise its IR is executed.
	Before *mir.Function
	// One of After and Assembly is set.
	After    *mir.Function
	Assembly *Listing
}

// Judge runs both programs on the same inputs.
func Judge(ctx context.Context, s Subject) (found Finding) {
	stop := interp.Catch(func() {
		l := newLaunch(s.Before)
		t := &trial{launch: l, before: newMachine(l), after: newMachine(l)}
		switch {
		case len(s.Before.Blocks) == 0:
			t.fromIR(s)
		case s.After == nil:
			interp.Halt(interp.Unsupported, "assembly that was compiled from MIR")
		default:
			t.fromMIR(s.Before, s.After)
		}
		found = t.run(ctx)
	})
	if stop != nil {
		return Finding{Reason: stop.What}
	}
	return found
}

func (t *trial) run(ctx context.Context) (found Finding) {
	reason, steps := "no result is defined", 0
	for round := 0; round < maxRounds && (round < interp.Rounds || found.Tried < wantedInputs || steps < cheapSteps) &&
		ctx.Err() == nil; round++ {
		in := interp.NewInputs(t.before, round)
		lanes := t.begin(in)
		before, after := &interp.Wave{Lanes: lanes}, &interp.Wave{Lanes: lanes}
		before.Memory, after.Memory = interp.NewMemories(in)
		before.Exec, after.Exec = before.Launched(), after.Launched()
		t.before.start(before)
		t.after.start(after)
		inputs := t.draw(in)
		if stop := interp.Catch(func() { t.runBefore(stepLimit) }); stop != nil && stop.Cause == interp.Unsupported {
			return Finding{Reason: stop.What}
		} else if stop != nil {
			reason = stop.What
			continue
		}
		stop := interp.Catch(func() { t.runAfter(before.Steps*expansion + stepLimit) })
		steps += before.Steps + after.Steps
		fixed, d := interp.Compare(before, after)
		switch {
		case stop != nil && stop.Cause == interp.Unsupported:
			return Finding{Reason: stop.What}
		case before.OutOfRange && t.after.indexed:
			continue // the hardware indexes registers without bounds
		case stop != nil:
			d = &interp.Difference{Lane: -1, Before: "it ends normally", After: stop.What}
		}
		if d != nil {
			found.Inputs = t.describe(inputs, before, d.Lane)
			found.Before = d.Before
			found.After = d.After
			return found
		}
		if fixed {
			found.Tried += len(lanes)
		}
	}
	if found.Tried == 0 {
		found.Reason = reason
	}
	return found
}

// describe spells the inputs of one lane, or with -1 of all.
func (t *trial) describe(inputs []input, w *interp.Wave, only int) string {
	var parts []string
	for i, lane := range w.Lanes {
		values := make([]string, len(inputs))
		for k, in := range inputs {
			values[k] = in.name + " = " + in.values[i].Spell(in.t)
		}
		if only < 0 || only == i {
			parts = append(parts, strings.TrimSuffix(fmt.Sprintf("lane %d: %s", lane, strings.Join(values, ", ")),
				": "))
		}
	}
	for i, d := range w.Memory.Drawn {
		if i == maxDrawnShown {
			parts = append(parts, "...")
			break
		}
		parts = append(parts, t.Spell(d.At)+" = "+d.Value.Spell(d.Type))
	}
	return strings.Join(parts, "; ")
}
