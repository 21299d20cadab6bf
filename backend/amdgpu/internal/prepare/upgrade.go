package prepare

import (
	"cmp"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/internal/ir"
)

// retiredAtomics are the intrinsics of earlier releases that are now an atomicrmw.
var retiredAtomics = map[string]ir.RMWOp{
	"atomic.inc": ir.RMWUIncWrap, "atomic.dec": ir.RMWUDecWrap,
	"ds.fadd": ir.RMWFAdd, "ds.fmin": ir.RMWFMin, "ds.fmax": ir.RMWFMax,
	"global.atomic.fadd": ir.RMWFAdd, "global.atomic.fmin": ir.RMWFMin, "global.atomic.fmax": ir.RMWFMax,
	"flat.atomic.fadd": ir.RMWFAdd, "flat.atomic.fmin": ir.RMWFMin, "flat.atomic.fmax": ir.RMWFMax,
}

// Upgrade is the pass auto-upgrade. It replaces retired intrinsics, as llc does when it reads a module.
func Upgrade(f *fn.Func) {
	f.IR.Rewrite(ir.Calls, func(b *ir.Builder, in *ir.Instr) ir.Value {
		name, ours := strings.CutPrefix(in.IntrinsicName(), "amdgcn.")
		if !ours || len(in.CallArgs()) < 2 || !in.Args[0].Type().IsPointer() || intrinsicOf(in) != intrinsic.None {
			return nil
		}
		for retired, operation := range retiredAtomics {
			if name == retired || strings.HasPrefix(name, retired+".") {
				return upgradeAtomic(b, in, operation)
			}
		}
		return nil
	})
}

// upgradeAtomic takes a pointer and a value, and in the oldest forms an ordering, a scope and a volatile bit.
func upgradeAtomic(b *ir.Builder, call *ir.Instr, operation ir.RMWOp) ir.Value {
	args, t := call.CallArgs(), call.Ty
	if t.IsVector() && t.Elem.IsInt() { // from before there was a bfloat type
		t = b.WithScalar(t, ir.BFloat)
	}
	rmw := b.Op(ir.OpAtomicRMW, t, args[0], b.Cast(ir.OpBitCast, t, args[1]))
	rmw.RMW, rmw.SyncScope = operation, "agent"
	rmw.Ordering, rmw.Align = ir.SeqCst, b.Layout.StoreSize(t)
	const ordering, volatile = 2, 4
	if len(args) > volatile {
		weaker := map[ir.Value]ir.Ordering{
			b.Int(ir.I32, 2): ir.Monotonic, b.Int(ir.I32, 4): ir.Acquire, b.Int(ir.I32, 5): ir.Release,
			b.Int(ir.I32, 6): ir.AcqRel,
		}
		rmw.Ordering = cmp.Or(weaker[args[ordering]], ir.SeqCst)
		if args[volatile] != b.Bool(false) {
			rmw.Flags |= ir.Volatile
		}
	}
	space := args[0].Type().AddrSpace
	if space == addrspace.Flat {
		bound := func(n int64) ir.Metadata { return &ir.MDValue{Value: b.Int(ir.I32, n)} }
		rmw.Metadata = ir.Attachments{{Kind: "noalias.addrspace", Node: &ir.MDNode{
			ID: -1, Ops: []ir.Metadata{bound(addrspace.Private), bound(addrspace.Private + 1)},
		}}}
	}
	if space != addrspace.Local {
		mark(rmw, "amdgpu.no.fine.grained.memory")
		if operation == ir.RMWFAdd && t == ir.Float {
			mark(rmw, "amdgpu.ignore.denormal.mode")
		}
	}
	return b.Cast(ir.OpBitCast, call.Ty, rmw)
}
