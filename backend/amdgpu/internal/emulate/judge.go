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
	// Work is instructions times lanes. Rounds of whole waves and the others each stop at this much, or at three times
	// as much while none of them has had a result.
	enoughWork = 1_500_000
	// A function whose lanes matter gets whole waves in one of so many rounds.
	wholeEvery = 4
	// One of so many rounds has the constants that the function compares with.
	favourEvery = 8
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
	// work counts the instructions times lanes of the round, and wholeRounds the rounds that have launched whole waves.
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

// effort is what the rounds of one kind have cost and shown.
type effort struct{ work, tried int }

func (e effort) isSpent() bool { return e.work > 3*enoughWork || e.work > enoughWork && e.tried > 0 }

// goesOn reports whether a function gets another round, if the caller has not said how many.
func goesOn(round int, sparse effort, tried int) bool {
	if round < interp.Rounds {
		return !sparse.isSpent()
	}
	return round < maxRounds && !sparse.isSpent() && (tried < wantedInputs || sparse.work < cheapWork)
}

func (t *trial) run(ctx context.Context, s Subject) (found Finding) {
	var sparse, whole effort
	reasons := map[string]int{}
	for round := 0; ctx.Err() == nil; round++ {
		if s.Rounds > 0 && round == s.Rounds || s.Rounds <= 0 && !goesOn(round, sparse, found.Tried) {
			break
		}
		in := interp.NewInputs(t.launch, s.Seed, round)
		g, spent := t.sparseGrid(in), &sparse
		if t.needsWholeWaves() && round%wholeEvery == 0 && (!whole.isSpent() || s.Rounds > 0) {
			g, spent = t.wholeGrid(in, t.wholeRounds), &whole
			t.wholeRounds++
		}
		t.work = 0
		o := t.try(in, g, t.ease(in, g, round, found.Tried))
		spent.work, spent.tried = spent.work+t.work, spent.tried+o.Tried
		if o.After != "" {
			o.Tried = found.Tried
			return o
		}
		found.Tried += o.Tried
		reasons[cmp.Or(o.Reason, "no result is defined")]++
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

// ease makes the inputs mild where others would show nothing, and gives the round's limit of steps.
func (t *trial) ease(in *interp.Inputs, g *grid, round, tried int) (limit int) {
	limit = stepLimit + 4*t.survey.instructions
	switch {
	case g.whole && t.isKernel() && t.wholeRounds%5 != 0:
		// One lane in hundreds is enough to make a launch endless or undefined.
		in.Tame(in.IntN(3) == 0)
		if !g.large {
			limit *= 2
		}
	case round >= interp.Rounds && tried < wantedInputs:
		in.Tame(round%2 == 0 || in.IntN(3) == 0)
	}
	if round >= interp.Rounds && tried == 0 {
		limit *= 10
		if round%2 == 1 {
			in.Align()
		}
	}
	switch constants := t.survey.compared; {
	case len(constants) == 0:
	case round >= interp.Rounds && tried == 0 && round%4 == 2:
		in.Favour(constants[round/4%len(constants)], 4) // a loop may end only on one, and every lane must leave it
	case round%favourEvery == favourEvery-1:
		in.Favour(constants[in.IntN(len(constants))], 2)
	}
	return limit
}

// try runs one round. It halts at what cannot be executed.
func (t *trial) try(in *interp.Inputs, g *grid, limit int) Finding {
	memoryBefore, memoryAfter := t.begin(in, g)
	t.oddBuffer = false
	t.draw(in, memoryBefore)
	if g.whole && t.wholeRounds%2 == 0 {
		in.Widen(t.wholeRounds%4 == 0) // the arguments bound the loops; data can be anything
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
