package fn

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/alias"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Address is where an instruction accesses memory: some operands plus a constant.
type Address struct {
	Base          []*mir.Operand
	Offset, Bytes int64
}

// SameBase reports whether two addresses differ only in their offsets.
func (a *Address) SameBase(b *Address) bool {
	return slices.EqualFunc(a.Base, b.Base, (*mir.Operand).Equal)
}

var baseRoles = [isa.Export + 1][]target.Role{
	isa.DS: {isa.VAddr}, isa.SMEM: {isa.SBase},
	isa.MUBUF: {isa.SRsrc, isa.VAddr, isa.SOffset}, isa.MTBUF: {isa.SRsrc, isa.VAddr, isa.SOffset},
	isa.MIMG: {isa.SRsrc},
	isa.Flat: {isa.VAddr}, isa.Global: {isa.VAddr, isa.SAddr}, isa.Scratch: {isa.VAddr, isa.SAddr},
}

// AddressOf takes the address of a load or a store apart. The answer lasts until the pass ends.
func (f *Func) AddressOf(mi *mir.Instr) (a Address, ok bool) {
	info := f.I(mi)
	data := max(info.At(isa.VData), info.At(isa.SDst))
	if info.HasOperand(isa.VDst) {
		data = 0
	}
	if !mi.Is(target.MayLoad|target.MayStore) || data < 0 || info.Operands[data].Class == nil {
		return a, false
	}
	a.Offset, a.Bytes = f.ImmArg(mi, isa.Offset), int64(info.Operands[data].Class.Bits/8)
	a.Base = mir.Scratch[*mir.Operand](f.Function, len(baseRoles[info.Encoding]))[:0]
	for _, role := range baseRoles[info.Encoding] {
		switch o := f.Arg(mi, role); {
		case o == nil:
		case o.IsImm():
			a.Offset += o.Imm()
		case o.IsReg() || info.Encoding != isa.MUBUF:
			a.Base = append(a.Base, o)
		}
	}
	for i := info.At(isa.VAddr); info.Encoding == isa.MIMG && i < info.At(isa.SRsrc); i++ {
		a.Base = append(a.Base, mi.Operand(i))
	}
	if info.HasOperand(isa.Offset1) {
		if data != 0 {
			a.Bytes *= 2
		}
		if f.ImmArg(mi, isa.Offset1) != a.Offset+1 || info.Addressing == isa.AtPairStride64 {
			return a, false
		}
		a.Offset *= a.Bytes / 2
	}
	return a, len(a.Base) > 0 || info.Encoding == isa.Scratch
}

// UsesGDS reports whether mi accesses the global data share.
func (f *Func) UsesGDS(mi *mir.Instr) bool {
	return f.ImmArg(mi, isa.GDS) != 0 || f.AlwaysUsesGDS(mi)
}

// AlwaysUsesGDS reports whether mi exists only for the global data share.
func (f *Func) AlwaysUsesGDS(mi *mir.Instr) bool {
	switch mi.Op {
	case isa.DS_ORDERED_COUNT, isa.DS_ADD_GS_REG_RTN, isa.DS_SUB_GS_REG_RTN:
		return true
	}
	return f.I(mi).Operation == isa.GlobalWaveSync
}

// IsInvariantLoad reports whether mi only reads memory that nothing writes.
func IsInvariantLoad(mi *mir.Instr) bool {
	if !mi.Is(target.MayLoad) || len(mi.Mem) == 0 {
		return false
	}
	return !slices.ContainsFunc(mi.Mem, func(m *mir.MemOperand) bool {
		constant := m.Is(mir.MemInvariant) && m.Is(mir.MemDereferenceable) || m.Area == mir.AreaGOT ||
			m.Area == mir.AreaConstantPool
		return !m.IsUnordered() || m.Is(mir.MemStore) || !constant
	})
}

func memoryBytes(m *mir.MemOperand) int64 { return int64(m.Type.Bits()+7) / 8 }

// access is a memory instruction, ready to be compared with many others.
type access struct {
	*mir.Instr
	isPrepared bool
	// plain says that its unit and its address tell what it touches.
	plain bool
	unit  isa.Encoding
	// address is worked out when it is first needed; isSimple says that it names one run of bytes.
	address               Address
	isSimple, isWorkedOut bool
	// places runs parallel to the memory operands, once those are compared.
	places []alias.Place
}

// prepare fills in what conflict needs beside the instruction.
func (f *Func) prepare(a *access) {
	info := f.I(a.Instr)
	a.unit, a.isPrepared = info.Encoding, true
	a.plain = !a.Is(target.SideEffects) && !a.HasOrderedMemory() && !info.Varies(isa.ToLDS)
	if a.unit == isa.MTBUF {
		a.unit = isa.MUBUF
	}
}

func (f *Func) placesOf(a *access) []alias.Place {
	if a.places == nil {
		a.places = mir.Scratch[alias.Place](f.Function, len(a.Mem))
		for i, m := range a.Mem {
			a.places[i].Location = locationOf(m)
		}
	}
	return a.places
}

// hasSimpleAddress fills in the address.
func (f *Func) hasSimpleAddress(a *access) bool {
	if !a.isWorkedOut {
		a.address, a.isSimple = f.AddressOf(a.Instr)
		a.isSimple = a.isSimple && len(a.Mem) == 1 && a.Mem[0].Type != 0
		a.isWorkedOut = true
	}
	return a.isSimple
}

func (f *Func) plainlyDisjoint(a, b *access) bool {
	if !a.plain || !b.plain {
		return false
	}
	x, y := min(a.unit, b.unit), max(a.unit, b.unit)
	switch {
	case x == isa.DS && y != isa.DS:
		return y != isa.Flat
	case x == isa.Global && y == isa.Scratch:
		return true
	case x == isa.MUBUF && y >= isa.Flat && y <= isa.Scratch:
		return y == isa.Scratch
	case x != y && x < isa.Flat:
		return x == isa.SMEM && y == isa.DS
	}
	p, q := &a.address, &b.address
	if x == isa.MIMG || !f.hasSimpleAddress(a) || !f.hasSimpleAddress(b) || !p.SameBase(q) {
		return false
	}
	return p.Offset+memoryBytes(a.Mem[0]) <= q.Offset || q.Offset+memoryBytes(b.Mem[0]) <= p.Offset
}

// MayAlias reports whether two memory instructions may touch one byte, with one of them writing it.
func (f *Func) MayAlias(a, b *mir.Instr) bool {
	return f.conflict(&access{Instr: a}, &access{Instr: b})
}

// conflict is MayAlias for accesses, which remember what has been worked out.
func (f *Func) conflict(a, b *access) bool {
	for _, each := range [...]*access{a, b} {
		if !each.isPrepared {
			f.prepare(each)
		}
	}
	if !a.Is(target.MayStore) && !b.Is(target.MayStore) || f.plainlyDisjoint(a, b) {
		return false
	}
	p, q := f.placesOf(a), f.placesOf(b)
	for i := range a.Mem {
		for j := range b.Mem {
			if f.placesOverlap(a.Mem[i], b.Mem[j], &p[i], &q[j]) {
				return true
			}
		}
	}
	return len(a.Mem) == 0 || len(b.Mem) == 0
}

// Aliases gives the alias analysis for the function's module.
func (f *Func) Aliases() alias.Analysis {
	return alias.Analysis{Layout: f.Module.Layout, Overlap: addrspace.Overlap, IsConstant: addrspace.IsConstant}
}

func (f *Func) placesOverlap(m, n *mir.MemOperand, p, q *alias.Place) bool {
	if m.Area == mir.AreaFrame && n.Area == mir.AreaFrame && m.Index == n.Index {
		return alias.RangesOverlap(m.Offset, memoryBytes(m), n.Offset, memoryBytes(n))
	}
	if m.Area == mir.AreaStack && isInFrame(n) || n.Area == mir.AreaStack && isInFrame(m) {
		return false // the arguments of a call lie behind the frame
	}
	return m.Value == nil || n.Value == nil || f.Aliases().Meet(p, q)
}

// isInFrame reports whether an access goes to a variable with a fixed place in the function's frame.
func isInFrame(m *mir.MemOperand) bool {
	if m.Value == nil {
		return false
	}
	object, _ := ir.Underlying(m.Value).(*ir.Instr)
	if object == nil || object.Op != ir.OpAlloca {
		return false
	}
	_, fixed := object.Args[0].(*ir.Const)
	return fixed && object.Block == object.Block.Func.Blocks[0]
}

func locationOf(m *mir.MemOperand) alias.Location {
	return alias.Location{
		Pointer: m.Value, Offset: m.Offset, Bytes: memoryBytes(m), TBAA: m.TBAA, Scopes: m.Scope, NoAlias: m.NoAlias,
	}
}
