package emulate

import (
	"fmt"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
)

// The hardware registers that mean something here. The others only keep what is written to them.
const (
	hwMode          = 1
	hwMemoryBases   = 15
	hwFlatScratchLo = 20
	hwFlatScratchHi = 21
)

// hardwareField reads the operand of s_getreg and s_setreg.
func hardwareField(v int64) (id int, f field) {
	return int(v & 63), field{offset: int(v >> 6 & 31), width: int(v>>11&31) + 1}
}

// modeBits is how many low bits of MODE a floatMode has.
const modeBits = 10

func (m *machine) getHardware(id int) uint64 {
	v := uint64(m.hardware[id])
	if id != hwMode {
		return v
	}
	mode := m.mode.rounding | m.mode.denormals<<4 | bit(m.mode.dx10Clamp)<<8 | bit(m.mode.ieee)<<9
	return v>>modeBits<<modeBits | mode
}

func (m *machine) setHardware(id int, f field, bits uint64) {
	mask := (uint64(1)<<f.width - 1) << f.offset
	v := m.getHardware(id)&^mask | bits<<f.offset&mask
	m.hardware[id] = uint32(v)
	switch id {
	case hwMode:
		m.mode = floatMode{rounding: v & 15, denormals: v >> 4 & 15, dx10Clamp: v>>8&1 != 0, ieee: v>>9&1 != 0}
	case hwFlatScratchLo, hwFlatScratchHi:
		m.poke(slotOf(isa.FlatScr)+id-hwFlatScratchLo, 0, known(v))
	}
}

func setRegister(m *machine, in *instr) func() {
	// MIR has the value first, and assembly the register.
	value, which := in.sources[0], in.sources[1]
	if in.operands != nil {
		value, which = which, value
	}
	id, f := hardwareField(which.imm)
	return func() { m.setHardware(id, f, m.read(encoded(value, kind{'u', 32}), 0)) }
}

func setModeField(f field) special {
	return func(m *machine, in *instr) func() {
		return func() { m.setHardware(hwMode, f, uint64(in.sources[0].imm)) }
	}
}

func getRegister(m *machine, in *instr) func() {
	id, f := hardwareField(in.sources[0].imm)
	return func() { m.write(in.result, 0, m.getHardware(id)>>f.offset&(1<<f.width-1)) }
}

func clock(m *machine, in *instr) func() {
	return func() {
		m.write(in.result, 0, m.seed+uint64(m.w.Steps))
		m.issue(in.result, scalarLoads)
	}
}

// setRegisterIntrinsic gives the step of s.setreg.
func (m *machine) setRegisterIntrinsic(o *interp.Op) interp.Step {
	id, f := hardwareField(int64(o.Imm(0)))
	return func(w *interp.Wave) {
		v := firstOf(w, o.In[1])
		w.Require(v.Defined(), "an undefined mode")
		m.setHardware(id, f, v.Uint())
	}
}

// observeMode makes results of the registers that a function may have set.
func (m *machine) observeMode() {
	if !m.survey.setsMode {
		return
	}
	value := m.liberties.NewReg()
	for id := range hwMemoryBases {
		m.w.Observe(fmt.Sprintf("hwreg(%d)", id), value.Fill(interp.Word(32, m.getHardware(id))))
	}
}
