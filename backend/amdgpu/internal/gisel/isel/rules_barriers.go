package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
)

// barrierCalls are those of GFX12, whose barriers are signalled and waited for apart, and may have names.
func (t *tables) barrierCalls() {
	t.codeForCall((*selector).signalFirst, in.SBarrierSignalIsfirst)
	t.codeForCall((*selector).signalNamed, in.SBarrierSignalVar)
	t.codeForCall((*selector).barrierState, in.SGetBarrierState, in.SGetNamedBarrierState)
}

// signalFirst presets scc, which a work-group of one wave leaves unwritten.
func (s *selector) signalFirst(mi *mir.Instr) bool {
	s.b.Instr(isa.S_CMP_EQ_U32, mir.Imm(0), mir.Imm(0))
	s.b.Instr(isa.S_BARRIER_SIGNAL_ISFIRST_IMM, mir.Imm(mi.Imm(2)))
	s.b.Copy(result(mi), isa.SCC)
	return s.has(isa.S_BARRIER_SIGNAL_ISFIRST_IMM) && s.constrain(isa.SReg32XM0XExec, mi.Reg(0))
}

// sixBits keeps as much of a scalar as the number of a barrier, or of its members, has.
func (s *selector) sixBits(r mir.Reg) mir.Reg {
	return s.value(isa.S_AND_B32, isa.SReg32, use(r), mir.Imm(fn.BarrierMask))
}

func (s *selector) barrierNumber(address mir.Reg) mir.Reg {
	return s.sixBits(s.value(isa.S_LSHR_B32, isa.SReg32, use(address), mir.Imm(fn.BarrierShift)))
}

func (s *selector) signalNamed(mi *mir.Instr) bool {
	number := s.barrierNumber(mi.Reg(1))
	members := s.value(isa.S_LSHL_B32, isa.SReg32, use(s.sixBits(mi.Reg(2))), mir.Imm(16))
	s.setM0(s.value(isa.S_OR_B32, isa.SReg32, use(number), use(members)))
	s.b.Instr(isa.S_BARRIER_SIGNAL_M0)
	return s.has(isa.S_BARRIER_SIGNAL_M0)
}

func (s *selector) barrierState(mi *mir.Instr) bool {
	barrier, code := mi.Reg(2), isa.S_GET_BARRIER_STATE_M0
	number, known := s.f.ConstantOf(barrier)
	named := mi.Intrinsic() == in.SGetNamedBarrierState
	switch {
	case known && named:
		code, number = isa.S_GET_BARRIER_STATE_IMM, number>>fn.BarrierShift&fn.BarrierMask
	case known:
		code = isa.S_GET_BARRIER_STATE_IMM
	case named:
		s.setM0(s.barrierNumber(barrier))
	default:
		s.setM0(barrier)
	}
	s.replace(mi, code, 0, nil, imm(isa.Imm, number))
	return s.has(code)
}
