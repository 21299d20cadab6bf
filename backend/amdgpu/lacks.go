package amdgpu

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Lacks tells the failures that llc shares. Those of intrinsics are marked by the selector.
func (t *target) Lacks(mi *mir.Instr) bool {
	if mi == nil {
		return false
	}
	inSpace := func(i, space int) bool { return mi.Type(i).IsPointer() && mi.Type(i).AddrSpace() == space }
	switch mi.Op {
	case op.G_LOAD, op.G_STORE, op.G_PTR_ADD: // a resource describes a buffer, and is no address in it
		return inSpace(1, addrspace.BufferResource)
	case op.G_GLOBAL_VALUE:
		return inSpace(0, addrspace.Private)
	}
	return false
}
