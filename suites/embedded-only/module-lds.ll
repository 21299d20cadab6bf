; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; A callee finds a variable in LDS where its kernel put it. llc 21 traps in the callee.

@shared = internal addrspace(3) global i32 poison, align 4
@own = internal addrspace(3) global [4 x i32] poison, align 4

define internal void @set(i32 %v) noinline norecurse {
; CHECK-LABEL: {{^}}set:
; CHECK-NOT: s_trap
; CHECK: v_mov_b32_e32 [[AT:v[0-9]+]], 16
; CHECK-NEXT: ds_write_b32 [[AT]], v0{{$}}
  store i32 %v, ptr addrspace(3) @shared
  ret void
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out, i32 %v) {
; CHECK-LABEL: caller:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_add_u32 flat_scratch_lo, s12, s17
; CHECK-NEXT:    s_addc_u32 flat_scratch_hi, s13, 0
; CHECK-NEXT:    s_mov_b32 s12, s14
; CHECK-NEXT:    s_load_dwordx2 s[18:19], s[8:9], 0x0
; CHECK-NEXT:    s_load_dword s14, s[8:9], 0x8
; CHECK-NEXT:    s_add_u32 s0, s0, s17
; CHECK-NEXT:    s_addc_u32 s1, s1, 0
; CHECK-NEXT:    s_add_u32 s8, s8, 16
; CHECK-NEXT:    s_addc_u32 s9, s9, 0
; CHECK-NEXT:    v_lshlrev_b32_e32 v1, 10, v1
; CHECK-NEXT:    v_lshlrev_b32_e32 v2, 20, v2
; CHECK-NEXT:    s_mov_b32 s13, s15
; CHECK-NEXT:    v_mov_b32_e32 v3, 5
; CHECK-NEXT:    v_mov_b32_e32 v4, 0
; CHECK-NEXT:    v_or3_b32 v31, v0, v1, v2
; CHECK-NEXT:    s_getpc_b64 s[20:21]
; CHECK-NEXT:    s_add_u32 s20, s20, set@rel32@lo+4
; CHECK-NEXT:    s_addc_u32 s21, s21, set@rel32@hi+12
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    v_mov_b32_e32 v0, s14
; CHECK-NEXT:    s_mov_b32 s14, s16
; CHECK-NEXT:    s_mov_b32 s32, 0
; CHECK-NEXT:    ds_write_b32 v4, v3
; CHECK-NEXT:    s_swappc_b64 s[30:31], s[20:21]
; CHECK-NEXT:    v_mov_b32_e32 v0, 16
; CHECK-NEXT:    ds_read_b32 v0, v0
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    global_store_dword v4, v0, s[18:19]
; CHECK-NEXT:    s_endpgm
  store volatile i32 5, ptr addrspace(3) @own
  call void @set(i32 %v)
  %r = load i32, ptr addrspace(3) @shared
  store i32 %r, ptr addrspace(1) %out
  ret void
}

; CHECK: .amdhsa_group_segment_fixed_size 20
