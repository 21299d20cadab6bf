package regbank

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// NoClobber marks a load of memory that the kernel has not written before it.
const NoClobber = mir.MemTarget

// UniformAddress reports whether the IR says that all lanes access the same address.
func UniformAddress(m *mir.MemOperand) bool {
	if m.AddrSpace == addrspace.Constant32 {
		return true
	}
	switch v := m.Value.(type) {
	case *ir.Param:
		cc := v.Func.CallConv
		byValue := v.Attrs.Has("byval") && (fn.IsShader(cc) || cc == ir.CallAMDGPUGfx)
		return fn.IsKernel(cc) || v.Attrs.Has("inreg") || byValue
	case *ir.Instr:
		return v.Metadata.Get("amdgpu.uniform") != nil
	}
	return true
}

// Unchanging reports whether the scalar cache, which does not see the wave's own stores, may serve a load.
func Unchanging(m *mir.MemOperand) bool {
	return !m.IsAtomic() && (addrspace.IsConstant(m.AddrSpace) ||
		!m.Is(mir.MemVolatile) && m.Is(mir.MemInvariant|NoClobber))
}
