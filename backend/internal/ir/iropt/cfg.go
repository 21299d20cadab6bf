package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
)

// AddPreheaders gives each natural loop one block before it, where what the loop needs can be computed.
func AddPreheaders(f *ir.Function) {
	if len(f.Blocks) == 1 {
		return
	}
	shape := f.Shape()
	for _, loop := range shape.Loops() {
		if shape.Preheader(loop) != nil {
			continue
		}
		// It stands behind a block that leads to it, so that this can fall through.
		header, outside := shape.Blocks[loop.Header], entering(shape, loop)
		before := header
		if previous := shape.Blocks[loop.Header-1]; !slices.Contains(outside, previous) {
			if next := shape.Number(outside[0]) + 1; next < len(shape.Blocks) {
				before = shape.Blocks[next]
			}
		}
		AddPreheader(shape, loop, header.Name+".preheader", before)
	}
}

func entering(shape *ir.Shape, loop *flow.Cycle) (outside []*ir.Block) {
	for _, n := range shape.Preds[loop.Header] {
		if !loop.Contains(n) {
			outside = append(outside, shape.Blocks[n])
		}
	}
	return outside
}

// AddPreheader leads all edges into a loop through a new block, which stands before the given one.
func AddPreheader(shape *ir.Shape, loop *flow.Cycle, name string, before *ir.Block) {
	header, outside := shape.Blocks[loop.Header], entering(shape, loop)
	preheader := header.Func.NewBlock(name, before)
	ir.AtEnd(preheader).Branch(nil, header)
	for _, phi := range header.Phis() {
		merged := &ir.Instr{Op: ir.OpPhi, Ty: phi.Ty}
		for _, from := range outside {
			merged.AddIncoming(phi.Incoming(from), from)
		}
		for _, from := range outside {
			phi.RemoveIncoming(from)
		}
		if slices.ContainsFunc(merged.Args, func(v ir.Value) bool { return v != merged.Args[0] }) {
			phi.AddIncoming(ir.AfterPhis(preheader).Add(merged), preheader)
		} else {
			phi.AddIncoming(merged.Args[0], preheader)
		}
	}
	for _, from := range outside {
		from.Retarget(header, preheader)
	}
}

// SimplifyCFG folds branches on constants, removes the blocks that only jump on, and joins those that always follow
// one another. A loop keeps a preheader. Like llc, it joins blocks only in a function where it finds other work.
func SimplifyCFG(f *ir.Function) {
	if len(f.Blocks) == 1 {
		return
	}
	blocks := len(f.Blocks)
	changed := f.MayHave(ir.OpGetElementPtr.Only()) && f.Any(ir.AnyOpcode, takesFromAfar)
	for _, b := range f.Blocks {
		ways := len(b.Succs())
		foldBranch(b)
		changed = changed || len(b.Succs()) < ways
	}
	RemoveUnreachable(f)
	shape := f.Shape()
	s := newSimplifier(f)
	preheaders := map[*ir.Block]bool{}
	for _, loop := range shape.Loops() {
		preheaders[shape.Preheader(loop)] = true
	}
	for _, b := range f.Blocks[1:] {
		if !preheaders[b] && onlyJumps(b) {
			s.bypass(b)
		}
	}
	changed = changed || len(f.Blocks)-len(s.gone) < blocks || len(preheaders) > 0
	for _, b := range f.Blocks {
		for changed && !s.gone[b] && b.Terminator().Op == ir.OpBr && len(b.Succs()) == 1 &&
			len(s.preds[b.Succs()[0]]) == 1 {
			s.absorb(b, b.Succs()[0])
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool { return s.gone[b] })
	f.Replace(s.replaced)
}

// takesFromAfar reports whether an instruction reads an address from another block, which llc repeats
// in its own.
func takesFromAfar(in *ir.Instr) bool {
	return in.Op != ir.OpPhi && slices.ContainsFunc(in.Args, func(v ir.Value) bool {
		def, _ := v.(*ir.Instr)
		return def != nil && def.Block != in.Block && def.Op == ir.OpGetElementPtr
	})
}

func onlyJumps(b *ir.Block) bool {
	return len(b.Instrs) == len(b.Phis())+1 && b.Terminator().Op == ir.OpBr && len(b.Succs()) == 1
}

// Bypass removes those of the given blocks that only jump on.
func Bypass(f *ir.Function, blocks []*ir.Block) {
	if !slices.ContainsFunc(blocks, onlyJumps) {
		return
	}
	s := newSimplifier(f)
	for _, b := range blocks {
		if onlyJumps(b) {
			s.bypass(b)
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool { return s.gone[b] })
}

func foldBranch(b *ir.Block) {
	branch := b.Terminator()
	if branch.Op != ir.OpBr || len(branch.Args) == 0 {
		return
	}
	c, _ := branch.Args[0].(*ir.Const)
	taken, other := branch.Blocks[0], branch.Blocks[1]
	if taken != other && (c == nil || c.Kind != ir.ConstInt) {
		return
	}
	if c != nil && c.IsZero() {
		taken, other = other, taken
	}
	for _, phi := range other.Phis() {
		v := phi.Incoming(b)
		phi.RemoveIncoming(b)
		if other == taken {
			phi.AddIncoming(v, b)
		}
	}
	branch.Args, branch.Blocks = nil, []*ir.Block{taken}
}

type simplifier struct {
	preds map[*ir.Block][]*ir.Block
	// uses holds those of phis; it is nil until one is asked for.
	uses     *ir.Uses
	replaced map[ir.Value]ir.Value
	gone     map[*ir.Block]bool
}

func newSimplifier(f *ir.Function) *simplifier {
	return &simplifier{preds: f.Preds(), replaced: map[ir.Value]ir.Value{}, gone: map[*ir.Block]bool{}}
}

func (s *simplifier) usesOf(phi *ir.Instr) []ir.Use {
	if s.uses == nil {
		s.uses = phi.Block.Func.UsesWhere(func(def *ir.Instr, _ ir.Use) bool { return def.Op == ir.OpPhi })
	}
	return s.uses.Of(phi)
}

// bypass leads the edges into a block that holds only phis to its successor, if the phis there can tell them apart.
func (s *simplifier) bypass(b *ir.Block) {
	to := b.Succs()[0]
	through := func(phi *ir.Instr, pred *ir.Block) ir.Value {
		if inner, ok := phi.Incoming(b).(*ir.Instr); ok && inner.Block == b {
			return inner.Incoming(pred)
		}
		return phi.Incoming(b)
	}
	escapes := func(phi *ir.Instr) bool {
		return slices.ContainsFunc(s.usesOf(phi), func(use ir.Use) bool {
			user := use.User
			if s.gone[user.Block] {
				return false
			}
			for i, arg := range user.Args {
				if arg == phi && (user.Op != ir.OpPhi || user.Block != to || user.Blocks[i] != b) {
					return true
				}
			}
			return false
		})
	}
	clashes := func(pred *ir.Block) bool {
		op := pred.Terminator().Op
		return op != ir.OpBr && op != ir.OpSwitch || slices.Contains(pred.Succs(), to) &&
			slices.ContainsFunc(to.Phis(), func(phi *ir.Instr) bool { return phi.Incoming(pred) != through(phi, pred) })
	}
	if to == b || len(s.preds[to]) == 1 || slices.ContainsFunc(b.Phis(), escapes) ||
		slices.ContainsFunc(s.preds[b], clashes) {
		return
	}
	for _, phi := range to.Phis() {
		for _, pred := range s.preds[b] {
			v := through(phi, pred)
			phi.AddIncoming(v, pred)
			if s.uses != nil {
				s.uses.Record(v, ir.Use{User: phi})
			}
		}
		phi.RemoveIncoming(b)
	}
	for _, pred := range s.preds[b] {
		pred.Retarget(b, to)
	}
	s.preds[to] = append(slices.DeleteFunc(s.preds[to], func(pred *ir.Block) bool { return pred == b }), s.preds[b]...)
	s.gone[b] = true
}

// absorb appends to a block the one that it alone jumps to.
func (s *simplifier) absorb(b, next *ir.Block) {
	for _, phi := range next.Phis() {
		s.replaced[phi] = phi.Args[0]
	}
	b.Instrs = b.Instrs[:len(b.Instrs)-1]
	b.Insert(len(b.Instrs), next.Instrs[len(next.Phis()):]...)
	for _, to := range b.Succs() {
		for _, phi := range to.Phis() {
			renameBlock(phi.Blocks, next, b)
		}
		renameBlock(s.preds[to], next, b)
	}
	s.gone[next] = true
	if b.Name == "" {
		b.Name = next.Name
	}
}

func renameBlock(blocks []*ir.Block, old, to *ir.Block) {
	for i, b := range blocks {
		if b == old {
			blocks[i] = to
		}
	}
}

// CloseLoops leads each value that is used outside its loop through a phi in the loop's exit, where that is one block
// which nothing else leads to.
func CloseLoops(f *ir.Function) {
	if len(f.Blocks) == 1 {
		return
	}
	shape := f.Shape()
	loops := shape.Loops()
	if len(loops) == 0 {
		return
	}
	uses := f.UsesWhere(func(def *ir.Instr, use ir.Use) bool {
		return def.Block != use.Block() && shape.Loop(def.Block) != nil
	})
	for _, loop := range slices.Backward(loops) {
		exits := loop.Exits()
		if len(exits) != 1 || len(shape.Preds[exits[0]]) != 1 {
			continue
		}
		exit, latch := shape.Blocks[exits[0]], shape.Blocks[shape.Preds[exits[0]][0]]
		added := 0
		upwards := func(a, b int) int { return shape.Dominators.Rank(b) - shape.Dominators.Rank(a) }
		for _, n := range slices.SortedFunc(slices.Values(loop.Blocks), upwards) {
			for _, def := range shape.Blocks[n].Instrs {
				var phi *ir.Instr
				for _, use := range uses.Of(def) {
					if use.User.Args[use.Index] != def || loop.Contains(shape.Number(use.Block())) {
						continue
					}
					if phi == nil {
						phi = &ir.Instr{Op: ir.OpPhi, Ty: def.Ty}
						exit.Insert(added, phi)
						added++
						phi.AddIncoming(def, latch)
					}
					use.User.Args[use.Index] = phi
					uses.Record(phi, use)
				}
			}
		}
	}
}
