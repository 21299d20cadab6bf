package emulate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

const (
	// stepLimit, and some more for each instruction, bounds a wave of the program before the compilation. One of the
	// program after it gets expansion times as many steps as that took, and as many again as the limit.
	stepLimit, expansion = 5000, 500
	// A function gets further rounds, up to maxRounds, while it has few inputs with defined results or is cheap to run.
	maxRounds, wantedInputs, cheapWork = 2 * interp.Rounds, 32, 2400
	// Work is instructions times lanes. Rounds of whole waves stop at the first bound, and all at the second.
	wholeWork, allWork = 1_500_000, 3_000_000
	// A function whose lanes matter gets whole waves in one of so many rounds.
	wholeEvery = 4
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
	name    string
	t       interp.Type
	uniform bool
	values  interp.Reg
}

// trial is two programs that are ready to be compared.
type trial struct {
	*launch
	before, after program
	inputs        []input
	// draw chooses the inputs of a round, and puts into memory those that go there.
	draw func(*interp.Inputs, *interp.Memory)
	// work counts instructions times lanes, and wholeRounds the rounds that have launched whole waves.
	work, wholeRounds int
}

// Subject is a function before and after a compilation.
type Subject struct {
	// Before has blocks if the input is MIR; otherwise its IR is executed.
	Before *mir.Function
	// One of After and Assembly is set.
	After    *mir.Function
	Assembly *Listing
	// Seed chooses the inputs. Rounds, unless it is zero, is the number of launches.
	Seed   uint64
	Rounds int
}

// Judge runs both programs on the same inputs.
func Judge(ctx context.Context, s Subject) (found Finding) {
	stop := interp.Catch(func() {
		t := &trial{launch: newLaunch(s.Before, s.Assembly)}
		switch {
		case len(s.Before.Blocks) == 0:
			t.fromIR(s)
		case s.After == nil:
			interp.Halt(interp.Unsupported, "assembly that was compiled from MIR")
		default:
			t.fromMIR(s.Before, s.After)
		}
		found = t.run(ctx, s)
	})
	if stop != nil {
		return Finding{Reason: stop.What}
	}
	return found
}

func (t *trial) goesOn(round, rounds, tried int) bool {
	switch {
	case rounds > 0:
		return round < rounds
	case tried == 0:
		return round < maxRounds && t.work < 3*allWork
	case round >= interp.Rounds:
		return round < maxRounds && t.work < allWork && (tried < wantedInputs || t.work < cheapWork)
	}
	return t.work < allWork
}

func (t *trial) run(ctx context.Context, s Subject) (found Finding) {
	reasons, limit := map[string]int{}, stepLimit+4*t.survey.instructions
	for round := 0; t.goesOn(round, s.Rounds, found.Tried) && ctx.Err() == nil; round++ {
		in := interp.NewInputs(t.launch, s.Seed, round)
		g := t.sparseGrid(in)
		if t.needsWholeWaves() && round%wholeEvery == 0 && (t.work < wholeWork || found.Tried == 0 || s.Rounds > 0) {
			g = t.wholeGrid(in, t.wholeRounds)
			t.wholeRounds++
		}
		// One lane in hundreds is enough to make a launch endless or undefined.
		if g.whole && t.isKernel() && t.wholeRounds%5 != 0 || round >= interp.Rounds && found.Tried < wantedInputs {
			in.Tame(in.IntN(3) == 0 || !g.whole && round%2 == 0)
		}
		if round >= interp.Rounds && round%2 == 1 && found.Tried == 0 {
			in.Align()
		}
		if round == interp.Rounds && found.Tried == 0 {
			limit *= 10
		}
		o := t.try(in, g, limit)
		switch {
		case o.After != "":
			o.Tried = found.Tried
			return o
		case o.Tried == 0:
			reasons[cmp.Or(o.Reason, "no result is defined")]++
		}
		found.Tried += o.Tried
	}
	if found.Tried == 0 {
		found.Reason = "it was cut short"
		for _, reason := range slices.Sorted(maps.Keys(reasons)) {
			if reasons[reason] > reasons[found.Reason] {
				found.Reason = reason
			}
		}
	}
	return found
}

// try runs one round. It halts at what cannot be executed.
func (t *trial) try(in *interp.Inputs, g *grid, limit int) Finding {
	memoryBefore, memoryAfter := t.begin(in, g)
	t.draw(in, memoryBefore)
	if g.whole && t.wholeRounds%2 == 0 {
		in.Widen() // the arguments bound the loops; data can be anything
	}
	backwards := t.wholeRounds%2 == 0
	before := t.newWaves(memoryBefore, limit)
	if stop := t.attempt(&t.before, before, backwards); stop != nil {
		return Finding{Reason: stop.What}
	}
	longest := slices.MaxFunc(before, func(a, b *interp.Wave) int { return a.Steps - b.Steps }).Steps
	after := t.newWaves(memoryAfter, longest*expansion/len(before)+longest*expansion/10+limit)
	stop := t.attempt(&t.after, after, backwards)
	if t.after.indexed && slices.ContainsFunc(before, func(w *interp.Wave) bool { return w.OutOfRange }) {
		return Finding{} // the hardware indexes registers without bounds
	}
	var evidence interp.Evidence
	var d *interp.Difference
	if stop != nil {
		d = &interp.Difference{Before: "it ends normally", After: stop.What}
	} else {
		evidence, d = interp.Compare(before, after)
		d = cmp.Or(d, t.compareRequests(&evidence), t.compareVariables(memoryAfter, &evidence))
	}
	if d != nil {
		return Finding{Inputs: t.describe(d, memoryBefore), Before: d.Before, After: d.After}
	}
	// Where a function has no effect at all, it is a result that the other has none either.
	var found Finding
	if evidence.Fixed || t.sawStray || !evidence.Produced && t.launched && !t.hasStores() {
		for _, w := range before {
			found.Tried += len(w.Lanes)
		}
	}
	return found
}

func (t *trial) attempt(p *program, waves []*interp.Wave, backwards bool) *interp.Stop {
	stop := interp.Catch(func() { t.dispatch(p, waves, backwards) })
	for _, w := range waves {
		t.work += w.Steps * len(w.Lanes)
	}
	if stop != nil && stop.Cause == interp.Unsupported {
		panic(stop)
	}
	return stop
}
