// Package isa is the AMDGPU instruction set: registers, register classes and one table of instructions.
//
// The table is a list of families (scalar.go, vector.go, memory.go, ...). A row of a family names some operations
// and gives their shape, and the family turns it into every form that they have. Rows are expanded when one of
// their instructions is first asked for; opcodes.go, which is generated from them, says which row to expand.
//
// Names are spelled and taken apart in this package only. A pass names an instruction by its constant, asks [Info]
// what it does, and finds a related one through a field of Info or by changing a field of its [Form].
package isa

//go:generate go test -run TestOpcodesAreCurrent -update

import (
	"sync"
	"sync/atomic"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Machine is one subtarget's view of the instruction set.
type Machine struct {
	*subtarget.Subtarget
	variant variant
	infos   *infoCache
}

var _ target.Machine = (*Machine)(nil)

// variant holds the features that change operand classes.
type variant uint8

const (
	wave32 variant = 1 << iota
	alignedTuples
	numVariants
)

type infoCache struct {
	rows   [op.FirstTarget + numListed]atomic.Pointer[Info]
	images sync.Map // op.Code to *Info
}

var (
	caches   [numVariants]infoCache
	machines sync.Map // *subtarget.Subtarget to *Machine
)

// For gives the machine of a subtarget, the same one each time.
func For(st *subtarget.Subtarget) *Machine {
	if m, ok := machines.Load(st); ok {
		return m.(*Machine)
	}
	m := &Machine{Subtarget: st}
	if st.Has(subtarget.Wave32) {
		m.variant |= wave32
	}
	if st.Has(subtarget.AlignedVGPRs) {
		m.variant |= alignedTuples
	}
	m.infos = &caches[m.variant]
	shared, _ := machines.LoadOrStore(st, m)
	return shared.(*Machine)
}

// Info describes any instruction, with the operand classes of this subtarget.
func (m *Machine) Info(code op.Code) *Info {
	if code < firstImage {
		if info := m.infos.rows[code].Load(); info != nil {
			return info
		}
	}
	return m.describe(code)
}

func (m *Machine) describe(code op.Code) *Info {
	if code >= firstImage {
		info, ok := m.infos.images.Load(code)
		if !ok {
			info, _ = m.infos.images.LoadOrStore(code, describeImage(code, m.variant))
		}
		return info.(*Info)
	}
	if code < op.FirstTarget {
		desc := target.Shared(code)
		info := &Info{
			Desc: *desc, Code: code, Root: code, Traits: Traits(desc.Flags), Base: desc.Name,
			when: availability{on: everywhere},
		}
		info.Whole = info
		m.infos.rows[code].CompareAndSwap(nil, info)
		return m.infos.rows[code].Load()
	}
	name := Name(code)
	fam, r := rowAt(int(opcodeRows[code-op.FirstTarget]))
	fam.expandRow(r, name, func(d draft) {
		if d.name == name {
			m.infos.rows[code].CompareAndSwap(nil, d.build(code, m.variant))
		}
	})
	return m.infos.rows[code].Load()
}

// Desc describes any instruction.
func (m *Machine) Desc(code op.Code) *target.Desc { return &m.Info(code).Desc }

// Opcode finds any instruction by its name in MIR. It is for parsers: a pass uses a constant, or a [Form].
func (*Machine) Opcode(name string) (op.Code, bool) {
	code := lookup(name)
	return code, code != op.Invalid
}

// Available reports whether the subtarget has the instruction.
func (m *Machine) Available(code op.Code) bool {
	// gfx90a has given this operation's short encodings to v_fmac_f64.
	if code == V_MUL_LEGACY_F32_e32 || code == V_MUL_LEGACY_F32_sdwa || code == V_MUL_LEGACY_F32_dpp {
		if m.Has(subtarget.GFX90AInsts) {
			return false
		}
	}
	if code == op.Invalid {
		return false
	}
	when := m.Info(code).when
	return when.on.has(m.Gen) && m.Has(when.needs)
}

// RealTrue16 reports whether 16-bit values live in register halves.
func (m *Machine) RealTrue16() bool { return m.Has(subtarget.UseRealTrue16) }

// Exec is the register that holds the active lanes.
func (m *Machine) Exec() target.Reg { return EXECLo + m.maskHalves() }

// VCC is the condition register, as wide as a lane mask.
func (m *Machine) VCC() target.Reg { return VCCLo + m.maskHalves() }

func (m *Machine) maskHalves() target.Reg {
	if m.variant&wave32 != 0 {
		return 0
	}
	return dword
}

// Intrinsic finds an intrinsic by its full name.
func (*Machine) Intrinsic(name string) (target.Intrinsic, bool) { return intrinsic.Lookup(name) }

// IntrinsicDesc describes an intrinsic.
func (*Machine) IntrinsicDesc(id target.Intrinsic) *target.IntrinsicDesc { return intrinsic.Desc(id) }

// The target flags of symbol operands.
const (
	FlagGOTPCRel = iota + 1
	FlagGOTPCRel32Lo
	FlagGOTPCRel32Hi
	FlagRel32Lo
	FlagRel32Hi
	FlagAbs32Lo
	FlagAbs32Hi
)

// The target's flags of memory operands, as indices into Names().MemFlags.
const (
	MemNoClobber = iota
	MemLastUse
)

var annotations = target.Names{
	OperandFlags: []string{
		"", "amdgpu-gotprel", "amdgpu-gotprel32-lo", "amdgpu-gotprel32-hi", "amdgpu-rel32-lo", "amdgpu-rel32-hi",
		"amdgpu-abs32-lo", "amdgpu-abs32-hi",
	},
	MemFlags:     []string{"amdgpu-noclobber", "amdgpu-last-use"},
	CustomMemory: []string{"GWSResource"},

	ConstantAddrSpace: 4,
	OpcodePrefixes: []string{
		"G_", "S_", "V_", "SI_", "DS_", "FLAT_", "GLOBAL_", "SCRATCH_", "BUFFER_", "TBUFFER_", "IMAGE_", "EXP", "LDS_",
	},
}

// Names gives the spellings of the target's annotations.
func (*Machine) Names() *target.Names { return &annotations }
