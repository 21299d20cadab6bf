package emulate

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// The limits in this file are those that llvm-mc 21.1.8 was observed to hold instructions to. The exception is a
// buffer's offset, which it accepts beyond the twelve bits that are encoded.

// checkEncoding halts if the assembler would reject an instruction, or if it names a register that the wave lacks.
func (m *machine) checkEncoding(in *instr, e encoding) {
	for _, o := range in.operands {
		if o.kind == register {
			m.checkRegister(o)
		}
	}
	switch o := operationOf(in); {
	case in.unit >= scalarMemory && specialFor(in) == nil && !isCacheControl(in.name):
		m.checkAccess(in)
	case o != nil:
		m.checkSources(in, o, e)
	}
}

func (m *machine) encodable(ok bool, why string) {
	if !ok {
		m.fault("cannot be encoded: %s", why)
	}
}

func (m *machine) checkRegister(o operand) {
	d, end := &m.descriptor, o.slot+o.dwords()
	switch {
	case o.slot < isa.NumSGPRs:
		m.encodable(o.slot%min(1<<bits.Len(uint(o.dwords()-1)), 4) == 0, "a register tuple is not aligned")
		if end > d.scalarRegisters {
			m.fault("is beyond the %d scalar registers that the descriptor asks for", d.scalarRegisters)
		}
	case o.slot == slotOf(isa.VCC) && d.withoutVCC:
		m.fault("uses vcc, which the descriptor does not reserve")
	case m.isVector(o):
		m.encodable(o.dwords() == 1 || o.slot%2 == 0 || !m.st.Has(subtarget.GFX90AInsts),
			"a register tuple is not aligned")
		if o.slot < isa.FirstAGPRSlot && end-isa.FirstVGPRSlot > d.vectorRegisters {
			m.fault("is beyond the %d vector registers that the descriptor asks for", d.vectorRegisters)
		}
	}
}

// fits reports whether an operand is no register, or one of that many bits. The named ones stand for any width.
func fits(o operand, width int) bool {
	return o.kind != register || o.dwords() == (width+31)/32 || o.slot >= nullSlot && o.slot < isa.FirstVGPRSlot
}

func (m *machine) checkSources(in *instr, o *operation, e encoding) {
	const width = "a register has the wrong width"
	lanes := 1
	if strings.HasPrefix(in.name, "V_PK_") {
		lanes = 2
	}
	m.encodable(o.result.width == 0 || fits(in.result, lanes*o.result.width), width)
	m.encodable(fits(in.carry, m.waveSize) && !m.isVector(in.carry), width)
	var scalars []operand
	for i, source := range in.sources {
		if i < len(o.sources) {
			m.encodable(fits(source, lanes*o.sources[i].width), width)
		} else {
			m.encodable(fits(source, m.waveSize) && !m.isVector(source), width)
		}
		source.mods = 0
		isLiteral := source.kind == immediate && source.width == 32
		isScalar := source.kind == register && !m.isVector(source) && source.slot != nullSlot
		if (isLiteral || isScalar) && !slices.Contains(scalars, source) {
			scalars = append(scalars, source)
		}
		m.encodable(in.unit != scalarALU || !m.isVector(source), "a scalar instruction has a vector register")
		m.encodable(!isLiteral || e != wide || m.st.Gen >= subtarget.GFX10, "this encoding has no room for a literal")
	}
	if in.unit == scalarALU {
		m.encodable(!m.isVector(in.result), "a scalar instruction has a vector register")
		return
	}
	limit := 1
	if m.st.Gen >= subtarget.GFX10 {
		limit = 2
	}
	m.encodable(len(scalars) <= limit, "it has too many scalar operands")
	m.encodable(e != narrow || len(o.sources) < 2 || m.isVector(in.sources[1]),
		"its second source must be a vector register")
}

// offsetRange gives the least and the greatest immediate offset of a memory instruction.
func (m *machine) offsetRange(in *instr) (least, greatest int64) {
	gen, size := m.st.Gen, 0
	signed := false
	switch {
	case in.unit == localMemory && (in.has("offset0") || in.has("offset1")):
		size = 8
	case in.unit == localMemory:
		size = 16
	case gen >= subtarget.GFX12:
		size, signed = 23, in.unit != bufferMemory
	case in.unit == bufferMemory:
		size = 12
	case in.unit == scalarMemory && gen == subtarget.GFX6:
		size = 8
	case in.unit == scalarMemory && gen == subtarget.GFX7:
		size = 32
	case in.unit == scalarMemory:
		size, signed = 20, gen >= subtarget.GFX9
	case gen == subtarget.GFX10:
		size, signed = 11, in.unit != flatMemory
	case gen >= subtarget.GFX9:
		size, signed = 12, in.unit != flatMemory
	}
	if signed {
		least = -1 << size
	}
	return least, 1<<size - 1
}

func (m *machine) checkAccess(in *instr) {
	const width = "a register has the wrong width"
	least, greatest := m.offsetRange(in)
	m.encodable(least <= min(in.offset, in.offset1) && max(in.offset, in.offset1) <= greatest,
		"the offset is out of range")
	m.encodable(!m.isVector(in.base) && !m.isVector(in.scalarOffset), "its base must be in scalar registers")
	for _, o := range [...]operand{in.address, in.data, in.data1} {
		m.encodable(o.kind == absent || m.isVector(o), "its address and data must be in vector registers")
	}
	if in.unit == flatMemory || in.unit == globalMemory && in.base.kind == absent {
		m.encodable(fits(in.address, 64), width)
	} else if in.unit != bufferMemory {
		m.encodable(fits(in.address, 32), width)
	}
	if t, ok := parseTransfer(in.name); ok && t.stores {
		m.encodable(fits(in.data, t.bits) && fits(in.data1, t.bits), width)
	} else if ok {
		m.encodable(fits(in.result, t.bits*t.parts()), width)
	}
}
