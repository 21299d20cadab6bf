package isa

import "github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"

// NoWait is a count beyond every field of s_waitcnt.
const NoWait = 1 << 16

// DecodeWait splits the operand of s_waitcnt into its vector memory, export and LGKM counts.
func (m *Machine) DecodeWait(v int64) [3]int {
	if m.Gen >= subtarget.GFX11 {
		return [3]int{int(v >> 10 & 63), int(v & 7), int(v >> 4 & 63)}
	}
	counts := [3]int{int(v&15 | v>>14&3<<4), int(v >> 4 & 7), int(v >> 8 & 63)}
	if m.Gen < subtarget.GFX10 {
		counts[2] &= 15
	}
	if m.Gen < subtarget.GFX9 {
		counts[0] &= 15
	}
	return counts
}

// EncodeWait is the reverse of DecodeWait; a count beyond its field waits for nothing.
func (m *Machine) EncodeWait(counts [3]int) int64 {
	limits := m.DecodeWait(-1)
	vm := min(counts[0], limits[0])
	exp := min(counts[1], limits[1])
	lgkm := min(counts[2], limits[2])
	if m.Gen >= subtarget.GFX11 {
		return int64(vm<<10 | lgkm<<4 | exp)
	}
	return int64(vm&15 | vm>>4<<14 | exp<<4 | lgkm<<8)
}
