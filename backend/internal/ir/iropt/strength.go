package iropt

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
)

// In an innermost loop, a value that moves by the same step each round gets a phi of its own, where that lets the
// counter that it was computed from go or saves a product. A counter that only ends the loop then counts down to zero:
//
//	%i = phi [0], [%i.next]                       %p = phi [%base], [%p.next]
//	%p = getelementptr i32, %base, sext %i   =>   %left = phi [%n], [%left.next]
//	%i.next = add nsw %i, 1                       %left.next = add %left, -1;  %p.next = %p + 4
//	icmp eq %i.next, %n                           icmp eq %left.next, 0

// ReduceStrength does this for each loop that has a preheader and one latch.
func ReduceStrength(f *ir.Function, e Effects) {
	if len(f.Blocks) == 1 {
		return
	}
	shape := f.Shape()
	loops, outer := shape.Loops(), map[*flow.Cycle]bool{}
	for _, loop := range loops {
		outer[loop.Parent] = true
	}
	var uses *ir.Uses
	var reducers []*reducer
	for _, loop := range loops {
		before, preds := shape.Preheader(loop), shape.Preds[loop.Header]
		if outer[loop] || before == nil || len(preds) != 2 {
			continue
		}
		if uses == nil {
			uses = f.Uses()
		}
		r := &reducer{
			Shape: shape, loop: loop, uses: uses, before: ir.Before(before.Terminator()),
			latch: shape.Blocks[preds[slices.IndexFunc(preds, loop.Contains)]], affine: map[ir.Value]wraps{},
			initials: map[ir.Value]ir.Value{}, steps: map[stepOf]ir.Value{},
		}
		r.run()
		reducers = append(reducers, r)
	}
	if uses == nil {
		return
	}
	RemoveDead(f, e)
	uses = f.Uses()
	for _, r := range reducers {
		for _, phi := range r.counters {
			if len(uses.Of(phi)) > 0 && r.increment(phi) != nil {
				r.countAtTop(phi, uses)
			}
		}
	}
}

// maxAffine bounds the values that are looked at in one loop.
const maxAffine = 256

// wraps holds the flags NSW and NUW if no step in the computation of a value wraps in that sense.
type wraps = ir.Flags

// stepOf names the step of a value, as it is or under an extension.
type stepOf struct{ value, extension *ir.Instr }

type reducer struct {
	*ir.Shape
	loop   *flow.Cycle
	latch  *ir.Block
	before *ir.Builder
	uses   *ir.Uses
	// affine holds the values that move by a fixed step; order lists them, and counters the phis among them.
	affine          map[ir.Value]wraps
	order, counters []*ir.Instr
	// initials and steps hold what is computed before the loop so far, each step for the type that it has.
	initials map[ir.Value]ir.Value
	steps    map[stepOf]ir.Value
}

func (r *reducer) run() {
	r.findAffine()
	if r.widenCounter() {
		return
	}
	exit, counter := r.exitTest()
	var roots []*ir.Instr
	saved := 0
	for _, in := range r.order {
		outlives := func(use ir.Use) bool { return !r.isAffine(use.User) && use.User != exit }
		switch counts := r.isCounting(in); {
		case !slices.ContainsFunc(r.uses.Of(in), outlives):
		case counts && (in == counter || counter != nil && in == counter.Incoming(r.latch)):
			exit = nil
		case !counts:
			roots = append(roots, in)
		}
		if !r.isCounting(in) {
			saved++
		}
	}
	groups := r.group(roots)
	if len(groups) == 0 && exit != nil && len(r.uses.Of(exit)) == 1 {
		r.countDown(exit, counter)
	}
	if len(groups) == 0 || len(groups) > saved || len(groups) == saved && exit == nil {
		return
	}
	at := r.latch.Terminator()
	if n := len(r.latch.Instrs); n > 1 && r.latch.Instrs[n-2].Op == ir.OpICmp {
		at = r.latch.Instrs[n-2]
	}
	if exit != nil {
		r.countDown(exit, counter)
	}
	for _, group := range groups {
		r.carry(group, ir.Before(at))
	}
}

func (r *reducer) isAffine(v ir.Value) bool {
	_, ok := r.affine[v]
	return ok
}

// isCounting reports whether in is a counter or its increment.
func (r *reducer) isCounting(in *ir.Instr) bool {
	return slices.ContainsFunc(r.counters, func(phi *ir.Instr) bool { return in == phi || in == phi.Incoming(r.latch) })
}

// increment gives what a phi of the header grows by each round, or nil.
func (r *reducer) increment(phi *ir.Instr) ir.Value {
	next, _ := phi.Incoming(r.latch).(*ir.Instr)
	if next == nil || next.Op != ir.OpAdd || !phi.Ty.IsInt() || phi.Ty.Bits < 32 || phi.Ty.Bits > 64 {
		return nil
	}
	for i, arg := range next.Args {
		if arg == phi && !r.Varies(next.Args[1-i], r.loop) {
			return next.Args[1-i]
		}
	}
	return nil
}

// findAffine looks only at the blocks that every round passes: elsewhere a wrap may have gone unnoticed.
func (r *reducer) findAffine() {
	var blocks []*ir.Block
	for n := r.Number(r.latch); r.loop.Contains(n); n = r.Dominators.Parent[n] {
		blocks = append(blocks, r.Blocks[n])
	}
	for _, b := range slices.Backward(blocks) {
		for _, in := range b.Instrs {
			if exact, ok := r.classify(in); ok && len(r.order) < maxAffine {
				r.affine[in], r.order = exact, append(r.order, in)
			}
		}
	}
}

func (r *reducer) classify(in *ir.Instr) (exact wraps, ok bool) {
	const neither = ir.NSW | ir.NUW
	if in.Op == ir.OpPhi {
		if r.Number(in.Block) != r.loop.Header || r.increment(in) == nil {
			return 0, false
		}
		r.counters = append(r.counters, in)
		return in.Incoming(r.latch).(*ir.Instr).Flags & neither, true
	}
	exact, moving := neither, 0
	for _, arg := range in.Args {
		if r.isAffine(arg) {
			exact &= r.affine[arg]
			moving++
		} else if r.Varies(arg, r.loop) {
			return 0, false
		}
	}
	switch {
	case moving == 0 || in.Ty.IsVector():
	case in.Op == ir.OpShl && moving == 1 && in.Flags.Has(ir.NSW) && r.staysPositive(in.Args[0]):
		return neither, true // what keeps a sign of zero loses no bit
	case in.Op == ir.OpAdd, in.Op == ir.OpMul && moving == 1, in.Op == ir.OpShl && !r.isAffine(in.Args[1]):
		return exact & in.Flags, true
	case in.Op == ir.OpSub:
		return exact & in.Flags & ir.NSW, true
	case in.Op == ir.OpOr && in.Flags.Has(ir.Disjoint):
		return exact, true
	case in.Op == ir.OpSExt:
		return ir.NSW, exact.Has(ir.NSW) && r.isAccessedThrough(in)
	case in.Op == ir.OpZExt:
		return neither, exact.Has(ir.NUW) && r.isAccessedThrough(in)
	case in.Op == ir.OpGetElementPtr:
		width := r.before.IndexType(in.Ty)
		return 0, !slices.ContainsFunc(in.Args[1:], func(v ir.Value) bool { return r.isAffine(v) && v.Type() != width })
	}
	return 0, false
}

// staysPositive reports whether v is a counter whose sign bit is never set.
func (r *reducer) staysPositive(v ir.Value) bool {
	phi, _ := v.(*ir.Instr)
	return slices.Contains(r.counters, phi) && r.affine[phi].Has(ir.NSW) &&
		UnsignedBits(phi.Incoming(r.before.Block)) < phi.Ty.Bits && UnsignedBits(r.increment(phi)) < phi.Ty.Bits
}

// isAccessedThrough reports whether each round accesses memory at an address made from v, so that v cannot be poison.
func (r *reducer) isAccessedThrough(v ir.Value) bool {
	return slices.ContainsFunc(r.uses.Of(v), func(use ir.Use) bool {
		user := use.User
		switch {
		case !r.Dominates(user.Block, r.latch):
			return false
		case user.Op == ir.OpLoad || user.Op == ir.OpStore:
			return use.Index == len(user.Args)-1
		}
		return user.Op == ir.OpGetElementPtr && r.isAccessedThrough(user)
	})
}

// exitTest gives the latch's test of whether a counter that steps by one has reached a fixed value, and that counter.
func (r *reducer) exitTest() (test, counter *ir.Instr) {
	branch := r.latch.Terminator()
	if branch.Op != ir.OpBr || len(branch.Args) == 0 {
		return nil, nil
	}
	test, _ = branch.Args[0].(*ir.Instr)
	if test == nil || test.Op != ir.OpICmp || test.Pred != ir.ICmpEQ && test.Pred != ir.ICmpNE ||
		test.Block != r.latch {
		return nil, nil
	}
	for _, phi := range r.counters {
		next := slices.Index(test.Args, phi.Incoming(r.latch))
		if next >= 0 && !r.Varies(test.Args[1-next], r.loop) && r.increment(phi) == r.before.Int(phi.Ty, 1) {
			return test, phi
		}
	}
	return nil, nil
}

func (r *reducer) countDown(test, counter *ir.Instr) {
	end := test.Args[1-slices.Index(test.Args, counter.Incoming(r.latch))]
	b, left := ir.Before(test), counter.Block.NewPhi(counter.Ty)
	next := b.BinaryInt(ir.OpAdd, left, -1)
	left.AddIncoming(r.before.Binary(ir.OpSub, end, r.initial(counter)), r.before.Block)
	left.AddIncoming(next, r.latch)
	test.Args = []ir.Value{next, b.Zero(counter.Ty)}
}

// group gathers the addresses that differ only by constants, since an access adds those for nothing.
func (r *reducer) group(roots []*ir.Instr) (groups [][]*ir.Instr) {
	// Integers come first, as in llc.
	slices.SortStableFunc(roots, func(a, b *ir.Instr) int { return int(a.Ty.Kind) - int(b.Ty.Kind) })
	for _, in := range roots {
		i := slices.IndexFunc(groups, func(group []*ir.Instr) bool {
			_, fixed := r.distance(group[0], in)
			return fixed
		})
		if i < 0 {
			groups = append(groups, []*ir.Instr{in})
		} else {
			groups[i] = append(groups[i], in)
		}
	}
	return groups
}

func (r *reducer) distance(from, to *ir.Instr) (bytes int64, fixed bool) {
	if !from.Ty.IsPointer() || from.Ty != to.Ty {
		return 0, false
	}
	p, q := r.before.Layout.Decompose(from), r.before.Layout.Decompose(to)
	return q.Offset - p.Offset, p.Base == q.Base && p.HasTermsOf(&q)
}

// carry gives a group a phi, whose increment b builds.
func (r *reducer) carry(group []*ir.Instr, b *ir.Builder) {
	lowest := slices.MinFunc(group, func(x, y *ir.Instr) int {
		bytes, _ := r.distance(y, x)
		return cmp.Compare(bytes, 0)
	})
	phi := r.Blocks[r.loop.Header].NewPhi(lowest.Ty)
	phi.AddIncoming(r.initial(lowest), r.before.Block)
	if step := r.step(lowest); lowest.Ty.IsPointer() {
		phi.AddIncoming(b.Offset(phi, step), r.latch)
	} else {
		phi.AddIncoming(b.Binary(ir.OpAdd, phi, step), r.latch)
	}
	for _, in := range group {
		var with ir.Value = phi
		if bytes, _ := r.distance(lowest, in); bytes != 0 {
			with = ir.Before(in).Offset(phi, b.Int(b.IndexType(in.Ty), bytes))
		}
		for _, use := range r.uses.Of(in) {
			if !r.isAffine(use.User) && use.User.Args[use.Index] == in {
				use.User.Args[use.Index] = with
			}
		}
	}
}

// initial computes, before the loop, what a value is in the first round.
func (r *reducer) initial(v ir.Value) ir.Value {
	if !r.isAffine(v) {
		return v
	}
	in := v.(*ir.Instr)
	if in.Op == ir.OpPhi {
		return in.Incoming(r.before.Block)
	}
	if known := r.initials[v]; known != nil {
		return known
	}
	twin := &ir.Instr{Op: in.Op, Ty: in.Ty, Elem: in.Elem}
	r.initials[v] = twin
	for _, arg := range in.Args {
		twin.Args = append(twin.Args, r.initial(arg))
	}
	return r.before.Add(twin)
}

// step computes, before the loop, what a value grows by each round; for a pointer, in bytes.
func (r *reducer) step(v ir.Value) ir.Value {
	b, t := r.before, v.Type()
	if t.IsPointer() {
		t = b.IndexType(t)
	}
	if !r.isAffine(v) {
		return b.Zero(t)
	}
	switch in := v.(*ir.Instr); in.Op {
	case ir.OpPhi:
		return r.increment(in)
	case ir.OpSExt, ir.OpZExt:
		return r.wideStep(in.Args[0], in)
	case ir.OpGetElementPtr:
		sum := r.step(in.Args[0])
		for _, s := range b.Layout.Steps(in) {
			if r.isAffine(s.Index) {
				sum = b.Binary(ir.OpAdd, sum, b.BinaryInt(ir.OpMul, r.step(s.Index), s.Stride))
			}
		}
		return sum
	default:
		return r.combineSteps(stepOf{value: in}, r.step, func(v ir.Value) ir.Value { return v })
	}
}

// wideStep is step for a value under an extension. It extends the operands first, as their step alone may wrap.
func (r *reducer) wideStep(v ir.Value, extension *ir.Instr) ir.Value {
	widen := func(v ir.Value) ir.Value { return r.before.Resize(extension.Op, extension.Ty, v) }
	if !r.isAffine(v) {
		return r.before.Zero(extension.Ty)
	}
	in := v.(*ir.Instr)
	if in.Op == ir.OpPhi || in.Op.IsCast() {
		return widen(r.step(in))
	}
	return r.combineSteps(stepOf{value: in, extension: extension}, func(v ir.Value) ir.Value {
		return r.wideStep(v, extension)
	}, widen)
}

func (r *reducer) combineSteps(key stepOf, step, fixed func(ir.Value) ir.Value) ir.Value {
	op := key.value.Op
	x := key.value.Args[0]
	y := key.value.Args[1]
	switch {
	case r.steps[key] != nil:
	case op == ir.OpSub:
		r.steps[key] = r.before.Binary(ir.OpSub, step(x), step(y))
	case op == ir.OpAdd || op == ir.OpOr:
		r.steps[key] = r.before.Binary(ir.OpAdd, step(x), step(y))
	case r.isAffine(y):
		r.steps[key] = r.before.Binary(op, step(y), fixed(x))
	default:
		r.steps[key] = r.before.Binary(op, step(x), fixed(y))
	}
	return r.steps[key]
}
