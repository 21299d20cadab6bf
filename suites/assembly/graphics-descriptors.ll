; The values are those that llc 21.1.8 prints.
; RUN: llc -global-isel -mtriple=amdgcn--amdpal -mcpu=gfx900 < %s | FileCheck %s --check-prefix=PAL
; RUN: llc -global-isel -mtriple=amdgcn--mesa3d -mcpu=gfx900 < %s | FileCheck %s --check-prefix=MESA

; PAL: .amdgpu_pal_metadata
; PAL: .entry_point_symbol: shade
; PAL-NEXT: .scratch_memory_size: 0
; PAL-NEXT: .sgpr_count: 0x4
; PAL-NEXT: .vgpr_count: 0x1
; PAL-NEXT: .registers:
; PAL-NEXT: '0x2c0a (SPI_SHADER_PGM_RSRC1_PS)': 0x2f0000
; PAL-NEXT: '0x2c0b (SPI_SHADER_PGM_RSRC2_PS)': 0
; PAL-NEXT: '0xa1b3 (SPI_PS_INPUT_ENA)': 0x1
; PAL-NEXT: '0xa1b4 (SPI_PS_INPUT_ADDR)': 0x1

; MESA: .section .AMDGPU.config
; MESA-NEXT: .long 45096
; MESA-NEXT: .long 0
; MESA-NEXT: .long 165608
; MESA-NEXT: .long 0
; MESA-NEXT: .long 45100
; MESA-NEXT: .long 0
; MESA-NEXT: .long 165580
; MESA-NEXT: .long 1
; MESA-NEXT: .long 165584
; MESA-NEXT: .long 1
define amdgpu_ps float @shade(float %x) {
  %r = fadd float %x, %x
  ret float %r
}
