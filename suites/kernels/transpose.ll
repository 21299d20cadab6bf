; RUN: llc %{subtarget} -global-isel -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; Transposes a 16 by 16 tile through LDS, whose rows are padded to 17 words.

@tile = internal addrspace(3) global [16 x [17 x float]] poison, align 4

define amdgpu_kernel void @transpose(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) #0 {
; CHECK-LABEL: {{^}}transpose:
; CHECK: global_load_{{dword|b32}} [[VALUE:v[0-9]+]]
; GFX9: s_waitcnt vmcnt(0)
; GFX10: s_waitcnt vmcnt(0)
; GFX12: s_wait_loadcnt 0x0
; CHECK: ds_{{write|store}}_b32 v{{[0-9]+}}, [[VALUE]]
; GFX9: s_waitcnt lgkmcnt(0)
; GFX9-NEXT: s_barrier
; GFX10: s_waitcnt lgkmcnt(0)
; GFX10: s_barrier
; GFX10: buffer_gl0_inv
; GFX12: s_wait_{{(.*_)?}}dscnt 0x0
; GFX12: s_barrier_signal -1
; GFX12: s_barrier_wait -1
; GFX12: global_inv scope:SCOPE_SE
; CHECK: ds_{{read|load}}_b32 [[TURNED:v[0-9]+]]
; GFX9-NEXT: s_waitcnt lgkmcnt(0)
; GFX10-NEXT: s_waitcnt lgkmcnt(0)
; GFX12-NEXT: s_wait_dscnt 0x0
; CHECK-NEXT: global_store_{{dword|b32}} v{{[0-9]+}}, [[TURNED]]
; CHECK: .amdhsa_group_segment_fixed_size 1088
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = and i32 %id, 15
  %y = lshr i32 %id, 4
  %from = getelementptr float, ptr addrspace(1) %in, i32 %id
  %value = load float, ptr addrspace(1) %from
  %row = getelementptr [17 x float], ptr addrspace(3) @tile, i32 %y, i32 %x
  store float %value, ptr addrspace(3) %row
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %column = getelementptr [17 x float], ptr addrspace(3) @tile, i32 %x, i32 %y
  %turned = load float, ptr addrspace(3) %column
  %to = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %turned, ptr addrspace(1) %to
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="256,256" }
