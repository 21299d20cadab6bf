package prepare

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
	"github.com/litrun/litrun/backend/internal/mir"
)

// ExpandAtomics is the pass atomic-expand. An atomicrmw for which no instruction serves becomes a compare-and-exchange
// loop, and one on the stack, which no other lane sees, a load and a store.
func ExpandAtomics(f *fn.Func) {
	replaced := map[ir.Value]ir.Value{}
	var uses ir.Uses
	for _, in := range f.IR.Instrs() {
		if in.Op != ir.OpAtomicRMW && in.Op != ir.OpCmpXchg {
			continue
		}
		if uses == nil {
			uses = f.IR.Uses()
		}
		switch space, bits := in.Args[0].Type().AddrSpace, f.Module.Layout.Bits(in.Args[1].Type()); {
		case space == addrspace.Private && in.Op == ir.OpAtomicRMW:
			b := ir.Before(in)
			old := b.Add(&ir.Instr{Op: ir.OpLoad, Ty: in.Ty, Args: in.Args[:1:1], Align: in.Align})
			b.Op(ir.OpStore, ir.Void, iropt.Combine(b, in, old), in.Args[0]).Align = in.Align
			replaced[in] = old
		case space == addrspace.Private, bits != 32 && bits != 64, in.Align < bits/8:
			mir.Refusef("an %s of %d bits, aligned to %d, in address space %d", in.Op, bits, in.Align, space)
		case in.Op == ir.OpAtomicRMW && !hasInstruction(f.Function, in, len(uses[in]) > 0):
			replaced[in] = iropt.ToExchangeLoop(in)
		}
	}
	f.IR.Replace(replaced)
}

func hasInstruction(f *mir.Function, rmw *ir.Instr, returns bool) bool {
	st := fn.InfoOf(f).Subtarget
	t := rmw.Ty
	space := rmw.Args[0].Type().AddrSpace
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
