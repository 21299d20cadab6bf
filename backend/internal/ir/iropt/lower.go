package iropt

import (
	"cmp"

	"github.com/litrun/litrun/backend/internal/ir"
)

// LowerSwitches turns each switch into a chain of compares.
func LowerSwitches(f *ir.Function) {
	for _, in := range f.Instrs() {
		if in.Op != ir.OpSwitch {
			continue
		}
		origin, values := in.Block, map[*ir.Instr]ir.Value{}
		for _, to := range in.Blocks {
			for _, phi := range to.Phis() {
				if values[phi] == nil {
					values[phi] = phi.Incoming(origin)
					phi.RemoveIncoming(origin)
				}
			}
		}
		in.Remove()
		at := origin
		edge := func(to *ir.Block) *ir.Block {
			for _, phi := range to.Phis() {
				phi.AddIncoming(values[phi], at)
			}
			return to
		}
		for i := 1; i < len(in.Args); i++ {
			b, next := ir.AtEnd(at), f.NewBlock("LeafBlock", in.Blocks[0])
			b.Branch(b.Compare(ir.ICmpEQ, in.Args[0], in.Args[i]), edge(in.Blocks[i]), next)
			at = next
		}
		ir.AtEnd(at).Branch(nil, edge(in.Blocks[0]))
	}
}

var (
	rmwOperators = map[ir.RMWOp]ir.Opcode{
		ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWOr: ir.OpOr, ir.RMWXor: ir.OpXor,
		ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub,
	}
	rmwKeeps = map[ir.RMWOp]ir.Predicate{
		ir.RMWMax: ir.ICmpSGT, ir.RMWMin: ir.ICmpSLE, ir.RMWUMax: ir.ICmpUGT, ir.RMWUMin: ir.ICmpULE,
	}
	rmwIntrinsics = map[ir.RMWOp]string{
		ir.RMWFMax: "maxnum", ir.RMWFMin: "minnum", ir.RMWFMaximum: "maximum", ir.RMWFMinimum: "minimum",
		ir.RMWUSubSat: "usub.sat",
	}
)

// Combine builds the value that an atomicrmw stores, from the one that it has loaded.
func Combine(b *ir.Builder, rmw *ir.Instr, old ir.Value) ir.Value {
	t, v := rmw.Ty, rmw.Args[1]
	if op, ok := rmwOperators[rmw.RMW]; ok {
		return b.Binary(op, old, v)
	} else if p, ok := rmwKeeps[rmw.RMW]; ok {
		return b.Select(b.Compare(p, old, v), old, v)
	} else if name, ok := rmwIntrinsics[rmw.RMW]; ok {
		return b.Call("llvm."+name+"."+t.Mangled(), t, old, v)
	}
	switch rmw.RMW {
	case ir.RMWNand:
		return b.Binary(ir.OpXor, b.Binary(ir.OpAnd, old, v), b.Int(t, -1))
	case ir.RMWUIncWrap:
		return b.Select(b.Compare(ir.ICmpUGE, old, v), b.Zero(t), b.Binary(ir.OpAdd, old, b.Int(t, 1)))
	case ir.RMWUDecWrap:
		wraps := b.Binary(ir.OpOr, b.Compare(ir.ICmpEQ, old, b.Zero(t)), b.Compare(ir.ICmpUGT, old, v))
		return b.Select(wraps, v, b.Binary(ir.OpSub, old, b.Int(t, 1)))
	case ir.RMWUSubCond:
		return b.Select(b.Compare(ir.ICmpUGE, old, v), b.Binary(ir.OpSub, old, v), old)
	}
	return v
}

// ToExchangeLoop builds a compare-and-exchange loop for an atomicrmw, and gives the value that replaces it.
func ToExchangeLoop(rmw *ir.Instr) ir.Value {
	f := rmw.Block.Func
	head := rmw.Block
	t := rmw.Ty
	end := f.SplitBefore(rmw, "atomicrmw.end")
	loop, b := f.NewBlock("atomicrmw.start", end), ir.AtEnd(head)
	first := b.Add(&ir.Instr{Op: ir.OpLoad, Ty: t, Args: rmw.Args[:1:1], Align: rmw.Align})
	b.Branch(nil, loop)

	b, old, bits := ir.AtEnd(loop), loop.NewPhi(t), b.IntType(f.Module.Layout.Bits(t))
	updated := b.Cast(ir.OpBitCast, bits, Combine(b, rmw, old))
	failure := map[ir.Ordering]ir.Ordering{ir.Release: ir.Monotonic, ir.AcqRel: ir.Acquire}[rmw.Ordering]
	exchange := b.Add(&ir.Instr{
		Op: ir.OpCmpXchg, Ty: b.StructType(false, bits, ir.I1),
		Args:     []ir.Value{rmw.Args[0], b.Cast(ir.OpBitCast, bits, old), updated},
		Ordering: rmw.Ordering, FailureOrdering: cmp.Or(failure, rmw.Ordering), SyncScope: rmw.SyncScope,
		Align: rmw.Align, Flags: rmw.Flags & ir.Volatile,
	})
	done, found := b.Member(exchange, 1), b.Cast(ir.OpBitCast, t, b.Member(exchange, 0))
	b.Branch(done, end, loop)
	old.AddIncoming(first, head)
	old.AddIncoming(found, loop)
	return found
}
