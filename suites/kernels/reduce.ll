; RUN: llc %{subtarget} -global-isel -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; Sums 128 words as a tree in LDS. The barrier in the loop must stand where all lanes are active again.

@partial = internal addrspace(3) global [128 x i32] poison, align 4

define amdgpu_kernel void @reduce(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) #0 {
; CHECK-LABEL: {{^}}reduce:
; CHECK: global_load_{{dword|b32}} [[VALUE:v[0-9]+]]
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
; CHECK: ; %join
; CHECK: s_or_b{{32|64}} exec
; GFX9: s_waitcnt lgkmcnt(0)
; GFX9-NEXT: s_barrier
; GFX10: s_waitcnt lgkmcnt(0)
; GFX10: s_barrier
; GFX10: buffer_gl0_inv
; GFX12: s_wait_{{(.*_)?}}dscnt 0x0
; GFX12: s_barrier_signal -1
; GFX12: s_barrier_wait -1
; GFX12: global_inv scope:SCOPE_SE
; CHECK: ; %step
; CHECK: s_{{and_saveexec|cbranch_execz}}
; CHECK-COUNT-2: ds_{{read|load}}_b32
; CHECK: ds_{{write|store}}_b32
; CHECK: ; %exit
; CHECK: ds_{{read|load}}_b32 [[TOTAL:v[0-9]+]]
; CHECK: global_store_{{dword|b32}} v{{[0-9]+}}, [[TOTAL]]
; CHECK: .amdhsa_group_segment_fixed_size 512
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %value = load i32, ptr addrspace(1) %from
  %mine = getelementptr i32, ptr addrspace(3) @partial, i32 %id
  store i32 %value, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %step
step:
  %distance = phi i32 [ 64, %entry ], [ %half, %join ]
  %works = icmp ult i32 %id, %distance
  br i1 %works, label %add, label %join
add:
  %theirs = getelementptr i32, ptr addrspace(3) %mine, i32 %distance
  %a = load i32, ptr addrspace(3) %theirs
  %b = load i32, ptr addrspace(3) %mine
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(3) %mine
  br label %join
join:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %half = lshr i32 %distance, 1
  %done = icmp eq i32 %half, 0
  br i1 %done, label %exit, label %step
exit:
  %total = load i32, ptr addrspace(3) @partial
  store i32 %total, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" }
