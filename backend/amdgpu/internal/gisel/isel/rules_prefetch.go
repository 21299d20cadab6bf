package isel

import (
	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func (t *tables) prefetches() {
	t.code(func(s *selector, mi *mir.Instr) bool {
		code := isa.S_PREFETCH_INST
		if mi.Imm(3) != 0 {
			code = isa.S_PREFETCH_DATA
		}
		return s.prefetchAt(code, mi.Reg(0), target.NoReg)
	}, op.G_PREFETCH)
	t.code(func(s *selector, mi *mir.Instr) bool {
		return s.prefetch(isa.S_BUFFER_PREFETCH_DATA, mi.Reg(0), mi.Imm(1), mi.Reg(2))
	}, isa.G_AMDGPU_S_BUFFER_PREFETCH)
}

func (t *tables) prefetchCalls() {
	t.codeForCall(func(s *selector, mi *mir.Instr) bool {
		return s.prefetchAt(isa.S_PREFETCH_DATA, mi.Reg(1), mi.Reg(2))
	}, in.SPrefetchData)
}

func (s *selector) prefetchAt(code op.Code, pointer, lines mir.Reg) bool {
	base, offset := s.plusConstant(pointer)
	if _, fits := s.scalarOffset(offset, false); !fits || offset < 0 {
		base, offset = pointer, 0
	}
	if s.f.Bits(base) == 32 {
		s.settle(base)
		base = s.sequence(mir.InClass(isa.SReg64), 32, base, s.scalarConstant(0))
	}
	return s.prefetch(code, base, offset, lines)
}

// prefetch emits a request for one cache line and so many more. That number may be NoReg.
func (s *selector) prefetch(code op.Code, base mir.Reg, offset int64, lines mir.Reg) bool {
	const countMask = 31
	var count int64
	if lines == target.NoReg {
		lines = isa.Null
	} else if n, constant := s.f.ConstantOf(lines); constant {
		lines, count = isa.Null, n&countMask
	}
	s.fit(s.build(code, target.NoReg,
		reg(isa.SBase, base), imm(isa.Offset, offset), reg(isa.Src0, lines), imm(isa.Imm, count)))
	return s.has(code)
}
