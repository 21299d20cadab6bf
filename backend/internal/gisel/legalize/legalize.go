// Package legalize rewrites generic instructions until a target's rules accept each of them.
//
// A step changes one instruction by one rule, and glues the result to its neighbours with artifacts: extensions,
// truncations, merges and unmerges. Artifacts mostly cancel against each other, so they wait on a list of their own
// while the other instructions are legalized, bottom up. Those that then do not combine away are legalized like any
// instruction, which may make new artifacts; one that no rule accepts gets another try as long as that happens.
package legalize

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/gisel/cse"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/dead"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Target is what the legalizer knows of one subtarget. It is shared between compilations.
type Target struct {
	// RulesFor gives the rules of an opcode. It is asked when the opcode is first met.
	RulesFor func(op.Code) Rules
	// Intrinsic legalizes the four forms of G_INTRINSIC.
	Intrinsic Rewrite
	// Misaligned says whether an access below its natural alignment works, and whether it is fast too.
	Misaligned func(bits, addrSpace, align int) (allowed, fast bool)
	// Known adds to what is known about values.
	Known known.Target

	rules [op.FirstTarget]atomic.Pointer[Rules]
}

// Decide gives the step that the rules prescribe.
func (t *Target) Decide(q *Query) Step {
	if q.Op >= op.FirstTarget {
		return Step{}
	}
	rules := t.rules[q.Op].Load()
	if rules == nil {
		made := t.RulesFor(q.Op)
		rules = &made
		t.rules[q.Op].Store(rules)
	}
	return rules.decide(q)
}

// Accepts reports whether mi may be left after legalization: it is legal, or the target's own to judge.
func (t *Target) Accepts(mi *mir.Instr) bool {
	if !subjectToRules(mi.Op) || mi.Op.IsIntrinsic() {
		return true
	}
	q := mir.Kept[Query](mi.Func())
	q.describe(mi)
	action := t.Decide(q).Action
	return action == Legal || action == Custom
}

func subjectToRules(code op.Code) bool { return code.IsGeneric() && !code.IsHint() }

// worklist is a stack without repeats. An instruction's Mark has the list's bit while it is on it.
type worklist struct {
	bit   int32
	live  int
	stack []*mir.Instr
}

func (w *worklist) push(mi *mir.Instr) {
	if mi.Mark&w.bit == 0 {
		mi.Mark |= w.bit
		w.stack = append(w.stack, mi)
		w.live++
	}
}

func (w *worklist) remove(mi *mir.Instr) bool {
	present := mi.Mark&w.bit != 0
	if present {
		mi.Mark &^= w.bit
		w.live--
	}
	return present
}

func (w *worklist) pop() *mir.Instr {
	for len(w.stack) > 0 {
		mi := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		if w.remove(mi) {
			mi.Func().LookAheadIn(w.stack, len(w.stack), -1)
			return mi
		}
	}
	return nil
}

// driver is the state of one run. As the function's observer it queues whatever appears or changes.
type driver struct {
	Helper
	table             *cse.Table
	instrs, artifacts worklist
	// updated holds registers with a new definition, whose users may now combine.
	updated []mir.Reg
	// budget is what is left of the work allowed, counted in steps and in new operands.
	budget, steps int
}

// stepsPerBit bounds the work on a function by its size. Multiplying two wide scalars is the costliest real case.
const stepsPerBit, spareSteps = 64, 1 << 17

// Run legalizes f. If llc could not either, it returns a *mir.Failure and leaves the body as llc would.
func Run(ctx context.Context, f *mir.Function, t *Target) error {
	d := mir.Kept[driver](f)
	*d = driver{
		table: cse.New(f, cse.ScopeFor(f.Options.OptLevel)), budget: spareSteps, updated: d.updated[:0],
		instrs:    worklist{bit: 1, stack: slices.Grow(d.instrs.stack[:0], f.NumInstrs())},
		artifacts: worklist{bit: 2, stack: d.artifacts.stack[:0]},
	}
	d.Helper = NewHelper(&d.table.Builder, t)
	reached := f.ReversePostOrder()
	if len(reached) < len(f.Blocks) {
		for mi := range f.Instrs() {
			mi.Mark = 0
		}
	}
	for _, b := range reached {
		for mi := range b.Instrs() {
			for i := range mi.Len() {
				d.budget += stepsPerBit * min(mi.Type(i).Bits(), 1<<12)
			}
			mi.Mark = 0
			d.queue(mi)
		}
	}
	f.Observer = d
	defer func() { f.Observer = nil }()
	for first := true; first || d.instrs.live > 0; first = false {
		if err := d.legalizeAll(ctx); err != nil {
			return err
		}
		if err := d.combineAll(ctx); err != nil {
			return err
		}
	}
	return nil
}

func failure(mi *mir.Instr) error {
	return &mir.Failure{Remark: "gisel-legalize", Message: "unable to legalize instruction", Instr: mi}
}

// tick accounts for one step, on mi.
func (d *driver) tick(ctx context.Context, mi *mir.Instr) error {
	d.budget--
	if d.budget < 0 {
		return &mir.Unsupported{What: "legalization does not end at", Instr: mi}
	}
	d.steps++
	if d.steps%1024 == 0 {
		return ctx.Err()
	}
	return nil
}

func (d *driver) legalizeAll(ctx context.Context) error {
	var retry []*mir.Instr
	for mi := d.instrs.pop(); mi != nil; mi = d.instrs.pop() {
		if err := d.tick(ctx, mi); err != nil {
			return err
		}
		switch {
		case mi.IsDead():
			dead.Erase(mi)
		case d.step(mi):
		case d.isArtifact(mi):
			retry = append(retry, mi)
		default:
			return failure(mi)
		}
	}
	hopeless := d.artifacts.live == 0
	for i := range retry {
		if hopeless && retry[i].Block() != nil {
			return failure(retry[i])
		}
		if mi := retry[len(retry)-1-i]; !hopeless && mi.Block() != nil {
			d.artifacts.push(mi)
		}
	}
	return nil
}

func (d *driver) combineAll(ctx context.Context) error {
	for mi := d.artifacts.pop(); mi != nil; mi = d.artifacts.pop() {
		if err := d.tick(ctx, mi); err != nil {
			return err
		}
		if mi.IsDead() {
			dead.Erase(mi)
		} else if !d.combine(mi) {
			d.instrs.push(mi)
		}
	}
	return nil
}

// step applies one rule to mi, and reports whether there was one that works.
func (d *driver) step(mi *mir.Instr) bool {
	d.SetBefore(mi)
	switch d.apply(mi) {
	case Failed:
		return false
	case Edited:
		d.Changed(mi)
	case Replaced:
		mi.Erase()
	}
	return true
}

func (d *driver) apply(mi *mir.Instr) Result {
	if mi.Op.IsIntrinsic() {
		return d.Target.Intrinsic(&d.Helper, mi)
	}
	d.query.describe(mi)
	switch step := d.Target.Decide(&d.query); step.Action {
	case Legal:
		return Kept
	case Narrow:
		return d.narrow(mi, step.Index, step.Type)
	case Widen:
		return d.Widen(mi, step.Index, step.Type)
	case Fewer:
		return d.fewer(mi, step.Index, step.Type)
	case More:
		return d.more(mi, step.Index, step.Type)
	case Bitcast:
		return d.bitcast(mi, step.Index, step.Type)
	case Lower:
		return d.Lower(mi)
	case Custom:
		return step.rewrite(&d.Helper, mi)
	}
	return Failed
}

func (d *driver) isArtifact(mi *mir.Instr) bool {
	switch mi.Op {
	case op.G_TRUNC, op.G_ZEXT, op.G_SEXT, op.G_ANYEXT, op.G_MERGE_VALUES, op.G_UNMERGE_VALUES, op.G_CONCAT_VECTORS,
		op.G_BUILD_VECTOR, op.G_EXTRACT:
		return true
	case op.G_INSERT:
		return d.F.Options.InsertIsArtifact
	}
	return false
}

func (d *driver) queue(mi *mir.Instr) {
	if d.isArtifact(mi) {
		d.artifacts.push(mi)
	} else if subjectToRules(mi.Op) {
		d.instrs.push(mi)
	}
}

func (d *driver) Created(mi *mir.Instr) {
	d.budget -= mi.Len()
	d.queue(mi)
	d.table.Created(mi)
}

func (d *driver) Erasing(mi *mir.Instr) {
	d.instrs.remove(mi)
	d.artifacts.remove(mi)
}

func (d *driver) Changing(mi *mir.Instr) { d.table.Changing(mi) }

func (d *driver) Changed(mi *mir.Instr) {
	d.queue(mi)
	d.table.Changed(mi)
}
