package prepare

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/amdgpu/internal/prepare/fatpointer"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/irlower"
	"github.com/litrun/litrun/backend/internal/mir"
)

// ExpandAtomics is the pass atomic-expand. An operation for which no instruction serves becomes a compare-and-exchange
// loop, and one on the stack, which no other lane sees, a load and a store.
func ExpandAtomics(f *fn.Func) {
	atomics := f.IR.Select(ir.Accesses, func(in *ir.Instr) bool { return in.Ordering != ir.NotAtomic })
	if len(atomics) == 0 {
		return
	}
	e, uses := &expander{Func: f, replaced: map[ir.Value]ir.Value{}}, f.IR.UseCounts()
	for _, in := range atomics {
		if in.Op == ir.OpAtomicRMW || in.Op == ir.OpCmpXchg {
			e.expand(in, uses.Of(in) > 0)
		} else if pointer, _ := in.Access(); pointer.Type().AddrSpace == addrspace.Private {
			in.Ordering = ir.NotAtomic
		}
	}
	f.IR.Replace(e.replaced)
}

type expander struct {
	*fn.Func
	replaced map[ir.Value]ir.Value
}

func (e *expander) expand(in *ir.Instr, returns bool) {
	pointer, t := in.Access()
	space, bits := pointer.Type().AddrSpace, e.Module.Layout.Bits(t)
	bitwise := in.Op == ir.OpAtomicRMW && (in.RMW == ir.RMWAnd || in.RMW == ir.RMWOr || in.RMW == ir.RMWXor)
	switch {
	case space == addrspace.Private:
		e.replaced[in] = irlower.Unshared(ir.Before(in), in)
	case bits > 64 || bits&(bits-1) != 0 || in.Align < bits/8:
		mir.Refusef("an %s of %d bits, aligned to %d", in.Op, bits, in.Align)
	case space == addrspace.Flat && bits == 64 && mayBePrivate(in):
		e.replaced[in] = e.avoidPrivate(in, returns)
	case bits < 32 && bitwise:
		e.replaced[in] = irlower.WholeWord(in)
	case bits < 32, in.Op == ir.OpAtomicRMW && !hasInstruction(e.Function, in, returns):
		e.replaced[in] = irlower.ToExchangeLoop(in)
	}
}

// mayBePrivate reports whether metadata leaves it open that a flat address leads to the stack.
func mayBePrivate(in *ir.Instr) bool {
	excluded := in.Metadata.Get("noalias.addrspace")
	for i := 0; excluded.Const(i) != nil && excluded.Const(i+1) != nil; i += 2 {
		if excluded.Const(i).Bits <= addrspace.Private && addrspace.Private < excluded.Const(i+1).Bits {
			return false
		}
	}
	return true
}

// avoidPrivate tests where a flat address leads, since llc 21.1.8 takes it that a 64-bit atomic on the stack is lost.
func (e *expander) avoidPrivate(in *ir.Instr, returns bool) ir.Value {
	m := e.Module
	bound := func(n int64) ir.Metadata { return &ir.MDValue{Value: m.Int(ir.I32, n)} }
	private := func(end *ir.Instr) ir.Value {
		b, onStack := ir.Before(end), in.Twin()
		onStack.Args[0] = b.Cast(ir.OpAddrSpaceCast, m.PointerType(addrspace.Private), in.Args[0])
		return irlower.Unshared(b, onStack)
	}
	elsewhere := func(end *ir.Instr) ir.Value {
		excluded := &ir.MDNode{ID: -1, Ops: []ir.Metadata{bound(addrspace.Private), bound(addrspace.Private + 1)}}
		shared := ir.Before(end).Add(in.Twin())
		shared.Metadata = slices.Concat(ir.Attachments{{Kind: "noalias.addrspace", Node: excluded}}, in.Metadata)
		e.expand(shared, returns)
		return shared
	}
	return irlower.Either(in, ir.Before(in).Call("llvm.amdgcn.is.private", ir.I1, in.Args[0]), private, elsewhere)
}

func hasInstruction(f *mir.Function, rmw *ir.Instr, returns bool) bool {
	st := fn.InfoOf(f).Subtarget
	t := rmw.Ty
	space := rmw.Args[0].Type().AddrSpace
	if space == addrspace.BufferFat && !fatpointer.HasAtomic(rmw.RMW) {
		return false
	}
	switch rmw.RMW {
	case ir.RMWNand, ir.RMWFSub, ir.RMWFMaximum, ir.RMWFMinimum, ir.RMWUSubCond, ir.RMWUSubSat:
		return false
	case ir.RMWMin, ir.RMWMax, ir.RMWUMin, ir.RMWUMax:
		// The bus to the host's memory has no minimum or maximum.
		return !addrspace.IsFlatGlobal(space) || !hasSystemScope(rmw)
	case ir.RMWFAdd, ir.RMWFMin, ir.RMWFMax:
	default:
		return true
	}
	// The features that the operation needs in local memory, in global memory and through a flat address.
	var needs [3]subtarget.Feature
	switch add := rmw.RMW == ir.RMWFAdd; {
	case add && t == ir.Float:
		needs = [...]subtarget.Feature{
			subtarget.LDSFAddF32, subtarget.AtomicFaddRtnInsts, subtarget.FlatAtomicFaddF32Inst,
		}
		if !returns {
			needs[1] = subtarget.AtomicFaddNoRtnInsts
		}
	case add && t == ir.Double:
		needs = [...]subtarget.Feature{
			subtarget.LDSFAddF64, subtarget.FlatBufferGlobalFaddF64Inst, subtarget.FlatBufferGlobalFaddF64Inst,
		}
	case add && t.Scalar() == ir.Half:
		needs = [...]subtarget.Feature{
			subtarget.AtomicDSPkAdd16Insts, subtarget.AtomicBufferGlobalPkAddF16Insts, subtarget.AtomicFlatPkAdd16Insts,
		}
		if !returns && st.Has(subtarget.AtomicBufferGlobalPkAddF16NoRtnInsts) {
			needs[1] = subtarget.Always
		}
	case t == ir.Float:
		needs = [...]subtarget.Feature{
			subtarget.Always, subtarget.AtomicFminFmaxGlobalF32, subtarget.AtomicFminFmaxFlatF32,
		}
	case t == ir.Double:
		needs = [...]subtarget.Feature{
			subtarget.Always, subtarget.AtomicFminFmaxGlobalF64, subtarget.AtomicFminFmaxFlatF64,
		}
	default:
		return false
	}
	switch {
	case space == addrspace.Local || space == addrspace.Region:
		return st.Has(needs[0])
	case !floatAtomicIsSafe(f, rmw):
		return false
	case space == addrspace.Flat:
		return st.Has(needs[2])
	}
	return st.Has(needs[1])
}

func hasSystemScope(in *ir.Instr) bool { return in.SyncScope == "" || in.SyncScope == "one-as" }

// floatAtomicIsSafe reports whether the memory unit's floating-point atomics, which fail on some kinds of host memory
// and may flush denormals, do what rmw asks.
func floatAtomicIsSafe(f *mir.Function, rmw *ir.Instr) bool {
	info := fn.InfoOf(f)
	promised := func(kind string) bool { return rmw.Metadata.Get("amdgpu."+kind) != nil }
	if rmw.RMW == ir.RMWFAdd && rmw.Ty == ir.Float &&
		!info.Subtarget.Has(subtarget.MemoryAtomicFaddF32DenormalSupport) &&
		!promised("ignore.denormal.mode") && !info.Mode.FlushesF32() {
		return false
	}
	return promised("no.fine.grained.memory") ||
		info.Subtarget.Has(subtarget.AgentScopeFineGrainedRemoteMemoryAtomics) &&
			(!hasSystemScope(rmw) || promised("no.remote.memory"))
}
