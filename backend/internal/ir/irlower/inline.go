package irlower

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// maxInlined bounds the instructions that inlining adds to a module. Beyond that calls stay calls.
const maxInlined = 500_000

// InlineAlways replaces the calls that are marked alwaysinline, or whose callee is, with the callee's body. It then
// removes such functions where nothing needs them any more.
func InlineAlways(m *ir.Module) {
	if !slices.ContainsFunc(m.Functions, mentionsInlining) {
		return
	}
	room, finished := maxInlined, map[*ir.Function]bool{}
	for _, f := range m.CallGraph().BottomUp() {
		results := map[ir.Value]ir.Value{}
		for _, call := range f.Instrs() {
			// A callee that is not finished is part of a recursion.
			if callee := call.CalledFunction(); finished[callee] && mustInline(call, callee) && callee.Size() <= room {
				room -= callee.Size()
				results[call] = inline(call, callee)
			}
		}
		f.Replace(results)
		finished[f] = canInline(f)
	}
	graph := m.CallGraph()
	needed := graph.Escapes
	for _, callees := range graph.Callees {
		for _, callee := range callees {
			needed[callee] = true
		}
	}
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool {
		discardable := f.IsLocal() || f.Linkage == ir.LinkOnce || f.Linkage == ir.LinkOnceODR
		return discardable && f.Attrs.Has("alwaysinline") && !needed[f]
	})
}

func mentionsInlining(f *ir.Function) bool {
	return f.Attrs.Has("alwaysinline") || slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool {
			return in.Call != nil && in.Call.Attrs.Has("alwaysinline")
		})
	})
}

func mustInline(call *ir.Instr, callee *ir.Function) bool {
	return (callee.Attrs.Has("alwaysinline") || call.Call.Attrs.Has("alwaysinline")) && call.Op == ir.OpCall &&
		!call.Call.Attrs.Has("noinline") && call.Call.Sig == callee.Sig && call.Call.CallConv == callee.CallConv &&
		len(call.Call.Bundles) == 0 && len(call.CallArgs()) == len(callee.Params)
}

// canInline reports whether a body means the same in another function.
func canInline(f *ir.Function) bool {
	return !f.IsDeclaration() && !slices.ContainsFunc(f.Instrs(), func(in *ir.Instr) bool {
		switch in.Op {
		case ir.OpAlloca:
			_, fixed := in.Args[0].(*ir.Const)
			return !fixed || in.Block != f.Blocks[0]
		case ir.OpCall:
			return in.CalledFunction() == f || in.Flags.Has(ir.MustTail) || len(in.Call.Bundles) > 0 ||
				in.IntrinsicIs("va_start")
		case ir.OpBr, ir.OpSwitch, ir.OpRet, ir.OpUnreachable:
			return false
		}
		return in.Op.IsTerminator()
	})
}

// inline puts a copy of the callee before a call, and gives the result of that.
func inline(call *ir.Instr, callee *ir.Function) ir.Value {
	head, f := call.Block, call.Block.Func
	values := map[ir.Value]ir.Value{}
	for i, p := range callee.Params {
		values[p] = argument(call, p, call.Args[i])
	}
	exit := f.SplitBefore(call, callee.Name+".exit")
	blocks := map[*ir.Block]*ir.Block{callee.Blocks[0]: head}
	for _, b := range callee.Blocks[1:] {
		blocks[b] = f.NewBlock(inlinedName(b.Name), exit)
	}
	var copies, returns []*ir.Instr
	for _, in := range callee.Instrs() {
		c := copyOf(in, blocks)
		switch in.Op {
		case ir.OpAlloca:
			f.Blocks[0].Insert(0, c)
		case ir.OpRet:
			returns = append(returns, c)
			fallthrough
		default:
			ir.AtEnd(blocks[in.Block]).Add(c)
		}
		f.GiveName(c, inlinedName(in.Name))
		values[in], copies = c, append(copies, c)
	}
	for _, c := range copies {
		for i, arg := range c.Args {
			if v := values[arg]; v != nil {
				c.Args[i] = v
			}
		}
	}
	return finish(call, returns)
}

func inlinedName(name string) string {
	if name == "" {
		return ""
	}
	return name + ".i"
}

// argument gives what a parameter stands for: the argument, or a copy of the memory that is passed by value.
func argument(call *ir.Instr, p *ir.Param, arg ir.Value) ir.Value {
	i := slices.IndexFunc(p.Attrs, func(a ir.Attr) bool { return a.Name == "byval" })
	if i < 0 {
		return arg
	}
	b, t := ir.Before(call), p.Attrs[i].Type
	own := &ir.Instr{
		Op: ir.OpAlloca, Ty: p.Ty, Elem: t, Args: []ir.Value{b.Int(ir.I32, 1)},
		Align: max(b.Layout.Align(t), int(p.Attrs.Int("align"))),
	}
	call.Block.Func.Blocks[0].Insert(0, own)
	b.Call("llvm.memcpy."+p.Ty.Mangled()+"."+p.Ty.Mangled()+".i64", ir.Void,
		own, arg, b.Int(ir.I64, int64(b.Layout.StoreSize(t))), b.Bool(false))
	return own
}

// copyOf leaves out what held only for one run of the callee, or only in its frame.
func copyOf(in *ir.Instr, blocks map[*ir.Block]*ir.Block) *ir.Instr {
	c := &ir.Instr{
		Op: in.Op, Pred: in.Pred, RMW: in.RMW, Ordering: in.Ordering, FailureOrdering: in.FailureOrdering,
		Flags: in.Flags &^ ir.Tail, Ty: in.Ty, Args: slices.Clone(in.Args), Elem: in.Elem, Indices: in.Indices,
		Align: in.Align, SyncScope: in.SyncScope, Call: in.Call, Line: in.Line,
	}
	c.Metadata = slices.DeleteFunc(slices.Clone(in.Metadata), func(a ir.Attachment) bool {
		return a.Kind == "alias.scope" || a.Kind == "noalias" || a.Kind == "dbg"
	})
	for _, b := range in.Blocks {
		c.Blocks = append(c.Blocks, blocks[b])
	}
	return c
}

// finish leads the copied returns to what follows the call, and gives their value.
func finish(call *ir.Instr, returns []*ir.Instr) ir.Value {
	exit, f := call.Block, call.Block.Func
	var result ir.Value = f.Module.Poison(call.Ty)
	switch {
	case call.Ty == ir.Void || len(returns) == 0:
	case len(returns) == 1:
		result = returns[0].Args[0]
	default:
		phi := exit.NewPhi(call.Ty)
		for _, ret := range returns {
			phi.AddIncoming(ret.Args[0], ret.Block)
		}
		result = phi
	}
	for _, ret := range returns {
		ret.Become(ir.OpBr, nil, exit)
	}
	if len(returns) == 1 {
		f.JoinNext(returns[0].Block)
	}
	return result
}
