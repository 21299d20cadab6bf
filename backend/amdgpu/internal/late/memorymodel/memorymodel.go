// Package memorymodel is the pass si-memory-legalizer. It gives atomic and volatile accesses the cache policy, the
// waits and the cache maintenance that their ordering and scope ask for.
//
// The sequences are those of "Memory Model" in LLVM's User Guide for AMDGPU Backend, as llc 21.1.8 emits them.
package memorymodel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A scope is the set of threads with which an access synchronises.
type scope uint8

const (
	thread scope = iota
	wavefront
	workgroup
	agent
	system
)

var scopes = map[string]scope{
	"singlethread": thread, "wavefront": wavefront, "workgroup": workgroup, "agent": agent, "": system,
}

// memories is a set of the kinds of memory that can be ordered.
type memories uint8

const (
	global memories = 1 << iota
	local
	private
	region
	otherMemory

	orderable = global | local | private | region
)

var memoriesBySpace = map[int]memories{
	addrspace.Flat: global | local | private, addrspace.Global: global, addrspace.Local: local,
	addrspace.Private: private, addrspace.Region: region,
}

var memoriesByName = map[ir.MDString]memories{"global": global, "local": local}

// access is one memory instruction or fence, and the place where its waits and cache operations go.
type access struct {
	*fn.Func
	mi, at            *mir.Instr
	scope             scope
	acquire, release  bool
	ordering          ir.Ordering
	touches, orders   memories
	acrossMemories    bool
	volatile, streams bool
	lastUse           bool
}

// Run implements the memory model: it gives atomic, volatile and non-temporal accesses their cache policy,
// surrounds them with waits and cache operations, and replaces fences with those.
func Run(f *fn.Func) {
	if !f.MayHaveAny(target.MayLoad|target.MayStore) && !f.MayHave(isa.ATOMIC_FENCE) {
		return
	}
	for mi := range f.Instrs() {
		if mi.Op == op.BUNDLE && openMemoryBundle(mi) {
			continue
		}
		if !mi.Is(target.MayLoad|target.MayStore) && mi.Op != isa.ATOMIC_FENCE {
			continue
		}
		a := access{Func: f, mi: mi, at: mi, streams: true}
		switch info := f.I(mi); {
		case mi.Op == isa.ATOMIC_FENCE:
			a.fence()
		case info.IsVMEM() || info.Encoding == isa.DS:
			a.gather()
			if a.ordering >= ir.Monotonic {
				a.atomic()
			} else if a.ordering == ir.NotAtomic && mi.Is(target.MayLoad) != mi.Is(target.MayStore) {
				a.plain()
			}
		}
	}
}

// openMemoryBundle dissolves a bundle that accesses memory, since waits may have to go between its members.
func openMemoryBundle(head *mir.Instr) bool {
	var members []*mir.Instr
	for mi := head.Next(); mi != nil && mi.Has(mir.Bundled); mi = mi.Next() {
		members = append(members, mi)
	}
	if !slices.ContainsFunc(members, func(mi *mir.Instr) bool { return mi.Is(target.MayLoad | target.MayStore) }) {
		return false
	}
	for _, mi := range members {
		mi.Flags &^= mir.Bundled
		for i := range mi.Len() {
			mi.Operand(i).Flags &^= mir.Internal
		}
	}
	head.Erase()
	return true
}

// gather sums up the memory operands. An access that has none may be anything.
func (a *access) gather() {
	if len(a.mi.Mem) == 0 {
		a.touches, a.streams = orderable, false
		a.note(ir.SeqCst, "")
	}
	for _, m := range a.mi.Mem {
		kinds, known := memoriesBySpace[m.AddrSpace]
		if !known {
			kinds = otherMemory
		}
		a.touches |= kinds
		a.volatile, a.streams = a.volatile || m.Is(mir.MemVolatile), a.streams && m.Is(mir.MemNonTemporal)
		a.lastUse = a.lastUse || m.Is(mir.MemTarget<<isa.MemLastUse)
	}
	for _, m := range a.mi.Mem {
		if m.IsAtomic() {
			a.note(m.Ordering, m.SyncScope)
			a.note(m.FailureOrdering, m.SyncScope)
		}
	}
	switch {
	case a.touches&^private == 0:
		a.scope = thread
	case a.touches&^(private|local) == 0:
		a.scope = min(a.scope, workgroup)
	case a.touches&^(private|local|region) == 0:
		a.scope = min(a.scope, agent)
	}
}

func (a *access) note(ordering ir.Ordering, name string) {
	name, oneSpace := strings.CutSuffix(name, "one-as")
	s, known := scopes[strings.TrimSuffix(name, "-")]
	if !known || a.touches&orderable == 0 {
		mir.Refuse(a.mi)
	}
	a.scope, a.ordering = max(a.scope, s), max(a.ordering, ordering)
	a.acquire = a.acquire || ordering == ir.Acquire || ordering >= ir.AcqRel
	a.release = a.release || ordering >= ir.Release
	a.orders, a.acrossMemories = orderable, !oneSpace
	if oneSpace {
		a.orders &= a.touches
	}
}

func (a *access) emit(code op.Code, operands ...mir.Operand) {
	a.EmitAt(a.mi.Block(), a.at, code, operands...)
}

func (a *access) setPolicy(bits int64) {
	if policy := a.Arg(a.mi, isa.CPol); policy != nil {
		policy.SetImm(policy.Imm() | bits)
	}
}

// spansCaches reports whether the threads of a scope may sit behind different first-level caches.
func (a *access) spansCaches(s scope) bool {
	spread := a.M.Has(subtarget.TgSplit) || a.M.Gen >= subtarget.GFX10 && !a.M.Has(subtarget.CUMode)
	return s >= agent || s == workgroup && spread
}

// scopeBits gives the cache policy that names a scope, on the processors whose policies do.
func (a *access) scopeBits(s scope) int64 {
	if a.M.Gen < subtarget.GFX12 {
		return [...]int64{workgroup: isa.CPolGLC, agent: isa.CPolSCC, system: isa.CPolGLC | isa.CPolSCC}[s]
	} else if !a.spansCaches(s) {
		return 0
	}
	return [...]int64{workgroup: isa.CPolScopeSE, agent: isa.CPolScopeDev, system: isa.CPolScopeSys}[s]
}

func (a *access) bypassCaches(s scope, loads, stores bool) {
	switch {
	case a.M.Gen >= subtarget.GFX12 || a.M.Has(subtarget.GFX940Insts) && loads != stores:
		a.setPolicy(a.scopeBits(s))
	case a.M.Has(subtarget.GFX940Insts) && s == system:
		a.setPolicy(isa.CPolSCC)
	case stores || !a.spansCaches(s):
	case a.M.Gen == subtarget.GFX10 && s >= agent:
		a.setPolicy(isa.CPolGLC | isa.CPolDLC)
	default:
		a.setPolicy(isa.CPolGLC)
	}
}

// wait inserts the waits for earlier loads or stores to be seen in the scope. They are soft: si-insert-waitcnts drops
// the needless.
func (a *access) wait(kinds memories, loads, stores, onlyAtomics bool) {
	vector := kinds&(global|private) != 0 && a.spansCaches(a.scope)
	if a.M.Has(subtarget.TgSplit) { // a split work-group has no LDS
		kinds &^= local
		vector = vector || kinds&region != 0 && a.scope >= workgroup
	}
	shared := a.acrossMemories && (kinds&local != 0 && a.scope >= workgroup || kinds&region != 0 && a.scope >= agent)
	loads, stores = vector && (loads || !a.M.Has(subtarget.Vscnt)), vector && stores && a.M.Has(subtarget.Vscnt)
	if a.M.Gen >= subtarget.GFX12 {
		for _, w := range [...]struct {
			needed bool
			code   op.Code
		}{
			{loads && !onlyAtomics, isa.S_WAIT_BVHCNT_soft}, {loads && !onlyAtomics, isa.S_WAIT_SAMPLECNT_soft},
			{loads, isa.S_WAIT_LOADCNT_soft}, {stores, isa.S_WAIT_STORECNT_soft}, {shared, isa.S_WAIT_DSCNT_soft},
		} {
			if w.needed {
				a.emit(w.code, mir.Imm(0))
			}
		}
		return
	}
	if counts := [3]int{isa.NoWait, isa.NoWait, isa.NoWait}; loads || shared {
		if loads {
			counts[0] = 0
		}
		if shared {
			counts[2] = 0
		}
		a.emit(isa.S_WAITCNT_soft, mir.Imm(a.M.EncodeWait(counts)))
	}
	if stores {
		a.emit(isa.S_WAITCNT_VSCNT_soft, mir.Use(isa.Null).With(mir.Undef), mir.Imm(0))
	}
}

// publish makes earlier writes visible to the scope.
func (a *access) publish() {
	switch {
	case a.orders&global == 0:
	case a.M.Gen >= subtarget.GFX12 && a.scope == system:
		a.emit(isa.GLOBAL_WB, mir.Imm(a.scopeBits(system)))
	case a.M.Has(subtarget.GFX940Insts) && a.scope >= agent:
		a.emit(isa.BUFFER_WBL2, mir.Imm(a.scopeBits(a.scope)))
	case a.M.Has(subtarget.GFX90AInsts) && a.scope == system:
		a.emit(isa.BUFFER_WBL2, mir.Imm(0))
	}
	a.wait(a.orders, true, true, false)
}

// refresh drops the cached data that others in the scope may have changed.
func (a *access) refresh() {
	switch {
	case a.orders&global == 0 || !a.spansCaches(a.scope):
	case a.M.Gen >= subtarget.GFX12:
		a.emit(isa.GLOBAL_INV, mir.Imm(a.scopeBits(a.scope)))
	case a.M.Gen >= subtarget.GFX10:
		if a.scope >= agent {
			a.emit(isa.BUFFER_GL1_INV)
		}
		a.emit(isa.BUFFER_GL0_INV)
	case a.M.Has(subtarget.GFX940Insts):
		a.emit(isa.BUFFER_INV, mir.Imm(a.scopeBits(a.scope)))
	default:
		if a.M.Has(subtarget.GFX90AInsts) && a.scope == system {
			a.emit(isa.BUFFER_INVL2)
		}
		if a.M.Gen == subtarget.GFX6 || a.M.OS == subtarget.PAL || a.M.OS == subtarget.Mesa {
			a.emit(isa.BUFFER_WBINVL1)
		} else {
			a.emit(isa.BUFFER_WBINVL1_VOL)
		}
	}
}

// fencedMemories gives the memories that a fence's "amdgpu-as" annotations name; all if it has none.
func fencedMemories(fence *mir.Instr) (named memories) {
	if fence.Notes == nil || fence.Notes.MMRA == nil {
		return orderable
	}
	for _, tag := range append([]ir.Metadata{fence.Notes.MMRA}, fence.Notes.MMRA.Ops...) {
		pair, ok := tag.(*ir.MDNode)
		if ok && len(pair.Ops) == 2 && pair.Ops[0] == ir.MDString("amdgpu-as") {
			name, _ := pair.Ops[1].(ir.MDString)
			named |= memoriesByName[name]
		}
	}
	return cmp.Or(named, orderable)
}

func (a *access) fence() {
	a.touches = orderable
	name, known := a.Module.SyncScopeName(int(a.mi.Imm(1)))
	if !known {
		mir.Refuse(a.mi)
	}
	a.note(ir.Ordering(a.mi.Imm(0)-1), name) // MIR's numbers leave a gap below acquire
	a.orders &= fencedMemories(a.mi)
	if a.release {
		a.publish()
	} else {
		a.wait(a.orders, true, true, true)
	}
	if a.acquire {
		a.refresh()
	}
	a.mi.Erase()
}

func (a *access) atomic() {
	loads, stores := a.mi.Is(target.MayLoad), a.mi.Is(target.MayStore)
	if a.touches&global != 0 || a.orders&global != 0 {
		a.bypassCaches(a.scope, loads, stores)
	}
	if a.release && stores {
		a.publish()
	} else if a.ordering == ir.SeqCst {
		a.wait(a.orders, true, true, false)
	}
	if a.acquire && loads {
		a.at = a.mi.Next()
		returns := a.mi.NumDefs() > 0
		a.wait(a.touches, returns, !returns, a.ordering == ir.Acquire)
		a.refresh()
	}
}

func (a *access) plain() {
	const nonTemporal, lastUse = 1, 3
	loads := a.mi.Is(target.MayLoad)
	switch policy := a.Arg(a.mi, isa.CPol); {
	case policy == nil || !a.streams && !a.lastUse:
	case a.M.Gen >= subtarget.GFX12 && a.lastUse:
		policy.SetImm(policy.Imm()&^isa.CPolHintMask | lastUse)
	case a.M.Gen >= subtarget.GFX12:
		policy.SetImm(policy.Imm()&^isa.CPolHintMask | nonTemporal)
	case a.volatile || !a.streams:
	case a.M.Has(subtarget.GFX940Insts) || a.M.Gen >= subtarget.GFX10 && loads:
		policy.SetImm(policy.Imm() | isa.CPolSLC)
	default:
		policy.SetImm(policy.Imm() | isa.CPolSLC | isa.CPolGLC)
	}
	if a.M.Gen == subtarget.GFX11 && (a.volatile || a.streams) {
		a.setPolicy(isa.CPolDLC) // not to be kept in the last-level cache
	}
	if a.volatile {
		a.scope = system
		a.bypassCaches(system, loads, !loads)
	}
	if !loads && a.M.Gen >= subtarget.GFX12 &&
		(a.volatile || a.ImmArg(a.mi, isa.CPol)&isa.CPolScope == isa.CPolScopeSys) {
		for _, code := range [...]op.Code{
			isa.S_WAIT_LOADCNT_soft, isa.S_WAIT_SAMPLECNT_soft, isa.S_WAIT_BVHCNT_soft, isa.S_WAIT_KMCNT_soft,
			isa.S_WAIT_STORECNT_soft,
		} {
			a.emit(code, mir.Imm(0))
		}
	}
	a.at = a.mi.Next()
	if a.volatile {
		a.wait(a.touches, loads, !loads, false)
	}
}
