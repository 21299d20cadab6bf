; RUN: llc %{subtarget} -global-isel -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; Keeps 64 words of state through a loop in 60 registers, so that some of it lives in scratch memory.

define amdgpu_kernel void @stir(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) #0 {
; CHECK-LABEL: {{^}}stir:
; CHECK: ; %loop
; GFX9-DAG: buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0
; GFX9-DAG: buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0
; GFX10-DAG: buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0
; GFX10-DAG: buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0
; GFX12-DAG: scratch_store_b{{[0-9]+}} off, v{{.*}}, off
; GFX12-DAG: scratch_load_b{{[0-9]+}} v{{.*}}, off, off
; CHECK: s_cbranch_
; CHECK-COUNT-16: global_store_{{dwordx4|b128}}
; CHECK: .amdhsa_private_segment_fixed_size {{[1-9][0-9]*$}}
; GFX9: .amdhsa_system_sgpr_private_segment_wavefront_offset 1
; GFX10: .amdhsa_system_sgpr_private_segment_wavefront_offset 1
; GFX12: .amdhsa_enable_private_segment 1
; CHECK: .amdhsa_next_free_vgpr {{(5[0-9]|60)$}}
; CHECK: .vgpr_spill_count: {{[1-9]}}
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %last = and i32 %n, 3
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %acc0 = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum0, %loop ]
  %acc1 = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum1, %loop ]
  %acc2 = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum2, %loop ]
  %acc3 = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum3, %loop ]
  %acc4 = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum4, %loop ]
  %acc5 = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum5, %loop ]
  %acc6 = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum6, %loop ]
  %acc7 = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum7, %loop ]
  %index = add i32 %id, %k
  %from = getelementptr <8 x i32>, ptr addrspace(1) %in, i32 %index
  %row = load <8 x i32>, ptr addrspace(1) %from
  %term0 = xor <8 x i32> %row, %acc1
  %sum0 = add <8 x i32> %term0, splat (i32 1)
  %term1 = xor <8 x i32> %row, %acc2
  %sum1 = add <8 x i32> %term1, splat (i32 2)
  %term2 = xor <8 x i32> %row, %acc3
  %sum2 = add <8 x i32> %term2, splat (i32 3)
  %term3 = xor <8 x i32> %row, %acc4
  %sum3 = add <8 x i32> %term3, splat (i32 4)
  %term4 = xor <8 x i32> %row, %acc5
  %sum4 = add <8 x i32> %term4, splat (i32 5)
  %term5 = xor <8 x i32> %row, %acc6
  %sum5 = add <8 x i32> %term5, splat (i32 6)
  %term6 = xor <8 x i32> %row, %acc7
  %sum6 = add <8 x i32> %term6, splat (i32 7)
  %term7 = xor <8 x i32> %row, %acc0
  %sum7 = add <8 x i32> %term7, splat (i32 8)
  %next = add i32 %k, 1
  %done = icmp eq i32 %k, %last
  br i1 %done, label %exit, label %loop
exit:
  %to0 = getelementptr [8 x <8 x i32>], ptr addrspace(1) %out, i32 %id, i32 0
  store <8 x i32> %sum0, ptr addrspace(1) %to0
  %to1 = getelementptr [8 x <8 x i32>], ptr addrspace(1) %out, i32 %id, i32 1
  store <8 x i32> %sum1, ptr addrspace(1) %to1
  %to2 = getelementptr [8 x <8 x i32>], ptr addrspace(1) %out, i32 %id, i32 2
  store <8 x i32> %sum2, ptr addrspace(1) %to2
  %to3 = getelementptr [8 x <8 x i32>], ptr addrspace(1) %out, i32 %id, i32 3
  store <8 x i32> %sum3, ptr addrspace(1) %to3
  %to4 = getelementptr [8 x <8 x i32>], ptr addrspace(1) %out, i32 %id, i32 4
  store <8 x i32> %sum4, ptr addrspace(1) %to4
  %to5 = getelementptr [8 x <8 x i32>], ptr addrspace(1) %out, i32 %id, i32 5
  store <8 x i32> %sum5, ptr addrspace(1) %to5
  %to6 = getelementptr [8 x <8 x i32>], ptr addrspace(1) %out, i32 %id, i32 6
  store <8 x i32> %sum6, ptr addrspace(1) %to6
  %to7 = getelementptr [8 x <8 x i32>], ptr addrspace(1) %out, i32 %id, i32 7
  store <8 x i32> %sum7, ptr addrspace(1) %to7
  ret void
}

attributes #0 = { "amdgpu-num-vgpr"="60" "amdgpu-flat-work-group-size"="64,64" }
