package fn

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// scalarOffsetBits is the width of the byte offset of a scalar load.
var scalarOffsetBits = map[subtarget.Generation]int{
	subtarget.GFX6: 10, subtarget.GFX7: 34, subtarget.GFX8: 20, subtarget.GFX9: 20, subtarget.GFX10: 20,
	subtarget.GFX11: 20, subtarget.GFX12: 23,
}

// FoldsOffset reports whether an access of so many bytes to an address space can hold an offset.
func FoldsOffset(m *isa.Machine, bytes, space int, offset int64) bool {
	inBuffer := offset >= 0 && offset <= m.MaxBufferOffset()
	switch {
	case space == addrspace.Local || space == addrspace.Region:
		return offset>>16 == 0
	case space == addrspace.Private && !m.Has(subtarget.FlatScratchEnabled):
		return inBuffer
	case space == addrspace.Flat || space == addrspace.Private:
		return foldsFlatOffset(m, space, offset)
	case space == addrspace.Global, offset%4 == 0 && bytes < 4 && !m.Has(subtarget.ScalarSubwordLoads):
		if m.Has(subtarget.FlatGlobalInsts) {
			return foldsFlatOffset(m, addrspace.Global, offset)
		}
		return offset == 0 || inBuffer && m.Has(subtarget.Addr64) && !m.Has(subtarget.FlatForGlobal)
	case offset%4 != 0:
		return inBuffer
	}
	return offset>>scalarOffsetBits[m.Gen] == 0
}

func foldsFlatOffset(m *isa.Machine, space int, offset int64) bool {
	flat := space == addrspace.Flat
	switch {
	case offset == 0:
		return true
	case !m.Has(subtarget.FlatInstOffsets), flat && m.Has(subtarget.FlatSegmentOffsetBug):
		return false
	case offset < 0 && (flat && m.Gen < subtarget.GFX12 ||
		space == addrspace.Private && offset%4 != 0 && m.Has(subtarget.NegativeUnalignedScratchOffsetBug)):
		return false
	}
	return max(offset, ^offset)>>(m.FlatOffsetBits()-1) == 0
}
