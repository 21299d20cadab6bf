; RUN: llc %{subtarget} -global-isel < %s | FileCheck %s %{prefixes}

; CHECK: .amdhsa_kernel fill
; CHECK-NEXT: .amdhsa_group_segment_fixed_size 0
; CHECK-NEXT: .amdhsa_private_segment_fixed_size 8
; CHECK-NEXT: .amdhsa_kernarg_size 272
; GFX10PLUS: .amdhsa_wavefront_size32 1
; GFX9: .amdhsa_system_sgpr_private_segment_wavefront_offset 1
; GFX10: .amdhsa_system_sgpr_private_segment_wavefront_offset 1
; GFX12: .amdhsa_enable_private_segment 1
; CHECK: .amdhsa_float_denorm_mode_32 0
; CHECK-NEXT: .amdhsa_float_denorm_mode_16_64 3
; CHECK: .end_amdhsa_kernel
; CHECK: .value_kind: global_buffer
; CHECK: .value_kind: by_value
; CHECK: .symbol: fill.kd
define amdgpu_kernel void @fill(ptr addrspace(1) %p, i32 %v) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %v, ptr addrspace(5) %slot
  store i32 %v, ptr addrspace(1) %p
  ret void
}
