package isa

import (
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func eachSlot(keeps func(file File, number int) bool) func(target.Reg) bool {
	return func(r target.Reg) bool {
		file, first := Locate(r)
		_, n := Slots(r)
		for i := range n {
			if !keeps(file, first+i) {
				return false
			}
		}
		return true
	}
}

// Saved and clobbered registers alternate in runs of eight.
func savedVGPR(file File, n int) bool { return file == FileVGPR && n >= 40 && n/8%2 == 1 }

func savedAGPR(file File, n int) bool { return file == FileAGPR && n >= 32 }

func savedSGPR(file File, n int) bool {
	return file == FileSGPR && (n >= 30 && n < 40 || n >= 48 && n/8%2 == 0 || n >= 96)
}

func savedGfxSGPR(file File, n int) bool { return file == FileSGPR && (n >= 4 && n < 32 || n >= 64) }

var masks = [...]target.RegMask{
	{Name: "csr_amdgpu", Preserves: eachSlot(func(f File, n int) bool { return savedVGPR(f, n) || savedSGPR(f, n) })},
	{Name: "csr_amdgpu_gfx90ainsts", Preserves: eachSlot(func(f File, n int) bool {
		return savedVGPR(f, n) || savedSGPR(f, n) || savedAGPR(f, n)
	})},
	{Name: "csr_amdgpu_si_gfx", Preserves: eachSlot(func(f File, n int) bool {
		return savedVGPR(f, n) || savedGfxSGPR(f, n)
	})},
	{Name: "csr_amdgpu_si_gfx_gfx90ainsts", Preserves: eachSlot(func(f File, n int) bool {
		return savedVGPR(f, n) || savedGfxSGPR(f, n) || savedAGPR(f, n)
	})},
	{Name: "amdgpu_allvgprs", Preserves: eachSlot(func(f File, _ int) bool { return f == FileVGPR })},
	{Name: "csr_amdgpu_noregs", Preserves: func(target.Reg) bool { return false }},
}

// RegMask finds a set of registers that a call preserves, or gives nil.
func (*Machine) RegMask(name string) *target.RegMask {
	for i := range masks {
		if masks[i].Name == name {
			return &masks[i]
		}
	}
	return nil
}
