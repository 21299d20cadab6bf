package prepare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/irlower"
)

// When all lanes update one address, the first does it for all, and each works out the old value that it would have
// seen. A uniform operand is multiplied by the count of lanes; different ones are combined in a loop over the lanes.

// combining tells how the operands of several lanes make one.
type combining struct {
	// scan combines two operands, and identity is the bits of the one that changes nothing.
	scan     ir.RMWOp
	identity func(t *ir.Type) apint.Int
}

func noBits(t *ir.Type) apint.Int   { return apint.New(t.Bits, 0) }
func allBits(t *ir.Type) apint.Int  { return apint.Ones(t.Bits) }
func signOnly(t *ir.Type) apint.Int { return apint.Bit(t.Bits, t.Bits-1) }
func butSign(t *ir.Type) apint.Int  { return signOnly(t).Not() }

func quietNaN(t *ir.Type) apint.Int {
	if t == ir.Float {
		return apint.Unsigned(32, uint64(math.Float32bits(float32(math.Inf(1))))|1<<22)
	}
	return apint.Unsigned(64, math.Float64bits(math.Inf(1))|1<<51)
}

var combinings = map[ir.RMWOp]combining{
	ir.RMWAdd:  {scan: ir.RMWAdd, identity: noBits},
	ir.RMWSub:  {scan: ir.RMWAdd, identity: noBits},
	ir.RMWAnd:  {scan: ir.RMWAnd, identity: allBits},
	ir.RMWOr:   {scan: ir.RMWOr, identity: noBits},
	ir.RMWXor:  {scan: ir.RMWXor, identity: noBits},
	ir.RMWMax:  {scan: ir.RMWMax, identity: signOnly},
	ir.RMWMin:  {scan: ir.RMWMin, identity: butSign},
	ir.RMWUMax: {scan: ir.RMWUMax, identity: noBits},
	ir.RMWUMin: {scan: ir.RMWUMin, identity: allBits},
	ir.RMWFAdd: {scan: ir.RMWFAdd, identity: signOnly},
	ir.RMWFSub: {scan: ir.RMWFAdd, identity: signOnly},
	ir.RMWFMax: {scan: ir.RMWFMax, identity: quietNaN},
	ir.RMWFMin: {scan: ir.RMWFMin, identity: quietNaN},
}

// bufferOperations are the buffer atomics that can be combined.
var bufferOperations = map[intrinsic.BufferOperation]ir.RMWOp{
	intrinsic.BufferAdd:  ir.RMWAdd,
	intrinsic.BufferSub:  ir.RMWSub,
	intrinsic.BufferAnd:  ir.RMWAnd,
	intrinsic.BufferOr:   ir.RMWOr,
	intrinsic.BufferXor:  ir.RMWXor,
	intrinsic.BufferSMin: ir.RMWMin,
	intrinsic.BufferSMax: ir.RMWMax,
	intrinsic.BufferUMin: ir.RMWUMin,
	intrinsic.BufferUMax: ir.RMWUMax,
}

// update is an atomic operation that can be combined.
type update struct {
	*ir.Instr
	operation ir.RMWOp
	// operand is the index of the argument that lanes may disagree on.
	operand int
}

func updateOf(in *ir.Instr) (u update, ok bool) {
	if in.Op == ir.OpAtomicRMW {
		space := in.Args[0].Type().AddrSpace
		_, ok = combinings[in.RMW]
		return update{Instr: in, operation: in.RMW, operand: 1},
			ok && (space == addrspace.Global || space == addrspace.Local)
	}
	if !strings.Contains(in.IntrinsicName(), ".atomic.") {
		return u, false
	}
	buffer := intrinsic.BufferOf(intrinsicOf(in))
	if buffer == nil {
		return u, false
	}
	u.Instr = in
	u.operation, ok = bufferOperations[buffer.Operation]
	return u, ok
}

// CombineAtomics is the pass amdgpu-atomic-optimizer.
func CombineAtomics(f *fn.Func) {
	var updates []update
	for in := range f.IR.All() {
		if !in.Op.In(ir.Calls|ir.OpAtomicRMW.Only()) || in.Ty.Bits != 32 && in.Ty.Bits != 64 {
			continue
		}
		if u, ok := updateOf(in); ok {
			updates = append(updates, u)
		}
	}
	if updates == nil || fn.MaxWorkGroupSize(f.Function) == 1 {
		return
	}
	varies := divergent(f)
	uses := f.IR.UseCounts()
	replaced := map[ir.Value]ir.Value{}
	for _, u := range updates {
		others := slices.Delete(slices.Clone(u.Args), u.operand, u.operand+1)
		if slices.ContainsFunc(others, func(v ir.Value) bool { return varies.Get(v) }) {
			continue
		}
		c := &combiner{update: u, combining: combinings[u.operation], wave: f.Module.IntType(f.M.WaveSize())}
		c.returns, c.uniform = uses.Of(u.Instr) > 0, !varies.Get(u.Args[u.operand])
		if f.FI.Switches.AtomicStrategy == "DPP" && !c.uniform {
			if !f.M.Has(subtarget.DPP) {
				continue
			}
			c.byDPP = f.M.Subtarget
		}
		if f.IR.CallConv == ir.CallAMDGPUPS {
			// Helper lanes must not count.
			replaced[u.Instr] = c.onlyIf(u.Instr, ir.Before(u.Instr).Call("llvm.amdgcn.ps.live", ir.I1), c.build)
		} else {
			replaced[u.Instr] = c.build(u.Instr)
		}
	}
	f.IR.Replace(replaced)
}

type combiner struct {
	update
	combining
	wave             *ir.Type
	returns, uniform bool
	// byDPP is the subtarget, if lanes are to be scanned without a loop.
	byDPP *subtarget.Subtarget
}

// onlyIf builds, before an instruction, a branch round what build makes, and gives that value or poison.
func (c *combiner) onlyIf(before *ir.Instr, condition ir.Value, build func(*ir.Instr) ir.Value) ir.Value {
	head, f := before.Block, before.Block.Func
	join := f.SplitBefore(before, "")
	then := f.NewBlock("", join)
	ir.AtEnd(head).Branch(condition, then, join)
	ir.AtEnd(then).Branch(nil, join)
	end := then.Terminator()
	v := build(end)
	if !c.returns {
		return f.Module.Poison(c.Ty)
	}
	phi := join.NewPhi(c.Ty)
	phi.AddIncoming(f.Module.Poison(c.Ty), head)
	phi.AddIncoming(v, end.Block)
	return phi
}

func (c *combiner) ballot(b *ir.Builder) ir.Value {
	return b.Call("llvm.amdgcn.ballot."+c.wave.Mangled(), c.wave, b.Bool(true))
}

// rank counts the lanes of a mask that are below this one.
func (c *combiner) rank(b *ir.Builder, mask ir.Value) ir.Value {
	if c.wave == ir.I32 {
		return b.Call("llvm.amdgcn.mbcnt.lo", ir.I32, mask, b.Zero(ir.I32))
	}
	low, high := b.Cast(ir.OpTrunc, ir.I32, mask), b.Cast(ir.OpTrunc, ir.I32, b.BinaryInt(ir.OpLShr, mask, 32))
	return b.Call("llvm.amdgcn.mbcnt.hi", ir.I32, high, b.Call("llvm.amdgcn.mbcnt.lo", ir.I32, low, b.Zero(ir.I32)))
}

// times combines count copies of the operand, or gives nil if any number of them above zero is as good as one.
func (c *combiner) times(b *ir.Builder, count func() ir.Value) ir.Value {
	v := c.Args[c.operand]
	if c.scan == ir.RMWFAdd {
		return b.Binary(ir.OpFMul, v, b.Cast(ir.OpUIToFP, c.Ty, b.Resize(ir.OpZExt, ir.I32, count())))
	}
	if c.scan != ir.RMWAdd && c.scan != ir.RMWXor {
		return nil
	}
	n := b.Resize(ir.OpZExt, c.Ty, count())
	if c.scan == ir.RMWXor {
		n = b.BinaryInt(ir.OpAnd, n, 1)
	}
	if v == b.Int(c.Ty, 1) {
		return n
	}
	return b.Binary(ir.OpMul, v, n)
}

func (c *combiner) build(before *ir.Instr) ir.Value {
	b := ir.Before(before)
	lanes := c.ballot(b)
	rank, v := c.rank(b, lanes), c.Args[c.operand]
	var total, below ir.Value
	var last *ir.Block
	if c.uniform {
		total = cmp.Or(c.times(b, func() ir.Value { return b.Intrinsic("ctpop", lanes) }), v)
	} else if c.byDPP != nil {
		total, below = c.scanByDPP(b, c.byDPP)
	} else {
		total, below = c.scanLanes(before)
		last = before.Block
	}
	first := ir.Before(before).Compare(ir.ICmpEQ, rank, b.Zero(ir.I32))
	old := c.onlyIf(before, first, func(end *ir.Instr) ir.Value {
		once := c.Twin()
		once.Args[c.operand] = total
		return ir.Before(end).Add(once)
	})
	if last != nil { // where llc has it
		f := last.Func
		f.Blocks = append(slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool { return b == last }), last)
	}
	if !c.returns {
		return old
	}
	b = ir.Before(before)
	old = b.Intrinsic("amdgcn.readfirstlane", old)
	if c.uniform {
		below = c.times(b, func() ir.Value { return rank })
	} else if c.byDPP != nil {
		below = b.Intrinsic("amdgcn.strict.wwm", below)
	}
	if below == nil {
		below = b.Select(first, b.FromInt(c.Ty, c.identity(c.Ty)), v)
	}
	result := irlower.Apply(b, c.operation, old, below)
	if c.Ty.IsFloat() {
		// Even the identity may change a float: it makes a signalling NaN quiet.
		return b.Select(first, old, result)
	}
	return result
}

// scanLanes builds a loop that combines the operands of all lanes, and for each lane those of the lanes below it.
func (c *combiner) scanLanes(before *ir.Instr) (total, below ir.Value) {
	head, f := before.Block, before.Block.Func
	lanes := c.ballot(ir.Before(before))
	loop := f.NewBlock("ComputeLoop", nil)
	end := f.SplitBefore(before, "ComputeEnd")
	ir.AtEnd(head).Branch(nil, loop)
	b := ir.AtEnd(loop)
	carried := func(initial ir.Value) *ir.Instr {
		phi := b.Add(&ir.Instr{Op: ir.OpPhi, Ty: initial.Type()})
		phi.AddIncoming(initial, head)
		return phi
	}
	sum := carried(b.FromInt(c.Ty, c.identity(c.Ty)))
	var sums *ir.Instr
	if c.returns {
		sums = carried(b.Poison(c.Ty))
	}
	waiting := carried(lanes)
	next := b.Intrinsic("cttz", waiting, b.Bool(true))
	lane := b.Cast(ir.OpTrunc, ir.I32, next)
	operand := b.Intrinsic("amdgcn.readlane", c.Args[c.operand], lane)
	if c.returns {
		below = b.Intrinsic("amdgcn.writelane", sum, lane, sums)
		sums.AddIncoming(below, loop)
	}
	total = irlower.Apply(b, c.scan, sum, operand)
	sum.AddIncoming(total, loop)
	left := b.Binary(ir.OpAnd, waiting, b.Not(b.Binary(ir.OpShl, b.Int(c.wave, 1), next)))
	waiting.AddIncoming(left, loop)
	b.Branch(b.Compare(ir.ICmpEQ, left, b.Zero(c.wave)), end, loop)
	return total, below
}
