; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; The runtime learns from the metadata where each argument goes, the hidden ones too.

define amdgpu_kernel void @arguments(ptr addrspace(1) %out, i16 %small, ptr addrspace(3) align 8 %lds) {
; CHECK-LABEL: arguments:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_load_dword s2, s[8:9], 0x10
; CHECK-NEXT:    s_load_dwordx2 s[0:1], s[8:9], 0x0
; CHECK-NEXT:    v_mov_b32_e32 v1, 0
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    v_mov_b32_e32 v0, s2
; CHECK-NEXT:    global_store_dword v1, v0, s[0:1]
; CHECK-NEXT:    s_endpgm
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %blocks = load i32, ptr addrspace(4) %hidden
  store i32 %blocks, ptr addrspace(1) %out
  ret void
}

; CHECK: .amdgpu_metadata
; CHECK: .address_space: global
; CHECK-NEXT: .name: out
; CHECK: .offset: 0
; CHECK-NEXT: .size: 8
; CHECK-NEXT: .value_kind: global_buffer
; CHECK: .name: small
; CHECK: .offset: 8
; CHECK-NEXT: .size: 2
; CHECK-NEXT: .value_kind: by_value
; CHECK: .address_space: local
; CHECK: .offset: 12
; CHECK-NEXT: .pointee_align: 8
; CHECK-NEXT: .size: 4
; CHECK-NEXT: .value_kind: dynamic_shared_pointer
; CHECK: .offset: 16
; CHECK-NEXT: .size: 4
; CHECK-NEXT: .value_kind: hidden_block_count_x
; CHECK: .offset: 28
; CHECK-NEXT: .size: 2
; CHECK-NEXT: .value_kind: hidden_group_size_x
; CHECK: .offset: 56
; CHECK-NEXT: .size: 8
; CHECK-NEXT: .value_kind: hidden_global_offset_x
; CHECK: .offset: 136
; CHECK-NEXT: .size: 4
; CHECK-NEXT: .value_kind: hidden_dynamic_lds_size
; CHECK: .offset: 216
; CHECK-NEXT: .size: 8
; CHECK-NEXT: .value_kind: hidden_queue_ptr
; CHECK: .kernarg_segment_size: 272
; CHECK: .symbol: arguments.kd
; CHECK: .wavefront_size: 64
; CHECK: amdhsa.target: amdgcn-amd-amdhsa--gfx900
; CHECK: .end_amdgpu_metadata
